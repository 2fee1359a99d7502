"""The game of gods and peoples as a model: the order of a generation, and the rule for each step."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import ClassVar

from evosim.games.civilisations.bots import STYLES, prospect
from evosim.games.civilisations.catalogue import COLUMNS
from evosim.games.civilisations.ledger import TABLES
from evosim.games.civilisations.moves import FORBID, NO, NOBODY, TOLERATE, YES, Move, Step
from evosim.games.civilisations.rules import CivilisationsRules as Rules
from evosim.games.civilisations.settings import CivilisationsSettings
from evosim.games.civilisations.view import CivilisationsView, reference
from evosim.games.game import Game
from evosim.games.interface import Records
from evosim.games.rng import Rng

#: How the game ends, by the fate of the winner's last rival.
LAST_GOD = {
    "conquered": "last god, by conquest",
    "converted": "last god, by conversion",
    "destroyed": "last god, by survival",
}
NO_GOD = "no god left"

Options = Callable[[Rules], Iterable[Move]]
#: For each kind of decision: the legal moves, and what the chosen one does.
DECISIONS: dict[str, tuple[Options, Callable[[Rules, Move], None]]] = {
    "settle": (Rules.free_squares, Rules.settle),
    "births": (Rules.birth_wishes, Rules.give_birth),
    "column": (Rules.proposals, Rules.propose),
    "extra": (Rules.proposals, Rules.propose),
    "offer": (Rules.swaps, Rules.offer_swap),
    "swap": (lambda _: (YES, NO), Rules.answer_swap),
    "missionaries": (lambda _: (FORBID, TOLERATE), Rules.receive_missionaries),
    "ask_years": (Rules.lengths, Rules.ask_years),
    "answer_years": (Rules.lengths, Rules.answer_years),
    "motion": (Rules.motions, Rules.bring_motion),
    "vote": (lambda _: (YES, NO), Rules.vote),
}
EVENTS: dict[str, Callable[[Rules], None]] = {
    "roll_extras": Rules.roll_extras,
    "order_extras": Rules.order_extras,
    "wars": Rules.wage_wars,
    "hardship": Rules.suffer_hardship,
    "toll": Rules.take_toll,
    "disasters": Rules.face_nature,
    "lose_edens": Rules.lose_edens,
    "expire_decrees": Rules.expire_decrees,
    "count_votes": Rules.count_votes,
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


class CivilisationsState(Rules):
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
            self.step = step = self.agenda[-1]
            self.agenda = self.agenda[:-1]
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
        return CivilisationsView(*self.face_up(), seat=seat)

    def scores(self) -> Sequence[float]:
        return [people.population for people in self.peoples]

    def prospects(self) -> Sequence[float]:
        return [prospect(people, self.living) for people in self.peoples]

    def records(self) -> Records:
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

    def fill_in(self, view: CivilisationsView, rng: Rng) -> None:
        self.luck = rng.key()


class Civilisations(Game[CivilisationsSettings]):
    name = "civilisations"
    title = "Evolution (1996)"
    version = 1
    settings = CivilisationsSettings
    state = CivilisationsState
    own_columns = TABLES
    reference = staticmethod(reference)
    headline = ("length", "wars", "first_seat_share", "capped")
    turn_name = "generation"
    has_secrets = False
    bots = STYLES
    seat_seconds = 0.009
    search_seconds = 1.5
    unread: ClassVar[Mapping[str, str | None]] = dict.fromkeys(("eden.hardship", "eden.disaster_dice"))

    def card_names(self, settings: CivilisationsSettings) -> list[str]:
        return [item.entry.name for item in settings.catalogue.all]

    def searches(self, view: CivilisationsView) -> bool:
        # Most developments pay off long after a play-out ends. Dealings with other peoples pay at once.
        step = view.step
        if step.kind in ("column", "extra"):
            return COLUMNS[step.what] == "action" and any(view.people.met)
        return step.kind in ("missionaries", "ask_years", "answer_years")


MODEL = Civilisations()
