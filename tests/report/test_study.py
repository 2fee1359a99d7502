"""A study has the settings that its runs had, and the shared parts of a report serve the food web too."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import evosim
from evosim import plots
from evosim.ecology.report.landscape import landscape_section
from evosim.experiment.stored_settings import rebuilt
from evosim.models import get_model
from evosim.report.study import Study
from evosim.report.style import off_screen
from tests.report.looking import SMALL, experiment, pictures, prose, table_rows

STORED = Path(__file__).parents[1] / "stored"
BARE = {"record.tables": [], "replicates": 1, "rounds": 4}


@pytest.mark.filterwarnings("ignore:.* is unfinished")
@pytest.mark.parametrize("folder", ["format-1", "format-2", "format-3", "format-4", "series"])
def test_every_stored_case_has_the_settings_that_a_replay_gets(folder):
    results = evosim.load_results(STORED / folder)
    study, model = Study(results), get_model(results.model)
    assert study.settings
    for case, row in study.case_rows.items():
        assert study.settings[case] == rebuilt(results.manifest, results.folder, model, row, {})


def test_swept_values_reach_lists_maps_and_the_defaults_that_follow_them():
    vary = {"changes.0.round": [2, 3], "traits.horns.cold": [1, 2]}
    config = BARE | {"changes": [{"round": 1, "remove": {"share": 1}}], "sweep.vary": vary}
    found = Study(experiment(config)).settings.values()
    assert [(one.changes[0].round, one.exposure.cold["horns"]) for one in found] == [
        (2, 1),
        (2, 2),
        (3, 1),
        (3, 2),
    ]

    series = {"scale": 0.01, "climate.series.values": [0, 0.1, 0.2], "replicates": 1}
    series["sweep.vary"] = {"climate.series.rounds_per_row": [2, 5]}
    results = evosim.run_experiment(series, out=False, workers=1, quiet=True)
    assert [case.settings.rounds for case in Study(results).cases] == [4, 10]


@pytest.mark.parametrize(
    "spoil", [shutil.rmtree, lambda inputs: [p.write_text("a,b\n1") for p in inputs.glob("*/*")]]
)
def test_a_folder_reports_when_its_copies_are_lost_or_refused(workspace, spoil):
    Path("birds.csv").write_text("name,diet,body_size,count\nfinch,herbivore,1,20\n")
    config = {"rounds": 4, "species.file": "birds.csv", "landscape.habitat": [[1, 2, 1], [1, 0, 1]]}
    results = experiment(config | {"energy": "free", "sweep.vary": {"landscape.gradient": [0, 0.1]}}, "out")
    assert table_rows(results, "How each design")[0]["Species alive at the end"].text.endswith(" of 20")
    spoil(Path("out/inputs"))
    text = prose(results)
    assert "the copy of a map in the folder's inputs can't be read" in text
    assert "had patches on a map" in text and "the designed species of birds.csv" in text
    with off_screen():
        assert len(plots.frame_of(pictures(results)["diversity"].draw()))
    with pytest.raises(evosim.ConfigError, match="can't be read"):
        plots.plot_maps(results)


def test_runs_and_results_are_compared_in_one_list():
    run, results = evosim.simulate(SMALL, {"climate.mean": 0.2}), experiment({"name": "usual"})
    study = Study([run, results])
    assert [(c.label, c.settings.climate.mean, len(c.runs)) for c in study.cases] == [
        ("run 1", 0.2, 1),
        ("usual", 0, 3),
    ]
    (own, _) = study.pieces("rounds", ["population"])
    assert own["population"].equals(run.rounds["population"])


def test_the_food_web_gets_the_shared_figures_in_its_own_units():
    config = {"model": "foodweb", "rounds": 8, "spin_up": 2, "species.pool": 40, "climate.period": 4}
    with pytest.warns(evosim.EvosimWarning):
        run = evosim.simulate(config | {"landscape": {"rows": 3, "columns": 2, "gradient": 2}})
    with off_screen():
        assert "Temperature\n(°C)" in [panel.get_ylabel() for panel in plots.plot_curves(run).figure.axes]
        ranks = plots.plot_rank_abundance(run)
        assert ranks.get_yscale() == "log"
        assert plots.frame_of(ranks)["rank"].max() == pytest.approx(run.rounds["species"][1:].mean())
        cells = plots.frame_of(plots.plot_maps(run, column="temperature", at=8))
        np.testing.assert_allclose(cells["temperature"], run.patches.query("round == 8")["temperature"])
        assert "diversity" in [getattr(part, "name", "") for part in landscape_section(Study(run)).parts]
    with pytest.raises(evosim.ConfigError, match="this plot is for the ecosystem"):
        plots.plot_food(run)
