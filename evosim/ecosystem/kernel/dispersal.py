"""Step 9: heads leave their colonies, walk, and join or found others."""

from evosim.compiled import draws
from evosim.compiled.addresses import by_address
from evosim.compiled.casts import Array, Record, index, int64, uint32
from evosim.compiled.draws import Bits, below, draw, unit
from evosim.compiled.fields import stretch_of
from evosim.compiled.hardware import lowest_bit
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.arrivals import found
from evosim.ecosystem.kernel.census import energy_in
from evosim.ecosystem.kernel.genes import CARNIVORE, body_size, has, traits_of
from evosim.ecosystem.kernel.state import NOWHERE, ROAMING, Community, Land, State, key_of

#: A patch's table of immigrants has at least so many entries for each, so that most residents miss at once.
ENTRIES_PER_IMMIGRANT = 16
SLOT, PLACE = 0, 1


@step
def send_dispersers(state: State, land: Land) -> None:
    rules, colonies, ledger, task = state.rules[0], state.community, state.ledger[0], land.task[0]
    patch = land.patches[task["patch"]]
    chance = rules["dispersal.chance"]
    key = key_of(state, draws.DISPERSAL)
    living = state.clock[0]["living"] if chance > 0 else 0
    highest_chance, may_leave = chance * rules["farthest_roaming"], colonies.food
    for place in range(living):
        may_leave[place] = (colonies.population[place] > 1) & (unit(draw(key, place)) < highest_chance)
    for place in range(living):
        if may_leave[place] and unit(draw(key, place)) < chance * roaming(colonies, place, rules):
            colonies.population[place] -= 1
            ledger["dispersers"] += 1
            end = walk(land.grid, patch, rules, draw(key, place))
            if end == NOWHERE or land.patches[end]["rank"] == NOWHERE:
                perish(ledger, colonies.genes[place])
            else:
                departure = land.departures[index(task["departures"])]
                departure["slot"], departure["patch"] = land.slots[index(patch["start"] + place)], end
                task["departures"] += 1


@rule
def roaming(colonies: Community, place: int, rules: Record) -> float:
    factor = 1.0
    traits = uint32(traits_of(colonies.genes[place], colonies.own_traits[place]) & rules["roaming"])
    while traits:
        factor *= rules["traits"][index(lowest_bit(traits)), ROAMING]
        traits = uint32(traits & (traits - 1))
    return factor


@rule
def walk(grid: Array, patch: Record, rules: Record, key: Bits) -> int:
    """The patch where it ends. The sides are up, down, left and right."""
    rows, columns = grid.shape
    row, column = patch["row"], patch["column"]
    for number in range(rules["dispersal.steps"]):
        side = below(draw(key, number), 4)
        next_row = row + int64(side == 1) - int64(side == 0)
        next_column = column + int64(side == 3) - int64(side == 2)
        if (index(next_row) < index(rows)) & (index(next_column) < index(columns)):
            row, column = next_row, next_column
        elif rules["open_edges"]:
            return NOWHERE
        elif rules["wrapped_edges"]:
            row, column = next_row % rows, next_column % columns
    return int64(grid[index(row), index(column)])


@rule
def perish(ledger: Record, genes: int) -> None:
    ledger["deaths_dispersal"] += 1
    ledger["lost"] += body_size(genes)


@step
def route(land: Land) -> None:
    """A counting sort by patch, which keeps the order in which they left."""
    departures, patches = land.departures[: land.task[0]["departures"]], land.patches
    for patch in patches:
        patch["immigrants"] = 0
    for k in range(len(departures)):
        patches[index(departures[k]["patch"])]["immigrants"] += 1
    end = 0
    for patch in patches:
        end += patch["immigrants"]
        patch["first_immigrant"], patch["seats"] = end, patch["living"] + patch["immigrants"]
    for k in range(len(departures) - 1, -1, -1):
        patch = patches[index(departures[k]["patch"])]
        patch["first_immigrant"] -= 1
        land.immigrants[index(patch["first_immigrant"])] = departures[k]["slot"]


@step
def land_dispersers(land: Land, cap: int) -> None:
    """Then each of the thread's patches is counted."""
    for number in range(land.task[0]["first"], land.task[0]["end"]):
        patch = land.patches[number]
        colonies = by_address(stretch_of(land.colonies, patch["start"], patch["capacity"]))
        ledger = land.ledgers[patch["ledger"]]
        if patch["immigrants"]:
            join(land, colonies, patch, cap, ledger)
        count(colonies, patch)
        ledger["colonies"] += patch["living"]
        ledger["stock"] += energy_in(colonies, int64(0), patch["living"])


@rule
def join(land: Land, colonies: Community, patch: Record, cap: int, ledger: Record) -> None:
    immigrants = land.immigrants[patch["first_immigrant"] : patch["first_immigrant"] + patch["immigrants"]]
    slots, table, size = land.slots[patch["start"] :], land.lookup, ENTRIES_PER_IMMIGRANT
    while size < ENTRIES_PER_IMMIGRANT * len(immigrants):
        size *= 2
    for position in range(size):
        table[position, SLOT] = table[position, PLACE] = NOWHERE
    for slot in immigrants:
        table[entry_of(table, size, slot), SLOT] = slot
    for place in range(patch["living"]):
        # A resident of another species marks an empty entry, which nothing reads.
        table[entry_of(table, size, slots[place]), PLACE] = place
    for slot in immigrants:
        position = entry_of(table, size, slot)
        place = table[position, PLACE]
        if place == NOWHERE:
            found(colonies, slots, patch["living"], land.species, int64(slot), int64(1))
            table[position, PLACE] = patch["living"]
            patch["living"] += 1
            ledger["colonisations"] += 1
        elif colonies.population[place] < cap:
            colonies.population[place] += 1
        else:
            perish(ledger, colonies.genes[place])


@rule
def entry_of(table: Array, size: int, slot: int) -> int:
    """The slot's own entry, or the empty one where it would go."""
    position = index((int64(slot) * 0x9E3779B1 >> 24) & (size - 1))
    while (table[position, SLOT] != NOWHERE) & (table[position, SLOT] != int64(slot)):
        position = index(int64(position) + 1 & (size - 1))
    return position


@rule
def count(colonies: Community, patch: Record) -> None:
    population = carnivores = body_mass = 0
    for place in range(patch["living"]):
        genes, heads = colonies.genes[place], int64(colonies.population[place])
        population += heads
        carnivores += heads * has(genes, CARNIVORE)
        body_mass += heads * body_size(genes)
    patch["population"], patch["carnivore_population"], patch["body_mass"] = population, carnivores, body_mass
