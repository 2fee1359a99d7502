"""The folder of a fit, as format 3 wrote it. It is never made again."""

import shutil
from pathlib import Path

import pytest

import evosim


def test_it_opens_whole_replays_and_reports(tmp_path):
    results = evosim.load_results(shutil.copytree(Path(__file__).with_name("format-3"), tmp_path / "copy"))
    assert (len(results.summary), len(results.table("fitted")), len(results.posterior)) == (130, 78, 60)
    assert results.estimates["median"][0] == pytest.approx(5791.5, abs=0.1)
    assert results.replay(129).summary["final_population"] == 55
    assert "The data is fitted by watering_hole.size = 5," in results.report().read_text(encoding="utf-8")
