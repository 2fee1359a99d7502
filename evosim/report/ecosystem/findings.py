"""What the runs show, in sentences and one table of winners."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from evosim.analysis.intervals import replicates_needed
from evosim.analysis.persistence import collapse_risk
from evosim.report.ecosystem import reading
from evosim.report.ecosystem.deaths import cause_shares
from evosim.report.ecosystem.measures import COLLAPSE, DIETS, HEADLINE, POPULATION, SPECIES
from evosim.report.ecosystem.traits import has_descent
from evosim.report.estimates import differences, is_clear, means, row_keys
from evosim.report.parts import Cell, Finding, Table
from evosim.report.study import Case, Study
from evosim.report.words import MISSING, Measure, listed, number, plural, quoted, spaced

_PRECISION = 0.05
_SHARE = Measure("share", "Share", percent=True)


def findings(study: Study) -> Iterator[Finding]:
    for sentences in (_levels, _changes, _deaths, _winners, _certainty):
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
    header = ["Setting" if study.axes else "Scenario", *(f"Best {diet} trait" for diet in DIETS)]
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
    else:
        yield (
            f"The mean population was highest in {quoted(study.label(high))}, at "
            f"{_estimate(POPULATION, high)},"
        )
        yield f"and lowest in {quoted(study.label(low))}, at {_estimate(POPULATION, low)}."


def _changes(study: Study) -> Iterator[str]:
    for measure in (POPULATION, SPECIES) if study.baseline else ():
        rows = differences(study, measure).dropna(subset="difference").to_dict("records")
        rows.sort(key=lambda row: -abs(row["difference"]))
        if not rows:
            return
        clear = [row for row in rows if is_clear(row) or (row["n"] == 1 and row["difference"])]
        sides = [
            f"{word} in {listed((_change(study, row) for row in some), 5)}"
            for word, sign in (("lower", -1), ("higher", 1))
            if (some := [row for row in clear if sign * row["difference"] > 0])
        ]
        lead = (
            f"Against {quoted(study.label(study.baseline))}, the population"
            if measure is POPULATION
            else "The number of species"
        )
        if not sides:
            yield f"{lead} showed no clear difference."
            continue
        unclear = [quoted(study.label(row)) for row in rows if row not in clear]
        rest = f", with no clear difference in {listed(unclear, 3)}" if unclear else ""
        yield f"{lead} was {'clearly ' * (study.replicates > 1)}{' and '.join(sides)}{rest}."


def _change(study: Study, row: Mapping[str, Any]) -> str:
    change, base = row["difference"], row["baseline_mean"]
    return (
        f"{quoted(study.label(row))} "
        f"({number(100 * change / base, True, 2) + '%' if base else number(change, True)})"
    )


def _deaths(study: Study) -> Iterator[str]:
    shares = cause_shares(study).dropna()
    labels = {case.number: quoted(case.label) for case in study.cases}
    if shares.empty:
        yield "Nothing died in the summarised rounds."
    elif len(labels) == 1:
        own = shares.iloc[0].sort_values(ascending=False)
        yield (
            f"The causes of death were {listed(f'{c} ({_SHARE.show(s)})' for c, s in own.items() if s > 0)}."
        )
    else:
        causes = shares.idxmax(axis=1)
        leading = [
            f"{cause} in "
            f"{listed((labels[case] for case in own.index), 4) if len(own) < len(labels) else 'each'}"
            for cause, own in causes.groupby(causes, sort=False)
        ]
        yield f"The main cause of death was {'; '.join(leading)}."
        if (climate := shares["climate"]).min() < climate.max():
            yield (
                f"The climate's own share ran from {_SHARE.show(climate.min())} in {labels[climate.idxmin()]}"
            )
            yield f"to {_SHARE.show(climate.max())} in {labels[climate.idxmax()]}."


def _winners(study: Study) -> Iterator[str]:
    for diet in DIETS:
        best: dict[str, list[Case]] = {}
        rows = {case: row for case in study.cases if (row := _best_trait(study, case, diet))}
        for case, row in rows.items():
            best.setdefault(spaced(row["trait"]), []).append(case)
        if len(rows) == 1:
            (row,) = rows.values()
            yield (
                f"{diet.capitalize()}s lasted longest with {spaced(row['trait'])}: {_times(row)} as long as "
                "without."
            )
        elif rows:
            places = [
                f"{trait} in "
                f"{listed((quoted(c.label) for c in cases), 3) if len(cases) < len(study.cases) else 'each'}"
                for trait, cases in best.items()
            ]
            yield f"{diet.capitalize()}s lasted longest with {'; '.join(places)}."
    if has_descent(study) and len(study.once(reading.survival_tables)[1]):
        yield "Under descent, traits are not dealt at random, so this need not be their doing."


def _certainty(study: Study) -> Iterator[str]:
    if study.replicates == 1:
        return
    table = means(study, POPULATION, row_keys(study)).query("mean > 0 and n > 1")
    yield (
        "Figures in brackets after a mean are its 95% interval, from "
        f"{plural(study.replicates, 'replicate')}."
    )
    if len(table):
        needed = replicates_needed(table, _PRECISION, relative=True)["needed"].max()
        each = "each" if len(table) > 1 else "the"
        if needed <= table["n"].min():
            yield f"That fixes {each} mean population to within {_PRECISION:.0%}."
        else:
            yield f"It would take about {needed:,} to fix {each} mean population to within {_PRECISION:.0%}."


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
