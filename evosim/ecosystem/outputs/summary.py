"""A finished run in one row, over the rounds after the burn-in."""

import math
from typing import Any

from evosim.compiled.casts import Array
from evosim.ecosystem.kernel.state import State


def summarise(arrays: State, burn_in: int) -> dict[str, Any]:
    sums, totals, final = map(_by_name, (arrays.tallies.sums, arrays.tallies.totals, arrays.ledger))
    if not (rounds := totals["rounds"]):
        return {}
    mean_species, mean_population = sums["species"] / rounds, sums["population"] / rounds
    deaths = {name.removeprefix("deaths_"): sums[name] for name in sums if name.startswith("deaths_")}
    all_deaths, extinctions = sum(deaths.values()), sums["extinctions"] - sums["removals"]
    richness, three_quarters = arrays.tallies.richness[-rounds:], (3 * rounds + 3) // 4
    third, last = richness[(rounds + 1) // 2 : three_quarters], richness[three_quarters:]
    drift = int(last.sum()) / len(last) - int(third.sum()) / len(third) if len(last) and len(third) else None
    # A community that is never founded has collapsed from the start.
    collapse = totals["collapse_round"] if arrays.clock[0]["next_id"] else burn_in + 1
    return totals | {
        "mean_species": mean_species,
        "final_species": final["species"],
        "mean_population": mean_population,
        "final_population": final["population"],
        "population_cv": _ratio(math.sqrt(totals["population_spread"] / rounds), mean_population),
        "climate_sd": math.sqrt(totals["climate_spread"] / rounds),
        "carnivore_fraction": _ratio(sums["carnivore_population"], sums["population"]),
        "mean_body_size": _ratio(sums["body_mass"], sums["population"]),
        "extinction_rate": _ratio(extinctions, sums["species"] + extinctions),
        **{f"{cause}_share": _ratio(count, all_deaths) for cause, count in deaths.items()},
        "collapse_round": collapse or None,
        "species_drift": _ratio(drift, mean_species),
        "mean_alpha_diversity": _ratio(totals["alpha_diversity"], totals["alpha_rounds"]),
        "mean_beta_diversity": _ratio(totals["beta_diversity"], totals["beta_rounds"]),
    }


def _by_name(records: Array) -> dict[str, Any]:
    return dict(zip(records.dtype.names, records[0].item(), strict=True))


def _ratio(part: float | None, whole: float) -> float | None:
    return part / whole if whole and part is not None else None
