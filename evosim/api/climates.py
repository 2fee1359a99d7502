"""The climates that a config would give, without running the model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from evosim.api.run import warn
from evosim.config.errors import ConfigError
from evosim.config.sources import ConfigSource
from evosim.ecosystem.climate import Climate
from evosim.ecosystem.settings import EcosystemSettings
from evosim.experiment.definition import define
from evosim.experiment.plan import Plan


def climates(
    config: ConfigSource = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    seed: int | None = None,
    replicates: int | None = None,
) -> pd.DataFrame:
    """`run`, `scenario`, `replicate`, the swept keys, `round` and `climate`, for every round of every run."""
    plan = Plan(define(config, overrides, flags={"seed": seed, "replicates": replicates}))
    warn(plan.cautions)
    return pd.concat([climate_of(plan, run) for run in range(plan.runs)], ignore_index=True)


def climate_of(plan: Plan, run: int, most_rounds: int | None = None) -> pd.DataFrame:
    """One run's climate, over its first `most_rounds` rounds if that is given."""
    replicate, cell = divmod(run, plan.cells)
    settings, labels = plan.cell(cell)
    if not isinstance(settings, EcosystemSettings):
        raise ConfigError(f"only the ecosystem has a climate, and this config is for {plan.model.name}")
    rounds = np.arange(min(settings.rounds, most_rounds or settings.rounds) + 1)
    climate = Climate.of_run(settings.climate, plan.definition.seed, replicate).at(rounds)
    first = {"run": run, "scenario": labels["scenario"], "replicate": replicate}
    return pd.DataFrame(first | labels | {"round": rounds, "climate": climate})
