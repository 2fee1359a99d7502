"""Reading a results folder, finished or not, a piece at a time."""

import contextlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from evosim.config.errors import ConfigError, DamagedFile, suggestion, unknown
from evosim.experiment.axes import as_text
from evosim.experiment.batches import Batch, read_batch, records
from evosim.experiment.manifest import HOW_TO_MEND, MANIFEST, Manifest, differing_keys, flat_config
from evosim.model_base import COLUMN_TYPES, Columns
from evosim.models import find_model

RESULTS = Path("results")
ROWS_AT_ONCE = 400_000


class StoredRuns:
    """What a folder held at the moment it was opened."""

    def __init__(self, folder: Path) -> None:
        self._given, self._absolute, self._temporary = folder, folder.absolute(), False
        self.manifest = Manifest.read(folder)
        self.batches: list[Batch] = []
        self.damaged: list[Path] = []
        for record in records(self._absolute):
            batch = read_batch(record)
            if batch and batch.digest in self.manifest.digests and batch.is_whole(thorough=False):
                self.batches.append(batch)
            else:
                self.damaged.append(record)
        schema = self.schema("summary")
        rows = pa.concat_tables(
            [
                schema.empty_table(),
                *(_conform(b.summary, schema, self.manifest.tables["summary"]) for b in self.batches),
            ]
        )
        owners = np.repeat(np.arange(len(self.batches)), [batch.summary.num_rows for batch in self.batches])
        self.runs, firsts = np.unique(rows["run"].to_numpy(), return_index=True)
        self.summary = rows.take(firsts)
        self._owners = owners[firsts]
        #: The case of each run.
        self.cases = np.array([case for batch in self.batches for case in self._cases_in(batch)], np.int64)[
            firsts
        ]
        oldest_first = sorted(self.batches, key=lambda batch: batch.written)
        failed = {failure["run"]: failure for batch in oldest_first for failure in batch.failures}
        #: The planned runs that failed and haven't succeeded since.
        self.failures: list[dict[str, Any]] = [
            failed[run] for run in np.setdiff1d(list(failed), self.runs) if run < self.manifest.runs
        ]

    def _cases_in(self, batch: Batch) -> list[int]:
        if batch.cases is not None:
            return batch.cases
        place = self.manifest.numbering.place
        return [place(run)[1] for run in batch.summary["run"].to_pylist()]

    @property
    def folder(self) -> Path:
        """As it was given, unless the working folder has changed since."""
        with contextlib.suppress(FileNotFoundError):
            if self._given.absolute() == self._absolute:
                return self._given
        return self._absolute

    def make_temporary(self) -> None:
        """Remove the folder when this object goes."""
        self._temporary = True
        weakref.finalize(self, shutil.rmtree, self._absolute, ignore_errors=True)

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A temporary folder may be gone before a copy is read, so the copy takes its files along."""
        if not self._temporary:
            return super().__reduce_ex__(protocol)
        files = filter(Path.is_file, self._absolute.rglob("*"))
        return _unpacked, (
            {path.relative_to(self._absolute).as_posix(): path.read_bytes() for path in files},
        )

    @property
    def missing(self) -> int:
        """How many of the planned runs have neither finished nor failed."""
        planned = self.manifest.runs
        return planned - int((self.runs < planned).sum()) - len(self.failures)

    def schema(self, table: str, columns: Sequence[str] | None = None) -> pa.Schema:
        if table not in self.manifest.tables:
            raise ConfigError(
                f"{self.folder}: {no_such_table(self.manifest.model, table, self.manifest.tables)}"
            )
        types = self.manifest.tables[table]
        for name in columns or ():
            if name not in types:
                raise ConfigError(f"{table}: {unknown('column', name, types)}")
        return pa.schema(
            (name, COLUMN_TYPES[types[name]]) for name in (types if columns is None else columns)
        )

    def pieces(
        self, table: str, runs: np.ndarray | None = None, columns: Sequence[str] | None = None
    ) -> Iterator[pa.Table]:
        """The rows of these stored runs in run order, some whole runs at a time. `columns` includes `run`."""
        schema = self.schema(table, columns)
        chosen = np.arange(len(self.runs)) if runs is None else np.flatnonzero(np.isin(self.runs, runs))
        if table == "summary":
            yield self.summary.take(chosen).select(schema.names)
            return
        per_run = [
            batch.files.get(table, {}).get("rows", 0) / max(1, batch.summary.num_rows)
            for batch in self.batches
        ]
        rows_before = np.cumsum(np.array(per_run)[self._owners[chosen]])
        for piece in np.split(chosen, np.flatnonzero(np.diff(rows_before // ROWS_AT_ONCE)) + 1):
            owners = self._owners[piece]
            parts = [
                self._read(self.batches[owner], table, schema, self.runs[piece[owners == owner]])
                for owner in np.unique(owners)
                if table in self.batches[owner].files
            ]
            rows = pa.concat_tables([schema.empty_table(), *parts])
            order = rows["run"].to_numpy()
            yield rows.take(np.argsort(order, kind="stable")) if (order[1:] < order[:-1]).any() else rows

    def _read(self, batch: Batch, table: str, schema: pa.Schema, runs: np.ndarray) -> pa.Table:
        if (content := batch.content(table)) is None:
            if not self._absolute.is_dir():
                raise ConfigError(f"{self._absolute} has been moved or removed since it was opened")
            raise DamagedFile(f"{batch.path(table)} is damaged. {HOW_TO_MEND}")
        file = pq.ParquetFile(pa.BufferReader(content))
        present = set(file.schema_arrow.names)
        columns = [name for name in schema.names if name in present]
        rows = file.read_row_groups(_groups_with(runs, file.metadata), columns, use_threads=False)
        if len(runs) < batch.summary.num_rows:
            rows = rows.filter(np.isin(rows["run"].to_numpy(), runs))
        return _conform(rows, schema, self.manifest.tables[table])


def no_such_table(model: str, table: str, tables: Iterable[str]) -> str:
    hint = (found := find_model(model)) and found.table_hints.get(table)
    return unknown("table", table, tables) + (f". {hint}" if hint else "")


def temporary_folder() -> Path:
    return Path(tempfile.mkdtemp(prefix="evosim-"))


def _unpacked(files: dict[str, bytes]) -> StoredRuns:
    folder = temporary_folder()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    stored = StoredRuns(folder)
    stored.make_temporary()
    return stored


def _groups_with(runs: np.ndarray, file: pq.FileMetaData) -> list[int]:
    """The row groups that may hold these runs. `run` is the first column; an empty group has no bounds."""
    bounds = [file.row_group(group).column(0).statistics for group in range(file.num_row_groups)]
    return [
        group
        for group, held in enumerate(bounds)
        if held is not None and held.has_min_max and ((held.min <= runs) & (runs <= held.max)).any()
    ]


def _conform(rows: pa.Table, schema: pa.Schema, types: Columns) -> pa.Table:
    """A column that came with a later scenario is missing in the earlier ones, or 0 if it can't be."""
    present = rows.schema.names
    columns = [
        rows[f.name].cast(f.type)
        if f.name in present
        else pa.repeat(pa.scalar(0 if types[f.name] == "int" else None, f.type), rows.num_rows)
        for f in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)


def find_folder(name: str | os.PathLike[str]) -> Path:
    """A results folder, from its path or from its experiment's name under `results/`."""
    name = os.fspath(name)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - never raises
    for folder in (path, RESULTS / name):
        if os.path.exists(folder / MANIFEST):  # noqa: PTH110 - never raises
            return folder
    known: dict[str, dict[Path, Manifest]] = {}
    for file in sorted(RESULTS.glob(f"*/{MANIFEST}")):
        try:
            manifest = Manifest.read(file.parent)
        except ConfigError:
            continue
        known.setdefault(manifest.name, {})[file.parent] = manifest
    matches = known.get(name, {})
    if len(matches) == 1:
        return next(iter(matches))
    if matches:
        keys = differing_keys(list(matches.values())) or ["replicates"]
        lines = [f"  {folder}: {_show(keys, manifest)}" for folder, manifest in matches.items()]
        raise ConfigError(
            "\n".join([f"{len(matches)} folders hold an experiment called {name!r}; give one:", *lines])
        )
    guess = suggestion(name, known)
    raise ConfigError(
        f"{name!r} is neither a folder with a {MANIFEST} nor an experiment under {RESULTS}/.{guess}"
    )


def _show(keys: Sequence[str], manifest: Manifest) -> str:
    config = flat_config(manifest) | {"replicates": manifest.replicates}
    return ", ".join(f"{key} = {as_text(config[key])}" if key in config else f"{key} unset" for key in keys)
