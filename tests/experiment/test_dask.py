"""A real cluster on loopback, started with the commands that users type."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from distributed import Client

import evosim
from evosim import ConfigError, RunError
from evosim.api.progress import Silent
from evosim.ecosystem.model import Ecosystem
from evosim.experiment import pools
from evosim.experiment.definition import define
from evosim.experiment.job import JobOptions, run_job
from evosim.experiment.plan import Plan
from tests.experiment.jobs import PATIENCE, SMALL, assert_same_results, run_small, started, wait_until

pytestmark = pytest.mark.usefixtures("workspace")

# Even without a dashboard, Dask serves HTTP, and on every interface unless it is told otherwise.
LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


@pytest.fixture(scope="module")
def unbroken():
    """Made first, so that the workers find the kernel compiled."""
    return run_small(False, replicates=10)


@pytest.fixture
def cluster(tmp_path_factory, unbroken):
    # A folder of their own: the workers share no files with the job.
    home = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(*arguments):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            return stack.enter_context(started("-m", "dask", *arguments, *LOOPBACK, cwd=home, **quiet))

        def add_worker(*options):
            return start(
                "worker", address, *options, "--no-nanny", "--nthreads=1", f"--local-directory={home}"
            )

        scheduler, card = start("scheduler", "--port=0", "--scheduler-file=card"), home / "card"
        wait_until(lambda: card.exists() and card.read_text().endswith("}"), scheduler)
        address = json.loads(card.read_text())["address"]
        yield SimpleNamespace(address=address, scheduler=scheduler, add_worker=add_worker)


class Saboteur(Silent):
    """Kills a process once some runs are done and most are not."""

    def __init__(self, process):
        self.process, self.killed_at = process, None

    def update(self, done):
        if done >= 6 and self.killed_at is None:
            self.killed_at = done
            self.process.kill()


def run_with(progress, address):
    plan = Plan(define(SMALL, {"replicates": 10}))
    return run_job(plan, Path("out"), JobOptions(scheduler=address), progress)


def test_two_workers_give_the_same_tables_though_one_is_killed(cluster, unbroken, monkeypatch):
    doomed, _ = cluster.add_worker(), cluster.add_worker()
    with Client(cluster.address, timeout=PATIENCE, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=PATIENCE)
        assert_same_results(run_small("by-client", replicates=10, client=client), unbroken)
        assert client.status == "running"

        with monkeypatch.context() as patch, pytest.raises(ConfigError, match="Install the same evosim"):
            patch.setattr(Ecosystem, "version", Ecosystem.version + 1)
            run_small("refused", client=client)
        assert not Path("refused").exists()

        saboteur = Saboteur(doomed)
        run_with(saboteur, cluster.address)
        assert saboteur.killed_at < 40
        wait_until(lambda: len(client.nthreads()) == 1)
    assert_same_results(evosim.load_results("out"), unbroken)


def test_a_job_waits_for_its_first_worker_and_stops_cleanly_if_the_scheduler_dies(cluster, unbroken):
    saboteur = Saboteur(cluster.scheduler)
    saboteur.say = lambda message: "no workers yet" in message and cluster.add_worker()
    with pytest.raises(RunError, match="lost"):
        run_with(saboteur, cluster.address)
    with pytest.warns(evosim.EvosimWarning, match="unfinished"):
        assert len(evosim.load_results("out").summary) >= saboteur.killed_at
    assert_same_results(run_small("out", replicates=10), unbroken)


OUTDATED = "--preload=from evosim.ecosystem.model import Ecosystem; Ecosystem.version = 0"


class Stagehand(Silent):
    """Does something when the job says the words that it waits for."""

    def __init__(self, cues):
        self.cues, self.said = cues, ""

    def say(self, message):
        self.said += message
        for words in [words for words in self.cues if words in message]:
            self.cues.pop(words)()


def test_a_late_worker_of_another_version_is_refused_and_fails_no_run(cluster):
    with pytest.raises(ConfigError, match="has version 0 of ecosystem"):
        run_with(Stagehand({"no workers yet": lambda: cluster.add_worker(OUTDATED)}), cluster.address)
    with pytest.warns(evosim.EvosimWarning, match=r"40 missing\."):
        evosim.load_results("out")


def test_losing_every_worker_is_announced_and_the_fit_ones_that_join_finish(cluster, unbroken):
    def send_two():
        cluster.add_worker(OUTDATED), cluster.add_worker()
        client.wait_for_workers(2, timeout=PATIENCE)

    saboteur, stagehand = Saboteur(cluster.add_worker()), Stagehand({"lost all its workers": send_two})
    saboteur.say = stagehand.say
    with Client(cluster.address, timeout=PATIENCE, set_as_default=False) as client:
        client.wait_for_workers(1, timeout=PATIENCE)
        run_with(saboteur, cluster.address)
    assert "Refused, while the others go on: the Dask worker" in stagehand.said
    assert_same_results(evosim.load_results("out"), unbroken)


def test_an_address_with_no_scheduler_is_refused_before_anything_is_written(monkeypatch):
    monkeypatch.setattr(pools, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf, pytest.raises(ConfigError, match="can't reach a Dask scheduler"):
        deaf.bind(("127.0.0.1", 0))
        run_small("out", scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert not Path("out").exists()


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with socket.socket() as deaf, pytest.raises(ConfigError, match=r'pip install -e "\.\[cluster\]"'):
        deaf.bind(("127.0.0.1", 0))
        run_small("out", scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
