"""One run's patches: where they lie, the order in which they are lost, and their own weather."""

from typing import Any

import numpy as np

from evosim.compiled import draws
from evosim.compiled.casts import Array
from evosim.environment.climate import Climate
from evosim.environment.landscape import LandscapeSettings

NO_PATCH = -1
_SIDES = ((-1, 0), (1, 0), (0, -1), (0, 1))


class Patches:
    """Its arrays have an entry for each patch, row by row. Without a landscape there is one."""

    def __init__(self, settings: Any, climate: Climate, keys: Array) -> None:
        self.landscape = settings.landscape or LandscapeSettings(rows=1)
        self.climate, self._noise_key, terrain = climate, keys[draws.LOCAL_NOISE], self.landscape.terrain
        #: Draws go by the cell of the map, so that scenarios with other maps stay paired.
        self.cells = np.flatnonzero(terrain.habitat > 0)
        self.rows, self.columns = np.unravel_index(self.cells, terrain.habitat.shape)
        self.habitat = terrain.habitat.flat[self.cells]
        self._shifts = self.landscape.shifts(settings.rounds_per_year)
        #: [row, column]: the patch.
        self.grid = np.full(terrain.habitat.shape, NO_PATCH, np.int32)
        self.grid.flat[self.cells] = np.arange(terrain.patches)
        #: With so many patches lost, those below that rank are gone.
        self.loss_rank = np.argsort(np.argsort(draws.split_mix(keys[draws.LOSS], self.cells)))
        #: Each patch's own AR(1) process, if it has one.
        self.noise = np.zeros(terrain.patches if self.landscape.synchrony < 1 < terrain.patches else 0)

    def shift_at(self, rounds: Any) -> Array:
        """What the map adds to each patch in one round, or in each of several. A spin-up has round 0's."""
        return self._shifts.take(rounds, axis=0, mode="clip")

    def neighbours(self) -> Array:
        """[patch, side]: the patch where a step up, down, left or right ends, or NO_PATCH."""
        edges = self.landscape.edges
        if edges == "open":
            around = np.pad(self.grid, 1, constant_values=NO_PATCH)
        else:
            around = np.pad(self.grid, 1, "wrap" if edges == "wrapped" else "edge")
        return np.stack(
            [around[self.rows + 1 + down, self.columns + 1 + right] for down, right in _SIDES], axis=1
        )

    def local_noise(self, now: int, first: bool) -> Array:
        """What turns the shared noise into each patch's. Call it for one round after another."""
        from scipy.special import ndtri

        memory, synchrony = self.climate.memory, self.landscape.synchrony
        fresh = ndtri(draws.uniforms(draws.split_mix(self._noise_key, np.array([now]))[0], self.cells))
        self.noise[:] = fresh if first else memory * self.noise + np.sqrt(1 - memory**2) * fresh
        spread, shared = self.climate.noise(np.array([now]))
        return spread * ((np.sqrt(synchrony) - 1) * shared + np.sqrt(1 - synchrony) * self.noise)
