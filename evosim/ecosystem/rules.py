"""The settings as the records that the kernel reads."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from evosim.ecosystem.chances import chances
from evosim.ecosystem.kernel import state
from evosim.ecosystem.kernel.draws import threshold
from evosim.ecosystem.kernel.genes import CARNIVORE, GENE_BITS, SIZE_SHIFT
from evosim.ecosystem.kernel.state import Array
from evosim.ecosystem.rule_settings import PredationSettings
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.traits import DIETS, TRAIT_NAMES, as_bits, pool

_SIZE_BITS = (1 << GENE_BITS) - (1 << SIZE_SHIFT)


def make_rules(settings: EcosystemSettings, rounds: int) -> Array:
    """A record for each of `rounds` rounds. A number in the settings may be an array with one for each."""
    rules = np.zeros(rounds, state.RULES)
    if not rounds:
        return rules
    species, hole, exposure = settings.species, settings.watering_hole, settings.exposure
    pools = _pools(species.excluded_traits)
    size_sums = list(accumulate(species.body_size_weights))
    values: dict[str, Any] = {
        "rounds": settings.rounds,
        "every": settings.record.every,
        "burn_in": settings.record.burn_in,
        "collapse_below": settings.record.collapse_below,
        "conserved": settings.energy == "conserved",
        "initial": settings.initial_species,
        "arrivals": (species.arrivals * settings.scale + 0.5) // 1,
        "carnivore_share": species.carnivore_share,
        "size_bounds": [part / size_sums[-1] for part in size_sums[:-1]],
        "traits_dealt": species.traits,
        "pool_sizes": [traits.bit_count() for traits in pools],
        "pool_traits": pools,
        "diet_traits": _pools(()),
        "effective": 0xFFFFFFFF ^ as_bits(species.disabled_traits),
        "max_population": species.max_population,
        "hole_size": hole.size * settings.scale,
        "hole_draws": hole.draws,
        "canopy": hole.canopy,
        "pasture": hole.pasture,
        "severity": exposure.severity,
        "size_effect": exposure.size_effect,
        "protection": exposure.protection,
        "rounding_shift": -0.5 if exposure.rounding == "floor" else 0.0,
        "encounters": settings.predation.encounters,
        "reach": settings.predation.reach,
        "catch_thresholds": (_steady_thresholds if rounds == 1 else _thresholds)(settings.predation),
        "descent_share": settings.descent.share,
        "trait_mutation": settings.descent.trait_mutation,
        "size_mutation": settings.descent.size_mutation,
        "diet_mutation": settings.descent.diet_mutation,
    }
    for name, value in values.items():
        rules[name] = value
    for column, points in zip(rules["points"].swapaxes(0, 1), (exposure.cold, exposure.heat), strict=True):
        for trait in points.keys() - species.disabled_traits:
            column[:, TRAIT_NAMES.index(trait)] = points[trait]
    return rules


@lru_cache(maxsize=16)
def _pools(excluded: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(as_bits(pool(diet, excluded)) for diet in DIETS)


def _thresholds(predation: PredationSettings) -> Array:
    return threshold(chances(predation))


_steady_thresholds = lru_cache(maxsize=16)(_thresholds)


def list_introductions(settings: EcosystemSettings) -> Array:
    names, rows = settings.introduced_names, []
    for entry in sorted(settings.introductions, key=lambda entry: entry.round):
        genes = _genes(entry.diet, entry.body_size, entry.traits)
        # Until it arrives its ids are below 0, so that no species has one.
        rows.append(
            (entry.round, entry.count, entry.population, genes, names.index(entry.name), -entry.count)
        )
    return np.array(rows, state.INTRODUCTION)


def list_removals(settings: EcosystemSettings) -> Array:
    rows = []
    for change in sorted(settings.changes, key=lambda change: change.round):
        if removal := change.remove:
            traits = [removal.trait] if removal.trait else []
            mask = (
                as_bits(traits) | int(CARNIVORE) * bool(removal.diet) | _SIZE_BITS * bool(removal.body_size)
            )
            name = settings.introduced_names.index(removal.name) if removal.name else state.ANY_NAME
            genes = _genes(removal.diet, removal.body_size or 0, traits)
            rows.append((change.round, mask, genes, name, removal.share))
    return np.array(rows, state.REMOVAL)


def _genes(diet: str | None, body_size: int, traits: Collection[str]) -> int:
    return as_bits(traits) | int(CARNIVORE) * (diet == "carnivore") | body_size << SIZE_SHIFT
