"""Step 5, for carnivores: encounters and catches."""

from evosim.compiled.casts import index, int8, int64
from evosim.compiled.draws import Bits, below, draw, luck, onward
from evosim.compiled.hardware import lowest_bit
from evosim.compiled.jit import rule
from evosim.ecosystem.kernel.catch import (
    FLEETING,
    HORNED,
    attack_size,
    kind_of,
    lapsed_against,
    table_start,
    threshold_for,
)
from evosim.ecosystem.kernel.food import ENDLESS, gain, room
from evosim.ecosystem.kernel.genes import INTELLIGENCE, body_size, has
from evosim.ecosystem.kernel.grazing import catch_up
from evosim.ecosystem.kernel.seating import around, nearby
from evosim.ecosystem.kernel.state import BY_HORNS, State
from evosim.ecosystem.kernel.trait_numbers import cover

#: A turn's draws are numbered seat · 1024 + encounter.
DRAWS_PER_HUNT = 1024
NO_PREY = -1
ALL_OPEN = -1


@rule
def hunt(state: State, seats: int, hunter: int, key: Bits, open_encounters: int) -> bool:
    """One turn. False if the hunter has no room, or catches nothing."""
    if room(state.ring, hunter) == 0:
        return False
    prey = find_prey(state, seats, hunter, key, open_encounters)
    if prey == NO_PREY:
        return False
    catch(state, seats, hunter, index(prey))
    return True


@rule
def find_prey(state: State, seats: int, hunter: int, key: Bits, open_encounters: int) -> int:
    """`open_encounters` has a bit for each: 0 if it can't end in a catch. Being negative, it never ends."""
    ring, members, rules, thresholds = state.ring, state.community, state.rules[0], state.thresholds
    genes = ring.genes[hunter]
    start = table_start(
        has(genes, INTELLIGENCE), attack_size(genes, ring.strength[hunter], ring.population[hunter])
    )
    key, encounter = hunters_key(key, hunter), 0
    while True:
        skipped = lowest_bit(open_encounters)
        encounter += skipped
        if encounter >= rules["predation.encounters"]:
            return NO_PREY
        bits = draw(key, encounter)
        prey = seat_met(hunter, seats, bits)
        if luck(bits) < threshold_for(thresholds, start, ring.profile[prey], ring.evades[hunter] | FLEETING):
            catch_up(state, seats, int64(hunter), int64(prey))
            threshold = threshold_for(
                thresholds, start, ring.profile[prey], lapsed_against(ring, hunter, prey)
            )
            if (luck(bits) < threshold) & (ring.population[prey] > 0) and (
                rules["hiding"] == 0
                or luck(bits)
                < threshold
                * cover(members.genes, members.own_traits, rules, ring.member[hunter], ring.member[prey])
            ):
                return int64(prey)
        encounter, open_encounters = encounter + 1, open_encounters >> (skipped + 1)


@rule
def hunters_key(turn: Bits, hunter: int) -> Bits:
    return onward(turn, int64(hunter) * DRAWS_PER_HUNT)


@rule
def seat_met(hunter: int, seats: int, bits: Bits) -> int:
    """Any other seat, evenly."""
    return around(int64(hunter) + 1 + below(bits, seats - 1), seats)


@rule
def catch(state: State, seats: int, hunter: int, prey: int) -> None:
    ring, ledger = state.ring, state.ledger[0]
    diet, size = kind_of(ring.profile[prey])
    ring.population[prey] -= 1
    log, number = state.tallies.catches, state.tallies.listed[0]["catches"]
    if number < len(log):
        state.tallies.listed[0]["catches"] += 1
        log[number, 0] = state.community.id[ring.member[hunter]]
        log[number, 1] = state.community.id[ring.member[prey]]
    ledger["deaths_predation"] += 1
    state.tallies.kills[index(body_size(ring.genes[hunter]) - 1), index(size - 1), index(diet)] += 1
    if has(ring.profile[prey], HORNED):
        ring.population[hunter] -= 1
        ledger["deaths_horns"] += 1
        ledger["lost"] += body_size(ring.genes[hunter])
        if ring.population[hunter] == 0:
            state.community.cause[ring.member[hunter]] = BY_HORNS
    eaten, conserved = int64(gain(ring, hunter, size)), state.rules[0]["conserved"]
    carcass = size - eaten if conserved else ENDLESS
    if ring.scavenged[hunter] & (carcass > 0):
        eaten += scavenge(state, seats, hunter, carcass)
    if conserved:
        ledger["meat"] += eaten
        ledger["lost"] += size - eaten


@rule
def scavenge(state: State, seats: int, hunter: int, carcass: int) -> int:
    """Return what was eaten."""
    ring, eaten = state.ring, 0
    left, right = nearby(seats, state.rules[0]["predation.reach"])
    leftmost = int64(around(int64(hunter) + seats - left, seats))
    for offset in range(left + 1 + right):
        seat = around(leftmost + offset, seats)
        if ring.scavenges[seat]:
            eaten += gain(ring, seat, int8(eaten < carcass))
    return eaten
