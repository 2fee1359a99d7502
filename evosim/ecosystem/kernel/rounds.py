"""The round, step by step, and the loop that Python calls."""

from evosim.ecosystem.kernel import draws
from evosim.ecosystem.kernel.arrivals import add_introductions, add_newcomers, add_up_protection, arriving
from evosim.ecosystem.kernel.census import add_to_summary, count_introduced, count_traits, take_census
from evosim.ecosystem.kernel.dawn import find_the_bold, read_neighbours, set_bites, size_up
from evosim.ecosystem.kernel.descent import descend
from evosim.ecosystem.kernel.draws import draw
from evosim.ecosystem.kernel.exposure import expose
from evosim.ecosystem.kernel.extinctions import grow_older, list_the_dead, remove, tally_lives
from evosim.ecosystem.kernel.feeding import feed, migrate
from evosim.ecosystem.kernel.growth import grow_or_starve
from evosim.ecosystem.kernel.jit import entry, inlined
from evosim.ecosystem.kernel.seating import leave_seats, shuffle, take_seats
from evosim.ecosystem.kernel.state import Array, World
from evosim.ecosystem.kernel.watering_hole import fill_watering_hole


@inlined
def play_round(world: World, climate: float) -> None:
    rules, community, ring = world.rules, world.community, world.ring
    clock, ledger = world.clock[0], world.tallies.ledger[0]
    keys, now = world.keys, clock["round"]

    # 1. Arrivals
    residents = clock["living"]
    add_newcomers(
        community, rules, clock, draw(keys[draws.NEWCOMERS], now), rules.arrivals if now else rules.initial
    )
    if rules.descent_share > 0 and residents > 0:
        descend(community, world.tallies, rules, residents, clock["living"], draw(keys[draws.DESCENT], now))
    introduced_population = add_introductions(community, rules, clock)
    seats = clock["living"]
    add_up_protection(community, rules, residents, seats)
    if now == 0:
        return
    ledger["arrivals"], ledger["arrived_population"] = (
        seats - residents,
        rules.arrivals + introduced_population,
    )

    # 2. Seating
    shuffle(ring, seats, community, draw(keys[draws.SEATING], now))
    take_seats(ring, seats, rules)

    # 3. Watering hole
    ledger["food_supply"] = fill_watering_hole(rules, draw(keys[draws.WATERING_HOLE], now), climate)

    # 4. Dawn
    size_up(ring, seats)
    read_neighbours(ring, seats)
    set_bites(ring, seats, draw(keys[draws.DAWN], now))
    find_the_bold(ring, seats, rules.reach)

    # 5. Feeding
    ledger["food_left"] = feed(world, seats, draw(keys[draws.HUNTING], now), ledger["food_supply"])
    if ledger["food_left"] == 0:
        migrate(ring, seats)
    leave_seats(ring, seats, community)

    # 6. Exposure
    ledger["deaths_climate"] = expose(community, seats, rules, draw(keys[draws.EXPOSURE], now), climate)

    # 7. Growth or starvation
    ledger["births"], ledger["deaths_starvation"] = grow_or_starve(
        community, seats, rules, ledger["food_left"] > 0
    )

    # 8. Extinctions
    grow_older(community, seats)
    ledger["extinctions"] = dead = list_the_dead(community, seats, ring.member)
    tally_lives(community, world.tallies, clock, ring.member, dead)
    remove(community, clock, ring.member, dead)


@inlined
def record_round(world: World) -> None:
    rules, tallies, clock = world.rules, world.tallies, world.clock[0]
    now, living = clock["round"], clock["living"]
    kept = now % rules.every == 0 or now == rules.rounds
    # No table has this many rows, so a round that isn't kept is written to none.
    row = clock["rows"] if kept else rules.rounds + 1
    clock["rows"] += kept
    take_census(world.community, living, tallies, row)
    if row < len(tallies.rounds):
        tallies.rounds[row] = tallies.ledger[0]
    if row < tallies.traits.shape[1]:
        count_traits(world.community, living, tallies, row)
    if row < tallies.introduced.shape[1]:
        count_introduced(world.community, living, tallies, rules, row)
    if now > rules.burn_in:
        add_to_summary(tallies, rules)
    if now == rules.rounds:
        for member in range(living):
            world.ring.member[member] = member
        tally_lives(world.community, tallies, clock, world.ring.member, living)


@entry
def play_rounds(world: World, climates: Array, most_seated: int) -> None:
    """Play on from the clock's round, one round for each climate.

    Returns early when the next round might not fit in the arrays, or when `most_seated` species have been
    seated, so that Python can grow the arrays, show progress and hear Ctrl-C.
    """
    rules, tallies, clock = world.rules, world.tallies, world.clock[0]
    for k in range(len(climates)):
        seats = clock["living"] + arriving(rules, clock)
        ages = min(clock["ages"] + seats, rules.rounds + 1)
        if most_seated <= 0 or seats > len(world.community.genes) or ages >= len(tallies.survival):
            return
        most_seated -= seats
        tallies.ledger[0] = tallies.ledger[1]
        tallies.ledger[0]["round"] = clock["round"]
        tallies.ledger[0]["climate"] = climates[k]
        play_round(world, climates[k])
        record_round(world)
        clock["round"] += 1
