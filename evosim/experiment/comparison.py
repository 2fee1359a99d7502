"""One results folder, or several as if their scenarios were one experiment's."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import pandas as pd

from evosim.analysis.contrasts import matching
from evosim.analysis.sensitivity import sobol_indices
from evosim.config.errors import ConfigError, unknown
from evosim.config.nodes import is_map
from evosim.experiment.stored_settings import at_point

T = TypeVar("T")


class Source(Protocol):
    """What is read of `Results`, or of one run. `every_run` is the summary, with each run's `case`."""

    @property
    def manifest(self) -> Any: ...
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


class Comparison:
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
        #: The summary columns that are the user's own.
        self.measures = tuple({name: None for source in sources for name in source.manifest.measures})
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
                    point=rows["case"] % self.points,
                )
            )
            self._first_runs.append(self._first_runs[-1] + int(np.max(rows["run"].to_numpy(), initial=0)) + 1)
        self.scenarios = tuple(self.homes)
        self.summary = pd.concat(summaries, ignore_index=True)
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

    @cached_property
    def settings(self) -> dict[int, dict[str, Any]]:
        """Those of every case that has a finished run, as nested data."""
        found = {}
        for row in self.summary.drop_duplicates("case")[["case", "scenario", *self.axes]].to_dict("records"):
            source, scenario = self.homes[row["scenario"]]
            found[row["case"]] = at_point(source.manifest, row | {"scenario": scenario})
        return found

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
