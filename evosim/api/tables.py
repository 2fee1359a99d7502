"""Tables as DataFrames, and choosing stored runs by scenario, swept values and replicate."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evosim.config.errors import ConfigError, unknown
from evosim.config.kinds import Flag
from evosim.config.wording import first_few
from evosim.experiment.axes import as_text
from evosim.experiment.manifest import Manifest

_WITH_GAPS = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def to_frame(table: pa.Table | pa.RecordBatch, types: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Counts and flags may be missing where they have gaps, or where `types` says `int?` or `bool?`."""
    columns = {}
    for name, column in zip(table.schema.names, table.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        may_be_missing = column.null_count or (types or {}).get(name, "").endswith("?")
        if column.type == pa.float64() or (column.type in _WITH_GAPS and not may_be_missing):
            # A copy, because Arrow's buffers are read-only.
            columns[name] = column.to_numpy(zero_copy_only=False).copy()
        else:
            columns[name] = column.to_pandas(types_mapper=_WITH_GAPS.get if may_be_missing else None).copy()
    return pd.DataFrame(columns, copy=False)


def select_runs(
    manifest: Manifest,
    summary: pd.DataFrame,
    scenarios: Any,
    settings: Mapping[str, Any] | None,
    replicates: Any,
    runs: Any,
) -> np.ndarray:
    """A value that no run has is an error, because an empty table would hide a typo."""
    chosen = np.ones(len(summary), dtype=bool)
    if scenarios is not None:
        names = [str(name) for name in several(scenarios)]
        for name in set(names) - set(manifest.scenarios):
            raise ConfigError(unknown("scenario", name, manifest.scenarios))
        chosen &= summary["scenario"].isin(names)
    axes = {axis.key: axis for axis in manifest.axes}
    for key, values in ({} if settings is None else settings).items():
        if key not in axes:
            raise ConfigError(unknown("swept key", key, axes))
        if axes[key].type == "text":
            # A list is one value of a list setting, or else several values.
            whole = as_text(values) in (axes[key].values or ())
            values = [values] if whole else several(values)
            values = [None if one is None else as_text(one) for one in values]
        elif axes[key].type.startswith("bool"):
            values = [None if one is None else Flag().argument(key, one) for one in several(values)]
        chosen &= _matching(summary[key], values)
    for column, values in (("replicate", replicates), ("run", runs)):
        if values is not None:
            chosen &= _matching(summary[column], values)
    return np.asarray(summary["run"][chosen])


def _matching(column: pd.Series, values: Any) -> np.ndarray:
    wanted = several(values)
    present = column.dropna().unique().tolist()
    for value in set(wanted) - set(present) - {None}:
        shown = first_few(present) or "none"
        raise ConfigError(f"no finished run has {column.name} = {value!r}. Stored: {shown}")
    return np.asarray(column.isin(wanted) | (column.isna() & (None in wanted)), dtype=bool)


def several(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
