"""Each patch plays the round of a single watering hole."""

from evosim.ecosystem.kernel import draws
from evosim.ecosystem.kernel.addresses import by_address
from evosim.ecosystem.kernel.census import energy_in
from evosim.ecosystem.kernel.draws import draw
from evosim.ecosystem.kernel.jit import entry, rule, step
from evosim.ecosystem.kernel.land.colonies import bury_colonies, follow_forwards, found
from evosim.ecosystem.kernel.land.dispersal import set_out
from evosim.ecosystem.kernel.land.state import NOWHERE, Crew, Land, colonies_of
from evosim.ecosystem.kernel.rounds import admit_newcomers, live, make_removals
from evosim.ecosystem.kernel.state import BY_REMOVAL, Array, Community, Record, World
from evosim.ecosystem.kernel.trait_numbers import add_up_traits
from evosim.ecosystem.kernel.widths import index, wide


@entry
def play_patches(
    desk: World, crew: Crew, land: Land, species: Community, keys: Array, run_clock: Array
) -> None:
    """`desk` is the crew's own world, to which each patch in turn lends its colonies and its keys."""
    desk, crew, land, species = by_address(desk), by_address(crew), by_address(land), by_address(species)
    rules, clock, shift = desk.rules[0], desk.clock[0], crew.shift[0]
    hole_size = rules["hole_size"]
    shift["departures"] = shift["deaths"] = 0
    for number in range(shift["first"], shift["end"]):
        patch = land.patches[number]
        desk.clock[0] = run_clock[0]
        clock["living"], rules["hole_size"] = patch["living"], hole_size * patch["habitat"]
        for stream in range(len(keys)):
            # A removal takes a species everywhere or nowhere.
            desk.keys[stream] = keys[stream] if stream == draws.REMOVAL else keys[stream] ^ patch["salt"]
        world = World(
            desk.rules,
            desk.thresholds,
            desk.catch_cases,
            desk.introductions,
            desk.removals,
            desk.keys,
            desk.clock,
            colonies_of(land.colonies, patch),
            desk.ring,
            desk.scratch,
            desk.tallies,
        )
        play_patch(by_address(world), crew, land, species, number)
        patch["living"] = patch["summed"] = clock["living"]
    rules["hole_size"] = hole_size


@rule
def play_patch(world: World, crew: Crew, land: Land, species: Community, number: int) -> None:
    rules, colonies, clock, ledger = world.rules[0], world.community, world.clock[0], world.tallies.ledger[0]
    patch, agenda = land.patches[number], land.agenda[0]
    slots = land.slots[patch["start"] : patch["start"] + patch["capacity"]]
    follow_forwards(slots, clock["living"], land.forwards, agenda["settled"])

    # Removals and habitat loss
    removed = ledger["deaths_removed"]
    make_removals(world)
    if patch["rank"] == NOWHERE:
        destroy(colonies, clock["living"], ledger)
    if ledger["deaths_removed"] > removed:
        ledger["local_extinctions"] += bury_colonies(colonies, slots, clock, world.ring.member, crew)
        patch["summed"] = 0
    if patch["rank"] == NOWHERE:
        return

    # 1. Arrivals
    residents = clock["living"]
    earlier = patch["rank"] * (rules["arrivals"] if clock["round"] else rules["initial"])
    clock["next_id"] = agenda["first_id"] + earlier
    admit_newcomers(world)
    enrol(colonies, slots, residents, clock["living"], species, agenda["settled"] + earlier)
    heads = clock["living"] - residents
    for k in range(agenda["first_introduction"], clock["introduced"]):
        introduction = world.introductions[k]
        first_slot = agenda["settled"] + introduction["first_id"] - agenda["first_id"]
        for j in range(introduction["count"] if land.sites[k] in (NOWHERE, number) else 0):
            found(
                colonies,
                slots,
                index(clock["living"]),
                species,
                index(first_slot + j),
                introduction["population"],
            )
            clock["living"] += 1
            heads += introduction["population"]
    add_up_traits(colonies, rules, patch["summed"], clock["living"])
    if clock["round"] == 0:
        return
    ledger["arrived_population"] += heads
    if rules["conserved"]:
        ledger["arrived"] += energy_in(colonies, residents, clock["living"])

    live(world, patch["climate"])

    # 8. Extinctions
    ledger["local_extinctions"] += bury_colonies(colonies, slots, clock, world.ring.member, crew)

    # 9. Dispersal
    if rules["dispersal_chance"] > 0:
        key = draw(world.keys[draws.DISPERSAL], clock["round"])
        set_out(colonies, slots, clock["living"], rules, ledger, land, patch, crew, key)


@step
def destroy(colonies: Community, living: int, ledger: Record) -> None:
    ledger["lost"] += energy_in(colonies, wide(0), living)
    for place in range(living):
        ledger["deaths_removed"] += colonies.population[place]
        colonies.population[place] = 0
        colonies.cause[place] = BY_REMOVAL


@step
def enrol(
    colonies: Community, slots: Array, first: int, end: int, species: Community, first_slot: int
) -> None:
    """Tell the world's community what the patch's newcomers are."""
    for k in range(end - first):
        place, slot = index(first + k), index(first_slot + k)
        slots[place] = slot
        species.genes[slot], species.own[slot] = colonies.genes[place], colonies.own[place]
        if len(colonies.lineage):
            species.lineage[slot] = colonies.lineage[place]
