"""Single species' populations, found by playing a run again a round at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evosim.config.errors import ConfigError
from evosim.config.kinds import Whole
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.simulation import Simulation


def follow(
    settings: EcosystemSettings, seed: int, replicate: int, ids: Sequence[Any]
) -> dict[str, NDArray[Any]]:
    """A row for each round from a species' arrival to its death, where its population is 0."""
    if len(ids) and not settings.species_ever:
        raise ConfigError("this run has no species to follow")
    known = Whole(0, settings.species_ever - 1)
    waiting = np.unique([known.argument("species id", id_) for id_ in ids]).astype(np.int64)
    simulation = Simulation(settings, seed, replicate)
    rows = [np.zeros((3, 0), np.int64)]
    for now in range(settings.rounds + 1):
        if not len(waiting):
            break
        simulation.play_to(now)
        community, living = simulation.world.community, simulation.living
        arrived = waiting[waiting < simulation.world.clock[0]["next_id"]]
        members = np.flatnonzero(np.isin(community.id[:living], arrived))
        populations = np.zeros_like(arrived)
        populations[np.searchsorted(arrived, community.id[members])] = community.population[members]
        rows.append(np.stack([np.full_like(arrived, now), arrived, populations]))
        waiting = np.setdiff1d(waiting, arrived[populations == 0], assume_unique=True)
    return dict(zip(("round", "id", "population"), np.hstack(rows), strict=True))
