"""A checked experiment: scenarios × sweep points × replicates, as numbered runs.

A case is one scenario at one point. Cases are numbered scenario by scenario.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from evosim.config.errors import MOST_PROBLEMS_SHOWN, ConfigError, Place, Problem
from evosim.config.files import InputFile
from evosim.config.layers import KeyPath, Layer, dotted, overlaps
from evosim.config.resolve import resolve, sections_in, superseded_in, warnings_for
from evosim.config.schema import Settings, identity_of, leaves_of
from evosim.config.wording import counted
from evosim.experiment.definition import MOST_RUNS, Definition
from evosim.experiment.tasks import MeasureFunctions
from evosim.model_base import LABELS, Columns, Cost


class Plan:
    """Checks every case when made, and raises ConfigError with all the mistakes."""

    #: The runs of a `ChosenPlan`, and the files that its question reads.
    chosen: Sequence[Any] | None = None
    files: Sequence[InputFile] = ()

    def __init__(self, definition: Definition, functions: MeasureFunctions | None = None) -> None:
        self.definition, self.functions = definition, functions
        self.model, self.sweep = definition.model, definition.sweep
        self.scenarios = list(definition.scenarios)
        self.cases = len(self.scenarios) * self.sweep.size
        self.runs = self.cases * definition.replicates
        if self.runs > MOST_RUNS:
            raise ConfigError(*definition.problems, f"{self.describe()}. Allowed: {MOST_RUNS:,} runs")
        self.case = lru_cache(maxsize=4096)(self.planned_case)
        self.label_columns = {"run": "int", "scenario": "text", "replicate": "int"}
        self.label_columns |= {axis.key: axis.column_type for axis in self.sweep.axes}
        #: Each table's own columns, over all cases.
        self.tables: dict[str, dict[str, str]] = {}
        self.warnings = [*self.sweep.design.cautions(), *self._overridden()]
        #: The names of the user's own measures.
        self.measures: dict[str, None] = {}
        #: How each input file was read.
        self.readings: dict[str, None] = {}
        #: One case's settings for each kind of run, as its summary's columns tell.
        self.kinds: dict[tuple[str, ...], Settings] = {}
        #: The settings that differ between the points of a scenario.
        self.varying: set[KeyPath] = set()
        self.cost = Cost(0, 0)
        self.digest = self._survey()

    @property
    def folder_name(self) -> str:
        safe = re.sub(r"[^\w.]+", "-", self.definition.name)[:50].strip(".-")
        return f"{safe or 'experiment'}-{self.digest[:8]}"

    def stored_columns(self, table: str) -> dict[str, str]:
        return self.label_columns | self.tables[table]

    def describe(self) -> str:
        factors = [(len(self.scenarios), "scenario"), (self.sweep.size, "point")]
        shown = [*(factor for factor in factors if factor[0] > 1), (self.definition.replicates, "replicate")]
        return f"{' × '.join(counted(*factor) for factor in shown)} = {counted(self.runs, 'run')}"

    def layers(self, case: int) -> list[Layer]:
        scenario, point = divmod(case, self.sweep.size)
        moved = (axis.layer(at) for axis, at in self.sweep.positions(point))
        return [*self.definition.base, self.definition.scenarios[self.scenarios[scenario]], *moved]

    def labels(self, case: int) -> dict[str, Any]:
        """The case's scenario and axis values, as its rows carry them."""
        scenario, point = divmod(case, self.sweep.size)
        positions = self.sweep.positions(point)
        return {"scenario": self.scenarios[scenario]} | {axis.key: axis.stored(at) for axis, at in positions}

    def planned_case(self, case: int) -> tuple[Settings, dict[str, Any]]:
        return resolve(self.model.settings, self.layers(case), new=True), self.labels(case)

    def _survey(self) -> str:
        """Visit every case for its mistakes, warnings, tables and cost, and return the digest of them all."""
        identity = [self.model.name, self.model.version, self.definition.seed, self.sweep.design.design]
        digest = hashlib.sha256(json.dumps([*identity, self.scenarios, list(self.label_columns)]).encode())
        first_cases: dict[Problem | str, int] = {}
        counts: Counter[Problem | str] = Counter()
        first_points: dict[int, dict[KeyPath, Any]] = {}
        seconds = extra_seconds = stored_bytes = memory = 0.0
        for case in range(self.cases):
            try:
                settings, _ = self.case(case)
            except ConfigError as error:
                found: list[Problem | str] = list(error.problems)
            else:
                found = [*warnings_for(settings, self.layers(case)), *self._idle_axes(settings)]
                if too_large := self.model.size_problem(settings, detailed=False):
                    found.append(Problem(too_large))
                self._note_files_and_output(settings)
                cost = self.model.cost(settings)
                seconds, stored_bytes = seconds + cost.seconds, stored_bytes + cost.stored_bytes
                extra_seconds, memory = extra_seconds + cost.extra_seconds, max(memory, cost.memory_bytes)
                plain = identity_of(settings)
                digest.update(json.dumps(plain, sort_keys=True).encode())
                values = leaves_of(plain)
                first = first_points.setdefault(case // self.sweep.size, values)
                self.varying.update(path for path in first | values if first.get(path) != values.get(path))
            counts.update(set(found))
            for finding in found:
                first_cases.setdefault(finding, case)
            if len(first_cases) > 4 * MOST_PROBLEMS_SHOWN and any(isinstance(f, Problem) for f in found):
                break
        problems = list(self.definition.problems)
        for name, code in sorted(self.functions.digests.items()) if self.functions else ():
            problems += self._add_measure_function(name)
            digest.update(code.encode())
        for finding, case in first_cases.items():
            where = self._where(case, counts[finding])
            if isinstance(finding, Problem):
                problems.append(replace(finding, message=finding.message + where))
            else:
                self.warnings.append(finding + where)
        if problems:
            raise ConfigError(*sorted(problems, key=_reading_order))
        times = self.definition.replicates
        self.cost = Cost(seconds * times, stored_bytes * times, memory, extra_seconds * times)
        return digest.hexdigest()

    def _note_files_and_output(self, settings: Settings) -> None:
        self.readings |= {line: None for _, part in sections_in(settings) for line in part.readings()}
        for table, columns in self.model.columns(settings).items():
            self._add_columns(table, columns)
            if table == "summary":
                self.kinds.setdefault(tuple(columns), settings)
        self.measures |= dict.fromkeys(self.model.own_measures(settings))

    def _add_measure_function(self, name: str) -> list[Problem]:
        summary = self.tables.setdefault("summary", {})
        taken = name in (*summary, *LABELS, *self.label_columns, *self.model.proportions)
        summary[name], self.measures[name] = "float", None
        message = "is the name of a column already; choose another"
        return [Problem(message, f"measures.{name}")] if taken else []

    def _idle_axes(self, settings: Settings) -> Iterator[Problem]:
        superseded = superseded_in(settings)
        for axis in self.sweep.axes:
            if other := superseded.get(axis.path):
                message = f"has no effect while {dotted(other)} is set. Vary that instead"
                yield Problem(message, axis.key, axis.place)

    def _add_columns(self, table: str, columns: Columns) -> None:
        """A count that only some cases have is missing in the others, unless the model says it is 0."""
        known = self.tables.setdefault(table, dict(columns))
        if known != columns:
            for name, kind in {**columns, **known}.items():
                gaps = known.get(name) != columns.get(name) and name not in self.model.zero_where_absent
                known[name] = "int?" if kind == "int" and gaps else kind

    def _where(self, first_case: int, cases: int) -> str:
        if cases == self.cases:
            return ""
        labels = self.labels(first_case)
        scenario = labels.pop("scenario")
        parts = [f"scenario {scenario!r}"] if len(self.scenarios) > 1 else []
        if parts and cases == self.sweep.size and first_case % self.sweep.size == 0:
            return f" (in {parts[0]})"
        parts += [
            f"{key} = {value:.6g}" if isinstance(value, float) else f"{key} = {value}"
            for key, value in labels.items()
        ]
        return f" (with {', '.join(parts)}{f', and {cases - 1} more' if cases > 1 else ''})"

    def _overridden(self) -> Iterator[str]:
        """The overrides that a scenario or an axis undoes."""
        overrides = self.definition.base[-1]
        winners = {
            f"scenario {name!r}": list(layer.values) for name, layer in self.definition.scenarios.items()
        }
        winners |= {f"the axis {axis.key}": [axis.path] for axis in self.sweep.axes}
        undone: list[KeyPath] = []
        for path in overrides.values:
            names = [name for name, paths in winners.items() if any(path[: len(p)] == p for p in paths)]
            # A list is named once, not item by item.
            if names and not any(overlaps(path, other) for other in undone):
                undone.append(path)
                yield f"{overrides.places[path].source} {dotted(path)} is overridden by {', '.join(names)}"


def _reading_order(problem: Problem) -> tuple[bool, str, int]:
    place = problem.place or Place("")
    return place.line is None, place.source, place.line or 0
