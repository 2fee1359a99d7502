"""Finding, selecting from, exporting and replaying stored results."""

import csv
import gc
import shutil
from pathlib import Path

import pandas as pd
import pytest

import evosim
from evosim import ConfigError
from evosim.ecosystem.engine import simulation
from evosim.experiment import reader
from tests.experiment.jobs import SMALL, assert_same_results, run_small

pytestmark = pytest.mark.usefixtures("workspace")

LABELS = ["run", "scenario", "replicate", "climate.amplitude"]
ONE_CELL = {key: value for key, value in SMALL.items() if key not in ("scenarios", "sweep")}
ODD_NAMES = ["1", "NA", "hot, dry", "a/b", "../up", "été", "<b>", "=1+1", "$x$", '"so"', "@x", "+2", "-0.5"]


@pytest.fixture(scope="module")
def results():
    return run_small(False)


def test_every_table_starts_with_the_labels_as_plain_columns(results):
    for name in ("summary", *results.tables):
        table = results.table(name)
        assert table.columns[:4].tolist() == LABELS
        assert table.index.equals(pd.RangeIndex(len(table)))
        assert table["run"].is_monotonic_increasing


@pytest.mark.parametrize(
    ("selection", "runs"),
    [
        ({"scenarios": "hot"}, [2, 3, 6, 7, 10, 11]),
        ({"settings": {"climate.amplitude": 0.8}, "replicates": range(1, 3)}, [5, 7, 9, 11]),
        ({"scenarios": ["mild"], "settings": {"climate.amplitude": [0.4, 0.8]}, "replicates": 0}, [0, 1]),
        ({"runs": [7, 2]}, [2, 7]),
        ({"runs": 0, "scenarios": "hot"}, []),
    ],
)
def test_a_selection_equals_the_same_rows_of_the_whole_table(results, selection, runs):
    whole = results.table("sizes")
    expected = whole.loc[whole["run"].isin(runs), [*LABELS, "population"]].reset_index(drop=True)
    pd.testing.assert_frame_equal(results.table("sizes", columns="population", **selection), expected)


def test_a_selection_reads_only_the_files_that_hold_it():
    run_small("out", replicates=1)
    first = list(Path("out/tables/rounds").iterdir())
    results = run_small("out", replicates=2)
    for path in first:
        path.unlink()
    assert len(results.table("rounds", replicates=1)) == 4 * 13


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"name": "round"}, "unknown table 'round'. Did you mean 'rounds'"),
        ({"columns": ["populaton"]}, "Did you mean 'population'"),
        ({"scenarios": "hott"}, "Did you mean 'hot'"),
        ({"settings": {"amplitude": 0.4}}, "Did you mean 'climate.amplitude'"),
        ({"settings": {"climate.amplitude": 0.5}}, "Stored: 0.4, 0.8"),
        ({"replicates": 3}, "no finished run has replicate = 3"),
    ],
)
def test_a_selection_of_what_is_not_there_is_an_error_and_not_an_empty_table(results, selection, message):
    with pytest.raises(ConfigError, match=message):
        results.table(**{"name": "rounds"} | selection)


@pytest.mark.parametrize(
    ("key", "values", "stored"),
    [
        ("species.disabled_traits", [[], ["horns", "ambush"]], ["[]", "[horns, ambush]"]),
        ("climate.events", [[], [{"round": 2, "shift": 1}]], ["[]", "[{round: 2, shift: 1.0}]"]),
        ("exposure.rounding", ["floor", "unbiased"], ["floor", "unbiased"]),
        ("predation.encounters", [0, 5], [0, 5]),
        ("climate.seed", [None, 5], [None, 5]),
        ("climate.seed", [None, 2**100], [None, str(2**100)]),
        ("record.species", [False, True], [False, True]),
        ("record.species", [None, True], [None, True]),
    ],
)
def test_an_axis_of_any_kind_is_stored_selected_and_replayed(key, values, stored):
    results = evosim.run_experiment(ONE_CELL, {"sweep.vary": {key: values}}, "out", replicates=1)
    assert [None if pd.isna(cell) else cell for cell in results.summary[key]] == stored
    for run, value in enumerate(values):
        assert set(results.table("rounds", settings={key: stored[run]})["run"]) == {run}
        assert results.replay(run).settings == evosim.simulate(ONE_CELL, {key: value}).settings


def test_a_sampled_design_is_replayed_from_its_stored_points():
    vary = {"climate.amplitude": {"from": 0.1, "to": 2, "log": True}, "predation.reach": {"from": 0, "to": 9}}
    results = run_small(
        "out", {"sweep": {"design": "latin_hypercube", "samples": 2, "vary": vary}}, replicates=1
    )
    settings = results.replay(3).settings
    assert [settings.climate.amplitude, settings.predation.reach] == results.summary.loc[
        3, list(vary)
    ].tolist()


def test_a_replay_gives_in_full_what_was_not_stored(results):
    bare = run_small("out", {"record": {"tables": [], "species": None}})
    replayed = bare.replay(run=6)
    for name in results.tables:
        stored = results.table(name, runs=6).drop(columns=LABELS)
        pd.testing.assert_frame_equal(replayed.table(name), stored, check_exact=True)


def test_a_replay_needs_only_the_folder():
    Path("t.csv").write_bytes(("Année;t\r\n" + "".join(f"{n};0,{n}\r\n" for n in range(13))).encode("cp1252"))
    series = {"climate.series": {"file": "t.csv", "column": "t", "time": "Année"}}
    climate = run_small("out", series).table("rounds", runs=1)["climate"].tolist()
    Path("t.csv").write_text("Année,t\n" + "".join(f"{n},0\n" for n in range(13)), encoding="utf-8")
    with pytest.raises(ConfigError, match=r"a different config \(climate.series.file\)"):
        run_small("out", series)
    assert evosim.load_results("out").replay(1).rounds["climate"].tolist() == climate
    Path("t.csv").unlink()
    shutil.move("out", "moved")
    assert evosim.load_results("moved").replay(1).rounds["climate"].tolist() == climate


def test_a_replay_that_differs_from_the_stored_summary_is_refused(results, monkeypatch):
    summarise = simulation.summarise
    monkeypatch.setattr(simulation, "summarise", lambda *run: summarise(*run) | {"final_species": -1})
    with pytest.raises(ConfigError, match="the replay of run 5 gives final_species = -1"):
        results.replay(5)
    with pytest.raises(ConfigError, match="has no finished run 12; it holds runs 0 to 11"):
        results.replay(12)


def test_an_export_holds_the_tables_though_it_is_written_in_pieces(results, monkeypatch):
    monkeypatch.setattr(reader, "ROWS_AT_ONCE", 500)
    paths = results.export("csv")
    assert [path.stem for path in paths] == ["summary", *results.tables]
    for path in paths:
        table = results.table(path.stem)
        read = pd.read_csv(path, dtype=dict(table.dtypes))
        pd.testing.assert_frame_equal(read, table, rtol=1e-13, atol=0)


def test_odd_scenario_names_stay_text_and_become_neither_formulas_nor_paths(workspace):
    config = ONE_CELL | {"name": "a/../b", "replicates": 1, "scenarios": {name: {} for name in ODD_NAMES}}
    evosim.run_experiment(config)
    results = evosim.load_results("a/../b")
    assert list(results.scenarios) == results.summary["scenario"].tolist() == ODD_NAMES
    for run, name in enumerate(ODD_NAMES):
        assert set(results.table("kills", scenarios=name)["run"]) == {results.replay(run).replicate + run}
    for path in (results.folder / "summary.csv", *results.export(tables=["kills"])):
        with path.open(encoding="utf-8-sig", newline="") as stream:
            written = list(dict.fromkeys(row["scenario"] for row in csv.DictReader(stream)))
        assert written == [f"'{name}" if name in ("=1+1", "@x", "+2") else name for name in ODD_NAMES]
    assert list(workspace.glob("*/*")) == [results.folder.resolve()]


def test_an_experiment_is_found_by_its_name_and_namesakes_are_listed_with_what_differs():
    first = run_small(None)
    assert first.folder.parent == Path("results")
    for name in ("small", first.folder.name, first.folder):
        assert_same_results(evosim.load_results(name), first)
    with pytest.raises(ConfigError, match="Did you mean 'small'"):
        evosim.load_results("smal")
    second = run_small(None, seed=8)
    with pytest.raises(ConfigError, match="2 folders hold an experiment called 'small'") as caught:
        evosim.load_results("small")
    assert f"{first.folder}: seed = 7\n" in f"{caught.value}\n"
    assert f"{second.folder}: seed = 8\n" in f"{caught.value}\n"


def test_a_temporary_folder_lasts_as_long_as_its_results(workspace):
    results = run_small(False, replicates=1)
    folder = results.folder
    gc.collect()
    assert len(results.table("rounds")) == 4 * 13
    del results
    gc.collect()
    assert not folder.exists()
    assert not list(workspace.iterdir())


@pytest.mark.parametrize(
    "overrides",
    [
        {"species": {"initial": 0, "arrivals": 0}},
        {"species": {"initial": 100, "arrivals": 0}},
        {"species.carnivore_share": 1},
        {"watering_hole.size": 0},
        {"rounds": 1, "climate.amplitude": 0},
        {"climate.mean": 50},
    ],
)
def test_barren_worlds_are_stored_and_replayed_like_any_other(overrides):
    results = evosim.run_experiment(ONE_CELL, overrides, "out", replicates=1)
    assert (len(results.summary), results.gaps) == (1, None)
    replayed = results.replay(0)
    for name in results.tables:
        pd.testing.assert_frame_equal(results.table(name).iloc[:, 3:], replayed.table(name), obj=name)
