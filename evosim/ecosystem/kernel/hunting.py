"""Step 5, for carnivores: encounters and catches."""

from evosim.ecosystem.kernel.catch import (
    FLEETING,
    HORNED,
    attack_size,
    kind_of,
    lapsed_against,
    table_start,
    threshold_for,
)
from evosim.ecosystem.kernel.draws import Bits, below, draw, luck, onward
from evosim.ecosystem.kernel.food import ENDLESS, gain, room
from evosim.ecosystem.kernel.genes import INTELLIGENCE, body_size, has
from evosim.ecosystem.kernel.grazing import catch_up
from evosim.ecosystem.kernel.hardware import lowest_bit
from evosim.ecosystem.kernel.jit import rule
from evosim.ecosystem.kernel.seating import around, nearby
from evosim.ecosystem.kernel.state import BY_HORNS, World
from evosim.ecosystem.kernel.trait_numbers import cover
from evosim.ecosystem.kernel.widths import index, small, wide

#: A turn's draws are numbered seat · 1024 + encounter.
DRAWS_PER_HUNT = 1024
NO_PREY = -1
ALL_OPEN = -1


@rule
def hunt(world: World, seats: int, hunter: int, key: Bits, open_encounters: int) -> bool:
    """One turn. False if the hunter has no room, or catches nothing."""
    if room(world.ring, hunter) == 0:
        return False
    prey = find_prey(world, seats, hunter, key, open_encounters)
    if prey == NO_PREY:
        return False
    catch(world, seats, hunter, index(prey))
    return True


@rule
def find_prey(world: World, seats: int, hunter: int, key: Bits, open_encounters: int) -> int:
    """`open_encounters` has a bit for each: 0 if it can't end in a catch. Being negative, it never ends."""
    ring, members, rules, thresholds = world.ring, world.community, world.rules[0], world.thresholds
    genes = ring.genes[hunter]
    start = table_start(
        has(genes, INTELLIGENCE), attack_size(genes, ring.strength[hunter], ring.population[hunter])
    )
    key, encounter = hunters_key(key, hunter), 0
    while True:
        skipped = lowest_bit(open_encounters)
        encounter += skipped
        if encounter >= rules["encounters"]:
            return NO_PREY
        bits = draw(key, encounter)
        prey = seat_met(hunter, seats, bits)
        if luck(bits) < threshold_for(thresholds, start, ring.profile[prey], ring.evades[hunter] | FLEETING):
            catch_up(world, seats, wide(hunter), wide(prey))
            threshold = threshold_for(
                thresholds, start, ring.profile[prey], lapsed_against(ring, hunter, prey)
            )
            if (luck(bits) < threshold) & (ring.population[prey] > 0) and (
                rules["hiding"] == 0
                or luck(bits)
                < threshold * cover(members.genes, members.own, rules, ring.member[hunter], ring.member[prey])
            ):
                return wide(prey)
        encounter, open_encounters = encounter + 1, open_encounters >> (skipped + 1)


@rule
def hunters_key(turn: Bits, hunter: int) -> Bits:
    return onward(turn, wide(hunter) * DRAWS_PER_HUNT)


@rule
def seat_met(hunter: int, seats: int, bits: Bits) -> int:
    """Any other seat, evenly."""
    return around(wide(hunter) + 1 + below(bits, seats - 1), seats)


@rule
def catch(world: World, seats: int, hunter: int, prey: int) -> None:
    ring, ledger = world.ring, world.tallies.ledger[0]
    diet, size = kind_of(ring.profile[prey])
    ring.population[prey] -= 1
    log, number = world.tallies.catches, ledger["deaths_predation"]
    if number < len(log):
        log[number, 0] = world.community.id[ring.member[hunter]]
        log[number, 1] = world.community.id[ring.member[prey]]
    ledger["deaths_predation"] += 1
    world.tallies.kills[index(body_size(ring.genes[hunter]) - 1), index(size - 1), index(diet)] += 1
    if has(ring.profile[prey], HORNED):
        ring.population[hunter] -= 1
        ledger["deaths_horns"] += 1
        ledger["lost"] += body_size(ring.genes[hunter])
        if ring.population[hunter] == 0:
            world.community.cause[ring.member[hunter]] = BY_HORNS
    eaten, conserved = wide(gain(ring, hunter, size)), world.rules[0]["conserved"]
    if ring.scavenged[hunter]:
        eaten += scavenge(world, seats, hunter, size - eaten if conserved else ENDLESS)
    if conserved:
        ledger["meat"] += eaten
        ledger["lost"] += size - eaten


@rule
def scavenge(world: World, seats: int, hunter: int, carcass: int) -> int:
    """Return what was eaten."""
    ring, eaten = world.ring, 0
    left, right = nearby(seats, world.rules[0]["reach"])
    leftmost = wide(around(wide(hunter) + seats - left, seats))
    for offset in range(left + 1 + right):
        seat = around(leftmost + offset, seats)
        if ring.scavenges[seat]:
            eaten += gain(ring, seat, small(eaten < carcass))
    return eaten
