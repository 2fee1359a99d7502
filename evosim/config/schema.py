"""Declaring settings. A setting's default, range and help text stand once, on its field."""

from __future__ import annotations

import types
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, wraps
from typing import Annotated, Any, ClassVar, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field

from evosim.config.files import InputFile
from evosim.config.kinds import Kind

REQUIRED: Any = ...
KeyPath = tuple[str | int, ...]

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Conflict:
    """Settings that are each allowed but don't go together.

    keys: their dotted keys within the section. The first is the one to blame.
    message: what is wrong, to follow that key's name.
    """

    keys: tuple[str, ...]
    message: str


class Settings(BaseModel):
    """A frozen section of settings.

    A field is a section, a `Kind`-annotated value, or a `tuple[X, ...]`, `dict[K, V]` or `X | None` of those.
    """

    #: For `memoised`. A slot, so that it is in no copy, comparison or pickle.
    __slots__ = ("_memoised",)

    model_config = ConfigDict(frozen=True, extra="forbid")
    #: What is said of a key that the section doesn't have.
    refusal: ClassVar[str] = "unknown key {!r}"
    #: Whether an entry of a map counts although nothing is written under its name.
    stands_alone: ClassVar[bool] = False
    #: For each setting whose default has changed, the one that it was released with. See `identity_of`.
    first_defaults: ClassVar[Mapping[str, Any]] = {}

    #: What may be written in place of the whole section, if anything. `spelt_out` reads it.
    short_form: ClassVar[str] = ""

    @classmethod
    def spelt_out(cls, name: str, node: Any) -> dict[str, object]:
        raise NotImplementedError

    @classmethod
    def stored_at(cls, path: KeyPath) -> KeyPath:
        """The key that holds the value, for a setting that can be written in two ways."""
        return path

    def conflicts(self) -> Iterator[Conflict]:
        """Rules that span settings, with keys relative to this section. May raise ConfigError for a file."""
        return iter(())

    def doubts(self) -> Iterator[Conflict]:
        """Likely mistakes in input files. They stop new work, but never the opening of what is stored."""
        return iter(())

    def cautions(self) -> Iterator[str]:
        """Settings that are allowed but give something other than they seem to."""
        return iter(())

    def readings(self) -> Iterator[str]:
        """How its files were read, a line for each."""
        return iter(())

    def superseded(self) -> Mapping[str, str]:
        """The settings that have no effect, each with the one that takes its place."""
        return {}


class Partial(Settings):
    """Holds only what was written in it. The rest is None as an attribute, and is left out elsewhere."""

    def __iter__(self) -> Any:
        return ((name, held) for name, held in self.__dict__.items() if held is not None)

    def written(self) -> dict[KeyPath, Any]:
        """Each value by its key. A map's entries come one by one, and a list comes whole."""
        return {path: value for path, value in leaves_of(self).items() if value != {}}


def memoised(derive: F) -> F:
    """What follows from settings is worked out once for all their replicates. No caller may change it."""

    @wraps(derive)
    def recall(settings: Any, *arguments: Any, **named: Any) -> Any:
        if (known := getattr(settings, "_memoised", None)) is None:
            object.__setattr__(settings, "_memoised", known := {})
        if (key := (derive, *arguments, *named.items())) not in known:
            known[key] = derive(settings, *arguments, **named)
        return known[key]

    return cast(F, recall)


def setting(default: Any, description: str) -> Any:
    """A field of a `Settings` class.

    default: its value if no config gives one, or `...` if one must.
    description: its help text, for messages, reports and `evosim init`.
    """
    return Field(default, description=description)


@dataclass(frozen=True)
class Shape:
    """What may be written at one key: a value of a `kind`, a `section`, or a list or map of `item`s."""

    kind: Kind | None = None
    section: type[Settings] | None = None
    fields: Mapping[str, Shape] = field(default_factory=dict)
    item: Shape | None = None
    key: Kind | None = None
    optional: bool = False
    default: Any = REQUIRED
    description: str = ""
    #: Keys that users put here by mistake, and what to tell them.
    misplaced: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_list(self) -> bool:
        return self.item is not None and self.key is None

    @property
    def allowed(self) -> str:
        if self.kind:
            return self.kind.allowed
        if self.item is None:
            short = f"{self.section.short_form} or " if self.section and self.section.short_form else ""
            return f"{short}a map with {', '.join(self.fields)}"
        if self.key:
            return f"a map from {self.key.allowed} to {self.item.allowed}"
        return f"a list, each {self.item.allowed}"

    def at(self, path: Iterable[str | int]) -> Shape:
        shape = self
        for step in path:
            shape = shape.item or shape.fields[str(step)]
        return shape

    def stored_at(self, path: KeyPath) -> KeyPath:
        return self.section.stored_at(path) if self.section else path

    def leaves(self, prefix: str = "") -> Iterator[tuple[str, Shape]]:
        """Every setting under this section, by dotted key."""
        for name, shape in self.fields.items():
            if shape.section:
                yield from shape.leaves(f"{prefix}{name}.")
            else:
                yield prefix + name, shape


@cache
def shape_of(section: type[Settings]) -> Shape:
    fields = {
        name: replace(
            _shape(info.rebuild_annotation()),
            default=REQUIRED if info.is_required() else info.get_default(call_default_factory=True),
            description=info.description or "",
        )
        for name, info in section.model_fields.items()
    }
    return Shape(section=section, fields=fields)


def _shape(annotation: Any) -> Shape:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        kinds = [note for note in arguments[1:] if isinstance(note, Kind)]
        return Shape(kind=kinds[0]) if kinds else _shape(arguments[0])
    if origin in (typing.Union, types.UnionType):
        (present,) = (argument for argument in arguments if argument is not types.NoneType)
        return replace(_shape(present), optional=True)
    if origin is tuple:
        return Shape(item=_shape(arguments[0]))
    if origin is dict:
        return Shape(key=_shape(arguments[0]).kind, item=_shape(arguments[1]))
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        return shape_of(annotation)
    raise TypeError(f"a setting of type {annotation} needs a Kind in its annotation")


def to_plain(value: Any, other: Callable[[Any], Any], *, defaults: bool = True) -> Any:
    """Settings as nested dicts and lists. `other` spells what JSON can't hold, such as an InputFile."""
    if isinstance(value, Settings):
        fields = shape_of(type(value)).fields
        value = {name: held for name, held in value if defaults or held != fields[name].default}
    if isinstance(value, dict):
        return {key: to_plain(held, other, defaults=defaults) for key, held in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(held, other, defaults=defaults) for held in value]
    return value if value is None or isinstance(value, str | int | float) else other(value)


def leaves_of(plain: Any, path: KeyPath = ()) -> dict[KeyPath, Any]:
    """Nested dicts as one, by path. A list or an empty dict is one value."""
    plain = dict(plain) if isinstance(plain, Partial) else plain
    if not isinstance(plain, dict) or (path and not plain):
        return {path: plain}
    return {at: leaf for key, held in plain.items() for at, leaf in leaves_of(held, (*path, key)).items()}


def value_at(holder: Any, path: Iterable[str | int]) -> Any:
    for name in path:
        # A trait that a map of points doesn't name has none.
        holder = holder.get(name, 0.0) if isinstance(holder, dict) else getattr(holder, str(name))
    return holder


def with_values(holder: Any, values: Mapping[KeyPath, Any]) -> Any:
    """A copy with these values, unchecked."""
    if not values or () in values:
        return values.get((), holder)
    update = {
        str(name): with_values(value_at(holder, [name]), {p[1:]: values[p] for p in values if p[0] == name})
        for name in {path[0] for path in values}
    }
    return holder | update if isinstance(holder, dict) else holder.model_copy(update=update)


def identity_of(value: Any) -> Any:
    """Settings as plain data for a digest: how they differ from the defaults that they were released with.

    So the same values keep their digest when a later release changes a default or adds a setting.
    """
    if isinstance(value, Settings):
        first = _as_released(type(value))
        value = {name: held for name, held in value if held != first[name]}
    if isinstance(value, dict):
        return {key: identity_of(held) for key, held in value.items()}
    if isinstance(value, list | tuple):
        return [identity_of(held) for held in value]
    return to_plain(value, fingerprint)


@cache
def _as_released(section: type[Settings]) -> dict[str, Any]:
    defaults = {name: shape.default for name, shape in shape_of(section).fields.items()}
    for name, part in defaults.items():
        if isinstance(part, Settings):
            released = _as_released(type(part)).items()
            update = {key: value for key, value in released if key not in part.model_fields_set}
            defaults[name] = part.model_copy(update=update)
    return defaults | dict(section.first_defaults)


def label(value: Any) -> str:
    """How a file or a Python object in the settings is shown."""
    return value.name if isinstance(value, InputFile) else str(value)


def fingerprint(value: Any) -> str:
    """What decides whether a file or a Python object in the settings has changed: its `digest`."""
    return str(value.digest)
