"""What can make a mean or a comparison mislead. The commands print these too, so no matplotlib."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from evosim.config.errors import ConfigError
from evosim.config.wording import counted
from evosim.ecology.persistence import collapse_risk
from evosim.ecology.terrains import terrain_of
from evosim.ecosystem.report.diagnostics import diagnosed, drifting, drifts, unjudged
from evosim.ecosystem.report.fairness import unequal_spreads
from evosim.ecosystem.report.measures import COLLAPSE
from evosim.experiment.stored_settings import setting_at
from evosim.report.plans import ever
from evosim.report.study import Study
from evosim.report.words import listed, number, quoted

_MOST_NAMED = 5
_MANY_POINTS = 40
_LONE_DRIFT = 0.1
#: At the defaults the population is nearly twice its food.
_FAR_ABOVE_THE_FOOD = 3


def cautions(study: Study) -> Iterator[str]:
    for caution in (unequal_spreads, _free_food, _collapses, _drift, _unjudged):
        yield from caution(study)


def _named(study: Study, table: pd.DataFrame, details: Iterable[str]) -> str:
    """The first few of these cases, each with its detail."""
    cases = study.summary.drop_duplicates("case").set_index("case")
    labels = [study.label(row) for row in cases.loc[table["case"][:_MOST_NAMED]].to_dict("records")]
    if len(cases) == 1:
        return f"({next(iter(details))})"
    if study.sampled:
        return f"at {len(table):,} of the {len(cases):,} sampled cases"
    shown = labels if sum(map(len, labels)) <= 10 * _MOST_NAMED else labels[:2]
    names = [f"{quoted(label)} ({detail})" for label, detail in zip(shown, details, strict=False)]
    more = len(table) - len(names)
    return "in " + listed(names + [f"{more:,} more of the {len(cases):,} cases"] * (more > 0))


def _collapses(study: Study) -> Iterator[str]:
    table = collapse_risk(study.summary, "case").query("risk > 0")
    if len(table := table.sort_values("risk", ascending=False, kind="stable")):
        details = (
            f"{round(row.risk * row.n)} of {counted(row.n, 'run')}; risk "
            f"{COLLAPSE.interval(row.low, row.high)}%"
            for row in table.itertuples()
        )
        limits = {setting_at(study.settings[case], "record.collapse_below", 1) for case in table["case"]}
        left = "no" if limits == {1} else f"fewer than {max(limits):,}" if len(limits) == 1 else "too few"
        yield (
            f"The community collapsed {_named(study, table, details)}: some round ended with {left} species. "
            "Collapsed runs stay in the averages."
        )


def _free_food(study: Study) -> Iterator[str]:
    free = {case: own for case, own in study.settings.items() if own.get("energy", "free") == "free"}
    runs = study.once(diagnosed)
    means = runs.groupby("case")[["late_population", "late_food", "final_population"]].mean().loc[list(free)]
    # Without the rounds table: the last round, against the most that the settings ever offer.
    most = {case: _most_food(study, case) for case in means.index[means["late_food"].isna()]}
    table = pd.DataFrame(
        {
            "population": means["late_population"].fillna(means["final_population"]),
            "food": means["late_food"].fillna(pd.Series(most, dtype=float)),
        }
    )
    table = table[table["population"] > _FAR_ABOVE_THE_FOOD * table["food"].clip(lower=1)]
    if len(table := table.sort_values("population", ascending=False).rename_axis("case").reset_index()):
        details = (
            f"{number(row.population)} on {number(row.food)} food a round" for row in table.itertuples()
        )
        yield (
            "The population ended far above what the plants and arrivals could feed "
            f"{_named(study, table, details)}. Under `energy: free`, long necks, migrants, hibernators and "
            "scavengers live on food from nothing. For an ecological answer, set `energy: conserved`."
        )


def _most_food(study: Study, case: int) -> float:
    own, habitat, patches = study.settings[case], 1.0, 1
    if own.get("landscape"):
        try:
            terrain = terrain_of(study, case)
        except ConfigError:
            return math.inf
        habitat, patches = float(np.nansum(terrain.habitat)), terrain.patches
    plants, arrivals = (max(ever(own, key)) for key in ("watering_hole.size", "species.arrivals"))
    return float(own["scale"] * (plants * habitat + arrivals * patches))


def _drift(study: Study) -> Iterator[str]:
    table = study.once(drifting)
    if len(table):
        details = [f"{number(100 * mean, True, 2)}%" for mean in table["mean"].head(_MOST_NAMED)]
        yield (
            f"Not settled: the drift in species is clearly not 0 {_named(study, table, details)}. Their "
            "number was still changing at the end, so these means depend on the length of the run."
        ) + " Among so many cases, up to 5% are flagged by chance." * (study.points > _MANY_POINTS)
    elif study.replicates == 1 and (far := study.once(drifts)["species_drift"].abs() > _LONE_DRIFT).any():
        where = f" in {far.sum():,} of {len(far):,} runs" if len(far) > 1 else ""
        yield (
            f"The drift in species is beyond ±{_LONE_DRIFT:.0%}{where}, so their number may not have "
            "settled. It takes more replicates to tell that from a swing of the climate."
        )


def _unjudged(study: Study) -> Iterator[str]:
    if reasons := study.once(unjudged):
        where = _named(study, pd.DataFrame({"case": list(reasons)}), reasons.values())
        yield f"There is no telling whether the number of species has settled {where}."
