"""A figure is a function of a tidy frame, and that frame is its CSV."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes

P = ParamSpec("P")


def draws_frame(
    draw: Callable[Concatenate[pd.DataFrame, P], Axes],
) -> Callable[Concatenate[pd.DataFrame, P], Axes]:
    """For a function that takes all the numbers it draws from its first argument, and returns a panel."""

    @wraps(draw)
    def drawing(frame: pd.DataFrame, /, *args: P.args, **kwargs: P.kwargs) -> Axes:
        panel: Any = draw(frame, *args, **kwargs)
        panel.evosim_frame = frame
        return panel

    return drawing


def frame_of(ax: Axes) -> pd.DataFrame:
    """The numbers that a figure was drawn from, as in its CSV. `ax` is what a plot function returned."""
    if not hasattr(ax, "evosim_frame"):
        raise ValueError("these axes were not returned by one of evosim's plot functions")
    return ax.evosim_frame.copy()
