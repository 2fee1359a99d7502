"""A small experiment, and ways to run it in other processes and to compare the folders."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

import evosim
from evosim.experiment.job import prepare
from evosim.models import get_model

SMALL = {
    "name": "small",
    "seed": 7,
    "replicates": 3,
    "rounds": 12,
    "scale": 0.01,
    "climate": {"period": 12, "terms": 3},
    "record": {"species": True},
    "scenarios": {"mild": {}, "hot": {"climate.mean": 0.3, "descent.share": 0.5}},
    "sweep": {"vary": {"climate.amplitude": [0.4, 0.8]}},
}
CELLS = 4
#: Only a broken test waits this long.
PATIENCE = 300


def run_small(out, overrides=None, **options):
    return evosim.run_experiment(SMALL, overrides, out, **{"workers": 1, "quiet": True} | options)


def write_small():
    """The config as a file in the working folder. JSON is YAML."""
    Path("small.yaml").write_text(json.dumps(SMALL))
    return "small.yaml"


def assert_same_results(one, other):
    assert one.tables == other.tables
    for name in ("summary", *one.tables):
        pd.testing.assert_frame_equal(one.table(name), other.table(name), check_exact=True, obj=name)


def stored_files(folder):
    """The content of every batch file, by its path in the folder."""
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("[!.]*.parquet")}


def wait_until(condition, process=None):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process is None or process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def started(*command, **options):
    """Another Python, which is gone when the block ends."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *map(str, command)], **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def evosim_process(*arguments, before="", batch_seconds=0.02, **options):
    """`evosim ARGUMENTS`, with the kernel already in its cache. `before` is code to run first.

    Batches come sooner than usual, so that a test needn't wait for them.
    """
    prepare(get_model("ecosystem"), print)
    hurry = f"from evosim.experiment import runner; runner.BATCH_SECONDS = {batch_seconds}"
    return started("-c", f"{before}\n{hurry}\nimport evosim.__main__", *arguments, **options)
