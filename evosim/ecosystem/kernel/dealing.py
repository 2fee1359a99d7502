"""Traits are drawn from a diet's pool."""

from evosim.compiled.casts import Array, Record, index, int64, uint32
from evosim.compiled.draws import Bits, below, draw
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.genes import CARNIVORE, MOST_TRAITS, bit, has
from evosim.ecosystem.kernel.seating import whole_vectors
from evosim.ecosystem.kernel.state import Ring

DRAWS_PER_NEWCOMER = 32
FIRST_DEAL = 2
#: Marks a carnivore's hand, above the bits of the traits.
_HUNTS = uint32(1 << MOST_TRAITS)


@rule
def deal_evenly(hands: Array, genes: Array, rules: Record, key: Bits) -> None:
    """Floyd's sampling: distinct traits, each set as likely as any other, with one draw apiece."""
    herbivore_pool, carnivore_pool = rules["pool_traits"][0], rules["pool_traits"][1]
    herbivore_choices, carnivore_choices = rules["pool_sizes"][0], rules["pool_sizes"][1]
    for dealt in range(rules["species.traits"]):
        undealt = rules["species.traits"] - dealt
        for k in range(len(genes)):
            last = uint32((carnivore_choices if has(genes[k], CARNIVORE) else herbivore_choices) - undealt)
            drawn = bit(below(draw(key, k * DRAWS_PER_NEWCOMER + FIRST_DEAL + dealt), last + 1))
            hands[k] |= bit(last) if has(hands[k], drawn) else drawn
    # So far a bit is a place in the pool. Open a gap for each trait that the pool lacks.
    for trait in range(rules["trait_count"]):
        if not has(herbivore_pool & carnivore_pool, bit(trait)):
            later = uint32(-int64(bit(trait)) & 0xFFFFFFFF)
            for k in range(len(genes)):
                pool = carnivore_pool if has(genes[k], CARNIVORE) else herbivore_pool
                hands[k] += uint32(0) if has(pool, bit(trait)) else uint32(hands[k] & later)


@rule
def deal_by_weight(ring: Ring, genes: Array, rules: Record, key: Bits) -> None:
    """`pick_by_weight` for all the newcomers at once, in vector loops. The ring is free as working space."""
    hands, points, lengths = ring.member, ring.hunters, ring.genes
    herbivore_length, carnivore_length = rules["pool_weights"][0], rules["pool_weights"][1]
    for k in range(len(genes)):
        hands[k] = _HUNTS if has(genes[k], CARNIVORE) else uint32(0)
        lengths[k] = carnivore_length if has(genes[k], CARNIVORE) else herbivore_length
    for dealt in range(rules["species.traits"]):
        for k in range(len(genes)):
            points[k] = below(draw(key, k * DRAWS_PER_NEWCOMER + FIRST_DEAL + dealt), lengths[k])
        for trait in range(rules["trait_count"]):
            for_herbivores, for_carnivores = rules["weights"][0, trait], rules["weights"][1, trait]
            for k in range(whole_vectors(len(genes))):
                hand, point = hands[k], points[k]
                weight = for_carnivores if has(hand, _HUNTS) else for_herbivores
                weight = uint32(0) if has(hand, bit(trait)) else weight
                hands[k] = uint32(hand | (bit(trait) if point < weight else uint32(0)))
                lengths[k] = uint32(lengths[k] - (weight if point < weight else uint32(0)))
                # Once it has hit, the point wraps round to far beyond any weight.
                points[k] = uint32(point - weight)


@step
def pick_by_weight(rules: Record, its_diet: int, held: int, bits: Bits) -> int:
    """The trait at a random point, with the weights of the pool's traits but `held` in a line."""
    weights, length = rules["weights"][index(its_diet)], 0
    for trait in range(MOST_TRAITS):
        length += int64(weights[trait]) * (not has(held, bit(trait)))
    point, trait = below(bits, length), -1
    while point >= 0:
        trait += 1
        point -= int64(weights[index(trait)]) * (not has(held, bit(trait)))
    return bit(trait)
