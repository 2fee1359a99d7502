"""Results may change only together with the model's version."""

import pytest

import evosim
from evosim.models import get_model
from tests.ecosystem.test_model_version import digest

CASES = {
    "default": {"rounds": 20, "spin_up": 10},
    "eventful": {
        "rounds": 24,
        "rounds_per_year": 3,
        "spin_up": 2,
        "area": 2,
        "climate": {"trend": 0.2, "noise": {"sd": 1, "autocorrelation": 0.5}},
        "plants": {"noise": 0.3, "per_degree": 0.1},
        "species": {"pool": 80, "immigration": 0.5, "immigration_cap": 1},
        "predation": {"intraguild": 0.5, "half_saturation": 300},
        "evolution": {"variance": 1},
        "landscape": {"rows": 3, "columns": 2, "gradient": 2, "synchrony": 0.5},
        "dispersal": {"rate": 2},
        "introductions": [{"name": "stoat", "diet": "carnivore", "mass": 0.3, "round": 5, "population": 40}],
        "changes": [{"round": 12, "remove": {"share": 0.3}}],
    },
}
DIGESTS = {1: {"default": "83816865fc062207", "eventful": "6e3d10ec79b6b727"}}


@pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")
@pytest.mark.parametrize("case", CASES)
# Processors differ in the last digits of a cosine or a power, which these whole numbers must not feel.
@pytest.mark.parametrize("nudge", [0, 1e-13])
def test_results_are_those_of_this_model_version(case, nudge):
    run = evosim.simulate(CASES[case] | {"model": "foodweb"}, {"climate.mean": nudge}, seed=7)
    assert digest(run) == DIGESTS[get_model("foodweb").version][case]
