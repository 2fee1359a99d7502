"""What can be changed during a run of the food web."""

from evosim.config.kinds import Chance, Name
from evosim.config.schema import Settings, setting
from evosim.ecology.own_species import Diet
from evosim.environment.changes import Change, changeable
from evosim.foodweb.settings.sections import (
    Climate,
    DispersalSettings,
    EvolutionSettings,
    GrazingSettings,
    Landscape,
    Noise,
    PlantSettings,
    PredationSettings,
    RemovedMasses,
    SpeciesSettings,
    Temperature,
)

_RATES = ("breadth", "birth", "death", "crowding", "noise", "immigration", "immigration_cap")
NewValues = changeable(
    Settings,
    temperature=Temperature,
    climate=changeable(Climate, ["mean", "sd"], noise=changeable(Noise, ["sd"])),
    plants=changeable(PlantSettings, ["capacity", "regrowth", "per_degree", "noise"]),
    species=changeable(SpeciesSettings, _RATES),
    grazing=changeable(GrazingSettings),
    predation=changeable(PredationSettings),
    evolution=changeable(EvolutionSettings),
    dispersal=changeable(DispersalSettings),
    landscape=changeable(Landscape, ["loss"]),
)


class Removal(Settings):
    diet: Diet | None = setting(None, "Only species of this diet")
    name: Name | None = setting(None, "Only your own species of this name")
    mass: RemovedMasses | None = setting(None, "Only species of these masses")
    share: Chance = setting(1.0, "The chance that each matching species is removed, and comes no more")


class FoodWebChange(Change):
    set: NewValues = setting(NewValues(), "Settings with their new values")  # type: ignore[valid-type]
    remove: Removal | None = setting(None, "The species to remove: those that match all of its keys")
