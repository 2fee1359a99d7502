"""The community over time, its abundances and its turnover."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evosim.analysis.intervals import aggregate
from evosim.ecology.community import rank_abundance, turnover
from evosim.ecology.own_species import DIETS
from evosim.ecology.report.drawing import averaging_note, column_chart, draw_runs, holding, keeping, plot_of
from evosim.ecology.report.measures import DIET_NAMES, HEADCOUNT, column_label, telling
from evosim.ecology.report.reading import Window, even_rounds, joined, over_time, runs_of, with_landscape
from evosim.report.cases import by_case, case_chart, columns_for, interval_note, labelled, picture, why_empty
from evosim.report.charts import By, Chart, Look
from evosim.report.colours import CONTRAST, GREY
from evosim.report.parts import Paragraph, Part, Picture
from evosim.report.study import Case, Study
from evosim.report.style import Panel, from_zero, new_figure, plain_ticks

#: From the top down.
_STACKED = ("climate", "population", "species")
_CLOSE_UP_ROUNDS, _TALLEST_STAIRCASE = 200, 20
_INDICES = {"sorensen": "By species (Sørensen)", "bray_curtis": "By individuals (Bray–Curtis)"}


def curve_parts(study: Study) -> Iterator[Picture]:
    """For a study that has the `rounds` table."""
    caption = "Counts are for the end of each round."
    caption += " Each row of panels has its own scale." * _rows_have_own_scales(study)
    if study.replicates > 1:
        if any(own.climate.has_cycle and own.climate.seed is None for own in study.settings.values()):
            caption += " Each replicate's cycle has its own phase, so a mean can be flat while all swing."
        caption += " The sample runs are the first two replicates."
    title = "Population and species under their climate"
    yield picture(study, plot_curves, title, caption + averaging_note(study))
    last = min(case.settings.rounds for case in study.cases)
    length = _CLOSE_UP_ROUNDS * max(case.settings.record.every for case in study.cases)
    if last > 3 * length:
        title, caption = f"Rounds {last - length:,} to {last:,}, close up", "The same curves, round by round."
        yield picture(study, plot_curves, title, caption, "curves-close-up", rounds=(last - length, last))


@plot_of("rounds")
def plot_curves(study: Study, ax: Axes | None = None, *, rounds: Window = None) -> Axes:
    """Population and species under their climate; on `ax`, just the population."""
    if ax is not None:
        return column_chart(study, ax, "population", rounds).finish(from_zero=True)
    return stacked_curves(study, [telling(study.cases[0].settings, name) for name in _STACKED], rounds)


def stacked_curves(study: Study, names: Sequence[str], rounds: Window = None) -> Axes:
    """For each case, columns of `rounds` one above the other: the climate, and then amounts."""
    frame = labelled(study, over_time(study, "rounds", names, rounds, samples=2))
    columns, grid, cases = columns_for(study.cases), _stacked_panels(study, names), by_case(study).looks
    labels = {
        name: re.sub(r" (?=\(|biomass)", "\n", column_label(study.cases[0].settings, name)) for name in names
    }
    declared = study.cases[0].settings.TABLES["rounds"].columns
    # The first amount leads, since that is the panel that is returned.
    order = sorted(grid, key=lambda place: (place[0], place[1] != names[1]))
    looks = {
        (case, name): Look(cases[case].name * (name == names[0]), cases[case].colour) for case, name in order
    }
    chart = Chart(
        frame,
        panels=By(("case", "measure"), looks),
        x={(case.number, names[-1]): "Round" for case in study.cases[-columns:]},
        y={(case.number, name): label for case in study.cases[::columns] for name, label in labels.items()},
        columns=columns,
        empty="Not recorded",
        grid=[grid[place] for place in order],
    )
    chart.where(measure="climate").guide(y=0)
    draw_runs(chart, study, "mean")
    for (_, name), panel in grid.items():
        plain_ticks(panel.xaxis, 6 if columns < 3 else 3, whole=True)
        plain_ticks(panel.yaxis, 3, whole=declared[name].type == "int")
        if name != names[0]:
            from_zero(panel)
    chart.first.figure.align_ylabels([panel for panel in grid.values() if panel.get_ylabel()])
    return chart.finish()


def _stacked_panels(study: Study, names: Sequence[str]) -> dict[tuple[int, str], Axes]:
    columns, apart = columns_for(study.cases), _rows_have_own_scales(study)
    blocks, tall = math.ceil(len(study.cases) / columns), len(names)
    figure = new_figure(0.4 + blocks * tall / 3 * (4.0 if len(study.cases) == 1 else 2.9))
    cells = figure.add_gridspec(tall * blocks, columns, height_ratios=[2, *[3] * (tall - 1)] * blocks)
    grid: dict[tuple[int, str], Axes] = {}
    for index, case in enumerate(study.cases):
        block, column = divmod(index, columns)
        for row, name in enumerate(names):
            leader = study.cases[index - column if apart and row else 0]
            grid[case.number, name] = panel = figure.add_subplot(
                cells[tall * block + row, column], axes_class=Panel, sharey=grid.get((leader.number, name))
            )
            panel.tick_params(labelbottom=row == tall - 1, labelleft=column == 0)
    return grid


def _rows_have_own_scales(study: Study) -> bool:
    """Whether one scale would flatten a whole row of `plot_curves`."""
    column = "max_population" if "max_population" in study.summary else "mean_population"
    peaks, columns = study.summary.groupby("case")[column].mean(), columns_for(study.cases)
    shown = peaks[[case.number for case in study.cases]].to_numpy()
    rows = [shown[start : start + columns].max() for start in range(0, len(shown), columns)]
    return bool(max(rows) > 3 * min(rows))


@plot_of("rounds")
def plot_diets(study: Study, ax: Axes | None = None, *, rounds: Window = None) -> Axes:
    """Herbivores against carnivores."""
    frame = over_time(study, "rounds", {f"{diet}_population": diet for diet in DIETS}, rounds)
    frame = frame.rename(columns={"measure": "diet", "mean": "population"})
    chart = case_chart(study, frame, ax, "Round", HEADCOUNT)
    draw_runs(chart, study, "population", By("diet", DIET_NAMES, CONTRAST))
    return chart.finish(from_zero=True)


def composition_parts(study: Study) -> Iterator[Part]:
    """None for one or two species, which make no pattern of abundances."""
    if study.summary["mean_species"].max() <= 2:
        return
    if "abundances" not in study.tables:
        if final := any(_has_final_populations(case) for case in study.cases):
            caption = (
                "The species in order of their last population, with their ranks averaged over replicates."
            )
            yield picture(study, plot_rank_abundance, "Rank and abundance", caption)
        wanted, keep = "turnover" if final else "rank–abundance and turnover", keeping("abundances")
        yield Paragraph(f"For {wanted} too, keep every species' population with `{keep}`.")
        return
    caption = (
        "The species in order of population, averaged over the recorded rounds after the burn-in. "
        "Small populations tie, and a step is as wide as the number of species that have its population. "
        "A long lowest step means many species that one death would end."
    )
    caption += " On a landscape, a population is the sum of its colonies." * bool(with_landscape(study))
    yield picture(study, plot_rank_abundance, "Rank and abundance", caption + interval_note(study))
    caption = (
        "How alike two rounds after the burn-in are: 1 is the same community, and 0 is no species in common. "
        "The sooner a curve falls, the faster species are replaced, and one that levels off shows a lasting "
        "core. The right panel also counts changes in a species' population."
    )
    yield picture(study, plot_turnover, "Turnover", caption + interval_note(study))


def _has_final_populations(case: Case) -> bool:
    return "species" in case.tables and "final_population" in case.settings.TABLES["species"].columns


def _counts(study: Study, case: Case) -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
    """Each run's `abundances` and the rounds to use. Without that table, those of its last round."""
    if "abundances" in case.tables:
        runs = runs_of(study, case, "abundances", ["round", "id", "population"])
        yield from zip(runs, repeat(even_rounds(study, case, "abundances")))
    elif _has_final_populations(case):
        for rows in runs_of(study, case, "species", ["id", "final_population"]):
            yield rows.assign(round=0, population=rows["final_population"]), np.zeros(1, int)


def _composition(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The frames of both figures, in one pass over the table."""
    ranks, similarities = [], []
    for case in study.cases:
        for replicate, (rows, rounds) in enumerate(_counts(study, case)):
            ranks.append(rank_abundance(rows, rounds).assign(case=case.number, replicate=replicate))
            similarities.append(turnover(rows, rounds).assign(case=case.number, replicate=replicate))
    if not ranks:
        return joined([]), joined([])
    # A run in which no species grew so large counts as 0 there.
    wide = joined(ranks).pivot(index=["case", "replicate"], columns="population", values="rank")
    filled = wide.fillna(0).melt(value_name="rank", ignore_index=False).reset_index()
    steps = aggregate(filled, "rank", ["case", "population"]).rename(columns={"mean": "rank"})
    steps = steps.query("rank > 0").sort_values(["case", "population"], ascending=[True, False])
    species = steps["rank"] - steps.groupby("case")["rank"].shift(fill_value=0)
    pairs = joined(similarities).sort_values(["case", "lag"])
    pairs = pairs.melt(["case", "replicate", "lag"], list(_INDICES), "index")
    alike = aggregate(pairs, "value", ["case", "index", "lag"]).rename(columns={"mean": "similarity"})
    return steps.assign(low=steps["low"].clip(0), species=species), alike


@plot_of()
def plot_rank_abundance(study: Study, ax: Axes | None = None) -> Axes:
    """The species from the most populous to the least, in the mean round after the burn-in.

    For a food web that didn't keep its `abundances`, it is the last round.
    """
    table = "species" if any(map(_has_final_populations, study.cases)) else "abundances"
    frame, empty = holding(study, [table]).once(_composition)[0], why_empty(study, table, "No species")
    chart = case_chart(study, frame, ax, "Rank among the species", HEADCOUNT, empty=empty)
    if (tallest := max(chart.frame.get("population", []), default=1)) > _TALLEST_STAIRCASE:
        chart.curves("rank", "population", band=None, drawstyle="steps-pre")
        chart.first.set(yscale="log", xlim=(0, None))
        plain_ticks(chart.first.yaxis, 6)
        return chart.finish()
    widest = 1.0
    for facet in chart.filled():
        steps, colour = facet.rows, facet.look.colour
        heights, edges = steps["population"].to_numpy(int), np.append(0, steps["rank"])
        facet.ax.stairs(heights, edges, fill=True, color=colour, alpha=0.17, linewidth=0)
        facet.ax.stairs(heights, edges, color=colour, linewidth=1.3)
        facet.ax.hlines(heights - 0.5, steps["low"], steps["high"], color=colour, linewidth=0.9)
        ends = np.fmax(steps["rank"], steps["high"])
        for end, y, share in zip(ends, heights - 0.5, steps["species"] / edges[-1], strict=True):
            text = "<1%" if 0 < share < 0.005 else f"{share:.0%}"
            facet.ax.annotate(
                text, (end, y), (3, 0), textcoords="offset points", va="center", size=7, color=GREY
            )
        widest = max(widest, ends.max())
    chart.first.set(xlim=(0, 1.17 * widest), ylim=(0, tallest + 0.3))
    plain_ticks(chart.first.yaxis, 7, whole=True)
    chart.key["Beside each step: its share of the species"] = Line2D([], [], linestyle="")
    return chart.finish()


@plot_of("abundances")
def plot_turnover(study: Study, ax: Axes | None = None) -> Axes:
    """How alike the community is in two rounds, against the rounds between; on `ax`, by species alone."""
    frame, cases = labelled(study, study.once(_composition)[1]), by_case(study)
    for case, why in why_empty(study, "abundances", "Nothing to compare").items():
        if case not in frame["case"].unique():
            cases.looks[case] = replace(cases.looks[case], name=f"{cases.looks[case].name} ({why.lower()})")
    panels, empty = By("index", _INDICES), "No two rounds to compare"
    chart = Chart(
        frame, ax, panels=panels, x="Rounds apart", y="Similarity", log="x", height=2.4, empty=empty
    )
    chart.curves("lag", "similarity", cases)
    chart.first.set_ylim(0, 1)
    return chart.finish()
