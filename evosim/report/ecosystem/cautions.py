"""Collapse and drift, which make a mean mislead. The commands print these too, so no matplotlib."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd

from evosim.analysis.persistence import collapse_risk, drift
from evosim.report.ecosystem.measures import COLLAPSE
from evosim.report.study import Study
from evosim.report.words import listed, number, quoted

_MOST_NAMED = 4
_LONE_DRIFT = 0.1


def drifting(study: Study) -> pd.DataFrame:
    """The cases whose number of species is clearly still changing, the fastest first."""
    table = drift(study.summary, "case")
    return table[table["drifting"]].sort_values("mean", key=abs, ascending=False)


def cautions(study: Study) -> Iterator[str]:
    yield from _collapses(study)
    yield from _drift(study)


def _named(study: Study, table: pd.DataFrame, details: list[str]) -> str:
    cases = study.summary.drop_duplicates("case").set_index("case")
    shown = cases.loc[table["case"][:_MOST_NAMED]].to_dict("records")
    names = [f"{quoted(study.label(row))} ({detail})" for row, detail in zip(shown, details, strict=True)]
    more = len(table) - len(names)
    return listed(names + [f"{more:,} more of the {len(cases):,} settings"] * (more > 0))


def _collapses(study: Study) -> Iterator[str]:
    table = collapse_risk(study.summary, "case").query("risk > 0").sort_values("risk", ascending=False)
    if len(table):
        details = [
            f"{round(row.risk * row.n)} of {row.n} runs; risk {COLLAPSE.interval(row.low, row.high)}%"
            for row in table.head(_MOST_NAMED).itertuples()
        ]
        yield (
            "The community collapsed, with no species left in some round, in "
            f"{_named(study, table, details)}. Collapsed runs stay in the averages."
        )


def _drift(study: Study) -> Iterator[str]:
    table = study.once(drifting)
    if len(table):
        details = [f"{number(100 * mean, True, 2)}%" for mean in table["mean"].head(_MOST_NAMED)]
        yield (
            f"Not settled: species_drift is clearly not 0 in {_named(study, table, details)}. The number of "
            "species was still changing at the end, so these means depend on the length of the run."
        )
    elif study.replicates == 1 and (far := study.summary["species_drift"].abs() > _LONE_DRIFT).any():
        yield (
            f"species_drift is beyond ±{_LONE_DRIFT:.0%} in {far.sum():,} of {len(far):,} runs, so the "
            "number of species may not have settled. It takes more replicates to tell that from a swing of "
            "the climate."
        )
