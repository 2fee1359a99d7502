import pytest

from evosim.experiment import job


@pytest.fixture(autouse=True)
def quickly(monkeypatch, workspace, saved_figures):
    """Runs this short only wait for each other in two threads. Tests that want workers ask for them."""
    monkeypatch.setattr(job, "usable_cpus", lambda: 1)
