"""A results folder with every setting, as format 4 wrote it. It is never made again."""

import shutil
from pathlib import Path

import pytest

import evosim

#: Each table's rows, and the sum of all its whole numbers.
TABLES = {"summary": (4, 628), "rounds": (28, 5371), "energy": (28, 6456)}


@pytest.fixture
def results(tmp_path):
    return evosim.load_results(shutil.copytree(Path(__file__).with_name("format-4"), tmp_path / "copy"))


def test_it_opens_whole_and_reports(results, saved_figures):
    tables = {name: results.table(name) for name in ("summary", *results.tables)}
    assert {name: (len(t), t.select_dtypes("integer").sum().sum()) for name, t in tables.items()} == TABLES
    assert "Energy was conserved" in results.report().read_text(encoding="utf-8")


def test_it_replays_and_takes_more_replicates(results):
    settings = results.replay(3).settings
    assert (settings.energy, settings.climate.amplitude, settings.climate.mean) == ("conserved", 0, 0.2)
    more = evosim.run_experiment(results.folder / "resolved-config.yaml", out=results.folder, replicates=3)
    assert more.summary["replicate"].tolist() == [0, 0, 1, 1, 2, 2]
