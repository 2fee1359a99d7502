"""An experiment as a config again: as it was written, or with every setting spelt out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from evosim.config.layers import KeyPath, Layer, overlaps
from evosim.config.resolve import as_written, merge, superseded_in
from evosim.config.schema import leaves_of, to_plain
from evosim.experiment.plan import Plan


def written_config(plan: Plan) -> dict[str, Any]:
    """With its overrides and axes folded in."""
    return _config(plan, plan.definition.base, plan.definition.scenarios)


def full_config(plan: Plan) -> dict[str, Any]:
    """The same runs, whatever the defaults. What all scenarios share stands once, at the top."""
    definition, shape = plan.definition, plan.definition.base[0].shape
    swept = [shape.home(axis.path) for axis in plan.sweep.axes]
    values = [_fixed_values(plan, number, swept) for number in range(len(plan.scenarios))]
    shared = {
        path: value for path, value in values[0].items() if all(one.get(path, ...) == value for one in values)
    }
    scenarios = {}
    for (name, written), fixed in zip(definition.scenarios.items(), values, strict=True):
        own = {
            path: value
            for path, value in fixed.items()
            if (path not in shared or any(overlaps(path, other) for other in written.values))
            and not any(overlaps(path, axis) for axis in swept)
        }
        scenarios[name] = written.under(Layer(shape, own))
    # First too, so that the keys come in the model's order.
    top = Layer(shape, shared)
    return _config(plan, [top, *definition.base, top], scenarios)


def _fixed_values(plan: Plan, scenario: int, swept: Sequence[KeyPath]) -> dict[KeyPath, Any]:
    """Those that have an effect, and that neither are an axis nor follow from one, as `rounds` can."""
    settings, _ = plan.planned_case(scenario * plan.sweep.size)
    idle = superseded_in(settings)

    def is_fixed(path: KeyPath) -> bool:
        if inside := [axis for axis in swept if overlaps(path, axis)]:
            # A list stays if an axis moves only a part of it.
            return all(len(axis) > len(path) for axis in inside)
        return path not in plan.varying and path not in idle

    values = leaves_of(to_plain(settings, lambda held: held))
    return {path: value for path, value in values.items() if is_fixed(path)}


def _config(plan: Plan, base: Sequence[Layer], scenarios: Mapping[str, Layer]) -> dict[str, Any]:
    definition, sweep = plan.definition, plan.sweep
    config: dict[str, Any] = {"name": definition.name, "model": plan.model.name, "seed": definition.seed}
    config |= {"replicates": definition.replicates, **merge(base, [])}
    config["scenarios"] = {name: as_written(layer) for name, layer in scenarios.items()}
    if sweep.axes:
        vary = {axis.key: axis.written() for axis in sweep.axes}
        config["sweep"] = {**sweep.design.model_dump(exclude_none=True), "vary": vary}
    return config
