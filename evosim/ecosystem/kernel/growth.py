"""Step 7: the fed grow and the unfed starve."""

from evosim.ecosystem.kernel.food import storage
from evosim.ecosystem.kernel.genes import FERTILE, HIBERNATION, body_size, has
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.state import BY_STARVATION, Community, Record
from evosim.ecosystem.kernel.widths import index, small, word

#: So many species' losses still fit in 32 bits, which keeps the vectors long.
_BLOCK = 1 << 20


@step
def grow_or_starve(community: Community, living: int, rules: Record, plenty: bool, ledger: Record) -> None:
    """Under free energy, where a birth costs nothing. `plenty` says that the hole has food left."""
    effective, cap = rules["effective"], small(rules["max_population"])
    births = starved = word(0)
    for member in range(living):
        genes = word(community.genes[member] & effective)
        before, food = community.population[member], community.food[member]
        grown = min(small(before + 1 + (has(genes, FERTILE) & plenty)), cap)
        thinned = min(before, small(food + 2 * has(genes, HIBERNATION)))
        after = grown if (food >= before) & (before > 0) else thinned
        end_meal(community, member, after, min(max(small(food - before), small(0)), storage(genes, False)))
        births = word(births + word(max(small(after - before), small(0))))
        starved = word(starved + word(max(small(before - after), small(0))))
    ledger["births"] += births
    ledger["deaths_starvation"] += starved


@step
def pay_to_grow_or_starve(
    community: Community, living: int, rules: Record, plenty: bool, ledger: Record
) -> None:
    """Under conserved energy, where a birth costs a body's worth of food."""
    effective, cap = rules["effective"], small(rules["max_population"])
    for first in range(0, living, _BLOCK):
        births = deaths = spent = lost = word(0)
        for k in range(min(_BLOCK, living - first)):
            member = index(first + k)
            genes = word(community.genes[member] & effective)
            before, food, size = community.population[member], community.food[member], body_size(genes)
            needed = min(before, food)
            surplus, twins = small(food - needed), has(genes, FERTILE) & plenty
            affordable = small(small(surplus >= size) + (twins & (surplus >= small(2 * size))))
            born = min(affordable, small(cap - before)) if before > 0 else small(0)
            asleep = small(min(food, small(2)) * has(genes, HIBERNATION))
            starved = max(small(before - food - asleep), small(0))
            rest = small(surplus - born * size)
            kept = min(rest, storage(genes, True)) if before > 0 else small(0)
            end_meal(community, member, small(before + born - starved), kept)
            births, deaths = word(births + word(born)), word(deaths + word(starved))
            spent = word(spent + word(needed))
            lost = word(lost + word(word(starved) * word(size)) + word(small(rest - kept)))
        ledger["births"] += births
        ledger["deaths_starvation"] += deaths
        ledger["spent"] += spent
        ledger["lost"] += lost


@rule
def end_meal(community: Community, member: int, population: int, kept: int) -> None:
    cause, starves = community.cause[member], (population == 0) & (community.population[member] > 0)
    community.cause[member] = BY_STARVATION if starves else cause
    community.population[member] = population
    community.food_eaten[member] += small(community.food[member] - community.kept[member])
    community.kept[member] = kept
