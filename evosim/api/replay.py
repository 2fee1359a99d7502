"""Making a stored run again, from its folder alone."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from evosim.api.run import Run
from evosim.config.errors import ConfigError
from evosim.experiment.reader import StoredRuns
from evosim.experiment.stored_settings import rebuilt
from evosim.models import get_model


def replay(stored: StoredRuns, row: Mapping[str, Any], overrides: Mapping[str, Any], threads: int) -> Run:
    """`row` is the run's stored summary row."""
    manifest = stored.manifest
    model = get_model(manifest.model)
    if model.version != manifest.model_version:
        raise ConfigError(
            f"{stored.folder} was made by version {manifest.model_version} of {model.name}, and this is "
            f"version {model.version}, so a replay would differ. Its tables and report still work; to "
            f"replay, install evosim {manifest.versions.get('evosim')}"
        )
    run = Run(
        model,
        rebuilt(manifest, stored.folder, model, row, overrides),
        manifest.seed,
        row["replicate"],
        threads=threads,
    )
    for name, value in run.summary.drop(list(model.corrected_columns(run.settings))).items():
        if name in row and not _same(value, row[name]):
            raise ConfigError(
                f"the replay of run {row['run']} gives {name} = {value}, but {row[name]} is stored"
            )
    return run


def _same(replayed: Any, stored: Any) -> bool:
    if isinstance(replayed, float):
        # Another machine's cosine may differ in its last digit.
        return math.isnan(replayed) if stored is None else math.isclose(replayed, stored, abs_tol=1e-12)
    return bool(replayed == stored)
