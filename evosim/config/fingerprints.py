"""A digest of a user's function or object, which changes when its code or parameters do.

A pickle won't serve: it holds only the name of a function from a module, and with one from a notebook it
holds a file name and line numbers that differ each time. Stored experiments bear these digests too.
"""

from __future__ import annotations

import functools
import hashlib
import sys
import sysconfig
import types
from collections.abc import Iterator, Mapping
from typing import Any

_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
# What Python, abc and pickling add to a class, and its prose.
_BOOKKEEPING = {"_abc_impl", "__slotnames__", "__doc__", "__module__", "__firstlineno__"}


def digest_of(name: str, code: Any) -> str:
    """An object that has a `digest` decides for itself."""
    parts = _parts((name, getattr(code, "digest", code)), ())
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()


def _parts(value: Any, within: tuple[int, ...]) -> Iterator[str]:
    """A value's content as text, free of addresses, line numbers and the order of sets."""
    if value is None or isinstance(value, str | bytes | int | float | complex | types.EllipsisType):
        yield repr(value)
    elif id(value) in within:
        yield "itself"
    elif isinstance(value, types.ModuleType):
        yield value.__name__
    elif isinstance(value, set | frozenset):
        yield from sorted("\0".join(_parts(item, (*within, id(value)))) for item in value)
    else:
        yield f"{type(value).__name__}("
        for item in _contents(value):
            yield from _parts(item, (*within, id(value)))
        yield ")"


def _contents(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, type | types.FunctionType) and _is_library(value):
        return [value.__module__, value.__qualname__]
    if isinstance(value, type):
        members = {name: held for name, held in vars(value).items() if name not in _BOOKKEEPING}
        own = {name: held for name, held in members.items() if callable(held) or not name.startswith("__")}
        return [value.__bases__, sorted(own.items())]
    if isinstance(value, types.FunctionType):
        used = {name: value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__}
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, cells, used]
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


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)


def _is_library(value: Any) -> bool:
    package = (value.__module__ or "").partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package == "evosim" or package in sys.stdlib_module_names or file.startswith(_LIBRARIES)
