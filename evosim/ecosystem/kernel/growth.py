"""Step 7: the fed grow and the unfed starve."""

from evosim.ecosystem.kernel.food import fat_capacity
from evosim.ecosystem.kernel.genes import FERTILE, HIBERNATION, has
from evosim.ecosystem.kernel.jit import step
from evosim.ecosystem.kernel.state import BY_STARVATION, Community, Rules
from evosim.ecosystem.kernel.widths import small, wide, word


@step
def grow_or_starve(community: Community, living: int, rules: Rules, plenty: bool) -> tuple[int, int]:
    """Return the population born and starved. `plenty` says that the hole has food left."""
    births = starved = word(0)
    for member in range(living):
        genes = word(community.genes[member] & rules.effective)
        before, food = community.population[member], community.food[member]
        grown = min(small(before + 1 + (has(genes, FERTILE) & plenty)), small(rules.max_population))
        thinned = min(before, small(food + 2 * has(genes, HIBERNATION)))
        after = grown if (food >= before) & (before > 0) else thinned
        cause = community.cause[member]
        community.cause[member] = BY_STARVATION if (after == 0) & (before > 0) else cause
        community.population[member] = after
        community.food_eaten[member] += small(food - community.fat[member])
        community.fat[member] = min(max(small(food - before), small(0)), fat_capacity(genes))
        births = word(births + word(max(small(after - before), small(0))))
        starved = word(starved + word(max(small(before - after), small(0))))
    return wide(births), wide(starved)
