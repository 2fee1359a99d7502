"""The community over time, and against the climate."""

from __future__ import annotations

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import aggregate
from evosim.config.errors import ConfigError
from evosim.ecosystem.report.measures import CAUSES, CLIMATE, DIET_NAMES, DIETS, HEADCOUNT, MEAN_SIZE
from evosim.ecosystem.report.reading import ecosystem_study
from evosim.report import reading
from evosim.report.cases import Only, by_case, case_chart, columns_for, draw_runs, labelled, why_empty
from evosim.report.charts import By, Chart, Look, picked
from evosim.report.colours import CONTRAST, colour_at, dash_at
from evosim.report.parts import Picture
from evosim.report.pictures import averaging_note, interval_note, picture
from evosim.report.reading import Window
from evosim.report.study import Sources, Study
from evosim.report.style import Panel, from_zero, new_figure, plain_ticks, styled

#: From the top down.
_STACKED = {
    "climate": "Climate\n(+ is hot)",
    "population": "Population\n(individuals)",
    "species": "Species\n(count)",
}
_RESPONSES = {
    "population": HEADCOUNT,
    "species": "Species (count)",
    "mean_body_size": MEAN_SIZE,
    "carnivore_share": "Carnivores (% of population)",
}
#: One pass over the `rounds` table for all the report's figures over time.
_READ_TOGETHER = (
    *("climate", "population", "species", "food_supply", "food_left", "extinctions", "mean_body_size"),
    *(f"{diet}_population" for diet in DIETS),
    *(f"deaths_{cause}" for cause in CAUSES),
)
_CLOSE_UP_ROUNDS, _CLIMATE_BINS, _MOST_SPECIES_NAMED = 200, 24, 24


def population_parts(study: Study) -> Iterator[Picture]:
    if "rounds" not in study.tables:
        return
    reading.read_ahead(study, "rounds", _READ_TOGETHER)
    averaged = averaging_note(study)
    caption = "Counts are for the end of each round."
    caption += " Each row of panels has its own scale." * _rows_have_own_scales(study)
    if study.replicates > 1:
        caption += (
            " Each replicate's climate swings in its own phase, so a mean can be flat while every run "
            "swings. The sample runs are the first two replicates."
        )
    yield picture(study, plot_curves, "Population and species under their climate", caption + averaged)
    last = min(study.setting(case, "rounds") for case in study.cases)
    length = _CLOSE_UP_ROUNDS * max(study.setting(case, "record.every", 1) for case in study.cases)
    if last > 3 * length:
        title, caption = f"Rounds {last - length:,} to {last:,}, close up", "The same curves, round by round."
        yield picture(study, plot_curves, title, caption, "curves-close-up", rounds=(last - length, last))
    caption = (
        "Rounds after the burn-in, grouped by their climate. Curves differ where the same weather meets a "
        "community with another history. Climates that few replicates reach are left out."
    ) + interval_note(study)
    yield picture(study, plot_against_climate, "The community against the climate", caption)
    caption = "The watering hole shrinks as the climate strays from 0 either way, and is dry beyond ±1."
    if any(study.setting(case, "energy") == "conserved" for case in study.cases):
        caption += (
            " Under conserved energy the supply includes the canopy and pasture, and the leftovers don't."
        )
    yield picture(study, plot_food, "Food supply and leftovers", caption + averaged)
    yield picture(study, plot_diets, "Herbivores and carnivores", "The population of each diet." + averaged)


@styled
def plot_curves(
    results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: Window = None
) -> Axes:
    """Population and species under their climate; on `ax`, just the population."""
    study = ecosystem_study(results, only, "rounds")
    if ax is not None:
        return column_chart(study, ax, "population", HEADCOUNT, rounds).finish(from_zero=True)
    frame = labelled(study, reading.over_time(study, "rounds", list(_STACKED), rounds, samples=2))
    columns, grid, cases = columns_for(study.cases), _stacked_panels(study), by_case(study).looks
    # The population first, since that is the panel that is returned.
    order = sorted(grid, key=lambda place: (place[0], place[1] != "population"))
    looks = {
        (case, name): Look(cases[case].name * (name == "climate"), cases[case].colour) for case, name in order
    }
    chart = Chart(
        frame,
        panels=By(("case", "measure"), looks),
        x={(case.number, "species"): "Round" for case in study.cases[-columns:]},
        y={(case.number, name): label for case in study.cases[::columns] for name, label in _STACKED.items()},
        columns=columns,
        empty="Not recorded",
        grid=[grid[place] for place in order],
    )
    chart.where(measure="climate").guide(y=0)
    draw_runs(chart, study, "mean")
    for (_, name), panel in grid.items():
        plain_ticks(panel.xaxis, 6 if columns < 3 else 3, whole=True)
        plain_ticks(panel.yaxis, 3, whole=name != "climate")
        if name != "climate":
            from_zero(panel)
    chart.first.figure.align_ylabels([panel for panel in grid.values() if panel.get_ylabel()])
    return chart.finish()


def _stacked_panels(study: Study) -> dict[tuple[int, str], Axes]:
    """For each case, three short panels one above the other."""
    columns, apart = columns_for(study.cases), _rows_have_own_scales(study)
    blocks = math.ceil(len(study.cases) / columns)
    figure = new_figure(0.4 + blocks * (4.0 if len(study.cases) == 1 else 2.9))
    cells = figure.add_gridspec(3 * blocks, columns, height_ratios=[2, 3, 3] * blocks)
    grid: dict[tuple[int, str], Axes] = {}
    for index, case in enumerate(study.cases):
        block, column = divmod(index, columns)
        for row, name in enumerate(_STACKED):
            leader = study.cases[index - column if apart and name != "climate" else 0]
            grid[case.number, name] = panel = figure.add_subplot(
                cells[3 * block + row, column], axes_class=Panel, sharey=grid.get((leader.number, name))
            )
            panel.tick_params(labelbottom=row == 2, labelleft=column == 0)
    return grid


def _rows_have_own_scales(study: Study) -> bool:
    """Whether one scale would flatten a whole row of `plot_curves`."""
    peaks, columns = study.summary.groupby("case")["max_population"].mean(), columns_for(study.cases)
    shown = peaks[[case.number for case in study.cases]].to_numpy()
    rows = [shown[start : start + columns].max() for start in range(0, len(shown), columns)]
    return bool(max(rows) > 3 * min(rows))


def column_chart(study: Study, ax: Axes | None, column: str, label: str, rounds: Window) -> Chart:
    """One column of the `rounds` table: a panel for each case, or all together on a caller's axes."""
    frame = reading.over_time(study, "rounds", [column], rounds)
    frame = frame.drop(columns="measure").rename(columns={"mean": column})
    empty = why_empty(study, "rounds", "No species")
    if ax is None:
        chart = case_chart(study, frame, ax, "Round", label, empty=empty)
    else:
        chart = Chart(labelled(study, frame), ax, x="Round", y=label, empty=empty[study.cases[0].number])
    draw_runs(chart, study, column, None if ax is None else by_case(study))
    return chart


@styled
def plot_food(results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: Window = None) -> Axes:
    """The plants in the watering hole, and those left uneaten."""
    study = ecosystem_study(results, only, "rounds")
    frame = reading.over_time(study, "rounds", ["food_supply", "food_left"], rounds)
    names = {"food_supply": "Supply", "food_left": "Left over"}
    chart = case_chart(
        study, frame.rename(columns={"mean": "food"}), ax, "Round", "Plant food (units per round)"
    )
    draw_runs(chart, study, "food", By("measure", names, CONTRAST))
    return chart.finish(from_zero=True)


@styled
def plot_diets(results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: Window = None) -> Axes:
    """Herbivores against carnivores."""
    study = ecosystem_study(results, only, "rounds")
    frame = reading.over_time(study, "rounds", {f"{diet}_population": diet for diet in DIETS}, rounds)
    frame = frame.rename(columns={"measure": "diet", "mean": "population"})
    chart = case_chart(study, frame, ax, "Round", HEADCOUNT)
    draw_runs(chart, study, "population", By("diet", DIET_NAMES, CONTRAST))
    return chart.finish(from_zero=True)


@styled
def plot_against_climate(
    results: Sources, ax: Axes | None = None, *, only: Only = None, column: str | None = None
) -> Axes:
    """The community against the climate of the round.

    column: just one of `population`, `species`, `mean_body_size` and `carnivore_share`.
    """
    study = ecosystem_study(results, only, "rounds")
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
    runs = reading.joined(
        rows.assign(
            bin=(rows["climate"] / width).round(),
            carnivore_share=100 * rows["carnivore_population"] / rows["population"],
        )
        .groupby(["case", "replicate", "bin"], as_index=False)[["climate", *_RESPONSES]]
        .mean()
        for rows in reading.after_burn_in(study, "rounds", read)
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
        (table["n"] >= counts.clip(upper=3))
        & (4 * table["n"] >= counts.clip(upper=reading.replicates_read(study)))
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
