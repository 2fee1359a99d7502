"""Memory limits, and what a job does about them."""

import pytest
from click.testing import CliRunner

from evosim import machine
from evosim.cli.app import commands

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.fixture
def limit(tmp_path, monkeypatch):
    """Puts the process in a task of a job that has this limit."""

    def impose(size, controller=""):
        (tmp_path / "own").write_text(f"7:cpu:/other\n0:{controller}:/slurm/job_1/task_0\n")
        job = tmp_path / controller / "slurm" / "job_1"
        (job / "task_0").mkdir(parents=True)
        (job / "task_0" / "memory.max").write_text("max\n")
        (job / ("memory.limit_in_bytes" if controller else "memory.max")).write_text(f"{size}\n")
        machine.memory_bytes.cache_clear()

    monkeypatch.setattr(machine, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    yield impose
    machine.memory_bytes.cache_clear()


@pytest.mark.parametrize("controller", ["", "memory"], ids=["version 2", "version 1"])
def test_the_limit_of_a_group_above_the_process_counts(limit, controller):
    limit(10**9, controller)
    assert machine.memory_bytes() == 10**9


def test_a_job_uses_the_workers_that_fit_and_leaves_out_a_report_that_does_not(limit):
    limit(400 * 10**6)
    long = ["--set=rounds=20000", "--set=scale=0.001", "--replicates=2", "--workers=2"]
    done = CliRunner().invoke(commands, ["run", *long])
    assert done.exit_code == 0
    assert "so this job uses 1 worker and not 2" in done.output
    assert "the runs are stored, but there is no report: it may need" in done.output


def test_check_allows_for_species_that_pile_up():
    def forecast(energy):
        calm = ["--set=rounds=4000", "--set=climate.amplitude=0", "--replicates=1", f"--set=energy={energy}"]
        return CliRunner().invoke(commands, ["check", "default", *calm]).output.partition("Roughly")[2]

    assert "minute" in forecast("free")
    assert "minute" not in forecast("conserved")
