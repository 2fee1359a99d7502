"""What a landscape asks of the other settings."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from evosim.config.schema import Conflict
from evosim.ecosystem.extension_settings import Introduction
from evosim.ecosystem.landscape_settings import LandscapeSettings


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
