"""What a god knows: everything, since the sheets are open and the dice are thrown in plain sight."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from evosim.games.civilisations import display
from evosim.games.civilisations.catalogue import Catalogue
from evosim.games.civilisations.moves import Motion, Move, Step
from evosim.games.civilisations.people import People, War
from evosim.games.civilisations.settings import CivilisationsSettings
from evosim.games.civilisations.terms import roll_for
from evosim.games.interface import Setup, View
from evosim.games.rng import Rng

if TYPE_CHECKING:
    from evosim.games.civilisations.state import CivilisationsState


@dataclass(slots=True)
class CivilisationsView(View):
    """The fields mean what they do in `Table`."""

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

    def guess(self, rng: Rng) -> CivilisationsState:
        from evosim.games.civilisations.state import CivilisationsState  # It imports this module.

        state = CivilisationsState(self.settings, Setup(rng))
        state.seat, state.turn, state.living = self.seat, self.turn, self.living
        state.peoples, state.step, state.agenda = list(self.peoples), self.step, list(self.agenda)
        state.extras, state.motion = self.extras, self.motion
        state.decrees, state.wars, state.luck = self.decrees, self.wars, rng.key()
        return state

    def render(self, names: Sequence[str]) -> str:
        return display.table(self, names)

    def describe(self, action: Move, names: Sequence[str]) -> str:
        return display.choice(self, action, names)

    def question(self) -> str:
        return display.question(self)
