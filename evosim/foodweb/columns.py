"""The columns of the food web's tables and summary."""

from evosim.ecology import columns as shared
from evosim.ecology.columns import DIET, ID, NAME, PLACE, POPULATION, ROUND, SPECIES, Table, real, whole

_DENSITY = "kg/km²"
_PLANTS = {"plants": real("Plant biomass", _DENSITY)}
_BIOMASS = {
    f"{diet}_biomass": real(f"{diet.title()} biomass", _DENSITY) for diet in ("herbivore", "carnivore")
}
_OPTIMUM = {"optimum": real("Its individuals' mean thermal optimum", "°C")}
_ROUNDS = {
    **ROUND,
    "year": real("The time at the round's end", "years"),
    "climate": real("The departure from the baseline temperature, without any patch's own part", "°C"),
    "temperature": real("The mean over the intact patches", "°C"),
    **_PLANTS,
    **SPECIES,
    "established": whole("Species with at least `record.established` individuals", "species"),
    **POPULATION,
    **shared.BY_DIET,
    **_BIOMASS,
    "births": real("The expected number of births in the round", "individuals"),
    "immigrants": whole("Individuals that came from outside or were introduced", "individuals"),
    "predation_share": real("Prey caught, as a share of the expected deaths"),
    "thermal_lag": real("Temperature minus thermal optimum, averaged over individuals", "°C"),
    **shared.DIVERSITY,
    **shared.LOCAL_DIVERSITY,
}
_OPTIMA = {
    **ROUND,
    "felt_temperature": real("The temperature, averaged over individuals", "°C"),
    "mean_optimum": real("Their mean thermal optimum", "°C"),
    "optimum_sd": real("Its standard deviation between populations, weighted by their size", "°C"),
}
_KILLS = {
    "hunter_mass": real("The hunters' size class", "kg"),
    "prey_mass": real("The prey's size class", "kg"),
    "biomass": real("The prey that is eaten in a year", _DENSITY),
}
_PATCHES = {
    **ROUND,
    **PLACE,
    "climate": real("The patch's departure from the baseline temperature", "°C"),
    "temperature": real("The patch's own temperature", "°C"),
    **_PLANTS,
    **SPECIES,
    **POPULATION,
    **shared.CARNIVORES,
    **_BIOMASS,
}
_NAME = {"name": NAME["name"]._replace(needs="")}
_SPECIES = {
    **ID,
    **_NAME,
    **DIET,
    "mass": real("The mass of an individual", "kg"),
    "optimum": real("The thermal optimum of its founders and immigrants", "°C"),
    "defence": real("The strength of its defence, from 0 to 1"),
    "first_population": whole("Its population at round 0", "individuals"),
    "mean_population": real("Its mean population after the burn-in", "individuals"),
    "final_population": whole("Its population at the end", "individuals"),
}

TABLES = {
    "rounds": Table("The whole community in each round", _ROUNDS, "round"),
    "optima": Table("How the thermal optima follow the temperature", _OPTIMA, "round"),
    "kills": Table("Who eats whom by size, at the rates of the run's last moment", _KILLS),
    "introduced": Table(
        "Your own species", ROUND | NAME | SPECIES | POPULATION, "round", ("name",), "designs"
    ),
    "patches": Table("Each intact patch", _PATCHES, "survey", needs="landscape"),
    "species": Table("Every species of the pool, and then your own", _SPECIES),
    "ranges": shared.RANGES,
    "abundances": Table(
        "Each living species", ROUND | ID | NAME | POPULATION | _OPTIMUM, "round", ("id",), on_request=True
    ),
    "colonies": Table(
        "Each species in each patch",
        ROUND | PLACE | ID | NAME | POPULATION | _OPTIMUM,
        "survey",
        on_request=True,
    ),
}

#: The columns of `rounds` whose mean, and whose last value, are in the summary.
AVERAGED = [name for name in _ROUNDS if name not in ("round", "year", "climate")]
FINAL = ("species", "established", "population")
SUMMARY = {
    **{f"mean_{name}": real(f"The mean of `{name}`", *_ROUNDS[name][2:]) for name in AVERAGED},
    **{f"final_{name}": whole(f"The last value of `{name}`", _ROUNDS[name].unit) for name in FINAL},
    "population_cv": real("The standard deviation of `population` over its mean"),
    "climate_mean": real("The mean of `climate`", "°C"),
    "climate_sd": real("The standard deviation of `climate`", "°C"),
    **shared.COLLAPSE_ROUND,
    "lost_share": real("Of the species established at round 0, the share with no individual at the end"),
    "species_drift": real(
        "The change in mean `established` from the third quarter to the last, as a share of the mean"
    ),
}
