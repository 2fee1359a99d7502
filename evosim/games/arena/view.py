"""What one seat knows of the table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from evosim.games.arena import display
from evosim.games.arena.cards import Card, Face, Profile
from evosim.games.arena.pieces import CREATURE, FEATURE, Entry, Move, Placed
from evosim.games.arena.settings import ArenaSettings
from evosim.games.arena.taste import blend, contest_of, draw_taste
from evosim.games.interface import Setup, View
from evosim.games.rng import Rng

if TYPE_CHECKING:
    from evosim.games.arena.state import ArenaState


@dataclass
class ArenaView(View):
    seat: int
    round: int
    #: `creature`, `feature`, `best` or `worst`.
    phase: str
    judge: int
    hand: tuple[Card, ...]
    #: This seat's creature while it lies face down.
    chosen: Card | None
    challenge: Face | None
    arena: tuple[Entry, ...]
    best: int | None
    wins: tuple[int, ...]
    penalties: tuple[int, ...]
    #: Every card in these four was face up in some battle.
    piles: tuple[tuple[Card, ...], ...]
    prizes: tuple[tuple[Face, ...], ...]
    unclaimed: tuple[Face, ...]
    discards: tuple[Card, ...]
    deck_size: int
    #: This seat's liking for each attribute when a bot judges for it, and what is known of every seat's.
    taste: Profile
    reputations: tuple[Profile, ...]
    settings: ArenaSettings = field(compare=False, repr=False)

    @property
    def contest(self) -> Profile:
        return contest_of(self.challenge, self.settings.judging)

    @property
    def weights(self) -> Profile:
        """What a point of each attribute is worth to the judge, as far as this seat can tell."""
        return blend(self.contest, self.taste if self.seat == self.judge else self.reputations[self.judge])

    @cached_property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that are in the deck, in other hands, or face down."""
        cards = Counter(self.settings.deck.cards)
        cards.subtract(chain(self.hand, self.discards, *self.piles, [self.chosen] if self.chosen else []))
        cards.subtract(card for entry in self.arena for card in (entry.card, *entry.known_features))
        return tuple(cards.elements())

    def guess(self, rng: Rng) -> ArenaState:
        from evosim.games.arena.state import ArenaState  # It imports this module.

        state = ArenaState(self.settings, Setup(rng))
        state.seat, state.turn, state.phase, state.judge = self.seat, self.round, self.phase, self.judge
        state.challenge, state.best, state.reputations = self.challenge, self.best, self.reputations
        state.wins, state.penalties, state.discards = list(self.wins), list(self.penalties), self.discards
        state.piles, state.prizes, state.unclaimed = list(self.piles), list(self.prizes), self.unclaimed
        state.tastes = [draw_taste(known, self.settings.judging, rng) for known in self.reputations]
        state.tastes[self.seat] = self.taste

        stack = Counter(self.settings.challenges.cards)
        stack.subtract(chain(self.unclaimed, *self.prizes, [self.challenge] if self.challenge else []))
        state.stack = rng.shuffled(stack.elements())
        state.deck = rng.shuffled(self.unseen)
        self._guess_hands(state)
        if self.arena:
            self._guess_arena(state, rng)
        return state

    def _guess_hands(self, state: ArenaState) -> None:
        if self.phase not in (CREATURE, FEATURE):
            return
        order = state.contestants()
        turn = order.index(self.seat)
        dealt = self.settings.hand
        held_before, held_after = (dealt - 1, dealt) if self.phase == CREATURE else (0, dealt - 1)
        for seats, held in ((order[:turn], held_before), (order[turn + 1 :], held_after)):
            for seat in seats:
                state.hands[seat] = tuple(sorted([state.deck.pop() for _ in range(held)]))
        state.hands[self.seat] = self.hand
        if self.phase == CREATURE:
            state.chosen = {seat: state.deck.pop() for seat in order[:turn]}

    def _guess_arena(self, state: ArenaState, rng: Rng) -> None:
        others = [seat for seat in state.contestants() if seat != self.seat]
        owners = rng.shuffled([*others, *[None] * self.settings.deck.entries])
        placers = rng.shuffled(others * (self.settings.hand - 1)) if self.seat == self.judge else []
        for creature, owner, features in self.arena:
            guessed = [
                Placed(card or state.deck.pop(), placers.pop() if seat is None else seat)
                for card, seat in features
            ]
            state.arena.append(Entry(creature, owners.pop() if owner is None else owner, tuple(guessed)))

    def render(self, names: Sequence[str]) -> str:
        return display.table(self, names)

    def describe(self, action: Move, names: Sequence[str]) -> str:
        return display.choice(self, action)

    def question(self) -> str:
        return display.question(self)
