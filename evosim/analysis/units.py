"""Treating one run's table and an experiment's alike."""

from __future__ import annotations

from collections.abc import Collection

import pandas as pd

from evosim.analysis.intervals import Keys, as_keys


def with_runs(table: pd.DataFrame) -> pd.DataFrame:
    """The table with `run` and `replicate` columns. A lone run's table has neither."""
    if "replicate" not in table:
        table = table.assign(replicate=table.get("run", 0))
    if "run" not in table:
        table = table.assign(
            run=table.groupby(["scenario", "replicate"] if "scenario" in table else "replicate").ngroup()
        )
    return table


def label_keys(table: pd.DataFrame, by: Keys | None, own: Collection[str]) -> list[str]:
    """`by`, or by default what an experiment adds to a table's `own` columns: scenario and swept keys."""
    as_keys(table, list(own))
    if by is not None:
        return as_keys(table, by)
    return [name for name in table.columns if name not in {*own, "run", "replicate"}]
