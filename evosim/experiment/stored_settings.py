"""The settings of stored runs, as the model's own objects again."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from evosim.config.errors import ConfigError, Place
from evosim.config.files import InputFile
from evosim.config.kinds import File
from evosim.config.layers import Layer
from evosim.config.nodes import from_python
from evosim.config.resolve import resolve, sections_in
from evosim.config.schema import Settings, Shape, memoised, shape_of
from evosim.experiment.definition import Header
from evosim.experiment.manifest import MANIFEST, Manifest
from evosim.model_base import Model

#: Gives the folder's copy of an input file, by its kind and stored path.
Files = Callable[[File, str], InputFile]


def rebuilt(
    manifest: Manifest, folder: Path, model: Model[Any], row: Mapping[str, Any], overrides: Mapping[str, Any]
) -> Settings:
    """Those of a summary row's case, checked and fit to run. An override replaces a whole top-level key."""
    config, place = manifest.resolved, Place(str(folder / MANIFEST), folder=folder)
    base = {key: config[key] for key in config if key not in (*Header.model_fields, "scenarios", "sweep")}
    nodes = [
        from_python({key: value for key, value in layer.items() if key.split(".")[0] not in overrides}, place)
        for layer in (base, config["scenarios"][row["scenario"]], _point(manifest, row))
    ]
    nodes.append(from_python(overrides, Place("overrides")))
    settings: Settings = resolve(model.settings, [Layer.read(model.settings, node) for node in nodes])
    return settings


def settings_of(
    manifest: Manifest, folder: Path, model: Model[Any], rows: Sequence[Mapping[str, Any]]
) -> list[Any]:
    """Those of these summary rows' cases, which are of one scenario, to be read but not run.

    It never fails. A value that can't be had any more, such as a user's own bot, is the text that was stored,
    and a lost file is empty. Use `if_readable` for whatever a file holds.
    """
    section: Any = model.settings
    shape, files, found = shape_of(section), cache(partial(_copy_in, folder)), []
    first = restored(shape, manifest.settings[rows[0]["scenario"]], files)
    for row in rows:
        settings = first
        for key, value in _point(manifest, row).items():
            path = shape.stored_at(tuple(key.split(".")))
            settings = _replaced(settings, path, restored(shape.at(path), value, files))
        found.append(settings)
    with suppress(ConfigError):
        # A default may follow a swept value, as `rounds` follows a series. That takes the slow way.
        if manifest.axes and rebuilt(manifest, folder, model, rows[-1], {}) != found[-1]:
            return [rebuilt(manifest, folder, model, row, {}) for row in rows]
    return found


@memoised
def if_readable(section: Settings, attribute: str) -> Any:
    """What a section takes from its files, or None if a folder's copy is lost or is refused by now."""
    with suppress(ConfigError):
        if not any(any(part.conflicts()) for _, part in sections_in(section)):
            return getattr(section, attribute)
    return None


def _unread(kind: File, path: str) -> InputFile:
    return InputFile(path, "")


def _copy_in(folder: Path, kind: File, path: str) -> InputFile:
    try:
        return kind.open(folder / path)
    except ConfigError:
        return _unread(kind, path)


def restored(shape: Shape, stored: Any, files: Files = _unread) -> Any:
    """A stored value in the types of its shape, unchecked. A key that came later has its default."""
    if stored is None:
        return None
    if shape.kind:
        with suppress(ValueError):
            return files(shape.kind, stored) if isinstance(shape.kind, File) else shape.kind.parse(stored)
    elif isinstance(stored, dict):
        known = (key for key in stored if shape.key or key in shape.fields)
        values = {key: restored(shape.at([key]), stored[key], files) for key in known}
        return shape.section.model_construct(**values) if shape.section else values
    elif shape.item:
        return tuple(restored(shape.item, one, files) for one in stored)
    return stored


def _point(manifest: Manifest, row: Mapping[str, Any]) -> dict[str, Any]:
    """As the config has it. From the row, since a design's samples may change with scipy's version."""
    point = {}
    for axis in manifest.axes:
        value = None if pd.isna(row[axis.key]) else row[axis.key]
        written = manifest.config["sweep"]["vary"][axis.key]
        point[axis.key] = written[axis.values.index(value)] if axis.values else value
    return point


def _replaced(holder: Any, path: Sequence[Any], value: Any) -> Any:
    if not path:
        return value
    key, *rest = path
    if isinstance(holder, tuple):
        return tuple(_replaced(one, rest, value) if n == int(key) else one for n, one in enumerate(holder))
    if isinstance(holder, dict):
        return holder | {key: _replaced(holder.get(key), rest, value)}
    return holder.model_copy(update={key: _replaced(getattr(holder, key), rest, value)})
