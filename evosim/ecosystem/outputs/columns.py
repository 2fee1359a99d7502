"""The columns of the ecosystem's tables and summary.

The kernel's ledger has a field for each column of `rounds` and `energy`, to which every patch adds.
"""

from evosim.ecology import columns as shared
from evosim.ecology.columns import (
    DIET,
    ID,
    NAME,
    PLACE,
    POPULATION,
    ROUND,
    SPECIES,
    Column,
    Table,
    real,
    whole,
)

_COUNTS = SPECIES | POPULATION
_SIZE = {"body_size": whole("From 1 to 6")}
_MEAN_SIZE = {"mean_body_size": real("The mean body size of individuals", "size class")}
_TRAITS = {"traits": Column("text", "Their sorted names, joined by +")}
_GROUP = DIET | {"group": Column("text", "`all`, `size_1` to `size_6`, or a trait")}

_ROUNDS = {
    **ROUND,
    "climate": real("The climate, without any patch's own part"),
    "food_supply": whole("The plants that grew", "food"),
    "food_left": whole("The plants left uneaten in the watering hole", "food"),
    **_COUNTS,
    **shared.BY_DIET,
    "arrivals": whole("New species", "species"),
    "arrived_population": whole("The individuals of the new species", "individuals"),
    "extinctions": whole("Species that died out", "species"),
    "births": whole("Births", "individuals"),
    "deaths_predation": whole("Prey caught", "individuals"),
    "deaths_horns": whole("Hunters killed by horned prey", "individuals"),
    "deaths_climate": whole("Deaths by cold or heat", "individuals"),
    "deaths_starvation": whole("Deaths for lack of food", "individuals"),
    "deaths_removed": whole("Removed by a change, or lost with a patch", "individuals", "has_removals"),
    **_MEAN_SIZE,
    **shared.DIVERSITY,
    "colonies": whole("Living colonies: one is a species in one patch", "colonies", "landscape"),
    "colonisations": whole("Colonies that dispersers founded", "colonies", "landscape"),
    "local_extinctions": whole("Colonies that died out", "colonies", "landscape"),
    "dispersers": whole("Individuals that left their colony", "individuals", "landscape"),
    "deaths_dispersal": whole("Dispersers that found no patch or no room", "individuals", "landscape"),
    **shared.LOCAL_DIVERSITY,
}
_ENERGY = {
    **ROUND,
    "stock": whole("All bodies, at their body size each, and all stored food", "food"),
    "arrived": whole("The bodies of the arrivals", "food"),
    "plants": whole("Plants eaten from the hole, canopy and pasture", "food"),
    "meat": whole("Meat eaten from carcasses", "food"),
    "spent": whole("Used up by the living, including upkeep but not the cost of births", "food"),
    "lost": whole(
        "Bodies that no one ate, and food that no one stored, also by removal and dispersal", "food"
    ),
}
_LIFETIMES = {
    **_GROUP,
    "species": whole("The species that ever lived", "species"),
    "alive": whole("The species alive at the end", "species"),
    "mean_rounds_survived": real("The mean age reached", "rounds"),
    "mean_food_eaten": real("The mean food gained in a life", "food"),
    "mean_population": real("Their mean population, over the rounds that they survived", "individuals"),
}
_SURVIVAL = {
    **_GROUP,
    "age": whole("The rounds survived", "rounds"),
    "died": whole("Species that died at this age", "species"),
    "censored": whole("Species of this age that were alive at the end", "species"),
}
_KILLS = {
    "hunter_size": whole("The hunter's body size"),
    "prey_size": whole("The prey's body size"),
    "prey_diet": DIET["diet"],
    "kills": whole("Prey caught", "individuals"),
}
_CATCHES = {
    **ROUND,
    "hunter": whole("The hunter's id"),
    "prey": whole("The prey's id"),
    "kills": _KILLS["kills"],
}
_SPECIES = {
    **ID,
    **NAME,
    **DIET,
    **_SIZE,
    **_TRAITS,
    "arrived": whole("The round in which it arrived"),
    "died": Column("int?", "The round in which it died; missing for the living"),
    "cause": Column("text", "What took its last individuals: a cause of the `deaths_` columns of `rounds`"),
    "rounds_survived": whole("The rounds from 1 on at whose end it was alive", "rounds"),
    "food_eaten": whole("All the food that it gained. Stored food counts when it is eaten", "food"),
    "peak_population": whole("Its largest population, on arrival or after a round", "individuals"),
    "parent": Column("int?", "Its parent's id, if it has one", needs="has_descent"),
    "lineage": Column("int?", "Its first ancestor's id", needs="has_descent"),
}
_PATCHES = (
    ROUND | PLACE | {"climate": real("The patch's own climate")} | _COUNTS | shared.CARNIVORES | _MEAN_SIZE
)

TABLES = {
    "rounds": Table("The whole community in each round", _ROUNDS, "round"),
    "traits": Table(
        "Who has each trait", ROUND | {"trait": Column("text", "Its name")} | _COUNTS, "round", ("trait",)
    ),
    "sizes": Table("Each diet and body size", ROUND | DIET | _SIZE | _COUNTS, "round", ("diet", "body_size")),
    "lifetimes": Table("How each group of species fared", _LIFETIMES),
    "survival": Table("The ages that each group's species reached", _SURVIVAL),
    "kills": Table("Who caught whom in the whole run", _KILLS),
    "introduced": Table(
        "Your own species, without their daughters", ROUND | NAME | _COUNTS, "round", ("name",), "designs"
    ),
    "lineages": Table(
        "The 50 most populous lineages",
        ROUND | {"lineage": whole("The first ancestor's id")} | _COUNTS,
        "survey",
        needs="has_descent",
    ),
    "combinations": Table(
        "The 50 most populous sets of traits", ROUND | DIET | _TRAITS | _COUNTS, "survey", needs="has_descent"
    ),
    "energy": Table("Where the food came from and went", _ENERGY, "round", needs="conserves_energy"),
    "patches": Table("Each intact patch", _PATCHES, "survey", needs="landscape"),
    "occupancy": Table(
        "How many species live in so many patches at the end",
        {"patches": whole("Patches lived in", "patches")} | SPECIES,
        needs="landscape",
    ),
    "abundances": Table(
        "Each living species", ROUND | ID | NAME | POPULATION, "round", ("id",), on_request=True
    ),
    "catches": Table("Which species caught which", _CATCHES, "round", ("hunter", "prey"), on_request=True),
    "colonies": Table(
        "Each species in each patch",
        ROUND | PLACE | ID | {"name": NAME["name"]._replace(needs="")} | POPULATION,
        "survey",
        on_request=True,
    ),
    "species": Table("Every species that ever lived", _SPECIES),
    "ranges": shared.RANGES,
}

_SHARES = {
    name.removeprefix("deaths_") + "_share": real(f"`{name}`, as a share of all deaths", needs=column.needs)
    for name, column in _ROUNDS.items()
    if name.startswith("deaths_")
}
SUMMARY = {
    "mean_species": real("The mean of `species`", "species"),
    "min_species": whole("The lowest value of `species`", "species"),
    "final_species": whole("The last value of `species`", "species"),
    "mean_population": real("The mean of `population`", "individuals"),
    "min_population": whole("The lowest value of `population`", "individuals"),
    "max_population": whole("The highest value of `population`", "individuals"),
    "final_population": whole("The last value of `population`", "individuals"),
    "population_cv": real("The standard deviation of `population`, divided by its mean"),
    "climate_mean": real("The mean of `climate`"),
    "climate_sd": real("The standard deviation of `climate`"),
    "carnivore_fraction": real("The carnivores' share of the population"),
    **_MEAN_SIZE,
    "extinction_rate": real("The share of a round's species that die out in it, not counting removals"),
    **{name: share for name, share in _SHARES.items() if share.needs != "landscape"},
    **shared.COLLAPSE_ROUND,
    "species_drift": real(
        "The change in mean `species` from the third quarter to the last, as a share of the mean"
    ),
    "dispersal_share": _SHARES["dispersal_share"],
    **{f"mean_{name}": column for name, column in shared.LOCAL_DIVERSITY.items()},
}
#: In an experiment where only some scenarios have these, the others have none of what they count.
ZERO_WHERE_ABSENT = frozenset(
    name for name, one in (_ROUNDS | _SHARES).items() if one.needs and name not in shared.LOCAL_DIVERSITY
)
