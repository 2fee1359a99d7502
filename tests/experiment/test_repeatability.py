"""The same config gives the same tables, however its runs are shared out."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest

import evosim
from evosim.experiment import batches, reader, runner, tasks
from tests.experiment.jobs import (
    CELLS,
    PATIENCE,
    SMALL,
    assert_same_results,
    evosim_process,
    run_small,
    write_small,
)

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.fixture(scope="module")
def alone():
    return run_small(False, replicates=10)


@pytest.mark.parametrize("workers", [2, 3])
def test_any_number_of_workers_gives_the_same_tables(alone, workers):
    assert_same_results(run_small("out", replicates=10, workers=workers), alone)
    assert Path("out/summary.csv").read_bytes() == (alone.folder / "summary.csv").read_bytes()


def test_any_number_of_worker_processes_gives_the_same_games():
    def play(workers):
        return evosim.run_experiment({"model": "tabletop", "replicates": 6}, out=False, workers=workers)

    one = play(1)
    assert len(one.summary) == 6
    for workers in (2, 3):
        assert_same_results(play(workers), one)


def test_the_sizes_of_tasks_batches_and_pieces_change_nothing(alone, monkeypatch):
    monkeypatch.setattr(tasks, "LARGEST_TASK_BYTES", 60_000)
    monkeypatch.setattr(runner, "BATCH_BYTES", 0)
    monkeypatch.setattr(batches, "ROWS_IN_A_GROUP", 100)
    monkeypatch.setattr(reader, "ROWS_AT_ONCE", 2000)
    results = run_small("out", replicates=10, workers=2)
    assert len(list(Path("out/runs").iterdir())) > 1
    assert len(list(results.pieces("traits"))) > 1
    assert_same_results(results, alone)


def test_a_standard_executor_can_do_the_runs(alone):
    with ThreadPoolExecutor(2) as executor:
        assert_same_results(run_small("out", replicates=10, client=executor), alone)
        assert executor.submit(int, "1").result() == 1


def test_shards_fill_one_folder_at_the_same_time(alone):
    command = ["run", write_small(), "--replicates=10", "--out=out", "--no-report"]
    with ExitStack() as stack:
        shards = [stack.enter_context(evosim_process(*command, f"--shard={i}/3")) for i in (1, 2, 3)]
        outputs = [shard.communicate(timeout=PATIENCE) for shard in shards]
    assert [shard.returncode for shard in shards] == [0, 0, 0], outputs
    assert sum("Results: out" in printed for printed, _ in outputs) == 1
    assert_same_results(evosim.load_results("out"), alone)
    assert Path("out/summary.csv").read_bytes() == (alone.folder / "summary.csv").read_bytes()


def test_only_the_last_shard_writes_the_summary_and_a_shard_may_have_no_runs():
    assert run_small("out", shard="2/2").summary["run"].tolist() == [1, 3, 5, 7, 9, 11]
    assert run_small("out", shard="99/99").missing == 6
    assert not Path("out/summary.csv").exists()
    run_small("out", shard="1/2")
    assert len(pd.read_csv("out/summary.csv")) == 12


def test_runs_are_numbered_replicate_by_replicate(alone):
    labels = alone.summary[["run", "scenario", "replicate", "climate.amplitude"]]
    assert labels[3:7].to_numpy().tolist() == [
        [3, "hot", 0, 0.8],
        [4, "mild", 1, 0.4],
        [5, "mild", 1, 0.8],
        [6, "hot", 1, 0.4],
    ]


@pytest.mark.parametrize(("scenario", "run"), [("mild", 2 * CELLS + 1), ("hot", 2 * CELLS + 3)])
def test_a_run_of_a_sweep_equals_simulate(alone, scenario, run):
    single = evosim.simulate(SMALL, {"climate.amplitude": 0.8}, replicate=2, scenario=scenario)
    for name in single.tables:
        stored = alone.table(name, runs=run)[single.table(name).columns]
        pd.testing.assert_frame_equal(stored, single.table(name), check_exact=True, obj=name)
    stored = alone.summary.loc[[run], single.summary.index].astype(float).iloc[0]
    pd.testing.assert_series_equal(stored, single.summary, check_exact=True, check_names=False)


def test_scenarios_are_paired_and_seeds_share_no_replicate():
    def climates(seed, scenario):
        summary = run_small(f"out{seed}", seed=seed, replicates=5).summary
        return summary.loc[summary["scenario"] == scenario, "climate_sd"].round(10).tolist()

    assert climates(0, "mild") == climates(0, "hot")
    assert len({sd for seed in (0, 1, 2) for sd in climates(seed, "mild")}) == 3 * 5 * 2
