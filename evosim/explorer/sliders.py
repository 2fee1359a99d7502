"""Which settings get a slider, with what name and range."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import floor, log10
from typing import Any

from evosim.api.run import Run
from evosim.config.errors import ConfigError, Place
from evosim.config.kinds import Choice, Number, Whole
from evosim.config.layers import KeyPath, Layer, dotted
from evosim.config.schema import Shape, shape_of
from evosim.experiment.definition import MOST_RUNS
from evosim.explorer.view import REPLICATE, Slider, View

#: Dotted keys, perhaps each with its (low, high) or (low, high, step).
Wanted = Sequence[str] | Mapping[str, Sequence[float] | None]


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
        path, shape = locate(run, str(written))
        key = dotted(path)
        slider = known.get(key) or _from_schema(key, shape, value_in(run, key))
        title = usual.get(slider, dotted(path[:-1]) or "Run")
        chosen[key] = (slider if limits is None else _within(slider, shape, limits), title)
    return dict(chosen.values())


def locate(run: Run, key: str) -> tuple[KeyPath, Shape]:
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
    for step in shape_of(type(value)).home(locate(run, key)[0]):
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
