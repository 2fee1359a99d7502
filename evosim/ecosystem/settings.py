"""Every setting of the ecosystem model."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from evosim.config.errors import ConfigError, Problem
from evosim.config.kinds import Choice, Number, Text, Whole, fold
from evosim.config.layers import KeyPath
from evosim.config.schema import Conflict, Settings, remembered, setting
from evosim.ecosystem.change_checks import conflicts_of_changes, limits_broken_by_changes
from evosim.ecosystem.change_settings import Change
from evosim.ecosystem.climate_settings import ClimateSettings
from evosim.ecosystem.columns import SUMMARY
from evosim.ecosystem.extension_settings import DescentSettings, Introduction
from evosim.ecosystem.landscape_checks import cautions_of_landscape, conflicts_of_patch, deadly_map
from evosim.ecosystem.landscape_settings import DispersalSettings, LandscapeSettings
from evosim.ecosystem.measure_settings import MeasureSettings
from evosim.ecosystem.record_settings import ON_REQUEST, TABLES, RecordSettings
from evosim.ecosystem.rule_settings import (
    MOST_LIVING_SPECIES,
    MOST_ROUNDS,
    ExposureSettings,
    PredationSettings,
    SpeciesSettings,
    WateringHoleSettings,
)
from evosim.ecosystem.schedule import Schedule
from evosim.ecosystem.trait_checks import conflicts_of_design, pools_too_small, unknown_traits
from evosim.ecosystem.trait_settings import (
    TraitKey,
    TraitSettings,
    cautions_of_traits,
    conflicts_of_traits,
    trait_table,
)
from evosim.ecosystem.traits import TraitTable
from evosim.model_base import LABELS


class EcosystemSettings(Settings):
    """The settings of one run, as in `run.settings`. Its public attributes are the keys of a config."""

    first_defaults: ClassVar = {"energy": "free"}

    rounds: Annotated[int, Whole(1, MOST_ROUNDS)] = setting(1000, "The length of a run")
    scale: Annotated[float, Number(0.001, 10**4)] = setting(
        1.0,
        "Multiplies the initial species, the arrivals and the watering hole, but not the hole's steadiness",
    )
    energy: Annotated[str, Choice(("free", "conserved"), "kind of energy")] = setting(
        "conserved",
        "With conserved, all food comes from plants or arrivals and births cost food, so the community "
        "settles. With free, the source's rules, some food comes from nothing",
    )
    species: SpeciesSettings = setting(SpeciesSettings(), "Who arrives")
    watering_hole: WateringHoleSettings = setting(WateringHoleSettings(), "Plant food")
    climate: ClimateSettings = setting(ClimateSettings(), "The climate: below 0 is cold, above 0 is hot")
    exposure: ExposureSettings = setting(ExposureSettings(), "Deaths by cold and heat")
    predation: PredationSettings = setting(PredationSettings(), "Hunting")
    descent: DescentSettings = setting(DescentSettings(), "Evolution: arrivals that descend from the living")
    traits: dict[TraitKey, TraitSettings] = setting(
        {},
        "Up to 8 traits of your own, and new numbers for built-in ones, which keep all that you don't name",
    )
    landscape: LandscapeSettings | None = setting(
        None, "A grid of patches, each a watering hole of this `scale`"
    )
    dispersal: DispersalSettings = setting(DispersalSettings(), "How species move across a landscape")
    introductions: tuple[Introduction, ...] = setting((), "Species of your own design")
    changes: tuple[Change, ...] = setting((), "Settings that change during the run, and species to remove")
    measures: dict[Annotated[str, Text(60)], MeasureSettings] = setting(
        {}, "Your own columns of the summary, by name"
    )
    record: RecordSettings = setting(RecordSettings(), "What is kept; never changes the course of a run")

    @model_validator(mode="before")
    @classmethod
    def _last_as_long_as_the_series(cls, data: Any) -> Any:
        if "rounds" not in data:
            # Mistakes in the series are reported by its own section.
            with contextlib.suppress(ValueError):
                series = ClimateSettings.model_validate(data.get("climate", {})).series
                if series and (covered := series.rounds_covered):
                    return {**data, "rounds": min(covered, MOST_ROUNDS)}
        return data

    @classmethod
    def stored_at(cls, path: KeyPath) -> KeyPath:
        if path[-3:-2] == ("traits",) and path[-1] in ("cold", "heat"):
            return (*path[:-3], "exposure", path[-1], fold(str(path[-2])))
        return path

    @property
    @remembered
    def trait_table(self) -> TraitTable:
        return trait_table(self.traits)

    @property
    @remembered
    def designs(self) -> tuple[Introduction, ...]:
        """The rows of the species file, then the introductions."""
        listed = self.species.listed
        return (*(entry for entry, _ in listed), *self.introductions)

    @property
    def initial_species(self) -> int:
        return math.floor(self.species.initial * self.scale + 0.5)

    @property
    def arriving_species(self) -> int:
        return math.floor(self.species.arrivals * self.scale + 0.5)

    @property
    def patches(self) -> int:
        return self.landscape.terrain.patches if self.landscape else 1

    def arrivals_in(self, rounds: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.floor(self.schedule.numbers("species.arrivals", rounds) * self.scale + 0.5).astype(np.int64)

    def lost_patches(self, rounds: NDArray[np.int64]) -> NDArray[np.int64]:
        loss = self.schedule.numbers("landscape.loss", rounds) if self.landscape else np.zeros(len(rounds))
        return np.floor(loss * self.patches + 0.5).astype(np.int64)

    @property
    def species_ever(self) -> int:
        """Fewer come if an introduction's patch is lost."""
        introduced = sum(entry.count for entry in self.designs if entry.round <= self.rounds)
        if ("species", "arrivals") not in self.schedule.moves and not self.landscape:
            return self.initial_species + self.rounds * self.arriving_species + introduced
        rounds = np.arange(self.rounds + 1)
        arrivals = self.arrivals_in(rounds)
        arrivals[0] = self.initial_species
        return int(arrivals @ (self.patches - self.lost_patches(rounds))) + introduced

    @property
    @remembered
    def schedule(self) -> Schedule[EcosystemSettings]:
        if not any(change.set.traits for change in self.changes):  # type: ignore[attr-defined]
            return Schedule(self, self.changes)
        # A change finds a trait by its folded name, and any of its numbers may be ramped from.
        rows = self.trait_table.rows
        traits = {key: TraitSettings.of(rows[key]) for key in rows}
        return Schedule(self.model_copy(update={"traits": traits}), self.changes)

    @property
    @remembered
    def stages(self) -> list[EcosystemSettings]:
        """The settings at the start and in a few rounds that hold every number's extremes."""
        if not self.changes:
            return [self]
        schedule = self.schedule
        return [self, *map(schedule.at, schedule.extremes(self.rounds))]

    @property
    @remembered
    def has_descent(self) -> bool:
        """In any round."""
        return any(stage.descent.share > 0 for stage in self.stages)

    @property
    @remembered
    def has_upkeep(self) -> bool:
        return any(row.upkeep for stage in self.stages for row in stage.traits.values())

    @property
    @remembered
    def has_removals(self) -> bool:
        loses = self.landscape and any(stage.landscape and stage.landscape.loss for stage in self.stages)
        return bool(loses) or any(change.remove for change in self.changes)

    @property
    @remembered
    def introduced_by_round(self) -> Counter[int]:
        counts: Counter[int] = Counter()
        for introduction in self.designs:
            counts[introduction.round] += introduction.count
        return counts

    @property
    def sure_seats(self) -> dict[int, int]:
        """For round 1 and each with an introduction, the species that it holds even if none has lasted."""
        introduced: Counter[int] = Counter()
        for entry in self.designs:
            introduced[max(1, entry.round)] += entry.count * (1 if entry.patch else self.patches)
        introduced[1] += self.initial_species * self.patches
        arrivals = self.arrivals_in(np.array(list(introduced))).tolist()
        return {
            now: introduced[now] + each * self.patches for now, each in zip(introduced, arrivals, strict=True)
        }

    @property
    @remembered
    def introduced_names(self) -> list[str]:
        return list(dict.fromkeys(introduction.name for introduction in self.designs))

    @property
    def recorded_rounds(self) -> int:
        return math.ceil(self.rounds / self.record.every) + 1

    def span_of(self, measure: MeasureSettings) -> tuple[int, int]:
        """Its first and last round."""
        first = self.record.burn_in + 1 if measure.first is None else measure.first
        return first, self.rounds if measure.to is None else measure.to

    @remembered
    def kept_tables(self, detailed: bool) -> tuple[str, ...]:
        """The tables of a run that is looked at (`detailed`) or stored."""
        descent = self.has_descent
        exists = {"introduced": bool(self.designs), "lineages": descent, "combinations": descent}
        exists["energy"] = self.energy == "conserved"
        exists["patches"] = exists["occupancy"] = self.landscape is not None
        tables = tuple(
            name for name in TABLES if exists.get(name, True) and (detailed or self.record.stores(name))
        )
        tables += tuple(name for name in ON_REQUEST if name in self.record.tables)
        by_default = detailed or "species" in self.record.tables
        species = by_default if self.record.species is None else self.record.species
        ranges = self.landscape is not None and (species or "ranges" in self.record.tables)
        return tables + ("species",) * species + ("ranges",) * ranges

    def conflicts(self, since: int = 0) -> Iterator[Conflict]:
        """The changes and introductions before round `since` are known to be sound."""
        table = self.trait_table
        yield from conflicts_of_traits(self.traits)
        yield from pools_too_small(self)
        yield from (unknown := list(unknown_traits(self, since)))
        if any(conflict.keys[0].startswith("changes") for conflict in unknown):
            return
        for index, change in enumerate(self.changes):
            if ("landscape", "loss") in change.values and not self.landscape:
                yield Conflict((f"changes.{index}.set.landscape.loss", "landscape"), "needs a `landscape`")
                return
        if self.record.burn_in >= self.rounds:
            message = f"{self.record.burn_in} leaves none of the {self.rounds} rounds to summarise"
            yield Conflict(("record.burn_in", "rounds"), f"{message}. Allowed: 0 to {self.rounds - 1}")
        now, seated = max(self.sure_seats.items(), key=lambda entry: entry[1])
        if seated > MOST_LIVING_SPECIES:
            what = (
                f"colonies, since `scale` is for each of {self.patches:,} patches"
                if self.landscape
                else "species"
            )
            message = f"round {now} would hold {seated:,} {what}. Allowed: {MOST_LIVING_SPECIES:,} at a time"
            keys = ("introductions",) * (self.introduced_by_round[now] > 0)
            yield Conflict((*keys, "scale", "species.initial", "species.arrivals", "landscape"), message)
        for index, introduction in enumerate(self.introductions):
            for conflict in self._conflicts_of(introduction, table) if introduction.round >= since else ():
                own, *others = conflict.keys
                yield Conflict((f"introductions.{index}.{own}", *others), conflict.message)
        if (series := self.climate.series) and self.rounds > (
            covered := series.rounds_covered or MOST_ROUNDS
        ):
            message = f"{self.rounds} is more than {series.name} covers. Allowed: 1 to {covered}"
            yield Conflict(("rounds", "climate.series"), f"{message}; or raise climate.series.rounds_per_row")
        for name, measure in self.measures.items():
            first, last = self.span_of(measure)
            if name in (*SUMMARY, "collapsed", *LABELS, *type(self).model_fields):
                yield Conflict(
                    (f"measures.{name}",), "is the name of a column or setting already; choose another"
                )
            if not first <= last <= self.rounds:
                message = f"takes rounds {first} to {last}, and the run has 0 to {self.rounds}"
                yield Conflict((f"measures.{name}", "rounds", "record.burn_in"), message)
        if self.changes:
            yield from conflicts_of_changes(self, since)
            yield from limits_broken_by_changes(self, since)
        listed = self.species.listed
        if problems := [
            Problem(conflict.message, f"{entry.name}: {conflict.keys[0].partition('.')[0]}", place)
            for entry, place in listed
            for conflict in self._conflicts_of(entry, table)
        ]:
            raise ConfigError(*problems)

    def _conflicts_of(self, design: Introduction, table: TraitTable) -> Iterator[Conflict]:
        """The first key of each is one of the design's."""
        yield from conflicts_of_design(design, table)
        yield from conflicts_of_patch(design, self.landscape)
        if design.round > self.rounds:
            message = f"{design.round} is after the run ends. Allowed: 0 to {self.rounds}"
            yield Conflict(("round", "rounds"), message)
        if design.population > (cap := self.species.max_population):
            message = f"{design.population} is above species.max_population. Allowed: 1 to {cap}"
            yield Conflict(("population", "species.max_population"), message)

    def doubts(self) -> Iterator[Conflict]:
        return deadly_map(self)

    def cautions(self) -> Iterator[str]:
        climate, summarised = self.climate, self.rounds - self.record.burn_in
        yield from cautions_of_traits(self.traits)
        yield from cautions_of_landscape(self)
        for index, event in enumerate(climate.events):
            if event.round > self.rounds:
                yield f"climate.events.{index} starts after the run ends, so it has no effect"
        if climate.shocks.model_fields_set and "chance" not in climate.shocks.model_fields_set:
            yield "climate.shocks has no effect without a `chance`"
        for index, change in enumerate(self.changes):
            if change.round > self.rounds:
                yield f"changes.{index} comes after the run ends, so it has no effect"
        if (introduced := self.introduced_by_round.total()) > MOST_LIVING_SPECIES - self.arriving_species:
            yield (
                f"introductions bring {introduced:,} species in all, and a run fails if it ever holds more "
                f"than {MOST_LIVING_SPECIES:,}"
            )
        for name, measure in self.measures.items():
            if measure.table == "energy" and self.energy == "free":
                yield f"measures.{name} has no value without `energy: conserved`"
            wanted = {measure.where["name"]} if "name" in measure.where else set(self.introduced_names)
            if measure.table == "introduced" and not wanted & set(self.introduced_names):
                yield f"measures.{name} counts no species, since no such one is introduced"
        stages, usual_hole = self.stages, WateringHoleSettings()
        if (
            self.descent.model_fields_set
            and "share" not in self.descent.model_fields_set
            and not self.has_descent
        ):
            yield "descent has no effect without a `share`"
        if climate.noise.model_fields_set == {"autocorrelation"} and not any(
            s.climate.noise.sd for s in stages
        ):
            yield "climate.noise has no effect without an `sd`"
        shares = {(hole.canopy, hole.pasture) for hole in (usual_hole, *(s.watering_hole for s in stages))}
        if self.energy == "free" and len(shares) > 1:
            yield "watering_hole.canopy and watering_hole.pasture have no effect without `energy: conserved`"
        if not any(stage.climate.has_cycle for stage in stages):
            usual = ClimateSettings()
            for key in ("terms", "decay", "period") if climate.series else ():
                if getattr(climate, key) != getattr(usual, key):
                    yield f"climate.{key} has no effect on a series. For a cycle too, give climate.sd"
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
