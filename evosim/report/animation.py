"""A figure in motion, as a GIF: it plays in any browser or notebook, with no script and no network."""

from __future__ import annotations

import base64
import io
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from PIL import Image

from evosim.config.errors import ConfigError

_DPI = 120
_FRAME_MS, _LAST_FRAME_MS = 160, 1500


@dataclass(frozen=True)
class Animation:
    gif: bytes = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        if Path(path).suffix.lower() != ".gif":
            raise ConfigError(f"an animation is a GIF, so {str(path)!r} should end in .gif")
        Path(path).expanduser().write_bytes(self.gif)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"image/gif": base64.b64encode(self.gif).decode()}


def filmed(figure: Any, moving: Sequence[Artist], show: Callable[[int], None], count: int) -> Animation:
    """`show(frame)` sets the `moving` artists. All else is laid out and drawn once."""
    figure.set_dpi(_DPI)
    canvas, frames = figure.canvas, []
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for artist in moving:
        artist.set_visible(False)
    canvas.draw()
    still = canvas.copy_from_bbox(figure.bbox)
    for frame in range(count):
        show(frame)
        canvas.restore_region(still)
        for artist in moving:
            artist.set_visible(True)
            figure.draw_artist(artist)
        frames.append(np.array(canvas.buffer_rgba())[..., :3])
    first, *rest = _in_one_palette(frames)
    stream, durations = io.BytesIO(), [_FRAME_MS] * len(rest) + [_LAST_FRAME_MS]
    first.save(stream, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False)
    return Animation(stream.getvalue())


def _in_one_palette(frames: Sequence[np.ndarray]) -> list[Image.Image]:
    """So that what stands still doesn't flicker, and is stored once."""
    sample = np.vstack([frames[0], frames[len(frames) // 2], frames[-1]])
    colours = Image.fromarray(sample).quantize(255, Image.Quantize.MAXCOVERAGE).getpalette() or []
    # Pillow looks colours up at 6 bits each, which would turn the white page grey.
    near_white = np.min(np.reshape(colours, (-1, 3)), axis=1).repeat(3) >= 248
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.where(near_white, 255, colours).tolist())
    return [Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
