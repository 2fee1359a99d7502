"""A round on a landscape: Python makes room, and calls the kernel's phases on one thread or several."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, wait
from functools import partial

import numpy as np

from evosim.ecosystem.colonies import Colonies, with_length
from evosim.ecosystem.crews import COUNTS, Worker
from evosim.ecosystem.kernel import draws
from evosim.ecosystem.kernel.jit import unchecked
from evosim.ecosystem.kernel.land.dispersal import route
from evosim.ecosystem.kernel.land.species import add_up_colonies, close_round, note_deaths, open_round
from evosim.ecosystem.kernel.land.state import DEPARTURE, NOWHERE
from evosim.ecosystem.kernel.state import Array, World
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.streams import uniforms
from evosim.ecosystem.world import check_limit, with_room

#: Work is counted in colonies. A patch costs this many by itself, and a thread is worth waking for that many.
_PATCH_WORK, THREAD_WORK = 60, 8000


class Landscape:
    """What a run on a landscape has beside its `World`."""

    def __init__(self, settings: EcosystemSettings, world: World) -> None:
        assert settings.landscape is not None
        self.settings, self.synchrony, self.species = settings, settings.landscape.synchrony, world.community
        self.colonies = Colonies(settings, world.keys)
        #: Each patch's own AR(1) process, if it has one.
        self.noise = np.zeros(settings.patches if self.synchrony < 1 < settings.patches else 0)
        self._workers: list[Worker] = []
        self._introducing = set(world.introductions["round"].tolist())
        self._counts = world.tallies.ledger[:1].view(np.int64)[COUNTS]

    def adopt(self, world: World, rules: Array) -> None:
        if (rules["traits"] != world.rules[0]["traits"]).any():
            self.colonies.land.patches["summed"] = 0
        if (rules["catch_thresholds"] != world.rules[0]["catch_thresholds"]).any():
            world.thresholds[:] = rules["catch_thresholds"].take(world.catch_cases)
        for holder in (world, *(worker.desk for worker in self._workers)):
            holder.rules[0] = rules

    def play_round(self, world: World, weather: Array, lost: int, pool: Executor, threads: int) -> World:
        """`weather` is the climate, the spread of its noise, and the shared noise at a spread of 1."""
        now, patches = int(world.clock[0]["round"]), self.colonies.land.patches
        seats, arriving = self._seats(world, now, lost)
        work = (seats + _PATCH_WORK).cumsum()
        check_limit(now, int(work[-1]) - _PATCH_WORK * len(seats), "colonies")
        world = with_room(world, arriving)
        self.colonies.make_room(seats)
        patches["climate"] = weather[0] + patches["shift"]
        if len(self.noise):
            patches["climate"] += weather[1] * self._own_noise(world, now, weather[2])
        crews = max(1, min(threads, len(seats), int(work[-1]) // THREAD_WORK))
        while len(self._workers) < crews:
            self._workers.append(Worker(self.settings, world))
        workers, ends = (
            self._workers[:crews],
            [0, *work.searchsorted([work[-1] * n // crews for n in range(1, crews)]), len(seats)],
        )

        unchecked(open_round)(world, self.colonies.land, float(weather[0]), lost)
        _together(
            pool,
            [
                partial(w.play, world, self.colonies.land, ends[n], seats[ends[n] : ends[n + 1]])
                for n, w in enumerate(workers)
            ],
        )
        most_incoming = self._route(workers)
        _together(
            pool, [partial(worker.land, world, self.colonies.land, most_incoming) for worker in workers]
        )

        def note_all_deaths() -> None:
            for worker in workers:
                unchecked(note_deaths)(worker.listed("deaths"), world.community)

        jobs: list[Callable[[], None]] = [
            partial(unchecked(add_up_colonies), self.colonies.land, world.community),
            note_all_deaths,
        ]
        _together(pool if crews > 1 else None, jobs)
        self._gather(world, workers)
        self.close_round(world, again=False)
        return world

    def close_round(self, world: World, again: bool) -> None:
        land = self.colonies.land
        if len(land.forwards) < (living := int(world.clock[0]["living"])):
            self.colonies.land = land = land._replace(forwards=with_length(land.forwards, living))
        with np.errstate(all="ignore"):
            unchecked(close_round)(world, land, again)

    def _seats(self, world: World, now: int, lost: int) -> tuple[Array, int]:
        """The most colonies that each patch can hold in this round, and the most species that can arrive."""
        land, each = self.colonies.land, int(world.rules[0]["arrivals" if now else "initial"])
        intact = land.patches["loss_rank"] >= lost
        seats, arriving = land.patches["living"] + each * intact, each * (len(intact) - lost)
        if now in self._introducing:
            today = world.introductions["round"] == now
            counts, sites = world.introductions["count"][today], land.sites[today]
            np.add.at(seats, sites[sites != NOWHERE], counts[sites != NOWHERE])
            seats, arriving = seats + counts[sites == NOWHERE].sum() * intact, arriving + int(counts.sum())
        return seats, arriving

    def _own_noise(self, world: World, now: int, shared: float) -> Array:
        """What turns the shared noise into each patch's."""
        from scipy.special import ndtri

        land, memory = self.colonies.land, self.settings.climate.noise.autocorrelation
        key = draws.split_mix(world.keys[draws.LOCAL_NOISE], np.array([now]))[0]
        fresh = ndtri(uniforms(key, land.patches["row"] * land.grid.shape[1] + land.patches["column"]))
        self.noise[:] = memory * self.noise + np.sqrt(1 - memory**2) * fresh if now else fresh
        return (np.sqrt(self.synchrony) - 1) * shared + np.sqrt(1 - self.synchrony) * self.noise

    def _route(self, workers: Sequence[Worker]) -> int:
        """Return the most dispersers that end in one patch."""
        departures = np.concatenate([w.listed("departures").view(np.int64) for w in workers]).view(DEPARTURE)
        patches, incoming = (
            self.colonies.land.patches,
            with_length(self.colonies.land.incoming, len(departures)),
        )
        self.colonies.land = self.colonies.land._replace(incoming=incoming)
        unchecked(route)(departures, patches, incoming)
        self.colonies.make_room(patches["living"] + patches["incoming"])
        return int(patches["incoming"].max())

    def _gather(self, world: World, workers: Sequence[Worker]) -> None:
        tallies = world.tallies
        if len(tallies.catches):
            catches = np.concatenate([worker.catches for worker in workers])
            tallies.catches.resize((max(len(catches), len(tallies.catches)), 2), refcheck=False)
            tallies.catches[: len(catches)] = catches
        for worker in workers:
            self._counts += worker.counts
            tallies.kills[:] += worker.desk.tallies.kills
            worker.desk.tallies.kills[:] = 0


def _together(pool: Executor | None, jobs: Sequence[Callable[[], None]]) -> None:
    others = [pool.submit(job) for job in jobs[1:]] if pool else []
    try:
        for job in jobs[: len(jobs) - len(others)]:
            job()
    finally:
        if others:
            wait(others)
    for other in others:
        other.result()
