"""Step 9: heads leave their colonies, walk, and join or found others."""

from evosim.ecosystem.kernel.addresses import by_address
from evosim.ecosystem.kernel.census import energy_in
from evosim.ecosystem.kernel.draws import Bits, below, draw, unit
from evosim.ecosystem.kernel.genes import CARNIVORE, body_size, has, traits_of
from evosim.ecosystem.kernel.hardware import lowest_bit
from evosim.ecosystem.kernel.jit import entry, rule, step
from evosim.ecosystem.kernel.land.colonies import found
from evosim.ecosystem.kernel.land.state import CLOSED, NOWHERE, OPEN, Crew, Land, colonies_of
from evosim.ecosystem.kernel.state import ROAMING, Array, Community, Record
from evosim.ecosystem.kernel.widths import index, wide, word

#: A patch's table of guests has at least this many entries for each, so that most residents miss at once.
ENTRIES_PER_GUEST = 16
SLOT, PLACE = 0, 1


@step
def set_out(
    colonies: Community,
    slots: Array,
    living: int,
    rules: Record,
    ledger: Record,
    land: Land,
    patch: Record,
    crew: Crew,
    key: Bits,
) -> None:
    shift, chance = crew.shift[0], rules["dispersal_chance"]
    highest_chance, may_leave = chance * rules["farthest_roaming"], colonies.food
    for place in range(living):
        may_leave[place] = (colonies.population[place] > 1) & (unit(draw(key, place)) < highest_chance)
    for place in range(living):
        if may_leave[place] and unit(draw(key, place)) < chance * roaming(colonies, place, rules):
            colonies.population[place] -= 1
            ledger["dispersers"] += 1
            end = walk(land, patch, rules["steps"], draw(key, place))
            if end == NOWHERE or land.patches[end]["rank"] == NOWHERE:
                perish(ledger, colonies.genes[place])
            else:
                departure = crew.departures[index(shift["departures"])]
                departure["slot"], departure["patch"] = slots[place], end
                shift["departures"] += 1


@rule
def roaming(colonies: Community, place: int, rules: Record) -> float:
    factor, traits = 1.0, word(traits_of(colonies.genes[place], colonies.own[place]) & rules["roaming"])
    while traits:
        factor *= rules["traits"][index(lowest_bit(traits)), ROAMING]
        traits = word(traits & (traits - 1))
    return factor


@rule
def walk(land: Land, patch: Record, steps: int, key: Bits) -> int:
    """The patch where it ends. The sides are up, down, left and right."""
    (rows, columns), edges = land.grid.shape, land.agenda[0]["edges"]
    row, column = patch["row"], patch["column"]
    for number in range(steps):
        side = below(draw(key, number), 4)
        next_row, next_column = (
            row + wide(side == 1) - wide(side == 0),
            column + wide(side == 3) - wide(side == 2),
        )
        if (index(next_row) < index(rows)) & (index(next_column) < index(columns)):
            row, column = next_row, next_column
        elif edges == OPEN:
            return NOWHERE
        elif edges != CLOSED:
            row, column = next_row % rows, next_column % columns
    return wide(land.grid[index(row), index(column)])


@rule
def perish(ledger: Record, genes: int) -> None:
    ledger["deaths_dispersal"] += 1
    ledger["lost"] += body_size(genes)


@entry
def route(departures: Array, patches: Array, incoming: Array) -> None:
    """A counting sort by patch, which keeps the order in which they left."""
    for number in range(len(patches)):
        patches[number]["incoming"] = 0
    for k in range(len(departures)):
        patches[index(departures[k]["patch"])]["incoming"] += 1
    end = 0
    for number in range(len(patches)):
        end += patches[number]["incoming"]
        patches[number]["first_incoming"] = end
    for k in range(len(departures) - 1, -1, -1):
        patch = patches[index(departures[k]["patch"])]
        patch["first_incoming"] -= 1
        incoming[index(patch["first_incoming"])] = departures[k]["slot"]


@entry
def land_dispersers(crew: Crew, land: Land, species: Community, rules: Array, ledgers: Array) -> None:
    """Then each patch is counted."""
    land, species, ledger = by_address(land), by_address(species), ledgers[0]
    for number in range(crew.shift[0]["first"], crew.shift[0]["end"]):
        patch = land.patches[number]
        colonies = by_address(colonies_of(land.colonies, patch))
        if patch["incoming"]:
            guests = land.incoming[patch["first_incoming"] : patch["first_incoming"] + patch["incoming"]]
            slots = land.slots[patch["start"] : patch["start"] + patch["capacity"]]
            join(colonies, slots, patch, guests, crew.guests, species, rules[0]["max_population"], ledger)
        count(colonies, patch)
        ledger["colonies"] += patch["living"]
        ledger["stock"] += energy_in(colonies, wide(0), patch["living"])


@rule
def join(
    colonies: Community,
    slots: Array,
    patch: Record,
    guests: Array,
    table: Array,
    species: Community,
    cap: int,
    ledger: Record,
) -> None:
    size = ENTRIES_PER_GUEST
    while size < ENTRIES_PER_GUEST * len(guests):
        size *= 2
    for position in range(size):
        table[position, SLOT] = table[position, PLACE] = NOWHERE
    for slot in guests:
        table[entry_of(table, size, slot), SLOT] = slot
    for place in range(patch["living"]):
        # A resident that is no guest marks an empty entry, which nothing reads.
        table[entry_of(table, size, slots[place]), PLACE] = place
    for slot in guests:
        position = entry_of(table, size, slot)
        place = table[position, PLACE]
        if place == NOWHERE:
            found(colonies, slots, index(patch["living"]), species, index(slot), wide(1))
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
    position = index((wide(slot) * 0x9E3779B1 >> 24) & (size - 1))
    while (table[position, SLOT] != NOWHERE) & (table[position, SLOT] != wide(slot)):
        position = index(wide(position) + 1 & (size - 1))
    return position


@rule
def count(colonies: Community, patch: Record) -> None:
    population = carnivores = body_mass = 0
    for place in range(patch["living"]):
        genes, heads = colonies.genes[place], wide(colonies.population[place])
        population += heads
        carnivores += heads * has(genes, CARNIVORE)
        body_mass += heads * body_size(genes)
    patch["population"], patch["carnivore_population"], patch["body_mass"] = population, carnivores, body_mass
