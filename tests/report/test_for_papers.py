"""What a paper takes from a report: its numbers, its words, and panels on the user's own axes."""

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import evosim
from evosim import plots
from evosim.report.numbers import numbers_of
from evosim.report.style import plain_ticks
from evosim.report.words import case_label
from tests.report.looking import SMALL, experiment, prose, table_rows

SCENARIOS = {
    "calm": {},
    "=slow": {"climate.period": 25},
    "cull": {"changes": [{"round": 9, "remove": {"share": 0.5}}]},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    found = experiment({"scenarios": SCENARIOS, "energy": "conserved"}, out=tmp_path_factory.mktemp("paper"))
    found.report()
    return found


def numbers(results, figure):
    return pd.read_csv(results.folder / "figures" / f"{figure}.csv", encoding="utf-8-sig")


def test_the_numbers_of_the_curves_are_their_means_and_bands(results):
    drawn = numbers(results, "curves")
    drawn = drawn[(drawn["panel"] == "'=slow") & drawn["y_axis"].str.startswith("Population")]
    runs = results.table("rounds", scenarios="=slow").pivot(
        index="round", columns="replicate", values="population"
    )
    np.testing.assert_allclose(
        drawn.query("mark == 'line'")[["x", "y"]], runs.mean(axis=1).reset_index(), rtol=1e-6
    )
    band = drawn.query("mark == 'middle 80% of runs'")
    np.testing.assert_allclose(band[["y_low", "y_high"]], runs.quantile([0.1, 0.9], axis=1).T, rtol=1e-6)
    assert drawn.query("mark == 'sample run'")["y"].tolist() == [*runs[0], *runs[1]]


def test_the_numbers_of_dots_carry_their_names_and_intervals(results):
    drawn = numbers(results, "differences")
    drawn = drawn[
        (drawn["x_axis"].fillna("") + drawn["panel"].fillna("")).str.contains("Mean population")
        & (drawn["y_name"] == "cull")
    ]
    expected = results.compare("mean_population").set_index("scenario").loc["cull"]
    found = [drawn[name].dropna().item() for name in ("x", "x_low", "x_high")]
    assert found == pytest.approx(expected[["difference", "low", "high"]].tolist())


def test_every_figure_has_numbers_and_its_series_have_their_names(results):
    assert all(len(numbers(results, path.stem)) for path in results.folder.glob("figures/*.png"))
    assert set(numbers(results, "traits")["series"]) == {"calm", "'=slow", "cull"}
    assert set(numbers(results, "deaths")["series"]) == {
        "Predation",
        "Horns",
        "Climate",
        "Starvation",
        "Removed",
    }
    kills = results.table("kills", scenarios="calm")["kills"].sum()
    assert numbers(results, "food-web").query("case == 'calm'")["kills_per_round"].sum() == pytest.approx(
        kills / 3 / 30
    )


def test_scenarios_and_methods_are_told_in_words(results):
    told = [row["Against calm"].text for row in table_rows(results, "What each scenario")]
    assert told == [
        "The baseline.",
        "climate.period is 25, not 20 (the rounds after which the series repeats).",
        "In round 9: remove 50% of species.",
    ]
    for words in (
        evosim.__version__,
        "30 rounds, with 40 founding species",
        "Energy was conserved",
        "3 replicates (9 runs",
        "Student's t",
    ):
        assert words in prose(results)


def test_runs_can_be_drawn_together():
    runs = [evosim.simulate(SMALL, {"climate.mean": mean}) for mean in (0, 0.4)]
    ax = plots.plot_curves(runs, Figure().subplots(), rounds=(9, 13))
    drawn = numbers_of(ax.figure).to_pandas().groupby("series")["y"].agg(list)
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
