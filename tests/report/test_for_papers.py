"""What a paper takes from a report: its numbers, its words, and panels on the user's own axes."""

import io

import matplotlib
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from matplotlib.figure import Figure

import evosim
from evosim import plots
from evosim.report.build import render
from evosim.report.parts import Picture
from evosim.report.style import plain_ticks
from evosim.report.words import case_label
from tests.report.looking import SMALL, blank_figures, experiment

SCENARIOS = {
    "calm": {},
    "=slow": {"climate.period": 25},
    "cull": {"changes": [{"round": 9, "remove": {"share": 0.5}}]},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    found = experiment({"scenarios": SCENARIOS, "energy": "conserved"}, out=tmp_path_factory.mktemp("paper"))
    with blank_figures():
        found.report()
    return found


def numbers(results, figure):
    return pd.read_csv(results.folder / "figures" / f"{figure}.csv", encoding="utf-8-sig")


def test_the_numbers_of_the_curves_are_their_means_and_bands(results):
    drawn = numbers(results, "curves").query("scenario == \"'=slow\" and measure == 'population'")
    runs = results.table("rounds", scenarios="=slow").pivot(
        index="round", columns="replicate", values="population"
    )
    np.testing.assert_allclose(drawn[["round", "mean"]], runs.mean(axis=1).reset_index(), rtol=1e-6)
    np.testing.assert_allclose(drawn[["low", "high"]], runs.quantile([0.1, 0.9], axis=1).T, rtol=1e-6)
    np.testing.assert_array_equal(drawn[["first_run", "second_run"]], runs[[0, 1]])


def test_every_figure_has_numbers_that_name_their_scenario(results):
    paths = list(results.folder.glob("figures/*.png"))
    assert len(paths) > 20
    for path in paths:
        assert "cull" in set(numbers(results, path.stem)["scenario"]), path.stem


def test_a_plug_ins_picture_has_a_csv_if_it_gives_numbers():
    def files(numbers):
        return render(Picture("own", "", "", lambda: Figure(figsize=(1, 1)), numbers))[0]

    numbers = pd.DataFrame({"name": ["=hare", "fox"], "size": [3, 4]})
    for table in (
        numbers,
        numbers.set_index("name"),
        numbers.astype({"name": "category"}),
        pa.table(numbers),
    ):
        csv = files(lambda table=table: table)["own.csv"]
        assert pd.read_csv(io.BytesIO(csv)).to_dict("list") == {"name": ["'=hare", "fox"], "size": [3, 4]}
    assert files(None).keys() == {"own.png", "own.svg"}


def test_runs_can_be_drawn_together():
    runs = [evosim.simulate(SMALL, {"climate.mean": mean}) for mean in (0, 0.4)]
    ax = plots.plot_curves(runs, Figure().subplots(), rounds=(9, 13))
    drawn = plots.frame_of(ax).groupby("scenario")["population"].agg(list)
    assert drawn.to_dict() == {
        f"run {n}": run.rounds["population"][9:14].tolist() for n, run in enumerate(runs, 1)
    }
    assert len(plots.plot_curves(runs).figure.axes) == 6


def test_on_a_users_axes_the_key_has_their_font_and_hides_the_grid(results):
    with matplotlib.rc_context({"font.size": 17, "font.family": "serif", "legend.fontsize": "medium"}):
        for plot, options in ((plots.plot_curves, {}), (plots.plot_survival, {"by": "size"})):
            legend = plot(results, ax=Figure().subplots(), **options).get_legend()
            assert {(text.get_size(), *text.get_family()) for text in legend.texts} == {(17, "serif")}
            assert legend.get_frame_on() and legend.get_frame().get_alpha() == 1


@pytest.mark.parametrize(
    ("key", "shown"),
    [
        ("climate.amplitude", "amplitude"),
        ("climate.series.scale", "series.scale"),
        ("traits.horns.upkeep", "horns.upkeep"),
        ("changes.0.over", "changes.0.over"),
        ("watering_hole.draws", "watering_hole.draws"),
    ],
)
def test_an_axis_keeps_enough_of_its_key(key, shown):
    assert case_label({key: 2}, [key], False, ["scale", "other.draws"]) == f"{shown} 2"


@pytest.mark.parametrize(("top", "shown"), [(2e5, ["1,000", "100,000"]), (2e9, ["1k", "100k", "1G"])])
def test_an_axis_shortens_all_its_large_numbers_or_none(top, shown):
    ax = Figure().subplots()
    ax.set_ylim(0, top)
    plain_ticks(ax.yaxis)
    assert ax.yaxis.get_major_formatter().format_ticks([1e3, 1e5, 1e9][: len(shown)]) == shown
