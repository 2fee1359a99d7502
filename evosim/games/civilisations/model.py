"""The game of gods and peoples as a model: the order of a generation, and the rule for each step."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar

from evosim.games.civilisations import display, rules
from evosim.games.civilisations.bots import STYLES, prospect
from evosim.games.civilisations.catalogue import COLUMNS
from evosim.games.civilisations.moves import FORBID, NO, NOBODY, TOLERATE, YES, Move, Step
from evosim.games.civilisations.settings import CivilisationsSettings
from evosim.games.civilisations.table import TABLES, CivilisationsPosition
from evosim.games.civilisations.view import CivilisationsView
from evosim.games.game import Game
from evosim.games.interface import Setup
from evosim.games.rng import Rng
from evosim.model_base import Columns

#: How the game ends, by the fate of the winner's last rival.
LAST_GOD = {
    "conquered": "last god, by conquest",
    "converted": "last god, by conversion",
    "destroyed": "last god, by survival",
}
NO_GOD = "no god left"

Options = Callable[[CivilisationsPosition], Iterable[Move]]
#: For each kind of decision: the legal moves, and what the chosen one does.
DECISIONS: dict[str, tuple[Options, Callable[[CivilisationsPosition, Move], None]]] = {
    "settle": (rules.free_squares, rules.settle),
    "births": (rules.birth_wishes, rules.give_birth),
    "column": (rules.proposals, rules.propose),
    "extra": (rules.proposals, rules.propose),
    "offer": (rules.swaps, rules.offer_swap),
    "swap": (lambda _: (YES, NO), rules.answer_swap),
    "missionaries": (lambda _: (FORBID, TOLERATE), rules.receive_missionaries),
    "ask_years": (rules.lengths, rules.ask_years),
    "answer_years": (rules.lengths, rules.answer_years),
    "motion": (rules.motions, rules.bring_motion),
    "vote": (lambda _: (YES, NO), rules.vote),
}
EVENTS: dict[str, Callable[[CivilisationsPosition], None]] = {
    "roll_extras": rules.roll_extras,
    "order_extras": rules.order_extras,
    "wars": rules.wage_wars,
    "hardship": rules.suffer_hardship,
    "toll": rules.take_toll,
    "disasters": rules.face_nature,
    "lose_edens": rules.lose_edens,
    "expire_decrees": rules.expire_decrees,
    "count_votes": rules.count_votes,
}
#: The transcript's heading for the steps of each kind that opens a part of the generation.
HEADINGS = {
    "settle": "Genesis",
    "births": "Births",
    "roll_extras": "Extra columns",
    "wars": "War",
    "hardship": "Death's Toll",
    "disasters": "Gods' Council",
}


@lru_cache(maxsize=256)
def generation(living: tuple[int, ...], first: bool, extra_column: bool) -> tuple[Step, ...]:
    return (
        *(Step("settle" if first else "births", seat) for seat in living),
        *(Step("column", seat, what=column) for column in range(len(COLUMNS)) for seat in living),
        *([Step("roll_extras")] if extra_column else []),
        *map(Step, ("wars", "hardship", "toll", "disasters", "lose_edens", "expire_decrees")),
        *(Step("motion", seat) for seat in living),
    )


class CivilisationsState(CivilisationsPosition):
    telling_lead = 0.35
    #: The part of the generation in progress, and the last one that the transcript has a heading for.
    _part = _headed = ""
    #: In a play-out, the key to a separate stream of dice for each step. Without it, moves that roll
    #: different numbers of dice would shift all later rolls, and `search` would mostly compare luck.
    luck: int | None = None

    def set_up(self) -> None:
        self.advance()

    def options(self) -> Iterable[Move]:
        return DECISIONS[self.step.kind][0](self)

    def perform(self, move: Move) -> None:
        DECISIONS[self.step.kind][1](self, move)
        self.advance()

    def advance(self) -> None:
        """Work through the agenda, up to the next decision or the end of the game."""
        while len(self.living) > 1:
            if not self.agenda and not self._next_generation():
                return
            self.step = step = self.agenda.pop()
            if self.luck is not None:
                self.rng = Rng(self.luck, self.turn, len(self.agenda), step.kind)
            if self.narrated:
                column = COLUMNS[step.what].title() if step.kind == "column" else self._part
                self._part = HEADINGS.get(step.kind, column)
            if step.seat == NOBODY:
                EVENTS[step.kind](self)
            elif step.seat in self.living:
                self.seat = step.seat
                return
        self.ledger.close(self.turn, self.peoples)
        last_fallen = self.peoples[next(reversed(self.ledger.fell))]
        assert last_fallen.fate
        self.finish(self.living, LAST_GOD[last_fallen.fate] if self.living else NO_GOD)

    def card_of(self, move: Move) -> str | None:
        return self.catalogue.all[move.what].entry.name if move.kind in ("develop", "decree") else None

    def view(self, seat: int) -> CivilisationsView:
        return _LiveView(
            seat,
            self.turn,
            tuple(self.peoples),
            self.living,
            self.step,
            tuple(self.agenda),
            self.extras,
            self.motion,
            self.decrees,
            self.wars,
            self.settings,
            self.catalogue,
        )

    def scores(self) -> Sequence[float]:
        return [people.population for people in self.peoples]

    def prospects(self) -> Sequence[float]:
        return [prospect(people, self.living) for people in self.peoples]

    def records(self) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        return self.ledger.records(self.peoples, self.settings.world.terrain)

    def say(self, text: str, *, only: int | None = None, cover: str = "") -> None:
        """A part's heading is written with its first line, so that a quiet part has none."""
        if self._part != self._headed:
            self._headed = self._part
            super().say(self._part)
        super().say(text, only=only, cover=cover)

    def _next_generation(self) -> bool:
        if self.turn:
            self.ledger.close(self.turn, self.peoples)
        if not self.begin_turn():
            return False
        self.extras = ()
        self.next_up(*generation(self.living, self.turn == 1, self.settings.extra.column))
        years, self._part, self._headed = self.settings.generation_years, "", ""
        self.say("")
        self.say(f"**Generation {self.turn}** (years {(self.turn - 1) * years + 1} to {self.turn * years})")
        return True


class _LiveView(CivilisationsView):
    """What a view does with the rules and the display, which both know it only as data."""

    __slots__ = ()
    render, describe, question = display.render, display.describe, display.question

    def guess(self, rng: Rng) -> CivilisationsState:
        state = CivilisationsState(self.settings, Setup(rng))
        state.seat, state.turn, state.living = self.seat, self.turn, self.living
        state.peoples, state.step, state.agenda = list(self.peoples), self.step, list(self.agenda)
        state.extras, state.motion = self.extras, self.motion
        state.decrees, state.wars, state.luck = self.decrees, self.wars, rng.key()
        return state


class Civilisations(Game[CivilisationsSettings]):
    name = "civilisations"
    title = "Evolution (1996)"
    version = 1
    settings = CivilisationsSettings
    state = CivilisationsState
    reference = staticmethod(display.reference)
    headline = ("length", "wars", "first_seat_share", "capped")
    turn_name = "generation"
    has_secrets = False
    bots = STYLES
    seat_seconds = 0.009
    search_seconds = 1.5
    unread: ClassVar[Mapping[str, str | None]] = dict.fromkeys(("eden.hardship", "eden.disaster_dice"))

    def card_names(self, settings: CivilisationsSettings) -> list[str]:
        return [item.entry.name for item in settings.catalogue.all]

    def extra_columns(self, settings: CivilisationsSettings) -> Mapping[str, Columns]:
        return TABLES

    def searches(self, view: CivilisationsView) -> bool:
        # Most developments pay off long after a play-out ends. Dealings with other peoples pay at once.
        step = view.step
        if step.kind in ("column", "extra"):
            return COLUMNS[step.what] == "action" and any(view.people.met)
        return step.kind in ("missionaries", "ask_years", "answer_years")


MODEL = Civilisations()
