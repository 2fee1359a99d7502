"""Arrow tables as DataFrames, with the same column types whether simulated or stored."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd
import pyarrow as pa


def to_frame(table: pa.Table | pa.RecordBatch, types: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Counts and flags may be missing where they have gaps, or where `types` says `int?` or `bool?`."""
    columns = {}
    for name, column in zip(table.schema.names, table.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        may_be_missing = column.null_count or (types or {}).get(name, "").endswith("?")
        dtypes = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
        # A copy, because Arrow's buffers are read-only.
        columns[name] = column.to_pandas(types_mapper=dtypes.get if may_be_missing else None).copy()
    return pd.DataFrame(columns, copy=False)
