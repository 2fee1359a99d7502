"""YAML and Python data as one tree that remembers where each value was written.

YAML scalars stay text here. Only the setting that receives one knows whether `no` is a name or
`010` a number, so YAML's own guesses are never used.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NoReturn, TypeGuard

import yaml

from evosim.config.errors import ConfigError, Place, Problem

DEEPEST_NESTING = 32
MOST_VALUES = 500_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
_PLAIN_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "seq", "map")
}
_SPACED_NUMBERS = re.compile(r"\[ *((?:-?\d+(?:,\d+)?[,;] +)+-?\d+(?:,\d+)?) *\]")
_TOO_DEEP = f"is nested more than {DEEPEST_NESTING} levels deep"


@dataclass(frozen=True)
class Node:
    """A scalar `value`, a list of `items` or a map of `entries`, in which a key may repeat."""

    place: Place
    value: Any = None
    items: tuple[Node, ...] | None = None
    entries: tuple[tuple[str, Node], ...] | None = None
    #: Brought into its map by `<<`, so the map's own keys win over it.
    inherited: bool = False

    @property
    def is_scalar(self) -> bool:
        return self.items is None and self.entries is None

    @property
    def is_empty(self) -> bool:
        return self.is_scalar and self.value is None

    def describe(self) -> str:
        if self.is_scalar:
            return "nothing" if self.value is None else repr(self.value)
        return "a map" if self.items is None else "a list"


def is_map(data: Any) -> TypeGuard[Mapping[str, Any]]:
    """A mapping, or a pandas Series whose index is names."""
    series = hasattr(data, "tolist") and hasattr(data, "keys")
    return isinstance(data, Mapping) or (series and all(isinstance(key, str) for key in data.keys()))  # noqa: SIM118


def from_python(data: Any, place: Place, depth: int = 0) -> Node:
    if isinstance(data, Node):
        return data
    if depth > DEEPEST_NESTING:
        raise ConfigError(Problem(_TOO_DEEP, place=place))
    if hasattr(data, "tolist") and is_map(data):
        # A pandas Series with named values serves as a list or as a map, whichever its setting takes.
        items = from_python([value for _, value in data.items()], place, depth).items or ()
        return Node(place, items=items, entries=tuple(zip(data.keys(), items, strict=True)))
    if hasattr(data, "tolist"):
        data = data.tolist()
    if isinstance(data, Mapping):
        return Node(place, entries=tuple((str(k), from_python(v, place, depth + 1)) for k, v in data.items()))
    if isinstance(data, list | tuple | range):
        return Node(place, items=tuple(from_python(item, place, depth + 1) for item in data))
    return Node(place, data)


def from_yaml(text: str, place: Place, *, numbered: bool = True) -> Node:
    """Read one YAML document. `numbered=False` leaves line numbers out, for command-line values."""
    lines = [_plain_spaces(line).rstrip() for line in text.split("\n")]
    composer = _Composer(place, numbered, lines)
    try:
        return composer.document(yaml.parse("\n".join(lines) + "\n", Loader=_LOADER))
    except yaml.MarkedYAMLError as error:
        composer.fail(*_explain(error, lines if numbered else []))
    except (yaml.YAMLError, UnicodeError) as error:
        composer.fail(f"is not valid YAML: {str(error).splitlines()[0]}", None)


def _plain_spaces(line: str) -> str:
    """Text pasted from a web page indents and separates with no-break spaces."""
    if line.lstrip().startswith("#"):
        return line.replace("\t", " ").replace("\xa0", " ")
    return re.sub(r"(^|[:,-])[ \xa0]+|[ \xa0]+#", lambda match: match[0].replace("\xa0", " "), line)


def _explain(error: yaml.MarkedYAMLError, lines: list[str]) -> tuple[str, int | None]:
    marks = [mark.line for mark in (error.problem_mark, error.context_mark) if mark is not None]
    suspects = [(number + 1, lines[number]) for number in marks if number < len(lines)]
    for number, line in suspects:
        if re.match(r" *\t", line):
            return "is indented with a tab; YAML needs spaces", number
    earlier = [(number - 1, lines[number - 2]) for number, _ in suspects if number > 1]
    for number, line in suspects + earlier:
        if re.match(r"\s*[\w.]+(:[^\s:]|\s*=)", line):
            return "write `key: value`, with a colon and then a space", number
    opened = f" ({error.context} from line {marks[1] + 1})" if lines and len(marks) > 1 else ""
    return f"is not valid YAML: {error.problem}{opened}", marks[0] + 1 if marks else None


class _Composer:
    """Builds nodes from parser events, counting as it goes, so that a bomb is refused before it grows."""

    def __init__(self, place: Place, numbered: bool, lines: list[str]) -> None:
        self.place = place
        self.lines = lines
        self.numbered = numbered
        self.anchors: dict[str, tuple[Node, int]] = {}
        self.values = 0

    def at(self, line: int | None) -> Place:
        return replace(self.place, line=line) if self.numbered else self.place

    def fail(self, message: str, line: int | None) -> NoReturn:
        raise ConfigError(Problem(message, place=self.at(line))) from None

    def document(self, events: Iterator[Any]) -> Node:
        starts = (event for event in events if isinstance(event, yaml.DocumentStartEvent))
        documents = [self.node(next(events), events, 0) for _ in starts]
        filled = [node for node in documents if not node.is_empty]
        if len(filled) > 1:
            self.fail("holds a second YAML document; remove the `---` between them", filled[1].place.line)
        return filled[0] if filled else Node(self.place)

    def node(self, event: Any, events: Iterator[Any], depth: int) -> Node:
        line = event.start_mark.line + 1
        if depth > DEEPEST_NESTING:
            self.fail(_TOO_DEEP, line)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                self.fail(f"*{event.anchor} refers to no finished anchor above it", line)
            node, size = self.anchors[event.anchor]
            self.count(size, line)
            return node
        if event.tag not in _PLAIN_TAGS:
            self.fail(f"the tag {event.tag} is not allowed; write a plain value", line)
        before = self.values
        self.count(1, line)
        if isinstance(event, yaml.ScalarEvent):
            node = Node(self.at(line), None if not event.style and event.value in _NULLS else event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            items = [self.node(item, events, depth + 1) for item in _until_end(events)]
            if event.flow_style and (whole := self.numbers_with_commas(event.start_mark)):
                items = [Node(self.at(line), number) for number in whole]
            node = Node(self.at(line), items=tuple(items))
        else:
            node = Node(self.at(line), entries=self.entries(events, depth + 1))
        if event.anchor:
            self.anchors[event.anchor] = node, self.values - before
        return node

    def numbers_with_commas(self, start: Any) -> list[str]:
        """By its spacing, `[0,5, 1,5]` is two numbers. Kept whole, they are refused by their setting."""
        listed = _SPACED_NUMBERS.match("".join(self.lines[start.line : start.line + 1]), start.column)
        numbers = re.split(r"[,;] +", listed[1]) if listed else []
        return numbers if sum("," in number for number in numbers) > 1 else []

    def count(self, values: int, line: int) -> None:
        self.values += values
        if self.values > MOST_VALUES:
            self.fail(f"expands to more than {MOST_VALUES:,} values; check its aliases", line)

    def entries(self, events: Iterator[Any], depth: int) -> tuple[tuple[str, Node], ...]:
        own: list[tuple[str, Node]] = []
        merged: dict[str, Node] = {}
        for event in _until_end(events):
            key = self.node(event, events, depth)
            value = self.node(next(events), events, depth)
            if not key.is_scalar:
                self.fail(f"a key must be a name, not {key.describe()}", key.place.line)
            name = getattr(event, "value", key.value or "")
            if name == "<<" and not getattr(event, "style", None):
                for source in value.items or (value,):
                    if source.entries is None:
                        self.fail("`<<` takes a map or a list of maps", key.place.line)
                    merged = {k: replace(held, inherited=True) for k, held in source.entries} | merged
            elif own and value.is_empty and name.rstrip("%").isdigit() and _ends_in_digit(own[-1][1]):
                # YAML takes `{mean: 0,5}` for two keys. Put back together, it gets the right message.
                before, number = own.pop()
                own.append((before, replace(number, value=f"{number.value},{name}")))
            else:
                # Readers look for a mistake at its key, even when the value starts a line lower.
                own.append((name, replace(value, place=key.place)))
        overridden = {name for name, _ in own}
        return (*(entry for entry in merged.items() if entry[0] not in overridden), *own)


def _ends_in_digit(node: Node) -> bool:
    return node.is_scalar and str(node.value)[-1:].isdigit()


def _until_end(events: Iterator[Any]) -> Iterator[Any]:
    while not isinstance(event := next(events), yaml.CollectionEndEvent):
        yield event
