"""The one form of results that figures, findings and reports are made from."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby, pairwise, product
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from evosim.analysis.contrasts import matching
from evosim.analysis.sensitivity import sobol_indices
from evosim.config.errors import ConfigError, unknown
from evosim.config.layers import dotted
from evosim.config.nodes import is_map
from evosim.config.schema import leaves_of
from evosim.experiment.axes import as_text
from evosim.experiment.stored_settings import settings_of
from evosim.models import find_model, get_model
from evosim.report.colours import DASHES, MARKERS, colour_at, dash_at, ramp
from evosim.report.parts import Cell
from evosim.report.words import case_label

T = TypeVar("T")
#: A `Run`, `Results`, or a list of those.
Sources = Any
#: A scenario's name, or values of `scenario` and swept keys.
Choice = str | Mapping[str, Any] | None

MOST_CASES = 12
#: A sweep's detailed figures show about this many of its points.
_POINTS_SHOWN = 6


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
    #: As in `Study.settings`.
    settings: Any
    #: Cases need not have stored the same ones.
    tables: Collection[str]

    @property
    def cell(self) -> Cell:
        return Cell(self.label, colour=self.colour)

    @property
    def marker(self) -> str:
        """What its dash is to a line, for a dot."""
        return MARKERS[DASHES.index(self.dash)]


class Study:
    """A `Run`, `Results`, or a list of those as if their scenarios were one experiment's.

    `summary` and every table carry `run`, `scenario`, `replicate`, the swept keys, `point` and `case`. Runs
    are numbered on from source to source. So are replicates where seeds differ, since only the same seed
    gives the same draws.
    """

    def __init__(self, results: Sources, baseline: Choice = None) -> None:
        self.sources = list(results) if isinstance(results, list | tuple) else [results]
        #: The sources that are stored, and so have a `manifest`.
        self.folders = [one for one in self.sources if hasattr(one, "manifest")]
        self._check_alike()
        first = self.folders[0].manifest if self.folders else None
        self.model, self.seeds = _header(self.sources[0]).model, [_header(one).seed for one in self.sources]
        self.design: str = first.design if first else "grid"
        self.points: int = first.points if first else 1
        self.samples: Any = first and first.samples
        self.sampled = self.design != "grid"
        #: Each swept key's record in the manifest, and its values or range as the config has them.
        self.axis_records = {axis.key: axis for axis in first.axes} if first else {}
        self.vary, self.axes = _sweep(self.sources[0]).get("vary", {}), tuple(self.axis_records)
        names = self._names() if isinstance(results, list | tuple) or first else ["this run"]
        self.name = " against ".join(names)
        #: Each scenario's source, and its name there.
        self.origins: dict[str, tuple[Any, str]] = {}
        for name, source in zip(names, self.sources, strict=True):
            own = source.manifest.scenarios if source in self.folders else [name]
            for scenario in own:
                shown = scenario if len(names) == 1 else name if len(own) == 1 else f"{name}: {scenario}"
                self.origins[shown] = source, scenario
        self.scenarios = tuple(self.origins)
        self.tables = {name for source in self.sources for name in self._tables_of(source)}
        #: False if some sources have different seeds.
        self.paired = len(set(self.seeds)) == 1
        self.summary, self._first_runs = self._numbered_runs()
        self.baseline = self._usual_baseline() if baseline is None else self._checked(baseline, "baseline")
        self._computed: dict[Any, Any] = {}

    @cached_property
    def measures(self) -> tuple[str, ...]:
        """The summary columns that are the user's own."""
        own = (
            one.manifest.measures if one in self.folders else get_model(self.model).own_measures(one.settings)
            for one in self.sources
        )
        return tuple(dict.fromkeys(chain(*own)))

    @cached_property
    def grid_sizes(self) -> list[int]:
        """How many values each axis of a grid has. The last axis changes fastest from point to point."""
        axes = self.axis_records.values()
        return [len(axis.values or ()) or self.summary[axis.key].nunique(dropna=False) for axis in axes]

    @cached_property
    def replicates(self) -> int:
        """The most that any case has finished."""
        return int(np.bincount(self.summary["case"], minlength=1).max())

    @cached_property
    def case_rows(self) -> dict[int, dict[str, Any]]:
        """The `scenario`, `point` and swept values of every case that has a finished run, by its number."""
        firsts = self.summary.drop_duplicates("case").set_index("case").sort_index()
        return dict(firsts[["scenario", "point", *self.axes]].to_dict("index"))

    @cached_property
    def settings(self) -> dict[int, Any]:
        """The `Settings` of those cases (see `settings_of`); each is None if the model isn't installed."""
        model, found = find_model(self.model), dict.fromkeys(self.case_rows)
        for name, group in groupby(found, lambda case: self.case_rows[case]["scenario"]):
            (source, scenario), cases = self.origins[name], list(group)
            if source not in self.folders:
                found[cases[0]] = source.settings
            elif model:
                rows = [self.case_rows[case] | {"scenario": scenario} for case in cases]
                found |= zip(cases, settings_of(source.manifest, source.folder, model, rows), strict=True)
        return found

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        """At most `MOST_CASES` with finished runs: every one if they fit, else a spread of them."""
        return self._cases_of(self._shown())

    def case(self, number: int) -> Case:
        """The one of `cases` with this value in the `case` column."""
        return next(case for case in self.cases if case.number == number)

    @property
    def case_heading(self) -> str:
        """For a table's column of case labels."""
        return "Case" if self.axes else "Scenario"

    def colour(self, scenario: str) -> str:
        return colour_at(self.scenarios.index(scenario))

    def dash(self, scenario: str) -> Any:
        return dash_at(self.scenarios.index(scenario))

    def label(self, case: int | Mapping[str, Any]) -> str:
        """The scenario and sweep point of a case or a row in words, leaving out what all share."""
        row = case if isinstance(case, Mapping) else self.case_rows[case]
        axes = ["point"] if self.sampled and "point" in row else self.axes
        return case_label(row, axes, len(self.scenarios) > 1, self._keys)

    def only(self, chosen: str | Mapping[str, Any]) -> Study:
        """The same study, showing just this scenario, or the cases with these values."""
        numbers = np.unique(self.summary["case"][matching(self.summary, self._checked(chosen, "only"))])
        return self.showing(numbers[spread([len(numbers)], MOST_CASES)])

    def showing(self, numbers: Iterable[int]) -> Study:
        """The same study, with these as its `cases`."""
        cases, narrowed = self._cases_of(numbers), copy.copy(self)
        narrowed.cases, narrowed._computed = cases, {}
        return narrowed

    def once(self, compute: Callable[..., T], *arguments: Any) -> T:
        """`compute(study, *arguments)`, cached so that several figures cost one pass over a table."""
        if (compute, arguments) not in self._computed:
            self._computed[compute, arguments] = compute(self, *arguments)
        return self._computed[compute, arguments]

    def pieces(
        self, table: str, columns: Sequence[str], runs: Iterable[int] | None = None
    ) -> Iterator[pd.DataFrame]:
        """A table, a few whole runs at a time; nothing if it wasn't stored.

        Only `run` and the `columns` are given, and these may name the labels, such as `scenario` or `case`.
        """
        labels = self.summary.set_index("run")[["scenario", "replicate", *self.axes, "point", "case"]]
        chosen = labels.index.to_numpy() if runs is None else np.fromiter(runs, np.int64)
        wanted = list(dict.fromkeys(["run", *columns]))
        unlabelled = [name for name in wanted if name not in labels]
        for source, (first, end) in zip(self.sources, pairwise(self._first_runs), strict=True):
            own = chosen[(first <= chosen) & (chosen < end)] - first
            if table not in self._tables_of(source) or not len(own):
                continue
            if source in self.folders:
                stored = [name for name in unlabelled if name in source.manifest.tables[table]]
                found = source.pieces(table, runs=own, columns=stored)
            else:
                found = [source.table(table).filter(unlabelled).assign(run=0)]
            for piece in filter(len, found):
                piece["run"] += first
                places = labels.index.get_indexer(piece["run"])
                added = {name: labels[name].array.take(places) for name in wanted if name in labels}
                yield piece.assign(**added).reindex(columns=wanted)

    def sensitivity(self, column: str) -> pd.DataFrame:
        """`sobol_indices` of a summary column, for each scenario."""
        samples = self.samples if self.design == "sensitivity" else None
        tables = {
            name: sobol_indices(self.summary[self.summary["scenario"] == name], column, self.axes, samples)
            for name in self.scenarios
        }
        return pd.concat(tables, names=["scenario"]).reset_index(0).reset_index(drop=True)

    def _tables_of(self, source: Any) -> Collection[str]:
        if source in self.folders:
            return source.manifest.tables
        return (*source.tables, *get_model(self.model).on_request)

    def _tables_kept(self, case: int) -> Collection[str]:
        """The scenarios of one folder may differ in them."""
        source, settings = self.origins[self.case_rows[case]["scenario"]][0], self.settings[case]
        # Without its copy of an input file, a case's own can't be told.
        with contextlib.suppress(ConfigError):
            if settings and source in self.folders:
                return get_model(self.model).columns(settings).keys() & self._tables_of(source)
        return self._tables_of(source)

    def _check_alike(self) -> None:
        if not self.sources:
            raise ConfigError("a report needs at least one results folder")
        first, paths = self.sources[0], [one.folder.resolve() for one in self.folders]
        for one in self.folders:
            if paths.count(one.folder.resolve()) > 1:
                raise ConfigError(f"{one.folder} is given twice")
        for one in self.sources:
            if one not in self.folders and not hasattr(one, "tables"):
                raise ConfigError(f"this needs a Run, Results or a list of those, not {type(one).__name__}")
            if (model := _header(one).model) != _header(first).model:
                why = f"one is of {_header(first).model} and the other of {model}"
            elif repr(_sweep(one)) != repr(_sweep(first)):
                why = "their sweeps differ. Give both the same sweep, or report on each alone"
            else:
                continue
            pair = " and ".join(str(getattr(source, "folder", "a run")) for source in (first, one))
            raise ConfigError(f"{pair} can't be compared as scenarios: {why}")

    def _names(self) -> list[str]:
        """The shortest that tell the sources apart."""
        for name in (lambda s: s.manifest.name, lambda s: s.folder.resolve().name, lambda s: str(s.folder)):
            names = [name(s) if s in self.folders else f"run {n}" for n, s in enumerate(self.sources, 1)]
            if len(set(names)) == len(names):
                break
        return names

    def _runs_of(self, source: Any) -> pd.DataFrame:
        """A source's summary with the numbers that it has by itself, and under the study's scenarios."""
        names = {own: name for name, (origin, own) in self.origins.items() if origin is source}
        if source in self.folders:
            rows = source.every_run
        else:
            row = {"run": 0, "scenario": next(iter(names)), "replicate": 0, "case": 0, **source.summary}
            rows = get_model(self.model).with_derived(pd.DataFrame([row]))
        scenarios = rows["scenario"].map(names).astype("str")
        return rows.assign(scenario=scenarios, point=rows["case"] % self.points)

    def _numbered_runs(self) -> tuple[pd.DataFrame, list[int]]:
        """The summary, and the number at which each source's runs start."""
        frames = [self._runs_of(source) for source in self.sources]
        seeds, first_runs = list(dict.fromkeys(self.seeds)), [0]
        stride = 1 + max(rows["replicate"].to_numpy().max(initial=0) for rows in frames)
        for rows, seed in zip(frames, self.seeds, strict=True):
            rows["replicate"] += stride * seeds.index(seed)
            rows["run"] += first_runs[-1]
            first_runs.append(rows["run"].to_numpy().max(initial=first_runs[-1]) + 1)
        summary = pd.concat(frames, ignore_index=True)
        places = pd.Index(self.scenarios).get_indexer(summary["scenario"])
        return summary.assign(case=places * self.points + summary["point"]), first_runs

    def _usual_baseline(self) -> dict[str, Any]:
        """The first scenario, or a lone scenario's first grid point. Empty if there is none."""
        keys = ["scenario"] if len(self.scenarios) > 1 else [] if self.sampled else self.axes
        return {key: row[key] for row in self.summary.nsmallest(1, "case").to_dict("records") for key in keys}

    def _checked(self, asked: str | Mapping[str, Any], role: str) -> dict[str, Any]:
        """With its values as the summary has them. Text may also be `KEY=VALUE`."""
        key, _, text = map(str.strip, str(asked).partition("="))
        swept = key in self.axes and asked not in self.scenarios
        given = dict(asked) if is_map(asked) else {key: text} if swept else {"scenario": str(asked)}
        types = {"scenario": "text"} | {axis.key: axis.type for axis in self.axis_records.values()}
        for key in given.keys() - {*types, *(["point"] if role == "only" else [])}:
            raise ConfigError(f"{role}: {unknown('swept key', key, self.axes)}")
        values = {key: _as_stored(value, types.get(key)) for key, value in given.items()}
        if values.get("scenario", self.scenarios[0]) not in self.scenarios:
            raise ConfigError(f"{role}: {unknown('scenario', values['scenario'], self.scenarios)}")
        matching(self.summary, values)
        return values

    @cached_property
    def _keys(self) -> set[str]:
        firsts = (next(iter(one.manifest.settings.values())) for one in self.folders)
        return {dotted(path) for settings in firsts for path in leaves_of(settings)}

    def _cases_of(self, numbers: Iterable[int]) -> tuple[Case, ...]:
        rows, cases = self.summary[self.summary["case"].isin(list(numbers))], []
        points = sorted(rows["point"].unique())
        shades = ramp(len(points)) if self.points > 1 and len(self.scenarios) == 1 else None
        for number, runs in rows.groupby("case")["run"]:
            row = self.case_rows[number]
            scenario, place = row["scenario"], points.index(row["point"])
            colour = shades[place] if shades else self.colour(scenario)
            dash = self.dash(scenario) if shades or len(points) == 1 else DASHES[place % len(DASHES)]
            point = {key: row[key] for key in self.axes}
            held = runs.to_numpy(), self.settings[number], self._tables_kept(number)
            cases.append(Case(number, self.label(row), scenario, point, colour, dash, *held))
        return tuple(cases)

    def _shown(self) -> list[int]:
        if len(finished := list(self.case_rows)) <= MOST_CASES:
            return finished
        room = max(1, min(_POINTS_SHOWN, MOST_CASES // len(self.scenarios)))
        points = range(min(room, 4)) if self.sampled else spread(self.grid_sizes, room)
        chosen = [case for case in finished if case % self.points in points]
        baseline = set(self.summary["case"][matching(self.summary, self.baseline)])
        return sorted(chosen or finished, key=lambda case: case not in baseline)[:MOST_CASES]


def _header(source: Any) -> Any:
    """What has its `model` and `seed`."""
    return getattr(source, "manifest", source)


def _sweep(source: Any) -> dict[str, Any]:
    return source.manifest.config.get("sweep", {}) if hasattr(source, "manifest") else {}


def as_study(results: Sources) -> Study:
    """What a plot function was given. A report gives its own study."""
    return results if isinstance(results, Study) else Study(results)


def _as_stored(value: Any, kind: str | None) -> Any:
    if kind == "text":
        return value if value is None else as_text(value)
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            return {"true": True, "false": False}[value] if value in ("true", "false") else float(value)
    return value


def spread(sizes: Sequence[int], room: int) -> list[int]:
    """Points of a grid, at most `room`: evenly spaced values of each axis, with its ends if they fit."""
    counts = [1] * len(sizes)
    for _ in range(room):
        for axis, size in enumerate(sizes):
            if counts[axis] < size and np.prod(counts) // counts[axis] * (counts[axis] + 1) <= room:
                counts[axis] += 1
    picks = [np.linspace(0, size - 1, n).round().astype(int) for size, n in zip(sizes, counts, strict=True)]
    return [int(np.ravel_multi_index(place, sizes)) if sizes else 0 for place in product(*picks)]
