"""The stored tables, boiled down a piece at a time to what the figures need."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evosim.analysis.intervals import aggregate
from evosim.ecosystem.analysis import events, survival
from evosim.ecosystem.report.measures import DIVERSITY_LABELS, ENERGY_LABELS, ROUND_LABELS
from evosim.ecosystem.report.plans import changes_in, ever, has_cycle
from evosim.report.reading import joined
from evosim.report.study import Case, Study

#: Keeps a report's time and memory level however many replicates there are.
MOST_RUNS_READ = 2400
MOST_EVENTS = 6
#: Up to this many recorded rounds are drawn one by one; more are averaged into `_SPANS`.
_MOST_POINTS, _SPANS, _COARSE_SPANS = 1201, 250, 100
_AGES, _CLIMATE_BINS = 40, 24

Window = tuple[int, int] | None


@dataclass(frozen=True)
class Timeline:
    """One case's runs over time."""

    rounds: np.ndarray
    #: How many rounds a point averages, or 0 if each is one recorded round.
    span: int
    #: [run, point] for each column or category.
    values: dict[Any, np.ndarray]


def replicates_read(study: Study) -> int:
    return MOST_RUNS_READ // max(1, len(study.cases))


def pieces(study: Study, table: str, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Of the cases that figures show."""
    runs = np.concatenate([case.runs[: replicates_read(study)] for case in study.cases])
    return study.pieces(table, ["case", "replicate", *columns], runs)


def has_table(study: Study, case: Case, table: str) -> bool:
    """Folders that are compared need not have stored the same tables."""
    return table in study.homes[case.scenario][0].manifest.tables


def even_rounds(study: Study, case: Case) -> np.ndarray:
    """The recorded rounds after the burn-in, without a last one that is out of step, unless it is alone."""
    last, every = study.setting(case, "rounds"), study.setting(case, "record.every", 1)
    first = (study.setting(case, "record.burn_in", 0) // every + 1) * every
    return np.arange(min(first, last), last + 1, every)


def rounds_over_time(study: Study, window: Window = None) -> dict[int, Timeline]:
    return _timelines(study, "rounds", list(ROUND_LABELS), window=window)


def energy_over_time(study: Study, window: Window = None) -> dict[int, Timeline]:
    return _timelines(study, "energy", list(ENERGY_LABELS), window=window)


def diversity_over_time(study: Study) -> dict[int, Timeline]:
    return _timelines(study, "rounds", list(DIVERSITY_LABELS))


def species_over_time(study: Study) -> dict[int, Timeline]:
    return _timelines(study, "rounds", ["species"], coarse=True)


def traits_over_time(study: Study) -> dict[int, Timeline]:
    return _timelines(study, "traits", ["species"], "trait", coarse=True)


def sizes_over_time(study: Study) -> dict[int, Timeline]:
    """Each size's mean over the two diets, which is half its population."""
    return _timelines(study, "sizes", ["population"], "body_size", coarse=True)


def introduced_over_time(study: Study) -> dict[int, Timeline]:
    return _timelines(study, "introduced", ["population"], "name")


def _timelines(
    study: Study,
    table: str,
    columns: Sequence[str],
    category: str | None = None,
    window: Window = None,
    coarse: bool = False,
) -> dict[int, Timeline]:
    spans = {case.number: _Spans(study, case, window, coarse) for case in study.cases}
    blocks: dict[int, dict[Any, list[np.ndarray]]] = {}
    for piece in pieces(study, table, ["round", *columns, *([category] if category else [])]):
        piece = piece[piece["round"].between(*window)] if window else piece
        kinds, names = pd.factorize(piece[category]) if category else (np.zeros(len(piece), int), [None])
        cases, runs, rounds = (piece[name].to_numpy() for name in ("case", "run", "round"))
        for case in pd.unique(cases):
            rows, found = np.flatnonzero(cases == case), blocks.setdefault(case, {})
            order = pd.factorize(runs[rows])[0]
            shape = (len(names), order[-1] + 1, len(spans[case].rounds))
            places = (kinds[rows] * shape[1] + order) * shape[2] + spans[case].of(rounds[rows])
            for column in columns:
                means = _binned_means(places, piece[column].to_numpy(float)[rows], shape)
                for kind in np.flatnonzero(np.bincount(kinds[rows])):
                    found.setdefault(names[kind] if category else column, []).append(means[kind])
    return {
        case: Timeline(spans[case].rounds, spans[case].span, {k: np.vstack(v) for k, v in found.items()})
        for case, found in blocks.items()
    }


class _Spans:
    """Which point of a curve each recorded round falls in."""

    def __init__(self, study: Study, case: Case, window: Window, coarse: bool) -> None:
        last, self.every = study.setting(case, "rounds"), study.setting(case, "record.every", 1)
        recorded = np.append(np.arange(0, last, self.every), last)
        self.skipped = int(np.searchsorted(recorded, window[0])) if window else 0
        recorded = recorded[self.skipped : np.searchsorted(recorded, window[1], "right") if window else None]
        most = _COARSE_SPANS if coarse else _SPANS if len(recorded) > _MOST_POINTS else _MOST_POINTS
        self.step = max(1, math.ceil((len(recorded) - 1) / most))
        cycle = study.setting(case, "climate.period") / self.every
        if self.step > 1 and cycle < 4 * self.step and has_cycle(study.settings[case.number]):
            # Spans that cut across so short a cycle would beat against it, and show a swing that isn't there.
            self.step = round(math.ceil(self.step / cycle) * cycle)
        self.span = self.step * self.every if self.step > 1 else 0
        points = self.of(recorded)
        self.rounds = np.bincount(points, recorded) / np.bincount(points)

    def of(self, rounds: np.ndarray) -> np.ndarray:
        """The first round is a point by itself, so that a curve starts where the run does."""
        return (-(-rounds // self.every) - self.skipped + self.step - 1) // self.step


def _binned_means(places: np.ndarray, values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if not (known := ~np.isnan(values)).all():
        places, values = places[known], values[known]
    with np.errstate(invalid="ignore"):
        means = np.bincount(places, values, math.prod(shape)) / np.bincount(places, None, math.prod(shape))
    return means.astype(np.float32).reshape(shape)


def climate_responses(study: Study) -> dict[str, pd.DataFrame]:
    """For some columns, `aggregate` by case and by the climate of the round, after the burn-in."""
    shown = study.summary[study.summary["case"].isin([case.number for case in study.cases])]
    centre, reach = shown["climate_mean"], 2.5 * shown["climate_sd"]
    width = max(0.01, ((centre + reach).max() - (centre - reach).min()) / _CLIMATE_BINS)
    burn_in = {case.number: study.setting(case, "record.burn_in", 0) for case in study.cases}
    columns, found = ["population", "species", "mean_body_size", "carnivore_share"], []
    for piece in pieces(study, "rounds", ["round", "climate", *columns[:3], "carnivore_population"]):
        rows = piece[piece["round"] > piece["case"].map(burn_in)]
        rows = rows.assign(
            bin=(rows["climate"] / width).round(),
            carnivore_share=100 * rows["carnivore_population"] / rows["population"],
        )
        found.append(rows.groupby(["case", "replicate", "bin"], as_index=False)[["climate", *columns]].mean())
    if (runs := joined(found)).empty:
        return {}
    runs["climate"] = runs.groupby(["case", "bin"])["climate"].transform("mean")
    return {column: aggregate(runs.sort_values("climate"), column, ["case", "climate"]) for column in columns}


def survival_tables(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`kaplan_meier` and `trait_effects` by case. Empty if there was no species."""
    longest = max(study.setting(case, "rounds") for case in study.cases)
    ages = np.unique(np.geomspace(1, longest, _AGES).round().astype(np.int64))
    curves, lifespans = [], []
    for piece in pieces(study, "survival", survival.COLUMNS):
        curves.append(survival.run_curves(piece, ages, ["case"]))
        lifespans.append(survival.run_lifespans(piece, survival.HORIZON, ["case"]))
    if not curves:
        shared = ["case", "diet", "low", "high", "n"]
        effects = [*shared, "trait", "difference", "ratio"]
        return joined([], [*shared, "group", "age", "survival"]), joined([], effects)
    return survival.mean_curves(joined(curves), ["case"]), survival.mean_effects(joined(lifespans), ["case"])


def lifetimes(study: Study) -> pd.DataFrame:
    columns = ["diet", "group", "mean_rounds_survived", "mean_food_eaten", "mean_population"]
    return joined(pieces(study, "lifetimes", columns))


def mean_kills(study: Study) -> pd.DataFrame:
    """`kills_per_round` by case, hunter and prey, over all rounds and replicates."""
    keys = ["case", "hunter_size", "prey_diet", "prey_size"]
    runs = joined(pieces(study, "kills", [*keys[1:], "kills"]), [*keys, "kills"])
    rounds = {case.number: study.setting(case, "rounds") for case in study.cases}
    rates = runs[keys].assign(kills_per_round=runs["kills"] / runs["case"].map(rounds))
    return rates.groupby(keys, as_index=False).mean()


def last_rows(study: Study, table: str, columns: tuple[str, ...]) -> pd.DataFrame:
    """The rows of each run's last round."""
    last = {case.number: study.setting(case, "rounds") for case in study.cases}
    found = pieces(study, table, ["round", *columns])
    return joined([piece[piece["round"] == piece["case"].map(last)] for piece in found])


def with_descent(study: Study) -> list[Case]:
    return [case for case in study.cases if any(ever(study.settings[case.number], "descent.share"))]


def events_of(study: Study, case: Case) -> list[dict[str, Any]]:
    """The planned events that start before the run ends, in order of time."""
    found = [{"duration": 1} | event for event in study.setting(case, "climate.events", [])]
    return sorted((e for e in found if e["round"] <= study.setting(case, "rounds")), key=lambda e: e["round"])


def changes_of(study: Study, case: Case) -> list[dict[str, Any]]:
    return changes_in(study.settings[case.number])


def event_responses(study: Study) -> pd.DataFrame:
    """`event_response` by `case`, `event` (its place in `events_of`) and `value`."""
    planned = {case.number: events_of(study, case) for case in study.cases}
    found = []
    for piece in pieces(study, "rounds", ["round", "population", "species"]) if any(planned.values()) else ():
        for case, rows in piece.groupby("case"):
            for index, event in enumerate(planned[case][:MOST_EVENTS]):
                start, duration = event["round"], event["duration"]
                later = [e["round"] for e in planned[case] if e["round"] >= start + duration]
                for value in ("population", "species"):
                    runs = events.run_responses(
                        rows, start, duration, value, ["case"], min([math.inf, *later])
                    )
                    found.append(runs.assign(event=index, value=value))
    if not found:
        return pd.DataFrame()
    return events.mean_response(joined(found).sort_values(["event", "case"]), ["case", "event", "value"])
