"""Step 7: the fed grow and the unfed starve."""

from evosim.compiled import draws
from evosim.compiled.casts import Record, index, int8, uint32
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.food import storage
from evosim.ecosystem.kernel.genes import FERTILE, HIBERNATION, body_size, has
from evosim.ecosystem.kernel.state import BY_STARVATION, Community, State, key_of
from evosim.ecosystem.kernel.trait_numbers import pay_upkeep

#: So many species' losses still fit in 32 bits, which keeps the vectors long.
_BLOCK = 1 << 20


@rule
def grow_or_starve(state: State, plenty: bool) -> None:
    """`plenty` says that the hole has food left."""
    rules, community, ledger = state.rules[0], state.community, state.ledger[0]
    living = state.clock[0]["living"]
    if len(community.upkeep):
        ledger["spent"] += pay_upkeep(community, living, key_of(state, draws.UPKEEP))
    if rules["conserved"]:
        pay_to_grow(community, living, rules, plenty, ledger)
    else:
        grow_for_free(community, living, rules, plenty, ledger)


@step
def grow_for_free(community: Community, living: int, rules: Record, plenty: bool, ledger: Record) -> None:
    """Under free energy, where a birth costs nothing."""
    effective, cap = rules["effective"], int8(rules["species.max_population"])
    births = starved = uint32(0)
    for member in range(living):
        genes = uint32(community.genes[member] & effective)
        before, food = community.population[member], community.food[member]
        grown = min(int8(before + 1 + (has(genes, FERTILE) & plenty)), cap)
        thinned = min(before, int8(food + 2 * has(genes, HIBERNATION)))
        after = grown if (food >= before) & (before > 0) else thinned
        end_meal(community, member, after, min(max(int8(food - before), int8(0)), storage(genes, False)))
        births = uint32(births + uint32(max(int8(after - before), int8(0))))
        starved = uint32(starved + uint32(max(int8(before - after), int8(0))))
    ledger["births"] += births
    ledger["deaths_starvation"] += starved


@step
def pay_to_grow(community: Community, living: int, rules: Record, plenty: bool, ledger: Record) -> None:
    """Under conserved energy, where a birth costs a body's worth of food."""
    effective, cap = rules["effective"], int8(rules["species.max_population"])
    for first in range(0, living, _BLOCK):
        births = deaths = spent = lost = uint32(0)
        for k in range(min(_BLOCK, living - first)):
            member = index(first + k)
            genes = uint32(community.genes[member] & effective)
            before, food, size = community.population[member], community.food[member], body_size(genes)
            needed = min(before, food)
            surplus, twins = int8(food - needed), has(genes, FERTILE) & plenty
            affordable = int8(int8(surplus >= size) + (twins & (surplus >= int8(2 * size))))
            born = min(affordable, int8(cap - before)) if before > 0 else int8(0)
            asleep = int8(min(food, int8(2)) * has(genes, HIBERNATION))
            starved = max(int8(before - food - asleep), int8(0))
            rest = int8(surplus - born * size)
            stored = min(rest, storage(genes, True)) if before > 0 else int8(0)
            end_meal(community, member, int8(before + born - starved), stored)
            births, deaths = uint32(births + uint32(born)), uint32(deaths + uint32(starved))
            spent = uint32(spent + uint32(needed))
            lost = uint32(lost + uint32(uint32(starved) * uint32(size)) + uint32(int8(rest - stored)))
        ledger["births"] += births
        ledger["deaths_starvation"] += deaths
        ledger["spent"] += spent
        ledger["lost"] += lost


@rule
def end_meal(community: Community, member: int, population: int, stored: int) -> None:
    cause, starves = community.cause[member], (population == 0) & (community.population[member] > 0)
    community.cause[member] = BY_STARVATION if starves else cause
    community.population[member] = population
    community.food_eaten[member] += int8(community.food[member] - community.stored_food[member])
    community.stored_food[member] = stored
