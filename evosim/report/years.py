"""Calendar years on a figure that was drawn over rounds."""

from dataclasses import dataclass
from typing import Any

from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, Locator

from evosim.report.style import Panel


@dataclass
class _RoundYears(Locator):
    """The rounds of the years that the `usual` locator would choose."""

    usual: Any
    first: float
    step: float

    def __call__(self) -> Any:
        ends = (self.first + self.step * end for end in sorted(self.axis.get_view_interval()))  # type: ignore[union-attr]
        return (self.usual.tick_values(*ends) - self.first) / self.step


def in_years(ax: Any, first: float, step: float) -> None:
    """`ax` is what a plot function returned. Round 0 is in the year `first`, and each takes `step` years."""
    frame: Any = getattr(ax, "evosim_frame", ())
    if "round" in frame and "year" not in frame:
        frame.insert(frame.columns.get_loc("round") + 1, "year", first + step * frame["round"])
    # On a caller's figure, the other axes aren't ours.
    ours: Any = ax.get_figure(root=True) if isinstance(ax, Panel) else ax
    labels = [text for text in ours.findobj(Text) if text.get_text() == "Round"]
    for label in labels:
        label.set_text("Year")
    for panel in (one for one in ours.findobj(Panel) or [ax] if labels and one.get_xlabel() in ("", "Year")):
        # Panels that share an axis have one locator.
        if not isinstance(usual := panel.xaxis.get_major_locator(), _RoundYears):
            panel.xaxis.set_major_locator(_RoundYears(usual, first, step))
            panel.xaxis.set_major_formatter(FuncFormatter(lambda at, _: f"{first + step * at:.6g}"))
