import contextlib
import gc
import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# As the command does, since the libraries' many objects are slow to search for garbage.
gc.set_threshold(200_000)
os.environ["MPLBACKEND"] = "Agg"
# The user's own cache is left alone.
os.environ["XDG_CACHE_HOME"] = str(Path(__file__).parents[1] / ".pytest_cache" / "user")
# jsonschema would take seconds to build a parser for a format that notebooks don't use.
sys.modules["rfc3987_syntax"] = None
# Tests start many Pythons, and each would otherwise read the whole package from source.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell starts a job in the background with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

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

#: These start first, so that no process is left with a long file at the end. The first four each compile
#: something different, so that two processes seldom compile the same kernel.
FIRST_FILES = [
    "ecosystem/test_twin.py",
    "ecosystem/test_checked_builds.py",
    "ecosystem/test_landscape.py",
    "foodweb/test_builds.py",
    "explorer/test_in_browser.py",
    "test_notebooks.py",
    "report/test_page.py",
    "experiment/test_dask.py",
    "inference/test_questions.py",
    "test_processes.py",
    "test_validation.py",
    "test_docs.py",
    "test_plugins.py",
]


def pytest_collection_modifyitems(items):
    places = {Path(__file__).parent / name: place for place, name in enumerate(FIRST_FILES)}
    items.sort(key=lambda item: places.get(item.path, len(places)))
    gc.freeze()


def pytest_sessionfinish():
    """pytest searches for garbage five times as it ends."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def no_figures_left_open():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session", autouse=True)
def reports_in_this_process():
    """Another would only load the libraries again. test_processes.py tests reports from two."""
    from evosim.api import reporting

    reporting._MOST_WORKERS = 1


@pytest.fixture
def saved_figures():
    """The names of the figures that a report saves in full. The others are blank."""
    from tests.report.looking import blank_figures

    with blank_figures() as exceptions:
        yield exceptions
