"""What the settings plan, and stored tables boiled down a piece at a time. No table is ever loaded whole."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from evosim.analysis.intervals import margin
from evosim.config.errors import ConfigError
from evosim.ecology.settings import EcologicalSettings
from evosim.environment.changes import Change
from evosim.environment.climate_settings import Event
from evosim.report.study import Case, Study

#: Keeps a report's time and memory level however many replicates there are.
MOST_RUNS_READ = 2400
#: What `low` and `high` are in a frame of `bands`.
BAND = "Middle 80% of runs"
#: Up to this many recorded rounds are drawn one by one; more are averaged into `_SPANS`.
_MOST_POINTS, _SPANS, _COARSE_SPANS = 1201, 250, 100
#: The first and the last round.
Window = tuple[int, int] | None


@dataclass(frozen=True)
class Timeline:
    """One case's runs over time."""

    rounds: np.ndarray
    #: [run, point] for each column or category.
    values: dict[Any, np.ndarray]

    def in_percent_of(self, whole: Any) -> Timeline:
        return Timeline(self.rounds, {name: percent(runs, whole) for name, runs in self.values.items()})


def changes_in(settings: EcologicalSettings) -> list[Change]:
    """Those that come before the run ends, in order of time."""
    return sorted((one for one in settings.changes if one.round <= settings.rounds), key=attrgetter("round"))


def events_in(settings: EcologicalSettings) -> list[Event]:
    """The same for the planned climate events."""
    events = settings.climate.events
    return sorted((one for one in events if one.round <= settings.rounds), key=attrgetter("round"))


def has_cycle(settings: EcologicalSettings) -> bool:
    return settings.climate.has_cycle or any(stage.climate.has_cycle for stage in settings.stages)


def with_landscape(study: Study) -> list[Case]:
    return [case for case in study.cases if case.settings.landscape]


def replicates_read(study: Study) -> int:
    return MOST_RUNS_READ // max(1, len(study.cases))


def pieces(study: Study, table: str, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Of the cases that figures show."""
    runs = np.concatenate([case.runs[: replicates_read(study)] for case in study.cases])
    return study.pieces(table, ["case", "replicate", *columns], runs)


def joined(frames: Iterable[pd.DataFrame], columns: Sequence[str] = ("case",)) -> pd.DataFrame:
    """One below the other. If there are none, an empty frame with these `columns`."""
    found = list(frames)
    return pd.concat(found, ignore_index=True) if found else pd.DataFrame(columns=list(columns))


def runs_of(study: Study, case: Case, table: str, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
    """The rows of each of the case's runs that are read, in order. A run may have none."""
    runs = case.runs[: replicates_read(study)]
    # Without the labels, which would double a piece of millions of rows.
    found = chain.from_iterable(map(_split_by_run, study.pieces(table, columns, runs)))
    rows = next(found, None)
    for run in runs:
        if rows is not None and rows["run"].iloc[0] == run:
            yield rows
            rows = next(found, None)
        else:
            yield pd.DataFrame(columns=list(columns), dtype=np.int64)


def _split_by_run(piece: pd.DataFrame) -> Iterator[pd.DataFrame]:
    firsts = np.flatnonzero(np.diff(piece["run"].to_numpy())) + 1
    return (piece.iloc[first:end] for first, end in pairwise([0, *firsts, len(piece)]))


def first_run(study: Study, case: Case, table: str, columns: Sequence[str]) -> pd.DataFrame:
    return next(
        study.pieces(table, columns, case.runs[:1]), pd.DataFrame(columns=list(columns), dtype=np.int64)
    )


def recorded_rounds(study: Study, case: Case, table: str) -> np.ndarray:
    """Those of a table, with the ones that have no row because nothing was left."""
    last, stride = case.settings.rounds, case.settings.record.every
    if case.settings.TABLES[table].rows == "survey":
        # Not from the settings, since a run that was cut short keeps the stride that it began with.
        seen = first_run(study, case, table, ["round"])["round"].unique()
        stride = int(np.gcd.reduce(seen[seen < last])) or max(1, last)
    return np.append(np.arange(0, last, stride), last)


def even_rounds(study: Study, case: Case, table: str) -> np.ndarray:
    """The recorded rounds after the burn-in, without a last one that is out of step, unless it is alone."""
    rounds = study.once(recorded_rounds, case, table)
    even = rounds[(rounds > case.settings.record.burn_in) & (rounds % max(1, rounds[:2].max()) == 0)]
    return even if len(even) else rounds[-1:]


def after_burn_in(study: Study, table: str, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
    burn_in = {case.number: case.settings.record.burn_in for case in study.cases}
    for piece in pieces(study, table, ["round", *columns]):
        yield piece[piece["round"] > piece["case"].map(burn_in)]


def last_rows(study: Study, table: str, columns: tuple[str, ...]) -> pd.DataFrame:
    """The rows of each run's last round."""
    last = {case.number: case.settings.rounds for case in study.cases}
    found = pieces(study, table, ["round", *columns])
    return joined([piece[piece["round"] == piece["case"].map(last)] for piece in found])


def over_time(
    study: Study,
    table: str,
    columns: Sequence[str] | Mapping[str, str],
    window: Window = None,
    samples: int = 1,
) -> pd.DataFrame:
    """`case`, `measure`, `round` and the `bands` of these columns, which a mapping gives other names."""
    found = read_ahead(study, table, list(columns), window and (int(window[0]), int(window[1])))
    if window and not found:
        raise ConfigError(f"no round from {window[0]} to {window[1]} was recorded")
    names = columns if isinstance(columns, Mapping) else dict(zip(columns, columns, strict=True))
    lines = {
        case: Timeline(line.rounds, {names[c]: line.values[c] for c in columns})
        for case, line in found.items()
    }
    return tidy(lines, partial(bands, samples=samples))


def tidy(
    lines: Mapping[int, Timeline],
    summarise: Callable[[np.ndarray], Mapping[str, np.ndarray]],
    key: str = "measure",
    x: str = "round",
) -> pd.DataFrame:
    """`case`, `key`, `x` and what `summarise` makes of the runs, for each series that has any value."""
    frames = (
        pd.DataFrame({"case": case, key: name, x: line.rounds, **summarise(runs)})
        for case, line in lines.items()
        for name, runs in line.values.items()
        if not np.isnan(runs).all()
    )
    return joined(frames, ["case", key, x, "mean"])


def read_ahead(
    study: Study, table: str, columns: Sequence[str], window: Window = None
) -> dict[int, Timeline]:
    """`timelines` of at least these columns. Each is read once, so naming many saves later passes."""
    found: dict[int, Timeline] = study.once(_nothing_read, table, window)
    if missing := [name for name in columns if not any(name in line.values for line in found.values())]:
        for case, line in timelines(study, table, missing, window=window).items():
            found.setdefault(case, line).values.update(line.values)
    return found


def _nothing_read(study: Study, table: str, window: Window) -> dict[int, Timeline]:
    return {}


def bands(runs: np.ndarray, samples: int = 1) -> dict[str, np.ndarray]:
    """Of [run, point]: the `mean`, the middle 80% from `low` to `high`, a `first_run` and a `second_run`.

    With no `samples`, or of one run, just the mean.
    """
    if len(runs) == 1 or not samples:
        return {"mean": mean_of(runs)}
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        ends = (np.nanquantile if np.isnan(runs).any() else np.quantile)(runs, [0.1, 0.9], axis=0)
    low, high = ends.astype(runs.dtype)
    shown = dict(zip(("first_run", "second_run"), runs[:samples], strict=False))
    return {"mean": mean_of(runs), "low": low, "high": high} | shown


def estimates(runs: np.ndarray) -> dict[str, np.ndarray]:
    """Of [run, point]: the `mean` of the runs that have a value, and its 95% interval."""
    table = pd.DataFrame(runs)
    mean, half = table.mean().to_numpy(), np.asarray(margin(table.std(), table.count()))
    return {"mean": mean, "low": mean - half, "high": mean + half}


def percent(part: np.ndarray | int, whole: np.ndarray) -> np.ndarray:
    return 100 * part / np.where(whole > 0, whole, np.nan)


def in_percent(table: pd.DataFrame, share: str) -> pd.DataFrame:
    """With a share as the column `percent`, and its `low` and `high` to match."""
    scaled = table.assign(**{name: 100 * table[name] for name in (share, "low", "high")})
    return scaled.rename(columns={share: "percent"})


def mean_of(runs: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanmean(runs, axis=0)


def timelines(
    study: Study,
    table: str,
    columns: Sequence[str],
    category: str | None = None,
    window: Window = None,
    coarse: bool = False,
) -> dict[int, Timeline]:
    """By case: the runs of each column, or of one column in each `category`. `coarse` has fewer points."""
    spans = {case.number: Spans(case.settings, window, coarse) for case in study.cases}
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
        case: Timeline(spans[case].rounds, {k: np.vstack(v) for k, v in found.items()})
        for case, found in blocks.items()
    }


class Spans:
    """Which point of a curve each recorded round falls in."""

    def __init__(self, settings: EcologicalSettings, window: Window = None, coarse: bool = False) -> None:
        self.every, recorded = settings.record.every, settings.kept_rounds
        self.skipped = int(np.searchsorted(recorded, window[0])) if window else 0
        recorded = recorded[self.skipped : np.searchsorted(recorded, window[1], "right") if window else None]
        most = _COARSE_SPANS if coarse else _SPANS if len(recorded) > _MOST_POINTS else _MOST_POINTS
        self.step = max(1, math.ceil((len(recorded) - 1) / most))
        cycle = settings.climate.period * settings.pace / self.every
        if self.step > 1 and cycle < 4 * self.step and has_cycle(settings):
            # Spans that cut across so short a cycle would beat against it, and show a swing that isn't there.
            self.step = round(math.ceil(self.step / cycle) * cycle)
        #: How many rounds a point averages, or 0 if each is one recorded round.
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
