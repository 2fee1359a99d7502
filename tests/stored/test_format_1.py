"""A results folder as format 1 wrote it. Every later version must open it, so it is never made again."""

import shutil
from pathlib import Path

import pytest

import evosim
from evosim.ecosystem.model import Ecosystem

#: Each table's rows, and the sum of all its whole numbers.
TABLES = {
    "summary": (7, 116),
    "rounds": (49, 3149),
    "traits": (1078, 8197),
    "sizes": (588, 6166),
    "lifetimes": (364, 2475),
    "survival": (498, 3158),
    "kills": (504, 5295),
    "introduced": (49, 330),
    "species": (210, 7478),
    "lineages": (52, 955),
    "combinations": (52, 408),
}


@pytest.fixture
def results(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "copy")
    with pytest.warns(evosim.EvosimWarning, match="Of 8 planned runs: 1 failed"):
        return evosim.load_results(folder)


def test_it_opens_whole(results):
    tables = {name: results.table(name) for name in ("summary", *results.tables)}
    assert {name: (len(t), t.select_dtypes("integer").sum().sum()) for name, t in tables.items()} == TABLES
    assert (results.scenarios, results.axes) == (("mild", "été, =hot"), ("species.disabled_traits",))
    assert results.summary["mean_population"].tolist() == [
        total / 6 for total in (25, 25, 19, 21, 14, 14, 10)
    ]
    assert results.failures.iloc[0].tolist() == [
        7,
        "été, =hot",
        1,
        "[horns]",
        "a failure, kept as an example",
    ]


def test_it_can_be_exported_and_reported(results, saved_figures):
    assert {path.stem: path.read_bytes().count(b"\n") - 1 for path in results.export()} == {
        name: rows for name, (rows, _) in TABLES.items()
    }
    assert "été, =hot" in results.report().read_text(encoding="utf-8")


def test_it_replays_and_resumes_while_the_model_is_the_same(results):
    """So a new setting must leave the digests of older configs as they were."""
    if Ecosystem.version != results.manifest.model_version:
        pytest.skip("the model has changed since")
    assert results.replay(3).summary["mean_population"] == 3.5
    resumed = evosim.run_experiment(results.folder / "resolved-config.yaml", out=results.folder)
    assert resumed.summary["run"].tolist() == list(range(8))
