"""A digest of a user's function or object, which changes when its code or parameters do.

A pickle won't serve: it holds only the name of a function from a module, and with one from a notebook it
holds a file name and line numbers that differ each time. Stored experiments bear these digests too.
"""

import functools
import hashlib
import re
import sys
import sysconfig
import types
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
# What Python, abc and pickling add to a class, and its prose.
_BOOKKEEPING = {"_abc_impl", "__slotnames__", "__doc__", "__module__", "__firstlineno__"}
_DEEPEST = 200


class Fingerprint(str):
    """Names an experiment, so its recipe can't change. It knows a module by name only."""

    #: A digest that also follows the code into the user's modules. None if the code decides for itself.
    thorough: str | None = None


def digest_of(name: str, code: Any) -> Fingerprint:
    """An object that has a `digest` decides for itself."""
    fingerprint = Fingerprint(_Walk().digest((name, getattr(code, "digest", code))))
    if not hasattr(code, "digest"):
        fingerprint.thorough = _Walk(thorough=True).digest(code)
    return fingerprint


def quoted_globals(code: Any) -> list[tuple[types.FunctionType, dict[str, Any]]]:
    """The globals that its functions name in text, as pandas allows in `query("round > @CUT")`."""
    walk = _Walk(thorough=True)
    walk.digest(code)
    return walk.quoted


class _Walk:
    """Goes through a value and all that it refers to."""

    def __init__(self, thorough: bool = False) -> None:
        self.thorough = thorough
        self.quoted: list[tuple[types.FunctionType, dict[str, Any]]] = []
        self.seen: dict[int, Any] = {}

    def digest(self, value: Any) -> str:
        return hashlib.sha256("\0".join(self._parts(value, ())).encode(errors="replace")).hexdigest()

    def _parts(self, value: Any, within: tuple[int, ...]) -> Iterator[str]:
        """A value's content as text, free of addresses, line numbers and the order of sets."""
        if value is None or isinstance(value, str | bytes | int | float | complex | types.EllipsisType):
            yield repr(value)
        elif id(value) in within:
            yield "itself"
        elif isinstance(value, types.ModuleType):
            yield value.__name__
        elif isinstance(value, set | frozenset):
            yield from sorted("\0".join(self._parts(item, (*within, id(value)))) for item in value)
        else:
            yield f"{type(value).__name__}("
            for item in self._thorough_contents(value, len(within)) if self.thorough else _contents(value):
                yield from self._parts(item, (*within, id(value)))
            yield ")"

    def _thorough_contents(self, value: Any, depth: int) -> list[Any]:
        """A module may hold anything, so this passes over what won't be looked into, or was seen before."""
        if id(value) in self.seen or depth > _DEEPEST:
            return []
        self.seen[id(value)] = value
        try:
            own = isinstance(value, types.FunctionType) and not _is_library(value.__module__)
            return _contents(value) + (self._beyond(value) if own else [])
        except Exception:
            return []

    def _beyond(self, value: types.FunctionType) -> list[Any]:
        """What a function takes from the user's modules, and the globals that it names in text."""
        constants = [constant for block in _blocks(value.__code__) for constant in block.co_consts]
        near = [*_used_globals(value).values(), *_closed_over(value), *(value.__defaults__ or ())]
        texts = [text for text in (*constants, *near) if isinstance(text, str)]
        if quoted := _held_in(value.__globals__, re.findall(r"@(\w+)", " ".join(texts))):
            self.quoted.append((value, quoted))
        found, seen = [*near, *quoted.values()], set()
        # It grows meanwhile, so that `package.module.function` is reached too.
        for held in found:
            if isinstance(held, types.ModuleType) and held not in seen and not _is_library(held.__name__):
                seen.add(held)
                found += _held_in(vars(held), _names(value)).values()
        return found[len(near) :]


def _contents(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, type | types.FunctionType) and _is_library(value.__module__):
        return [value.__module__, value.__qualname__]
    if isinstance(value, type):
        members = {name: held for name, held in vars(value).items() if name not in _BOOKKEEPING}
        own = {name: held for name, held in members.items() if callable(held) or not name.startswith("__")}
        return [value.__bases__, sorted(own.items())]
    if isinstance(value, types.FunctionType):
        defaults = [value.__defaults__, value.__kwdefaults__]
        return [value.__code__, *defaults, _closed_over(value), _used_globals(value)]
    if isinstance(value, types.CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, functools.cached_property):
        return [value.func]
    if hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    try:
        recipe = value.__reduce_ex__(2)
    except TypeError:  # Such as an open file or a lock, which holds no parameter.
        return []
    if isinstance(recipe, str):
        return [recipe]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _blocks(code: types.CodeType) -> Iterator[types.CodeType]:
    """It, and the code of all that it defines."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _blocks(constant)


def _names(function: types.FunctionType) -> list[str]:
    return [name for block in _blocks(function.__code__) for name in block.co_names]


def _closed_over(function: types.FunctionType) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or ()]


def _used_globals(function: types.FunctionType) -> dict[str, Any]:
    return _held_in(function.__globals__, _names(function))


def _held_in(namespace: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: namespace[name] for name in names if name in namespace}


def _is_library(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package == "evosim" or package in sys.stdlib_module_names or file.startswith(_LIBRARIES)
