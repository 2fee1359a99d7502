"""What every game offers: a `State` that holds the rules, and the `View` of it that one seat gets.

Seats count from 0 here, and from 1 wherever people read them: tables, transcripts and reports.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Generic, Protocol, TypeVar

from evosim.games.rng import Rng
from evosim.games.settings import GameSettings

S = TypeVar("S", bound=GameSettings)
T = TypeVar("T")

#: Any immutable value that compares by content, such as a NamedTuple. Tuples of different classes are
#: equal if their items are, so give each action a field for its kind.
Action = Any

#: Rows, by the name of their table.
Records = Mapping[str, Sequence[Mapping[str, Any]]]

#: The ending of a game that `turn_cap` stopped.
TURN_CAP = "turn cap"

#: As the `only` of a line, for detail that a transcript needs but that people at the table can see anyway.
TRANSCRIPT_ONLY = -1


def replaced(items: tuple[T, ...], index: int, *new: T) -> tuple[T, ...]:
    """The items with the `new` ones, or none, in place of the one at `index`."""
    return items[:index] + new + items[index + 1 :]


class IllegalAction(ValueError):
    """An action that the rules don't allow now. The game is left as it was."""


@dataclass(frozen=True)
class Setup:
    """What a game starts from, beside its settings. `Setup(rng)` is a silent game, as in a play-out."""

    #: For every shuffle and die.
    rng: Rng
    #: For a game that rotates something of its own across replicates, such as decks.
    replicate: int = 0
    #: What to call each seat. A game with names is narrated.
    names: tuple[str, ...] = ()
    #: A seat, and the name of a card that it must do without.
    denied: tuple[int, str] | None = None


@dataclass(frozen=True)
class Result:
    #: Several seats share a win; none means a draw or a stopped game.
    winners: tuple[int, ...]
    #: How the game ended, in a few words that are the same for all games that end so.
    ending: str

    def share(self, seat: int) -> float:
        return 1 / len(self.winners) if seat in self.winners else 0.0


@dataclass(frozen=True)
class Event:
    """A line of the transcript. If it is the secret of one seat, the others read `cover`."""

    turn: int
    text: str
    only: int | None = None
    cover: str = ""

    def seen_by(self, seat: int | None) -> str:
        """The line for one seat, or for an onlooker. Empty if they notice nothing."""
        return self.text if self.only in (None, seat) else self.cover


class View(ABC):
    """All that one seat knows: a snapshot that compares by content and shares nothing mutable with the game.

    Subclass it as a dataclass.
    """

    seat: int

    @abstractmethod
    def guess(self, rng: Rng) -> State[Any]:
        """A silent game that would give this view, with all that is hidden dealt at random from `rng`.

        Only called when it is this seat's decision.
        """

    @abstractmethod
    def render(self, names: Sequence[str]) -> str:
        """The table as a person sees it, within 80 columns. Headings may be in **bold**.

        It may be empty for the second step of a move, when the table is still on the screen.
        """

    @abstractmethod
    def describe(self, action: Action, names: Sequence[str]) -> str:
        """One of this seat's legal actions, as a line of a menu."""

    def question(self) -> str:
        """What this seat is deciding."""
        return "Your move"

    def standing_answer(self) -> Action | None:
        """The action that a person has already asked for in such a case, so that they are left in peace."""
        return None

    def explain(self, action: Action) -> str:
        """Why a bot would do this, as a line for everyone at the table. Mostly there is nothing to say."""
        return ""


@dataclass(eq=False)
class Board(Generic[S]):
    """What lies open to every seat, declared once as a base of both a game's `State` and its `BoardView`.

    Its values are immutable, so that views can share them. A view's other fields are keyword-only.
    """

    settings: S = field(compare=False, repr=False)
    state_class: Callable[[S, Setup], Any] = field(compare=False, repr=False)

    def face_up(self) -> tuple[Any, ...]:
        """The values, as the first arguments of a view."""
        return attrgetter(*self.__match_args__)(self)


class BoardView(Board[S], View):
    def guess(self, rng: Rng) -> State[S]:
        """A state with this board. Its method `fill_in(view, rng)` adds the rest, guessing what is hidden."""
        state = self.state_class(self.settings, Setup(rng))
        for name in ("seat", *self.__match_args__):
            setattr(state, name, getattr(self, name))
        state.fill_in(self, rng)
        return state


class Bot(Protocol):
    def choose(self, view: Any, actions: Sequence[Action], rng: Rng) -> Action:
        """One of `actions`. A bot is asked only when there are at least two."""


class State(ABC, Generic[S]):
    """A game in progress. It always rests at a decision of `seat`, or at its `result`.

    Dice, deals and other steps without a choice happen inside `perform`. Choices made at the same time
    are asked in turn and kept out of the views until all are in. A response out of turn, or a judge's
    verdict, is a decision like any other: set `seat`.
    """

    #: The lead in `prospects` that makes a win about 73% likely.
    telling_lead = 1.0

    def __init__(self, settings: S, setup: Setup) -> None:
        self.settings = settings
        self.rng = setup.rng
        self.seats = len(settings.players)
        self.names = setup.names or ("",) * self.seats
        #: Test this before building a frequent line for `say`: most games are silent, and text is slow.
        self.narrated = bool(setup.names)
        self.events: list[Event] = []
        #: Whose decision it is.
        self.seat = 0
        #: The turn, round or generation in progress, from 1. See `begin_turn`.
        self.turn = 0
        self.result: Result | None = None
        #: Add 1 at (seat, card name) whenever a seat uses a card.
        self.uses: Counter[tuple[int, str]] = Counter()
        self.denied = setup.denied
        #: Each action so far, as its place among those that were legal.
        self.choices: list[int] = []
        self._legal: tuple[Action, ...] | None = None

    def set_up(self) -> None:
        """Shuffle, deal and go on to the first decision. A guess at a game in progress skips this."""

    @abstractmethod
    def options(self) -> Iterable[Action]:
        """What `seat` may do: at least one action, each once, in an order that hidden cards don't affect."""

    @abstractmethod
    def perform(self, action: Action) -> None:
        """Carry out a legal action, and go on to the next decision or to `finish`."""

    @abstractmethod
    def view(self, seat: int) -> View: ...

    @abstractmethod
    def scores(self) -> Sequence[float]:
        """Each seat's score as it stands."""

    def records(self) -> Records:
        """The rows for `Game.extra_columns`, at the end: one for `summary`, one a seat for `seats`."""
        return {}

    def card_of(self, action: Action) -> str | None:
        """The card that an action uses, so that it can be `denied`. Or keep that card out of the deal."""
        return None

    def reversible(self, action: Action) -> bool:
        """Whether a person may take this action back: it must show them nothing that was hidden."""
        return False

    def prospects(self) -> Sequence[float]:
        """How well each seat stands, for judging a play-out that was cut short."""
        return self.scores()

    def value(self, seat: int) -> float:
        """What `search` maximises: roughly the seat's chance to win."""
        if self.result and self.result.ending != TURN_CAP:
            return self.result.share(seat) if self.result.winners else 1 / self.seats
        prospects = self.prospects()
        best = max(prospects)
        weights = [math.exp((prospect - best) / self.telling_lead) for prospect in prospects]
        return weights[seat] / sum(weights)

    def legal_actions(self) -> tuple[Action, ...]:
        if self._legal is None:
            self._legal = () if self.result else tuple(self.options())
            if self.denied:
                allowed = [
                    action for action in self._legal if (self.seat, self.card_of(action)) != self.denied
                ]
                self._legal = tuple(allowed) or self._legal
        return self._legal

    def apply(self, action: Action) -> None:
        legal = self.legal_actions()
        try:
            place = legal.index(action)
        except ValueError:
            reason = "the game is over" if self.result else f"seat {self.seat + 1} can't do that now"
            raise IllegalAction(f"{action!r} is not a legal action: {reason}") from None
        self.choices.append(place)
        # The game's own copy is used, since a plain tuple can equal an action without being one.
        self.perform(legal[place])
        self._legal = None

    def clockwise(self, start: int) -> list[int]:
        """Every seat, from `start` on."""
        return [*range(start, self.seats), *range(start)]

    def begin_turn(self) -> bool:
        """Count a new turn. False if the turn cap has ended the game instead."""
        if self.turn >= self.settings.turn_cap:
            self.finish((), TURN_CAP)
            return False
        self.turn += 1
        return True

    def finish(self, winners: Iterable[int], ending: str) -> None:
        self.result = Result(tuple(winners), ending)

    def say(self, text: str, *, only: int | None = None, cover: str = "") -> None:
        """Add to the transcript. With `only`, the other seats read `cover` instead, or nothing."""
        if self.narrated:
            self.events.append(Event(self.turn, text, only, cover))
