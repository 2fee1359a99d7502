"""Results may change only together with the model's version."""

import hashlib

import pytest

import evosim
from evosim.models import get_model

CASES = {
    "default": (None, {"rounds": 120, "energy": "free"}),
    "classic": ("classic", {}),
    # More seats than 16 bits can number, which is too many to ask of the twin on every test run.
    "wide": (None, {"rounds": 2, "scale": 35, "energy": "free", "climate.amplitude": 0.5}),
    "crowded": (
        None,
        {
            "rounds": 100,
            "scale": 0.2,
            "energy": "free",
            "species": {
                "max_population": 40,
                "traits": 9,
                "carnivore_share": 0.5,
                "disabled_traits": ["horns"],
            },
            "predation": {"encounters": 30, "reach": 17},
            "exposure.rounding": "unbiased",
        },
    ),
}
DIGESTS = {
    1: {
        "default": "5670097e9a6dc0ef",
        "classic": "65aa602859941e26",
        "wide": "ebd809a30d89b494",
        "crowded": "e93441d0ff0d5210",
    },
}


def digest(run):
    """Over whole numbers and text only: a cosine's last digit differs between machines."""
    text = "".join(run.table(name).select_dtypes(exclude="float").to_csv() for name in run.tables)
    return hashlib.sha256(text.replace("\r", "").encode()).hexdigest()[:16]


@pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")
@pytest.mark.parametrize("case", CASES)
def test_results_are_those_of_this_model_version(case):
    assert digest(evosim.simulate(*CASES[case], seed=7)) == DIGESTS[get_model("ecosystem").version][case]
