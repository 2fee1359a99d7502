"""One setting's row: its name, and a slider with a read-out to type into, or a menu."""

from __future__ import annotations

from collections.abc import Callable
from html import escape
from typing import Any

from evosim.config.kinds import Choice, Whole
from evosim.ecosystem.explorer.dials import Dial
from evosim.ecosystem.explorer.numerals import decimals, shown, ungrouped


class Control:
    """Calls `move` with the key and the new value, or `refuse` with what is wrong with a typed one."""

    def __init__(self, dial: Dial, move: Callable[[str, Any], None], refuse: Callable[[str], None]) -> None:
        import ipywidgets as widgets

        self.dial, self._move, self._refuse = dial, move, refuse
        self._value: Any = None
        self._by_user, self._idle = True, False
        kind, tooltip = dial.kind, f"{dial.words} ({dial.key})"
        assert kind is not None
        self._kind = kind
        name = widgets.HTML(f'<div title="{escape(tooltip)}">{escape(dial.name)}</div>')
        self.readout: Any = None
        if isinstance(kind, Choice):
            self.input = widgets.Dropdown(options=list(kind.names.values()))
        else:
            # The slider's own read-out takes 12,000 for 12, so it shows only during a drag.
            self.input = (widgets.IntSlider if isinstance(kind, Whole) else widgets.FloatSlider)(
                min=dial.low,
                max=dial.high,
                step=dial.step,
                readout_format=f",.{decimals(dial.step)}f",
                continuous_update=False,
            )
            self.readout = widgets.Text(continuous_update=False, placeholder="off", tooltip=tooltip)
            self.readout.observe(self._typed, "value")
        self.input.tooltip = tooltip
        self.input.observe(self._slid, "value")
        self.row = widgets.HBox([name, self.input, *filter(None, [self.readout])]).add_class("evosim-row")

    def show(self, value: Any, idle: bool = False) -> None:
        """Show this value, without calling it a move. An `idle` one has no effect, and is greyed."""
        self._value, self._idle, self._by_user = value, idle, False
        try:
            if self.readout:
                self.readout.value = "" if value is None else shown(value, self.dial.step)
                # An unset one rests in the middle, so that either end can be chosen.
                value = (self.dial.low + self.dial.high) / 2 if value is None else value
                self.input.min, self.input.max = min(self.input.min, value), max(self.input.max, value)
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
        try:
            value = self._kind.parse(ungrouped(change["new"]))
        except ValueError as error:
            self.show(self._value, self._idle)
            self._refuse(f"{self.dial.name} is unchanged: {error}.")
        else:
            self._take(value)

    def _take(self, value: Any) -> None:
        self.show(value)
        self._move(self.dial.key, value)
