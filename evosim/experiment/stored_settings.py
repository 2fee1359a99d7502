"""Settings as a manifest holds them: nested data, in which an older folder lacks the newer keys."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from evosim.config.errors import Place
from evosim.config.layers import Layer
from evosim.config.nodes import from_python
from evosim.config.resolve import resolve
from evosim.config.schema import Settings
from evosim.experiment.definition import Header
from evosim.experiment.manifest import MANIFEST, Outline
from evosim.model_base import Model


def setting_at(settings: Any, key: str, default: Any = None) -> Any:
    """The value of a dotted key."""
    value = settings
    for name in key.split("."):
        if isinstance(value, list):
            value = value[int(name)] if int(name) < len(value) else None
        else:
            value = value.get(name) if isinstance(value, dict) else None
    return default if value is None else value


def at_point(outline: Outline, row: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a summary row's case."""
    settings = outline.settings[row["scenario"]]
    for key, value in _point(outline, row).items():
        settings = _replaced(settings, key.split("."), value)
    return settings


def rebuilt(
    outline: Outline, folder: Path, model: Model[Any], row: Mapping[str, Any], overrides: Mapping[str, Any]
) -> Settings:
    """The same as the model reads them. An override of a top-level key replaces all under it."""
    config, place = outline.resolved, Place(str(folder / MANIFEST), folder=folder)
    base = {
        key: value for key, value in config.items() if key not in (*Header.model_fields, "scenarios", "sweep")
    }
    nodes = [
        from_python({key: value for key, value in layer.items() if key.split(".")[0] not in overrides}, place)
        for layer in (base, config["scenarios"][row["scenario"]], _point(outline, row))
    ]
    nodes.append(from_python(overrides, Place("overrides")))
    settings: Settings = resolve(model.settings, [Layer.read(model.settings, node) for node in nodes])
    return settings


def _point(outline: Outline, row: Mapping[str, Any]) -> dict[str, Any]:
    """As the config has it. From the row, since a design's samples may change with scipy's version."""
    point = {}
    for axis in outline.axes:
        value = None if pd.isna(row[axis.key]) else row[axis.key]
        written = outline.config["sweep"]["vary"][axis.key]
        point[axis.key] = written[axis.values.index(value)] if axis.values else value
    return point


def flattened(settings: Any, prefix: str = "") -> dict[str, Any]:
    """By dotted key, with lists whole."""
    if not isinstance(settings, dict):
        return {prefix[:-1]: settings}
    return {k: v for key, held in settings.items() for k, v in flattened(held, f"{prefix}{key}.").items()}


def _replaced(holder: Any, path: Sequence[str], value: Any) -> Any:
    if not path:
        return value
    if isinstance(holder, list):
        return [
            _replaced(item, path[1:], value) if str(n) == path[0] else item for n, item in enumerate(holder)
        ]
    section = holder if isinstance(holder, dict) else {}
    return section | {path[0]: _replaced(section.get(path[0]), path[1:], value)}
