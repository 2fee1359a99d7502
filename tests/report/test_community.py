"""The community's figures show the tables' numbers, or say why they can't."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import FancyArrowPatch

import evosim
from evosim import plots
from evosim.ecosystem.report.deaths import WEAKEST_LINK
from evosim.report.style import off_screen
from tests.report.looking import SMALL, experiment, pictures, prose

PLOTS = [plots.plot_rank_abundance, plots.plot_turnover, plots.plot_food_web]
PLOTS += [plots.plot_spectrum, plots.plot_lag]
KEPT = {"record.tables": ["all", "abundances"]}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(autouse=True)
def no_windows():
    with off_screen():
        yield


@pytest.fixture(scope="module")
def results():
    return experiment(KEPT | {"record.burn_in": 8, "scenarios": {"mild": {}, "hot": {"climate.mean": 0.3}}})


def texts(ax):
    return "\n".join(text.get_text() for text in ax.texts)


def test_the_staircase_is_as_wide_as_the_species_and_holds_the_population(results):
    heights, edges, _ = plots.plot_rank_abundance(results, only="hot").patches[0].get_data()
    means = results.summary.query("scenario == 'hot'")[["mean_species", "mean_population"]].mean()
    assert [edges[-1], heights @ np.diff(edges)] == pytest.approx(means.tolist())


def test_the_frame_of_ranks_is_the_curve_of_the_sorted_populations(results):
    steps = plots.frame_of(plots.plot_rank_abundance(results)).query("scenario == 'hot'")
    living = results.table("abundances", scenarios="hot").query("round > 8")["population"]
    assert steps["population"].tolist() == sorted(set(living), reverse=True)
    for step in steps.itertuples():
        assert step.rank == pytest.approx((living >= step.population).sum() / 3 / 22)
        assert step.species == pytest.approx((living == step.population).sum() / 3 / 22)


def test_similarity_one_round_apart_is_that_of_the_table(results):
    rounds = results.table("rounds", scenarios="mild").query("round > 8")
    similarities = []
    for _, run in rounds.groupby("run"):
        before, after = run["species"].to_numpy()[:-1], run[1:]
        living = results.table("abundances", runs=int(run["run"].iloc[0])).groupby("round")["id"].agg(set)
        shared = [len(living.get(now, set()) & living.get(now - 1, set())) for now in after["round"]]
        similarities.append((2 * np.array(shared) / (before + after["species"])).mean())
    assert plots.plot_turnover(results).lines[0].get_xydata()[0] == pytest.approx([1, np.mean(similarities)])


def test_the_web_holds_the_population_and_the_kills_and_draws_the_stronger_links(results):
    links = plots.frame_of(plots.plot_food_web(results, only="mild"))
    nodes = links.drop_duplicates(["prey_diet", "prey_size"]).set_index(["prey_diet", "prey_size"])
    sizes = results.table("sizes", scenarios="mild").groupby(["diet", "body_size"])["population"].mean()
    assert nodes["prey_population"].to_dict() == pytest.approx(sizes.to_dict())
    assert links["hunter_population"].tolist() == pytest.approx(
        sizes["carnivore"][links["hunter_size"]].tolist()
    )
    kills, rounds = links["kills_per_round"], results.table("rounds", scenarios="mild")
    assert kills.sum() == pytest.approx(rounds.query("round > 0")["deaths_predation"].mean())
    strong = links[kills >= WEAKEST_LINK * kills.groupby(links["prey_diet"]).transform("sum")]
    panel = plots.plot_food_web(results, only="mild")
    arrows = [child for child in panel.get_children() if isinstance(child, FancyArrowPatch)]
    rings = len(strong.query("prey_diet == 'carnivore' and prey_size == hunter_size"))
    assert (len(arrows), len(panel.lines)) == (len(strong) - rings, rings)


def test_the_size_of_the_pieces_changes_nothing(results, monkeypatch):
    whole = [plots.frame_of(plot(results)) for plot in PLOTS]
    monkeypatch.setattr("evosim.experiment.reader.ROWS_AT_ONCE", 1)
    for plot, frame in zip(PLOTS, whole, strict=True):
        pd.testing.assert_frame_equal(plots.frame_of(plot(results)), frame)


@pytest.mark.parametrize("every", [1, 3])
def test_a_population_that_follows_harshness_shows_half_the_period_and_its_lag(every):
    climate = {"terms": 1, "period": 96, "amplitude": 0.5}
    record = {"every": every, "burn_in": 50}
    run = evosim.simulate({"rounds": 1010, "scale": 0.002, "climate": climate, "record": record})
    everything = evosim.simulate({"rounds": 1010, "scale": 0.002, "climate": climate}).rounds["climate"]
    population = (1000 - 900 * everything.abs().shift(6)).where(everything.index > 50, 1e6)
    rounds = run.rounds.assign(population=run.rounds["round"].map(population))
    run.rounds["population"] = rounds["population"]
    periods, power = plots.plot_spectrum(run).lines[-1].get_data()
    assert periods[power.argmax()] == pytest.approx(48, rel=0.1)
    lag = plots.plot_lag(run)
    assert float(texts(lag).removeprefix("Lag ")) == pytest.approx(6, abs=0.05)
    signed, harshness = (line.get_ydata() for line in lag.lines)
    assert np.abs(signed).max() < 0.1 and harshness.min() < -0.99


@pytest.mark.parametrize(
    "settings",
    [{}, {"rounds": 1, "climate.amplitude": 0}, {"record": {"every": 20, "burn_in": 25, "tables": []}}],
)
@pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")
def test_a_run_needs_nothing_more(settings):
    run = evosim.simulate(SMALL, settings)
    for plot in PLOTS:
        panel = plot(run)
        assert panel.has_data() or texts(panel), plot.__name__
        panel.figure.draw_without_rendering()


def test_a_panel_says_why_it_is_empty():
    scenarios = {
        "flat": {"climate.amplitude": 0},
        "dead": {"species": {"initial": 0, "arrivals": 0}},
        "thin": {"record.every": 5},
    }
    odd = experiment(KEPT | {"scenarios": scenarios})
    said = [texts(panel) for panel in plots.plot_lag(odd).figure.axes]
    assert said == ["The climate doesn't swing", "Every run died out", "Too few recorded rounds"]
    assert texts(plots.plot_rank_abundance(odd, only="dead")) == "No species"
    assert plots.plot_turnover(odd, only="thin").lines[0].get_xdata().tolist() == [5, 10, 15]


def test_runs_that_died_out_are_counted():
    risky = {"rounds": 60, "replicates": 8, "species.arrivals": 0, "energy": "conserved"}
    some = experiment(risky | {"climate.amplitude": 1.1})
    dead = (some.table("rounds").query("round > 54").groupby("run")["population"].max() == 0).sum()
    assert 0 < dead < 8
    assert f"Without {dead} of 8 runs that died out" in texts(plots.plot_spectrum(some))


def test_without_abundances_the_report_says_how_to_get_them(results):
    usual, hint = experiment({"name": "usual"}), "record.tables: [all, abundances]"
    assert hint in prose(usual) and hint not in prose(results)
    assert pictures(results).keys() - pictures(usual).keys() == {"rank-abundance", "turnover", "differences"}
    assert texts(plots.plot_rank_abundance([results, usual]).figure.axes[2]) == "Not recorded"
