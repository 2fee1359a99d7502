"""The settings of one run, and what follows from them together."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

import numpy as np

from evosim.compiled.casts import Array
from evosim.config.kinds import Number, Text, Whole
from evosim.config.schema import Conflict, KeyPath, memoised, setting
from evosim.ecology.measures import measure_settings
from evosim.ecology.settings import EcologicalSettings
from evosim.environment.changes import MOST_ROUNDS
from evosim.foodweb.columns import SUMMARY, TABLES
from evosim.foodweb.settings.changes import FoodWebChange
from evosim.foodweb.settings.sections import (
    CARNIVORE_RARITY,
    Climate,
    DispersalSettings,
    EvolutionSettings,
    GrazingSettings,
    Landscape,
    OwnSpecies,
    PlantSettings,
    PredationSettings,
    RecordSettings,
    SpeciesSettings,
    Temperature,
)

MeasureSettings: Any = measure_settings(TABLES, __name__)


class FoodWebSettings(EcologicalSettings):
    """The settings of one run, as in `run.settings`. Its public attributes are the keys of a config."""

    TABLES: ClassVar = TABLES
    SUMMARY: ClassVar = SUMMARY
    SECTIONS_WITH_SERIES: ClassVar = ("climate", "plants")

    rounds: Annotated[int, Whole(1, MOST_ROUNDS)] = setting(
        300, "The length of a run. With a measured series or a map in time it defaults to what that covers"
    )
    rounds_per_year: Annotated[int, Whole(1, 10**4)] = setting(
        1, "The temperature holds for a round, and the tables have a row for each"
    )
    spin_up: Annotated[int, Whole(0, 10**6)] = setting(
        200, "Years played before round 0, which aren't recorded"
    )
    steps: Annotated[int, Whole(1, 10**4)] = setting(
        4, "The fewest numerical steps a year; fast rates take more"
    )
    area: Annotated[float, Number(1e-9, 1e12)] | None = setting(
        100.0, "A, the km² of a patch, times its habitat. A map's coordinates set its default"
    )
    temperature: Temperature = setting(
        15.0,
        "The baseline in °C, on which the pool's optima are centred. "
        "With `landscape.climate` or `climate.series` it defaults to 0",
    )
    climate: Climate = setting(Climate(), "What is added to the baseline, in °C")
    plants: PlantSettings = setting(PlantSettings(), "The herbivores' food")
    species: SpeciesSettings = setting(SpeciesSettings(), "The pool of random species, and the rates of all")
    grazing: GrazingSettings = setting(GrazingSettings(), "How herbivores eat")
    predation: PredationSettings = setting(PredationSettings(), "How carnivores eat")
    evolution: EvolutionSettings = setting(EvolutionSettings(), "Thermal optima that follow the temperature")
    landscape: Landscape | None = setting(None, "A grid of patches, with its gradient and maps in °C")
    dispersal: DispersalSettings = setting(DispersalSettings(), "How individuals move across a landscape")
    introductions: tuple[OwnSpecies, ...] = setting((), "Species of your own")
    changes: tuple[FoodWebChange, ...] = setting(
        (), "Settings that change during the run, and species to remove"
    )
    measures: dict[Annotated[str, Text(60)], MeasureSettings] = setting({}, "Your own columns of the summary")
    record: RecordSettings = setting(RecordSettings(), "What is kept; never changes the course of a run")

    def implied_defaults(self) -> dict[KeyPath, Any]:
        implied = super().implied_defaults()
        if self.has_measured_climate:
            implied["climate", "sd"] = 0.0
        if self.climate.series or (self.landscape and self.landscape.climate):
            implied["temperature",] = 0.0
        if self.mapped and self.mapped.areas is not None:
            implied["area",] = None
        if self.landscape:
            implied["species", "immigration"] = 0.0
        return implied

    @property
    def first_round(self) -> int:
        return -self.spin_up * self.rounds_per_year

    @property
    def species_ever(self) -> int:
        return self.species.pool + len(self.designs)

    @property
    def disperses(self) -> bool:
        return any(stage.dispersal.rate for stage in self.stages) or any(
            one.dispersal for one in self.designs
        )

    @property
    def is_open(self) -> bool:
        """Whether any species can immigrate after the spin-up."""
        pools = (self.schedule.at(now).species for now in (1, *self.schedule.turning_points(self.rounds)))
        reached = any(one.pool and one.immigration and one.immigration_cap and one.density for one in pools)
        return reached or any(design.immigration for design in self.designs)

    @property
    @memoised
    def areas(self) -> Array:
        """Each patch's km²."""
        own: Any = self.landscape.areas if self.landscape and self.area is None else self.area
        areas = self.terrain.habitat * own
        return areas[~np.isnan(areas)]

    @property
    def mean_area(self) -> float:
        """Of a patch, in km²."""
        return float(self.areas.mean())

    @property
    @memoised
    def starting_temperatures(self) -> Array:
        """Each patch's. Scenarios that differ in the rest of the climate share them, and so their species."""
        shifts = self.terrain.shift
        series = self.climate.series.shifts[0] if self.climate.series else 0.0
        return self.temperature + series + shifts[~np.isnan(shifts)]

    @property
    def optima(self) -> tuple[float, float]:
        """The pool's range."""
        margin, start = self.species.optimum_margin, self.starting_temperatures
        return float(start.min() - margin), float(start.max() + margin)

    def own_conflicts(self, since: int) -> Iterator[Conflict]:
        if self.area is None and not (self.landscape and self.landscape.areas is not None):
            yield Conflict(("area",), "needs a number, since no map's coordinates give the cells' areas")
        if -self.first_round > MOST_ROUNDS:
            message = f"takes {-self.first_round:,} rounds. Allowed: {MOST_ROUNDS:,}"
            yield Conflict(("spin_up", "rounds_per_year"), message)
        if self.climate.noise.autocorrelation < 0 and self.rounds_per_year > 1:
            message = "is for a year, so with several rounds a year it can't be below 0"
            yield Conflict(("climate.noise.autocorrelation", "rounds_per_year"), message)

    def cautions(self) -> Iterator[str]:
        yield from super().cautions()
        changed = ("species", "immigration") in self.schedule.moves
        given = changed or "immigration" in self.species.model_fields_set
        if given and self.species.pool and (share := max(stage.capped_share for stage in self.stages)) > 0.5:
            yield (
                f"species.immigration_cap cuts species.immigration for about {share:.0%} of the species. "
                "Raise the cap if they should all come at that rate"
            )

    @property
    def capped_share(self) -> float:
        """Of the pool, the species whose immigration to a patch of the mean size is cut by the cap."""
        species = self.species
        masses = np.geomspace(species.mass.ends[0], species.mass.ends[1], 101)
        most = species.immigration_cap * species.density * self.mean_area * masses**-0.75
        cut = [np.mean(most * rarity < species.immigration) for rarity in (1, CARNIVORE_RARITY)]
        return float(np.dot(cut, [1 - species.carnivore_share, species.carnivore_share]))
