"""What is fixed for life.

A species' *genes* are one 32-bit word: a bit for each built-in trait, then the diet and the body size. That
is all that a special rule asks about. A config's *own* traits have only numbers, and take a byte beside it.
A set of *traits* has a bit for each row of the trait table: the built-in ones, then the own.
"""

from typing import Any

from evosim.compiled.casts import int8, int64, uint8, uint32
from evosim.compiled.jit import rule

BUILT_IN_COUNT = 22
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
) = (uint32(1 << bit) for bit in range(BUILT_IN_COUNT))
BUILT_IN = uint32((1 << BUILT_IN_COUNT) - 1)
CARNIVORE = uint32(1 << BUILT_IN_COUNT)
SIZE_SHIFT = BUILT_IN_COUNT + 1
GENE_BITS = SIZE_SHIFT + 3
BODY_SIZES = 6
MOST_OWN_TRAITS = 8
MOST_TRAITS = BUILT_IN_COUNT + MOST_OWN_TRAITS


@rule
def bit(number: int) -> int:
    return uint32(uint32(1) << uint32(number & 31))


@rule
def has(genes: int, trait: int) -> bool:
    return uint32(genes & trait) != 0


@rule
def body_size(genes: int) -> int:
    return int8(genes >> SIZE_SHIFT)


@rule
def diet(genes: int) -> int:
    """0 for a herbivore, 1 for a carnivore."""
    return int64(has(genes, CARNIVORE))


@rule
def make_genes(its_diet: int, size: int, traits: int) -> int:
    return uint32(int64(traits & BUILT_IN) | int64(its_diet) << BUILT_IN_COUNT | int64(size) << SIZE_SHIFT)


@rule
def own_part(traits: int) -> int:
    return uint8(traits >> BUILT_IN_COUNT)


def join_traits(genes: Any, own: Any) -> Any:
    """A species' whole set of traits. Uncompiled, this takes arrays too."""
    return uint32(uint32(genes & BUILT_IN) | uint32(own) << uint32(BUILT_IN_COUNT))


traits_of = rule(join_traits)


@rule
def count_of(traits: int) -> int:
    count = 0
    while traits:
        traits = uint32(traits & (traits - 1))
        count += 1
    return count
