"""The threads that share out a landscape's patches, and their working space."""

from __future__ import annotations

import numpy as np

from evosim.ecosystem.colonies import with_length
from evosim.ecosystem.kernel.jit import unchecked
from evosim.ecosystem.kernel.land import dispersal, patches
from evosim.ecosystem.kernel.land.state import DEPARTURE, LOCAL_DEATH, SHIFT, Crew, Land
from evosim.ecosystem.kernel.state import BIOGRAPHY, LEDGER, SPARE_SEATS, Array, World
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.world import make_community, make_ring, make_scratch

#: A ledger's counts, after its round.
COUNTS = slice(1, sum(LEDGER[name].kind == "i" for name in LEDGER.names or ()))


class Worker:
    """One thread's `Crew`, and the world in which it plays each of its patches."""

    def __init__(self, settings: EcosystemSettings, world: World) -> None:
        tallies = world.tallies._replace(
            ledger=np.zeros(1, LEDGER),
            kills=np.zeros_like(world.tallies.kills),
            species=np.zeros(0, BIOGRAPHY),
            catches=np.zeros((min(1, len(world.tallies.catches)), 2), np.int64),
        )
        self.desk = world._replace(
            rules=world.rules.copy(),
            keys=world.keys.copy(),
            clock=world.clock.copy(),
            community=make_community(settings, 0),
            ring=make_ring(0),
            scratch=make_scratch(),
            tallies=tallies,
        )
        self.crew = Crew(
            np.zeros(1, SHIFT), np.zeros(0, DEPARTURE), np.zeros(0, LOCAL_DEATH), np.zeros((0, 2), np.int32)
        )
        self.counts = tallies.ledger.view(np.int64)[COUNTS]

    def play(self, world: World, land: Land, first: int, seats: Array) -> None:
        """The patches from `first` on, which will hold these many colonies."""
        total, largest = int(seats.sum()), int(seats.max(initial=0))
        if largest + SPARE_SEATS > len(self.desk.ring.member):
            self.desk = self.desk._replace(ring=make_ring(largest + largest // 4 + 1))
        if len(log := self.desk.tallies.catches):
            log = with_length(log, total * int(world.rules[0]["max_population"]))
            self.desk = self.desk._replace(tallies=self.desk.tallies._replace(catches=log))
        shift, departures, deaths, guests = self.crew
        self.crew = Crew(shift, with_length(departures, total), with_length(deaths, total), guests)
        shift[0] = (first, first + len(seats), 0, 0)
        self.counts[:] = 0
        with np.errstate(over="ignore"):
            unchecked(patches.play_patches)(
                self.desk, self.crew, land, world.community, world.keys, world.clock
            )

    def land(self, world: World, land: Land, most_incoming: int) -> None:
        guests = with_length(self.crew.guests, 2 * dispersal.ENTRIES_PER_GUEST * most_incoming)
        self.crew = Crew(*self.crew[:-1], guests)
        unchecked(dispersal.land_dispersers)(
            self.crew, land, world.community, world.rules, self.desk.tallies.ledger
        )

    def listed(self, name: str) -> Array:
        """This round's `departures` or `deaths`."""
        return getattr(self.crew, name)[: self.crew.shift[0][name]]

    @property
    def catches(self) -> Array:
        return self.desk.tallies.catches[: self.desk.tallies.ledger[0]["deaths_predation"]]
