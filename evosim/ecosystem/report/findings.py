"""What the runs show, in sentences and one table of winners."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evosim.analysis.intervals import margin, replicates_needed
from evosim.config.wording import counted
from evosim.ecology.persistence import collapse_risk
from evosim.ecosystem.report import reading
from evosim.ecosystem.report.measures import CAUSES, COLLAPSE, DIETS, HEADLINE, POPULATION, SPECIES
from evosim.report.estimates import differences, is_clear, means, row_keys
from evosim.report.parts import Cell, Finding, Table
from evosim.report.study import Case, Study
from evosim.report.trends import leaders, trend_findings
from evosim.report.words import MISSING, Measure, briefly, listed, number, quoted, spaced

_PRECISION = 0.05
_MOST_LEADERS, _MOST_LISTED, _LONGEST_LIST = 3, 4, 45
_SHARE = Measure("share", "Share", percent=True)


def findings(study: Study) -> Iterator[Finding]:
    yield from trend_findings(study, [POPULATION, SPECIES])
    # The few sampled points that figures show are arbitrary, so who wins there is no finding.
    details = () if study.sampled else (_deaths, _winners)
    for sentences in (_levels, _changes, *details, _certainty):
        if text := " ".join(sentences(study)):
            yield Finding(text)


def winners_table(study: Study) -> Table:
    risks, rows = collapse_risk(study.summary, "case").set_index("case"), []
    for case in study.cases:
        risk = risks.loc[case.number]
        collapse = Cell(COLLAPSE.show(risk["risk"]), COLLAPSE.interval(risk["low"], risk["high"]))
        best = [
            *(_best_traits(study, case, diet) for diet in DIETS),
            _sizes(study, case),
            study.once(_causes, case),
        ]
        rows.append([Cell(case.label, colour=case.colour), *map(_cell, best), collapse])
    header = [study.case_heading, *(f"Best {diet} trait" for diet in DIETS)]
    header += ["Commonest body size", "Main cause of death", COLLAPSE.name]
    caption = (
        "Under a trait, how many times as long a species lasts with it; under a size, its share of the "
        "population; under a cause, its share of deaths. Those joined by “or” can't be told apart."
    )
    return Table("Who won, and who died of what", header, rows, caption)


def _cell(leading: Mapping[str, str]) -> Cell:
    """Of the leaders' names, each with its figure."""
    if not 0 < len(leading) <= _MOST_LEADERS:
        return Cell("no clear one" if leading else MISSING)
    return Cell(listed(leading, word="or"), "" if len(leading) > 1 else next(iter(leading.values())))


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
    table = means(study, POPULATION, ["case", "scenario", "point", *study.axes]).set_index("case")
    least, most = (_estimate(POPULATION, table.loc[case]) for case in table["mean"].agg(["idxmin", "idxmax"]))
    if table["mean"].nunique() == 1:
        yield f"The mean population was the same throughout: {least}."
        return
    yield f"The mean population ran from {least} to {most}."
    for word in () if study.sampled else ("highest", "lowest"):
        cases = leaders(study.summary, POPULATION.column, "case", lowest=word == "lowest")
        where = _where([study.label(dict(table.loc[case])) for case in cases], len(table), " cases")
        yield (
            f"It was {word} in {where}."
            if len(cases) == 1
            else f"There is no one {word}: {where} can't be told apart."
        )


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


def _leader_by_case(study: Study, leading: Mapping[Case, Mapping[str, str]]) -> str:
    """What led in the most cases, and where. Nothing leads in a case where several can't be told apart."""
    places: dict[str, list[str]] = {}
    for case, names in leading.items():
        if names:
            places.setdefault(next(iter(names)) if len(names) == 1 else "not clear", []).append(case.label)
    if len(study.cases) == 1:
        return "".join(places)
    shown = " shown" if len(study.cases) < study.summary["case"].nunique() else ""
    ranked = sorted(places, key=lambda leader: (leader == "not clear", -len(places[leader])))
    named = [f"{name} in {_where(places[name], len(study.cases), shown)}" for name in ranked[:_MOST_LISTED]]
    return "; ".join(named + ["others elsewhere"] * (len(ranked) > len(named)))


def _deaths(study: Study) -> Iterator[str]:
    causes = {case: study.once(_causes, case) for case in study.cases}
    if not any(causes.values()):
        yield "Nothing died in the summarised rounds."
    elif len(study.cases) == 1:
        own = _cause_shares(study, study.cases[0]).mean().sort_values(ascending=False)
        yield f"Deaths were by {listed(f'{cause} ({_SHARE.show(x)})' for cause, x in own[own > 0].items())}."
    else:
        yield f"The main cause of death was {_leader_by_case(study, causes)}."
        least, most = study.summary.groupby("case")["climate_share"].mean().agg(["min", "max"])
        if least < most:
            yield f"Cold or heat caused from {_SHARE.show(least)} to {_SHARE.show(most)} of deaths outright."


def _winners(study: Study) -> Iterator[str]:
    best = {diet: {case: _best_traits(study, case, diet) for case in study.cases} for diet in DIETS}
    told = {diet: text for diet in DIETS if (text := _leader_by_case(study, best[diet]))}
    for diet, text in told.items():
        times = best[diet][study.cases[0]].get(text) if len(study.cases) == 1 else None
        yield (
            f"The best trait for {diet}s was {text}"
            + f", with lives {times} as long as without" * bool(times)
            + "."
        )
    if told and reading.with_descent(study):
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


def _best_traits(study: Study, case: Case, diet: str) -> dict[str, str]:
    """The trait that lengthens lives most, and those that the errors of both could put ahead of it."""
    effects = study.once(reading.survival_tables)[1]
    if effects.empty:
        return {}
    own = effects[(effects["case"] == case.number) & (effects["diet"] == diet)].dropna(subset="ratio")
    own = own.sort_values("ratio", ascending=False)
    if not (own["ratio"] > 1).any():
        return {}
    error = (own["ratio_high"] - own["ratio"]).fillna(0 if len(case.runs) == 1 else np.inf)
    close = own["ratio"].iloc[0] - own["ratio"] <= np.hypot(error.iloc[0], error)
    return {spaced(row["trait"]): _times(row) for row in own[close].to_dict("records")}


def _times(row: Mapping[str, Any]) -> str:
    interval = f" ({number(row['ratio_low'])} to {number(row['ratio_high'])})" if row["n"] > 1 else ""
    return f"×{number(row['ratio'])}{interval}"


def _cause_shares(study: Study, case: Case) -> pd.DataFrame:
    """A row for each run in which something died."""
    runs = study.summary[study.summary["case"] == case.number].dropna(subset="predation_share")
    return runs.reindex(columns=[f"{cause}_share" for cause in CAUSES]).set_axis(CAUSES, axis=1).fillna(0)


def _causes(study: Study, case: Case) -> dict[str, str]:
    return _largest(_cause_shares(study, case))


def _sizes(study: Study, case: Case) -> dict[str, str]:
    line = study.once(reading.sizes_over_time).get(case.number)
    if line is None:
        return {}
    late = line.rounds >= min(study.setting(case, "record.burn_in", 0) + 1, line.rounds[-1])
    totals = pd.DataFrame(
        {size: runs[:, late].sum(axis=1, dtype=float) for size, runs in line.values.items()}
    )
    return _largest(totals.div(totals.sum(axis=1), axis=0))


def _largest(shares: pd.DataFrame) -> dict[str, str]:
    """The column with the highest mean and those that can't be told from it, with their mean shares.

    It is `leaders` for a table with a row for each replicate, which is far quicker.
    """
    means = shares.mean().dropna().sort_values(ascending=False, kind="stable")
    if means.empty:
        return {}
    gaps = shares[means.index].rsub(shares[means.index[0]], axis=0)
    # One replicate gives no interval, and the report warns of that.
    apart = gaps.mean() > margin(gaps.std(), gaps.count()).fillna(0)
    return {str(name): _SHARE.show(share) for name, share in means[~apart].items()}
