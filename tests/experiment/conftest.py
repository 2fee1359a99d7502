import pytest

from evosim.ecosystem.model import Ecosystem


@pytest.fixture
def runs_made(monkeypatch):
    """The replicate of each ecosystem run that this process starts."""
    simulate, replicates = Ecosystem.simulate, []

    def counting(model, settings, request):
        replicates.append(request.replicate)
        return simulate(model, settings, request)

    monkeypatch.setattr(Ecosystem, "simulate", counting)
    # Short runs might go to other processes.
    monkeypatch.setattr("evosim.experiment.job._SHORT_RUN_SECONDS", 0)
    return replicates


@pytest.fixture
def failing_replicate(monkeypatch):
    """Runs fail while their replicate is in this list."""
    simulate, failing = Ecosystem.simulate, []

    def unreliable(model, settings, request):
        if request.replicate in failing:
            raise MemoryError("no room")
        return simulate(model, settings, request)

    monkeypatch.setattr(Ecosystem, "simulate", unreliable)
    return failing
