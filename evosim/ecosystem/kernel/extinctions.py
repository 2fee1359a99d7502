"""Step 8: dead species leave, and their lives are tallied."""

from evosim.compiled.casts import Array, Record, index, int64
from evosim.compiled.hardware import lowest_bit
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.genes import BODY_SIZES, body_size, diet, traits_of
from evosim.ecosystem.kernel.state import BY_REMOVAL, Community, Land, State, Tallies, copy_life, move


@rule
def bury(state: State, land: Land | None) -> None:
    if land is None:
        bury_species(state)
    else:
        bury_colonies(state, land)


@step
def bury_species(state: State) -> int:
    """Return how many had died. The ring lists the places that they had."""
    community, clock, ledger, listed = state.community, state.clock[0], state.ledger[0], state.ring.member
    dead = list_the_dead(community, clock["living"], listed)
    ledger["extinctions"] += dead
    for k in range(dead if ledger["deaths_removed"] else 0):
        ledger["removals"] += community.cause[listed[k]] == BY_REMOVAL
    tally_lives(community, state.tallies, clock, listed, dead)
    remove(community, clock, listed, dead)
    return dead


@step
def bury_colonies(state: State, land: Land) -> None:
    """The thread lists what their species must know of them."""
    colonies, clock, task, listed = state.community, state.clock[0], land.task[0], state.ring.member
    slots = land.slots[land.patches[task["patch"]]["start"] :]
    dead = list_the_dead(colonies, clock["living"], listed)
    for k in range(dead):
        place, death = listed[index(dead - 1 - k)], land.deaths[index(task["deaths"] + k)]
        death["slot"], death["cause"] = slots[place], colonies.cause[place]
        death["food_eaten"] = colonies.food_eaten[place]
        slots[place] = slots[index(clock["living"] - 1 - k)]
    task["deaths"] += dead
    state.ledger[0]["local_extinctions"] += dead
    remove(colonies, clock, listed, dead)


@step
def grow_older(community: Community, living: int) -> None:
    for member in range(living):
        population = community.population[member]
        community.population_sum[member] += population
        community.peak_population[member] = max(community.peak_population[member], population)


@step
def list_the_dead(community: Community, living: int, listed: Array) -> int:
    count = 0
    for member in range(living):
        listed[index(count)] = member
        count += community.population[member] == 0
    return count


@step
def remove(community: Community, clock: Record, listed: Array, count: int) -> None:
    """From the back, the last species takes each place that is vacated."""
    for k in range(count):
        move(community, listed[index(count - 1 - k)], community, clock["living"] - 1 - k)
    clock["living"] -= count


@step
def tally_lives(community: Community, tallies: Tallies, clock: Record, listed: Array, count: int) -> None:
    """Add the listed species to the whole-run tables. Any that still live are censored."""
    for k in range(count):
        member = listed[k]
        genes, alive = community.genes[member], community.population[member] > 0
        age = clock["round"] + int64(alive) - max(int64(community.arrived[member]), 1)
        by_age = tallies.survival[age_row(tallies, clock, age), index(alive), index(diet(genes))]
        lifetimes = tallies.lifetimes[index(diet(genes))]
        groups = int64(traits_of(genes, community.own_traits[member])) << BODY_SIZES | 1 << int64(
            body_size(genes) - 1
        )
        eaten, heads = community.food_eaten[member], community.population_sum[member]
        while groups:
            group = index(lowest_bit(groups))
            by_age[group] += 1
            lifetimes[group]["food_eaten"] += eaten
            lifetimes[group]["population_sum"] += heads
            groups &= groups - 1
        if len(tallies.lives.id):
            place = tallies.listed[0]["lives"]
            copy_life(tallies.lives, place, community, member)
            tallies.lives.rounds_survived[place] = age
            tallies.listed[0]["lives"] += 1


@rule
def age_row(tallies: Tallies, clock: Record, age: int) -> int:
    """Only the ages that occur get a row: a dense table of ten million rounds would take gigabytes."""
    if tallies.age_rows[index(age)] == 0:
        clock["ages"] += 1
        tallies.age_rows[index(age)] = clock["ages"]
    return tallies.age_rows[index(age)]
