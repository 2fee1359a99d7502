"""Arrow tables as DataFrames, with the same column types whether simulated or stored."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd
import pyarrow as pa


def to_frame(table: pa.Table | pa.RecordBatch, types: Mapping[str, str] | None = None) -> pd.DataFrame:
    """`types` names the columns that may be missing (`int?`); without it, those with gaps are taken."""
    columns = {}
    for name, column in zip(table.schema.names, table.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        may_be_missing = pa.types.is_integer(column.type) and (
            column.null_count or (types or {}).get(name) == "int?"
        )
        columns[name] = column.to_pandas(
            types_mapper={pa.int64(): pd.Int64Dtype()}.get if may_be_missing else None
        )
    return pd.DataFrame(columns, copy=False)
