"""Settings as a manifest holds them: nested data, in which an older folder lacks the newer keys."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import yaml


def setting_at(settings: Any, key: str, default: Any = None) -> Any:
    """The value of a dotted key."""
    value = settings
    for name in key.split("."):
        if isinstance(value, list):
            value = value[int(name)] if int(name) < len(value) else None
        else:
            value = value.get(name) if isinstance(value, dict) else None
    return default if value is None else value


def at_point(settings: dict[str, Any], point: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with a sweep point's values, as its summary row has them."""
    for key, value in point.items():
        settings = _replaced(settings, key.split("."), _parsed(value))
    return settings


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


def _parsed(value: Any) -> Any:
    """A swept list or map is stored as its YAML text."""
    if not isinstance(value, str):
        return None if pd.isna(value) else value
    if value.startswith(("[", "{")):
        # A name may start so too.
        with contextlib.suppress(yaml.YAMLError):
            return yaml.safe_load(value)
    return None if value == "None" else value
