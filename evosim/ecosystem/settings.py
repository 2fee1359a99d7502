"""Every setting of the ecosystem model."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import field_validator, model_validator

from evosim.config.kinds import Choice, Flag, Number, Whole
from evosim.config.schema import Conflict, Settings, setting
from evosim.ecosystem.climate_settings import ClimateSettings
from evosim.ecosystem.extension_settings import Chance, DescentSettings, Introduction, TraitName
from evosim.ecosystem.traits import DIETS, TRAITS, pool

MOST_LIVING_SPECIES = 2 * 10**7
TABLES = (
    "rounds",
    "traits",
    "sizes",
    "lifetimes",
    "survival",
    "kills",
    "introduced",
    "lineages",
    "combinations",
)
MOST_ROUNDS = 10**7

Points = dict[TraitName, Annotated[float, Number(-100, 100)]]


class SpeciesSettings(Settings):
    initial: Annotated[int, Whole(0, 10**7)] = setting(2000, "Species at round 0")
    arrivals: Annotated[int, Whole(0, 10**7)] = setting(500, "New species each round; 0 closes the community")
    carnivore_share: Chance = setting(0.3, "Chance that a new species is a carnivore")
    body_size_weights: tuple[Annotated[float, Number(0, 10**6)], ...] = setting(
        (0.30, 0.21, 0.196, 0.147, 0.089, 0.058), "Six relative chances, for body sizes 1 to 6"
    )
    traits: Annotated[int, Whole(0, 19)] = setting(4, "Traits dealt to a new species from its diet's pool")
    excluded_traits: tuple[TraitName, ...] = setting((), "Traits that are never dealt")
    disabled_traits: tuple[TraitName, ...] = setting(
        (), "Traits that are dealt and counted but do nothing: a knock-out with the same newcomers"
    )
    max_population: Annotated[int, Whole(1, 100)] = setting(6, "The largest population of one species")

    def conflicts(self) -> Iterator[Conflict]:
        if len(self.body_size_weights) != 6 or not any(self.body_size_weights):
            weights = list(self.body_size_weights)
            yield Conflict(("body_size_weights",), f"needs six numbers, not all 0, but is {weights}")
        for diet, share in zip(DIETS, (1 - self.carnivore_share, self.carnivore_share), strict=True):
            available = len(pool(diet, self.excluded_traits))
            if share > 0 and self.traits > available:
                message = f"{self.traits} is more than a {diet}'s pool holds. Allowed: 0 to {available}"
                yield Conflict(("traits", "excluded_traits", "carnivore_share"), message)


class WateringHoleSettings(Settings):
    size: Annotated[float, Number(0, 10**9)] = setting(
        10000.0, "W, the mean plant food in a round at climate 0"
    )
    draws: Annotated[int, Whole(1, 10**4)] = setting(30, "n, the random numbers averaged; more is steadier")


class ExposureSettings(Settings):
    severity: Annotated[float, Number(0, 100)] = setting(5.0, "A, the population lost per unit of climate")
    size_effect: Annotated[float, Number(-100, 100)] = setting(
        0.8, "B, how much cold spares large bodies and heat spares small ones"
    )
    protection: Annotated[float, Number(0, 100)] = setting(
        0.5, "The loss that one point of protection prevents"
    )
    cold: Points = setting(
        {trait.name: float(trait.cold) for trait in TRAITS if trait.cold},
        "Points of protection from cold; traits that you don't name keep theirs",
    )
    heat: Points = setting(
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


class RecordSettings(Settings):
    every: Annotated[int, Whole(1, 10**7)] = setting(
        1, "Keep every nth round in the per-round tables, and always the first and last"
    )
    burn_in: Annotated[int, Whole(0, 10**7 - 1)] = setting(
        0, "Opening rounds that the summary ignores; fewer than `rounds`"
    )
    tables: tuple[Annotated[str, Choice((*TABLES, "species", "all"), "table")], ...] = setting(
        TABLES,
        "What an experiment stores beside the summary: some of these, `all` or `[]`. The last three need "
        "introductions or descent",
    )
    species: Annotated[bool, Flag()] | None = setting(
        None, "Keep the table of every species that ever lived. Unset: yes in `simulate`, no in experiments"
    )

    @field_validator("tables")
    @classmethod
    def _in_one_order(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        """So that the same choice, however it is written, is the same experiment."""
        chosen = {*names, *(TABLES if "all" in names else ())}
        return tuple(name for name in (*TABLES, "species") if name in chosen)


class EcosystemSettings(Settings):
    rounds: Annotated[int, Whole(1, MOST_ROUNDS)] = setting(1000, "The length of a run")
    scale: Annotated[float, Number(0.001, 10**4)] = setting(
        1.0,
        "Multiplies the initial species, the arrivals and the watering hole, but not the hole's steadiness",
    )
    species: SpeciesSettings = setting(SpeciesSettings(), "Who arrives")
    watering_hole: WateringHoleSettings = setting(WateringHoleSettings(), "Plant food")
    climate: ClimateSettings = setting(ClimateSettings(), "The climate: below 0 is cold, above 0 is hot")
    exposure: ExposureSettings = setting(ExposureSettings(), "Deaths by cold and heat")
    predation: PredationSettings = setting(PredationSettings(), "Hunting")
    descent: DescentSettings = setting(DescentSettings(), "Evolution: arrivals that descend from the living")
    introductions: tuple[Introduction, ...] = setting((), "Species of your own design")
    record: RecordSettings = setting(RecordSettings(), "What is kept; never changes the course of a run")

    @model_validator(mode="before")
    @classmethod
    def _last_as_long_as_the_series(cls, data: Any) -> Any:
        if "rounds" not in data:
            # Mistakes in the series are reported by its own section.
            with contextlib.suppress(ValueError):
                if series := ClimateSettings.model_validate(data.get("climate", {})).series:
                    return {**data, "rounds": min(series.rounds_covered, MOST_ROUNDS)}
        return data

    @property
    def initial_species(self) -> int:
        return math.floor(self.species.initial * self.scale + 0.5)

    @property
    def arriving_species(self) -> int:
        return math.floor(self.species.arrivals * self.scale + 0.5)

    @property
    def species_ever(self) -> int:
        introduced = sum(introduction.count for introduction in self.introductions)
        return self.initial_species + self.rounds * self.arriving_species + introduced

    @property
    def introduced_by_round(self) -> Counter[int]:
        counts: Counter[int] = Counter()
        for introduction in self.introductions:
            counts[introduction.round] += introduction.count
        return counts

    @property
    def introduced_names(self) -> list[str]:
        return list(dict.fromkeys(introduction.name for introduction in self.introductions))

    @property
    def recorded_rounds(self) -> int:
        return math.ceil(self.rounds / self.record.every) + 1

    def kept_tables(self, detailed: bool) -> tuple[str, ...]:
        """The tables of a run that is looked at (`detailed`) or stored."""
        descent = self.descent.share > 0
        exists = {"introduced": bool(self.introductions), "lineages": descent, "combinations": descent}
        tables = tuple(
            name for name in TABLES if exists.get(name, True) and (detailed or name in self.record.tables)
        )
        by_default = detailed or "species" in self.record.tables
        return (
            (*tables, "species")
            if (by_default if self.record.species is None else self.record.species)
            else tables
        )

    def conflicts(self) -> Iterator[Conflict]:
        if self.record.burn_in >= self.rounds:
            message = f"{self.record.burn_in} leaves none of the {self.rounds} rounds to summarise"
            yield Conflict(("record.burn_in", "rounds"), f"{message}. Allowed: 0 to {self.rounds - 1}")
        if (seated := self.initial_species + self.arriving_species) > MOST_LIVING_SPECIES:
            message = f"round 1 would hold {seated:,} species. Allowed: {MOST_LIVING_SPECIES:,} at a time"
            yield Conflict(("scale", "species.initial", "species.arrivals"), message)
        for index, introduction in enumerate(self.introductions):
            key, cap = f"introductions.{index}", self.species.max_population
            if introduction.round > self.rounds:
                message = f"{introduction.round} is after the run ends. Allowed: 1 to {self.rounds}"
                yield Conflict((f"{key}.round", "rounds"), message)
            if introduction.population > cap:
                message = f"{introduction.population} is above species.max_population. Allowed: 1 to {cap}"
                yield Conflict((f"{key}.population", "species.max_population"), message)
        if (series := self.climate.series) and self.rounds > series.rounds_covered:
            message = (
                f"{self.rounds} is more than {series.file.name} covers. Allowed: 1 to {series.rounds_covered}"
            )
            yield Conflict(("rounds", "climate.series"), f"{message}; or raise climate.series.rounds_per_row")

    def cautions(self) -> Iterator[str]:
        climate, summarised = self.climate, self.rounds - self.record.burn_in
        for index, event in enumerate(climate.events):
            if event.round > self.rounds:
                yield f"climate.events.{index} starts after the run ends, so it has no effect"
        if climate.shocks.model_fields_set and "chance" not in climate.shocks.model_fields_set:
            yield "climate.shocks has no effect without a `chance`"
        if self.descent.model_fields_set and "share" not in self.descent.model_fields_set:
            yield "descent has no effect without a `share`"
        if climate.amplitude == 0:
            return
        if climate.unresolved_share > 0.1:
            yield (
                "climate: over a tenth of the weight is on terms faster than two rounds, which whole rounds "
                "can't resolve. Raise climate.period or climate.decay, or lower climate.terms"
            )
        if climate.period > summarised:
            yield (
                "climate.period is longer than the summarised rounds, so each run sees part of a cycle, "
                "which acts as a random shift of climate.mean"
            )
