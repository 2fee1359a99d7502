"""The explorer's figure. It is built once and only its data change, so that a redraw is quick."""

from __future__ import annotations

import pandas as pd
from matplotlib.lines import Line2D

from evosim.ecosystem.report.measures import STACKED_LABELS
from evosim.report.colours import CONTRAST, PALETTE
from evosim.report.style import Sheet, as_bytes, from_zero, label_axes, plain_ticks, styled

#: A column's panel, colour and name in the key.
_CURVES = {
    "climate": (0, PALETTE[0], ""),
    "population": (1, PALETTE[0], "All"),
    "herbivore_population": (1, CONTRAST[0], "Herbivores"),
    "carnivore_population": (1, CONTRAST[1], "Carnivores"),
    "species": (2, PALETTE[0], ""),
}


class LiveCurves:
    @styled
    def __init__(self) -> None:
        self.figure = Sheet(figsize=(7.5, 4.8))
        margins = {"left": 0.13, "right": 0.97, "top": 0.93, "bottom": 0.09, "hspace": 0.12}
        self._grid = self.figure.subplots(3, sharex=True, height_ratios=[2, 4, 3], gridspec_kw=margins)
        for ax, label in zip(self._grid, STACKED_LABELS.values(), strict=True):
            label_axes(ax, "Round" if ax is self._grid[-1] else "", label)
            plain_ticks(ax.yaxis, 4)
            ax.set_xmargin(0)
            ax.yaxis.set_label_coords(-0.09, 0.5)
        self.kept, self.current = self._lines(linestyle="--", alpha=0.5), self._lines()
        named = [(self.current[column], name) for column, (_, _, name) in _CURVES.items() if name]
        named.append((self.kept["population"], "Kept run"))
        self.figure.legend(*zip(*named, strict=True), loc="upper center", ncols=len(named))

    def _lines(self, linestyle: str = "-", alpha: float = 1.0) -> dict[str, Line2D]:
        return {
            column: self._grid[panel].plot([], [], color=colour, linewidth=1, ls=linestyle, alpha=alpha)[0]
            for column, (panel, colour, _) in _CURVES.items()
        }

    def picture(self, current: pd.DataFrame, kept: pd.DataFrame | None) -> bytes:
        """A PNG of these `rounds` tables."""
        for lines, rounds in ((self.current, current), (self.kept, kept)):
            for column, line in lines.items():
                line.set_data(*(([], []) if rounds is None else (rounds["round"], rounds[column])))
        for ax in self._grid:
            ax.relim()
            ax.autoscale()
        for ax in self._grid[1:]:
            from_zero(ax)
        return as_bytes(self.figure, dpi=130, pil_kwargs={"compress_level": 1})
