"""Where the food goes, under conserved energy."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import aggregate
from evosim.config.errors import ConfigError
from evosim.ecosystem.report.measures import POSITIVE
from evosim.ecosystem.report.reading import ecosystem_study
from evosim.report import reading
from evosim.report.cases import Only, case_chart
from evosim.report.charts import By, Look
from evosim.report.colours import CONTRAST
from evosim.report.marks import mark_plans
from evosim.report.parts import Cell, Part, Table
from evosim.report.pictures import picture
from evosim.report.study import Sources, Study
from evosim.report.style import styled
from evosim.report.words import Measure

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


def energy_parts(study: Study) -> Iterator[Part]:
    runs = reading.joined(
        rows.groupby(["case", "replicate"], as_index=False).mean()
        for rows in reading.after_burn_in(study, "energy", list(_LOOKS))
    )
    if len(runs):
        caption = (
            "Food comes in as plants and as the bodies of arrivals, and goes out as the two stacked areas. "
            "Meat only moves it from one species to another."
        ) + " Means over replicates." * (study.replicates > 1)
        yield picture(study, plot_energy, "Where the food goes", caption)
        yield _budget(study, runs.sort_values("case"))


@styled
def plot_energy(
    results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: reading.Window = None
) -> Axes:
    """Under conserved energy, the food that comes in, changes hands and goes out in each round."""
    study = ecosystem_study(results, only, "energy")
    frame = reading.over_time(study, "energy", [*_EATEN, *_OUTFLOWS], rounds, samples=0)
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
        cells = [Cell(_AMOUNT.show(row["mean"]), _AMOUNT.interval(row["low"], row["high"])) for row in means]
        rows.append([Cell(case.label, colour=case.colour), *cells])
    caption = (
        "Units of food per round, over the recorded rounds after the burn-in. A body holds its size. In a "
        "settled community the first two columns add up to the next two."
    )
    return Table(
        "The energy budget", [study.case_heading, *(look.name for look in _LOOKS.values())], rows, caption
    )
