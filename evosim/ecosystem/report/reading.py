"""What the ecosystem's plot functions start from, and what several of them read from its tables."""

from __future__ import annotations

import numpy as np
import pandas as pd

from evosim.config.errors import ConfigError
from evosim.ecology.terrains import with_landscape
from evosim.ecosystem.analysis import survival
from evosim.report.cases import Only
from evosim.report.plans import ever
from evosim.report.reading import Timeline, has_table, joined, pieces, timelines
from evosim.report.study import Case, Sources, Study, as_study

KEEP_ABUNDANCES = "record.tables: [all, abundances]"
_AGES = 40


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


def sizes_over_time(study: Study) -> dict[int, Timeline]:
    """Each size's mean over the two diets, which is half its population."""
    return timelines(study, "sizes", ["population"], "body_size", coarse=True)


def survival_tables(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`kaplan_meier` and `trait_effects` by case. Empty if there was no species."""
    longest = max(study.setting(case, "rounds") for case in study.cases)
    ages = np.unique(np.geomspace(1, longest, _AGES).round().astype(np.int64))
    curves, lifespans = [], []
    for piece in pieces(study, "survival", survival.COLUMNS):
        curves.append(survival.run_curves(piece, ages, ["case"]))
        lifespans.append(survival.run_lifespans(piece, survival.HORIZON, ["case"]))
    if not curves:
        shared = ["case", "diet", "low", "high", "n"]
        effects = [*shared, "trait", "difference", "ratio"]
        return joined([], [*shared, "group", "age", "survival"]), joined([], effects)
    return survival.mean_curves(joined(curves), ["case"]), survival.mean_effects(joined(lifespans), ["case"])


def mean_kills(study: Study) -> pd.DataFrame:
    """`kills_per_round` by case, hunter and prey, over all rounds and replicates."""
    keys = ["case", "hunter_size", "prey_diet", "prey_size"]
    runs = joined(pieces(study, "kills", [*keys[1:], "kills"]), [*keys, "kills"])
    rounds = {case.number: study.setting(case, "rounds") for case in study.cases}
    rates = runs[keys].assign(kills_per_round=runs["kills"] / runs["case"].map(rounds))
    return rates.groupby(keys, as_index=False).mean()


def with_descent(study: Study) -> list[Case]:
    return [case for case in study.cases if any(ever(study.settings[case.number], "descent.share"))]
