"""The start and the end of a round, where species count once however many colonies they have."""

import math

from evosim.ecosystem.kernel.addresses import by_address
from evosim.ecosystem.kernel.arrivals import settle
from evosim.ecosystem.kernel.extinctions import grow_older, list_the_dead, remove, tally_lives
from evosim.ecosystem.kernel.jit import entry, rule, step
from evosim.ecosystem.kernel.land.state import NOWHERE, Land
from evosim.ecosystem.kernel.rounds import record_round
from evosim.ecosystem.kernel.state import BY_REMOVAL, Array, Community, Record, World
from evosim.ecosystem.kernel.widths import index, wide


@entry
def open_round(world: World, land: Land, climate: float, lost: int) -> None:
    """The first `lost` patches in the order of loss are gone."""
    world, land = by_address(world), by_address(land)
    rules, species, clock, agenda = world.rules[0], world.community, world.clock[0], land.agenda[0]
    world.tallies.ledger[0] = world.tallies.ledger[1]
    ledger, intact = world.tallies.ledger[0], 0
    ledger["round"], ledger["climate"] = clock["round"], climate
    for number in range(len(land.patches)):
        patch = land.patches[number]
        patch["rank"] = intact if patch["loss_rank"] >= lost else NOWHERE
        intact += patch["loss_rank"] >= lost
    agenda["intact"], agenda["settled"], agenda["first_id"] = intact, clock["living"], clock["next_id"]
    agenda["first_introduction"] = clock["introduced"]
    settle(species, clock, intact * (rules["arrivals"] if clock["round"] else rules["initial"]), wide(1))
    for k in range(clock["introduced"], len(world.introductions)):
        introduction, site = world.introductions[k], land.sites[k]
        if introduction["round"] != clock["round"]:
            break
        homes = intact if site == NOWHERE else wide(land.patches[site]["rank"] != NOWHERE)
        introduction["count"] *= homes > 0
        introduction["first_id"] = clock["next_id"]
        for slot in range(clock["living"], clock["living"] + introduction["count"]):
            species.genes[slot], species.own[slot] = introduction["genes"], introduction["own"]
        settle(species, clock, introduction["count"], introduction["population"] * homes)
        clock["introduced"] += 1
    ledger["arrivals"] = clock["living"] - agenda["settled"] if clock["round"] else 0
    for slot in range(clock["living"]):
        species.cause[slot], species.population[slot] = BY_REMOVAL, 0


@entry
def note_deaths(deaths: Array, species: Community) -> None:
    """A species' cause is that of the latest step to take a colony. Removals come first of all."""
    for k in range(len(deaths)):
        slot, cause = deaths[k]["slot"], deaths[k]["cause"]
        species.food_eaten[slot] += deaths[k]["food_eaten"]
        earlier = species.cause[slot]
        species.cause[slot] = (
            min(earlier, cause) if max(earlier, cause) == BY_REMOVAL else max(earlier, cause)
        )


@entry
def close_round(world: World, land: Land, again: bool) -> None:
    """`again` is as in `play_rounds`."""
    world, land = by_address(world), by_address(land)
    rules, species, tallies, clock = world.rules[0], world.community, world.tallies, world.clock[0]
    ledger, totals, listed = tallies.ledger[0], tallies.totals[0], world.ring.member
    clock["round"] -= again
    if clock["round"] == rules["rounds"]:
        hand_over_food(land, species)
    if not again:
        grow_older(species, clock["living"] if clock["round"] else 0)
        dead = ledger["extinctions"] = list_the_dead(species, clock["living"], listed)
        for k in range(dead):
            ledger["removals"] += species.cause[listed[k]] == BY_REMOVAL
        tally_lives(species, tallies, clock, listed, dead)
        remove(species, clock, listed, dead)
        note_forwards(land.forwards, clock["living"], listed, dead)
        land.agenda[0]["settled"] = clock["living"]
        set_diversities(
            ledger, totals, land.agenda[0]["intact"], clock["living"], clock["round"] > rules["burn_in"]
        )
        while (
            clock["removals"] < len(world.removals)
            and world.removals[clock["removals"]]["round"] == clock["round"]
        ):
            clock["removals"] += 1
    record_round(world, again)
    clock["round"] += 1


@entry
def add_up_colonies(land: Land, species: Community) -> None:
    for number in range(len(land.patches)):
        start = land.patches[number]["start"]
        for k in range(land.patches[number]["living"]):
            species.population[land.slots[index(start + k)]] += land.colonies.population[index(start + k)]


@step
def hand_over_food(land: Land, species: Community) -> None:
    for number in range(len(land.patches)):
        start = land.patches[number]["start"]
        for k in range(land.patches[number]["living"]):
            species.food_eaten[land.slots[index(start + k)]] += land.colonies.food_eaten[index(start + k)]
            land.colonies.food_eaten[index(start + k)] = 0


@step
def note_forwards(forwards: Array, living: int, listed: Array, dead: int) -> None:
    """Where `remove` has put the species that stood from `living` on. Some moved more than once."""
    for k in range(dead):
        place = wide(listed[k])
        forwards[k] = place if place < living else forwards[index(place - living)]


@rule
def set_diversities(ledger: Record, totals: Record, intact: int, species: int, summarised: bool) -> None:
    alpha = ledger["alpha_diversity"] = ledger["colonies"] / intact if intact else math.nan
    beta = ledger["beta_diversity"] = species / alpha if species else math.nan
    if summarised and intact:
        totals["alpha_diversity"] += alpha
        totals["alpha_rounds"] += 1
    if summarised and species:
        totals["beta_diversity"] += beta
        totals["beta_rounds"] += 1
