"""A figure of the report as its files."""

from __future__ import annotations

from typing import Any

from evosim.experiment.export import csv_chunks
from evosim.report.numbers import numbers_of
from evosim.report.parts import Film, Picture
from evosim.report.style import DPI, as_bytes


def render(part: Picture | Film) -> dict[str, bytes]:
    """By file name."""
    if isinstance(part, Film):
        return {f"{part.name}.gif": part.draw().gif}
    figure: Any = part.draw().figure
    _lay_out(figure)
    return {
        f"{part.name}.png": as_bytes(
            figure, "png", metadata={"Software": "evosim"}, pil_kwargs={"compress_level": 3}
        ),
        f"{part.name}.svg": as_bytes(figure, "svg", DPI, metadata={"Creator": "evosim", "Date": None}),
        f"{part.name}.csv": b"".join(csv_chunks([part.numbers() if part.numbers else numbers_of(figure)])),
    }


def _lay_out(figure: Any) -> None:
    """Once for both files. matplotlib would measure all the ticks again for each label, spine and file."""
    axes = [axis for panel in figure.axes for axis in (panel.xaxis, panel.yaxis)]
    for axis in axes:
        if not axis.label.get_text():
            axis.set_label_coords(0.5, 0.5)
    for panel in figure.axes:
        panel.spines[:].set_in_layout(False)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
