"""The sections of the settings: who arrives, what there is to eat, what kills, and what is kept."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from pydantic import field_validator

from evosim.config.kinds import Chance, Choice, Number, Whole
from evosim.config.schema import REQUIRED, Conflict, Settings, setting
from evosim.ecology import settings as shared
from evosim.ecology.own_species import Design, SpeciesFile
from evosim.ecosystem.outputs.columns import TABLES
from evosim.ecosystem.settings.traits import Points, TraitName
from evosim.ecosystem.traits import TRAITS

MOST_LIVING_SPECIES = 2 * 10**7


class Introduction(Design):
    body_size: Annotated[int, Whole(1, 6)] = setting(REQUIRED, "The body size, from 1 to 6")
    traits: tuple[TraitName, ...] = setting((), "Any traits that its diet allows, even excluded ones")
    count: Annotated[int, Whole(0, 10**7)] = setting(
        1, "How many such species arrive; `scale` doesn't change it"
    )
    population: Annotated[int, Whole(1, 100)] = setting(
        1, "The population of each, up to `species.max_population`"
    )


class SpeciesSettings(SpeciesFile):
    design: ClassVar = Introduction

    initial: Annotated[int, Whole(0, 10**7)] = setting(2000, "The number of species at round 0")
    arrivals: Annotated[int, Whole(0, 10**7)] = setting(500, "New species each round; 0 closes the community")
    carnivore_share: Chance = setting(0.3, "Chance that a new species is a carnivore")
    body_size_weights: tuple[Annotated[float, Number(0, 10**6)], ...] = setting(
        (0.30, 0.21, 0.196, 0.147, 0.089, 0.058),
        "The relative chances that a new species has body size 1 to 6",
    )
    traits: Annotated[int, Whole(0, 27)] = setting(4, "How many random traits a new species is given")
    excluded_traits: tuple[TraitName, ...] = setting((), "Traits that no random species gets")
    disabled_traits: tuple[TraitName, ...] = setting(
        (), "Traits that species still get, but that do nothing. Use this to knock a trait out"
    )
    max_population: Annotated[int, Whole(1, 100)] = setting(6, "The largest population of one species")

    def conflicts(self) -> Iterator[Conflict]:
        if len(self.body_size_weights) != 6 or not any(self.body_size_weights):
            weights = list(self.body_size_weights)
            yield Conflict(("body_size_weights",), f"needs six numbers, not all 0, but is {weights}")


class WateringHoleSettings(Settings):
    size: Annotated[float, Number(0, 10**9)] = setting(
        10000.0, "W, the mean plant food in a round at climate 0"
    )
    draws: Annotated[int, Whole(1, 10**4)] = setting(30, "A higher number makes the plant food steadier")
    canopy: Chance = setting(
        0.1, "Under conserved energy, the share of the plants that only long-necked species reach"
    )
    pasture: Chance = setting(0.1, "Under conserved energy, the share of the plants that only migrants reach")

    def conflicts(self) -> Iterator[Conflict]:
        # A ramp's steps may be off in their last digit.
        if self.canopy + self.pasture > 1 + 1e-12:
            message = f"canopy {self.canopy:g} and pasture {self.pasture:g} are more than all the plants"
            yield Conflict(("canopy", "pasture"), f"{message}. Allowed: a sum of 1 at most")


class ExposureSettings(Settings):
    severity: Annotated[float, Number(0, 100)] = setting(
        5.0, "The deaths in a species per unit of cold or heat"
    )
    size_effect: Annotated[float, Number(-100, 100)] = setting(
        0.8, "How much cold spares large bodies, and heat spares small ones"
    )
    protection: Annotated[float, Number(0, 100)] = setting(
        0.5, "The deaths that one point of protection, given by a trait, prevents"
    )
    cold: dict[TraitName, Points] = setting(
        {trait.name: float(trait.cold) for trait in TRAITS if trait.cold},
        "Points of protection from cold; traits that you don't name keep theirs",
    )
    heat: dict[TraitName, Points] = setting(
        {trait.name: float(trait.heat) for trait in TRAITS if trait.heat},
        "Points of protection from heat; traits that you don't name keep theirs",
    )
    rounding: Annotated[str, Choice(("floor", "unbiased"), "rounding")] = setting(
        "floor", "With floor, mean deaths are half an individual below the formula's; unbiased removes that"
    )


class PredationSettings(Settings):
    encounters: Annotated[int, Whole(0, 1000)] = setting(
        8, "How many species a hunter meets in one turn before it gives up"
    )
    size_pass: Chance = setting(0.2, "Multiplies the chance of a catch, for each size that the hunter lacks")
    defence_pass: Chance = setting(0.1, "Multiplies the chance of a catch, for each defence that works")
    intelligent_pass: Chance = setting(0.5, "Replaces defence_pass for an intelligent hunter, if higher")
    mud_pass: Chance = setting(0.5, "Multiplies the chance of catching mud-wallowing prey")
    horns_pass: Chance = setting(0.25, "Multiplies the chance of catching horned prey")
    reach: Annotated[int, Whole(0, 100)] = setting(5, "How many species on each side count as nearby")


class DescentSettings(Settings):
    share: Chance = setting(0.0, "Chance that an arrival is a living species' daughter; 0 turns descent off")
    trait_mutation: Chance = setting(0.25, "Chance that a daughter swaps one trait for another")
    size_mutation: Chance = setting(0.25, "Chance that a daughter is one size larger or smaller")
    diet_mutation: Chance = setting(0.02, "Chance that a daughter has the other diet")


class DispersalSettings(Settings):
    chance: Chance = setting(0.0, "Chance in a round that one individual leaves a colony of 2 or more")
    steps: Annotated[int, Whole(1, 100)] = setting(1, "How many random steps a disperser takes")


#: Choosing all of these chooses `_LATER_TABLES` too. Those aren't listed, so that stored digests hold.
_USUAL_TABLES = (
    *("rounds", "traits", "sizes", "lifetimes", "survival", "kills"),
    *("introduced", "lineages", "combinations"),
)
_LATER_TABLES = ("energy", "patches", "occupancy")
_IN_ORDER = (
    *_USUAL_TABLES,
    *_LATER_TABLES,
    "species",
    "ranges",
    *(name for name in TABLES if TABLES[name].on_request),
)


class RecordSettings(shared.RecordSettings):
    tables: tuple[Annotated[str, Choice((*_IN_ORDER, "all"), "table")], ...] = setting(
        _USUAL_TABLES,
        "What an experiment stores beside the summary: some of these, `all` or `[]`. The last three need "
        "introductions or descent. `energy`, `patches` and `occupancy` can be named too, and come with "
        "the full list. `abundances`, `catches` and `colonies` are kept only if they are named, and "
        "`ranges` then or with `species`",
    )

    @field_validator("tables")
    @classmethod
    def _in_one_order(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        """So that the same choice, however it is written, is the same experiment."""
        chosen = {*names, *(_USUAL_TABLES if "all" in names else ())}
        if chosen >= set(_USUAL_TABLES):
            chosen -= set(_LATER_TABLES)
        return tuple(name for name in _IN_ORDER if name in chosen)

    def stores(self, table: str) -> bool:
        return table in self.tables or set(self.tables) >= set(_USUAL_TABLES)
