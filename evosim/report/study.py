"""What figures and reports are drawn from."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Protocol, runtime_checkable

import numpy as np

from evosim.analysis.contrasts import matching
from evosim.config.errors import ConfigError
from evosim.experiment.comparison import Comparison, Source
from evosim.experiment.stored_settings import flattened, setting_at
from evosim.report.colours import DASHES, MARKERS, colour_at, dash_at, ramp
from evosim.report.words import case_label

MOST_CASES = 12
#: A sweep's detailed figures show about this many of its points.
_POINTS_SHOWN = 6


@runtime_checkable
class SingleRun(Protocol):
    """What a plot reads of a `Run`."""

    def as_source(self, *requested: str, name: str = ...) -> Source: ...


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


class Study(Comparison):
    """A comparison, with the cases that figures show and how they look."""

    def colour(self, scenario: str) -> str:
        return colour_at(self.scenarios.index(scenario))

    def dash(self, scenario: str) -> Any:
        return dash_at(self.scenarios.index(scenario))

    def setting(self, case: Case | str, key: str, default: Any = None) -> Any:
        """A setting by its dotted key, in a case, or in a scenario at the first sweep point."""
        if isinstance(case, str):
            source, name = self.homes[case]
            return setting_at(source.manifest.settings[name], key, default)
        return setting_at(self.settings[case.number], key, default)

    def label(self, row: Mapping[str, Any]) -> str:
        """A row's scenario and sweep point in words, leaving out what all rows share."""
        several = len(self.scenarios) > 1
        if self.sampled and "point" in row:
            return case_label(row, ["point"], several)
        return case_label(row, self.axes, several, self._keys)

    @cached_property
    def _keys(self) -> set[str]:
        return {
            key for source in self.sources for key in flattened(next(iter(source.manifest.settings.values())))
        }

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
        return "Case" if self.axes else "Scenario"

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

    def _shown(self) -> list[int]:
        finished = np.unique(self.summary["case"])
        if len(finished) <= MOST_CASES:
            return list(finished)
        room = max(1, min(_POINTS_SHOWN, MOST_CASES // len(self.scenarios)))
        points = list(range(min(room, 4))) if self.sampled else spread(self.grid_sizes, room)
        chosen = np.unique(self.summary["case"][self.summary["point"].isin(points)])
        baseline = self.summary["case"][matching(self.summary, self.baseline)]
        ranked = sorted(chosen if len(chosen) else finished, key=lambda case: case not in baseline.to_numpy())
        return ranked[:MOST_CASES]


#: What a plot function takes: a `Run`, `Results`, or several of either to compare.
Sources = Study | SingleRun | Source | Sequence[Source | SingleRun]


def as_study(source: Sources, *tables: str) -> Study:
    """What a plot function was given, as a study. A lone run makes these `tables` if it has to."""
    if isinstance(source, Study):
        return source
    if isinstance(source, SingleRun):
        return Study([source.as_source(*tables)])
    sources: list[Any] = [
        one.as_source(*tables, name=f"run {number}") if isinstance(one, SingleRun) else one
        for number, one in enumerate(source if isinstance(source, Sequence) else [source], 1)
    ]
    if not all(hasattr(one, "manifest") for one in sources):
        raise ConfigError(f"this needs a Run, Results or a list of those, not {type(source).__name__}")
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
