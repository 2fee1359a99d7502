"""A figure of the report as its files."""

from __future__ import annotations

import io
import zlib
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, PngImagePlugin

from evosim.experiment.export import csv_chunks
from evosim.report.frames import frame_of
from evosim.report.numbers import numbers_of
from evosim.report.parts import Picture
from evosim.report.style import DPI, as_bytes


def render(part: Picture) -> dict[str, bytes]:
    """By file name."""
    drawn: Any = part.draw()
    figure = drawn.figure
    figure.set_dpi(DPI)
    FigureCanvasAgg(figure)
    lay_out(figure)
    if hasattr(drawn, "evosim_frame"):
        numbers = pa.Table.from_pandas(frame_of(drawn), preserve_index=False)
    else:
        numbers = part.numbers() if part.numbers else numbers_of(figure)
    return {
        f"{part.name}.png": _png(figure),
        f"{part.name}.svg": as_bytes(figure, "svg", DPI, metadata={"Creator": "evosim", "Date": None}),
        f"{part.name}.csv": b"".join(csv_chunks([numbers])),
    }


def lay_out(figure: Any) -> None:
    """Once for both files.

    The figure is finished, but matplotlib would choose and measure its ticks again at every step.
    """
    # The limits of the others may still move.
    for panel in (panel for panel in figure.axes if panel.get_adjustable() == "box"):
        panel.spines[:].set_in_layout(False)
        for axis in (panel.xaxis, panel.yaxis):
            if not axis.label.get_text():
                axis.set_label_coords(0.5, 0.5)
            axis._update_ticks = cache(axis._update_ticks)
            for tick in axis._update_ticks():
                tick.label1._get_layout = cache(tick.label1._get_layout)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)


def _png(figure: Any) -> bytes:
    """Without transparency and by run lengths, it packs faster than `savefig`'s, and about as small."""
    figure.canvas.draw()
    stream, notes = io.BytesIO(), PngImagePlugin.PngInfo()
    notes.add_text("Software", "evosim")
    image = Image.fromarray(np.asarray(figure.canvas.buffer_rgba())).convert("RGB")
    image.save(stream, "png", dpi=(DPI, DPI), pnginfo=notes, compress_type=zlib.Z_RLE)
    return stream.getvalue()
