"""The settings of one run, and what follows from them together."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from evosim.config.kinds import Choice, Number, Text, Whole, fold
from evosim.config.layers import KeyPath
from evosim.config.schema import Conflict, memoised, setting
from evosim.ecology.measures import measure_settings
from evosim.ecology.settings import EcologicalSettings
from evosim.ecosystem.kernel.genes import BODY_SIZES
from evosim.ecosystem.outputs.columns import SUMMARY, TABLES
from evosim.ecosystem.settings.changes import EcosystemChange, conflicts_of_changes, limits_broken_by_changes
from evosim.ecosystem.settings.sections import (
    MOST_LIVING_SPECIES,
    DescentSettings,
    DispersalSettings,
    ExposureSettings,
    Introduction,
    PredationSettings,
    RecordSettings,
    SpeciesSettings,
    WateringHoleSettings,
)
from evosim.ecosystem.settings.traits import (
    TraitKey,
    TraitSettings,
    conflicts_of_own_traits,
    conflicts_of_traits,
    pools_too_small,
    trait_table,
    unknown_traits,
    warnings_of_traits,
)
from evosim.ecosystem.traits import TraitTable
from evosim.environment.changes import MOST_ROUNDS
from evosim.environment.climate_settings import ClimateSettings
from evosim.environment.landscape import LandscapeSettings
from evosim.inputs.maps import Grid

MeasureSettings: Any = measure_settings(TABLES, __name__)
#: A population grows by two heads in a round at most.
_DEADLY_LOSS = 3


class EcosystemSettings(EcologicalSettings):
    """The settings of one run, as in `run.settings`. Its public attributes are the keys of a config."""

    TABLES: ClassVar = TABLES
    SUMMARY: ClassVar = SUMMARY
    first_defaults: ClassVar = {"energy": "free"}
    rounds_per_year: ClassVar[None] = None  # type: ignore[misc]

    rounds: Annotated[int, Whole(1, MOST_ROUNDS)] = setting(1000, "The length of a run")
    scale: Annotated[float, Number(0.001, 10**4)] = setting(
        1.0,
        "The community's size: it multiplies the starting species, the arrivals and the plant food",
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
    changes: tuple[EcosystemChange, ...] = setting(
        (), "Settings that change during the run, and species to remove"
    )
    measures: dict[Annotated[str, Text(60)], MeasureSettings] = setting(
        {}, "Your own columns of the summary, by name"
    )
    record: RecordSettings = setting(RecordSettings(), "What is kept; never changes the course of a run")

    @classmethod
    def stored_at(cls, path: KeyPath) -> KeyPath:
        if path[-3:-2] == ("traits",) and path[-1] in ("cold", "heat"):
            return (*path[:-3], "exposure", path[-1], fold(str(path[-2])))
        return path

    def implied_defaults(self) -> dict[KeyPath, Any]:
        # Where `sd` is set the amplitude is idle, and keeps its usual value so that digests do too.
        calm = self.has_measured_climate and self.climate.sd is None
        return super().implied_defaults() | ({("climate", "amplitude"): 0.0} if calm else {})

    @property
    @memoised
    def trait_table(self) -> TraitTable:
        return trait_table(self.traits)

    @property
    def initial_species(self) -> int:
        return math.floor(self.species.initial * self.scale + 0.5)

    @property
    def arriving_species(self) -> int:
        return math.floor(self.species.arrivals * self.scale + 0.5)

    def arrivals_in(self, rounds: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.floor(self.schedule.numbers("species.arrivals", rounds) * self.scale + 0.5).astype(np.int64)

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

    def before_changes(self) -> Self:
        if not any(change.set.traits for change in self.changes):  # type: ignore[attr-defined]
            return self
        # A change finds a trait by its folded name, and any of its numbers may be ramped from.
        rows = self.trait_table.rows
        traits = {key: TraitSettings.of(rows[key]) for key in rows}
        return self.model_copy(update={"traits": traits})

    @property
    @memoised
    def has_descent(self) -> bool:
        """In any round."""
        return any(stage.descent.share > 0 for stage in self.stages)

    @property
    @memoised
    def has_upkeep(self) -> bool:
        return any(row.upkeep for stage in self.stages for row in stage.traits.values())

    @property
    @memoised
    def has_removals(self) -> bool:
        loses = self.landscape and any(stage.landscape and stage.landscape.loss for stage in self.stages)
        return bool(loses) or any(change.remove for change in self.changes)

    @property
    @memoised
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
    def conserves_energy(self) -> bool:
        return self.energy == "conserved"

    @property
    def disperses(self) -> bool:
        return any(stage.dispersal.chance for stage in self.stages)

    def own_conflicts(self, since: int) -> Iterator[Conflict]:
        yield from conflicts_of_traits(self.traits)
        yield from pools_too_small(self)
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
        if self.changes:
            yield from conflicts_of_changes(self, since)
            yield from limits_broken_by_changes(self, since)

    def conflicts(self, since: int = 0) -> Iterator[Conflict]:
        yield from (unknown := list(unknown_traits(self, since)))
        # A schedule can't be made from changes to a trait that doesn't exist.
        if not any(conflict.keys[0].startswith("changes") for conflict in unknown):
            yield from super().conflicts(since)

    def conflicts_of_design(self, design: Introduction) -> Iterator[Conflict]:
        yield from conflicts_of_own_traits(design, self.trait_table)
        yield from super().conflicts_of_design(design)
        if design.population > (cap := self.species.max_population):
            message = f"{design.population} is above species.max_population. Allowed: 1 to {cap}"
            yield Conflict(("population", "species.max_population"), message)

    def doubts(self) -> Iterator[Conflict]:
        """Only if the map is to blame: a study may well make a mild map deadly with `climate.mean`."""
        if not (self.landscape and self.landscape.climate):
            return
        shifts, climate = self.landscape.terrain.shift, self.climate
        shifts = shifts[~np.isnan(shifts)]
        start = shifts + climate.mean + (climate.series.shifts[0] if climate.series else 0)
        if all(self._least_losses(climates).min() >= _DEADLY_LOSS for climates in (shifts, start)):
            message = (
                f"makes the climate {start.min():g} to {start.max():g} at the start, which is deadly in "
                "every patch. The climate is not in °C: 0 is mild and ±1 is harsh. Set the map's `scale` and "
                "`offset`"
            )
            yield Conflict(("landscape.climate",), message)

    def _least_losses(self, climates: Grid) -> Grid:
        """The heads that a round takes from a species of the best size, with the most protective traits."""
        exposure = self.exposure
        held = max([self.species.traits, *(len(design.traits) for design in self.designs)])
        cold, heat = (
            sum(max(0, points) for points in sorted(by_trait.values(), reverse=True)[:held])
            for by_trait in (exposure.cold, exposure.heat)
        )
        harshness = exposure.severity - abs(exposure.size_effect) * (BODY_SIZES - 1) / 2
        return harshness * abs(climates) - exposure.protection * np.where(climates < 0, cold, heat)

    def cautions(self) -> Iterator[str]:
        yield from warnings_of_traits(self.traits)
        yield from super().cautions()
        if self.disperses and self.landscape and self.energy == "free":
            yield (
                "under `energy: free`, species that feed themselves spread over the whole landscape and pile "
                "up. Set `energy: conserved`"
            )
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
        if (given := self.descent.model_fields_set) and "share" not in given and not self.has_descent:
            yield "descent has no effect without a `share`"
        shares = {(hole.canopy, hole.pasture) for hole in (usual_hole, *(s.watering_hole for s in stages))}
        if self.energy == "free" and len(shares) > 1:
            yield "watering_hole.canopy and watering_hole.pasture have no effect without `energy: conserved`"
