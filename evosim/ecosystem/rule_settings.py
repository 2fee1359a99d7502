"""The settings of a round's steps: who arrives, what there is to eat, and what kills."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from evosim.config.errors import Place
from evosim.config.files import InputFile
from evosim.config.kinds import Choice, File, Number, Text, Whole
from evosim.config.schema import Conflict, Settings, setting
from evosim.config.wording import first_few
from evosim.ecosystem.extension_settings import Chance, Introduction, listed_species
from evosim.ecosystem.trait_settings import Points, TraitName
from evosim.ecosystem.traits import TRAITS

MOST_LIVING_SPECIES = 2 * 10**7
MOST_ROUNDS = 10**7


class SpeciesSettings(Settings):
    initial: Annotated[int, Whole(0, 10**7)] = setting(2000, "Species at round 0")
    arrivals: Annotated[int, Whole(0, 10**7)] = setting(500, "New species each round; 0 closes the community")
    carnivore_share: Chance = setting(0.3, "Chance that a new species is a carnivore")
    body_size_weights: tuple[Annotated[float, Number(0, 10**6)], ...] = setting(
        (0.30, 0.21, 0.196, 0.147, 0.089, 0.058), "Six relative chances, for body sizes 1 to 6"
    )
    traits: Annotated[int, Whole(0, 27)] = setting(4, "Traits dealt to a new species from its diet's pool")
    excluded_traits: tuple[TraitName, ...] = setting((), "Traits that are never dealt")
    disabled_traits: tuple[TraitName, ...] = setting(
        (), "Traits that are dealt and counted but do nothing: a knock-out with the same newcomers"
    )
    max_population: Annotated[int, Whole(1, 100)] = setting(6, "The largest population of one species")
    file: Annotated[InputFile, File()] | None = setting(
        None, "A table of `introductions`, a row each. Without a `round` they are among the founders"
    )
    sheet: Annotated[str, Text()] | None = setting(
        None, "Its sheet, in a workbook; the first visible one if unset"
    )

    def conflicts(self) -> Iterator[Conflict]:
        if len(self.body_size_weights) != 6 or not any(self.body_size_weights):
            weights = list(self.body_size_weights)
            yield Conflict(("body_size_weights",), f"needs six numbers, not all 0, but is {weights}")

    @property
    def listed(self) -> list[tuple[Introduction, Place]]:
        """The rows of the file, with where each stands."""
        return listed_species(self.file, self.sheet) if self.file else []

    def readings(self) -> Iterator[str]:
        if self.file:
            count = sum(entry.count for entry, _ in self.listed)
            details = list(dict.fromkeys(key for entry, _ in self.listed for key in entry.details))
            yield f"{self.file.name}: {count:,} species" + f"; own columns {first_few(details)}" * bool(
                details
            )


class WateringHoleSettings(Settings):
    size: Annotated[float, Number(0, 10**9)] = setting(
        10000.0, "W, the mean plant food in a round at climate 0"
    )
    draws: Annotated[int, Whole(1, 10**4)] = setting(30, "n, the random numbers averaged; more is steadier")
    canopy: Chance = setting(
        0.1, "Under conserved energy, the share of the plants that only long necks reach"
    )
    pasture: Chance = setting(0.1, "Under conserved energy, the share of the plants that only migrants reach")

    def conflicts(self) -> Iterator[Conflict]:
        # A ramp's steps may be off in their last digit.
        if self.canopy + self.pasture > 1 + 1e-12:
            message = f"canopy {self.canopy:g} and pasture {self.pasture:g} are more than all the plants"
            yield Conflict(("canopy", "pasture"), f"{message}. Allowed: a sum of 1 at most")


class ExposureSettings(Settings):
    severity: Annotated[float, Number(0, 100)] = setting(5.0, "A, the population lost per unit of climate")
    size_effect: Annotated[float, Number(-100, 100)] = setting(
        0.8, "B, how much cold spares large bodies and heat spares small ones"
    )
    protection: Annotated[float, Number(0, 100)] = setting(
        0.5, "The loss that one point of protection prevents"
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
        "floor", "With floor the mean loss is half a head below the formula's value; unbiased removes that"
    )


class PredationSettings(Settings):
    encounters: Annotated[int, Whole(0, 1000)] = setting(
        8, "Seats that a hunter tries in a turn before giving up"
    )
    size_pass: Chance = setting(0.2, "Catch factor for each size by which the hunter is too small")
    defence_pass: Chance = setting(0.1, "Catch factor for each defence that blocks")
    intelligent_pass: Chance = setting(0.5, "Replaces defence_pass for an intelligent hunter, if higher")
    mud_pass: Chance = setting(0.5, "Catch factor for mud-wallowing prey")
    horns_pass: Chance = setting(0.25, "Catch factor for horned prey")
    reach: Annotated[int, Whole(0, 100)] = setting(5, "Seats on each side that are nearby")
