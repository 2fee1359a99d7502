"""Step 5, for carnivores: encounters and catches."""

from evosim.ecosystem.kernel.catch import attack_size, defences_against, shortfall
from evosim.ecosystem.kernel.draws import Bits, below, draw, luck
from evosim.ecosystem.kernel.food import gain, room
from evosim.ecosystem.kernel.genes import HORNS, INTELLIGENCE, SCAVENGER, body_size, diet, has
from evosim.ecosystem.kernel.jit import rule
from evosim.ecosystem.kernel.seating import around, nearby
from evosim.ecosystem.kernel.state import BY_HORNS, BY_PREDATION, World
from evosim.ecosystem.kernel.widths import index, small, wide

#: A turn's draws are numbered seat · 1024 + encounter.
DRAWS_PER_HUNT = 1024
NO_PREY = -1


@rule
def hunt(world: World, seats: int, hunter: int, key: Bits) -> bool:
    """One turn. False if the hunter has no room, or catches nothing."""
    if room(world.ring, hunter) == 0:
        return False
    prey = find_prey(world, seats, hunter, key)
    if prey == NO_PREY:
        return False
    catch(world, seats, hunter, index(prey))
    return True


@rule
def find_prey(world: World, seats: int, hunter: int, key: Bits) -> int:
    ring, rules = world.ring, world.rules
    attack = attack_size(ring.genes[hunter], ring.population[hunter])
    clever = index(has(ring.genes[hunter], INTELLIGENCE))
    for encounter in range(rules.encounters):
        bits = draw(key, wide(hunter) * DRAWS_PER_HUNT + encounter)
        prey = around(wide(hunter) + 1 + below(bits, seats - 1), seats)
        short_by = index(shortfall(attack, ring.defence[prey]))
        threshold = rules.catch_thresholds[clever, short_by, defences_against(ring, hunter, prey)]
        if (luck(bits) < threshold) & (ring.population[prey] > 0):
            return wide(prey)
    return NO_PREY


@rule
def catch(world: World, seats: int, hunter: int, prey: int) -> None:
    ring, ledger = world.ring, world.tallies.ledger[0]
    genes = ring.genes[prey]
    lose_one(world, prey, BY_PREDATION)
    ledger["deaths_predation"] += 1
    world.tallies.kills[
        index(body_size(ring.genes[hunter]) - 1), index(body_size(genes) - 1), diet(genes)
    ] += 1
    if has(genes, HORNS):
        lose_one(world, hunter, BY_HORNS)
        ledger["deaths_horns"] += 1
    gain(ring, hunter, body_size(genes))
    left, right = nearby(seats, world.rules.reach)
    leftmost = wide(around(wide(hunter) + seats - left, seats))
    for offset in range(left + 1 + right):
        seat = around(leftmost + offset, seats)
        gain(ring, seat, small(has(ring.genes[seat], SCAVENGER)))


@rule
def lose_one(world: World, seat: int, cause: int) -> None:
    ring, member = world.ring, world.ring.member[seat]
    population = small(ring.population[seat] - 1)
    ring.population[seat] = population
    ring.appetite[seat] = small((ring.appetite[seat] - 1) * (population > 0))
    world.community.population[member] = population
    world.community.last_loss[member] = cause
