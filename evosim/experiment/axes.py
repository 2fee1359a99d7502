"""The axes of a sweep: one setting each, with a list of values, a stepped range or a span to sample."""

from __future__ import annotations

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any, NoReturn

import yaml

from evosim.config.errors import ConfigError, Place, Problem, unknown
from evosim.config.kinds import Choice, Flag, Number, Whole, exact_number
from evosim.config.layers import KeyPath, Layer, dotted
from evosim.config.nodes import Node
from evosim.config.resolve import as_written
from evosim.config.schema import Shape, label, to_plain
from evosim.config.sources import read_typed

_RANGE_KEYS = ("from", "to", "step", "log")


@dataclass(frozen=True)
class Axis(ABC):
    root: Shape
    path: KeyPath
    place: Place

    @property
    def key(self) -> str:
        return dotted(self.path)

    @property
    def shape(self) -> Shape:
        return self.root.at(self.path)

    @property
    def column_type(self) -> str:
        kind = self.shape.kind
        if isinstance(kind, Whole):
            return "text" if self.largest >= 2**63 else "int?" if self.shape.optional else "int"
        if isinstance(kind, Flag):
            return "bool?" if isinstance(self, Listed) and None in self.values else "bool"
        return "float" if isinstance(kind, Number) else "text"

    @property
    @abstractmethod
    def largest(self) -> float: ...

    @abstractmethod
    def value(self, position: Any) -> Any:
        """The setting's value at a grid index, or at a sampled fraction of the span."""

    @abstractmethod
    def written(self) -> Any:
        """The axis as a config would give it."""

    def layer(self, position: Any) -> Layer:
        return Layer(self.root, {self.path: self.value(position)}, {self.path: self.place})

    def stored(self, position: Any) -> Any:
        """What this axis's column holds."""
        value = self.value(position)
        return as_text(value) if value is not None and self.column_type == "text" else value

    def refuse(self, message: str) -> NoReturn:
        raise ConfigError(Problem(message, self.key, self.place))


@dataclass(frozen=True)
class GridAxis(Axis):
    @property
    @abstractmethod
    def size(self) -> int: ...


@dataclass(frozen=True)
class Listed(GridAxis):
    values: tuple[Any, ...]

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def largest(self) -> float:
        return max(value or 0 for value in self.values)

    def value(self, position: int) -> Any:
        return self.values[position]

    def written(self) -> Any:
        return list(self.values)


@dataclass(frozen=True)
class Stepped(GridAxis):
    """Decimal arithmetic, so that 0 to 0.3 by 0.1 ends on 0.3 exactly."""

    start: Decimal
    stop: Decimal
    step: Decimal

    @property
    def size(self) -> int:
        return int((self.stop - self.start) / self.step) + 1

    @property
    def largest(self) -> float:
        return float(max(self.start, self.stop))

    def value(self, position: int) -> Any:
        return self._typed(self.start + position * self.step)

    def written(self) -> Any:
        return {"from": self._typed(self.start), "to": self._typed(self.stop), "step": self._typed(self.step)}

    def _typed(self, number: Decimal) -> float:
        return int(number) if isinstance(self.shape.kind, Whole) else float(number) + 0.0


@dataclass(frozen=True)
class Span(Axis):
    low: float
    high: float
    log: bool

    @property
    def largest(self) -> float:
        return self.high

    def value(self, position: float) -> Any:
        whole = isinstance(self.shape.kind, Whole)
        # A count's span ends one past its top, so that the top gets its fair share.
        low, high = self.low, self.high + whole
        number = low * (high / low) ** position if self.log else low + (high - low) * position
        return min(max(math.floor(number) if whole else float(number), self.low), self.high)

    def written(self) -> Any:
        return {"from": self.low, "to": self.high, "log": self.log}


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
    axis = Listed(root, path, node.place, ())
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
    return Listed(root, path, node.place, _read_values(axis, items))


def _read_values(axis: Axis, items: tuple[Node, ...]) -> tuple[Any, ...]:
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
    values = tuple(as_written(layer)[axis.key] for layer in layers)
    seen: set[str] = set()
    for text in map(as_text, values):
        if text in seen:
            axis.refuse(f"has the value {text} twice")
        seen.add(text)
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
    if sampled:
        if low >= high or (log and low <= 0):
            axis.refuse(f"needs {'0 < ' if log else ''}from < to, but goes from {low} to {high}")
        return Span(axis.root, axis.path, axis.place, low, high, log)
    start, stop = exact_number(low), exact_number(high)
    if float(step) == 0 or (stop - start) * step < 0:
        axis.refuse(f"a step of {step} never gets from {low} to {high}")
    if isinstance(kind, Whole) and step != step.to_integral_value():
        axis.refuse(f"takes whole numbers, so its step can't be {step}")
    return Stepped(axis.root, axis.path, axis.place, start, stop, step)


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
