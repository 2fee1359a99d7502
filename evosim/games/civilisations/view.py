"""What a god knows: everything, since the sheets are open and the dice are thrown in plain sight."""

from __future__ import annotations

from dataclasses import dataclass, field

from evosim.games.civilisations.catalogue import Catalogue
from evosim.games.civilisations.moves import Motion, Move, Step
from evosim.games.civilisations.people import People, War, roll_for
from evosim.games.civilisations.settings import CivilisationsSettings
from evosim.games.interface import View


@dataclass(slots=True)
class CivilisationsView(View):
    """The fields mean what they do in `CivilisationsPosition`."""

    seat: int
    turn: int
    peoples: tuple[People, ...]
    living: tuple[int, ...]
    step: Step
    agenda: tuple[Step, ...]
    extras: tuple[int, ...]
    motion: Motion | None
    decrees: tuple[tuple[int, int | None], ...]
    wars: tuple[War, ...]
    settings: CivilisationsSettings = field(compare=False, repr=False)
    catalogue: Catalogue = field(compare=False, repr=False)

    @property
    def people(self) -> People:
        return self.peoples[self.seat]

    def chance(self, move: Move) -> float:
        """The chance that this seat's proposal succeeds, if no god forbids it."""
        return roll_for(self, self.seat, move).chance(self.settings.rolls)
