"""The run loop: the kernel is called in short chunks, so that progress shows and Ctrl-C is heard."""

from __future__ import annotations

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from evosim.ecosystem.climate import Climate
from evosim.ecosystem.kernel.jit import unchecked
from evosim.ecosystem.kernel.rounds import play_rounds
from evosim.ecosystem.kernel.state import Array
from evosim.ecosystem.landscape import Landscape
from evosim.ecosystem.rules import make_rules
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.streams import stream_keys
from evosim.ecosystem.surveys import Surveys
from evosim.ecosystem.world import make_world, with_room
from evosim.model_base import ignore_progress

#: A chunk's work, counted roughly in encounters: about a tenth of a second.
CHUNK_WORK = 50_000_000
_MOST_ROUNDS_IN_A_CHUNK = 4096


class _Stretch(NamedTuple):
    """What the kernel needs for some rounds to come."""

    first: int
    climates: Array
    new_rules: Array
    #: On a landscape, the patches that are gone. Its `climates` then come with their noise.
    lost: Array = ()


class Simulation:
    """One run in progress. It starts before round 0."""

    def __init__(
        self,
        settings: EcosystemSettings,
        seed: int,
        replicate: int,
        tables: Collection[str] = (),
        threads: int = 1,
    ) -> None:
        self.settings, self.schedule, self.tables = settings, settings.schedule, tables
        self.seed, self.replicate, self.traits = seed, replicate, settings.trait_table
        keys = stream_keys(seed, replicate, settings.climate.seed)
        self.climate = Climate(settings, keys)
        self.world = make_world(settings, keys, tables)
        self.threads = threads
        self.landscape = Landscape(settings, self.world) if settings.landscape else None
        self.surveys = Surveys(settings, tables)
        #: The `lives` of the runs that it was branched from, the latest first. Shared, to save copying.
        self.inherited: dict[str, list[Array]] = {}
        self._ahead = _Stretch(0, (), ())
        self.introduced = settings.introduced_by_round
        effort = max(stage.predation.encounters + stage.predation.reach for stage in settings.stages)
        self.most_seated = max(1, CHUNK_WORK // (8 + effort))

    @property
    def next_round(self) -> int:
        return self.world.clock["round"].item()

    @property
    def living(self) -> int:
        return self.world.clock["living"].item()

    def play_to(self, last_round: int, progress: Callable[[float], None] = ignore_progress) -> None:
        """Play up to and including `last_round`. It calls `progress` only between two rounds."""
        if self.landscape:
            self._cross(self.landscape, last_round, progress)
        while (now := self.next_round) <= last_round:
            first, climates, new_rules, _ = self.look_ahead(now)
            survey = self.surveys.next_round(now)
            coming = slice(now - first, min(last_round, survey) + 1 - first)
            self._call_kernel(climates[coming], new_rules[coming])
            if self.next_round > survey:
                self.surveys.take(survey, self.world, None)
            progress(self.next_round / (self.settings.rounds + 1))

    def _cross(self, landscape: Landscape, last_round: int, progress: Callable[[float], None]) -> None:
        with ThreadPoolExecutor(max(1, self.threads - 1), "evosim-patches") as pool:
            while (now := self.next_round) <= last_round:
                first, weather, new_rules, lost = self.look_ahead(now)
                if (k := now - first) < len(new_rules):
                    landscape.adopt(self.world, new_rules[k])
                self.world = landscape.play_round(self.world, weather[k], int(lost[k]), pool, self.threads)
                self.surveys.take(now, self.world, landscape)
                progress((now + 1) / (self.settings.rounds + 1))

    def close(self) -> None:
        """End a run that was restored under settings that stop at the round it had reached."""
        now, tallies = self.settings.rounds, self.world.tallies
        for counts in (tallies.traits, tallies.sizes, tallies.introduced):
            counts[:, -1:] = 0
        if self.landscape:
            self.world = with_room(self.world, 0)
            self.landscape.close_round(self.world, again=True)
        else:
            self._call_kernel(np.zeros(1), self.world.rules[:0])
        for rows in self.surveys.rows.values():
            rows[:] = [block[:, block[0] < now] for block in rows]
        self.surveys.take(now, self.world, self.landscape)

    def lives(self, name: str) -> Array:
        """The tallies' `species` or `parents`, with the entries from before the run was restored."""
        merged = getattr(self.world.tallies, name)[: self.world.clock[0]["next_id"]]
        if self.inherited.get(name):
            merged = merged.copy()
        for earlier in self.inherited.get(name, ()):
            # An entry is 0 until it is written, and one that is written here has the last word.
            start = merged[: len(earlier)]
            np.copyto(start, earlier, where=(start["genes"] if start.dtype.names else start) == 0)
        return merged

    def look_ahead(self, now: int) -> _Stretch:
        if self._ahead.first <= now < self._ahead.first + len(self._ahead.climates):
            return self._ahead
        end = min(now + self.climate.block, now + _MOST_ROUNDS_IN_A_CHUNK, self.settings.rounds + 1)
        rounds, new, settings = next(self.schedule.stretches(now, end))
        self._ahead = _Stretch(now, self.climate.at(rounds), make_rules(settings, new))
        if self.landscape:
            weather = np.stack(np.broadcast_arrays(self._ahead.climates, *self.climate.noise(rounds)), axis=1)
            self._ahead = self._ahead._replace(climates=weather, lost=self.settings.lost_patches(rounds))
        return self._ahead

    def _call_kernel(self, climates: Array, new_rules: Array) -> None:
        now, rules = self.next_round, (new_rules if len(new_rules) else self.world.rules)[0]
        self.world = with_room(
            self.world, self.introduced[now] + int(rules["arrivals" if now else "initial"])
        )
        # Uncompiled, numpy would warn of the wrap-around that the generator relies on.
        with np.errstate(over="ignore"):
            unchecked(play_rounds)(self.world, climates, new_rules, self.most_seated)
