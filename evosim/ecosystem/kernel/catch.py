"""The chance of a catch: shortfall and blocks. `ecosystem.chances` turns them into a look-up table."""

from evosim.compiled.casts import Array, index, int8, int64, uint8
from evosim.compiled.jit import entry, rule
from evosim.ecosystem.kernel import genes as trait
from evosim.ecosystem.kernel.genes import body_size, has
from evosim.ecosystem.kernel.state import STRONGEST, Ring

# A prey's defences, as flags. The last five are the blocks.
MUDDY, HORNED, CLIMBS, WARNED, SHELTERED, BURROWS, HERDS = (uint8(1 << bit) for bit in range(7))
BLOCKS = uint8(CLIMBS | BURROWS | HERDS | WARNED | SHELTERED)
#: The blocks that can come and go during a round.
FLEETING = uint8(BURROWS | HERDS)
DEFENCE_SETS = 1 << 7
#: Where a profile keeps the diet and body size, above the defence size.
_KIND_SHIFT = 12
#: The attack that exceeds every defence. A greater one does no better.
OVERWHELMING = STRONGEST + 1
#: The table of chances has a row for each margin: defence − attack, from −OVERWHELMING up.
MARGINS = OVERWHELMING + STRONGEST


@rule
def attack_size(genes: int, strength: int, population: int) -> int:
    return int8(strength + population * has(genes, trait.PACK_HUNTING))


@rule
def table_start(intelligent: bool, attack: int) -> int:
    """The hunter's part of a place in the table of chances."""
    return (int64(intelligent) * MARGINS + OVERWHELMING - min(int64(attack), OVERWHELMING)) * DEFENCE_SETS


@rule
def profile(genes: int, defence: int, defences: int) -> int:
    """The prey's part of a place in the table of chances, with its diet and body size on top."""
    kind = int64(genes) >> trait.BUILT_IN_COUNT
    return kind << _KIND_SHIFT | int64(defence) * DEFENCE_SETS | int64(defences)


@rule
def kind_of(prey_profile: int) -> tuple[int, int]:
    """The diet and the body size."""
    kind = int64(prey_profile) >> _KIND_SHIFT
    return kind & 1, kind >> 1


@rule
def table_place(start: int, prey_profile: int, ignored: int) -> int:
    counted = ((1 << _KIND_SHIFT) - 1) ^ int64(ignored)
    return index(start + (int64(prey_profile) & counted))


@rule
def threshold_for(thresholds: Array, start: int, prey_profile: int, ignored: int) -> int:
    """What the hunter's luck must be below, leaving out the `ignored` defences."""
    return thresholds[table_place(start, prey_profile, ignored)]


@rule
def defences_of(genes: int, left: int, right: int) -> int:
    """The defences that a species may use this round, given its neighbours' genes (0 for none)."""
    return uint8(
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
    return uint8(CLIMBS * has(genes, trait.CLIMBING) | WARNED * has(genes, trait.AMBUSH))


@rule
def lapsed(evaded: int, hunters: int, population: int, food: int) -> int:
    """The defences that don't count against a hunter of population `hunters`, given the prey's state."""
    return uint8(evaded | BURROWS * (food < population) | HERDS * (population < hunters))


@rule
def lapsed_against(ring: Ring, hunter: int, prey: int) -> int:
    return lapsed(ring.evades[hunter], ring.population[hunter], ring.population[prey], ring.food[prey])


@entry
def look_up(genes: Array, counts: Array) -> int:
    """Where one encounter stands in the table of chances."""
    hunter, prey, left, right = genes[0], genes[1], genes[2], genes[3]
    strength, hunters, defence, population, food = counts[0], counts[1], counts[2], counts[3], counts[4]
    start = table_start(has(hunter, trait.INTELLIGENCE), attack_size(hunter, strength, hunters))
    ignored = lapsed(evaded_by(hunter), hunters, population, food)
    return table_place(start, profile(prey, defence, defences_of(prey, left, right)), ignored)
