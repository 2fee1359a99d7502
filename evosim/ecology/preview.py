"""The climates that a config would give, without running the model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from evosim.api.run import warn
from evosim.config.errors import ConfigError
from evosim.config.sources import ConfigSource
from evosim.ecology.report.measures import column_label
from evosim.ecology.settings import EcologicalSettings
from evosim.environment.climate import Climate
from evosim.experiment.definition import define
from evosim.experiment.numbering import Numbering
from evosim.experiment.plan import Plan


def climates(
    config: ConfigSource = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    seed: int | None = None,
    replicates: int | None = None,
) -> pd.DataFrame:
    """`run`, `scenario`, `replicate`, the swept keys, `round` and `climate`, for every round of every run.

    `forcing` is the climate less its Fourier series: the mean, trend, events, shocks, noise and measured
    series. `event` is the part of that which the planned events add. A map that changes in time adds its
    patches' mean change since round 0.

    config, overrides, seed, replicates: as for `run_experiment`.
    """
    plan = Plan(define(config, overrides, flags={"seed": seed, "replicates": replicates}))
    warn(plan.warnings)
    return pd.concat([climate_of(plan, run) for run in range(plan.runs)], ignore_index=True)


def climate_of(plan: Plan, run: int, most_rounds: int | None = None) -> pd.DataFrame:
    """One run's climate. If it is longer than `most_rounds`, about that many of its rounds."""
    replicate, case = Numbering(plan.cases).place(run)
    settings, labels = plan.case(case)
    if not isinstance(settings, EcologicalSettings):
        raise ConfigError(f"only an ecological model has a climate, and this config is for {plan.model.name}")
    rounds = _rounds(settings, most_rounds)
    climate = Climate.of_run(settings, plan.definition.seed, replicate)
    mapped = settings.landscape.shifts(settings.rounds_per_year).mean(axis=1) if settings.landscape else [0.0]
    change = np.take(mapped, rounds, mode="clip") - mapped[0]
    parts = {
        "climate": climate.at(rounds) + change,
        "forcing": climate.forcing(rounds) + change,
        "event": climate.events(rounds),
    }
    first = {"run": run, "scenario": labels["scenario"], "replicate": replicate}
    table = pd.DataFrame(first | labels | {"round": rounds} | parts)
    table.attrs["label"] = column_label(settings, "climate")
    return table


def dry_share(climate: np.ndarray, settings: EcologicalSettings, limit: float) -> float:
    """The share of these rounds, over all patches, that are `limit` or more from 0. Local noise aside."""
    shifts = settings.landscape.terrain.shift if settings.landscape else np.zeros(1)
    shifts = np.sort(shifts[~np.isnan(shifts)])
    wet = np.searchsorted(shifts, limit - climate, "left") - np.searchsorted(
        shifts, -limit - climate, "right"
    )
    return float(1 - wet.mean() / len(shifts))


def _rounds(settings: EcologicalSettings, most: int | None) -> np.ndarray:
    if most is None or settings.rounds <= most:
        return np.arange(settings.rounds + 1)
    # Picked at random, because even steps could fall in time with the period.
    picked = np.random.default_rng(0).integers(settings.rounds, size=most)
    edges = [e.round + step for e in settings.climate.events for step in (-1, 0, e.duration - 1, e.duration)]
    return np.union1d(picked, np.clip([0, settings.rounds, *edges], 0, settings.rounds))
