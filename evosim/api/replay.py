"""Making a stored run again, from its folder alone."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from evosim.api.run import Run
from evosim.config.errors import ConfigError, Place
from evosim.config.layers import Layer
from evosim.config.nodes import from_python
from evosim.config.resolve import resolve
from evosim.config.schema import Settings
from evosim.experiment.definition import Header
from evosim.experiment.manifest import MANIFEST
from evosim.experiment.reader import StoredRuns
from evosim.model_base import Model
from evosim.models import get_model


def replay(stored: StoredRuns, row: Mapping[str, Any], overrides: Mapping[str, Any]) -> Run:
    """`row` is the run's stored summary row."""
    manifest = stored.manifest
    model = get_model(manifest.model)
    if model.version != manifest.model_version:
        raise ConfigError(
            f"{stored.folder} was made by version {manifest.model_version} of {model.name}, and this is "
            f"version {model.version}, so a replay would differ. Its tables and report still work; to "
            f"replay, install evosim {manifest.versions.get('evosim')}"
        )
    run = Run(model, _settings_of(stored, model, row, overrides), manifest.seed, row["replicate"])
    for name, value in run.summary.drop(list(model.corrected_columns(run.settings))).items():
        if name in row and not _same(value, row[name]):
            raise ConfigError(
                f"the replay of run {row['run']} gives {name} = {value}, but {row[name]} is stored"
            )
    return run


def _settings_of(
    stored: StoredRuns, model: Model[Any], row: Mapping[str, Any], overrides: Mapping[str, Any]
) -> Settings:
    config = stored.manifest.config
    base = {
        key: value for key, value in config.items() if key not in (*Header.model_fields, "scenarios", "sweep")
    }
    # From the row and not the design, whose samples may change with scipy's version.
    point = {
        axis.key: config["sweep"]["vary"][axis.key][axis.values.index(row[axis.key])]
        if axis.values
        else row[axis.key]
        for axis in stored.manifest.axes
    }
    place = Place(str(stored.folder / MANIFEST), folder=stored.folder)
    nodes = [
        from_python({key: value for key, value in layer.items() if key.split(".")[0] not in overrides}, place)
        for layer in (base, config["scenarios"][row["scenario"]], point)
    ]
    nodes.append(from_python(overrides, Place("overrides")))
    settings: Settings = resolve(model.settings, [Layer.read(model.settings, node) for node in nodes])
    return settings


def _same(replayed: Any, stored: Any) -> bool:
    if isinstance(replayed, float):
        # Another machine's cosine may differ in its last digit.
        return math.isnan(replayed) if stored is None else math.isclose(replayed, stored, abs_tol=1e-12)
    return bool(replayed == stored)
