"""Frames are the user's to edit, and results outlast a change of folder or of process."""

import gc
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from loky import ProcessPoolExecutor

import evosim
from tests.experiment.jobs import SMALL, assert_same_results, run_small

pytestmark = pytest.mark.usefixtures("workspace")


def test_every_frame_can_be_edited_in_place():
    run, results = evosim.simulate(SMALL), run_small("out")
    frames = [*map(run.table, run.tables), results.summary, results.table("rounds"), *results.pieces("kills")]
    for frame in [*frames, run.follow(0), evosim.climates(SMALL)]:
        frame.fillna(dict.fromkeys(frame.select_dtypes("number"), 0), inplace=True)
        for column in frame:
            frame.loc[0, column] = frame[column].iloc[-1]
        assert frame.iloc[[0, -1]].duplicated().iloc[1]


def test_edits_to_the_summary_change_no_selection_and_added_columns_are_measures():
    results = run_small("out")
    rounds, means = results.table("rounds", scenarios="mild"), results.aggregate("mean_species")
    results.summary["twice"] = 2 * results.summary["mean_species"]
    assert results.compare("twice")["difference"].tolist() == pytest.approx(
        2 * results.compare("mean_species")["difference"]
    )
    results.summary = results.summary.drop(index=[0, 1, 2]).sort_values("mean_species")
    results.summary["scenario"] = "renamed"
    pd.testing.assert_frame_equal(results.table("rounds", scenarios="mild"), rounds)
    pd.testing.assert_frame_equal(results.aggregate("mean_species"), means)
    assert results.aggregate("twice")["n"].tolist() == [2, 2, 2, 3]


def test_results_are_read_and_written_after_a_change_of_folder(workspace):
    results = run_small("out")
    assert results.folder == Path("out")
    Path("elsewhere").mkdir()
    os.chdir("elsewhere")
    assert len(results.table("rounds")) == 12 * 13
    assert results.export(tables="rounds") == [workspace / "out" / "csv" / "rounds.csv"]
    shutil.rmtree(workspace / "out")
    with pytest.raises(evosim.ConfigError, match="moved or removed"):
        results.table("rounds")


def test_temporary_results_come_back_whole_from_another_process():
    with ProcessPoolExecutor(1) as pool:
        results = pool.submit(evosim.run_experiment, SMALL, out=False, workers=1, quiet=True).result()
    assert_same_results(results, run_small("out"))
    folder = results.folder
    del results, pool
    gc.collect()
    assert not folder.exists()


def test_pieces_selects_as_table_does():
    results = run_small("out")
    (piece,) = results.pieces("rounds", runs=3, columns="population")
    assert piece.equals(results.table("rounds", runs=3)[["run", "population"]])
    with pytest.raises(evosim.ConfigError, match="no finished run has run = 999"):
        results.pieces("rounds", runs=[999])


def test_a_series_with_names_serves_as_a_map_or_a_list():
    points = pd.Series({"horns": 2, "climbing": 1})
    assert evosim.simulate(SMALL, {"exposure.cold": points}).settings.exposure.cold["horns"] == 2
    results = run_small("out", {"sweep.vary.climate.amplitude": points})
    row = results.summary.loc[1, list(results.axes)]
    assert evosim.simulate(SMALL, row).settings.climate.amplitude == 1
    assert set(results.table("kills", settings=row)["climate.amplitude"]) == {1}
    assert set(results.compare("mean_species", baseline=row)["climate.amplitude"]) == {2}
