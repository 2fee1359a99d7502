"""What can make a mean or a comparison mislead. The commands print these too, so no matplotlib."""

import math
from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from evosim.config.wording import counted
from evosim.ecology.measures import autocorrelation
from evosim.ecology.persistence import collapse_risk, drift
from evosim.ecology.report.measures import COLLAPSE, telling
from evosim.ecology.report.reading import MOST_RUNS_READ, changes_in, has_cycle
from evosim.ecology.settings import EcologicalSettings
from evosim.models import get_model
from evosim.report.study import Study
from evosim.report.words import listed, number, quoted

_MOST_NAMED, _MANY_POINTS, _FEWEST_REPLICATES_READ = 5, 40, 10
_LONE_DRIFT = 0.1
#: Spreads further apart than this ratio are worth a warning.
_UNEQUAL = 1.1
#: These change the spread in passing.
_SHAPES = (
    *(f"climate.{key}" for key in ("decay", "terms", "period", "seed", "noise.autocorrelation")),
    *("rounds", "record.burn_in"),
)


def warnings_of(study: Study) -> Iterator[str]:
    """Those on the spread take `climate_sd` in the summary, and those on settling `species_drift`."""
    if "climate_sd" in study.summary:
        yield from _unequal_spreads(study)
    yield from filter(None, [study.once(collapses)])
    if "species_drift" in study.summary:
        yield from _settling(study)


def named_cases(study: Study, details: Mapping[int, str]) -> str:
    """The first few of these cases, each with its detail."""
    if (count := len(study.case_rows)) == 1:
        return f"({next(iter(details.values()))})"
    if study.sampled:
        return f"at {len(details):,} of the {count:,} sampled cases"
    labels = [study.label(case) for case in list(details)[:_MOST_NAMED]]
    shown = labels if sum(map(len, labels)) <= 10 * _MOST_NAMED else labels[:2]
    names = [f"{quoted(label)} ({detail})" for label, detail in zip(shown, details.values(), strict=False)]
    more = len(details) - len(names)
    return "in " + listed(names + [f"{more:,} more of the {count:,} cases"] * (more > 0))


def collapses(study: Study) -> str:
    table = collapse_risk(study.summary, "case").query("risk > 0")
    details = {
        row.case: f"{round(row.risk * row.n)} of {counted(row.n, 'run')}; risk "
        f"{COLLAPSE.interval(row.low, row.high)}%"
        for row in table.sort_values("risk", ascending=False, kind="stable").itertuples()
    }
    if not (limits := {study.settings[case].record.collapse_below for case in details}):
        return ""
    left = "no" if limits == {1} else f"fewer than {max(limits):,}" if len(limits) == 1 else "too few"
    return (
        f"The community collapsed {named_cases(study, details)}: some round ended with {left} species. "
        "Collapsed runs stay in the averages."
    )


def _settling(study: Study) -> Iterator[str]:
    table = study.once(drifting)
    if len(table):
        details = {row.case: f"{number(100 * row.mean, True, 2)}%" for row in table.itertuples()}
        yield (
            f"Not settled: the drift in species is clearly not 0 {named_cases(study, details)}. Their "
            "number was still changing at the end, so these means depend on the length of the run."
        ) + " Among so many cases, up to 5% are flagged by chance." * (study.points > _MANY_POINTS)
    elif study.replicates == 1 and (far := study.once(_drifts)["species_drift"].abs() > _LONE_DRIFT).any():
        where = f" in {far.sum():,} of {len(far):,} runs" if len(far) > 1 else ""
        yield (
            f"The drift in species is beyond ±{_LONE_DRIFT:.0%}{where}, so their number may not have "
            "settled. It takes more replicates to tell that from a swing of the climate."
        )
    if reasons := study.once(_unjudged):
        yield f"There is no telling whether the number of species has settled {named_cases(study, reasons)}."


def runs_checked(study: Study, cases: Collection[int]) -> pd.Series:
    """The runs of these cases whose `rounds` the warnings read."""
    runs = study.summary.groupby("case").head(
        max(_FEWEST_REPLICATES_READ, MOST_RUNS_READ // len(study.settings))
    )
    return runs["run"][runs["case"].isin(cases)]


def diagnosed(study: Study) -> pd.DataFrame:
    """The summary with `climate_autocorrelation` and `cycle_drift`, which are missing for runs not read."""
    found, names = {}, ("round", "climate", telling(get_model(study.model).settings, "species"))
    for piece in study.pieces("rounds", ["case", *names], runs_checked(study, study.settings.keys())):
        runs, cases, rounds, climate, species = (piece[name].to_numpy() for name in ("run", "case", *names))
        for rows in np.split(np.arange(len(piece)), np.flatnonzero(np.diff(runs)) + 1):
            settings = study.settings[cases[rows[0]]]
            late = rows[rounds[rows] > settings.record.burn_in]
            memory = autocorrelation(climate[late]) if settings.record.every == 1 else math.nan
            found[runs[rows[0]]] = memory, _cycle_drift(rounds[late], species[late], settings)
    table = pd.DataFrame(list(found.values()), list(found), ["climate_autocorrelation", "cycle_drift"], float)
    return study.summary.join(table, on="run")


def _cycle_drift(rounds: np.ndarray, species: np.ndarray, settings: EcologicalSettings) -> float:
    """`species_drift` between whole cycles that are about a quarter of the summarised rounds."""
    cycle, summarised = _cycle_length(settings), settings.rounds - settings.record.burn_in
    if summarised < 2 * cycle or not species.any():
        return math.nan
    window = cycle * max(1, summarised // (4 * cycle))
    # The last round is recorded even if it is out of step with the others.
    back = np.where(rounds % settings.record.every == 0, (settings.rounds - rounds) // window, -1)
    return float((species[back == 0].mean() - species[back == 1].mean()) / species.mean())


def _cycle_length(settings: EcologicalSettings) -> int:
    """The rounds after which the recorded rounds meet the same climate again."""
    period = Fraction(settings.climate.period * settings.pace).limit_denominator(1000)
    return math.lcm(period.numerator, settings.record.every)


def _quarters_are_cycles(settings: EcologicalSettings) -> bool:
    """Whether the summary's own `species_drift` compares like with like."""
    summarised = settings.rounds - settings.record.burn_in
    return not has_cycle(settings) or summarised % (4 * _cycle_length(settings)) == 0


def _drifts(study: Study) -> pd.DataFrame:
    """`case`, `replicate` and `species_drift`: between whole cycles if need be, missing if unjudged."""
    runs, reasons = study.once(diagnosed), study.once(_unjudged)
    misaligned = [case for case, settings in study.settings.items() if not _quarters_are_cycles(settings)]
    by_cycles = runs["case"].isin(misaligned) & runs["case"].isin(_measured_by_cycles(study))
    values = runs["species_drift"].mask(by_cycles, runs["cycle_drift"]).mask(runs["case"].isin(list(reasons)))
    return runs[["case", "replicate"]].assign(species_drift=values)


def drifting(study: Study) -> pd.DataFrame:
    """The cases whose number of species is clearly still changing, the fastest first."""
    table = drift(study.once(_drifts), "case")
    return table[table["drifting"]].sort_values("mean", key=abs, ascending=False)


def _unjudged(study: Study) -> dict[int, str]:
    """The cases whose drift can't be told, and why.

    Replicates with climates of their own meet the swings in all phases, so that these cancel in the mean.
    """
    reasons, measured = {}, _measured_by_cycles(study)
    lived = study.summary.groupby("case")["species_drift"].count() > 0
    for case, settings in study.settings.items():
        if settings.climate.seed is None or not lived[case]:
            continue
        needed = 2 * _cycle_length(settings)
        if any(stage.climate.noise.sd or stage.climate.shocks.chance for stage in settings.stages):
            reasons[case] = "climate.seed gives every replicate the same noise and shocks"
        elif _quarters_are_cycles(settings) or case in measured:
            continue
        elif settings.rounds - settings.record.burn_in >= needed:
            reasons[case] = "to compare whole cycles of one climate takes the rounds table"
        else:
            reasons[case] = f"the run is too short: two whole cycles take {needed:,} rounds after the burn-in"
    return reasons


def _measured_by_cycles(study: Study) -> set[int]:
    return set(study.once(diagnosed).dropna(subset="cycle_drift")["case"])


def _unequal_spreads(study: Study) -> Iterator[str]:
    """Of the cases that were given the same spread, the two that got the most unequal ones."""
    spreads = study.summary.groupby("case")["climate_sd"].mean()
    alike: dict[str, list[tuple[float, int]]] = {}
    for case, settings in study.settings.items():
        size, rest = _asked_for(settings)
        alike.setdefault(repr(rest), []).append((spreads[case] / size, case))
    ends = [(min(cases), max(cases)) for cases in alike.values()]
    for (least, calm), (most, wild) in sorted(ends, key=lambda pair: pair[0][0] / (pair[1][0] or 1)):
        one, other = study.settings[calm], study.settings[wild]
        keys = [key for key in _SHAPES if attrgetter(key)(one) != attrgetter(key)(other)]
        low, high = sorted(spreads[[calm, wild]])
        if keys and most > _UNEQUAL * least and high > _UNEQUAL * low + 1e-9:
            named = (f"{number(spreads[c], digits=2)} in {quoted(study.label(c))}" for c in (calm, wild))
            remedy = (
                "Set climate.sd in place of climate.amplitude, and summarise whole cycles"
                if any(has_cycle(own) and own.climate.sd is None for own in (one, other))
                else "Summarise more rounds: whole cycles, and many times the noise's memory"
            )
            yield (
                f"Unequal spread: the climate's standard deviation was {listed(named)}, as a side effect of "
                f"{listed(keys)}. What differs between them may be the spread's doing. {remedy}."
            )
            return


def _asked_for(settings: EcologicalSettings) -> tuple[float, Any]:
    """The size that a lone cycle's spread is in proportion to, or 1; and all else that sets the spread."""
    climate = settings.climate
    size, scaled = climate.amplitude if climate.sd is None else climate.sd, climate.sd is not None
    others = [climate.noise.sd, climate.trend, climate.events, climate.series]
    others += [climate.shocks] if climate.shocks.chance else []
    others += [(one.round, one.over, one.set.climate) for one in changes_in(settings) if one.set.climate]
    return (size, scaled) if size and not any(others) else (1, [size, scaled, others])
