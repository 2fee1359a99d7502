"""The API reference, written from the public names and their docstrings."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

#: Each one's `__all__` is public.
MODULES = (
    "evosim",
    "evosim.analysis",
    "evosim.plots",
    "evosim.plugin",
    "evosim.ecosystem",
    "evosim.games.tabletop",
    "evosim.games.civilisations",
    "evosim.cli",
)
#: Functions give these; users don't make them.
_NOT_CALLED = {"Results", "Run", "World"}
#: Members that only evosim's own parts use.
_INTERNAL = {"every_run", "argument", "allowed", "convert", "holding", "revealed", "masked"}

_INTRODUCTION = """# Python API

Generated from the docstrings by `make docs`. The names on this page are the public ones: they keep
working, with these arguments, in every later release. Anything else that can be imported may change."""


@dataclass(frozen=True)
class Name:
    path: str
    #: None for what isn't called.
    signature: inspect.Signature | None
    doc: str


def public_names(module: str) -> Iterator[Name]:
    holder = import_module(module)
    for name in sorted(holder.__all__, key=str.lower):
        value, path = getattr(holder, name), f"{module}.{name}"
        if inspect.isclass(value):
            called = name not in _NOT_CALLED and not issubclass(value, BaseException)
            is_settings = hasattr(value, "model_fields")
            yield Name(path, _signature(value) if called and not is_settings else None, _doc(value))
            if not is_settings or name == "Settings":
                yield from _members(path, value)
        elif callable(value):
            yield Name(path, _signature(value), _doc(value))
        elif not inspect.ismodule(value):
            yield Name(path, None, "")


def _members(path: str, kind: type) -> Iterator[Name]:
    for name, member in vars(kind).items():
        if name.startswith("_") or name in _INTERNAL:
            continue
        if isinstance(member, property | cached_property):
            yield Name(f"{path}.{name}", None, _doc(member))
        elif inspect.isfunction(member):
            yield Name(f"{path}.{name}", _signature(member), inspect.getdoc(getattr(kind, name)) or "")


def _signature(function: Any) -> inspect.Signature:
    """Without annotations, which would bury the arguments."""
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([_plain(one) for one in parameters if one.name != "self"])


class _Named(str):
    __repr__ = str.__str__


def _plain(parameter: inspect.Parameter) -> inspect.Parameter:
    default = parameter.default
    named = _Named(default.__name__) if inspect.isfunction(default) else default
    named = _Named("...") if repr(default) == "<factory>" else named
    return parameter.replace(annotation=parameter.empty, default=named)


def _doc(value: Any) -> str:
    text = inspect.cleandoc(value.__doc__ or "")
    # A dataclass without a docstring is given its signature as one.
    return "" if inspect.isclass(value) and text.startswith(f"{value.__name__}(") else text


def api_page() -> str:
    lines = [_INTRODUCTION]
    for module in MODULES:
        lines += [f"## {module}", _doc(import_module(module))]
        for name in public_names(module):
            short = name.path.removeprefix(f"{module}.")
            call = f"`{short}{name.signature or ''}`"
            lines += (
                [f"- {call}: {' '.join(name.doc.split())}"] if "." in short else [f"### {call}", name.doc]
            )
    return "\n\n".join(filter(None, lines)) + "\n"
