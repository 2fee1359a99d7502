"""The methods describe the study that ran."""

from pathlib import Path

import pytest

import evosim
from evosim.ecosystem.model import Ecosystem
from evosim.report.methods import methods_section, scenarios_table
from evosim.report.study import as_study
from tests.report.looking import experiment

BARE = {"record.tables": [], "rounds": 6, "replicates": 2}


def methods(results):
    return " ".join(part.text for part in methods_section(as_study(results)).parts)


def test_a_sweep_gives_every_value_and_nothing_that_was_off():
    vary = {"climate.amplitude": [0, 0.5], "climate.period": {"from": 10, "to": 60, "step": 10}}
    text = methods(experiment(BARE | {"exposure.severity": 3, "sweep": {"vary": vary}}))
    for words in (
        evosim.__version__,
        "began with 40 random species",
        "was a random Fourier series (amplitude 0 or 0.5; period 10 to 60 rounds; 4 terms",
        "from 10 to 60 in steps of 10",
        "In all runs, exposure severity is 3.",
        "Each of the 12 cases had 2 replicates (24 runs",
    ):
        assert words in text
    assert not [word for word in ("constant", "noise", "trend", "daughter", "patch", "`") if word in text]


def test_own_species_maps_and_series_are_named_with_their_sizes(workspace):
    Path("birds.csv").write_text("name,diet,body_size,count\nfinch,herbivore,1,20\nhawk,carnivore,3,1\n")
    Path("hills.csv").write_text("0,100,NA\n200,300,400\n")
    Path("lake.csv").write_text("warmth\n" + "0.1\n0.2\n" * 4)
    config = {
        "species": {"initial": 0, "arrivals": 0, "file": "birds.csv"},
        "landscape.climate": {"file": "hills.csv", "scale": -0.001},
        "climate": {"amplitude": 0, "series": {"file": "lake.csv", "column": "warmth"}},
    }
    text = methods(experiment(BARE | config, out="out"))
    for words in (
        "the 21 designed species of birds.csv",
        "5 patches on a grid of 2 rows by 3 columns",
        "The map hills.csv (scale −0.001; values of −0.4 to 0) was added to the climate.",
        "a measured series (warmth in lake.csv;",
        "There was no dispersal.",
    ):
        assert words in text
    assert not [word for word in ("began with", "gradient", "Fourier", "inputs/") if word in text]


@pytest.fixture(scope="module")
def scenarios():
    cull = {"changes": [{"round": 3, "remove": {"share": 0.5}}]}
    kinds = {"calm": {}, "slow": {"climate.period": 25}, "cull": cull, "old": {"energy": "free"}}
    return experiment(BARE | {"scenarios": kinds | {"land": {"landscape.rows": 2}}})


def test_scenarios_come_with_their_values(scenarios):
    text = methods(scenarios)
    for words in (
        "The baseline was calm, where climate period is 20; energy is conserved.",
        "In slow, climate period is 25.",
        "Energy was not conserved in some cases",
        "The landscape in some cases had 2 patches",
    ):
        assert words in text
    _, slow, cull, _, land = (row[1].text for row in scenarios_table(as_study(scenarios)).rows)
    assert slow.startswith("Climate period is 25, not 20 (the rounds after which")
    assert cull == "We remove 50% of species in round 3."
    assert land.startswith("Landscape rows is 2 (") and "edges" not in land


def test_a_model_with_only_rules_in_force_is_said_to_describe_its_first_case(scenarios, monkeypatch):
    monkeypatch.delattr(Ecosystem, "methods")
    monkeypatch.setattr(Ecosystem, "rules_in_force", lambda _, own: [f"P was {own['climate']['period']:g}."])
    monkeypatch.setattr(Ecosystem, "in_words", lambda _, key, value: f"Sets {value}" * (key == "energy"))
    text = methods(scenarios)
    assert "as the next paragraph says. P was 20. In all runs, " in text
    assert "rounds is 6" in text and "In old, sets free." in text


@pytest.mark.filterwarnings("ignore:.* is unfinished")
def test_a_folder_from_before_conserved_energy_is_described_by_its_own_rules():
    text = methods(evosim.load_results(Path(__file__).parents[1] / "stored/format-1"))
    assert "Energy was not conserved: " in text
    assert "a random Fourier series (amplitude 1.2; period 6 rounds" in text
