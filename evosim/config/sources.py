"""Where a config comes from: a file, a preset, a mapping, or `KEY=VALUE` on the command line."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from evosim.config.errors import ConfigError, Place, Problem, suggestion
from evosim.config.files import LARGEST_CONFIG, InputFile
from evosim.config.nodes import Node, from_python, from_yaml, is_map

#: A path, a preset's name, a mapping, or None for the defaults.
ConfigSource = str | os.PathLike[str] | Mapping[str, Any] | None

_PACKAGE = Path(__file__).parent.parent


def presets() -> dict[str, Path]:
    """The presets by name. A wheel holds them in the package; a checkout, in `configs/`."""
    folder = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"), key=lambda path: path.stem)}


def read_config(source: ConfigSource) -> tuple[Node, str]:
    """The config, and the name that an experiment takes if the config gives none."""
    if source is None:
        return Node(Place("defaults")), "default"
    if is_map(source):
        return from_python(source, Place("config")), "experiment"
    if not isinstance(source, str | os.PathLike):
        raise ConfigError(f"a config is a path, a preset's name or a mapping, not {type(source).__name__}")
    file = InputFile.read(_find(os.fspath(source)), LARGEST_CONFIG, workbooks=False)
    return from_yaml(file.text, file.place()), Path(file.path).stem


def read_assignment(text: str, flag: str) -> tuple[str, Node]:
    """The key and value of `KEY=VALUE`. Only a value in brackets or quotes is YAML; others are as typed."""
    key, equals, value = (part.strip() for part in text.partition("="))
    place = Place(flag)
    if not key or not equals:
        raise ConfigError(Problem(f"{text!r} should be KEY=VALUE, as in climate.amplitude=0.8", place=place))
    if value.startswith(("[", "{", '"', "'")) or value in ("null", "~"):
        return key, read_typed(value, key, place)
    return key, Node(place, value)


def read_typed(text: str, key: str, place: Place) -> Node:
    """YAML from the command line, where only its key can say where a mistake is."""
    try:
        return from_yaml(text, place, numbered=False)
    except ConfigError as error:
        raise ConfigError(*(replace(problem, key=key) for problem in error.problems)) from None


def _find(name: str) -> Path:
    path, known = Path(os.path.expanduser(name)), presets()  # noqa: PTH111 - never raises
    if name in known and not path.is_file():
        return known[name]
    if os.path.exists(path):  # noqa: PTH110 - never raises
        return path
    beside = [str(other) for pattern in ("*.yaml", "*.yml") for other in path.parent.glob(pattern)]
    guess = suggestion(name, [*known, *beside])
    raise ConfigError(f"{name!r} is neither a file nor a preset.{guess} Presets: {', '.join(known)}")
