"""What every plot function of the ecosystem starts with."""

from __future__ import annotations

from evosim.config.errors import ConfigError
from evosim.ecosystem.report.terrains import with_landscape
from evosim.report.cases import Only
from evosim.report.reading import has_table
from evosim.report.study import Sources, Study, as_study

KEEP_ABUNDANCES = "record.tables: [all, abundances]"


def ecosystem_study(results: Sources, only: Only, *tables: str) -> Study:
    """What a plot function was given, once it is known to hold these tables."""
    study = as_study(results, *tables)
    if study.model != "ecosystem":
        raise ConfigError(f"this plot is for the ecosystem, and these runs are of {study.model}")
    if study.summary.empty:
        raise ConfigError("no run has finished, so there is nothing to plot")
    for table in tables:
        if table not in study.tables:
            needs = {
                "introduced": "introductions and ",
                "energy": "`energy: conserved` and ",
                **dict.fromkeys(("patches", "occupancy"), "a `landscape` and "),
            } | dict.fromkeys(("lineages", "combinations"), "descent and ")
            raise ConfigError(
                f"this plot needs the {table} table, which takes {needs.get(table, '')}record.tables to "
                "include it" + f", as in `{KEEP_ABUNDANCES}`" * (table == "abundances")
            )
    return study if only is None else study.only(only)


def landscape_study(results: Sources, only: Only, *tables: str) -> Study:
    """The same, showing just the cases that have a landscape and these tables."""
    study = ecosystem_study(results, only, *tables)
    cases = [case for case in with_landscape(study) if all(has_table(study, case, name) for name in tables)]
    if not cases:
        raise ConfigError(f"this plot needs runs with a `landscape`, and their {tables[0]} table")
    if len(cases) < len(study.cases):
        study = study.once(Study.showing, tuple(case.number for case in cases))
    return study
