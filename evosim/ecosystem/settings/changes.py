"""What can be changed during a run of the ecosystem, and what the changes must keep to."""

from collections.abc import Iterator
from typing import Annotated, Any

from evosim.config.kinds import Chance, Name, Whole
from evosim.config.layers import KeyPath, dotted
from evosim.config.schema import Conflict, Settings, setting
from evosim.ecology.own_species import Diet
from evosim.ecosystem.settings.sections import (
    MOST_LIVING_SPECIES,
    DescentSettings,
    DispersalSettings,
    ExposureSettings,
    PredationSettings,
    SpeciesSettings,
    WateringHoleSettings,
)
from evosim.ecosystem.settings.traits import TraitName, TraitSettings, pools_too_small
from evosim.environment.changes import MOST_ROUNDS, Change, changeable
from evosim.environment.climate_settings import ClimateSettings, NoiseSettings, Spread
from evosim.environment.landscape import LandscapeSettings

_ARRIVALS = ("arrivals", "carnivore_share", "body_size_weights", "traits", "excluded_traits")
_NUMBERS = [key for key in TraitSettings.model_fields if key not in ("diet", "countered_by")]
NewNumbers = changeable(TraitSettings, _NUMBERS)
NewValues = changeable(
    Settings,
    species=changeable(SpeciesSettings, [*_ARRIVALS, "disabled_traits"]),
    watering_hole=changeable(WateringHoleSettings),
    climate=changeable(
        ClimateSettings, ["mean", "amplitude"], sd=Spread, noise=changeable(NoiseSettings, ["sd"])
    ),
    exposure=changeable(ExposureSettings),
    predation=changeable(PredationSettings),
    descent=changeable(DescentSettings),
    landscape=changeable(LandscapeSettings, ["loss"]),
    dispersal=changeable(DispersalSettings),
    traits=dict[TraitName, NewNumbers],  # type: ignore[valid-type]
)


class Removal(Settings):
    diet: Diet | None = setting(None, "Only species of this diet")
    body_size: Annotated[int, Whole(1, 6)] | None = setting(None, "Only species of this size")
    trait: TraitName | None = setting(None, "Only species with this trait, even if it is disabled")
    name: Name | None = setting(None, "Only the species introduced under this name")
    share: Chance = setting(1.0, "The chance that each matching species is removed")


class EcosystemChange(Change):
    set: NewValues = setting(NewValues(), "Settings with their new values")  # type: ignore[valid-type]
    remove: Removal | None = setting(None, "The species to remove: those that match all of its keys")


def conflicts_of_changes(settings: Any, since: int) -> Iterator[Conflict]:
    schedule = settings.schedule
    for index, change in enumerate(settings.changes):
        if change.round < since:
            continue
        key = f"changes.{index}"
        if (
            (removal := change.remove)
            and removal.diet
            and removal.trait
            and removal.trait not in settings.trait_table.of_diet(removal.diet)
        ):
            message = f"no {removal.diet} has {removal.trait}, so nothing would be removed"
            yield Conflict((f"{key}.remove.trait", f"{key}.remove.diet"), message)
        if ("climate", "amplitude") in change.values and schedule.at(change.round).climate.sd is not None:
            message = "has no effect once climate.sd is set. Change climate.sd instead"
            yield Conflict((f"{key}.set.climate.amplitude", "climate.sd"), message)


def limits_broken_by_changes(settings: Any, since: int) -> Iterator[Conflict]:
    """Those of the first round that breaks any."""
    schedule = settings.schedule
    for now in (now for now in schedule.turning_points(MOST_ROUNDS) if now >= since):
        stage, moves = schedule.at(now), schedule.in_force(now)
        broken: list[tuple[list[KeyPath], str]] = [
            ([(section, key) for key in conflict.keys], conflict.message)
            for section in ("species", "watering_hole")
            for conflict in getattr(stage, section).conflicts()
        ]
        broken += [([tuple(key.split(".")) for key in c.keys], c.message) for c in pools_too_small(stage)]
        if stage.arriving_species > MOST_LIVING_SPECIES:
            message = f"{stage.arriving_species:,} species would arrive. Allowed: {MOST_LIVING_SPECIES:,}"
            broken.append(([("species", "arrivals")], message))
        for paths, message in broken:
            if moved := [path for path in paths if path in moves]:
                path = max(moved, key=lambda path: moves[path].round)
                key = f"changes.{moves[path].change}.set.{dotted(path)}"
                yield Conflict((key,), f"by round {now}, {message}")
        if broken:
            return
