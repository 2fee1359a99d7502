"""A run on a landscape: Python makes room, and calls the kernel's phases on one thread or several."""

import math
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np

from evosim.compiled import draws
from evosim.compiled.casts import Array
from evosim.compiled.fields import allocate
from evosim.compiled.jit import unchecked
from evosim.ecology.simulation import Rows, fill, part_of, prefixed, require
from evosim.ecosystem.engine.arrays import LEDGER, check_limit, make_community, make_ring, with_room
from evosim.ecosystem.engine.forecast import typical_seats
from evosim.ecosystem.engine.simulation import EcosystemRun
from evosim.ecosystem.kernel import dispersal, landscape, state
from evosim.ecosystem.kernel.food import MOST_STORED
from evosim.ecosystem.kernel.state import NOWHERE, Community, Land, Role, Scratch, State, fields_of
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
    """One thread's working space."""

    def __init__(self, whole: State, land: Land) -> None:
        tallies = whole.tallies._replace(
            kills=np.zeros_like(whole.tallies.kills),
            listed=np.zeros(1, state.LISTED),
            catches=whole.tallies.catches[:1].copy(),
        )
        self.arrays = whole._replace(
            **{name: getattr(whole, name).copy() for name in ("rules", "keys", "clock")},
            community=Community(*(array[:0] for array in land.colonies)),
            ring=make_ring(0),
            scratch=allocate(Scratch, state.LONGEST_STRETCH),
            tallies=tallies,
        )
        self.task, self.lookup = land.task.copy(), land.lookup
        self.departures, self.deaths = land.departures, land.deaths

    def view(self, land: Land) -> Land:
        return Land(*land[:-4], self.task, self.departures, self.deaths, self.lookup)

    def play(self, whole: State, land: Land, first: int, seats: Array) -> None:
        """The patches from `first` on, which will hold these many colonies."""
        total, largest, tallies = int(seats.sum()), int(seats.max(initial=0)), self.arrays.tallies
        if largest + state.SPARE_SEATS > len(self.arrays.ring.member):
            self.arrays = self.arrays._replace(ring=make_ring(largest + largest // 4 + 1))
        if len(tallies.catches):
            catches = _at_least(tallies.catches, total * int(whole.rules[0]["species.max_population"]))
            self.arrays = self.arrays._replace(tallies=tallies._replace(catches=catches))
            tallies.listed[0] = 0
        self.departures, self.deaths = _at_least(self.departures, total), _at_least(self.deaths, total)
        self.task[0] = (first, first + len(seats), first, 0, 0)
        unchecked(landscape.play_patches)(self.arrays, self.view(land), whole.keys, whole.clock)

    def land_dispersers(self, land: Land, most_immigrants: int, cap: int) -> None:
        self.lookup = _at_least(self.lookup, 2 * dispersal.ENTRIES_PER_IMMIGRANT * most_immigrants)
        unchecked(dispersal.land_dispersers)(self.view(land), cap)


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
        patches["ledger"] = np.arange(count) // self._patches_a_ledger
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
        self._workers: list[Worker] = []
        self._end, self._lost = 0, -1
        # Laying out afresh is slow, so start with room for the community that is likely to form.
        self._make_room(np.full(count, int(min(typical_seats(settings), _MOST_SEATS_AHEAD) / count)))

    def play(self, last_round: int) -> None:
        now, climates, new_rules, lost = self.outlook(self.round + 1)
        if len(new_rules):
            self.adopt(new_rules[0])
        self._lose(int(lost[0]))
        seats, arriving = self._seats(now)
        check_limit(now, int(seats.sum()), "colonies")
        self.arrays = whole = with_room(self.arrays, arriving)
        self._make_room(seats)
        self.land.patches["climate"] = climates[0] + self.map.shift_at(now)
        if len(self.map.noise):
            self.land.patches["climate"] += self.map.local_noise(now, first=now == 0)
        shares = self._share_out(seats)
        workers = self._workers[: len(shares)]

        unchecked(landscape.open_round)(whole, float(climates[0]), len(seats) - self._lost)
        plays = zip(workers, shares, strict=True)
        self.in_threads(
            [partial(one.play, whole, self.land, first, seats[first:end]) for one, (first, end) in plays]
        )
        most, cap = self._route(workers), self.settings.species.max_population
        self.in_threads([partial(one.land_dispersers, self.land, most, cap) for one in workers])
        jobs = [partial(self._add_up, "population"), partial(self._gather, workers)]
        if len(workers) > 1:
            self.in_threads(jobs)
        else:
            for job in jobs:
                job()
        self._close_round()

    def adopt(self, rules: Array) -> None:
        if (rules["traits"] != self.arrays.rules[0]["traits"]).any():
            self.land.patches["summed"] = 0
        super().adopt(rules)
        for worker in self._workers:
            worker.arrays.rules[0] = rules

    def end_here(self) -> None:
        super().end_here()
        self._close_round()

    def _lose(self, lost: int) -> None:
        """So many patches are lost by now. Number the others."""
        if lost != self._lost:
            self._lost, intact = lost, self.map.loss_rank >= lost
            self.land.patches["rank"] = np.where(intact, intact.cumsum() - 1, NOWHERE)

    def _seats(self, now: int) -> tuple[Array, int]:
        """The most colonies that each patch can hold in this round, and the most species that can arrive."""
        intact = self.land.patches["rank"] != NOWHERE
        each = int(self.arrays.rules[0]["arrivals" if now else "initial"])
        seats, arriving = self.land.patches["living"] + each * intact, each * (len(intact) - self._lost)
        if self.settings.introduced_by_round[now]:
            introductions = self.arrays.introductions
            today = introductions[slice(*introductions["round"].searchsorted([now, now + 1]))]
            everywhere = today["patch"] == NOWHERE
            today["patches"] = np.where(everywhere, intact.sum(), intact[today["patch"]])
            today["count"] *= today["patches"] > 0
            np.add.at(seats, today["patch"][~everywhere], today["count"][~everywhere])
            seats = seats + today["count"][everywhere].sum() * intact
            arriving += int(today["count"].sum())
        return seats, arriving

    def _share_out(self, seats: Array) -> list[tuple[int, int]]:
        """Each thread's first patch and the end of its patches. No two threads share a ledger."""
        work, step = (seats + _PATCH_WORK).cumsum(), self._patches_a_ledger
        threads = max(1, min(self.request.threads, len(seats), int(work[-1]) // THREAD_WORK))
        while len(self._workers) < threads:
            self._workers.append(Worker(self.arrays, self.land))
        ends = (int(work.searchsorted(work[-1] * n // threads)) // step * step for n in range(1, threads))
        return list(pairwise([0, *ends, len(seats)]))

    def _route(self, workers: list[Worker]) -> int:
        """Return the most dispersers that end in one patch."""
        listed = [one.departures[: one.task[0]["departures"]].view(np.int64) for one in workers]
        departures, patches = np.concatenate(listed).view(state.DEPARTURE), self.land.patches
        self.land = self.land._replace(immigrants=_at_least(self.land.immigrants, len(departures)))
        unchecked(dispersal.route)(departures, patches, self.land.immigrants)
        self._make_room(patches["living"] + patches["immigrants"])
        return int(patches["immigrants"].max())

    def _add_up(self, field: str) -> None:
        values, totals = getattr(self.land.colonies, field), getattr(self.arrays.community, field)
        landscape.add_up_colonies(self.land.patches, self.land.slots, values, totals)

    def _gather(self, workers: list[Worker]) -> None:
        """What the threads have counted for the species and the whole run."""
        tallies, species = self.arrays.tallies, self.arrays.community
        for worker in workers:
            own, deaths = worker.arrays.tallies, worker.deaths[: worker.task[0]["deaths"]]
            unchecked(landscape.note_deaths)(deaths, species.food_eaten, species.cause)
            tallies.kills[:] += own.kills
            own.kills[:] = 0
            if count := own.listed[0]["catches"]:
                tallies.listed["catches"] = end = tallies.listed[0]["catches"] + count
                tallies.catches.resize((max(end, len(tallies.catches)), 2), refcheck=False)
                tallies.catches[end - count : end] = own.catches[:count]

    def _close_round(self) -> None:
        if self.round + 1 >= self.settings.rounds:
            self._add_up("food_eaten")
            self.land.colonies.food_eaten[:] = 0
        self.land = land = self.land._replace(moved_to=_at_least(self.land.moved_to, self.living))
        unchecked(landscape.close_round)(
            self.arrays, land.ledgers, land.moved_to, len(land.patches) - self._lost
        )

    def _make_room(self, seats: Array) -> None:
        """For this many colonies in each patch, which has a stretch of one set of arrays."""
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
                arrays[number] = new = np.zeros(size, old.dtype) if size else old
                unchecked(landscape.copy_stretches)(
                    old.view(np.uint8), new.view(np.uint8), old.itemsize, moves
                )
        self.land = land._replace(slots=arrays[0], colonies=Community(*arrays[1:]))

    def _places(self) -> Array:
        """Every colony's, patch by patch."""
        start, living = self.land.patches["start"], self.land.patches["living"]
        return np.arange(living.sum()) + (start - living.cumsum() + living).repeat(living)

    def intact_patches(self) -> Array:
        return self.land.patches[self.land.patches["rank"] != NOWHERE]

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
        self._lose(int(self.settings.lost_patches(np.array([self.round]))[0]))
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


def _at_least(array: Array, length: int) -> Array:
    """Working space. Its pages cost nothing until they are used."""
    return array if len(array) >= length else np.zeros((length + length // 4, *array.shape[1:]), array.dtype)
