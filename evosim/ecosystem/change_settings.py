"""The settings for changes during a run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

from evosim.config.kinds import Choice, Text, Whole
from evosim.config.layers import KeyPath, dotted
from evosim.config.partial import Partial, partial_of
from evosim.config.schema import REQUIRED, Conflict, Settings, remembered, setting
from evosim.ecosystem.climate_settings import ClimateSettings, NoiseSettings, Spread
from evosim.ecosystem.extension_settings import Chance, DescentSettings
from evosim.ecosystem.landscape_settings import DispersalSettings, LandscapeSettings
from evosim.ecosystem.rule_settings import (
    ExposureSettings,
    PredationSettings,
    SpeciesSettings,
    WateringHoleSettings,
)
from evosim.ecosystem.trait_settings import TraitName, TraitSettings
from evosim.ecosystem.traits import DIETS


class Midway(Partial):
    refusal: ClassVar[str] = "{!r} can't be changed during a run"


_ARRIVALS = ("arrivals", "carnivore_share", "body_size_weights", "traits", "excluded_traits")
NewSpecies = partial_of(Midway, "NewSpecies", SpeciesSettings, [*_ARRIVALS, "disabled_traits"])
NewHole = partial_of(Midway, "NewHole", WateringHoleSettings)
NewNoise = partial_of(Midway, "NewNoise", NoiseSettings, ["sd"])
NewClimate = partial_of(
    Midway, "NewClimate", ClimateSettings, ["mean", "amplitude"], sd=Spread, noise=NewNoise
)
NewExposure = partial_of(Midway, "NewExposure", ExposureSettings)
NewPredation = partial_of(Midway, "NewPredation", PredationSettings)
NewDescent = partial_of(Midway, "NewDescent", DescentSettings)
_NUMBERS = [key for key in TraitSettings.model_fields if key not in ("diet", "countered_by")]
NewNumbers: Any = partial_of(Midway, "NewNumbers", TraitSettings, _NUMBERS)
NewLandscape = partial_of(Midway, "NewLandscape", LandscapeSettings, ["loss"])
NewDispersal = partial_of(Midway, "NewDispersal", DispersalSettings)
NewValues = partial_of(
    Midway,
    "NewValues",
    Midway,
    species=NewSpecies,
    watering_hole=NewHole,
    climate=NewClimate,
    exposure=NewExposure,
    predation=NewPredation,
    descent=NewDescent,
    landscape=NewLandscape,
    dispersal=NewDispersal,
    traits=dict[TraitName, NewNumbers],
)


class Removal(Settings):
    diet: Annotated[str, Choice(DIETS, "diet")] | None = setting(None, "Only species of this diet")
    body_size: Annotated[int, Whole(1, 6)] | None = setting(None, "Only species of this size")
    trait: TraitName | None = setting(None, "Only species with this trait, even if it is disabled")
    name: Annotated[str, Text()] | None = setting(None, "Only the species introduced under this name")
    share: Chance = setting(1.0, "The chance that each matching species is removed")


class Change(Settings):
    round: Annotated[int, Whole(1, 10**7)] = setting(REQUIRED, "It happens before this round's arrivals")
    set: NewValues = setting(NewValues(), "Settings with their new values")  # type: ignore[valid-type]
    over: Annotated[int, Whole(1, 10**7)] = setting(1, "The rounds over which numbers move, in equal steps")
    remove: Removal | None = setting(None, "The species to remove: those that match all of its keys")

    @property
    @remembered
    def values(self) -> dict[KeyPath, Any]:
        return dict(Partial.written(self.set))

    def conflicts(self) -> Iterator[Conflict]:
        if not self.values and self.remove is None:
            message = "is missing. A change needs `set` or `remove`; `remove: {share: 1}` takes every species"
            yield Conflict(("set", "remove"), message)
        elif self.over > 1 and not self.values:
            yield Conflict(("over", "set"), "ramps what `set` gives, and a removal happens at once")
        for path, value in self.values.items():
            if self.over > 1 and not isinstance(value, int | float):
                message = "is not a number, so it can't be ramped. Give it a change without `over`"
                yield Conflict((f"set.{dotted(path)}", "over"), message)
