"""The example model, installed by pip, through the real commands."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import evosim

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "logistic"
SWEEP = ("sweep", "--set", "model=logistic", "capacity=500,1000", "--workers", "2")


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs a Python that has the package."""
    site = tmp_path_factory.mktemp("site")
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "-t", site, EXAMPLE], check=True)
    return lambda *arguments: subprocess.run(
        [sys.executable, *arguments],
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )


def test_it_sweeps_resumes_replays_and_reports_and_its_results_outlive_it(python, workspace):
    def command(*arguments):
        done = python("-m", "evosim", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    command(*SWEEP, "--replicates", "6", "--out", "cut", "--shard", "1/3")
    first = {path: path.stat().st_mtime_ns for path in Path("cut/runs").iterdir()}
    assert len(pd.read_parquet("cut/runs")) == 4
    command(*SWEEP, "--replicates", "6", "--out", "cut")
    assert {path: path.stat().st_mtime_ns for path in first} == first
    command(*SWEEP, "--replicates", "6", "--out", "whole", "--no-report")
    assert "mean_size" in command("replay", "cut", "7")
    assert "<img" in Path("cut/report.html").read_text(encoding="utf-8")

    # This process doesn't have the package.
    cut, whole = evosim.load_results("cut"), evosim.load_results("whole")
    assert cut.table("sizes").equals(whole.table("sizes"))
    assert cut.aggregate("mean_size")["mean"].tolist() == pytest.approx([460, 910], rel=0.05)
    assert "Mean size" in whole.report().read_text(encoding="utf-8")
    with pytest.raises(evosim.ConfigError, match="Is its package installed"):
        cut.replay(0)


def test_its_settings_get_the_usual_messages(python, workspace):
    done = python("-m", "evosim", "run", "--set", "model=logistic", "--set", "growht=1")
    assert (done.returncode, "Did you mean 'growth'" in done.stderr) == (2, True)


def test_its_own_sections_may_hold_any_figure(python, workspace):
    script = """
import evosim, logistic
from evosim.plugin import Finding, Picture, Section
from matplotlib.figure import Figure

def sections(self, study):
    draw = lambda: Figure().subplots().plot(study.summary["mean_size"])[0].figure
    yield Section("Findings", [Finding(f"{len(study.summary)} < 4"), Picture("own", "Sizes", "", draw)])

logistic.Logistic.sections = sections
evosim.run_experiment({"model": "logistic"}, out="out", replicates=3, workers=1).report()
"""
    done = python("-c", script)
    assert done.returncode == 0, done.stderr
    assert "3 &lt; 4" in Path("out/report.html").read_text(encoding="utf-8")
    assert Path("out/figures/own.svg").exists()


def test_the_page_shows_the_example_as_it_is():
    code = (EXAMPLE / "logistic" / "__init__.py").read_text(encoding="utf-8")
    assert code in (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
