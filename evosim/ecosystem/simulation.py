"""The run loop: the kernel is called in short chunks, so that progress shows and Ctrl-C is heard."""

from __future__ import annotations

from collections.abc import Callable, Collection

import numpy as np

from evosim.ecosystem.ancestry import Ancestry
from evosim.ecosystem.climate import Climate
from evosim.ecosystem.kernel.rounds import play_rounds
from evosim.ecosystem.kernel.state import Array
from evosim.ecosystem.rules import make_rules
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.streams import stream_keys
from evosim.ecosystem.world import make_world, with_room
from evosim.model_base import ignore_progress

#: A chunk's work, counted roughly in encounters: about a tenth of a second.
CHUNK_WORK = 50_000_000
_MOST_ROUNDS_IN_A_CHUNK = 4096


class Simulation:
    """One run in progress. It starts before round 0."""

    def __init__(
        self, settings: EcosystemSettings, seed: int, replicate: int, tables: Collection[str] = ()
    ) -> None:
        self.settings, self.schedule = settings, settings.schedule
        keys = stream_keys(seed, replicate, settings.climate.seed)
        self.climate = Climate(settings, keys)
        self.world = make_world(settings, keys, tables)
        self.ancestry = Ancestry(settings, tables)
        self.introduced = settings.introduced_by_round
        effort = max(stage.predation.encounters + stage.predation.reach for stage in settings.stages)
        self.most_seated = max(1, CHUNK_WORK // (8 + effort))

    @property
    def next_round(self) -> int:
        return int(self.world.clock[0]["round"])

    @property
    def living(self) -> int:
        return int(self.world.clock[0]["living"])

    def play(self, progress: Callable[[float], None] = ignore_progress) -> None:
        for now in self.ancestry.rounds:
            self.play_to(now, progress)
            self.ancestry.survey(now, self.world.community, self.living)
        self.play_to(self.settings.rounds, progress)

    def play_to(self, last_round: int, progress: Callable[[float], None] = ignore_progress) -> None:
        """Play up to and including `last_round`."""
        block = min(self.climate.block, _MOST_ROUNDS_IN_A_CHUNK)
        for first in range(self.next_round, last_round + 1, block):
            for rounds, new, settings in self.schedule.stretches(first, min(first + block, last_round + 1)):
                self._play_stretch(self.climate.at(rounds), make_rules(settings, new), progress)

    def _play_stretch(self, climates: Array, new_rules: Array, progress: Callable[[float], None]) -> None:
        first = self.next_round
        while (played := (now := self.next_round) - first) < len(climates):
            rules = new_rules[played] if played < len(new_rules) else self.world.rules[0]
            arriving = self.introduced[now] + int(rules["arrivals" if now else "initial"])
            self.world = with_room(self.world, arriving)
            # Uncompiled, numpy would warn of the wrap-around that the generator relies on.
            with np.errstate(over="ignore"):
                play_rounds(self.world, climates[played:], new_rules[played:], self.most_seated)
            progress(self.next_round / (self.settings.rounds + 1))
