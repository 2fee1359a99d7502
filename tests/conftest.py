import contextlib
import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# As the command does, since the libraries' many objects are slow to search for garbage.
gc.set_threshold(200_000)
os.environ["MPLBACKEND"] = "Agg"
# The user's own cache is left alone.
os.environ["XDG_CACHE_HOME"] = str(Path(__file__).parents[1] / ".pytest_cache" / "user")

# The same examples on every run, and no deadlines on machines that are busy or compiling.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
# Hypothesis also draws literals from whichever of our modules are loaded, which depends on the tests that
# ran before. It has no setting for this, so pyproject.toml names the last version in which this is known to
# work, and test_seeding.py checks that it does.
with contextlib.suppress(ImportError):
    from hypothesis.internal.conjecture import providers
    from hypothesis.internal.constants_ast import Constants

    providers._get_local_constants = Constants


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
