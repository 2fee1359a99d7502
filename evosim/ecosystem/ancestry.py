"""Under descent: the largest lineages and the commonest trait combinations, counted now and then."""

from __future__ import annotations

import math
from collections.abc import Collection

import numpy as np

from evosim.ecosystem.kernel.genes import ALL_TRAITS, CARNIVORE
from evosim.ecosystem.kernel.state import Array, Community
from evosim.ecosystem.settings import EcosystemSettings

SURVEYS = 100
LARGEST_KEPT = 50


class Ancestry:
    """Each table is a list of arrays whose rows are round, group, species and population."""

    def __init__(self, settings: EcosystemSettings, tables: Collection[str]) -> None:
        self.rows: dict[str, list[Array]] = {
            name: [] for name in ("lineages", "combinations") if name in tables
        }
        stride = settings.record.every * math.ceil(settings.rounds / settings.record.every / SURVEYS)
        self.rounds = [*range(0, settings.rounds, stride), settings.rounds] if self.rows else []

    def survey(self, now: int, community: Community, living: int) -> None:
        for name, rows in self.rows.items():
            keys = (
                community.lineage[:living]
                if name == "lineages"
                else community.genes[:living] & (ALL_TRAITS | CARNIVORE)
            )
            groups, members, species = np.unique(keys, return_inverse=True, return_counts=True)
            population = np.bincount(members, community.population[:living], len(groups)).astype(np.int64)
            largest = np.argsort(-population, kind="stable")[:LARGEST_KEPT]
            rows.append(np.stack([np.full_like(species, now), groups, species, population])[:, largest])
