"""A plan whose runs are chosen as it goes. Each run is a case and a replicate of its own."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from evosim.config.errors import ConfigError, Place, collecting
from evosim.config.files import InputFile
from evosim.config.layers import Layer
from evosim.config.nodes import from_python, is_map
from evosim.config.resolve import resolve
from evosim.config.schema import Settings
from evosim.experiment.axes import Design, Span, Sweep, read_axis
from evosim.experiment.definition import Definition, axes_that_scenarios_set
from evosim.experiment.plan import Plan
from evosim.experiment.tasks import MeasureFunctions

MOST_SETTINGS = 8


def with_ranges(definition: Definition, vary: Mapping[str, Any], place: Place) -> Definition:
    """In place of its sweep. A range is (low, high) or (low, high, "log"), that with colons, or a map."""
    if not is_map(vary) or not 0 < len(vary) <= MOST_SETTINGS:
        raise ConfigError(
            f"give 1 to {MOST_SETTINGS} settings to vary, each with its range, as in climate.mean=0:2"
        )
    finder, axes = Layer(next(iter(definition.scenarios.values())).shape), []
    for key, given in vary.items():
        ends = given.split(":") if isinstance(given, str) else given
        if isinstance(ends, Sequence) and len(ends) in (2, 3) and list(ends[2:]) in ([], ["log"]):
            ends = {"from": ends[0], "to": ends[1], "log": len(ends) == 3}
        if not is_map(ends):
            finder.complain((key,), place, f"{given!r} should be a range: FROM:TO, or FROM:TO:log")
        elif found := finder.locate(str(key), place, (), finder.shape):
            with collecting(finder.problems):
                axes.append(read_axis(finder.shape, found[0], from_python(ends, place), sampled=True))
    problems = [*definition.problems, *finder.problems, *axes_that_scenarios_set(axes, definition.scenarios)]
    if problems:
        raise ConfigError(*problems)
    design = Design(design="latin_hypercube", samples=2 ** len(axes))
    dropped = [axis.key for axis in definition.sweep.axes if axis.path not in [one.path for one in axes]]
    cautions = tuple(f"the config's sweep over {key} is left out" for key in dropped)
    sweep = Sweep(design, tuple(axes), definition.seed, corners=True)
    return replace(definition, cautions=cautions, replicates=1, sweep=sweep)


class ChosenPlan(Plan):
    """`definition` is `with_ranges`. Of a run's tables, only its summary is stored."""

    def __init__(self, definition: Definition, functions: MeasureFunctions | None = None) -> None:
        super().__init__(definition, functions)
        self.spans = [axis for axis in self.sweep.axes if isinstance(axis, Span)]
        #: Each run's scenario and values.
        self.chosen: list[tuple[str, Sequence[Any]]] = []
        self.cautions += definition.cautions
        self.runs, self.tables = 0, {"summary": self.tables["summary"]}
        self.case = self._chosen_case  # type: ignore[assignment]

    def ask(self, question: Any, files: Sequence[InputFile] = ()) -> None:
        """`question` and the `files` are all else that decides the runs."""
        self.files, identity = files, [self.digest, question, [file.digest for file in files]]
        self.digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()

    def _chosen_case(self, run: int) -> tuple[Settings, dict[str, Any]]:
        scenario, values = self.chosen[run]
        layers = [*self.definition.base, self.definition.scenarios[scenario]]
        labels = {"scenario": scenario}
        for span, value in zip(self.spans, values, strict=True):
            layers.append(Layer(span.root, {span.path: value}, {span.path: span.place}))
            labels[span.key] = value
        return resolve(self.model.settings, layers), labels
