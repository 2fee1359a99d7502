"""Traits are drawn from a diet's pool."""

from evosim.ecosystem.kernel.draws import Bits, below, draw
from evosim.ecosystem.kernel.genes import CARNIVORE, bit, diet, has
from evosim.ecosystem.kernel.hardware import lowest_bit
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.state import Array, Record
from evosim.ecosystem.kernel.widths import index, wide, word

DRAWS_PER_NEWCOMER = 32
FIRST_DEAL = 2


@rule
def deal_evenly(hands: Array, genes: Array, rules: Record, key: Bits) -> None:
    """Floyd's sampling: distinct traits, each set as likely as any other, with one draw apiece."""
    herbivore_pool, carnivore_pool = rules["pool_traits"][0], rules["pool_traits"][1]
    herbivore_choices, carnivore_choices = rules["pool_sizes"][0], rules["pool_sizes"][1]
    for dealt in range(rules["traits_dealt"]):
        undealt = rules["traits_dealt"] - dealt
        for k in range(len(genes)):
            last = word((carnivore_choices if has(genes[k], CARNIVORE) else herbivore_choices) - undealt)
            drawn = bit(below(draw(key, k * DRAWS_PER_NEWCOMER + FIRST_DEAL + dealt), last + 1))
            hands[k] |= bit(last) if has(hands[k], drawn) else drawn
    # So far a bit is a place in the pool. Open a gap for each trait that the pool lacks.
    for trait in range(rules["trait_count"]):
        if not has(herbivore_pool & carnivore_pool, bit(trait)):
            later = word(-wide(bit(trait)) & 0xFFFFFFFF)
            for k in range(len(genes)):
                pool = carnivore_pool if has(genes[k], CARNIVORE) else herbivore_pool
                hands[k] += word(0) if has(pool, bit(trait)) else word(hands[k] & later)


@rule
def deal_by_weight(hands: Array, genes: Array, rules: Record, key: Bits) -> None:
    for dealt in range(rules["traits_dealt"]):
        for k in range(len(genes)):
            bits = draw(key, k * DRAWS_PER_NEWCOMER + FIRST_DEAL + dealt)
            hands[k] |= pick_by_weight(rules, diet(genes[k]), hands[k], bits)


@step
def pick_by_weight(rules: Record, its_diet: int, held: int, bits: Bits) -> int:
    """One of the pool's traits that aren't `held`: a point on the line of weights, which skips those."""
    sums = rules["weight_sums"][index(its_diet)]
    length, rest = wide(sums[31]), held
    while rest:
        trait = index(lowest_bit(rest))
        length -= wide(sums[trait + index(1)] - sums[trait])
        rest = word(rest & (rest - 1))
    point, rest = word(below(bits, length)), held
    while rest:
        trait = index(lowest_bit(rest))
        point = word(point + word(sums[trait + index(1)] - sums[trait]) * (point >= sums[trait]))
        rest = word(rest & (rest - 1))
    passed = word(0)
    for trait in range(32):
        passed = word(passed + (sums[trait] <= point))
    return bit(passed - 1)
