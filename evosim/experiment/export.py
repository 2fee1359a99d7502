"""Tables as CSV files that are safe to open in a spreadsheet."""

from __future__ import annotations

import codecs
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from evosim.experiment.atomic import replacing
from evosim.experiment.reader import StoredRuns
from evosim.experiment.store import FAILURES, SUMMARY
from evosim.model_base import COLUMN_TYPES


def export_table(stored: StoredRuns, table: str, path: Path) -> None:
    accents = not "".join(stored.manifest.scenarios).isascii()
    write_csv(path, stored.pieces(table), accents)


def write_overview(stored: StoredRuns) -> None:
    """`summary.csv`, and `failures.csv` while there are failures."""
    export_table(stored, "summary", stored.folder / SUMMARY)
    if stored.failures:
        write_csv(stored.folder / FAILURES, [failure_table(stored)])
    else:
        (stored.folder / FAILURES).unlink(missing_ok=True)


def failure_table(stored: StoredRuns) -> pa.Table:
    labels = ["run", "scenario", "replicate", *(axis.key for axis in stored.manifest.axes)]
    schema = stored.schema("summary", labels).append(pa.field("error", COLUMN_TYPES["text"]))
    return pa.Table.from_pylist(stored.failures, schema)


def write_csv(path: Path, pieces: Iterable[pa.Table], accents: bool = False) -> None:
    with replacing(path) as stream:
        for index, piece in enumerate(pieces):
            safe = pa.table([_as_plain_text(column) for column in piece.columns], names=piece.schema.names)
            # Without a header, Arrow writes stray memory in place of an empty first chunk.
            safe = pa.Table.from_batches(filter(len, safe.to_batches()), safe.schema)
            sink = pa.BufferOutputStream()
            pyarrow.csv.write_csv(safe, sink, pyarrow.csv.WriteOptions(include_header=index == 0))
            content = sink.getvalue().to_pybytes()
            # Excel needs the mark to read UTF-8, but it trips other readers, so plain ASCII goes without.
            if index == 0 and (accents or not content.isascii()):
                stream.write(codecs.BOM_UTF8)
            stream.write(content)


def _as_plain_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """An apostrophe stops a spreadsheet from running text that starts like a formula, which -0.5 doesn't."""
    if not pa.types.is_string(column.type):
        return column
    if not pc.any(pc.match_substring_regex(pc.unique(column), r"^[=+\-@\t\r]")).as_py():
        return column
    guarded = pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1")
    return pc.if_else(pc.match_substring_regex(column, r"^-\d+(\.\d+)?$"), column, guarded)
