"""A section that holds only the settings that were written in it, such as those that a change sets."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from pydantic import create_model

from evosim.config.layers import KeyPath
from evosim.config.schema import Settings, setting


class Partial(Settings):
    """What wasn't written is None as an attribute, and is left out everywhere else."""

    def __iter__(self) -> Any:
        return ((name, held) for name, held in self.__dict__.items() if held is not None)

    def written(self) -> Iterator[tuple[KeyPath, Any]]:
        """Each value with its key. A map's entries come one by one, and a list comes whole."""
        return _leaves(self, ())


def _leaves(held: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    if isinstance(held, Partial | dict):
        for name, value in dict(held).items():
            yield from _leaves(value, (*path, name))
    else:
        yield path, held


P = TypeVar("P", bound=Partial)


def partial_of(
    base: type[P], name: str, section: type[Settings], keys: Iterable[str] = (), **others: Any
) -> type[P]:
    """A `base` with these of the section's settings, or all, and `others` by their types.

    Keep it under `name` in the module that makes it, so that it can be pickled.
    """
    kinds = {key: section.model_fields[key].rebuild_annotation() for key in keys or section.model_fields}
    fields: dict[str, Any] = {key: (kind, setting(None, "")) for key, kind in (kinds | others).items()}
    return create_model(name, __base__=base, __module__=sys._getframe(1).f_globals["__name__"], **fields)
