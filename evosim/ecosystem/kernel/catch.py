"""The chance of a catch: shortfall and blocks. `ecosystem.chances` turns them into a look-up table."""

from typing import Any

from evosim.ecosystem.kernel import genes as trait
from evosim.ecosystem.kernel.genes import body_size, has
from evosim.ecosystem.kernel.jit import entry, rule
from evosim.ecosystem.kernel.state import Ring
from evosim.ecosystem.kernel.widths import flags, small

# A prey's defences, as flags. The first five are the blocks.
CLIMBS, BURROWS, HERDS, WARNED, SHELTERED, MUDDY, HORNED = (flags(1 << bit) for bit in range(7))
BLOCKS = flags(CLIMBS | BURROWS | HERDS | WARNED | SHELTERED)
DEFENCE_SETS = 1 << 7
#: Size 6 with a hard shell and cooling frills, against size 1.
LARGEST_SHORTFALL = 12


@rule
def attack_size(genes: int, population: int) -> int:
    return small(body_size(genes) + population * has(genes, trait.PACK_HUNTING))


@rule
def defence_size(genes: int) -> int:
    return small(body_size(genes) + 4 * has(genes, trait.HARD_SHELL) + 2 * has(genes, trait.COOLING_FRILLS))


@rule
def shortfall(attack: int, defence: int) -> int:
    return max(small(0), small(defence - attack + 1))


@rule
def defences_of(genes: int, left: int, right: int) -> int:
    """The defences that a species may use this round, given its neighbours' genes (0 for none)."""
    return flags(
        CLIMBS * has(genes, trait.CLIMBING)
        | BURROWS * has(genes, trait.BURROWING)
        | HERDS * has(genes, trait.DEFENSIVE_HERDING)
        | WARNED * has(left | right, trait.WARNING_CALL)
        | SHELTERED * (has(genes, trait.SYMBIOSIS) & (body_size(right) > body_size(genes)))
        | MUDDY * has(genes, trait.MUD_WALLOWING)
        | HORNED * has(genes, trait.HORNS)
    )


@rule
def evaded_by(genes: int) -> int:
    """The defences that never stop this hunter."""
    return flags(CLIMBS * has(genes, trait.CLIMBING) | WARNED * has(genes, trait.AMBUSH))


@rule
def defences_now(defences: int, evaded: int, hunters: int, population: int, food: int) -> int:
    """The defences that count against a hunter of population `hunters`, given the prey's state."""
    return flags(defences & ~flags(evaded | BURROWS * (food < population) | HERDS * (population < hunters)))


@rule
def defences_against(ring: Ring, hunter: int, prey: int) -> int:
    hunters = ring.population[hunter]
    return defences_now(
        ring.defences[prey], ring.evades[hunter], hunters, ring.population[prey], ring.food[prey]
    )


@entry
def look_up(
    hunter: Any, prey: Any, left: Any, right: Any, hunters: Any, population: Any, food: Any
) -> tuple[int, int, int]:
    """Where one encounter stands in the table of chances, from the four species' genes."""
    return (
        small(has(hunter, trait.INTELLIGENCE)),
        shortfall(attack_size(hunter, hunters), defence_size(prey)),
        defences_now(defences_of(prey, left, right), evaded_by(hunter), hunters, population, food),
    )
