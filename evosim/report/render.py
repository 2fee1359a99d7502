"""A figure of the report as its files."""

from __future__ import annotations

import io
import zlib
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from matplotlib.artist import setp
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, PngImagePlugin

from evosim.experiment.export import csv_chunks
from evosim.report.parts import Picture
from evosim.report.style import DPI, as_bytes

_LABELLED_SIDES = ("labelleft", "labelright", "labelbottom", "labeltop")


def render(part: Picture) -> dict[str, bytes]:
    """By file name. A plug-in's picture that gives no numbers has no CSV."""
    drawn: Any = part.draw()
    figure = drawn.figure
    figure.set_dpi(DPI)
    FigureCanvasAgg(figure)
    lay_out(figure)
    files = {
        f"{part.name}.png": _png(figure),
        f"{part.name}.svg": as_bytes(figure, "svg", DPI, metadata={"Creator": "evosim", "Date": None}),
    }
    numbers = part.numbers() if part.numbers else getattr(drawn, "evosim_frame", None)
    return files if numbers is None else files | {f"{part.name}.csv": _csv(numbers)}


def _csv(numbers: pd.DataFrame | pa.Table) -> bytes:
    if isinstance(numbers, pd.DataFrame):
        # A named index, as from `groupby`, holds labels that the numbers need.
        numbers = numbers.reset_index(drop=not any(numbers.index.names))
        numbers = pa.Table.from_pandas(numbers, preserve_index=False)
    return b"".join(csv_chunks([numbers]))


def lay_out(figure: Any) -> None:
    """Once for both files, and without measuring what can't need room."""
    bare: Any = []
    for panel in (panel for panel in figure.axes if panel.get_adjustable() == "box"):
        panel.spines[:].set_in_layout(False)
        for axis in (panel.xaxis, panel.yaxis):
            if axis.get_visible() and not axis.label.get_text():
                axis.set_label_coords(0.5, 0.5)
                sides = [shown for name, shown in axis.get_tick_params().items() if name in _LABELLED_SIDES]
                bare += [] if any(sides) else [axis]
    setp(bare, visible=False)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    setp(bare, visible=True)


def _png(figure: Any) -> bytes:
    """Without transparency and by run lengths, it packs faster than `savefig`'s, and about as small."""
    figure.canvas.draw()
    stream, notes = io.BytesIO(), PngImagePlugin.PngInfo()
    notes.add_text("Software", "evosim")
    image = Image.fromarray(np.asarray(figure.canvas.buffer_rgba())).convert("RGB")
    image.save(stream, "png", dpi=(DPI, DPI), pnginfo=notes, compress_type=zlib.Z_RLE)
    return stream.getvalue()
