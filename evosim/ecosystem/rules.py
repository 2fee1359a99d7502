"""The settings as the records that the kernel reads."""

from __future__ import annotations

from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from evosim.config.schema import remembered
from evosim.ecosystem.chances import chances
from evosim.ecosystem.kernel import state
from evosim.ecosystem.kernel.draws import threshold
from evosim.ecosystem.kernel.genes import (
    BUILT_IN,
    BUILT_IN_COUNT,
    CARNIVORE,
    GENE_BITS,
    MOST_TRAITS,
    SIZE_SHIFT,
)
from evosim.ecosystem.kernel.state import Array
from evosim.ecosystem.rule_settings import PredationSettings
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.traits import DIETS, TraitTable

_SIZE_BITS = (1 << GENE_BITS) - (1 << SIZE_SHIFT)
#: The largest weight as a whole number, so that a pool's weights add up within 32 bits.
_FULL_WEIGHT = 2**26


def make_rules(settings: EcosystemSettings, rounds: int) -> Array:
    """A record for each of `rounds` rounds. A number in the settings may be an array with one for each."""
    if rounds == 1:
        return _steady_rules(settings, rounds)
    return _rules(settings, rounds) if rounds else np.zeros(0, state.RULES)


def _rules(settings: EcosystemSettings, rounds: int) -> Array:
    rules = np.zeros(rounds, state.RULES)
    species, hole, exposure = settings.species, settings.watering_hole, settings.exposure
    table = settings.trait_table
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
        **(_steady_trait_rules if rounds == 1 else _trait_rules)(
            table, species.excluded_traits, species.disabled_traits, rounds
        ),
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
        "dispersal_chance": settings.dispersal.chance,
        "steps": settings.dispersal.steps,
        "descent_share": settings.descent.share,
        "trait_mutation": settings.descent.trait_mutation,
        "size_mutation": settings.descent.size_mutation,
        "diet_mutation": settings.descent.diet_mutation,
    }
    for name, value in values.items():
        rules[name] = value
    for column, points in ((state.COLD, exposure.cold), (state.HEAT, exposure.heat)):
        for trait in points.keys() - species.disabled_traits:
            rules["traits"][:, table.places[trait], column] = points[trait]
    return rules


_steady_rules = remembered(_rules)


def _trait_rules(
    table: TraitTable, excluded: tuple[str, ...], disabled: tuple[str, ...], rounds: int
) -> dict[str, Any]:
    numbers, weights = (
        np.zeros((rounds, MOST_TRAITS, len(state.TRAIT_NUMBERS))),
        np.zeros((rounds, 1, MOST_TRAITS)),
    )
    counters, acting = np.zeros(MOST_TRAITS, np.int64), table.as_bits(table.rows.keys() - disabled)
    for key, row in table.rows.items():
        place = table.places[key]
        weights[:, 0, place] = row.weight
        counters[place] = table.as_bits(filter(None, [row.countered_by])) & acting
        for column, name in enumerate(state.TRAIT_NUMBERS) if key not in disabled else ():
            numbers[:, place, column] = getattr(row, name)
    bits = 1 << np.arange(MOST_TRAITS)
    diets = np.array([table.as_bits(table.of_diet(diet)) for diet in DIETS])
    dealt = (diets[:, None] & ~table.as_bits(excluded) & bits != 0) & (weights > 0)
    shares = weights / np.maximum(weights.max(axis=2, keepdims=True), 1e-300)
    whole = np.maximum(1, (shares * _FULL_WEIGHT).astype(np.int64)) * dealt
    return {
        "trait_count": len(table.rows),
        "traits": numbers,
        "counters": counters,
        "hiding": (numbers[..., state.CATCH] < 1) @ bits & acting,
        "roaming": (numbers[..., state.ROAMING] != 1) @ bits & acting,
        # Generously, since the factors are multiplied in another order there.
        "farthest_roaming": numbers[..., state.ROAMING].clip(1).prod(axis=1) * (1 + 1e-9),
        "weights": whole,
        "pool_weights": whole.sum(axis=2),
        "even_weights": (whole == whole.max(axis=2, keepdims=True) * dealt).all(axis=(1, 2)),
        "pool_sizes": dealt.sum(axis=2),
        "pool_traits": dealt @ bits,
        "diet_traits": diets,
        "effective": 0xFFFFFFFF ^ table.as_bits(disabled) & int(BUILT_IN),
    }


_steady_trait_rules = lru_cache(maxsize=16)(_trait_rules)


def _thresholds(predation: PredationSettings) -> Array:
    return threshold(chances(predation))


_steady_thresholds = lru_cache(maxsize=16)(_thresholds)


@remembered
def list_introductions(settings: EcosystemSettings) -> Array:
    names, table = {name: n for n, name in enumerate(settings.introduced_names)}, settings.trait_table
    rows = []
    for entry in sorted(settings.designs, key=lambda entry: entry.round):
        traits = table.as_bits(entry.traits)
        genes, own = _body(entry.diet, entry.body_size) | traits & int(BUILT_IN), traits >> BUILT_IN_COUNT
        rows.append(
            (entry.round, entry.count, entry.population, genes, own, names[entry.name], state.NOT_YET)
        )
    return np.array(rows, state.INTRODUCTION)


@remembered
def list_removals(settings: EcosystemSettings) -> Array:
    rows = []
    for change in sorted(settings.changes, key=lambda change: change.round):
        if removal := change.remove:
            traits = settings.trait_table.as_bits(filter(None, [removal.trait]))
            mask = int(CARNIVORE) * bool(removal.diet) | _SIZE_BITS * bool(removal.body_size)
            name = settings.introduced_names.index(removal.name) if removal.name else state.NO_NAME
            rows.append(
                (change.round, traits, mask, _body(removal.diet, removal.body_size or 0), name, removal.share)
            )
    return np.array(rows, state.REMOVAL)


def _body(diet: str | None, body_size: int) -> int:
    return int(CARNIVORE) * (diet == "carnivore") | body_size << SIZE_SHIFT
