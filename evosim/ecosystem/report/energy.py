"""Where the food goes, under conserved energy."""

from __future__ import annotations

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from evosim.analysis.intervals import aggregate
from evosim.config.errors import ConfigError
from evosim.ecosystem.report import reading
from evosim.ecosystem.report.drawing import Key, Only, case_panels, ecosystem_study, mean_of
from evosim.ecosystem.report.marks import mark_plans, plans_key
from evosim.ecosystem.report.measures import ENERGY_LABELS, POSITIVE
from evosim.report.colours import CONTRAST
from evosim.report.parts import Cell, Picture, Section, Table
from evosim.report.study import Sources, Study
from evosim.report.style import add_key, from_zero, styled
from evosim.report.words import Measure

_OUTFLOWS = {"spent": "#A8C4E0", "lost": "#D5D5D5"}
_EATEN: dict[str, tuple[str, Any]] = {
    "plants": ("#117733", "-"),
    "arrived": ("#333333", ":"),
    "meat": (CONTRAST[2], "--"),
}
_AMOUNT = Measure("amount", "Food", limits=POSITIVE)


def energy_section(study: Study) -> Section:
    if not study.once(reading.energy_over_time, None):
        return Section("Energy", [])
    caption = (
        "Food comes in as plants and as the bodies of arrivals, and goes out as the two stacked areas. Meat "
        "only moves it from one species to another." + " Means over replicates." * (study.replicates > 1)
    )
    return Section(
        "Energy",
        [Picture("energy", "Where the food goes", caption, lambda: plot_energy(study)), _budget(study)],
    )


@styled
def plot_energy(
    results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: reading.Window = None
) -> Axes:
    """Under conserved energy, the food that comes in, changes hands and goes out in each round."""
    study = ecosystem_study(results, only, "energy")
    timelines = study.once(reading.energy_over_time, rounds and (int(rounds[0]), int(rounds[1])))
    if not timelines:
        raise ConfigError("the energy table has no row for these cases and rounds")
    cases = [case for case in study.cases if case.number in timelines]
    grid = case_panels(study, ax, "Round", "Food (units per round)", cases)
    for panel, case in grid:
        line = timelines[case.number]
        layers = [mean_of(line.values[name]) for name in _OUTFLOWS]
        panel.stackplot(line.rounds, layers, colors=list(_OUTFLOWS.values()), linewidth=0)
        for name, (colour, dash) in _EATEN.items():
            panel.plot(line.rounds, mean_of(line.values[name]), color=colour, linestyle=dash, linewidth=0.9)
        mark_plans(panel, study, case, line.rounds[0], line.rounds[-1])
        panel.set_xmargin(0)
    from_zero(grid[0][0])
    key: Key = [
        (Line2D([], [], color=c, linestyle=dash), ENERGY_LABELS[name]) for name, (c, dash) in _EATEN.items()
    ]
    key += [(Patch(color=colour), ENERGY_LABELS[name]) for name, colour in _OUTFLOWS.items()]
    add_key(grid[0][0], key + plans_key(study), own_figure=ax is None)
    return grid[0][0]


def _budget(study: Study) -> Table:
    burn_in = {case.number: study.setting(case, "record.burn_in", 0) for case in study.cases}
    runs = pd.concat(
        piece[piece["round"] > piece["case"].map(burn_in)]
        .groupby(["case", "replicate"], as_index=False)
        .mean()
        for piece in reading.pieces(study, "energy", ["round", *ENERGY_LABELS])
    ).sort_values("case")
    columns = [aggregate(runs, name, "case").to_dict("records") for name in ENERGY_LABELS]
    rows = []
    for means in zip(*columns, strict=True):
        case = study.case(means[0]["case"])
        cells = [Cell(_AMOUNT.show(row["mean"]), _AMOUNT.interval(row["low"], row["high"])) for row in means]
        rows.append([Cell(case.label, colour=case.colour), *cells])
    caption = (
        "Units of food per round, over the recorded rounds after the burn-in. A body holds its size. In a "
        "settled community the first two columns add up to the next two."
    )
    return Table("The energy budget", [study.case_heading, *ENERGY_LABELS.values()], rows, caption)
