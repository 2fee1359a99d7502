"""A finished run in one row, over the rounds after the burn-in."""

from __future__ import annotations

import math

from evosim.ecosystem.columns import kept_columns
from evosim.ecosystem.kernel.state import CAUSES, TOTALS, World
from evosim.ecosystem.settings import EcosystemSettings
from evosim.model_base import Columns

_DEATHS = (*CAUSES, "dispersal")


def summary_columns(settings: EcosystemSettings) -> Columns:
    return kept_columns("summary", settings.has_removals, settings.landscape is not None)


def summarise(world: World, settings: EcosystemSettings) -> dict[str, float | None]:
    totals = dict(zip(TOTALS.names or (), world.tallies.totals[0].item(), strict=True))
    final, rounds = world.tallies.ledger[0], totals["rounds"]
    if not rounds:
        return dict.fromkeys(summary_columns(settings))
    mean_species, mean_population = totals["species"] / rounds, totals["population"] / rounds
    deaths = sum(totals[f"deaths_{cause}"] for cause in _DEATHS)
    richness, half, three_quarters = (
        world.tallies.richness[-rounds:],
        (rounds + 1) // 2,
        (3 * rounds + 3) // 4,
    )
    third, last = richness[half:three_quarters], richness[three_quarters:]
    drift = int(last.sum()) / len(last) - int(third.sum()) / len(third) if len(last) and len(third) else None
    # A community that is never founded has collapsed from the start.
    collapse = totals["collapse_round"] if world.clock[0]["next_id"] else settings.record.burn_in + 1
    row = {
        "mean_species": mean_species,
        "min_species": totals["min_species"],
        "final_species": int(final["species"]),
        "mean_population": mean_population,
        "min_population": totals["min_population"],
        "max_population": totals["max_population"],
        "final_population": int(final["population"]),
        "population_cv": _ratio(math.sqrt(totals["population_spread"] / rounds), mean_population),
        "climate_mean": totals["climate_mean"],
        "climate_sd": math.sqrt(totals["climate_spread"] / rounds),
        "carnivore_fraction": _ratio(totals["carnivore_population"], totals["population"]),
        "mean_body_size": _ratio(totals["body_mass"], totals["population"]),
        "extinction_rate": _ratio(totals["extinctions"], totals["species"] + totals["extinctions"]),
        **{f"{cause}_share": _ratio(totals[f"deaths_{cause}"], deaths) for cause in _DEATHS},
        "collapse_round": collapse or None,
        "species_drift": _ratio(drift, mean_species),
        "mean_alpha_diversity": _ratio(totals["alpha_diversity"], totals["alpha_rounds"]),
        "mean_beta_diversity": _ratio(totals["beta_diversity"], totals["beta_rounds"]),
    }
    return {name: row[name] for name in summary_columns(settings)}


def _ratio(part: float | None, whole: float) -> float | None:
    return part / whole if whole and part is not None else None
