"""Collapse and drift, which make a mean mislead. The commands print these too, so no matplotlib."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import pandas as pd

from evosim.analysis.persistence import collapse_risk, drift
from evosim.config.wording import counted
from evosim.report.ecosystem.measures import COLLAPSE
from evosim.report.study import Study
from evosim.report.words import listed, number, quoted

_MOST_NAMED = 5
_MANY_POINTS = 40
_LONE_DRIFT = 0.1


def drifting(study: Study) -> pd.DataFrame:
    """The cases whose number of species is clearly still changing, the fastest first."""
    table = drift(study.summary, "case")
    return table[table["drifting"]].sort_values("mean", key=abs, ascending=False)


def cautions(study: Study) -> Iterator[str]:
    yield from _collapses(study)
    yield from _drift(study)


def _named(study: Study, table: pd.DataFrame, details: Iterable[str]) -> str:
    """The first few of these cases, each with its detail."""
    cases = study.summary.drop_duplicates("case").set_index("case")
    labels = [study.label(row) for row in cases.loc[table["case"][:_MOST_NAMED]].to_dict("records")]
    if len(cases) == 1:
        return f"({next(iter(details))})"
    if study.sampled:
        return f"at {len(table):,} of the {len(cases):,} sampled settings"
    shown = labels if sum(map(len, labels)) <= 10 * _MOST_NAMED else labels[:2]
    names = [f"{quoted(label)} ({detail})" for label, detail in zip(shown, details, strict=False)]
    more = len(table) - len(names)
    return "in " + listed(names + [f"{more:,} more of the {len(cases):,} settings"] * (more > 0))


def _collapses(study: Study) -> Iterator[str]:
    table = collapse_risk(study.summary, "case").query("risk > 0")
    if len(table := table.sort_values("risk", ascending=False, kind="stable")):
        details = (
            f"{round(row.risk * row.n)} of {counted(row.n, 'run')}; risk "
            f"{COLLAPSE.interval(row.low, row.high)}%"
            for row in table.itertuples()
        )
        yield (
            f"The community collapsed {_named(study, table, details)}: some round ended with no species. "
            "Collapsed runs stay in the averages."
        )


def _drift(study: Study) -> Iterator[str]:
    table = study.once(drifting)
    if len(table):
        details = [f"{number(100 * mean, True, 2)}%" for mean in table["mean"].head(_MOST_NAMED)]
        yield (
            f"Not settled: species_drift is clearly not 0 {_named(study, table, details)}. The number of "
            "species was still changing at the end, so these means depend on the length of the run."
        ) + " Among so many settings, up to 5% are flagged by chance." * (study.points > _MANY_POINTS)
    elif study.replicates == 1 and (far := study.summary["species_drift"].abs() > _LONE_DRIFT).any():
        where = f" in {far.sum():,} of {len(far):,} runs" if len(far) > 1 else ""
        yield (
            f"species_drift is beyond ±{_LONE_DRIFT:.0%}{where}, so the number of species may not have "
            "settled. It takes more replicates to tell that from a swing of the climate."
        )
