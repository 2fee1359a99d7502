"""Step 1: new species join."""

from evosim.compiled import draws
from evosim.compiled.casts import Array, Record, index, int64
from evosim.compiled.draws import Bits, draw, unit
from evosim.compiled.fields import clear_elements
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.census import energy_in
from evosim.ecosystem.kernel.dealing import DRAWS_PER_NEWCOMER, deal_by_weight, deal_evenly
from evosim.ecosystem.kernel.descent import descend
from evosim.ecosystem.kernel.genes import BUILT_IN, make_genes, own_part
from evosim.ecosystem.kernel.state import NOWHERE, Community, Land, Ring, State, copy_identity, key_of
from evosim.ecosystem.kernel.trait_numbers import add_up_traits


@rule
def admit_arrivals(state: State, land: Land | None) -> None:
    rules, community, clock, ledger = state.rules[0], state.community, state.clock[0], state.ledger[0]
    residents = clock["living"]
    newcomers = newcomers_due(rules, clock)
    settle(community, clock, newcomers, int64(1))
    add_newcomers(community, state.ring, rules, residents, newcomers, key_of(state, draws.NEWCOMERS))
    if rules["descent.share"] > 0 and residents > 0:
        descend(community, rules, residents, clock["living"], key_of(state, draws.DESCENT))
    if land is None:
        ledger["arrived_population"] = newcomers + add_introductions(community, state.introductions, clock)
    else:
        found_colonies(state, land, residents)
    add_up_traits(community, rules, clock["summed"], clock["living"])
    if rules["conserved"]:
        ledger["arrived"] += energy_in(community, residents, clock["living"])


@rule
def newcomers_due(rules: Record, clock: Record) -> int:
    return rules["arrivals"] if clock["round"] else rules["initial"]


@step
def add_newcomers(community: Community, ring: Ring, rules: Record, first: int, count: int, key: Bits) -> None:
    """No one is seated yet, so the ring serves as working space."""
    genes, own_traits = community.genes[first : first + count], community.own_traits[first : first + count]
    hands = ring.member
    choose_bodies(genes, rules, key)
    for k in range(count):
        hands[k] = 0
    if rules["even_weights"]:
        deal_evenly(hands, genes, rules, key)
    else:
        deal_by_weight(ring, genes, rules, key)
    for k in range(count):
        genes[k] |= hands[k] & BUILT_IN
        own_traits[k] = own_part(hands[k])


@step
def add_introductions(community: Community, introductions: Array, clock: Record) -> int:
    """Return the population that arrives."""
    arrived = 0
    while clock["introduced"] < len(introductions):
        introduction, first = introductions[clock["introduced"]], clock["living"]
        if introduction["round"] != clock["round"]:
            break
        introduction["first_id"] = clock["next_id"]
        population = introduction["population"] * introduction["patches"]
        settle(community, clock, introduction["count"], population)
        for member in range(first, clock["living"]):
            community.genes[member] = introduction["genes"]
            community.own_traits[member] = introduction["own_traits"]
        arrived += introduction["count"] * population
        clock["introduced"] += 1
    return arrived


@step
def found_colonies(state: State, land: Land, residents: int) -> None:
    """The landscape has slots ready for its arrivals, in the order of their ids."""
    colonies, clock, number = state.community, state.clock[0], land.task[0]["patch"]
    slots, first_slot = land.slots[land.patches[number]["start"] :], clock["residents"] - clock["first_id"]
    for k in range(clock["living"] - residents):
        place = index(residents + k)
        slots[place] = slot = first_slot + colonies.id[place]
        copy_identity(land.species, slot, colonies, place)
    for k in range(clock["first_introduction"], clock["introduced"]):
        introduction = state.introductions[k]
        for j in range(introduction["count"] if introduction["patch"] in (NOWHERE, number) else 0):
            slot = first_slot + introduction["first_id"] + j
            found(colonies, slots, clock["living"], land.species, slot, introduction["population"])
            clock["living"] += 1


@step
def found(colonies: Community, slots: Array, place: int, species: Community, slot: int, heads: int) -> None:
    clear_elements(colonies, place, 1)
    copy_identity(colonies, place, species, slot)
    slots[place], colonies.population[place] = slot, heads


@step
def arriving(rules: Record, introductions: Array, clock: Record) -> int:
    """How many species the coming round brings."""
    count = newcomers_due(rules, clock)
    for k in range(clock["introduced"], len(introductions)):
        if introductions[k]["round"] != clock["round"]:
            break
        count += introductions[k]["count"]
    return count


@rule
def choose_bodies(genes: Array, rules: Record, key: Bits) -> None:
    # Read once: for all the compiler knows, writing genes could change the rules.
    bounds, carnivore_share = rules["size_bounds"], rules["species.carnivore_share"]
    size_bounds = (bounds[0], bounds[1], bounds[2], bounds[3], bounds[4])
    for k in range(len(genes)):
        counter = k * DRAWS_PER_NEWCOMER
        size_draw = unit(draw(key, counter + 1))
        size = 1
        for bound in size_bounds:
            size += size_draw >= bound
        genes[k] = make_genes(unit(draw(key, counter)) < carnivore_share, size, 0)


@step
def settle(community: Community, clock: Record, count: int, population: int) -> None:
    """Bring `count` species to life, with no genes as yet."""
    first, first_id, now = clock["living"], clock["next_id"], clock["round"]
    clear_elements(community, first, count)
    for k in range(count):
        member = index(first + k)
        community.id[member] = first_id + k
        community.arrived[member] = now
        community.population[member] = population
        community.peak_population[member] = population
    if len(community.lineage):
        for k in range(count):
            community.lineage[index(first + k)] = first_id + k
    clock["living"] += count
    clock["next_id"] += count
