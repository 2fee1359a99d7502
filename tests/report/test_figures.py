"""Figures show the tables' numbers, legibly."""

import inspect
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.figure import Figure

import evosim
from evosim import analysis, plots
from evosim.report.study import as_study
from evosim.report.style import off_screen, one_panel
from tests.report.looking import SMALL, clashes, experiment, pictures, prose

ODD_NAMES = [
    "1",
    "NA",
    "hot, dry",
    "a/b",
    "été",
    "<b>",
    "=1+1",
    "$x$",
    "_low",
    r"$\frac{$",
    "long " * 20 + "one",
]


@pytest.fixture(autouse=True)
def no_windows():
    with off_screen():
        yield


@pytest.fixture(scope="module")
def results():
    return experiment(
        {
            "scale": 0.1,
            "climate": {"amplitude": 0.5, "events": [{"round": 22, "duration": 2, "shift": 0.5}]},
            "energy": "conserved",
            "descent.share": 0.5,
            "record.tables": ["all", "abundances"],
            "introductions": [{"name": "hare", "diet": "herbivore", "body_size": 2, "round": 26, "count": 9}],
            "scenarios": {"mild": {}, "hot": {"climate.mean": 0.2}},
        }
    )


def blank():
    return Figure().add_subplot()


def lines_of(ax):
    return [np.asarray(line.get_ydata(), float) for line in ax.lines]


def is_drawn(values, ax):
    return any(
        len(y) == len(values) and np.allclose(y, values, rtol=1e-5, equal_nan=True) for y in lines_of(ax)
    )


def test_every_plot_draws_on_the_axes_it_is_given(results):
    study = as_study(results)
    functions = [getattr(plots, name) for name in plots.__all__]
    functions = [f for f in functions if not f.__module__.startswith("evosim.foodweb")]
    of_results = [f for f in functions if list(inspect.signature(f).parameters)[:2] == ["results", "ax"]]
    assert len(of_results) == 33
    changed = experiment(
        {"scenarios": {"same": {}, "culled": {"changes": [{"round": 9, "remove": {"share": 1}}]}}}
    )
    mapped = experiment({"landscape": {"rows": 3, "columns": 2, "gradient": 0.2}})
    spatial = ("maps", "rows", "diversity", "species_area", "range_shift", "terrain", "species_left")
    sources = {"changes": changed} | dict.fromkeys(spatial, mapped)
    for plot in of_results:
        ax = blank()
        assert plot(sources.get(plot.__name__.removeprefix("plot_"), study), ax=ax) is ax
        assert ax.has_data() and ax.get_xlabel(), plot.__name__


def test_curves_are_the_mean_and_a_sample_run_in_the_scenarios_colour(results):
    runs = results.table("rounds", scenarios="hot").pivot(
        index="round", columns="replicate", values="population"
    )
    alone, together = plots.plot_curves(results, blank(), only="hot"), plots.plot_curves(results, blank())
    assert is_drawn(runs.mean(axis=1), alone)
    assert is_drawn(runs[0], alone)
    assert {line.get_color() for line in alone.lines} == {together.lines[-1].get_color()}
    assert together.lines[0].get_color() != together.lines[-1].get_color()


def test_trait_prevalence_is_the_share_of_species(results):
    having = results.table("traits", scenarios="mild").query("trait == 'horns'").set_index(["run", "round"])
    everyone = results.table("rounds", scenarios="mild").set_index(["run", "round"])
    expected = (100 * having["species"] / everyone["species"]).groupby("round").mean()
    assert is_drawn(expected, plots.plot_traits(results, blank(), trait="horns"))


def test_kills_have_hunters_up_the_side_and_herbivores_on_the_left(results):
    kills = results.table("kills", scenarios="mild")
    cells = plots.plot_kills(results, blank()).collections[0].get_array()
    for diet, column in (("herbivore", 0), ("carnivore", 6)):
        one = kills.query(f"hunter_size == 4 and prey_size == 1 and prey_diet == '{diet}'")["kills"].sum()
        assert cells[3, column] == pytest.approx(100 * one / kills["kills"].sum())


def test_lineages_stack_up_to_the_whole_population(results):
    population = results.table("rounds", runs=0)["population"]
    top = plots.plot_lineages(results, blank()).collections[-1].get_paths()[0].vertices
    assert [top[top[:, 0] == now, 1].max() for now in range(31)] == population.tolist()


def test_reading_in_pieces_gives_what_the_whole_table_gives(results, monkeypatch):
    monkeypatch.setattr("evosim.experiment.reader.ROWS_AT_ONCE", 1)
    study = as_study(results)
    assert len(list(study.pieces("survival", ["age"]))) == 6
    whole = analysis.trait_effects(results.table("survival")).query("ratio > 0")
    both = whole.merge(frame(plots.plot_trait_effects, study), on=["scenario", "diet", "trait"])
    assert len(both) == len(whole) > 70
    np.testing.assert_allclose(both[["ratio_x", "ratio_low"]], both[["ratio_y", "low_y"]])
    drawn = frame(plots.plot_diets, study).query("diet == 'carnivore'")
    assert_means(drawn, "population", results.table("rounds"), "carnivore_population", ["round"])


def frame(plot, *arguments, **options):
    return plots.frame_of(plot(*arguments, **options))


def assert_means(drawn, value, table, column, keys):
    """The frame has a row for each scenario and value of the keys, with the table's mean."""
    expected = table.groupby(["scenario", *keys])[column].mean().dropna()
    found = drawn.set_index(["scenario", *keys])[value].dropna()
    assert len(found) == len(expected) > 0
    assert found.to_dict() == pytest.approx(expected.to_dict(), rel=1e-5)


def test_stacks_give_their_values_and_not_their_edges(results):
    deaths = results.table("rounds").melt(["scenario", "round"], ["deaths_climate", "deaths_starvation"])
    deaths["cause"] = deaths["variable"].str.removeprefix("deaths_")
    drawn = frame(plots.plot_deaths, results).query("cause in ['climate', 'starvation']")
    assert_means(drawn, "deaths", deaths, "value", ["cause", "round"])

    flows = ["plants", "arrived", "meat", "spent", "lost"]
    energy = results.table("energy").melt(["scenario", "round"], flows, "flow")
    assert_means(frame(plots.plot_energy, results), "food", energy, "value", ["flow", "round"])

    sizes = results.table("sizes")
    sizes["share"] = (
        100 * sizes["population"] / sizes.groupby(["run", "round"])["population"].transform("sum")
    )
    sizes = sizes.groupby(["scenario", "run", "round", "body_size"], as_index=False)["share"].sum()
    assert_means(frame(plots.plot_sizes, results), "percent", sizes, "share", ["body_size", "round"])

    lineages = frame(plots.plot_lineages, results).query("scenario == 'mild' and rank != 'others'")
    stored = lineages.merge(results.table("lineages", runs=0), on=["lineage", "round"])
    assert stored["lineage"].nunique() == 8
    assert stored["population_x"].tolist() == stored["population_y"].tolist()


def test_survival_curves_carry_their_own_diet_and_trait(results):
    figure = plots.plot_survival(results).figure
    drawn = plots.frame_of(figure.axes[0]).query("by == 'trait' and age == 2")
    # Kaplan-Meier by hand: a species censored at an age was never tried in the next round.
    table, chance = results.table("survival", scenarios="mild"), 100
    for age in (0, 1):
        keys = [table[name] for name in ("diet", "group", "run")]
        died = (table["died"] * (table["age"] == age)).groupby(keys).sum()
        later = ((table["died"] + table["censored"]) * (table["age"] > age)).groupby(keys).sum()
        chance = chance * (1 - died / (died + later).clip(1))
    expected = chance.groupby(["diet", "group"]).mean()
    assert len(drawn) > 30
    for row in drawn.itertuples():
        assert row.percent_alive == pytest.approx(expected[row.diet, row.trait])
    for diet, ax in zip(("herbivore", "carnivore"), figure.axes[4:], strict=True):
        named = [text.get_text().replace(" ", "_") for text in ax.get_legend().texts]
        assert [line.get_ydata()[1] for line in ax.lines[-6:]] == pytest.approx(
            expected[diet][named].tolist()
        )


def test_dots_and_bars_are_the_tables_means(results):
    lives = results.table("lifetimes").query("diet == 'carnivore'").rename(columns={"group": "trait"})
    lives = lives[~lives["trait"].str.match("all$|size_")]
    drawn = frame(plots.plot_lifetimes, results, diet="carnivore", column="mean_food_eaten")
    assert_means(drawn, "mean", lives, "mean_food_eaten", ["trait"])

    summary = results.summary.assign(horns=lambda runs: 100 * runs["horns_share"])
    means = summary.groupby("scenario")[["horns", "carnivore_fraction"]].mean()
    causes = frame(plots.plot_causes, results).query("cause == 'horns'")
    assert causes["percent"].tolist() == pytest.approx(means["horns"][causes["scenario"]].tolist())
    (gap,) = frame(plots.plot_differences, results, "carnivore_fraction").itertuples()
    mild, hot = 100 * means["carnivore_fraction"][["mild", "hot"]]
    assert (gap.scenario, gap.unit) == ("hot", "%")
    assert (gap.baseline_mean, gap.difference) == pytest.approx((mild, hot - mild))


def test_the_frames_of_events_and_introductions_are_the_tables(results):
    rounds = results.table("rounds").query("round >= 2")
    before = rounds.query("round < 22").groupby("run")["species"].mean()
    rounds["share"] = 100 * rounds["species"] / rounds["run"].map(before)
    drawn = frame(plots.plot_events, results).query("measure == 'species'")
    assert_means(drawn, "percent", rounds, "share", ["round"])
    introduced = results.table("introduced")
    assert_means(
        frame(plots.plot_introduced, results), "population", introduced, "population", ["name", "round"]
    )


def test_a_sweeps_frames_are_the_summarys_means_under_the_swept_keys():
    vary = {"climate.mean": [0.3, 0, 0.1], "climate.seed": [None, 4]}
    grid = experiment({"rounds": 8, "record.tables": ["rounds"], "replicates": 2, "sweep": {"vary": vary}})
    summary = grid.summary.assign(seed=lambda runs: np.where(runs["climate.seed"].isna(), "none", "4"))
    expected = 100 * summary.groupby(["climate.mean", "seed"])["extinction_rate"].mean()
    for plot, key in product((plots.plot_response, plots.plot_heat_map), vary):
        drawn = frame(plot, grid, "extinction_rate", key).set_index(list(vary))["mean"]
        assert drawn.to_dict() == pytest.approx(expected.to_dict())
    drawn = frame(plots.plot_extinctions, grid).groupby(["climate.mean", "round"])["extinctions"].mean()
    stored = grid.table("rounds").groupby(["climate.mean", "round"])["extinctions"].mean()
    assert drawn.to_dict() == pytest.approx(stored.to_dict())


def test_a_run_plots_its_own_rounds_even_when_thinned():
    run = evosim.simulate(SMALL, {"record.every": 7})
    climate, population, species = run.plot().figure.axes
    assert population.lines[0].get_xdata().tolist() == [0, 7, 14, 21, 28, 30]
    for ax, column in ((climate, "climate"), (population, "population"), (species, "species")):
        assert is_drawn(run.rounds[column], ax)
    followed = run.follow([0, 1])
    assert is_drawn(followed.query("id == 1")["population"], plots.plot_species(followed, blank()))


def test_a_long_run_is_averaged_over_whole_cycles_and_gets_a_close_up():
    long = experiment(
        {
            "rounds": 10_000,
            "scale": 0.002,
            "replicates": 2,
            "climate.period": 100,
            "record.tables": ["rounds"],
        }
    )
    found = pictures(long)
    assert "100 rounds" in found["curves"].caption
    climate = found["curves"].draw().figure.axes[0]
    assert max(np.abs(y[1:]).max() for y in lines_of(climate)) < 1e-6
    assert is_drawn(long.table("rounds", runs=0)["population"][-201:], found["curves-close-up"].draw())
    assert clashes(found["curves-close-up"]) == []


def test_twelve_oddly_named_scenarios_stay_legible():
    scenarios = {name: {} for name in ["calm", *ODD_NAMES]}
    twelve = experiment({"replicates": 2, "record.tables": ["all", "abundances"], "scenarios": scenarios})
    found = pictures(twelve)
    community = ("rank-abundance", "turnover", "food-web", "spectrum", "lag")
    for name in ("differences", "curves", "causes", "trait-effects", "against-climate", *community):
        assert clashes(found[name]) == [], name
    assert len({case.colour for case in as_study(twelve).cases}) == 12


def test_the_check_for_overlaps_finds_one():
    def crowded():
        ax = one_panel(None)
        ax.text(0.5, 0.5, "one")
        ax.text(0.5, 0.5, "two")
        return ax

    assert clashes(SimpleNamespace(draw=crowded)) == [("one", "two")]


@pytest.mark.parametrize(
    "species", [{"arrivals": 0}, {"initial": 0, "arrivals": 0}], ids=["all die", "no one"]
)
def test_total_extinction_in_one_replicate_is_readable(species):
    config = {"species": species, "climate.mean": 5, "replicates": 1, "descent.share": 0.5}
    dead = experiment(config | {"record.tables": ["all", "abundances"]})
    text = prose(dead)
    assert "collapsed (1 of 1 run;" in text
    assert "One replicate gives no intervals" in text
    assert "nan" not in text
    for name, picture in pictures(dead).items():
        for ax in picture.draw().figure.axes:
            assert ax.has_data() or ax.texts, f"a panel of {name} is blank, and doesn't say why"
    assert [text.get_text() for text in plots.plot_lag(dead).texts] == ["The run died out"]
    assert frame(plots.plot_diets, dead).query("round == 30")["population"].tolist() == [0, 0]


def test_a_plot_says_what_it_lacks(results):
    bare = experiment({"record.tables": [], "replicates": 1})
    for call, message in [
        (lambda: bare.plot(), "needs the rounds table"),
        (lambda: plots.plot_lineages(bare), "descent"),
        (lambda: plots.plot_turnover(bare), r"record.tables: \[all, abundances\]"),
        (lambda: plots.plot_rank_abundance(bare), "needs the abundances table"),
        (lambda: plots.plot_food_web(bare), "needs the kills table"),
        (lambda: plots.plot_response(results, "mean_species"), "needs a sweep"),
        (lambda: plots.plot_sensitivity(results, "mean_species"), "design: sensitivity"),
        (lambda: plots.plot_differences(bare), "nothing to compare"),
        (lambda: results.plot(only="hott"), "hot"),
        (lambda: results.plot(rounds=(50, 60)), "no round from 50 to 60"),
        (lambda: plots.plot_traits(results, trait="hrons"), "horns"),
        (lambda: plots.plot_food(results.summary), "not DataFrame"),
        (lambda: evosim.simulate({"model": "tabletop"}).plot(), "for the ecosystem"),
    ]:
        with pytest.raises(evosim.ConfigError, match=message):
            call()
