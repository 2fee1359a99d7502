"""A batch of stored runs: a Parquet file for each table, then a record that vouches for them.

The record, `runs/NAME.parquet`, holds the runs' summary rows and cases, the failures, and each table file's
size and checksum. NAME ends with the record's own checksum. It is written last, so table files without a
record are leftovers and are never read.
"""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from evosim.experiment.atomic import UNFINISHED, replacing
from evosim.experiment.numbering import Numbering, Stage

#: Such files get removed, so no user's file may have such a name by chance, as 20240101-20240131 would.
_NAME = re.compile(r"from-run-\d{8}-[0-9a-f]{8}\.parquet")
_WRITTEN_IN = ("*", "runs/*", "tables/*/*", "figures/*", "csv/*", "inputs/*/*")
_NOTES = b"evosim"
#: A reader can skip the groups that lack its runs, as it must when shards have interleaved them.
ROWS_IN_A_GROUP = 2**15


@dataclass(frozen=True)
class Batch:
    folder: Path
    name: str
    summary: pa.Table
    #: Those of the plan, so that a lost manifest can be mended.
    stages: list[Stage]
    digest: str
    written: str
    #: Each failed run's labels and its `error`.
    failures: list[dict[str, Any]]
    #: Each table file's `bytes`, `crc32` and `rows`.
    files: Mapping[str, Mapping[str, int]]
    #: The case of each row of the summary. The first release's batches don't say.
    cases: list[int] | None = None

    def path(self, table: str) -> Path:
        return self.folder / "tables" / table / self.name

    def content(self, table: str) -> bytes | None:
        """None if the file is damaged or gone."""
        try:
            content = self.path(table).read_bytes()
        except FileNotFoundError:
            return None
        return content if zlib.crc32(content) == self.files[table]["crc32"] else None

    def is_whole(self, *, thorough: bool) -> bool:
        """Whether the table files have their sizes and, if `thorough`, their checksums."""
        try:
            return all(
                self.path(table).stat().st_size == file["bytes"]
                and (not thorough or self.content(table) is not None)
                for table, file in self.files.items()
            )
        except FileNotFoundError:
            return False


def write_batch(
    folder: Path,
    digest: str,
    tables: Mapping[str, pa.Table],
    failures: Sequence[Mapping[str, Any]],
    numbering: Numbering,
) -> None:
    summary = tables["summary"]
    first = min([*summary["run"].to_pylist(), *(failure["run"] for failure in failures)])
    contents = {table: _encode(rows) for table, rows in tables.items() if table != "summary"}
    files = {
        table: {"bytes": len(content), "crc32": zlib.crc32(content), "rows": tables[table].num_rows}
        for table, content in contents.items()
    }
    # The time also keeps a batch that is done again from taking the name of a damaged one.
    notes = {
        "digest": digest,
        "written": datetime.now(UTC).isoformat(),
        "files": files,
        "failures": failures,
        "cases": [numbering.place(run)[1] for run in summary["run"].to_pylist()],
        "stages": [stage.model_dump() for stage in numbering.stages],
    }
    record = _encode(summary, {_NOTES: json.dumps(notes)})
    name = f"from-run-{first:08d}-{zlib.crc32(record):08x}.parquet"
    paths = {folder / "tables" / table / name: content for table, content in contents.items()}
    for path, content in (paths | {folder / "runs" / name: record}).items():
        with replacing(path) as stream:
            stream.write(content)


def read_batch(record: Path) -> Batch | None:
    """None if the record is damaged, or has just been removed as damaged by another shard."""
    try:
        # Read whole first: a disk that fails to answer must not be taken for a damaged file.
        content = record.read_bytes()
    except FileNotFoundError:
        return None
    if not content or not record.stem.endswith(f"{zlib.crc32(content):08x}"):
        return None
    file = pq.ParquetFile(pa.BufferReader(content))
    notes = json.loads(file.metadata.metadata[_NOTES])
    summary = file.read(use_threads=False).replace_schema_metadata()
    stages = [Stage(**stage) for stage in notes.pop("stages", ())]
    return Batch(record.parent.parent, record.name, summary, stages, **notes)


def records(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("runs/*") if _NAME.fullmatch(path.name))


def remove_batch(record: Path) -> None:
    record.unlink(missing_ok=True)
    for path in record.parent.parent.glob(f"tables/*/{record.name}"):
        path.unlink(missing_ok=True)


def leftovers(folder: Path) -> Iterator[Path]:
    """What an interrupted write left behind. A batch that is being written looks the same."""
    vouched = {record.name for record in records(folder)}
    yield from (path for path in chain(*map(folder.glob, _WRITTEN_IN)) if UNFINISHED.fullmatch(path.name))
    for path in folder.glob("tables/*/*"):
        if _NAME.fullmatch(path.name) and path.name not in vouched:
            yield path


def _encode(table: pa.Table, notes: Mapping[bytes, str] | None = None) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression="snappy",
        # fastparquet misreads pages of version 2, packed differences, and text that outgrows its dictionary.
        data_page_version="1.0",
        dictionary_pagesize_limit=2**30,
        # Without Arrow's own schema, dictionary-encoded text is read back as plain text by every reader.
        store_schema=False,
        write_statistics=["run"],
    ) as writer:
        writer.write_table(table.unify_dictionaries(), ROWS_IN_A_GROUP)
        if notes:
            writer.add_key_value_metadata(notes)
    return sink.getvalue()
