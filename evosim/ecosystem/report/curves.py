"""The community against the climate, and its food, energy and body sizes over time."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import aggregate
from evosim.config.errors import ConfigError
from evosim.ecology.own_species import DIETS
from evosim.ecology.report.curves import curve_parts, plot_diets
from evosim.ecology.report.drawing import averaging_note, column_chart, draw_runs, mark_plans, plot_of
from evosim.ecology.report.measures import CLIMATE, HEADCOUNT, POSITIVE
from evosim.ecology.report.reading import (
    Timeline,
    Window,
    after_burn_in,
    joined,
    mean_of,
    over_time,
    read_ahead,
    replicates_read,
    tidy,
    timelines,
)
from evosim.ecosystem.report.measures import CAUSES, SIZE_NAMES
from evosim.report.cases import by_case, case_chart, interval_note, labelled, picture, why_empty
from evosim.report.charts import By, Chart, Look, picked
from evosim.report.colours import CONTRAST, colour_at, dash_at, ramp
from evosim.report.parts import Part, Picture, Table
from evosim.report.study import Study
from evosim.report.style import plain_ticks, styled
from evosim.report.words import Measure

ecosystem_plot = partial(plot_of, model="ecosystem")

_MEAN_SIZE = "Mean body size (size class)"
_RESPONSES = {
    "population": HEADCOUNT,
    "species": "Species (count)",
    "mean_body_size": _MEAN_SIZE,
    "carnivore_share": "Carnivores (% of population)",
}
#: One pass over the `rounds` table for all the report's figures over time.
_READ_TOGETHER = (
    *("climate", "population", "species", "food_supply", "food_left", "extinctions", "mean_body_size"),
    *(f"{diet}_population" for diet in DIETS),
    *(f"deaths_{cause}" for cause in CAUSES),
)
_CLIMATE_BINS, _MOST_SPECIES_NAMED = 24, 24
#: The columns of the `energy` table.
_LOOKS = {
    "plants": Look("Plants eaten", "#117733"),
    "arrived": Look("Arrivals' bodies", "#333333", ":"),
    "spent": Look("Spent on living", "#A8C4E0"),
    "lost": Look("Lost uneaten or unkept", "#D5D5D5"),
    "meat": Look("Meat eaten", CONTRAST[2], "--"),
    "stock": Look("Held in bodies and stores"),
}
_EATEN, _OUTFLOWS = ("plants", "arrived", "meat"), ("spent", "lost")
_AMOUNT = Measure("amount", "Food", limits=POSITIVE)


def population_parts(study: Study) -> Iterator[Picture]:
    if "rounds" not in study.tables:
        return
    read_ahead(study, "rounds", _READ_TOGETHER)
    averaged = averaging_note(study)
    yield from curve_parts(study)
    caption = (
        "Rounds after the burn-in, grouped by their climate. Curves differ where the same weather meets a "
        "community with another history. Climates that few replicates reach are left out."
    ) + interval_note(study)
    yield picture(study, plot_against_climate, "The community against the climate", caption)
    caption = "The watering hole shrinks as the climate strays from 0 either way, and is dry beyond ±1."
    if any(case.settings.conserves_energy for case in study.cases):
        caption += (
            " Under conserved energy the supply includes the canopy and pasture, and the leftovers don't."
        )
    yield picture(study, plot_food, "Food supply and leftovers", caption + averaged)
    yield picture(study, plot_diets, "Herbivores and carnivores", "The population of each diet." + averaged)


@ecosystem_plot("rounds")
def plot_food(study: Study, ax: Axes | None = None, *, rounds: Window = None) -> Axes:
    """The plants in the watering hole, and those left uneaten."""
    frame = over_time(study, "rounds", ["food_supply", "food_left"], rounds)
    names = {"food_supply": "Supply", "food_left": "Left over"}
    chart = case_chart(
        study, frame.rename(columns={"mean": "food"}), ax, "Round", "Plant food (units per round)"
    )
    draw_runs(chart, study, "food", By("measure", names, CONTRAST))
    return chart.finish(from_zero=True)


@ecosystem_plot("rounds")
def plot_against_climate(study: Study, ax: Axes | None = None, *, column: str | None = None) -> Axes:
    """The community against the climate of the round.

    column: just one of `population`, `species`, `mean_body_size` and `carnivore_share`.
    """
    panels = By("measure", dict.fromkeys(picked("column", column, _RESPONSES), ""))
    frame = labelled(study, _by_climate(study))
    chart = Chart(frame, ax, panels=panels, x=CLIMATE, y=_RESPONSES, share="x", columns=2, height=2.3)
    chart.curves("climate", "mean", by_case(study))
    for facet in chart:
        low, high = facet.ax.get_ylim()
        sizes = max(0.9, low), max(1.1, min(6.1, high))
        facet.ax.set_ylim(sizes if facet.value == "mean_body_size" else (0, max(1, high)))
    return chart.finish()


def _by_climate(study: Study) -> pd.DataFrame:
    """`aggregate` by case, measure and the climate of the round, after the burn-in."""
    shown = study.summary[study.summary["case"].isin([case.number for case in study.cases])]
    centre, reach = shown["climate_mean"], 2.5 * shown["climate_sd"]
    width = max(0.01, ((centre + reach).max() - (centre - reach).min()) / _CLIMATE_BINS)
    read = ["climate", "population", "species", "mean_body_size", "carnivore_population"]
    runs = joined(
        rows.assign(
            bin=(rows["climate"] / width).round(),
            carnivore_share=100 * rows["carnivore_population"] / rows["population"],
        )
        .groupby(["case", "replicate", "bin"], as_index=False)[["climate", *_RESPONSES]]
        .mean()
        for rows in after_burn_in(study, "rounds", read)
    )
    if runs.empty:
        return runs
    runs["climate"] = runs.groupby(["case", "bin"])["climate"].transform("mean")
    runs = runs.sort_values(["case", "climate"]).melt(
        ["case", "replicate", "climate"], list(_RESPONSES), "measure"
    )
    table = aggregate(runs, "value", ["case", "measure", "climate"])
    # A climate that few runs reach would say more about those runs than about the climate.
    counts = table["case"].map({case.number: len(case.runs) for case in study.cases})
    return table[
        (table["n"] >= counts.clip(upper=3)) & (4 * table["n"] >= counts.clip(upper=replicates_read(study)))
    ]


@styled
def plot_species(followed: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Single species' populations: a panel each, or all together on `ax`.

    followed: what `Run.follow` gives.
    """
    columns = ["id", "round", "population"]
    if not set(columns) <= set(getattr(followed, "columns", ())) or followed.empty:
        raise ConfigError("this plot needs what Run.follow gives for one or more species")
    ids = followed["id"].unique()
    named = len(ids) <= _MOST_SPECIES_NAMED
    each = By("id", {i: Look(f"Species {i}" * named, colour_at(k), dash_at(k)) for k, i in enumerate(ids)})
    panels, lines = (each, None) if named and ax is None else (None, each)
    height = 1.1 if panels else 2.7
    chart = Chart(followed[columns], ax, panels=panels, x="Round", y=HEADCOUNT, columns=2, height=height)
    chart.curves("round", "population", lines, drawstyle="steps-post", linewidth=0.9)
    plain_ticks(chart.first.yaxis, 4, whole=True)
    return chart.finish(from_zero=True)


def energy_parts(study: Study) -> Iterator[Part]:
    runs = joined(
        rows.groupby(["case", "replicate"], as_index=False).mean()
        for rows in after_burn_in(study, "energy", list(_LOOKS))
    )
    if len(runs):
        caption = (
            "Food comes in as plants and as the bodies of arrivals, and goes out as the two stacked areas. "
            "Meat only moves it from one species to another."
        ) + " Means over replicates." * (study.replicates > 1)
        yield picture(study, plot_energy, "Where the food goes", caption)
        yield _budget(study, runs.sort_values("case"))


@ecosystem_plot("energy")
def plot_energy(study: Study, ax: Axes | None = None, *, rounds: Window = None) -> Axes:
    """Under conserved energy, the food that comes in, changes hands and goes out in each round."""
    frame = over_time(study, "energy", [*_EATEN, *_OUTFLOWS], rounds, samples=0)
    frame = frame.rename(columns={"measure": "flow", "mean": "food"})
    if not (cases := [case for case in study.cases if case.number in frame["case"].unique()]):
        raise ConfigError("the energy table has no row for these cases")
    chart = case_chart(study, frame, ax, "Round", "Food (units per round)", cases=cases)
    chart.curves("round", "food", By("flow", {name: _LOOKS[name] for name in _EATEN}), linewidth=0.9)
    chart.stacks("round", "food", By("flow", {name: _LOOKS[name] for name in _OUTFLOWS}))
    mark_plans(chart, study)
    return chart.finish(from_zero=True)


def _budget(study: Study, runs: pd.DataFrame) -> Table:
    columns = [aggregate(runs, name, "case").to_dict("records") for name in _LOOKS]
    rows = []
    for means in zip(*columns, strict=True):
        case = study.case(means[0]["case"])
        cells = [_AMOUNT.cell(row["mean"], row["low"], row["high"]) for row in means]
        rows.append([case.cell, *cells])
    caption = (
        "Units of food per round, over the recorded rounds after the burn-in. A body holds its size. In a "
        "settled community the first two columns add up to the next two."
    )
    return Table(
        "The energy budget", [study.case_heading, *(look.name for look in _LOOKS.values())], rows, caption
    )


def sizes_over_time(study: Study) -> dict[int, Timeline]:
    """Each size's mean over the two diets, which is half its population."""
    return timelines(study, "sizes", ["population"], "body_size", coarse=True)


def size_parts(study: Study) -> Iterator[Picture]:
    if "rounds" in study.tables:
        caption = (
            "Weighted by population. “The community against the climate” above plots it against the climate."
        )
        yield picture(study, plot_body_size, "Mean body size", caption + averaging_note(study))
    if "sizes" in study.tables:
        caption = (
            "Each size's share of the population, averaged over replicates and over short spans of rounds."
        )
        yield picture(study, plot_sizes, "The mix of body sizes", caption)


@ecosystem_plot("rounds")
def plot_body_size(study: Study, ax: Axes | None = None, *, rounds: Window = None) -> Axes:
    """The mean body size, weighted by population."""
    return column_chart(study, ax, "mean_body_size", rounds, _MEAN_SIZE).finish()


@ecosystem_plot("sizes")
def plot_sizes(study: Study, ax: Axes | None = None) -> Axes:
    """Each body size's share of the population, over time."""
    shares = {
        case: line.in_percent_of(sum(line.values.values()))
        for case, line in study.once(sizes_over_time).items()
    }
    frame = tidy(shares, lambda runs: {"percent": mean_of(runs)}, "body_size")
    chart = case_chart(
        study, frame, ax, "Round", "Share of population (%)", empty=why_empty(study, "sizes", "No species")
    )
    chart.stacks("round", "percent", By("body_size", SIZE_NAMES, ramp(len(SIZE_NAMES))))
    mark_plans(chart, study, events=False)
    chart.first.set_ylim(0, 100)
    return chart.finish()
