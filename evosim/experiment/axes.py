"""A sweep: its axes, each a list of values, a stepped range or a span, and the points that it visits."""

from __future__ import annotations

import math
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, NoReturn

import numpy as np
import yaml

from evosim.config.errors import ConfigError, Place, Problem, unknown
from evosim.config.kinds import Choice, Flag, Number, Whole, exact_number
from evosim.config.layers import KeyPath, Layer, dotted
from evosim.config.nodes import Node
from evosim.config.resolve import as_written
from evosim.config.schema import Conflict, Settings, Shape, label, setting, to_plain
from evosim.config.sources import read_typed

_RANGE_KEYS = ("from", "to", "step", "log")
DESIGNS = ("grid", "latin_hypercube", "sobol", "sensitivity")


@dataclass(frozen=True)
class Axis:
    root: Shape
    path: KeyPath
    place: Place
    #: As a config would give it: a list of values, or a map with `from`, `to`, and `step` or `log`.
    written: Any = ()

    @property
    def key(self) -> str:
        return dotted(self.path)

    @property
    def shape(self) -> Shape:
        return self.root.at(self.path)

    @property
    def column_type(self) -> str:
        kind, written = self.shape.kind, self.written
        values = written if isinstance(written, list) else (written["from"], written["to"])
        if isinstance(kind, Whole):
            largest = max(value or 0 for value in values)
            return "text" if largest >= 2**63 else "int?" if self.shape.optional else "int"
        if isinstance(kind, Flag):
            return "bool?" if None in values else "bool"
        return "float" if isinstance(kind, Number) else "text"

    @property
    def size(self) -> int:
        return len(self.written)

    def value(self, position: Any) -> Any:
        """The setting's value at a grid index, or at a sampled fraction of a span."""
        return self.written[position]

    def layer(self, position: Any) -> Layer:
        return Layer(self.root, {self.path: self.value(position)}, {self.path: self.place})

    def stored(self, position: Any) -> Any:
        """What this axis's column holds."""
        value = self.value(position)
        return as_text(value) if value is not None and self.column_type == "text" else value

    def refuse(self, message: str) -> NoReturn:
        raise ConfigError(Problem(message, self.key, self.place))


class GridAxis(Axis):
    """It has `size` values, each of which a grid visits."""


@dataclass(frozen=True, kw_only=True)
class Stepped(GridAxis):
    """Decimal arithmetic, so that 0 to 0.3 by 0.1 ends on 0.3 exactly."""

    start: Decimal
    step: Decimal

    @property
    def size(self) -> int:
        return int((exact_number(self.written["to"]) - self.start) / self.step) + 1

    def value(self, position: int) -> Any:
        kind: Any = self.shape.kind
        return kind.convert(self.start + position * self.step)


@dataclass(frozen=True, kw_only=True)
class Span(Axis):
    low: float
    high: float
    log: bool
    #: On a grid it would have its two ends.
    size = 2

    def value(self, position: float) -> Any:
        whole = isinstance(self.shape.kind, Whole)
        # A count's span ends one past its top, so that the top gets its fair share.
        low, high = self.low, self.high + whole
        number = low * (high / low) ** position if self.log else low + (high - low) * position
        return min(max(math.floor(number) if whole else float(number), self.low), self.high)


def as_text(value: Any) -> str:
    plain = to_plain(value, label)
    if isinstance(plain, list | dict):
        return yaml.safe_dump(plain, default_flow_style=True, allow_unicode=True, width=2**30).strip()
    return str(plain).lower() if isinstance(plain, bool) else str(plain)


def axis_nodes(finder: Layer, node: Node, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Node]]:
    """The axes under `vary`, whose keys may be nested or dotted. Unknown keys go to `finder.problems`."""
    for key, child in node.entries or ():
        if found := finder.locate(key, child.place, path, finder.shape.at(path)):
            if (
                found[1].kind is None
                and child.entries
                and not (child.items and found[1].is_list)
                and child.entries[0][0] not in _RANGE_KEYS
            ):
                yield from axis_nodes(finder, child, found[0])
            else:
                yield found[0], child


def typed_axis(key: str, text: str, shape: Shape, place: Place) -> Node:
    """The values after `KEY=` on the command line, as they would stand in a config."""
    if isinstance(shape.kind, Number) and ":" in text and "{" not in text:
        return Node(place, text)
    node = read_typed(f"[{text}]", key, place)
    only = node.items[0] if node.items and len(node.items) == 1 else None
    if only is None or only.is_scalar:
        return node
    # Brackets round all the values are optional.
    lists_of_lists = only.items and all(item.items is not None for item in only.items)
    return only if shape.kind or lists_of_lists else node


def read_axis(root: Shape, path: KeyPath, node: Node, sampled: bool) -> Axis:
    axis = GridAxis(root, path, node.place)
    if axis.shape.section:
        axis.refuse(
            f"is a section. Vary one of its settings ({', '.join(axis.shape.fields)}), or use scenarios"
        )
    if axis.shape.key:
        axis.refuse(f"is a map. Vary one entry, as in {axis.key}.NAME, or use scenarios")
    if isinstance(axis.shape.kind, Number) and isinstance(node.value, str) and ":" in node.value:
        if node.value.count(":") > 2:
            axis.refuse(f"{node.value!r} should be FROM:TO:STEP")
        parts = (Node(node.place, part) for part in node.value.split(":"))
        node = Node(node.place, entries=tuple(zip(_RANGE_KEYS, parts, strict=False)))
    if node.entries is not None and node.items is None:
        return _read_range(axis, node, sampled)
    if sampled:
        axis.refuse("a list of values needs the grid design; a sampled design takes {from: ..., to: ...}")
    if isinstance(axis.shape.kind, Number | Choice | Flag) and "," in str(node.value):
        axis.refuse(
            f"{node.value!r} isn't a list. Write the values in brackets, as in [5000, 10000], "
            "with no commas inside a number"
        )
    items = node.items if node.items is not None else () if node.value in (None, "") else (node,)
    return replace(axis, written=_read_values(axis, items))


def _read_values(axis: Axis, items: tuple[Node, ...]) -> list[Any]:
    if not items:
        axis.refuse("has no values; give a list, or {from: ..., to: ..., step: ...}")
    for before, after in pairwise(str(item.value) for item in items):
        if re.fullmatch(r"-?[1-9]\d{0,2}", before) and re.fullmatch(r"0\d\d", after):
            axis.refuse(f"commas separate values, so {before},{after} is two of them; write {before}{after}")
    layers = [Layer(axis.root) for _ in items]
    for layer, item in zip(layers, items, strict=True):
        layer.add(axis.path, axis.shape, item)
        if not layer.values and not layer.problems:
            layer.complain(axis.path, item.place, f"expected {axis.shape.allowed}, but found nothing")
    if problems := [problem for layer in layers for problem in layer.problems]:
        raise ConfigError(*problems)
    values = [as_written(layer)[axis.key] for layer in layers]
    for text, times in Counter(map(as_text, values)).items():
        if times > 1:
            axis.refuse(f"has the value {text} twice")
    return values


def _read_range(axis: Axis, node: Node, sampled: bool) -> Axis:
    kind = axis.shape.kind
    if not isinstance(kind, Number):
        axis.refuse("isn't a number, so it can't take a range; give a list of values on a grid")
    given = _range_parts(axis, node, sampled)
    try:
        low, high = kind.parse(given["from"]), kind.parse(given["to"])
        log = Flag().parse(given.get("log", False))
        step = exact_number(given.get("step", 1))
    except ValueError as error:
        axis.refuse(str(error))
    ends = {"from": low, "to": high}
    if sampled:
        if low >= high or (log and low <= 0):
            axis.refuse(f"needs {'0 < ' if log else ''}from < to, but goes from {low} to {high}")
        return Span(axis.root, axis.path, axis.place, ends | {"log": log}, low=low, high=high, log=log)
    start, stop = exact_number(low), exact_number(high)
    if float(step) == 0 or (stop - start) * step < 0:
        axis.refuse(f"a step of {step} never gets from {low} to {high}")
    if isinstance(kind, Whole) and step != step.to_integral_value():
        axis.refuse(f"takes whole numbers, so its step can't be {step}")
    written = ends | {"step": kind.convert(step)}
    return Stepped(axis.root, axis.path, axis.place, written, start=start, step=step)


def _range_parts(axis: Axis, node: Node, sampled: bool) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for key, child in node.entries or ():
        if key not in _RANGE_KEYS or key in given:
            axis.refuse(f"gives `{key}` twice" if key in given else unknown("key", key, _RANGE_KEYS))
        given[key] = child.value if child.is_scalar else child.describe()
    if sampled and "step" in given:
        axis.refuse("a step needs the grid design; a sampled design takes `from`, `to` and `log`")
    if not sampled and "log" in given:
        axis.refuse("`log` needs a sampled design; on a grid, list the values")
    for key in _RANGE_KEYS[: 2 if sampled else 3]:
        if key not in given:
            axis.refuse(
                f"the range has no `{key}`; write {'FROM:TO' if sampled else 'FROM:TO:STEP'} or name each"
            )
    return given


class Design(Settings):
    design: Annotated[str, Choice(DESIGNS, "design")] = setting("grid", "How the points are chosen")
    samples: Annotated[int, Whole(1, 10**7)] | None = setting(
        None, "The size of a sampled design; `sensitivity` has samples × (axes + 2) points"
    )

    def conflicts(self) -> Iterator[Conflict]:
        keys, samples = ("samples", "design"), self.samples
        if self.design == "grid":
            if samples is not None:
                yield Conflict(keys, f"a grid takes none; choose one of {', '.join(DESIGNS[1:])}")
        elif samples is None:
            yield Conflict(keys, f"is missing; the {self.design} design needs it")
        elif self.design == "sensitivity" and (samples < 2 or samples.bit_count() > 1):
            yield Conflict(keys, f"must be a power of two from 2 up, such as {2 ** samples.bit_length()}")

    def cautions(self) -> Iterator[str]:
        if self.design == "sobol" and (self.samples or 0).bit_count() != 1:
            yield "sweep.samples: a Sobol sequence is evenly spread only at a power of two"


@dataclass(frozen=True)
class Sweep:
    """A design over axes. Without axes it has one point."""

    design: Design
    axes: tuple[Axis, ...]
    seed: int
    #: Whether it visits only the corners of its spans, which is where mistakes show.
    corners: bool = False

    @cached_property
    def size(self) -> int:
        if self.design.samples is None:
            return math.prod(self._grid_sizes)
        return self.design.samples * (len(self.axes) + 2 if self.design.design == "sensitivity" else 1)

    def positions(self, point: int) -> list[tuple[Axis, Any]]:
        """Each axis, and where the point lies on it. On a grid the last axis changes fastest."""
        if self.design.samples is not None and not self.corners:
            return list(zip(self.axes, self._fractions[point].tolist(), strict=True))
        positions = []
        for axis, size in zip(self.axes[::-1], self._grid_sizes[::-1], strict=True):
            point, position = divmod(point, size)
            positions.append((axis, position))
        return positions[::-1]

    @cached_property
    def _grid_sizes(self) -> list[int]:
        return [axis.size for axis in self.axes]

    @cached_property
    def _fractions(self) -> Any:
        from scipy.stats import qmc

        dimensions, samples, rng = len(self.axes), self.design.samples, np.random.default_rng(self.seed)
        if self.design.design == "latin_hypercube":
            return qmc.LatinHypercube(dimensions, rng=rng).random(samples)
        if self.design.design == "sobol":
            # `Design.cautions` has said the same in the user's terms.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                return qmc.Sobol(dimensions, rng=rng).random(samples)
        # Saltelli's scheme: the samples A, the samples B, then A with each axis in turn taken from B.
        a, b = np.hsplit(qmc.Sobol(2 * dimensions, rng=rng).random(samples), 2)
        return np.vstack([a, b, *(np.where(np.arange(dimensions) == i, b, a) for i in range(dimensions))])
