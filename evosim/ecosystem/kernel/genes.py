"""What is fixed for life, in one 32-bit word: a bit for each trait, then the diet and the body size."""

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
GENE_BITS = SIZE_SHIFT + 3
BODY_SIZES = 6


@rule
def bit(number: int) -> int:
    return word(word(1) << word(number & 31))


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
