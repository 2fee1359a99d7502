"""Which settings get a slider and with what range, and the row of widgets for each."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from html import escape
from math import floor, log10
from typing import Any

import ipywidgets as widgets

from evosim.api.run import Run
from evosim.config.errors import ConfigError, Place
from evosim.config.kinds import Choice, Number, Whole
from evosim.config.layers import KeyPath, Layer, dotted
from evosim.config.schema import Shape, shape_of
from evosim.experiment.definition import MOST_RUNS
from evosim.explorer.view import REPLICATE, Slider, View

#: Dotted keys, perhaps each with its (low, high) or (low, high, step).
Wanted = Sequence[str] | Mapping[str, Sequence[float] | None]
_THOUSANDS = re.compile(r"[+−-]?[1-9]\d{0,2}(?:[, \xa0\u202f]\d{3})+(?:\.\d*)?")


def choose_sliders(run: Run, view: View, wanted: Wanted | None) -> dict[Slider, str]:
    """The model's usual ones, or those that are `wanted`, each with its group's title."""
    groups = {**view.sliders, "Chance": [Slider(REPLICATE, "Replicate", 0, 20, 1)]}
    usual = {slider: title for title, sliders in groups.items() for slider in sliders}
    if wanted is None:
        return usual
    if not isinstance(wanted, Sequence | Mapping):
        raise ConfigError(f"sliders should be a list of settings, but is a {type(wanted).__name__}")
    if not isinstance(wanted, Mapping):
        wanted = dict.fromkeys([wanted] if isinstance(wanted, str) else wanted)
    known, chosen = {slider.key: slider for slider in usual}, {}
    for written, limits in wanted.items():
        path, shape = _locate(run, str(written))
        key = dotted(path)
        slider = known.get(key) or _from_schema(key, shape, value_in(run, key))
        title = usual.get(slider, dotted(path[:-1]) or "Run")
        chosen[key] = (slider if limits is None else _within(slider, shape, limits), title)
    return dict(chosen.values())


def _locate(run: Run, key: str) -> tuple[KeyPath, Shape]:
    """Where a slider's setting is, and what it takes."""
    if key == REPLICATE:
        return (key,), Shape(Whole(0, MOST_RUNS), description="The same settings with other random draws")
    finder = Layer(shape_of(type(run.settings)))
    if not (found := finder.locate(key, Place("sliders"), (), finder.shape)):
        raise ConfigError(*finder.problems)
    return found


def value_in(run: Run, key: str) -> Any:
    """None if it isn't set."""
    if key == REPLICATE:
        return run.replicate
    value: Any = run.settings
    for step in shape_of(type(run.settings)).stored_at(_locate(run, key)[0]):
        if isinstance(step, int):
            value = value[step] if step < len(value or ()) else None
        else:
            value = value.get(step) if isinstance(value, dict) else getattr(value, step, None)
    return value


def _from_schema(key: str, shape: Shape, start: Any) -> Slider:
    slider = Slider(key, key.rpartition(".")[2].replace("_", " ").capitalize())
    if isinstance(kind := shape.kind, Choice):
        return slider
    if not isinstance(kind, Number):
        raise ConfigError(f"sliders: {key} can't have a slider, since it takes {shape.allowed}")
    if kind.high - kind.low <= 12:
        return _within(slider, shape, (kind.low, kind.high))
    # Most settings allow far more than a slider could cover.
    reach = 3 * abs(start or 0) or (10 if isinstance(kind, Whole) else 1)
    return _within(slider, shape, (max(kind.low, -reach), min(kind.high, max(reach, 2 * kind.low))))


def _within(slider: Slider, shape: Shape, limits: Sequence[float]) -> Slider:
    kind, where = shape.kind, f"sliders: {slider.key}"
    if not isinstance(kind, Number):
        raise ConfigError(f"{where} is not a number, so it takes no range")
    if not isinstance(limits, list | tuple) or len(limits) not in (2, 3):
        raise ConfigError(f"{where} takes (low, high) or (low, high, step), not {limits!r}")
    low, high = (kind.argument(where, limit) for limit in limits[:2])
    if low >= high:
        raise ConfigError(f"{where} should run from low to high, not from {low:g} to {high:g}")
    step = type(kind)(0, high - low).argument(f"{where}'s step", limits[2]) if limits[2:] else 0
    step = step or 10.0 ** floor(log10((high - low) / 20))
    return replace(slider, low=low, high=high, step=max(1, round(step)) if isinstance(kind, Whole) else step)


class Control:
    """Calls `move` with the key and the new value, or `refuse` with what is wrong with a typed one."""

    def __init__(
        self, slider: Slider, run: Run, move: Callable[[str, Any], None], refuse: Callable[[str], None]
    ) -> None:
        self.slider, self._move, self._refuse = slider, move, refuse
        shape = _locate(run, slider.key)[1]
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
