"""Step 1 under descent: some arrivals are the mutated daughters of living species."""

from evosim.compiled.casts import Record, index, int8, int64, uint32
from evosim.compiled.draws import Bits, below, draw, luck, unit
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.dealing import pick_by_weight
from evosim.ecosystem.kernel.genes import (
    BODY_SIZES,
    body_size,
    count_of,
    diet,
    make_genes,
    own_part,
    traits_of,
)
from evosim.ecosystem.kernel.state import Community, inherit

# A newcomer's draws. Each try at a parent takes one more, from FIRST_TRY on.
IS_DAUGHTER, SWAPS, LOST_TRAIT, GAINED_TRAIT, RESIZES, DIRECTION, CHANGES_DIET, FIRST_REDRAW = range(8)
FIRST_TRY = 32


@step
def descend(community: Community, rules: Record, parents: int, living: int, key: Bits) -> None:
    """Turn a share of the newcomers, who stand from `parents` to `living`, into daughters."""
    largest = int8(0)
    for member in range(parents):
        largest = max(largest, community.population[member])
    for k in range(living - parents):
        own_key, member = draw(key, k), index(parents + k)
        if unit(draw(own_key, IS_DAUGHTER)) < rules["descent.share"]:
            parent = choose_parent(community, parents, int64(largest), own_key)
            inherit(community, member, community, parent)
            genes, own = mutate(rules, community.genes[parent], community.own_traits[parent], own_key)
            community.genes[member], community.own_traits[member] = genes, own
            community.parent[member] = community.id[parent] + 1


@rule
def choose_parent(community: Community, parents: int, largest: int, key: Bits) -> int:
    """In proportion to population, by rejection: at most `largest` tries on average, however many live."""
    counter = FIRST_TRY
    while True:
        bits = draw(key, counter)
        parent = index(below(bits, parents))
        if (int64(luck(bits)) * largest) >> 31 < community.population[parent]:
            return parent
        counter += 1


@rule
def mutate(rules: Record, genes: int, own: int, key: Bits) -> tuple[int, int]:
    its_diet, size, traits = diet(genes), int64(body_size(genes)), traits_of(genes, own)
    lacking = uint32(rules["pool_traits"][its_diet] & ~traits)
    if unit(draw(key, SWAPS)) < rules["descent.trait_mutation"] and traits != 0 and lacking != 0:
        gained = pick_by_weight(rules, its_diet, traits, draw(key, GAINED_TRAIT))
        traits = uint32(traits ^ one_of(traits, draw(key, LOST_TRAIT)) ^ gained)
    if unit(draw(key, RESIZES)) < rules["descent.size_mutation"]:
        size = min(max(size + 2 * below(draw(key, DIRECTION), 2) - 1, 1), BODY_SIZES)
    if unit(draw(key, CHANGES_DIET)) < rules["descent.diet_mutation"]:
        common = uint32(traits & rules["diet_traits"][1 - its_diet])
        redraws = count_of(traits) - count_of(common)
        if redraws <= count_of(uint32(rules["pool_traits"][1 - its_diet] & ~common)):
            its_diet, traits = 1 - its_diet, common
            for redraw in range(redraws):
                traits = uint32(
                    traits | pick_by_weight(rules, its_diet, traits, draw(key, FIRST_REDRAW + redraw))
                )
    return make_genes(its_diet, size, traits), own_part(traits)


@step
def one_of(traits: int, bits: Bits) -> int:
    """One of a set of traits, each as likely as the others."""
    for _ in range(below(bits, count_of(traits))):
        traits = uint32(traits & (traits - 1))
    return uint32(traits ^ (traits & (traits - 1)))
