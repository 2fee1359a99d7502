"""Tables as CSV files that are safe to open in a spreadsheet."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from evosim.experiment.ownership import FAILURES, SUMMARY, NotOurs, OwnFiles
from evosim.experiment.reader import StoredRuns
from evosim.model_base import COLUMN_TYPES

_FORMULA = r"^([=+\-@\t\r])"


def write_overview(stored: StoredRuns, warn: Callable[[str], None]) -> None:
    """`summary.csv`, and `failures.csv` while there are failures."""
    own, files = OwnFiles(stored.folder), {SUMMARY: table_chunks(stored, "summary")}
    if stored.failures:
        files[FAILURES] = csv_chunks([failure_table(stored)])
    else:
        own.remove(stored.folder / FAILURES)
    for name, chunks in files.items():
        try:
            own.write(stored.folder / name, chunks)
        except NotOurs as error:
            warn(f"{error}. Move it, and the next run writes it afresh")


def table_chunks(stored: StoredRuns, table: str) -> Iterator[bytes]:
    return csv_chunks(stored.pieces(table), accents=not "".join(stored.manifest.scenarios).isascii())


def failure_table(stored: StoredRuns) -> pa.Table:
    labels = ["run", "scenario", "replicate", *(axis.key for axis in stored.manifest.axes)]
    schema = stored.schema("summary", labels).append(pa.field("error", COLUMN_TYPES["text"]))
    # An axis of true and false was text in the first release's records.
    columns = [
        pa.array([failure[field.name] for failure in stored.failures]).cast(field.type) for field in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)


def csv_chunks(pieces: Iterable[pa.Table], accents: bool = False) -> Iterator[bytes]:
    for index, piece in enumerate(pieces):
        header = _as_plain_text(pa.chunked_array([piece.schema.names], pa.string())).to_pylist()
        safe = pa.table([_as_plain_text(column) for column in piece.columns], names=header)
        # Without a header, Arrow writes stray memory in place of an empty first chunk.
        safe = pa.Table.from_batches(filter(len, safe.to_batches()), safe.schema)
        sink = pa.BufferOutputStream()
        pyarrow.csv.write_csv(safe, sink, pyarrow.csv.WriteOptions(include_header=index == 0))
        content = sink.getvalue().to_pybytes()
        # Excel needs the mark to read UTF-8, but it trips other readers, so plain ASCII goes without.
        if index == 0 and (accents or not content.isascii()):
            yield codecs.BOM_UTF8
        yield content


def _as_plain_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """An apostrophe stops a spreadsheet from running text that starts like a formula, which -0.5 doesn't."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.type not in (pa.string(), pa.large_string()):
        return column
    if not pc.any(pc.match_substring_regex(pc.unique(column), _FORMULA)).as_py():
        return column
    guarded = pc.replace_substring_regex(column, _FORMULA, r"'\1")
    return pc.if_else(pc.match_substring_regex(column, r"^-\d+(\.\d+)?$"), column, guarded)
