"""The sections of the settings: the climate, the plants, the species and their rates, and what is kept."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import create_model, field_validator

from evosim.config.kinds import Chance, Choice, Number, Whole
from evosim.config.schema import REQUIRED, Conflict, Settings, setting
from evosim.ecology import settings as shared
from evosim.ecology.own_species import Design, Round, SpeciesFile
from evosim.environment.climate_settings import ClimateSettings, NoiseSettings, Shift, Spread
from evosim.environment.landscape import LandscapeSettings, MapSettings
from evosim.environment.series import SeriesSettings
from evosim.foodweb.columns import TABLES
from evosim.inputs.map_times import whole_years

Mass = Annotated[float, Number(1e-6, 1e5)]
Temperature = Annotated[float, Number(-100, 100)]
Breadth = Annotated[float, Number(0.01, 1e6)]
Rate = Annotated[float, Number(0, 1e4)]
Crowding = Annotated[float, Number(0, 1e4)]
Immigration = Annotated[float, Number(0, 1e9)]
Moves = Annotated[float, Number(0, 100)]
YearlyNoise = Annotated[float, Number(0, 3)]
Intake = Annotated[float, Number(1e-9, 1e6)]
HalfSaturation = Annotated[float, Number(1e-6, 1e12)]
#: A carnivore starts with so much of a herbivore's density.
CARNIVORE_RARITY = 0.01


class _Masses(Settings):
    @property
    def ends(self) -> tuple[float, float]:
        return self.__dict__["from"], self.__dict__["to"]

    def conflicts(self) -> Iterator[Conflict]:
        if self.ends[0] > self.ends[1]:
            yield Conflict(("from", "to"), "is {:g}, which is more than `to`, {:g}".format(*self.ends))


def _masses(name: str, lightest: float, heaviest: float) -> Any:
    """`from` can't be written as a name in a class."""
    ends: Any = {
        "from": (Mass, setting(lightest, "The smallest body mass, in kg")),
        "to": (Mass, setting(heaviest, "The largest body mass, in kg")),
    }
    return create_model(name, __base__=_Masses, __module__=__name__, **ends)


PoolMasses: Any = _masses("PoolMasses", 0.01, 1000.0)
RemovedMasses: Any = _masses("RemovedMasses", 1e-6, 1e5)


class Noise(NoiseSettings):
    autocorrelation: Annotated[float, Number(-1, 1)] = setting(
        0.0, "Its correlation from one year to the next: 0 is white noise, and 0.9 gives long spells"
    )


class Climate(ClimateSettings):
    amplitude: ClassVar[float] = 0.0  # type: ignore[misc]

    sd: Spread = setting(
        1.0, "The cycle's standard deviation in °C. With a `series` or a map in time it defaults to 0"
    )
    period: Annotated[float, Number(1e-3, 1e9)] = setting(100.0, "P, the years after which the cycle repeats")
    mean: Shift = setting(0.0, "The °C added to every round")
    trend: Shift = setting(0.0, "The °C added for every year since round 0")
    noise: Noise = setting(Noise(), "Gaussian noise in °C, added to every round")

    def superseded(self) -> Mapping[str, str]:
        return {}


class Landscape(LandscapeSettings):
    ranges: ClassVar = LandscapeSettings.ranges | {"climate": (-90, 60)}

    climate: MapSettings | None = setting(None, "A map of °C from −90 to 60, which may change in time")

    def conflicts(self) -> Iterator[Conflict]:
        yield from super().conflicts()
        if self.times is not None and not whole_years(self.times):
            yield Conflict(("climate",), "has a time axis that covers no whole calendar year")

    def cautions(self) -> Iterator[str]:
        yield from super().cautions()
        if (times := self.times) is not None:
            for year in sorted({int(times[0]), int(times[-2])} - {*whole_years(times)}):
                yield f"landscape.climate has only a part of {year}, which is left out"


class PlantSeries(SeriesSettings):
    key: ClassVar[str] = "plants.series"
    limits: ClassVar[tuple[float, float]] = (0, 1000)
    effect: ClassVar[str] = "multiply the capacity by {:g}"


class PlantSettings(Settings):
    capacity: Annotated[float, Number(0, 1e15)] = setting(
        200_000.0, "K, the kg/km² that ungrazed plants reach"
    )
    regrowth: Rate = setting(1.0, "ρ, the yearly rate at which plants grow back towards their capacity")
    per_degree: Annotated[float, Number(-1, 1)] = setting(
        0.0, "K is multiplied by exp(this × the °C above the patches' mean starting temperature)"
    )
    noise: YearlyNoise = setting(0.0, "The spread of a yearly lognormal factor on K, the same in all patches")
    series: PlantSeries | None = setting(None, "A measured factor on K, such as rain over its mean")


class OwnSpecies(Design):
    round: Round = setting(0, "The round in which it arrives; 0 means from the start of the spin-up")
    mass: Mass = setting(REQUIRED, "The mass of an individual, in kg")
    optimum: Temperature | None = setting(
        None, "Its thermal optimum in °C; by default the patches' mean starting temperature"
    )
    breadth: Breadth | None = setting(None, "Its own thermal niche breadth, in °C")
    defence: Chance = setting(0.0, "The strength of its defence, from 0 to 1")
    birth: Rate | None = setting(None, "Its own highest yearly birth rate, which isn't scaled by its mass")
    death: Rate | None = setting(None, "Its own lowest yearly death rate, which isn't scaled by its mass")
    crowding: Crowding | None = setting(None, "Its own `species.crowding`, in km²")
    dispersal: Moves | None = setting(None, "Its own `dispersal.rate`")
    immigration: Immigration = setting(0.0, "Individuals a year that reach each patch, from its `round` on")
    population: Annotated[int, Whole(0, 10**15)] | None = setting(
        None, "Its individuals in each patch that it comes to; by default set by `species.density`"
    )


class SpeciesSettings(SpeciesFile):
    design: ClassVar = OwnSpecies

    pool: Annotated[int, Whole(0, 10**6)] = setting(2000, "The number of random species")
    carnivore_share: Chance = setting(0.2, "The chance that a random species is a carnivore")
    mass: PoolMasses = setting(PoolMasses(), "Their masses, which are even in the logarithm")
    optimum_margin: Spread = setting(
        6.0, "How many °C the species' thermal optima reach beyond the starting temperatures"
    )
    breadth: Breadth = setting(3.0, "σ, the width of a thermal niche in °C")
    birth: Rate = setting(2.0, "The highest birth rate a year at 1 kg. It goes as mass^−¼")
    death: Rate = setting(0.5, "The lowest death rate a year at 1 kg. It goes as mass^−¼")
    crowding: Crowding = setting(
        0.01, "γ, in km²: how much a species' density raises its death rate. At 0, one herbivore wins"
    )
    noise: YearlyNoise = setting(0.2, "The spread of each species' own yearly lognormal factor on its births")
    immigration: Immigration = setting(
        0.1,
        "Individuals a year that reach each patch, for each random species. On a landscape it defaults to 0",
    )
    immigration_cap: Annotated[float, Number(0, 1e12)] = setting(
        0.001, "Limits a species' yearly immigrants to this share of its unrounded starting number"
    )
    density: Annotated[float, Number(0, 1e9)] = setting(
        10.0, "A species starts with this × mass^−¾ a km², and a carnivore with a hundredth of that"
    )


class GrazingSettings(Settings):
    intake: Intake = setting(
        20.0, "The most kg of plants that a 1 kg herbivore eats in a year. It goes as mass^¾"
    )
    half_saturation: HalfSaturation = setting(
        50_000.0, "H, the kg/km² of plants at which a herbivore eats half of its greatest intake"
    )


class PredationSettings(Settings):
    intake: Intake = setting(
        50.0, "The most kg of prey that a 1 kg carnivore eats in a year. It goes as mass^¾"
    )
    half_saturation: HalfSaturation = setting(
        2000.0, "H, the kg/km² of prey at which a carnivore eats half of its greatest intake"
    )
    prey_ratio: Annotated[float, Number(1e-6, 1e6)] = setting(
        0.5, "The favourite prey's mass, divided by the hunter's"
    )
    width: Annotated[float, Number(0.01, 100)] = setting(
        0.5, "The spread of prey masses around the favourite, in powers of ten"
    )
    defence_pass: Chance = setting(0.1, "How open to attack a fully defended species is")
    defence_cost: Chance = setting(0.3, "The share of its births that full defence costs")
    intraguild: Chance = setting(0.0, "How open carnivores are to attack, by their own species too")


class EvolutionSettings(Settings):
    variance: Annotated[float, Number(0, 1e4)] = setting(
        0.0, "V, the heritable variance of the optimum within a population, in °C². It widens the niche too"
    )


class DispersalSettings(Settings):
    rate: Moves = setting(0.0, "The moves to a neighbouring patch that an individual makes in a year")


_USUAL_TABLES = tuple(name for name, table in TABLES.items() if not table.on_request)


class RecordSettings(shared.RecordSettings):
    tables: tuple[Annotated[str, Choice((*TABLES, "all"), "table")], ...] = setting(
        _USUAL_TABLES,
        "What an experiment stores beside the summary: some of these, `all` or `[]`. `abundances` and "
        "`colonies` are kept only if they are named",
    )
    established: Annotated[int, Whole(1, 10**15)] = setting(
        10, "The individuals, over all patches, that make a species established"
    )

    @field_validator("tables")
    @classmethod
    def _in_one_order(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        """So that the same choice, however it is written, is the same experiment."""
        return tuple(name for name in TABLES if name in names or ("all" in names and name in _USUAL_TABLES))
