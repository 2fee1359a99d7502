"""Settings as a config that stands without their files."""

from __future__ import annotations

from typing import Any

import numpy as np

from evosim.config.schema import label, to_plain
from evosim.ecosystem.settings import EcosystemSettings


def without_species_file(settings: EcosystemSettings) -> EcosystemSettings:
    species = settings.species.model_copy(update={"file": None})
    return settings.model_copy(update={"species": species, "introductions": settings.designs})


def as_config(settings: EcosystemSettings, *, defaults: bool = False) -> dict[str, Any]:
    """A plain mapping, with the settings that are at their defaults only if `defaults` is true."""
    settings = without_species_file(settings)
    config: dict[str, Any] = {"rounds": settings.rounds} | to_plain(settings, label, defaults=defaults)
    for change, plain in zip(settings.changes, config.get("changes", ()), strict=True):
        if change.remove:
            # A removal with no key at all would be read as none.
            plain["remove"]["share"] = change.remove.share
    if series := settings.climate.series:
        scaling = {key: getattr(series, key) for key in ("scale", "offset", "rounds_per_row")}
        config["climate"]["amplitude"] = settings.climate.amplitude
        config["climate"]["series"] = {"values": series.read().values.tolist(), "missing": [], **scaling}
    for name, given in settings.landscape.maps.items() if settings.landscape else ():
        config["landscape"][name] = np.where(np.isnan(given.values), None, given.values).tolist()  # type: ignore[call-overload]
    if settings.climate.sd is not None:
        config["climate"].pop("amplitude", None)
    return config
