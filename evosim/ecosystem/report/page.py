"""The sections of the ecosystem's report, in order, and the findings on who won and who died of what."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from evosim.analysis.intervals import margin
from evosim.ecology.own_species import DIETS
from evosim.ecology.persistence import collapse_risk
from evosim.ecology.report.changes import change_findings, change_parts, event_findings, event_parts
from evosim.ecology.report.curves import composition_parts
from evosim.ecology.report.findings import (
    as_findings,
    certainty,
    drift_flag,
    level_findings,
    scope_parts,
    some_cases,
    summary_parts,
)
from evosim.ecology.report.introductions import introduction_findings, introduction_parts
from evosim.ecology.report.landscape import landscape_findings, landscape_section
from evosim.ecology.report.measures import COLLAPSE, VARIABILITY
from evosim.ecosystem.report.curves import energy_parts, population_parts, size_parts, sizes_over_time
from evosim.ecosystem.report.deaths import cause_shares, death_parts, food_web_parts
from evosim.ecosystem.report.measures import HEADLINE
from evosim.ecosystem.report.rhythms import rhythm_parts
from evosim.ecosystem.report.traits import (
    descent_findings,
    descent_parts,
    survival_tables,
    trait_parts,
    with_descent,
)
from evosim.report.parts import Cell, Part, Section, Table
from evosim.report.study import Case, Study
from evosim.report.sweeps import sensitivity_findings, sweep_section
from evosim.report.words import MISSING, Measure, listed, spaced

_MOST_LEADERS, _MOST_LISTED = 3, 4
_DRAWN_FROM = ("rounds", "traits", "sizes", "lifetimes", "survival", "kills")
_SHARE, _TIMES = Measure("share", "Share", percent=True), Measure("ratio", "Times as long")


def sections(study: Study) -> Iterator[Section]:
    last = COLLAPSE if study.summary[COLLAPSE.column].any() else VARIABILITY
    yield Section("Findings", list(_findings(study)))
    yield sweep_section(study, [*HEADLINE, last], drift_flag(study))
    yield Section("Population", [*scope_parts(study, _DRAWN_FROM), *population_parts(study)])
    yield landscape_section(study)
    yield Section("Community", [*composition_parts(study), *food_web_parts(study), *rhythm_parts(study)])
    yield Section("Changes", list(change_parts(study)))
    yield Section("Energy", list(energy_parts(study)))
    yield Section("Events", list(event_parts(study)))
    yield Section("Introductions", list(introduction_parts(study)))
    yield Section("Descent", list(descent_parts(study)))
    yield Section("Deaths", list(death_parts(study)))
    yield Section("Body size", list(size_parts(study)))
    yield Section("Traits and survival", list(trait_parts(study)))


def _findings(study: Study) -> Iterator[Part]:
    yield from sensitivity_findings(study, HEADLINE[:4])
    yield from level_findings(study)
    # The few sampled points that figures show are arbitrary, so who wins there is no finding.
    yield from [] if study.sampled else as_findings(_deaths(study), _winners(study))
    yield from as_findings(certainty(study))
    yield from landscape_findings(study, "species.arrivals")
    yield from change_findings(study)
    yield from event_findings(study)
    yield from introduction_findings(study)
    yield from descent_findings(study)
    yield from summary_parts(study, HEADLINE)
    if not study.sampled:
        yield _winners_table(study)


def _winners_table(study: Study) -> Table:
    risks, rows = collapse_risk(study.summary, "case").set_index("case"), []
    for case in study.cases:
        risk = risks.loc[case.number]
        collapse = COLLAPSE.cell(risk["risk"], risk["low"], risk["high"])
        best = [_best_traits(study, case, diet) for diet in DIETS]
        best += [_sizes(study, case), study.once(_causes, case)]
        rows.append([case.cell, *map(_cell, best), collapse])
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
    named = [
        f"{name} in {some_cases(places[name], len(study.cases), shown)}" for name in ranked[:_MOST_LISTED]
    ]
    return "; ".join(named + ["others elsewhere"] * (len(ranked) > len(named)))


def _deaths(study: Study) -> Iterator[str]:
    causes = {case: study.once(_causes, case) for case in study.cases}
    if not any(causes.values()):
        yield "Nothing died in the summarised rounds."
    elif len(study.cases) == 1:
        own = cause_shares(study).mean().sort_values(ascending=False)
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
        lives = f", with lives {times} as long as without" if times else ""
        yield f"The best trait for {diet}s was {text}{lives}."
    if told and with_descent(study):
        yield "Under descent, traits are not dealt at random, so the longer lives need not be their doing."


def _best_traits(study: Study, case: Case, diet: str) -> dict[str, str]:
    """The trait that lengthens lives most, and those that the errors of both could put ahead of it."""
    effects = study.once(survival_tables)[1]
    own = effects[(effects["case"] == case.number) & (effects["diet"] == diet)].dropna(subset="ratio")
    own = own.sort_values("ratio", ascending=False)
    if not (own["ratio"] > 1).any():
        return {}
    error = (own["ratio_high"] - own["ratio"]).fillna(0 if len(case.runs) == 1 else np.inf)
    close = own["ratio"].iloc[0] - own["ratio"] <= np.hypot(error.iloc[0], error)
    return {
        spaced(row.trait): "×" + _TIMES.estimate(row.ratio, row.ratio_low, row.ratio_high)
        for row in own[close].itertuples()
    }


def _causes(study: Study, case: Case) -> dict[str, str]:
    return _largest(study.once(cause_shares).filter(case.runs, axis=0))


def _sizes(study: Study, case: Case) -> dict[str, str]:
    line = study.once(sizes_over_time).get(case.number)
    if line is None:
        return {}
    late = line.rounds >= min(case.settings.record.burn_in + 1, line.rounds[-1])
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
