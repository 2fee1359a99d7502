"""One setting's row: its name, and a slider with a read-out to type into, or a menu."""

from __future__ import annotations

import re
from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as widgets

from evosim.config.kinds import Choice, Whole
from evosim.config.schema import Shape
from evosim.explorer.view import Slider

_THOUSANDS = re.compile(r"[+−-]?[1-9]\d{0,2}(?:[, \xa0\u202f]\d{3})+(?:\.\d*)?")


class Control:
    """Calls `move` with the key and the new value, or `refuse` with what is wrong with a typed one."""

    def __init__(
        self, slider: Slider, shape: Shape, move: Callable[[str, Any], None], refuse: Callable[[str], None]
    ) -> None:
        self.slider, self._move, self._refuse = slider, move, refuse
        self._kind: Any = shape.kind
        self._value: Any = None
        self._by_user, self._idle = True, False
        tooltip = f"{shape.description.replace('`', '')} ({slider.key})"
        name = widgets.HTML(f'<div title="{escape(tooltip)}">{escape(slider.name)}</div>')
        self.readout: Any = None
        if isinstance(self._kind, Choice):
            self.input = widgets.Dropdown(options=list(self._kind.names.values()))
        else:
            # The slider's own read-out takes 12,000 for 12, so it shows only during a drag.
            self.input = (widgets.IntSlider if isinstance(self._kind, Whole) else widgets.FloatSlider)(
                min=slider.low,
                max=slider.high,
                step=slider.step,
                readout_format=f",.{_decimals(slider.step)}f",
                continuous_update=False,
            )
            self.readout = widgets.Text(continuous_update=False, placeholder="off", tooltip=tooltip)
            self.readout.observe(self._typed, "value")
        self.limits = (slider.low, slider.high, slider.step) if self.readout else None
        self.input.tooltip = tooltip
        self.input.observe(self._slid, "value")
        self.row = widgets.HBox([name, self.input, *filter(None, [self.readout])]).add_class("evosim-row")

    def show(self, value: Any, idle: bool = False, reset: bool = False) -> None:
        """Show this value, without calling it a move. An `idle` one has no effect, and is greyed.

        A value beyond the slider's ends stretches it until the next `reset`.
        """
        self._value, self._idle, self._by_user = value, idle, False
        try:
            if self.readout:
                self.readout.value = "" if value is None else shown(value, self.slider.step)
                # An unset one rests in the middle, so that either end can be chosen.
                value = (self.slider.low + self.slider.high) / 2 if value is None else value
                low, high = (self.slider.low, self.slider.high) if reset else (self.input.min, self.input.max)
                self.input.min, self.input.max = min(low, value), max(high, value)
            self.input.value = value
        finally:
            self._by_user = True
        (self.row.add_class if idle or self._value is None else self.row.remove_class)("evosim-idle")

    def _slid(self, change: Any) -> None:
        if self._by_user:
            value = change["new"]
            self._take(round(value, 10) if isinstance(value, float) else value)

    def _typed(self, change: Any) -> None:
        if not self._by_user:
            return
        text = change["new"].strip()
        try:
            # Only commas between thousands go, so that `0,5` is refused rather than read as 5.
            value = self._kind.parse(re.sub(r"[,\s]", "", text) if _THOUSANDS.fullmatch(text) else text)
        except ValueError as error:
            self.show(self._value, self._idle)
            self._refuse(f"{self.slider.name} is unchanged: {error}.")
        else:
            self._take(value)

    def _take(self, value: Any) -> None:
        self.show(value)
        self._move(self.slider.key, value)


def shown(value: Any, step: float = 1) -> str:
    """With the step's decimals, or with more if the value has them."""
    if value is None or isinstance(value, str):
        return value or "off"
    text = f"{value:,}" if isinstance(value, int) else f"{value:,.{max(_decimals(step), _decimals(value))}f}"
    return text.replace("-", "−")


def _decimals(number: float) -> int:
    return len(f"{number:.10f}".rstrip("0").partition(".")[2])
