"""Whether the number of species has settled, without mistaking a swing of the climate for drift."""

from __future__ import annotations

import pandas as pd

from evosim.ecosystem.analysis.persistence import drift
from evosim.ecosystem.report.diagnostics import cycle_length, diagnosed, whole_cycles
from evosim.ecosystem.report.plans import Stored, has_cycle, has_weather, summarised_rounds
from evosim.experiment.stored_settings import setting_at
from evosim.report.study import Study


def drifts(study: Study) -> pd.DataFrame:
    """`case`, `replicate` and `species_drift`: between whole cycles if need be, missing if `unjudged`."""
    runs, reasons = study.once(diagnosed), study.once(unjudged)
    misaligned = [case for case, settings in study.settings.items() if not _quarters_are_cycles(settings)]
    by_cycles = runs["case"].isin(misaligned) & runs["case"].isin(_measured_by_cycles(study))
    values = runs["species_drift"].mask(by_cycles, runs["cycle_drift"]).mask(runs["case"].isin(list(reasons)))
    return runs[["case", "replicate"]].assign(species_drift=values)


def drifting(study: Study) -> pd.DataFrame:
    """The cases whose number of species is clearly still changing, the fastest first."""
    table = drift(study.once(drifts), "case")
    return table[table["drifting"]].sort_values("mean", key=abs, ascending=False)


def unjudged(study: Study) -> dict[int, str]:
    """The cases whose drift can't be told, and why.

    Replicates with climates of their own meet the swings in all phases, so that these cancel in the mean.
    """
    reasons, measured = {}, _measured_by_cycles(study)
    lived = study.summary.groupby("case")["species_drift"].count() > 0
    for case, settings in study.settings.items():
        if setting_at(settings, "climate.seed") is None or not lived[case]:
            continue
        if has_weather(settings):
            reasons[case] = "climate.seed gives every replicate the same noise and shocks"
        elif _quarters_are_cycles(settings) or case in measured:
            continue
        elif whole_cycles(settings):
            reasons[case] = "to compare whole cycles of one climate takes the rounds table"
        else:
            needed = 2 * cycle_length(settings)
            reasons[case] = f"the run is too short: two whole cycles take {needed:,} rounds after the burn-in"
    return reasons


def _measured_by_cycles(study: Study) -> set[int]:
    return set(study.once(diagnosed).dropna(subset="cycle_drift")["case"])


def _quarters_are_cycles(settings: Stored) -> bool:
    """Whether the summary's own `species_drift` compares like with like."""
    return not has_cycle(settings) or summarised_rounds(settings) % (4 * cycle_length(settings)) == 0
