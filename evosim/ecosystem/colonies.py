"""Where a landscape's colonies lie in memory: each patch has a stretch of one set of arrays."""

from __future__ import annotations

import numpy as np

from evosim.ecosystem.forecast import typical_seats
from evosim.ecosystem.kernel import draws
from evosim.ecosystem.kernel.jit import unchecked
from evosim.ecosystem.kernel.land.colonies import copy_stretches
from evosim.ecosystem.kernel.land.state import AGENDA, EDGES, NOWHERE, PATCH, Land
from evosim.ecosystem.kernel.state import Array, Community
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.world import make_community

#: A patch that outgrows its stretch gets this much more than it needs.
_HEADROOM, _SPARE_SEATS = 1.2, 4
#: Left after the last stretch, for those that move. When it is used up, all are laid out afresh.
_RESERVE = 0.25
_MOST_AHEAD = 5e6


class Colonies:
    def __init__(self, settings: EcosystemSettings, keys: Array) -> None:
        assert settings.landscape is not None
        shift, habitat, count = settings.landscape.terrain
        cells, patches = np.flatnonzero(habitat > 0), np.zeros(count, PATCH)
        patches["row"], patches["column"] = np.unravel_index(cells, habitat.shape)
        patches["shift"], patches["habitat"] = shift.flat[cells], habitat.flat[cells]
        # Draws go by cell, so that scenarios with other maps stay paired. A lone patch has the run's own.
        patches["salt"] = draws.split_mix(keys[draws.PATCHES], cells) if count > 1 else 0
        patches["loss_rank"][np.argsort(draws.split_mix(keys[draws.LOSS], cells))] = np.arange(count)
        grid = np.full(habitat.shape, NOWHERE, np.int32)
        grid.flat[cells] = np.arange(count)
        agenda = np.zeros(1, AGENDA)
        agenda["edges"] = EDGES.index(settings.landscape.edges)
        designs = sorted(settings.designs, key=lambda entry: entry.round)
        sites = np.array([grid[entry.patch] if entry.patch else NOWHERE for entry in designs], np.int64)
        slots, forwards, incoming = (np.zeros(1, np.uint32) for _ in range(3))
        self.land = Land(agenda, grid, patches, make_community(settings, 1), slots, forwards, incoming, sites)
        self._end = 0
        # Laying out afresh is slow, so start with room for the community that is likely to form.
        self.make_room(np.full(count, int(min(typical_seats(settings), _MOST_AHEAD) / count)))

    def make_room(self, seats: Array) -> None:
        """For this many colonies in each patch."""
        land, patches = self.land, self.land.patches
        if not len(moving := np.flatnonzero(seats > patches["capacity"])):
            return
        capacities = (seats[moving] * _HEADROOM).astype(np.int64) + _SPARE_SEATS
        patches["capacity"][moving], size = capacities, 0
        if self._end + capacities.sum() > len(land.slots):
            roomy = (seats * _HEADROOM).astype(np.int64) + _SPARE_SEATS
            patches["capacity"] = capacities = np.maximum(patches["capacity"], roomy)
            moving, self._end, size = np.arange(len(patches)), 0, int(capacities.sum() * (1 + _RESERVE))
        starts = self._end + capacities.cumsum() - capacities
        moves = np.stack([patches["start"][moving], starts, patches["living"][moving]], axis=1)
        patches["start"][moving], self._end = starts, self._end + int(capacities.sum())
        arrays = [land.slots, *land.colonies]
        # One at a time, so that the old and new arrays never all exist together.
        self.land = land = land._replace(slots=None, colonies=None)  # type: ignore[arg-type]
        for number in range(len(arrays)):
            if len(old := arrays[number]):
                arrays[number] = np.zeros(size, old.dtype) if size else old
                unchecked(copy_stretches)(
                    old.view(np.uint8), arrays[number].view(np.uint8), old.itemsize, moves
                )
        self.land = land._replace(slots=arrays[0], colonies=Community(*arrays[1:]))

    def listed(self) -> tuple[Array, Array]:
        """Between rounds, every colony's place and its species' slot, patch by patch."""
        land, living = self.land, self.land.patches["living"]
        places = np.arange(living.sum()) + (land.patches["start"] - living.cumsum() + living).repeat(living)
        slots, settled = land.slots[places], land.agenda[0]["settled"]
        moved = slots >= settled
        slots[moved] = land.forwards[slots[moved] - settled]
        return places, slots


def with_length(array: Array, length: int) -> Array:
    """Working space of at least this length. Its pages cost nothing until they are used."""
    return array if len(array) >= length else np.zeros((length + length // 4, *array.shape[1:]), array.dtype)
