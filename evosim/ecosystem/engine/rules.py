"""The settings as the records that the kernel reads."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import accumulate
from operator import attrgetter
from typing import Any

import numpy as np

from evosim.compiled.casts import Array
from evosim.compiled.draws import threshold
from evosim.compiled.fields import record_of
from evosim.config.kinds import Number, Whole
from evosim.config.schema import memoised, shape_of
from evosim.ecosystem.chances import chances
from evosim.ecosystem.kernel import state
from evosim.ecosystem.kernel.genes import (
    BODY_SIZES,
    BUILT_IN,
    BUILT_IN_COUNT,
    CARNIVORE,
    GENE_BITS,
    MOST_TRAITS,
    SIZE_SHIFT,
)
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.settings.sections import PredationSettings
from evosim.ecosystem.traits import DIETS, TraitTable

_SIZE_BITS = (1 << GENE_BITS) - (1 << SIZE_SHIFT)
#: The largest weight as a whole number, so that a pool's weights add up within 32 bits.
_FULL_WEIGHT = 2**26


#: The kernel finds each setting that is a number under its key, such as `rules["exposure.severity"]`.
_NUMBERS = {
    key: np.int64 if isinstance(shape.kind, Whole) else np.float64
    for key, shape in shape_of(EcosystemSettings).leaves()
    if isinstance(shape.kind, Number) and not key.startswith(("climate.", "landscape."))
}
RULES = np.dtype(
    [
        *_NUMBERS.items(),
        *record_of(
            "conserved initial arrivals trait_count even_weights open_edges wrapped_edges",
            "hole_size rounding_shift farthest_roaming",
        ).descr,
        ("size_bounds", np.float64, BODY_SIZES - 1),  # a newcomer grows a size for each that its draw reaches
        ("traits", np.float64, (MOST_TRAITS, len(state.TRAIT_NUMBERS))),  # a disabled trait's are 0
        ("counters", np.uint32, MOST_TRAITS),  # [trait]: the hunter's trait that undoes its `catch`
        ("cover", np.float64, (MOST_TRAITS, 2)),  # [trait, whether it hides the prey]: 1, or its `catch`
        ("hiding", np.uint32),  # the traits whose `catch` counts
        ("roaming", np.uint32),  # the traits whose `dispersal` counts
        ("weights", np.uint32, (2, MOST_TRAITS)),  # [diet, trait]; 0 outside the pool
        ("pool_weights", np.uint32, 2),  # [diet]: their sum
        ("pool_sizes", np.int64, 2),  # [diet]
        ("pool_traits", np.uint32, 2),  # [diet]: the pool as one set
        ("diet_traits", np.uint32, 2),  # [diet]: all that it can have, dealt or not
        ("catch_thresholds", np.uint32, math.prod(state.CATCH_CASES)),
        ("effective", np.uint32),  # the genes that act: all but the disabled traits
    ],
    align=True,
)


def make_rules(settings: EcosystemSettings, rounds: int) -> Array:
    """A record for each of `rounds` rounds. A number in the settings may be an array with one for each."""
    if rounds == 1:
        return _steady_rules(settings, rounds)
    return _rules(settings, rounds) if rounds else np.zeros(0, RULES)


def _rules(settings: EcosystemSettings, rounds: int) -> Array:
    rules, table = np.zeros(rounds, RULES), settings.trait_table
    species, exposure = settings.species, settings.exposure
    size_sums = list(accumulate(species.body_size_weights))
    edges = settings.landscape and settings.landscape.edges
    trait_rules = _steady_trait_rules if rounds == 1 else _trait_rules
    thresholds = _steady_thresholds if rounds == 1 else _thresholds
    values: dict[str, Any] = {
        **dict(zip(_NUMBERS, attrgetter(*_NUMBERS)(settings), strict=True)),
        "conserved": settings.conserves_energy,
        "initial": settings.initial_species,
        "arrivals": (species.arrivals * settings.scale + 0.5) // 1,  # `arriving_species`, for arrays too
        "size_bounds": [part / size_sums[-1] for part in size_sums[:-1]],
        **trait_rules(table, species.excluded_traits, species.disabled_traits, rounds),
        "hole_size": settings.watering_hole.size * settings.scale,
        "rounding_shift": -0.5 if exposure.rounding == "floor" else 0.0,
        "catch_thresholds": thresholds(settings.predation),
        "open_edges": edges == "open",
        "wrapped_edges": edges == "wrapped",
    }
    for name, value in values.items():
        rules[name] = value
    for column, points in ((state.COLD, exposure.cold), (state.HEAT, exposure.heat)):
        for trait in points.keys() - species.disabled_traits:
            rules["traits"][:, table.places[trait], column] = points[trait]
    return rules


#: Settings for one round hold no arrays, so what follows from them can be cached.
_steady_rules = memoised(_rules)


def _trait_rules(
    table: TraitTable, excluded: tuple[str, ...], disabled: tuple[str, ...], rounds: int
) -> dict[str, Any]:
    numbers = np.zeros((rounds, MOST_TRAITS, len(state.TRAIT_NUMBERS)))
    weights = np.zeros((rounds, 1, MOST_TRAITS))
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
        "cover": numbers[..., state.CATCH, None] ** [0, 1],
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


@memoised
def list_introductions(settings: EcosystemSettings) -> Array:
    names, table = {name: n for n, name in enumerate(settings.introduced_names)}, settings.trait_table
    rows = []
    for design, entry in sorted(enumerate(settings.designs), key=lambda pair: pair[1].round):
        traits = table.as_bits(entry.traits)
        genes, own = _body(entry.diet, entry.body_size) | traits & int(BUILT_IN), traits >> BUILT_IN_COUNT
        arrival = (entry.round, entry.count, entry.population, genes, own)
        rows.append((*arrival, names[entry.name], design, state.NOT_YET, state.NOWHERE, 1))
    return np.array(rows, state.INTRODUCTION)


@memoised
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
