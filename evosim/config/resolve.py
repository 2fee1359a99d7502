"""Laying layers over the defaults, later ones winning, to give checked settings."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from pydantic import ValidationError

from evosim.config.errors import ConfigError, Place, Problem, collecting
from evosim.config.layers import KeyPath, Layer, dotted, overlaps
from evosim.config.nodes import Node, from_python
from evosim.config.schema import REQUIRED, Settings, Shape, shape_of, to_plain

S = TypeVar("S", bound=Settings)


def read_settings(section: type[S], data: Node | Any, source: str | Place = "settings") -> S:
    """Checked settings from one node or mapping, with nested or dotted keys."""
    place = Place(source) if isinstance(source, str) else source
    return resolve(section, [Layer.read(section, from_python(data, place))])


def resolve(section: type[S], layers: Sequence[Layer], *, new: bool = False) -> S:
    """The settings that the layers give, or a ConfigError with all their mistakes and, if `new`, doubts."""
    problems = [problem for layer in layers for problem in layer.problems]
    broken = [path for layer in layers for path in layer.broken]

    def blame(paths: Sequence[KeyPath], message: str) -> None:
        # A rule about a value that couldn't be read would only repeat that mistake.
        if not any(overlaps(path, bad) for path in paths for bad in broken):
            problems.append(Problem(message, dotted(paths[0]), _place_of(paths, layers)))

    data = merge(layers, problems)
    while True:
        try:
            settings = section.model_validate(data)
            break
        except ValidationError as error:
            details = error.errors()
        for detail in details:
            message = detail["msg"].removeprefix("Value error, ")
            if detail["type"] == "missing":
                message = f"is missing. Allowed: {shape_of(section).at(detail['loc']).allowed}"
            blame([detail["loc"]], message)
        # The rest can still be searched for conflicts.
        spoilt = {_spoilt_part(detail["loc"], detail["type"] == "missing") for detail in details}
        if not sum(_remove(data, path) for path in spoilt):
            raise ConfigError(*problems)
        broken += spoilt
    for path, part in sections_in(settings):
        with collecting(problems):
            for conflict in part.conflicts():
                blame([path + _split(key) for key in conflict.keys], conflict.message)
    for path, part in sections_in(settings) if new and not problems else ():
        for doubt in part.doubts():
            blame([path + _split(key) for key in doubt.keys], doubt.message)
    if problems:
        raise ConfigError(*problems)
    return settings


def merge(layers: Sequence[Layer], problems: list[Problem]) -> dict[str, Any]:
    """What the layers set, as nested data. Maps merge and lists replace."""
    data: dict[str, Any] = {}
    for layer in layers:
        for path in sorted(layer.values, key=len):
            value, at = layer.values[path], layer.shape.stored_at(path)
            try:
                if at != path:
                    _assign(data, layer.shape, path[:-1], {})
                _assign(data, layer.shape, at, copy.deepcopy(value) if isinstance(value, list) else value)
            except IndexError as error:
                problems.append(Problem(str(error), dotted(path), layer.places[path]))
    return data


def as_written(layer: Layer) -> dict[str, Any]:
    """A layer's values by dotted key, with each list whole, so that reading them gives the layer again."""
    whole: dict[KeyPath, Any] = {}
    for path in sorted(layer.values, key=len):
        value = copy.deepcopy(held) if isinstance(held := layer.values[path], list) else held
        if outer := next((path[:n] for n in range(1, len(path)) if whole.get(path[:n])), None):
            _assign(whole[outer], layer.shape.at(outer), layer.shape.stored_at(path)[len(outer) :], value)
        else:
            whole[path] = value
    return {dotted(path): value for path, value in whole.items()}


def sections_in(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Settings]]:
    if isinstance(value, Settings):
        yield path, value
        for name, held in value.__dict__.items():
            if isinstance(held, Settings | tuple | dict):
                yield from sections_in(held, (*path, name))
    elif isinstance(value, tuple | dict):
        for step, held in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(held, Settings):
                yield from sections_in(held, (*path, step))


def superseded_in(settings: Settings) -> dict[KeyPath, KeyPath]:
    """Each setting that has no effect, with the one that takes its place."""
    return {
        (*path, idle): (*path, other)
        for path, part in sections_in(settings)
        for idle, other in part.superseded().items()
    }


def warnings_for(settings: Settings, layers: Sequence[Layer]) -> Iterator[str]:
    """`layers` are those that gave the settings, the config's own first."""
    yield from (warning for _, part in sections_in(settings) for warning in part.cautions())
    config, *later = layers
    for idle, other in superseded_in(settings).items():
        # To supersede a config's value from outside is no mistake, nor is a default from a template.
        usual = config.shape.at(idle).default
        beside = config.sets(other) and config.values.get(idle, usual) != usual
        if beside or any(layer.sets(idle) for layer in later):
            yield f"{dotted(idle)} has no effect while {dotted(other)} is set"


def _spoilt_part(path: KeyPath, missing: bool) -> KeyPath:
    """The whole list that holds a mistake, or the section that lacks a key."""
    index = next((n for n, step in enumerate(path) if isinstance(step, int)), None)
    return path[:index] if index is not None else path[:-1] if missing else path


def _remove(data: Any, path: KeyPath) -> bool:
    if not path or not isinstance(data, dict) or path[0] not in data:
        return False
    if path[1:]:
        return _remove(data[path[0]], path[1:])
    del data[path[0]]
    return True


def _assign(holder: Any, shape: Shape, path: KeyPath, value: Any) -> None:
    step, rest = path[0], path[1:]
    if isinstance(step, int) and step >= len(holder):
        raise IndexError(f"there is no item {step}: the list has {len(holder)}, counted from 0")
    if not rest:
        # An empty map only says that the entry is there.
        holder[step] = holder.get(step, {}) if isinstance(value, dict) and not value else value
        return
    inner = shape.item or shape.fields[str(step)]
    if (holder[step] if isinstance(step, int) else holder.get(step)) is None:
        holder[step] = _starting_value(inner)
    _assign(holder[step], inner, rest, value)


def _starting_value(shape: Shape) -> Any:
    if shape.default is REQUIRED or shape.default is None:
        return [] if shape.is_list else {}
    return to_plain(shape.default, lambda held: held, defaults=False)


def _split(key: str) -> KeyPath:
    return tuple(int(step) if step.isdigit() else step for step in key.split("."))


def _place_of(paths: Sequence[KeyPath], layers: Sequence[Layer]) -> Place | None:
    """Where the last layer to touch one of these keys did so, or else where their section starts."""
    for layer in reversed(layers):
        for path in paths:
            for written in layer.values:
                if written[: len(path)] == path:
                    return layer.places[written]
    parents = (paths[0][:length] for length in reversed(range(len(paths[0]))))
    return next((layer.places[p] for p in parents for layer in reversed(layers) if p in layer.places), None)
