"""What a landscape asks of the other settings."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from evosim.config.schema import Conflict
from evosim.ecosystem.extension_settings import Introduction
from evosim.ecosystem.kernel.genes import BODY_SIZES
from evosim.ecosystem.landscape_settings import LandscapeSettings
from evosim.inputs.maps import Grid

#: A population grows by two heads in a round at most.
_DEADLY_LOSS = 3


def conflicts_of_patch(design: Introduction, landscape: LandscapeSettings | None) -> Iterator[Conflict]:
    if not design.patch or (landscape and not landscape.terrain.patches):
        return
    if landscape is None:
        message = "needs a `landscape`"
    elif len(design.patch) != 2:
        message = "should be [row, column]"
    elif any(place >= size for place, size in zip(design.patch, landscape.shape, strict=True)):
        message = "is off the map. Allowed: up to [{}, {}]".format(*(size - 1 for size in landscape.shape))
    elif not landscape.terrain.habitat[design.patch] > 0:
        message = "is a cell with no patch"
    else:
        return
    yield Conflict(("patch", "landscape"), message)


def cautions_of_landscape(settings: Any) -> Iterator[str]:
    stages, landscape = settings.stages, settings.landscape
    disperses = any(stage.dispersal.chance for stage in stages)
    if disperses and not landscape:
        yield "dispersal has no effect without a `landscape`"
    if disperses and landscape and settings.energy == "free":
        yield (
            "under `energy: free`, species that feed themselves spread over the whole landscape and pile up. "
            "Set `energy: conserved`"
        )
    if landscape and landscape.synchrony < 1 and not any(stage.climate.noise.sd for stage in stages):
        yield "landscape.synchrony has no effect without `climate.noise`"


def deadly_map(settings: Any) -> Iterator[Conflict]:
    """Only if the map is to blame: a study may well make a mild map deadly with `climate.mean`."""
    if not (settings.landscape and settings.landscape.climate):
        return
    shifts, climate = settings.landscape.terrain.shift, settings.climate
    shifts = shifts[~np.isnan(shifts)]
    start = shifts + climate.mean + (climate.series.shifts[0] if climate.series else 0)
    if all(_least_losses(settings, climates).min() >= _DEADLY_LOSS for climates in (shifts, start)):
        message = (
            f"makes the climate {start.min():g} to {start.max():g} at the start, which is deadly in every "
            "patch. The climate is not in °C: 0 is mild and ±1 is harsh. Set the map's `scale` and `offset`"
        )
        yield Conflict(("landscape.climate",), message)


def _least_losses(settings: Any, climates: Grid) -> Grid:
    """The heads that a round takes from a species of the best size, with the most protective traits."""
    exposure = settings.exposure
    held = max([settings.species.traits, *(len(design.traits) for design in settings.designs)])
    cold, heat = (
        sum(max(0, points) for points in sorted(by_trait.values(), reverse=True)[:held])
        for by_trait in (exposure.cold, exposure.heat)
    )
    harshness = exposure.severity - abs(exposure.size_effect) * (BODY_SIZES - 1) / 2
    return harshness * abs(climates) - exposure.protection * np.where(climates < 0, cold, heat)
