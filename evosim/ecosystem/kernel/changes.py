"""Before step 1: new rules come into force, and species are removed."""

from evosim.compiled import draws
from evosim.compiled.casts import Array, Record
from evosim.compiled.draws import Bits, draw, unit
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.census import energy_in, introduced_as
from evosim.ecosystem.kernel.extinctions import bury
from evosim.ecosystem.kernel.genes import traits_of
from evosim.ecosystem.kernel.state import BY_REMOVAL, CATCH, NO_NAME, Community, Land, State, key_of


@rule
def adopt(state: State, new: Record) -> None:
    """What is worked out from the rules is worked out again only if they differ in it."""
    old = state.rules[0]
    other_numbers = other_chances = False
    for trait in range(new["trait_count"]):
        for column in range(CATCH):
            other_numbers |= old["traits"][trait, column] != new["traits"][trait, column]
    for case in range(len(new["catch_thresholds"])):
        other_chances |= old["catch_thresholds"][case] != new["catch_thresholds"][case]
    if other_numbers:
        state.clock[0]["summed"] = 0
    if other_chances:
        for place in range(len(state.thresholds)):
            state.thresholds[place] = new["catch_thresholds"][state.catch_cases[place]]
    state.rules[0] = new


@rule
def make_removals(state: State, land: Land | None) -> None:
    clock, removals, ledger = state.clock[0], state.removals, state.ledger[0]
    removed, number = ledger["deaths_removed"], clock["removals"]
    while number < len(removals) and removals[number]["round"] == clock["round"]:
        key = draw(key_of(state, draws.REMOVAL), number - clock["removals"])
        cull(state.community, clock["living"], removals[number], state.introductions, ledger, key)
        number += 1
    if ledger["deaths_removed"] > removed:
        bury(state, land)
        # Some that lack their derived fields may have moved among those that have them.
        clock["summed"] = 0


@step
def cull(
    community: Community, living: int, removal: Record, introductions: Array, ledger: Record, key: Bits
) -> None:
    """Draws go by id, so that a species has the same fate in scenarios where it has another place."""
    for member in range(living):
        species_id = community.id[member]
        if (
            community.genes[member] & removal["mask"] == removal["genes"]
            and traits_of(community.genes[member], community.own_traits[member]) & removal["traits"]
            == removal["traits"]
            and (removal["name"] == NO_NAME or removal["name"] == introduced_as(introductions, species_id))
            and unit(draw(key, species_id)) < removal["share"]
        ):
            ledger["deaths_removed"] += community.population[member]
            ledger["lost"] += energy_in(community, member, member + 1)
            community.population[member] = community.stored_food[member] = 0
            community.cause[member] = BY_REMOVAL
