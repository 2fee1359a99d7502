"""A stored experiment."""

from __future__ import annotations

import math
import os
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evosim.analysis.contrasts import compare
from evosim.analysis.intervals import Keys, aggregate, proportion
from evosim.api.display import as_html, overview
from evosim.api.rasters import FORMAT, raster_files
from evosim.api.reporting import write_page
from evosim.api.run import Run, threads_for, warn
from evosim.api.tables import select_runs, several, to_frame
from evosim.config.errors import ConfigError
from evosim.config.wording import counted
from evosim.experiment.export import failure_table, table_chunks
from evosim.experiment.ownership import CONFIG, NotOurs, OwnFiles
from evosim.experiment.reader import StoredRuns, find_folder
from evosim.experiment.stored_settings import rebuilt
from evosim.models import find_model, get_model
from evosim.report.estimates import runs_in_order
from evosim.report.study import Choice, Study
from evosim.report.words import setting_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Results:
    """The runs in a results folder, as they were when it was opened. Tables are read only when asked for.

    Its `name`, `model`, `scenarios` (the baseline first), `axes` and `tables` say what it holds.
    """

    def __init__(self, stored: StoredRuns) -> None:
        self._stored = stored
        self.manifest = stored.manifest
        self.name, self.model = self.manifest.name, self.manifest.model
        #: In the config's order; the first is the baseline.
        self.scenarios = tuple(self.manifest.scenarios)
        #: The swept keys, which are also columns.
        self.axes = tuple(axis.key for axis in self.manifest.axes)
        self.tables = tuple(name for name in self.manifest.tables if name != "summary")

    @property
    def folder(self) -> Path:
        """Where the runs are stored."""
        return self._stored.folder

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each finished run. Add a column, and it can be aggregated, compared and plotted."""
        return self._stored_summary.copy()

    @cached_property
    def _stored_summary(self) -> pd.DataFrame:
        return to_frame(self._stored.summary, self.manifest.tables["summary"])

    @property
    def every_run(self) -> pd.DataFrame:
        """The measures in `summary`, for every finished run and under its stored labels and `case`."""
        stored, labels = self._stored_summary, ["run", "scenario", "replicate", *self.axes]
        indexed = self.summary.index.name == "run" and "run" not in self.summary
        edited = self.summary.reset_index() if indexed else self.summary
        edited = (edited if "run" in edited else stored).drop_duplicates("run").set_index("run")
        edited = edited.drop(columns=labels, errors="ignore")
        left, edited = stored["run"].isin(edited.index), edited.reindex(stored["run"]).set_axis(stored.index)
        runs = stored.copy()
        for name, column in edited.items():
            runs[name] = column if left.all() or name not in stored else column.where(left, stored[name])
        model = find_model(self.model)
        return (model.with_derived(runs) if model else runs).assign(case=self._stored.cases)

    @cached_property
    def failures(self) -> pd.DataFrame:
        """One row for each failed run, with its `error`."""
        return to_frame(failure_table(self._stored))

    @property
    def missing(self) -> int:
        """How many planned runs have neither finished nor failed."""
        return self._stored.missing

    @property
    def gaps(self) -> str | None:
        """What the folder lacks, in words, or None if it is complete."""
        lacks = [f"{self.missing:,} missing"] if self.missing else []
        lacks += [f"{len(self._stored.failures):,} failed"] if self._stored.failures else []
        if not lacks:
            return None
        damaged = len(self._stored.damaged)
        damage = f" ({counted(damaged, 'stored file')} can't be read)" if damaged else ""
        return (
            f"Of {counted(self.manifest.runs, 'planned run')}: {' and '.join(lacks)}{damage}. "
            "The command that made the folder will do just those, if it is run without --overwrite."
        )

    @property
    def command(self) -> str:
        """A command that makes these results again."""
        verb, arguments = "run", [str(self.folder / CONFIG)]
        if answer := self.manifest.answer:
            verb = "run" if answer.question == "until" else answer.question
            data = [str(self.folder / answer.facts["data"])] if "data" in answer.facts else []
            arguments += answer.arguments
            arguments = data + arguments if verb == "patterns" else arguments + data
        again = f"{self.folder.resolve().name}-again"
        return shlex.join(["evosim", verb, *arguments, "--out", again])

    @property
    def answer(self) -> str | None:
        """What `until`, `find`, `fit` or `patterns` came to, in words, or else None."""
        return " ".join(self.manifest.answer.sentences) if self.manifest.answer else None

    @property
    def estimates(self) -> pd.DataFrame:
        """The answer's numbers, with 95% intervals from `low` to `high`."""
        return self._answered("estimates", "`until`, `find` or `fit`")

    @property
    def differences(self) -> pd.DataFrame:
        """From `find`: each scenario's threshold less the first's, with `low` and `high`."""
        return self._answered("differences", "`find`")

    @property
    def posterior(self) -> pd.DataFrame:
        """From `fit`: draws of the settings, each with its `weight`."""
        return self._answered("posterior", "`fit`")

    @property
    def statistics(self) -> pd.DataFrame:
        """From `fit` or `patterns`: each statistic as `observed`, and the runs' `median`, `low` and `high`.
        A fit also says whether it `fails`.
        """
        return self._answered("statistics", "`fit` or `patterns`")

    def _answered(self, table: str, asker: str) -> pd.DataFrame:
        if not self.manifest.answer or table not in self.manifest.answer.tables:
            raise ConfigError(f"{self.folder} has no {table}, which it takes a finished {asker} to give")
        return self.manifest.answer.table(table)

    def table(
        self,
        name: str,
        *,
        scenarios: str | Iterable[str] | None = None,
        settings: Mapping[str, Any] | None = None,
        replicates: int | Iterable[int] | None = None,
        runs: int | Iterable[int] | None = None,
        columns: str | Sequence[str] | None = None,
    ) -> pd.DataFrame:
        """A table, in run order. Only the files and columns that the selection needs are read.

        name: `summary`, or one of `tables`.
        scenarios, replicates, runs: a name or number, or a list of those to keep; by default all.
        settings: a value or a list of values to keep, by swept key.
        columns: those to read; by default all. `run`, `scenario`, `replicate` and the swept keys come too.
        """
        chosen = select_runs(self.manifest, self._stored_summary, scenarios, settings, replicates, runs)
        labels = ["run", "scenario", "replicate", *self.axes]
        wanted = None if columns is None else list(dict.fromkeys([*labels, *several(columns)]))
        rows = pa.concat_tables(self._stored.pieces(name, chosen, wanted))
        return to_frame(rows, self.manifest.tables[name])

    def pieces(
        self,
        name: str,
        *,
        runs: int | Iterable[int] | None = None,
        columns: str | Sequence[str] | None = None,
    ) -> Iterator[pd.DataFrame]:
        """A table too large for memory, a few whole runs at a time.

        name, runs, columns: as for `table`, but only `run` comes with any choice of columns.
        """
        chosen = select_runs(self.manifest, self._stored_summary, None, None, None, runs)
        wanted = None if columns is None else list(dict.fromkeys(["run", *several(columns)]))
        self._stored.schema(name, wanted)
        types = self.manifest.tables[name]
        return (to_frame(piece, types) for piece in self._stored.pieces(name, chosen, wanted))

    def to_xarray(
        self,
        table: str | None = None,
        *,
        scenarios: str | Iterable[str] | None = None,
        settings: Mapping[str, Any] | None = None,
        replicates: int | Iterable[int] | None = None,
    ) -> Any:
        """As `Run.to_xarray` of this `table`, and also by scenario, each swept key and replicate.

        A sampled design has a `point` dimension in place of its keys. What a run doesn't have is NaN.
        `scenarios`, `settings` and `replicates` choose runs as they do for `table`.
        """
        chosen = select_runs(self.manifest, self._stored_summary, scenarios, settings, replicates, None)
        return get_model(self.model).to_xarray(Study(self), list(chosen), table)

    def aggregate(self, measure: str, by: Keys | None = None) -> pd.DataFrame:
        """`mean`, `low`, `high` (a 95% interval) and `n` replicates.

        measure: a summary column, or `collapsed`.
        by: the columns to group by; by default the scenario and the swept keys. Others are averaged within
            each replicate.
        """
        keys, model = ["scenario", *self.axes] if by is None else by, find_model(self.model)
        estimate = proportion if model and measure in model.proportions else aggregate
        return estimate(runs_in_order(self.every_run, keys), measure, keys)

    def compare(self, measure: str, baseline: Choice = None) -> pd.DataFrame:
        """`difference` from the baseline, `low`, `high` and `n` pairs, for each scenario and sweep point.

        measure: a summary column, or `collapsed`.
        baseline: a scenario's name, or values of `scenario` and swept keys; by default the first.
        """
        study = Study(self, baseline)
        runs, chosen = study.summary.sort_values("case", kind="stable"), study.baseline
        return compare(runs, measure, chosen or {"scenario": self.scenarios[0]}, ["scenario", *self.axes])

    def sensitivity(self, measure: str) -> pd.DataFrame:
        """Each scenario's Sobol indices for the summary column `measure`, or the `reason` for none."""
        return Study(self).sensitivity(measure)

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Population and species under their climate. `ax` and the `options` are as for `plot_curves`."""
        return get_model(self.model).plot(self, ax, **options)

    def report(
        self,
        baseline: Choice = None,
        out: str | os.PathLike[str] | None = None,
        *,
        workers: int | None = None,
    ) -> Path:
        """Write the report, and return its page's path.

        baseline: the scenario or sweep point that the others are compared with; by default the first.
        out: the page; by default `report.html` in the folder, with `figures/` beside it.
        workers: the most processes that draw the figures; by default one for each usable CPU.
        """
        return write_report(self, baseline, out, workers=workers)

    def replay(
        self, run: int, overrides: Mapping[str, Any] | None = None, *, threads: int | None = None
    ) -> Run:
        """A stored run again, in full detail.

        run: its number in the `run` column.
        overrides: settings that a folder can't hold, such as your own bot.
        threads: how many play a landscape; by default one for each CPU.
        """
        runs, manifest = self._stored.runs, self.manifest
        if not len(places := np.flatnonzero(runs == run)):
            held = f"runs {runs[0]} to {runs[-1]}" if len(runs) else "none"
            raise ConfigError(f"{self.folder} has no finished run {run!r}; it holds {held}")
        (row,), model = self._stored.summary.slice(places[0], 1).to_pylist(), get_model(self.model)
        if model.version != manifest.model_version:
            raise ConfigError(
                f"{self.folder} was made by version {manifest.model_version} of {model.name}, and this is "
                f"version {model.version}, so a replay would differ. Its tables and report still work; to "
                f"replay, install evosim {manifest.versions.get('evosim')}"
            )
        settings = rebuilt(manifest, self.folder, model, row, {} if overrides is None else dict(overrides))
        again = Run(model, settings, manifest.seed, row["replicate"], threads=threads_for(threads))
        for name, value in again.summary.drop(list(model.corrected_columns(settings))).items():
            if name in row and not _same(value, row[name]):
                raise ConfigError(
                    f"the replay of run {run} gives {name} = {value}, but {row[name]} is stored"
                )
        return again

    def export(
        self, out: str | os.PathLike[str] | None = None, tables: str | Sequence[str] = (), format: str = "csv"
    ) -> list[Path]:
        """Write `tables` (by default all) into `out` (by default a folder named after the format).

        format: `csv`, or for a landscape's `patches` `netcdf` or `geotiff`, which need the `geo` extra.
            Each case gets a NetCDF file, or for each column a GeoTIFF of its mean over the replicates, with
            a band for each survey.
        """
        format = FORMAT.argument("format", format)
        folder = self.folder / format if out is None else Path(out).expanduser()
        if format == "csv":
            names = several(tables) or self.manifest.tables
            for name in names:
                self._stored.schema(name)
            files = {f"{name}.csv": table_chunks(self._stored, name) for name in names}
        elif set(several(tables)) - {"patches"}:
            raise ConfigError(f"only the patches table is a map. Export the others as CSV, not {format}")
        else:
            files = raster_files(Study(self), format)
        own, paths = OwnFiles(self.folder), {name: folder / name for name in files}
        try:
            # Those in doubt first, so that a refusal comes before anything is replaced.
            for name, path in sorted(paths.items(), key=lambda entry: own.is_free(entry[1])):
                own.write(path, files[name])
        except NotOurs as error:
            raise ConfigError(f"{error}. Move it, or export to another folder") from None
        return list(paths.values())

    def _repr_html_(self) -> str:
        if answer := self.manifest.answer:
            table = self.statistics if answer.question == "patterns" else self.estimates
            rows = [list(table), *(list(map(setting_text, row)) for row in table.to_numpy())]
            return as_html(self.name, rows, [" ".join(answer.sentences), f"Stored in {self.folder}."])
        found = overview(Study(self))
        title = f"{self.name}: {counted(len(self._stored.runs), 'run')} of {self.model}"
        where = f"Stored in {self.folder}. Tables: {', '.join(['summary', *self.tables])}."
        return as_html(title, found.rows, filter(None, [found.caption, self.gaps, *found.warnings, where]))

    def __repr__(self) -> str:
        runs = counted(len(self._stored.runs), "run")
        return f"<Results {self.name!r}: {runs} of {self.model} in {self.folder}>"


def _same(replayed: Any, stored: Any) -> bool:
    if isinstance(replayed, float):
        # Another machine's cosine may differ in its last digit.
        return math.isnan(replayed) if stored is None else math.isclose(replayed, stored, abs_tol=1e-12)
    return bool(replayed == stored)


def open_results(folder: str | os.PathLike[str]) -> Results:
    return Results(StoredRuns(find_folder(folder)))


def load_results(folder: str | os.PathLike[str]) -> Results:
    """Open a results `folder`, by its path or by its experiment's name under `results/`."""
    results = open_results(folder)
    warn([f"{results.folder} is unfinished. {results.gaps}"] if results.gaps else [])
    return results


Folder = Results | str | os.PathLike[str]


def write_report(
    folders: Folder | Sequence[Folder],
    baseline: Choice = None,
    out: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
) -> Path:
    """Write the report on one results folder, or on several compared as scenarios, and return its path.

    folders: a path, an experiment's name or `Results`, or a list of those.
    out: the page NAME.html, which has `NAME-figures/` beside it. By default one folder's goes to its
        `report.html` and `figures/`, and that of several next to the first.
    baseline, workers: as for `Results.report`.
    """
    given = folders if isinstance(folders, Sequence) and not isinstance(folders, str) else [folders]
    results = [one if isinstance(one, Results) else open_results(one) for one in given]
    return write_page(Study(results, baseline), out, workers)
