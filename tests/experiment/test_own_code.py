"""Numbers of a user's earlier code are never returned, mixed with new ones, or lost."""

import importlib
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

import evosim
from evosim.config.fingerprints import digest_of
from tests.experiment.jobs import run_small, stored_files

pytestmark = pytest.mark.usefixtures("workspace")
BARE = {"record": {"tables": [], "species": False}}
GAMES = {"model": "microbes", "replicates": 4}


@pytest.fixture
def edit(workspace, monkeypatch):
    """Write the user's module `mine`, and load it as a notebook would."""
    monkeypatch.syspath_prepend(workspace)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(source):
        Path("mine.py").write_text(source)
        sys.modules.pop("mine", None)
        return importlib.import_module("mine")

    yield write
    sys.modules.pop("mine", None)


def cell(source):
    names = {"__name__": "notebook"}
    exec(source, names)
    return names


def measured(out=None, **options):
    measures = {"m": cell("import mine\ndef m(run): return mine.value(run)")["m"]}
    return run_small(out, BARE, measures=measures, **options)


def test_a_fingerprint_is_that_of_the_releases():
    code = cell("import json\nK = 2\ndef m(run): return K * json.loads(run)")["m"]
    if sys.version_info[:2] != (3, 11):
        pytest.skip("it covers the bytecode, which differs between Pythons")
    assert digest_of("m", code)[:16] == "887e5bbec6bd58a9"


def test_an_edited_module_gets_a_folder_of_its_own_and_the_old_one_finds_its_folder_again(edit):
    edit("def value(run): return 1")
    first = measured()
    before = stored_files(first.folder)
    edit("def value(run): return 2")
    second = measured(replicates=4)
    assert (second.folder.name, set(second.summary["m"])) == (f"{first.folder.name}-2", {2})
    edit("def value(run): return 1")
    assert measured().folder == first.folder
    assert stored_files(first.folder) == before


@pytest.mark.parametrize("recorded", [True, False], ids=["today's folder", "a release's"])
def test_an_edit_that_changes_one_run_of_many_is_found_and_a_named_folder_stays_as_it_is(edit, recorded):
    edit("def value(run): return 1")
    measured("out", replicates=6)
    if not recorded:
        Path("out/.evosim/own-code.sha256").unlink()
    before = stored_files("out"), Path("out/manifest.json").read_bytes()
    edit("def value(run): return 1 + (run.replicate == 2)")
    with pytest.raises(evosim.ConfigError, match=r"m of run \d+ was 1.0 and is now 2.0"):
        measured("out", replicates=7)
    assert (stored_files("out"), Path("out/manifest.json").read_bytes()) == before
    assert set(measured("out", overwrite=True).summary["m"]) == {1, 2}


def test_an_edit_that_changes_no_number_keeps_the_folder(edit, runs_made):
    edit("def value(run): return 2")
    measured("out")
    edit("def value(run): return int('2')")
    made = []
    for _ in range(2):
        runs_made.clear()
        assert len(measured("out").summary) == 12
        made.append(len(runs_made))
    assert made == [12, 4]


def test_a_change_that_no_fingerprint_sees_is_found_by_making_runs_again(edit):
    edit("import pathlib\ndef value(run): return float(pathlib.Path('factor').read_text())")
    for factor in (1, 2):
        Path("factor").write_text(str(factor))
        assert set(measured().summary["m"]) == {factor}


def test_a_question_is_not_answered_from_stale_runs(edit):
    measures = {"m": lambda run: sys.modules["mine"].VALUE}
    for value in (1, 2):
        edit(f"VALUE = {value}")
        assert set(run_small(None, BARE, measures=measures, until={"m": 1}).summary["m"]) == {value}


def test_a_bot_whose_module_is_edited_does_not_continue_the_old_games(edit):
    def play(**options):
        bot = cell("import mine\ndef bot(view, actions, rng): return mine.pick(actions)")["bot"]
        return evosim.run_experiment(GAMES, {"players": [bot, "random"]}, "out", 1, quiet=True, **options)

    edit("def pick(actions): return actions[0]")
    play()
    assert len(play(replicates=5).summary) == 5
    edit("def pick(actions): return actions[-1]")
    with pytest.raises(evosim.ConfigError, match="your own code no longer gives"):
        play(replicates=6)


QUERY = "CUT = {}\ndef late(run): return len(run.rounds.query('round > @CUT'))\n"


@pytest.mark.parametrize("place", ["threads", "processes", "dask"])
def test_a_measure_may_name_a_global_in_a_query(edit, place):
    module = edit(QUERY.format(2) + "short = lambda run: len(run.rounds.query('round > @CUT'))")
    measures = {"notebook": cell(QUERY.format(9))["late"], "module": module.late, "lambda": module.short}
    if place == "dask":
        from distributed import Client

        client = Client(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    else:
        client = ProcessPoolExecutor(1, get_context("spawn")) if place == "processes" else None
    try:
        results = run_small(False, BARE, measures=measures, replicates=1, client=client)
    finally:
        client is None or client.shutdown()
    assert results.summary[list(measures)].drop_duplicates().to_numpy().tolist() == [[3, 10, 10]]


def test_a_global_named_in_a_query_is_part_of_the_code():
    for cut in (9, 10):
        results = run_small(None, BARE, measures={"m": cell(QUERY.format(cut))["late"]}, replicates=1)
        assert set(results.summary["m"]) == {12 - cut}
