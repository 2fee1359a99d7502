"""Kills, damage and failures lose nothing that was stored, and the same command mends the folder."""

import os
import signal
import threading
from pathlib import Path

import pandas as pd
import psutil
import pytest

import evosim
from evosim import ConfigError, EvosimWarning
from evosim.ecosystem.model import Ecosystem
from evosim.experiment import batches, runner
from tests.experiment.jobs import (
    CELLS,
    PATIENCE,
    assert_same_results,
    evosim_process,
    run_small,
    stored_files,
    wait_until,
    write_small,
)

pytestmark = pytest.mark.usefixtures("workspace")

OUT = Path("out")
ENDLESS = ["--replicates=1e6", "--out=out", "--no-report", "--workers=2"]


def load_unfinished():
    with pytest.warns(EvosimWarning, match="is unfinished"):
        return evosim.load_results(OUT)


def assert_resumes(replicates, kept, runs_made):
    """The resumed folder equals an unbroken one, and only what it lacked was run."""
    held = len(load_unfinished().summary)
    runs_made.clear()
    resumed = run_small(OUT, replicates=replicates, workers=2)
    assert len(runs_made) == CELLS * replicates - held
    assert kept.items() <= stored_files(OUT).items()
    assert not list(batches.leftovers(OUT))
    assert_same_results(resumed, run_small("unbroken", replicates=replicates))
    assert (OUT / "summary.csv").read_bytes() == Path("unbroken/summary.csv").read_bytes()


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130), (signal.SIGTERM, 130)]
)
def test_a_stopped_job_resumes_and_holds_its_lock_only_while_it_lives(number, status, runs_made):
    with evosim_process("run", write_small(), *ENDLESS) as job:
        wait_until(lambda: len(batches.records(OUT)) >= 2, job)
        # Frozen, it makes no more runs for this test to repeat.
        job.send_signal(signal.SIGSTOP)
        for options in ({}, {"shard": "2/5"}, {"overwrite": True}):
            with pytest.raises(ConfigError, match="another evosim job is doing these runs"):
                run_small(OUT, **options)
        finished = {record.name for record in batches.records(OUT)}
        kept = {path: content for path, content in stored_files(OUT).items() if path.name in finished}
        job.send_signal(number)
        job.send_signal(signal.SIGCONT)
        _, errors = job.communicate(timeout=PATIENCE)
    assert job.returncode == status
    assert "Traceback" not in errors
    assert number == signal.SIGKILL or "the same command does the rest" in errors
    assert_resumes(load_unfinished().summary["replicate"].max() + 2, kept, runs_made)


def test_ctrl_c_stores_every_finished_run_and_stops_the_one_under_way(monkeypatch):
    simulate, stopped = Ecosystem.simulate, threading.Event()

    def interrupted_in_replicate_5(model, settings, request):
        if request.replicate == 5:
            os.kill(os.getpid(), signal.SIGINT)
            try:
                wait_until(lambda: request.progress(0.5))
            finally:
                stopped.set()
        return simulate(model, settings, request)

    monkeypatch.setattr(Ecosystem, "simulate", interrupted_in_replicate_5)
    monkeypatch.setattr(runner, "BATCH_SECONDS", PATIENCE)
    monkeypatch.setattr(runner, "GRACE_SECONDS", PATIENCE)
    monkeypatch.setattr("evosim.experiment.tasks.LONGEST_TASK_SECONDS", PATIENCE)
    usual = signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        run_small(OUT, replicates=50)
    assert stopped.is_set()
    assert signal.getsignal(signal.SIGINT) == usual
    assert load_unfinished().summary["run"].tolist() == list(range(5 * CELLS))


def test_a_finished_run_reaches_the_disk_while_a_long_one_goes_on(monkeypatch):
    simulate = Ecosystem.simulate

    def slow_after_the_first(model, settings, request):
        wait_until(lambda: request.replicate == 0 or batches.records(OUT))
        return simulate(model, settings, request)

    monkeypatch.setattr(Ecosystem, "simulate", slow_after_the_first)
    assert evosim.run_experiment("classic", out=OUT, workers=1, replicates=2).gaps is None


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_worker_processes_do_not_outlive_their_job(number):
    with evosim_process("run", "--set=model=tabletop", *ENDLESS, start_new_session=True) as job:
        wait_until(lambda: batches.records(OUT), job)
        workers = psutil.Process(job.pid).children()
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if number == signal.SIGINT else os.kill)(job.pid, number)
        _, errors = job.communicate(timeout=PATIENCE)
    assert len(workers) >= 2
    wait_until(lambda: not any(map(is_alive, workers)))
    if number == signal.SIGINT:
        assert (job.returncode, errors.split()[-1]) == (130, "Interrupted.")
        assert "Traceback" not in errors
    assert load_unfinished().failures.empty


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_failed_write_loses_nothing_that_was_stored(runs_made):
    run_small(OUT, replicates=1)
    kept = stored_files(OUT)
    # As on a full disk, the system refuses a write partway. The manifest is smaller than this.
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (15_000, 15_000))"
    # Python would keep the compiled modules that the limit cut short.
    limit += "; import sys; sys.dont_write_bytecode = True"
    arguments = [write_small(), "--out=out", "--replicates=20", "--no-report"]
    with evosim_process("run", *arguments, before=limit, batch_seconds=PATIENCE) as job:
        _, errors = job.communicate(timeout=PATIENCE)
    assert job.returncode == 1
    assert "Error: can't write out/tables/" in errors
    assert "File too large" in errors
    assert not list(OUT.rglob("*.tmp"))
    assert_resumes(20, kept, runs_made)


def truncate(path):
    path.write_bytes(path.read_bytes()[:-100])


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 0xFF
    path.write_bytes(content)


@pytest.fixture
def two_shards():
    """A finished folder, and the first of the batches that hold its odd runs."""
    run_small(OUT, shard="1/2")
    earlier = set(batches.records(OUT))
    run_small(OUT, shard="2/2")
    return min(set(batches.records(OUT)) - earlier).name


@pytest.mark.parametrize("place", ["runs", "tables/rounds"])
@pytest.mark.parametrize("damage", [truncate, Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_damaged_file_costs_only_its_batch(two_shards, place, damage, runs_made):
    kept = {path: content for path, content in stored_files(OUT).items() if path.name != two_shards}
    damage(OUT / place / two_shards)
    unfinished = load_unfinished()
    assert 0 < unfinished.missing <= 6
    assert set(unfinished.table("rounds")["run"]) == set(unfinished.summary["run"])
    assert_resumes(3, kept, runs_made)


def test_a_changed_byte_is_never_read_as_data_and_is_mended(two_shards):
    flip_a_byte(OUT / "tables/traits" / two_shards)
    with pytest.raises(ConfigError, match=r"is damaged\. .* again, without --overwrite, to mend it"):
        evosim.load_results(OUT).table("traits")
    assert_same_results(run_small(OUT), run_small("unbroken"))


def test_a_changed_byte_in_a_record_is_found(two_shards):
    flip_a_byte(OUT / "runs" / two_shards)
    assert "1 stored file can't be read" in load_unfinished().gaps


@pytest.mark.parametrize("damage", [truncate, Path.unlink])
def test_a_lost_manifest_loses_no_run_and_lets_no_other_config_in(damage, runs_made):
    run_small(OUT)
    damage(OUT / "manifest.json")
    runs_made.clear()
    with pytest.raises(ConfigError, match=r"manifest\.json"):
        evosim.load_results(OUT)
    with pytest.raises(ConfigError, match="holds results of a different config"):
        run_small(OUT, seed=8)
    assert len(run_small(OUT).summary) == 12
    assert runs_made == []


def test_a_failed_run_is_recorded_the_others_go_on_and_it_is_tried_again(failing_replicate, runs_made):
    failing_replicate.append(1)
    with pytest.warns(EvosimWarning, match="4 failed.*MemoryError: no room"):
        results = run_small(OUT, workers=2)
    assert (
        results.failures["run"].tolist() == pd.read_csv(OUT / "failures.csv")["run"].tolist() == [4, 5, 6, 7]
    )
    assert results.failures.iloc[3].tolist() == [7, "hot", 1, 0.8, "MemoryError: no room"]
    assert (results.missing, set(results.table("rounds")["replicate"])) == (0, {0, 2})
    failing_replicate.clear()
    assert_resumes(3, stored_files(OUT), runs_made)
    assert not (OUT / "failures.csv").exists()


def test_a_folder_whose_runs_all_failed_opens_with_empty_tables(failing_replicate):
    failing_replicate.append(0)
    with pytest.warns(EvosimWarning):
        results = run_small(OUT, replicates=1)
    assert results.summary.empty
    assert results.table("rounds").columns[:5].tolist() == [*results.summary.columns[:4], "round"]
    assert all(pd.read_csv(path).empty for path in results.export())


def test_a_run_that_kills_its_worker_process_fails_alone():
    class Fatal:
        def choose(self, view, actions, rng):
            os._exit(1)

    scenarios = {"a": {}, "fatal": {"players": [Fatal(), "random"]}, "b": {}, "c": {}}
    with pytest.warns(EvosimWarning, match="its worker failed"):
        results = evosim.run_experiment(
            {"model": "tabletop", "scenarios": scenarios}, None, OUT, 1, replicates=1
        )
    assert results.failures["scenario"].tolist() == ["fatal"]
    assert results.summary["scenario"].tolist() == ["a", "b", "c"]
