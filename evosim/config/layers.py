"""One layer of settings (a file, the flags, a scenario), read against the schema."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from evosim.config.errors import Place, Problem, nearest, suggestion
from evosim.config.nodes import Node, from_python
from evosim.config.schema import KeyPath, Settings, Shape, shape_of


def dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


def overlaps(one: KeyPath, other: KeyPath) -> bool:
    """Whether two paths are the same key, or one lies inside the other."""
    return one[: len(other)] == other[: len(one)]


def given_twice(first: Place) -> str:
    return f"is given twice{f' (first on line {first.line})' if first.line else ''}; keep one"


@dataclass
class Layer:
    """Typed values by key, in the order to apply them. A list comes before its items.

    Reading never stops at a mistake: it is added to `problems` and its key to `broken`.
    """

    shape: Shape
    values: dict[KeyPath, Any] = field(default_factory=dict)
    places: dict[KeyPath, Place] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    broken: list[KeyPath] = field(default_factory=list)
    _first_places: dict[KeyPath, Place] = field(default_factory=dict)

    @classmethod
    def read(cls, section: type[Settings] | Shape, *nodes: Node) -> Layer:
        layer = cls(section if isinstance(section, Shape) else shape_of(section))
        for node in nodes:
            layer.add((), layer.shape, node)
        return layer

    def sets(self, path: KeyPath) -> bool:
        """Whether this layer gives a value at `path` or inside it."""
        stored = self.shape.stored_at(path)
        return any(self.shape.stored_at(written)[: len(path)] == stored for written in self.values)

    def under(self, top: Layer) -> Layer:
        """One layer with the effect of this one and then `top`."""
        lasting = {
            path: value
            for path, value in self.values.items()
            if not any(top.values.get(path[:length], {}) != {} for length in range(1, len(path) + 1))
        }
        problems, broken = self.problems + top.problems, self.broken + top.broken
        return Layer(self.shape, lasting | top.values, self.places | top.places, problems, broken)

    def complain(self, path: KeyPath, place: Place, message: str) -> None:
        self.problems.append(Problem(message, dotted(path), place))
        self.broken.append(path)

    def add(self, path: KeyPath, shape: Shape, node: Node) -> None:
        if shape.optional and node.is_scalar and str(node.value).lower() == "none":
            self._put(path, None, node.place)
        elif shape.kind is not None:
            self._add_value(path, shape, node)
        elif shape.section and shape.section.stands_alone and (node.is_empty or node.entries == ()):
            self.values[path], self.places[path] = {}, node.place
        elif node.is_empty:
            self.places.setdefault(path, node.place)
        elif shape.section and shape.section.short_form and node.entries is None:
            self._add_short_form(path, shape, node)
        elif shape.is_list:
            self._add_list(path, shape, node)
        elif node.entries is None:
            spacing = "; is a space missing after a colon?" if ":" in str(node.value) else ""
            self.complain(path, node.place, f"expected {shape.allowed}, but found {node.describe()}{spacing}")
        else:
            self._add_entries(path, shape, node)

    def locate(self, key: str, place: Place, path: KeyPath, shape: Shape) -> tuple[KeyPath, Shape] | None:
        """Follow a dotted key from `path`, whose shape is `shape`."""
        rest: str | None = key
        while rest is not None:
            # A map's own key may hold dots, as a column's name can.
            whole = shape.key is not None and shape.item is not None and shape.item.kind is not None
            name, dot, tail = (rest, "", "") if whole else rest.partition(".")
            try:
                step, shape = self._step(name.strip(), shape, path)
            except ValueError as error:
                self.complain((*path, rest), place, str(error))
                return None
            path, rest = (*path, step), tail if dot else None
        return path, shape

    def _step(self, name: str, shape: Shape, path: KeyPath) -> tuple[str | int, Shape]:
        if name in shape.misplaced:
            raise ValueError(shape.misplaced[name])
        if name in shape.fields:
            return name, shape.fields[name]
        if shape.section:
            raise ValueError(self._unknown_key(name, shape))
        if shape.item is None:
            raise ValueError(f"{dotted(path)} has no parts; it takes {shape.allowed}")
        if shape.key:
            return shape.key.parse(name), shape.item
        if not re.fullmatch(r"[0-9]{1,9}", name):
            raise ValueError(f"{dotted(path)} is a list: start each item with `- `, or number it from 0")
        return int(name), shape.item

    def _unknown_key(self, name: str, shape: Shape) -> str:
        assert shape.section is not None
        refusal = shape.section.refusal.format(name)
        message = f"{refusal}.{suggestion(name, shape.fields)} Allowed: {', '.join(shape.fields)}"
        elsewhere = [key for key, _ in self.shape.leaves() if key.rpartition(".")[2] == name]
        if elsewhere and nearest(name, shape.fields) is None and shape.section.refusal == Settings.refusal:
            return message.replace(" Allowed:", f" Did you mean {' or '.join(elsewhere)}? Allowed:", 1)
        return message

    def _add_entries(self, path: KeyPath, shape: Shape, node: Node) -> None:
        self.places.setdefault(path, node.place)
        seen: dict[KeyPath, Place] = {}
        for key, child in sorted(node.entries or (), key=lambda entry: entry[1].inherited):
            found = self.locate(key, child.place, path, shape)
            if found and child.inherited:
                self._inherit(*found, child)
            elif found and found[0] in seen:
                self.complain(found[0], child.place, given_twice(seen[found[0]]))
            elif found:
                seen[found[0]] = child.place
                self.add(*found, child)

    def _add_short_form(self, path: KeyPath, shape: Shape, node: Node) -> None:
        assert shape.section is not None
        try:
            entries = shape.section.spelt_out(str(path[-1]), node)
        except ValueError as error:
            self.complain(path, node.place, str(error))
            return
        # Like a list, it replaces all that earlier layers gave.
        self._put(path, None, node.place)
        self._add_entries(path, shape, from_python(entries, node.place))

    def _inherit(self, path: KeyPath, shape: Shape, node: Node) -> None:
        below = Layer(self.shape)
        below.add(path, shape, node)
        both = below.under(self)
        self.values, self.places = both.values, both.places
        self.problems, self.broken = both.problems, both.broken

    def _add_value(self, path: KeyPath, shape: Shape, node: Node) -> None:
        assert shape.kind is not None
        if node.is_empty:
            node = Node(node.place, shape.kind.when_empty)
        elif shape.kind.takes_lists and node.items is not None and all(item.is_scalar for item in node.items):
            node = Node(node.place, [item.value for item in node.items])
        if node.is_empty or not node.is_scalar:
            sweepable = node.items and "sweep" in self.shape.fields
            hint = ". To try each value, put the key under sweep.vary" if sweepable else ""
            self.complain(path, node.place, f"expected {shape.allowed}, but found {node.describe()}{hint}")
            return
        try:
            self._put(path, shape.kind.read(node.value, node.place), node.place)
        except ValueError as error:
            self.complain(path, node.place, str(error))

    def _add_list(self, path: KeyPath, shape: Shape, node: Node) -> None:
        assert shape.item is not None
        items = node.items
        if node.is_scalar and shape.item.kind and shape.item.kind.splits and isinstance(node.value, str):
            words = [word for word in re.split(r"[,;+|]", node.value) if word.strip() not in ("", "none")]
            items = tuple(Node(node.place, word) for word in words)
        if items is None:
            mend = "write it in [brackets]" if node.is_scalar else "start each item with `- `"
            found = f"but found {node.describe()}; {mend}"
            self.complain(path, node.place, f"expected {shape.allowed}, {found}")
            return
        self._put(path, [{} if shape.item.section else None for _ in items], node.place)
        for index, item in enumerate(items):
            self.add((*path, index), shape.item, item)

    def _put(self, path: KeyPath, value: Any, place: Place) -> None:
        if (stored := self.shape.stored_at(path)) in self.values or stored in self._first_places:
            self.complain(path, place, given_twice(self._first_places.get(stored) or self.places[stored]))
        else:
            self.values[path] = value
            self.places[path] = self._first_places[stored] = place
