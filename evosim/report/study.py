"""One results folder, or several as if their scenarios were one experiment's."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, Protocol, TypeVar, runtime_checkable

import numpy as np
import pandas as pd

from evosim.analysis.contrasts import matching
from evosim.analysis.persistence import with_collapsed
from evosim.analysis.sensitivity import sobol_indices
from evosim.config.errors import ConfigError, unknown
from evosim.config.nodes import is_map
from evosim.report.colours import DASHES, MARKERS, colour_at, dash_at, ramp
from evosim.report.stored_settings import at_point, setting_at
from evosim.report.words import case_label

T = TypeVar("T")

MOST_CASES = 12
#: A sweep's detailed figures show about this many of its points.
_POINTS_SHOWN = 6


class Source(Protocol):
    """What a report reads of `Results`."""

    manifest: Any

    @property
    def folder(self) -> Path: ...
    @property
    def every_run(self) -> pd.DataFrame: ...
    @property
    def gaps(self) -> str | None: ...
    @property
    def command(self) -> str: ...
    def pieces(
        self, name: str, *, runs: Iterable[int] | None = None, columns: Sequence[str] | None = None
    ) -> Iterator[pd.DataFrame]: ...


@runtime_checkable
class SingleRun(Protocol):
    """What a plot reads of a `Run`."""

    def as_source(self) -> Source: ...


@dataclass(frozen=True, eq=False)
class Case:
    """One scenario at one sweep point: a line, a row or a panel in a figure."""

    #: Its value in the `case` column.
    number: int
    label: str
    scenario: str
    #: The swept keys' values.
    point: Mapping[str, Any]
    colour: str
    dash: Any
    #: One for each finished replicate.
    runs: np.ndarray

    @property
    def marker(self) -> str:
        """What its dash is to a line, for a dot."""
        return MARKERS[DASHES.index(self.dash)]


class Study:
    """`summary` and every table carry `run`, `scenario`, `replicate`, the swept keys, `point` and `case`.

    Runs are numbered on from folder to folder. So are replicates where seeds differ, since only the same seed
    gives the same draws. `baseline` is a scenario's name, or values of `scenario` and swept keys.
    """

    def __init__(self, sources: Sequence[Source], baseline: str | Mapping[str, Any] | None = None) -> None:
        _check_alike(sources)
        self.sources = tuple(sources)
        first = sources[0].manifest
        self.model, self.design, self.points = first.model, first.design, first.points
        self.axes = tuple(axis.key for axis in first.axes)
        self.tables = frozenset(name for source in sources for name in source.manifest.tables)
        folders = _folder_labels(sources)
        self.name = " against ".join(folders)
        #: Each scenario's folder, and its name there.
        self.homes: dict[str, tuple[Source, str]] = {}
        self._first_runs, summaries = [0], []
        first_replicates: dict[int, int] = {}
        frames = [source.every_run for source in sources]
        stride = max(1, *(int(np.max(rows["replicate"].to_numpy(), initial=0)) + 1 for rows in frames))
        for folder, source, rows in zip(folders, sources, frames, strict=True):
            own = source.manifest.scenarios
            names = {
                s: s if len(sources) == 1 else folder if len(own) == 1 else f"{folder}: {s}" for s in own
            }
            self.homes |= {name: (source, scenario) for scenario, name in names.items()}
            first_replicates.setdefault(source.manifest.seed, len(first_replicates) * stride)
            summaries.append(
                rows.assign(
                    run=rows["run"] + self._first_runs[-1],
                    scenario=rows["scenario"].map(names).astype("str"),
                    replicate=rows["replicate"] + first_replicates[source.manifest.seed],
                    point=rows["run"] % self.points,
                )
            )
            self._first_runs.append(self._first_runs[-1] + stride * len(own) * self.points)
        self.scenarios = tuple(self.homes)
        self.summary = with_collapsed(pd.concat(summaries, ignore_index=True))
        places = self.summary["scenario"].map({name: i for i, name in enumerate(self.scenarios)})
        self.summary["case"] = places.astype("int64") * self.points + self.summary["point"]
        #: False if some folders have different seeds.
        self.paired = len(first_replicates) == 1
        self.baseline = self._chosen_baseline(baseline)
        self._kept: dict[Any, Any] = {}

    @property
    def sampled(self) -> bool:
        return bool(self.design != "grid")

    @cached_property
    def grid_sizes(self) -> list[int]:
        """How many values each axis of a grid has. The last axis changes fastest from point to point."""
        axes = self.sources[0].manifest.axes
        return [len(axis.values or ()) or self.summary[axis.key].nunique(dropna=False) for axis in axes]

    @cached_property
    def replicates(self) -> int:
        """The most that any case has finished."""
        return int(np.bincount(self.summary["case"], minlength=1).max())

    def colour(self, scenario: str) -> str:
        return colour_at(self.scenarios.index(scenario))

    def dash(self, scenario: str) -> Any:
        return dash_at(self.scenarios.index(scenario))

    def setting(self, case: Case | str, key: str, default: Any = None) -> Any:
        """A setting by its dotted key, in a case, or in a scenario at the first sweep point."""
        settings = self._first_settings(case) if isinstance(case, str) else self.settings[case.number]
        return setting_at(settings, key, default)

    @cached_property
    def settings(self) -> dict[int, dict[str, Any]]:
        """Those of every case that has a finished run, as nested data."""
        firsts = self.summary.drop_duplicates("case")[["case", "scenario", *self.axes]].to_dict("records")
        return {
            row["case"]: at_point(self._first_settings(row["scenario"]), {key: row[key] for key in self.axes})
            for row in firsts
        }

    def _first_settings(self, scenario: str) -> dict[str, Any]:
        source, name = self.homes[scenario]
        return dict(source.manifest.settings[name])

    def label(self, row: Mapping[str, Any]) -> str:
        """A row's scenario and sweep point in words, leaving out what all rows share."""
        several = len(self.scenarios) > 1
        if self.sampled and "point" in row:
            return case_label(row, ["point"], several)
        return case_label(row, self.axes, several)

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        """At most `MOST_CASES` with finished runs: every one if they fit, else a spread of them."""
        return self.cases_of(self._shown())

    def case(self, number: int) -> Case:
        """The one of `cases` with this value in the `case` column."""
        return next(case for case in self.cases if case.number == number)

    @property
    def case_heading(self) -> str:
        """For a table's column of case labels."""
        return "Setting" if self.axes else "Scenario"

    def only(self, chosen: str | Mapping[str, Any]) -> Study:
        """The same study, showing just this scenario, or the cases with these values."""
        numbers = np.unique(self.summary["case"][matching(self.summary, self._checked(chosen, "only"))])
        return self.showing(numbers[spread([len(numbers)], MOST_CASES)])

    def showing(self, numbers: Iterable[int]) -> Study:
        """The same study, with these as its `cases`."""
        narrowed = copy.copy(self)
        narrowed._kept = {}
        narrowed.cases = self.cases_of(numbers)
        return narrowed

    def cases_of(self, numbers: Iterable[int]) -> tuple[Case, ...]:
        rows = self.summary[self.summary["case"].isin(list(numbers))]
        points = sorted(rows["point"].unique())
        shades = ramp(len(points)) if self.points > 1 and len(self.scenarios) == 1 else None
        cases = []
        for number, runs in rows.groupby("case"):
            row = runs[["scenario", "point", *self.axes]].head(1).to_dict("records")[0]
            scenario, place = row["scenario"], points.index(row["point"])
            colour = shades[place] if shades else self.colour(scenario)
            dash = self.dash(scenario) if shades or len(points) == 1 else DASHES[place % len(DASHES)]
            point = {key: row[key] for key in self.axes}
            cases.append(Case(number, self.label(row), scenario, point, colour, dash, runs["run"].to_numpy()))
        return tuple(cases)

    def pieces(
        self, table: str, columns: Sequence[str] | None = None, runs: Iterable[int] | None = None
    ) -> Iterator[pd.DataFrame]:
        """A table, a few whole runs at a time; nothing if it wasn't stored.

        Only `run` and the `columns` are given, and these may name the labels, such as `scenario` or `case`.
        """
        labels = self.summary.set_index("run")[["scenario", "replicate", *self.axes, "point", "case"]]
        chosen = labels.index.to_numpy() if runs is None else np.fromiter(runs, np.int64)
        for source, first, end in zip(self.sources, self._first_runs, self._first_runs[1:], strict=False):
            stored = source.manifest.tables.get(table)
            if stored is None:
                continue
            wanted = list(dict.fromkeys(["run", *([*labels, *stored] if columns is None else columns)]))
            own = [name for name in wanted if name in stored and name not in labels]
            for piece in source.pieces(
                table, runs=chosen[(first <= chosen) & (chosen < end)] - first, columns=own
            ):
                if len(piece):
                    piece["run"] += first
                    places = labels.index.get_indexer(piece["run"])
                    added = {name: labels[name].array.take(places) for name in wanted if name in labels}
                    yield piece.assign(**added).reindex(columns=wanted)

    def sensitivity(self, column: str) -> pd.DataFrame:
        """`sobol_indices` of a summary column, for each scenario."""
        samples = self.sources[0].manifest.samples if self.design == "sensitivity" else None
        tables = [
            sobol_indices(self.summary[self.summary["scenario"] == name], column, self.axes, samples)
            for name in self.scenarios
        ]
        return (
            pd.concat(tables, keys=self.scenarios, names=["scenario"]).reset_index(0).reset_index(drop=True)
        )

    def once(self, compute: Callable[..., T], *arguments: Any) -> T:
        """`compute(study, *arguments)`, kept so that several figures cost one pass over a table."""
        if (compute, arguments) not in self._kept:
            self._kept[compute, arguments] = compute(self, *arguments)
        return self._kept[compute, arguments]

    def _chosen_baseline(self, asked: str | Mapping[str, Any] | None) -> dict[str, Any]:
        """By default the first scenario, or a lone scenario's first grid point. Empty if there is none."""
        if asked is None:
            first = self.summary.nsmallest(1, "case").to_dict("records")
            keys = ["scenario"] if len(self.scenarios) > 1 else [] if self.sampled else self.axes
            return {key: row[key] for row in first for key in keys}
        return self._checked(asked, "baseline")

    def _checked(self, asked: str | Mapping[str, Any], role: str) -> dict[str, Any]:
        values = dict(asked) if is_map(asked) else {"scenario": str(asked)}
        for key in values.keys() - {"scenario", *self.axes, *(["point"] if role == "only" else [])}:
            raise ConfigError(f"{role}: {unknown('swept key', key, self.axes)}")
        if values.get("scenario", self.scenarios[0]) not in self.scenarios:
            raise ConfigError(f"{role}: {unknown('scenario', values['scenario'], self.scenarios)}")
        matching(self.summary, values)
        return values

    def _shown(self) -> list[int]:
        finished = np.unique(self.summary["case"])
        if len(finished) <= MOST_CASES:
            return list(finished)
        room = max(1, min(_POINTS_SHOWN, MOST_CASES // len(self.scenarios)))
        points = list(range(min(room, 4))) if self.sampled else spread(self.grid_sizes, room)
        chosen = finished[np.isin(finished % self.points, points)]
        baseline = self.summary["case"][matching(self.summary, self.baseline)]
        ranked = sorted(chosen if len(chosen) else finished, key=lambda case: case not in baseline.to_numpy())
        return ranked[:MOST_CASES]


#: What a plot function takes: a `Run`, `Results`, or several `Results` to compare.
Sources = Study | SingleRun | Source | Sequence[Source]


def as_study(source: Sources) -> Study:
    """What a plot function was given, as a study."""
    if isinstance(source, Study):
        return source
    if isinstance(source, SingleRun):
        return Study([source.as_source()])
    sources = source if isinstance(source, Sequence) else [source]
    if not all(hasattr(one, "manifest") for one in sources):
        raise ConfigError(f"this needs a Run, Results or a list of Results, not {type(source).__name__}")
    return Study(sources)


def spread(sizes: Sequence[int], room: int) -> list[int]:
    """Points of a grid, at most `room`: evenly spaced values of each axis, with its ends if they fit."""
    counts = [1] * len(sizes)
    for _ in range(room):
        for axis, size in enumerate(sizes):
            if counts[axis] < size and np.prod(counts) // counts[axis] * (counts[axis] + 1) <= room:
                counts[axis] += 1
    picks = [np.linspace(0, size - 1, n).round().astype(int) for size, n in zip(sizes, counts, strict=True)]
    return [int(np.ravel_multi_index(place, sizes)) if sizes else 0 for place in product(*picks)]


def _folder_labels(sources: Sequence[Source]) -> list[str]:
    """The shortest names that tell the folders apart."""
    for labels in ([s.manifest.name for s in sources], [s.folder.resolve().name for s in sources]):
        if len(set(labels)) == len(labels):
            return labels
    return [str(source.folder) for source in sources]


def _check_alike(sources: Sequence[Source]) -> None:
    if not sources:
        raise ConfigError("a report needs at least one results folder")
    first, seen = sources[0], set()
    for source in sources:
        if source.folder.resolve() in seen:
            raise ConfigError(f"{source.folder} is given twice")
        seen.add(source.folder.resolve())
        if source.manifest.model != first.manifest.model:
            why = f"one is of {first.manifest.model} and the other of {source.manifest.model}"
        elif repr(source.manifest.config.get("sweep")) != repr(first.manifest.config.get("sweep")):
            why = "their sweeps differ. Give both the same sweep, or report on each alone"
        else:
            continue
        raise ConfigError(f"{first.folder} and {source.folder} can't be compared as scenarios: {why}")
