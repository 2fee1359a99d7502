"""A figure in motion: a player for the report and for notebooks, and a GIF to keep."""

from __future__ import annotations

import base64
import io
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.artist import Artist
from PIL import Image

from evosim.config.errors import ConfigError

_DPI = 120
_FRAME_MS, _LAST_FRAME_MS = 160, 1500
_FRAME = Markup('<img alt="{}" src="data:image/png;base64,{}" style="max-width: 100%; display: {}">')
# Handlers in place of a script, so that a player needs no id, however often a notebook shows it.
_PLAYER = Markup("""<form class="player" oninput="
  const frames = this.querySelectorAll('img');
  frames.forEach((frame, n) => frame.style.display = n == slider.value ? 'block' : 'none');
  clock.value = frames[slider.value].alt;">{frames}
<div style="display: flex; gap: .8em; align-items: center; max-width: {width}px">
<button type="button" name="toggle" style="min-width: 5em" onclick="
  const step = () => {{
    slider.value = (+slider.value + 1) % {count};
    form.oninput();
    if (slider.value == slider.max) this.click();
  }};
  this.timer = this.timer ? clearInterval(this.timer) : setInterval(step, {delay});
  this.textContent = this.timer ? 'Pause' : 'Play';">Play</button>
<input type="range" name="slider" aria-label="Round" max="{last}" value="0" autocomplete="off"
  style="flex: 1; min-width: 0" onpointerdown="if (toggle.timer) toggle.click()">
<output name="clock" style="min-width: 6em">{first}</output></div></form>""")


@dataclass(frozen=True)
class Animation:
    """A notebook shows it with a play button and a slider."""

    frames: Sequence[Image.Image] = field(repr=False)
    #: One for each frame, such as "Round 20".
    labels: Sequence[str] = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as a GIF that loops. `path` ends in .gif."""
        if Path(path).suffix.lower() != ".gif":
            raise ConfigError(f"an animation is saved as a GIF, so {str(path)!r} should end in .gif")
        first, *rest = self.frames
        timing: dict[str, Any] = {"duration": [_FRAME_MS] * len(rest) + [_LAST_FRAME_MS], "loop": 0}
        first.save(Path(path).expanduser(), save_all=True, append_images=rest, optimize=False, **timing)

    def _repr_html_(self) -> str:
        frames = Markup().join(
            _FRAME.format(label, as_base64_png(frame), "none" if index else "block")
            for index, (frame, label) in enumerate(zip(self.frames, self.labels, strict=True))
        )
        count, width = len(self.frames), self.frames[0].width
        return _PLAYER.format(
            frames=frames, count=count, last=count - 1, first=self.labels[0], width=width, delay=_FRAME_MS
        )


def animate(
    figure: Any, moving: Sequence[Artist], show: Callable[[int], None], labels: Sequence[str]
) -> Animation:
    """`show(frame)` sets the `moving` artists. All else is laid out and drawn once."""
    figure.set_dpi(_DPI)
    canvas, frames, clock = figure.canvas, [], figure.suptitle(labels[0])
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for artist in (clock, *moving):
        artist.set_visible(False)
    canvas.draw()
    still = canvas.copy_from_bbox(figure.bbox)
    for frame, label in enumerate(labels):
        clock.set_text(label)
        show(frame)
        canvas.restore_region(still)
        for artist in (clock, *moving):
            artist.set_visible(True)
            figure.draw_artist(artist)
        frames.append(np.array(canvas.buffer_rgba())[..., :3])
    return Animation(in_one_palette(frames), labels)


def in_one_palette(frames: Sequence[np.ndarray]) -> list[Image.Image]:
    """In 255 colours, pictures pack to a third of their size, and what stands still doesn't flicker."""
    sample = np.vstack([frames[n] for n in sorted({0, len(frames) // 2, len(frames) - 1})])
    colours = Image.fromarray(sample).quantize(255, Image.Quantize.MAXCOVERAGE).getpalette() or []
    # Pillow looks colours up at 6 bits each, which would turn the white page grey.
    near_white = np.min(np.reshape(colours, (-1, 3)), axis=1).repeat(3) >= 248
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.where(near_white, 255, colours).tolist())
    return [Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]


def as_base64_png(image: Image.Image) -> str:
    stream = io.BytesIO()
    image.save(stream, "png")
    return base64.b64encode(stream.getvalue()).decode()
