"""Before step 1: new rules come into force, and species are removed."""

from evosim.ecosystem.kernel.arrivals import introduced_as
from evosim.ecosystem.kernel.census import energy_in
from evosim.ecosystem.kernel.draws import Bits, draw, unit
from evosim.ecosystem.kernel.genes import traits_of
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.state import BY_REMOVAL, CATCH, NO_NAME, Array, Community, Record, World
from evosim.ecosystem.kernel.trait_numbers import add_up_traits
from evosim.ecosystem.kernel.widths import wide


@rule
def adopt(world: World, new: Record) -> None:
    """What is worked out from the rules is worked out again only if they differ in it."""
    old = world.rules[0]
    other_numbers = other_chances = False
    for trait in range(new["trait_count"]):
        for column in range(CATCH):
            other_numbers |= old["traits"][trait, column] != new["traits"][trait, column]
    for case in range(len(new["catch_thresholds"])):
        other_chances |= old["catch_thresholds"][case] != new["catch_thresholds"][case]
    if other_numbers:
        add_up_traits(world.community, new, wide(0), world.clock[0]["living"])
    if other_chances:
        for place in range(len(world.thresholds)):
            world.thresholds[place] = new["catch_thresholds"][world.catch_cases[place]]
    world.rules[0] = new


@step
def cull(
    community: Community, living: int, removal: Record, introductions: Array, ledger: Record, key: Bits
) -> None:
    """Draws go by id, so that a species has the same fate in scenarios where it has another place."""
    for member in range(living):
        species_id = community.id[member]
        if (
            community.genes[member] & removal["mask"] == removal["genes"]
            and traits_of(community.genes[member], community.own[member]) & removal["traits"]
            == removal["traits"]
            and (removal["name"] == NO_NAME or removal["name"] == introduced_as(introductions, species_id))
            and unit(draw(key, species_id)) < removal["share"]
        ):
            ledger["deaths_removed"] += community.population[member]
            ledger["lost"] += energy_in(community, member, member + 1)
            community.population[member] = community.kept[member] = 0
            community.cause[member] = BY_REMOVAL
