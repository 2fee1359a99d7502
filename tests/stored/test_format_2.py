"""A results folder that has grown, as format 2 wrote it. It is never made again."""

import shutil
from pathlib import Path

import pytest

import evosim


@pytest.fixture
def results(tmp_path):
    return evosim.load_results(shutil.copytree(Path(__file__).with_name("format-2"), tmp_path / "copy"))


def test_it_opens_whole_and_reports(results, saved_figures):
    tables = {name: results.table(name) for name in ("summary", *results.tables)}
    assert {name: (len(t), t.select_dtypes("integer").sum().sum()) for name, t in tables.items()} == {
        "summary": (6, 48),
        "rounds": (42, 928),
        "abundances": (31, 219),
    }
    assert results.summary["scenario"].tolist() == ["mild", "mild", "hot", "hot", "mild", "hot"]
    assert results.compare("peak")["difference"].tolist() == [pytest.approx(1 / 3)]
    assert "Your own measures" in results.report().read_text(encoding="utf-8")


def test_it_replays_and_takes_more_replicates(results):
    assert results.replay(2).summary["peak"] == 4
    more = evosim.run_experiment(results.folder / "resolved-config.yaml", out=results.folder, replicates=4)
    assert more.summary["replicate"].tolist() == [0, 1, 0, 1, 2, 2, 3, 3]
