"""What is fixed for life, in one 32-bit word: a bit for each trait, then the diet and the body size."""

from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import overload

from evosim.ecosystem.kernel.jit import rule
from evosim.ecosystem.kernel.widths import small, wide, word

TRAIT_COUNT = 22
(
    AMBUSH,
    BURROWING,
    CLIMBING,
    COOLING_FRILLS,
    COOPERATION,
    DEFENSIVE_HERDING,
    FAT_TISSUE,
    FERTILE,
    FORAGING,
    HARD_SHELL,
    HEAVY_FUR,
    HIBERNATION,
    HORNS,
    INTELLIGENCE,
    LONG_NECK,
    MIGRATORY,
    MUD_WALLOWING,
    NOCTURNAL,
    PACK_HUNTING,
    SCAVENGER,
    SYMBIOSIS,
    WARNING_CALL,
) = (word(1 << bit) for bit in range(TRAIT_COUNT))
ALL_TRAITS = word((1 << TRAIT_COUNT) - 1)
CARNIVORE = word(1 << TRAIT_COUNT)
SIZE_SHIFT = TRAIT_COUNT + 1
BODY_SIZES = 6


@rule
def has(genes: int, trait: int) -> bool:
    return word(genes & trait) != 0


@rule
def body_size(genes: int) -> int:
    return small(genes >> SIZE_SHIFT)


@rule
def diet(genes: int) -> int:
    """0 for a herbivore, 1 for a carnivore."""
    return wide(has(genes, CARNIVORE))


@rule
def make_genes(its_diet: int, size: int, traits: int) -> int:
    return word(wide(traits) | wide(its_diet) << TRAIT_COUNT | wide(size) << SIZE_SHIFT)


def first_trait(traits: int) -> int:
    """The number of the lowest trait in a set that isn't empty."""
    return (int(traits) & -int(traits)).bit_length() - 1


@overload(first_trait, inline="always")
def _first_trait_in_one_instruction(traits):  # type: ignore[no-untyped-def]  # numba compares the signatures
    return lambda traits: trailing_zeros(traits)
