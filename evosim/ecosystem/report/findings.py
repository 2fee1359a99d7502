"""What the runs show, in sentences and one table of winners."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evosim.analysis.intervals import replicates_needed
from evosim.config.wording import counted
from evosim.ecosystem.analysis.persistence import collapse_risk
from evosim.ecosystem.report import reading
from evosim.ecosystem.report.deaths import cause_shares
from evosim.ecosystem.report.measures import COLLAPSE, DIETS, HEADLINE, POPULATION, SPECIES
from evosim.report.estimates import differences, is_clear, means, row_keys
from evosim.report.parts import Cell, Finding, Table
from evosim.report.study import Case, Study
from evosim.report.words import MISSING, Measure, briefly, listed, number, quoted, spaced

_PRECISION = 0.05
_MOST_LEADERS, _LONGEST_LIST = 3, 45
_SHARE = Measure("share", "Share", percent=True)


def findings(study: Study) -> Iterator[Finding]:
    # The few sampled points that figures show are arbitrary, so who wins there is no finding.
    details = () if study.sampled else (_deaths, _winners)
    for sentences in (_levels, _changes, *details, _certainty):
        if text := " ".join(sentences(study)):
            yield Finding(text)


def winners_table(study: Study) -> Table:
    shares, rows = cause_shares(study), []
    risks = collapse_risk(study.summary, "case").set_index("case")
    for case in study.cases:
        own, risk = shares.loc[case.number], risks.loc[case.number]
        cause = Cell(own.idxmax(), _SHARE.show(own.max())) if own.notna().any() else Cell(MISSING)
        best = [_best_trait(study, case, diet) for diet in DIETS]
        traits = [Cell(spaced(row["trait"]), _times(row)) if row else Cell(MISSING) for row in best]
        collapse = Cell(COLLAPSE.show(risk["risk"]), COLLAPSE.interval(risk["low"], risk["high"]))
        rows.append(
            [Cell(case.label, colour=case.colour), *traits, _commonest_size(study, case), cause, collapse]
        )
    header = [study.case_heading, *(f"Best {diet} trait" for diet in DIETS)]
    header += ["Commonest body size", "Main cause of death", COLLAPSE.name]
    caption = (
        "Under a trait, how many times as long a species lasts with it; under a size, its share of the "
        "population; under a cause, its share of deaths. A best trait may lead the next only by chance."
    )
    return Table("Who won, and who died of what", header, rows, caption)


def _estimate(measure: Measure, row: Mapping[str, Any]) -> str:
    return measure.estimate(row["mean"], row["low"], row["high"])


def _levels(study: Study) -> Iterator[str]:
    if study.summary["case"].nunique() == 1:
        population, species, carnivores = (means(study, m, ["case"]).iloc[0] for m in HEADLINE[:3])
        yield f"A round held on average {_estimate(POPULATION, population)} individuals"
        yield f"in {_estimate(SPECIES, species)} species."
        if pd.notna(carnivores["mean"]):
            yield f"Carnivores were {_estimate(HEADLINE[2], carnivores)} of the population."
        return
    table = means(study, POPULATION, ["scenario", "point", *study.axes]).sort_values("mean")
    low, high = table.iloc[[0, -1]].to_dict("records")
    if low["mean"] == high["mean"]:
        yield f"The mean population was the same throughout: {_estimate(POPULATION, low)}."
    elif study.sampled:
        least, most = (_estimate(POPULATION, row) for row in (low, high))
        yield f"Over the sampled points, the mean population ran from {least} to {most}."
    else:
        most, least = (f"{quoted(study.label(row))}, at {_estimate(POPULATION, row)}" for row in (high, low))
        yield f"The mean population was highest in {most}, and lowest in {least}."


def _changes(study: Study) -> Iterator[str]:
    if not study.baseline:
        return
    against = f"Against {quoted(study.label(study.baseline))}, the population"
    for measure, subject in ((POPULATION, against), (SPECIES, "The number of species")):
        rows = differences(study, measure).dropna(subset="difference").to_dict("records")
        rows.sort(key=lambda row: -abs(row["difference"]) / (row["baseline_mean"] or 1))
        clear = [row for row in rows if _differs(row)]
        sides = [
            f"{word} in {briefly([_change(study, row) for row in some])}"
            for word, sign in (("lower", -1), ("higher", 1))
            if (some := [row for row in clear if sign * row["difference"] > 0])
        ]
        unclear = [study.label(row) for row in rows if not _differs(row)]
        rest = f", with no clear difference in {_where(unclear, len(rows))}" if unclear else ""
        if sides:
            yield f"{subject} was {'clearly ' * all(map(is_clear, clear))}{', and '.join(sides)}{rest}."
        elif rows:
            yield f"{subject} showed no clear difference."


def _differs(row: Mapping[str, Any]) -> bool:
    return is_clear(row) or (row["n"] == 1 and row["difference"] != 0)


def _change(study: Study, row: Mapping[str, Any]) -> str:
    change, base = row["difference"], row["baseline_mean"]
    size = f"{number(100 * change / base, True, 2)}%" if base else number(change, True)
    return f"{quoted(study.label(row))} ({size})"


def _where(labels: Sequence[str], among: int, suffix: str = "") -> str:
    """Some of the cases, by name if that is short."""
    if len(labels) == among > 1:
        return (f"all {among}" if among > 2 else "both") + suffix
    names = listed(map(quoted, labels))
    return names if len(names) <= _LONGEST_LIST else f"{len(labels):,} of the {among:,}{suffix}"


def _leaders(study: Study, leaders: Mapping[Case, str]) -> str:
    """What led in the most cases, and where."""
    places: dict[str, list[str]] = {}
    for case, leader in leaders.items():
        places.setdefault(leader, []).append(case.label)
    shown = " shown" if len(study.cases) < study.summary["case"].nunique() else ""
    ranked = sorted(places, key=lambda leader: -len(places[leader]))
    named = [
        f"{leader} in {_where(places[leader], len(study.cases), shown)}" for leader in ranked[:_MOST_LEADERS]
    ]
    return "; ".join(named + ["others elsewhere"] * (len(ranked) > len(named)))


def _deaths(study: Study) -> Iterator[str]:
    shares = cause_shares(study).dropna()
    if shares.empty:
        yield "Nothing died in the summarised rounds."
    elif len(study.cases) == 1:
        own = shares.iloc[0].sort_values(ascending=False)
        causes = listed(f"{cause} ({_SHARE.show(share)})" for cause, share in own[own > 0].items())
        yield f"Deaths were by {causes}."
    else:
        leaders = {study.case(case): cause for case, cause in shares.idxmax(axis=1).items()}
        yield f"The main cause of death was {_leaders(study, leaders)}."
        climate = shares["climate"]
        least, most = (
            f"{_SHARE.show(climate[case])} in {quoted(study.case(case).label)}"
            for case in (climate.idxmin(), climate.idxmax())
        )
        if climate.min() < climate.max():
            yield f"The share that cold or heat killed outright ran from {least} to {most}."


def _winners(study: Study) -> Iterator[str]:
    best = {d: {case: row for case in study.cases if (row := _best_trait(study, case, d))} for d in DIETS}
    for diet, rows in best.items():
        traits = {case: spaced(row["trait"]) for case, row in rows.items()}
        if rows and len(study.cases) == 1:
            trait, row = traits[study.cases[0]], rows[study.cases[0]]
            yield f"The best trait for {diet}s was {trait}, with lives {_times(row)} as long as without."
        elif rows:
            yield f"The best trait for {diet}s was {_leaders(study, traits)}."
    if reading.with_descent(study) and any(best.values()):
        yield "Under descent, traits are not dealt at random, so the longer lives need not be their doing."


def _certainty(study: Study) -> Iterator[str]:
    if study.replicates == 1:
        return
    yield f"Ranges in brackets are 95% intervals, from {counted(study.replicates, 'replicate')}."
    table = means(study, POPULATION, row_keys(study)).query("mean > 0 and n > 1")
    if len(table):
        needed = replicates_needed(table, _PRECISION, relative=True)["needed"].max()
        goal = f"{'each' if len(table) > 1 else 'the'} mean population to within {_PRECISION:.0%}"
        yield (
            f"That fixes {goal}."
            if needed <= table["n"].min()
            else f"It would take about {needed:,} to fix {goal}."
        )


def _best_trait(study: Study, case: Case, diet: str) -> dict[str, Any] | None:
    effects = study.once(reading.survival_tables)[1]
    if effects.empty:
        return None
    own = effects[(effects["case"] == case.number) & (effects["diet"] == diet) & (effects["ratio"] > 1)]
    return own.loc[own["ratio"].idxmax()].to_dict() if len(own) else None


def _times(row: Mapping[str, Any]) -> str:
    interval = f" ({number(row['ratio_low'])} to {number(row['ratio_high'])})" if row["n"] > 1 else ""
    return f"×{number(row['ratio'])}{interval}"


def _commonest_size(study: Study, case: Case) -> Cell:
    if (line := study.once(reading.sizes_over_time).get(case.number)) is None:
        return Cell(MISSING)
    late = line.rounds >= min(study.setting(case, "record.burn_in", 0) + 1, line.rounds[-1])
    totals = pd.Series({size: np.sum(runs[:, late], dtype=float) for size, runs in line.values.items()})
    return (
        Cell(str(totals.idxmax()), _SHARE.show(totals.max() / totals.sum()))
        if totals.any()
        else Cell(MISSING)
    )
