"""The round, step by step, and the loop that Python calls."""

from evosim.ecosystem.kernel import draws
from evosim.ecosystem.kernel.addresses import by_address
from evosim.ecosystem.kernel.arrivals import add_introductions, add_newcomers, arriving
from evosim.ecosystem.kernel.census import (
    add_to_summary,
    count_introduced,
    count_traits,
    energy_in,
    take_census,
)
from evosim.ecosystem.kernel.changes import adopt, cull
from evosim.ecosystem.kernel.dawn import find_the_bold, read_neighbours, set_bites, size_up
from evosim.ecosystem.kernel.descent import descend
from evosim.ecosystem.kernel.draws import draw
from evosim.ecosystem.kernel.exposure import expose
from evosim.ecosystem.kernel.extinctions import grow_older, list_the_dead, remove, tally_lives
from evosim.ecosystem.kernel.feeding import feed
from evosim.ecosystem.kernel.food import share_out
from evosim.ecosystem.kernel.genes import LONG_NECK, MIGRATORY
from evosim.ecosystem.kernel.growth import grow_or_starve, pay_to_grow_or_starve
from evosim.ecosystem.kernel.jit import entry, rule
from evosim.ecosystem.kernel.seating import leave_seats, shuffle, take_seats
from evosim.ecosystem.kernel.state import Array, World
from evosim.ecosystem.kernel.trait_numbers import add_up_traits, bring_builds, hunger_for_upkeep, pay_upkeep
from evosim.ecosystem.kernel.watering_hole import divide, fill_watering_hole
from evosim.ecosystem.kernel.widths import wide


@rule
def play_round(world: World) -> None:
    rules, community, clock, ledger = world.rules[0], world.community, world.clock[0], world.tallies.ledger[0]

    # Removals
    make_removals(world)
    if ledger["deaths_removed"] > 0:
        ledger["extinctions"] = ledger["removals"] = bury(world)

    # 1. Arrivals
    residents = clock["living"]
    admit_newcomers(world)
    introduced_population = add_introductions(community, world.introductions, clock)
    seats = clock["living"]
    add_up_traits(community, rules, residents, seats)
    if clock["round"] == 0:
        return
    ledger["arrivals"] = seats - residents
    ledger["arrived_population"] = rules["arrivals"] + introduced_population
    if rules["conserved"]:
        ledger["arrived"] = energy_in(community, residents, seats)

    live(world, ledger["climate"])

    # 8. Extinctions
    grow_older(community, seats)
    ledger["extinctions"] += bury(world)


@rule
def make_removals(world: World) -> None:
    clock, removals = world.clock[0], world.removals
    earlier, now = clock["removals"], clock["round"]
    while clock["removals"] < len(removals) and removals[clock["removals"]]["round"] == now:
        key = draw(draw(world.keys[draws.REMOVAL], now), clock["removals"] - earlier)
        cull(
            world.community,
            clock["living"],
            removals[clock["removals"]],
            world.introductions,
            world.tallies.ledger[0],
            key,
        )
        clock["removals"] += 1


@rule
def admit_newcomers(world: World) -> None:
    rules, community, clock = world.rules[0], world.community, world.clock[0]
    residents, now = clock["living"], clock["round"]
    add_newcomers(community, world.ring, rules, clock, draw(world.keys[draws.NEWCOMERS], now))
    if rules["descent_share"] > 0 and residents > 0:
        key = draw(world.keys[draws.DESCENT], now)
        descend(community, world.tallies.parents, rules, residents, clock["living"], key)


@rule
def live(world: World, climate: float) -> None:
    """Steps 2 to 7, at one watering hole. They add to the ledger, which several holes may share."""
    rules, community, ring, ledger = world.rules[0], world.community, world.ring, world.tallies.ledger[0]
    keys, now, seats = world.keys, world.clock[0]["round"], world.clock[0]["living"]
    conserved = rules["conserved"] != 0

    # 2. Seating
    shuffle(ring, seats, community, draw(keys[draws.SEATING], now))
    take_seats(ring, seats, rules["effective"])

    # 3. Watering hole
    supply = fill_watering_hole(rules, draw(keys[draws.WATERING_HOLE], now), climate)
    hole, canopy, pasture = divide(rules, supply)
    ledger["food_supply"] += supply

    # 4. Dawn
    bring_builds(ring, seats, community)
    size_up(ring, seats, conserved)
    if len(community.upkeep):
        hunger_for_upkeep(ring, seats, community, draw(keys[draws.UPKEEP], now))
    read_neighbours(ring, seats)
    ledger["plants"] += share_out(ring, seats, canopy, LONG_NECK)
    set_bites(ring, seats, draw(keys[draws.DAWN], now))
    find_the_bold(ring, seats, rules["reach"])

    # 5. Feeding
    left = feed(world, seats, draw(keys[draws.HUNTING], now), hole)
    ledger["food_left"] += left
    ledger["plants"] += hole - left
    if left == 0:
        ledger["plants"] += share_out(ring, seats, pasture, MIGRATORY)
    leave_seats(ring, seats, community)

    # 6. Exposure
    before = energy_in(community, wide(0), seats) if conserved else 0
    ledger["deaths_climate"] += expose(
        community, ring.hunters, seats, rules, draw(keys[draws.EXPOSURE], now), climate
    )
    if conserved:
        ledger["lost"] += before - energy_in(community, wide(0), seats)

    # 7. Growth or starvation
    if len(community.upkeep):
        ledger["spent"] += pay_upkeep(community, seats, draw(keys[draws.UPKEEP], now))
    if conserved:
        pay_to_grow_or_starve(community, seats, rules, left > 0, ledger)
    else:
        grow_or_starve(community, seats, rules, left > 0, ledger)


@rule
def bury(world: World) -> int:
    """Return how many species had died."""
    clock, listed = world.clock[0], world.ring.member
    dead = list_the_dead(world.community, clock["living"], listed)
    tally_lives(world.community, world.tallies, clock, listed, dead)
    remove(world.community, clock, listed, dead)
    return dead


@rule
def record_round(world: World, again: bool) -> None:
    rules, tallies, clock = world.rules[0], world.tallies, world.clock[0]
    now, living = clock["round"], clock["living"]
    kept = now % rules["every"] == 0 or now == rules["rounds"]
    # No table has this many rows, so a round that isn't kept is written to none.
    row = (now + rules["every"] - 1) // rules["every"] if kept else rules["rounds"] + 1
    tallies.richness[now] = living
    take_census(world.community, living, tallies, row)
    if row < len(tallies.rounds):
        tallies.rounds[row] = tallies.ledger[0]
    if row < tallies.traits.shape[1]:
        count_traits(world.community, living, tallies, row)
    if row < tallies.introduced.shape[1]:
        count_introduced(world.community, living, tallies, world.introductions, row)
    if now > rules["burn_in"] and not again:
        add_to_summary(tallies, rules, clock["next_id"] > 0)
    if now == rules["rounds"]:
        for member in range(living):
            world.ring.member[member] = member
        tally_lives(world.community, tallies, clock, world.ring.member, living)


@entry
def play_rounds(world: World, climates: Array, new_rules: Array, most_seated: int) -> None:
    """Play on from the clock's round, one round for each climate. `new_rules` are for the first few rounds.

    Returns early when the next round might not fit in the arrays, or when `most_seated` species have been
    seated, so that Python can grow the arrays, show progress and hear Ctrl-C.

    If the run has been cut short at the round just played, that round is recorded again, as its last.
    """
    world = by_address(world)
    rules, tallies, clock = world.rules[0], world.tallies, world.clock[0]
    for k in range(len(climates)):
        if k < len(new_rules):
            adopt(world, new_rules[k])
        seats = clock["living"] + arriving(rules, world.introductions, clock)
        ages = min(clock["ages"] + seats, rules["rounds"] + 1)
        if most_seated <= 0 or seats > len(world.community.genes) or ages >= len(tallies.survival):
            return
        most_seated -= seats
        again = clock["round"] > rules["rounds"]
        if again:
            clock["round"] -= 1
        else:
            tallies.ledger[0] = tallies.ledger[1]
            tallies.ledger[0]["round"] = clock["round"]
            tallies.ledger[0]["climate"] = climates[k]
            play_round(world)
        if rules["conserved"] and len(tallies.rounds):
            tallies.ledger[0]["stock"] = energy_in(world.community, wide(0), clock["living"])
        record_round(world, again)
        clock["round"] += 1
