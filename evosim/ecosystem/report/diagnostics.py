"""What the warnings need to know of each run, such as whether its number of species has settled."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np
import pandas as pd

from evosim.ecology.measures import autocorrelation
from evosim.ecology.persistence import drift
from evosim.experiment.stored_settings import setting_at
from evosim.report.plans import Stored, has_cycle, has_weather, summarised_rounds
from evosim.report.reading import MOST_RUNS_READ
from evosim.report.study import Study

_FEWEST_REPLICATES_READ = 10
_READ = ("round", "climate", "species", "population", "food_supply", "arrived_population")
_FOUND = ["climate_autocorrelation", "cycle_drift", "late_population", "late_food"]


def whole_cycles(settings: Stored) -> int:
    """About a quarter of the summarised rounds, as whole cycles; 0 if they don't hold two cycles."""
    cycle = cycle_length(settings)
    summarised = summarised_rounds(settings)
    return cycle * max(1, summarised // (4 * cycle)) if summarised >= 2 * cycle else 0


def cycle_length(settings: Stored) -> int:
    """The rounds after which the recorded rounds meet the same climate again."""
    repeat = Fraction(setting_at(settings, "climate.period")).limit_denominator(1000).numerator
    return math.lcm(repeat, setting_at(settings, "record.every", 1))


def diagnosed(study: Study) -> pd.DataFrame:
    """The summary, with more columns from the `rounds` table. They are missing for runs that weren't read."""
    most = max(_FEWEST_REPLICATES_READ, MOST_RUNS_READ // len(study.settings))
    runs, found = study.summary.groupby("case").head(most)["run"], {}
    for piece in study.pieces("rounds", ["case", *_READ], runs):
        columns = {name: piece[name].to_numpy() for name in ("run", "case", *_READ)}
        for rows in np.split(np.arange(len(piece)), np.flatnonzero(np.diff(columns["run"])) + 1):
            settings = study.settings[columns["case"][rows[0]]]
            rows = rows[columns["round"][rows] > setting_at(settings, "record.burn_in", 0)]
            found[columns["run"][rows[0]]] = _diagnose(
                {name: columns[name][rows] for name in _READ}, settings
            )
    return study.summary.join(pd.DataFrame(list(found.values()), list(found), _FOUND, float), on="run")


def _diagnose(table: dict[str, np.ndarray], settings: Stored) -> list[float]:
    left = settings["rounds"] - table["round"]
    late = left <= summarised_rounds(settings) / 4
    food = table["food_supply"] + table["arrived_population"]
    every = setting_at(settings, "record.every", 1)
    change = math.nan
    if (window := whole_cycles(settings)) and table["species"].any():
        # The last round is recorded even if it is out of step with the others.
        cycles = np.where(table["round"] % every == 0, left // window, -1)
        last, before = (table["species"][cycles == back].mean() for back in (0, 1))
        change = (last - before) / table["species"].mean()
    memory = autocorrelation(table["climate"]) if every == 1 else math.nan
    return [memory, change, table["population"][late].mean(), food[late].mean()]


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
