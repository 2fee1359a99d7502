"""A run on a landscape: Python makes room, and calls the kernel's phases on one thread or several."""

import math
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np

from evosim.compiled import draws
from evosim.compiled.casts import Array, Record
from evosim.compiled.fields import allocate
from evosim.compiled.jit import unchecked
from evosim.ecology.simulation import Rows, fill, part_of, prefixed, require
from evosim.ecosystem.engine.arrays import LEDGER, check_limit, make_community, make_ring, with_room
from evosim.ecosystem.engine.forecast import typical_seats
from evosim.ecosystem.engine.simulation import EcosystemRun
from evosim.ecosystem.kernel import state
from evosim.ecosystem.kernel.dispersal import ENTRIES_PER_IMMIGRANT
from evosim.ecosystem.kernel.food import MOST_STORED
from evosim.ecosystem.kernel.landscape import (
    ADD_UP,
    CLOSE,
    COUNT_SEATS,
    LAND,
    NOTE_DEATHS,
    OPEN,
    PHASES,
    PLAY,
    ROUTE,
    copy_stretches,
    play_phases,
)
from evosim.ecosystem.kernel.state import Community, Land, Outlook, Role, Scratch, State, fields_of
from evosim.ecosystem.settings import EcosystemSettings
from evosim.environment.patches import Patches
from evosim.model_base import Request, SavedState

#: Work is counted in colonies. A patch costs this many by itself, and a thread is worth waking for that many.
_PATCH_WORK, THREAD_WORK = 60, 8000
_MOST_LEDGERS = 256
#: A patch that outgrows its stretch of the arrays gets this much more than it needs.
_HEADROOM, _SPARE_SEATS = 1.2, 4
#: Left after the last stretch, for those that move. When it is used up, all are laid out afresh.
_RESERVE = 0.25
_MOST_SEATS_AHEAD = 5e6
_PATCH_COUNTS = ("living", "climate", "population", "carnivore_population", "body_mass")


class Worker:
    """One thread's working space. The first counts in the run's own tallies, and gets the others' lists."""

    def __init__(self, whole: State, land: Land, is_first: bool) -> None:
        tallies, scratch = whole.tallies, allocate(Scratch, state.SCRATCH_LENGTH)
        if not is_first:
            kills, listed = np.zeros_like(tallies.kills), np.zeros_like(tallies.listed)
            tallies = tallies._replace(kills=kills, listed=listed, catches=tallies.catches[:1].copy())
        own = {name: getattr(whole, name).copy() for name in ("rules", "keys", "clock")}
        self.arrays = whole._replace(**own, ring=make_ring(0), scratch=scratch, tallies=tallies)
        self.task, self.lookup = land.task.copy(), land.lookup
        self.departures, self.deaths = land.departures, land.deaths

    def view(self, land: Land) -> Land:
        return Land(*land[:-4], self.task, self.departures, self.deaths, self.lookup)

    def make_room(self, capacities: Array, most_heads: int) -> None:
        """For patches of up to so many colonies. The deaths and catches that it has listed are kept."""
        largest, total = int(capacities.max(initial=0)), int(capacities.sum())
        if largest + state.SPARE_SEATS > len(self.arrays.ring.member):
            self.arrays = self.arrays._replace(ring=make_ring(largest + largest // 4 + 1))
        self.lookup = _at_least(self.lookup, 2 * ENTRIES_PER_IMMIGRANT * largest, 0)
        self.departures = _at_least(self.departures, total, 0)
        self.deaths = _at_least(self.deaths, total, self.task[0]["deaths"])
        if len((tallies := self.arrays.tallies).catches):
            catches = _at_least(tallies.catches, total * most_heads, tallies.listed[0]["catches"])
            self.arrays = self.arrays._replace(tallies=tallies._replace(catches=catches))

    def take_over(self, other: Self) -> None:
        """Add what the other has counted and listed to its own."""
        task, tallies, others = self.task[0], self.arrays.tallies, other.arrays.tallies
        for name in ("departures", "deaths"):
            _extend(getattr(self, name), task, getattr(other, name), other.task[0], name)
        _extend(tallies.catches, tallies.listed[0], others.catches, others.listed[0], "catches")
        tallies.kills[:] += others.kills
        others.kills[:] = 0


class Landscape(EcosystemRun):
    has_totals = True

    def __init__(self, settings: EcosystemSettings, request: Request) -> None:
        super().__init__(settings, request)
        self.map = ground = Patches(settings, self.climate, self.keys)
        patches = np.zeros(count := len(ground.cells), state.PATCH)
        patches["row"], patches["column"], patches["habitat"] = ground.rows, ground.columns, ground.habitat
        # A lone patch has the run's own draws.
        patches["salt"] = draws.split_mix(self.keys[draws.PATCHES], ground.cells) if count > 1 else 0
        self._patches_a_ledger = math.ceil(count / _MOST_LEDGERS)
        patches["loss_rank"], patches["ledger"] = ground.loss_rank, np.arange(count) // self._patches_a_ledger
        for entry in self.arrays.introductions:
            if place := settings.designs[entry["design"]].patch:
                entry["patch"] = ground.grid[place]
        self.land = Land(
            grid=ground.grid,
            patches=patches,
            ledgers=np.zeros(patches["ledger"][-1] + 1, LEDGER),
            species=self.arrays.community,
            colonies=make_community(settings, 1, False, ["rounds_survived"]),
            **{name: np.zeros(1, np.uint32) for name in ("slots", "moved_to", "immigrants")},
            task=np.zeros(1, state.TASK),
            departures=np.zeros(0, state.DEPARTURE),
            deaths=np.zeros(0, state.LOCAL_DEATH),
            lookup=np.zeros((0, 2), np.int32),
        )
        self._workers, self._end = [Worker(self.arrays, self.land, is_first=True)], 0
        # Laying out afresh is slow, so start with room for the community that is likely to form.
        self._make_room(np.full(count, int(min(typical_seats(settings), _MOST_SEATS_AHEAD) / count)))

    def play(self, last_round: int) -> None:
        patches, first = self.land.patches, self._workers[0]
        outlook = self._outlook_to(last_round)
        call = partial(self._call_kernel, outlook)
        call(first, COUNT_SEATS, OPEN)
        check_limit(self.round + 1, int(patches["seats"].sum()), "colonies")
        self.arrays = with_room(self.arrays, int(first.task[0]["arriving"]))
        self.land.moved_to.resize(len(self.arrays.community.genes), refcheck=False)
        workers = self._share_out()
        self._make_room(patches["seats"])
        if len(self.map.noise):
            # Only now that the round is sure to be played, since the noise remembers it.
            outlook.local_climates[0] += self.map.local_noise(self.round + 1, first=self.round < 0)
        if len(workers) == 1:
            played, phase = divmod(call(first, OPEN, len(outlook.climates) * PHASES), PHASES)
            if phase == LAND:
                # The immigrants lack room. Make it, and finish their round.
                self._make_room(patches["seats"])
                call(first, played * PHASES + LAND, (played + 1) * PHASES)
            return
        call(first, OPEN, PLAY)
        self.in_threads([partial(call, worker, PLAY, ROUTE) for worker in workers])
        for other in workers[1:]:
            first.take_over(other)
        call(first, ROUTE, LAND)
        self._make_room(patches["seats"])
        self.in_threads([partial(call, worker, LAND, ADD_UP) for worker in workers])
        self.in_threads([partial(call, first, phase, phase + 1) for phase in (ADD_UP, NOTE_DEATHS)])
        call(first, CLOSE, PHASES)

    def end_here(self) -> None:
        super().end_here()
        unread = Outlook(np.zeros(0), self.arrays.rules, np.zeros(0, np.int64), np.zeros((0, 0)))
        self._call_kernel(unread, self._workers[0], CLOSE, PHASES)

    def _call_kernel(self, outlook: Outlook, worker: Worker, first: int, end: int) -> int:
        return unchecked(play_phases)(self.arrays, worker.arrays, worker.view(self.land), outlook, first, end)

    def _outlook_to(self, last_round: int) -> Outlook:
        """For as many rounds as make a chunk. The patches' own noise is drawn a round at a time."""
        now, work = self.round + 1, self._end + _PATCH_WORK * len(self.land.patches)
        rounds = 1 if len(self.map.noise) else min(last_round + 1 - now, self.most_seated // work + 1)
        climates, new_rules, lost = (part[:rounds] for part in self.outlook(now))
        local = climates[:, None] + self.map.shift_at(now + np.arange(len(climates)))
        return Outlook(climates, new_rules, lost, local)

    def _share_out(self) -> list[Worker]:
        """Those that are worth waking, each with its patches. No two share a ledger."""
        work, step = (self.land.patches["seats"] + _PATCH_WORK).cumsum(), self._patches_a_ledger
        threads = max(1, min(self.request.threads, len(work), int(work[-1]) // THREAD_WORK))
        while len(self._workers) < threads:
            self._workers.append(Worker(self.arrays, self.land, is_first=False))
        ends = (int(work.searchsorted(work[-1] * n // threads)) // step * step for n in range(1, threads))
        for worker, share in zip(self._workers, pairwise([0, *ends, len(work)]), strict=False):
            worker.task[0]["first"], worker.task[0]["end"] = share
        return self._workers[:threads]

    def _make_room(self, seats: Array) -> None:
        """For this many colonies in each patch, and for all that threads list about them."""
        if len(moving := np.flatnonzero(seats > self.land.patches["capacity"])):
            self._move(moving, seats)
        capacities, (first, *others) = self.land.patches["capacity"], self._workers
        room, most_heads = int(capacities.sum()), self.settings.species.max_population
        immigrants = _at_least(self.land.immigrants, room, first.task[0]["departures"])
        self.land = self.land._replace(immigrants=immigrants)
        first.make_room(capacities, most_heads)
        tallies = self.arrays.tallies._replace(catches=first.arrays.tallies.catches)
        self.arrays = self.arrays._replace(tallies=tallies)
        for other in others:
            other.make_room(capacities[other.task[0]["first"] : other.task[0]["end"]], most_heads)

    def _move(self, moving: Array, seats: Array) -> None:
        """Each patch has a stretch of one set of arrays. These get longer ones."""
        land, patches = self.land, self.land.patches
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
                arrays[number] = new = np.zeros(size, old.dtype) if size else old
                unchecked(copy_stretches)(old.view(np.uint8), new.view(np.uint8), old.itemsize, moves)
        self.land = land._replace(slots=arrays[0], colonies=Community(*arrays[1:]))

    def _places(self) -> Array:
        """Every colony's, patch by patch."""
        start, living = self.land.patches["start"], self.land.patches["living"]
        return np.arange(living.sum()) + (start - living.cumsum() + living).repeat(living)

    def intact_patches(self) -> Array:
        return self.land.patches[self.map.loss_rank >= self.settings.lost_patches(np.array([self.round]))]

    def colonies(self) -> Rows:
        land, places = self.land, self._places()
        slots = land.slots[places]
        moved = slots >= self.living
        slots[moved] = land.moved_to[slots[moved] - self.living]
        rows = {axis: land.patches[axis].repeat(land.patches["living"]) for axis in ("row", "column")}
        return rows | {"slot": slots, "population": land.colonies.population[places]}

    def state(self) -> SavedState:
        places, colonies = self._places(), self.land.colonies
        own = {
            name: array[places] for name in fields_of(Role.HISTORY) if len(array := getattr(colonies, name))
        }
        counts = {name: self.land.patches[name] for name in _PATCH_COUNTS} | {"noise": self.map.noise}
        return (
            super().state()
            | prefixed("land", own | {"species": self.colonies()["slot"]})
            | prefixed("map", counts)
        )

    def restore(self, state: SavedState) -> Self:
        super().restore(state)
        self._make_room(state["map.living"])
        for name, column in part_of(state, "map").items():
            fill(self.map.noise if name == "noise" else self.land.patches[name], column)
        land, places, rows = self.land, self._places(), part_of(state, "land")
        land.slots[places] = slots = rows.pop("species")
        for name in fields_of(Role.INHERITED, Role.IDENTITY):
            if len(array := getattr(land.species, name)):
                rows[name] = array[slots]
        for name, column in rows.items():
            getattr(land.colonies, name)[places] = column
        return self

    def checked(self, state: SavedState, version: int) -> SavedState:
        state = super().checked(state, version)
        living, slots, population = state["map.living"], state["land.species"], state["land.population"]
        require(
            living.shape == self.map.cells.shape and living.min() >= 0 and living.sum() == len(slots),
            "patches",
        )
        require(np.array_equal(np.unique(slots), np.arange(len(state["community.id"]))), "colonies")
        require((population >= 1) & (population <= self.settings.species.max_population), "populations")
        require((state["land.stored_food"] >= 0) & (state["land.stored_food"] <= MOST_STORED), "stored food")
        return state


def _at_least(array: Array, length: int, in_use: int) -> Array:
    """Working space, with its first elements if they are `in_use`. Pages cost nothing until they are used."""
    if len(array) >= length:
        return array
    longer = np.zeros((length + length // 4, *array.shape[1:]), array.dtype)
    longer[:in_use] = array[:in_use]
    return longer


def _extend(target: Array, counts: Record, source: Array, source_counts: Record, name: str) -> None:
    """Each list is as long as its count of this `name` says."""
    first, count = counts[name], source_counts[name]
    target[first : first + count], counts[name] = source[:count], first + count
