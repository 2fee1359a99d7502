"""Who dies of what, and who eats whom."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.ecosystem.report import reading
from evosim.ecosystem.report.curves import CAUSE_COLOURS, cause_key, causes_in
from evosim.ecosystem.report.drawing import Only, case_panels, ecosystem_study
from evosim.ecosystem.report.measures import DIETS, SIZES
from evosim.report.colours import SEQUENTIAL
from evosim.report.study import Sources, Study
from evosim.report.style import add_key, colour_bar, draw_cells, name_rows, one_panel, say_empty, styled

_NARROWEST_LABELLED = 5


def cause_shares(study: Study) -> pd.DataFrame:
    """A row for each case shown, and a column for each cause."""
    causes = causes_in(study)
    shares = study.summary[[f"{cause}_share" for cause in causes]].set_axis(causes, axis=1)
    # A cause that a run doesn't have took no share, unless nothing died at all.
    shares = shares.fillna(0).where(shares["predation"].notna(), axis=0)
    return shares.groupby(study.summary["case"]).mean().loc[[case.number for case in study.cases]]


@styled
def plot_causes(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """Each cause's share of all deaths after the burn-in."""
    study = ecosystem_study(results, only)
    shares, panel = 100 * cause_shares(study), one_panel(ax, 0.6 + 0.29 * len(study.cases))
    starts = shares.cumsum(axis=1) - shares
    for cause in shares.columns:
        bars = panel.barh(
            range(len(shares)),
            shares[cause].fillna(0),
            0.75,
            starts[cause].fillna(0),
            color=CAUSE_COLOURS[cause],
        )
        labels = [f"{share:.0f}%" if share >= _NARROWEST_LABELLED else "" for share in shares[cause]]
        ink = "white" if cause in ("predation", "climate", "dispersal") else "black"
        panel.bar_label(bars, labels, label_type="center", color=ink, size=7.5)
    for row in np.flatnonzero(shares.isna().all(axis=1)).tolist():
        panel.text(1, row, "No deaths", va="center")
    name_rows(panel, [case.label for case in study.cases], 34)
    panel.set(xlim=(0, 100), xlabel="Share of deaths (%)")
    add_key(panel, cause_key(study), own_figure=ax is None)
    return panel


@styled
def plot_kills(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The share of all kills by the hunter's size and the prey's diet and size."""
    study = ecosystem_study(results, only, "kills")
    table, shares = study.once(reading.kills), {}
    for number, rows in table.groupby("case") if len(table) else ():
        if rows["kills"].any():
            counts = rows.pivot_table("kills", "hunter_size", ["prey_diet", "prey_size"], "sum")
            shares[number] = 100 * counts[list(DIETS)].to_numpy() / rows["kills"].sum()
    grid = case_panels(
        study, ax, "Prey's body size: herbivores (left) and carnivores (right)", "Hunter's body size"
    )
    highest, mesh = max((cells.max() for cells in shares.values()), default=1), None
    for panel, case in grid:
        panel.grid(visible=False)
        if case.number in shares:
            mesh = draw_cells(panel, shares[case.number], SEQUENTIAL, 0, highest, decimals=1)
            panel.axvline(len(SIZES) - 0.5, color="white", linewidth=2)
        else:
            say_empty(panel, "No kills")
    first, sizes = grid[0][0], [str(size) for size in SIZES]
    first.set_xticks(range(2 * len(SIZES)), 2 * sizes)
    first.set_yticks(range(len(SIZES)), sizes)
    first.set(xlim=(-0.5, 2 * len(SIZES) - 0.5), ylim=(-0.5, len(SIZES) - 0.5))
    if mesh is not None:
        colour_bar([panel for panel, _ in grid], mesh, "Share of kills (%)")
    return first
