"""Sliders that run the ecosystem again and redraw its curves, for a notebook."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from evosim.config.sources import ConfigSource
from evosim.ecosystem.explorer.explorer import Explorer
from evosim.ecosystem.explorer.trial import Trial

__all__ = ["Explorer", "explore"]


def explore(
    config: ConfigSource = None,
    overrides: Mapping[str, Any] | None = None,
    seed: int | None = None,
    replicate: int = 0,
    *,
    scenario: str | None = None,
    threads: int | None = None,
    sliders: Sequence[str] | Mapping[str, Sequence[float] | None] | None = None,
) -> Explorer:
    """Sliders beside the curves of a run, which follow them. End a notebook's cell with it.

    The arguments are those of `simulate`, and set where the sliders start. `sliders` chooses the settings
    that get one: a list of dotted keys, or a map from each to its (low, high) or (low, high, step).
    """
    if missing := [name for name in ("ipywidgets", "plotly", "anywidget") if not find_spec(name)]:
        raise ImportError(
            f'the explorer needs {", ".join(missing)}. In evosim\'s folder: pip install -e ".[notebook]"'
        )
    return Explorer(Trial.first(config, overrides, seed, replicate, scenario, threads), sliders)
