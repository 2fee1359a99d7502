"""The arena as a model. A round is: deal, creatures, the deck's entry, features, the verdict, the award."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, ClassVar

from evosim.games.arena import display
from evosim.games.arena.bots import Careless, Heuristic
from evosim.games.arena.cards import Card, Face, Profile
from evosim.games.arena.pieces import (
    BEST,
    COLUMNS,
    CREATURE,
    FEATURE,
    VERDICTS,
    WORST,
    Battle,
    Entry,
    Move,
    Placed,
    tabulate,
)
from evosim.games.arena.settings import ArenaSettings
from evosim.games.arena.view import ArenaView, blend, chances, contest_of, draw_reputation, draw_taste, merit
from evosim.games.game import Game
from evosim.games.interface import Bot, Setup, State
from evosim.games.rng import Rng
from evosim.games.settings import Player
from evosim.games.text import counted
from evosim.model_base import Columns

ENOUGH_BATTLES = "enough battles"


class ArenaState(State[ArenaSettings]):
    def __init__(self, settings: ArenaSettings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self.phase = CREATURE
        self.judge = 0
        #: The top of the deck, and of the stack of challenges, is the end of the list.
        self.deck: list[Card] = []
        self.stack: list[Face] = []
        self.discards: tuple[Card, ...] = ()
        self.hands: list[tuple[Card, ...]] = [()] * self.seats
        self.challenge: Face | None = None
        #: Creatures played face down, by seat, until the judge turns them up in the arena.
        self.chosen: dict[int, Card] = {}
        self.arena: list[Entry] = []
        #: The judge's pick, while the worst is still to be picked.
        self.best: int | None = None
        self.wins = [0] * self.seats
        self.penalties = [0] * self.seats
        #: What each seat has been awarded: creatures or, in variant 1, challenges.
        self.piles: list[tuple[Card, ...]] = [()] * self.seats
        self.prizes: list[tuple[Face, ...]] = [()] * self.seats
        #: Challenges that the deck's entry won.
        self.unclaimed: tuple[Face, ...] = ()
        self.reputations: tuple[Profile, ...] = ()
        self.tastes: list[Profile] = []
        self.battles: list[Battle] = []
        self.reshuffles = 0

    def set_up(self) -> None:
        judging = self.settings.judging
        self.deck = self.rng.shuffled(self.settings.deck.cards)
        self.reputations = tuple(draw_reputation(judging, self.rng) for _ in range(self.seats))
        self.tastes = [draw_taste(reputation, judging, self.rng) for reputation in self.reputations]
        self.stack = self.rng.shuffled(self.settings.challenges.cards)
        self.say(display.opening(self.settings))
        self.begin_turn()
        self.deal()

    def left_of(self, seat: int) -> int:
        return (seat + 1) % self.seats

    def contestants(self) -> list[int]:
        """Everyone but the judge, clockwise from the judge."""
        return self.clockwise(self.judge)[1:]

    def options(self) -> Iterator[Move]:
        hand, targets = self.hands[self.seat], range(len(self.arena))
        if self.phase == CREATURE:
            return (Move(CREATURE, card) for card in dict.fromkeys(hand))
        if self.phase == FEATURE:
            # Nothing is learnt between a player's placings, so taking the cards in order loses no choice.
            return (Move(FEATURE, hand[0], target) for target in targets)
        return (Move(self.phase, None, target) for target in targets if target != self.best)

    def perform(self, move: Move) -> None:
        if move.card is None:
            self._pick(move.target)
            return
        hand = list(self.hands[self.seat])
        hand.remove(move.card)
        self.hands[self.seat] = tuple(hand)
        if move.kind == CREATURE:
            self._play_creature(move.card)
        else:
            self._place_feature(move.card, move.target)

    def deal(self) -> None:
        self.say("")
        self.say(f"**Round {self.turn}**: {self.names[self.judge]} judges.")
        if len(self.deck) < self.settings.cards_per_round:
            self.say(f"The deck is low: {counted(len(self.discards), 'discard')} shuffled and put under it.")
            self.deck[:0] = self.rng.shuffled(self.discards)
            self.discards = ()
            self.reshuffles += 1
        for seat in self.contestants():
            self.hands[seat] = tuple(sorted([self._card_for(seat) for _ in range(self.settings.hand)]))
            if self.narrated:
                self.say(display.dealt(self.names[seat], self.hands[seat]), only=seat)
        if self.settings.challenges.enabled:
            self._draw_challenge()
        self.phase, self.seat = CREATURE, self.left_of(self.judge)

    def _card_for(self, seat: int) -> Card:
        """A denied card changes places with the lowest in the deck that isn't, so the others' deals stand."""

        def allowed(card: Card) -> bool:
            return self.denied not in ((seat, card.creature.name), (seat, card.feature_label))

        if self.denied and not allowed(self.deck[-1]):
            place = next((place for place, card in enumerate(self.deck) if allowed(card)), -1)
            self.deck[place], self.deck[-1] = self.deck[-1], self.deck[place]
        return self.deck.pop()

    def _draw_challenge(self) -> None:
        if not self.stack:
            self.say("The challenges have run out. All are shuffled again, and the wins stand.")
            self.stack = self.rng.shuffled(self.settings.challenges.cards)
            self.prizes, self.unclaimed = [()] * self.seats, ()
        self.challenge = self.stack.pop()
        self.say(f"The challenge: {self.challenge.name}.")

    def _play_creature(self, card: Card) -> None:
        self.chosen[self.seat] = card
        self.uses[self.seat, card.creature.name] += 1
        if self.narrated:
            plays = f"{self.names[self.seat]} plays"
            cover = f"{plays} a creature face down."
            self.say(f"{plays} {card.creature.name} face down.", only=self.seat, cover=cover)
        self.seat = self.left_of(self.seat)
        if self.seat == self.judge:
            self._turn_up_creatures()

    def _turn_up_creatures(self) -> None:
        entries = [Entry(card, seat) for seat, card in self.chosen.items()]
        entries += [Entry(self.deck.pop(), None) for _ in range(self.settings.deck.entries)]
        self.arena, self.chosen = self.rng.shuffled(entries), {}
        if self.narrated:
            self.say(display.line_up(self.arena, self.settings.deck.entries))
        self.phase = FEATURE
        self._call_for_features()

    def _place_feature(self, card: Card, target: int) -> None:
        creature, owner, features = self.arena[target]
        self.arena[target] = Entry(creature, owner, (*features, Placed(card, self.seat)))
        self.uses[self.seat, card.feature_label] += 1
        if self.narrated:
            name = self.names[self.seat]
            # The cover names no creature, since the judge reads it too.
            cover = "" if self.hands[self.seat] else f"{name} empties the Mod Ray."
            text = f'{name} puts "{card.feature.name}" under {creature.creature.name}.'
            self.say(text, only=self.seat, cover=cover)
        self._call_for_features()

    def _call_for_features(self) -> None:
        """Turn to the first player who still holds a card or, if none does, to the judge."""
        self.seat = next((seat for seat in self.contestants() if self.hands[seat]), self.judge)
        if self.seat == self.judge:
            self._reveal_features()

    def _reveal_features(self) -> None:
        # Left in the order of play, the features would tell the judge whose they are.
        self.arena = [Entry(card, seat, tuple(sorted(features))) for card, seat, features in self.arena]
        self.phase = BEST
        if self.narrated:
            self.say("The features are revealed:")
            for entry in self.arena:
                self.say(f"  {display.modified(entry)}")

    def _pick(self, target: int) -> None:
        if self.best is not None:
            self._end_round(self.best, target)
        elif self.settings.penalty.enabled:
            # Nobody owns up until both picks are made.
            self.phase, self.best = WORST, target
        else:
            self._end_round(target, None)

    def _end_round(self, best: int, worst: int | None) -> None:
        battle = Battle(self.turn, self.judge, self.challenge, tuple(self.arena), best, worst)
        self.battles.append(battle)
        winner = self.arena[best].seat
        self._award_and_discard(self.arena[best])
        if worst is not None and (loser := self.arena[worst].seat) is not None:
            self.penalties[loser] += 1
        if self.narrated:
            for line in display.outcome(battle, self.names, self.wins, self.settings):
                self.say(line)
        self.arena, self.challenge, self.best = [], None, None
        if winner is not None and self.wins[winner] >= self.settings.target:
            self.finish([winner], ENOUGH_BATTLES)
        elif self.begin_turn():
            self.judge = self.left_of(self.judge)
            self.deal()

    def _award_and_discard(self, best: Entry) -> None:
        played = [card for entry in self.arena for card in (entry.card, *entry.known_features)]
        if best.seat is None:
            self.unclaimed += (self.challenge,) if self.challenge else ()
        else:
            self.wins[best.seat] += 1
            if self.challenge:
                self.prizes[best.seat] += (self.challenge,)
            else:
                self.piles[best.seat] += (best.card,)
                played.remove(best.card)
        self.discards += tuple(played)

    def view(self, seat: int) -> ArenaView:
        return _LiveView(
            seat=seat,
            round=self.turn,
            phase=self.phase,
            judge=self.judge,
            hand=self.hands[seat],
            chosen=self.chosen.get(seat),
            challenge=self.challenge,
            arena=tuple([self._as_seen(entry, seat) for entry in self.arena]),
            best=self.best,
            wins=tuple(self.wins),
            penalties=tuple(self.penalties),
            piles=tuple(self.piles),
            prizes=tuple(self.prizes),
            unclaimed=self.unclaimed,
            discards=self.discards,
            deck_size=len(self.deck),
            taste=self.tastes[seat],
            reputations=self.reputations,
            settings=self.settings,
        )

    def _as_seen(self, entry: Entry, seat: int) -> Entry:
        revealed, judging = self.phase in VERDICTS, seat == self.judge
        features = [
            Placed(card if revealed or placer == seat else None, None if judging else placer)
            for card, placer in entry.features
        ]
        return Entry(entry.card, seat if entry.seat == seat else None, tuple(features))

    def scores(self) -> Sequence[float]:
        return self.wins

    def prospects(self) -> Sequence[float]:
        """Wins, with the last battle shared out by chance of winning, so that whims blur search less."""
        wins: list[float] = list(self.wins)
        if self.battles:
            last, judging = self.battles[-1], self.settings.judging
            weights = blend(contest_of(last.challenge, judging), self.tastes[last.judge])
            # The logistic curve is close to the normal one at this scale, which must stay above 0.
            odds = chances([merit(entry.profile, weights) for entry in last.arena], 0.8 * judging.noise + 0.1)
            for position, entry in enumerate(last.arena):
                if entry.seat is not None:
                    wins[entry.seat] += odds[position] - (position == last.best)
        return wins

    def reversible(self, move: Move) -> bool:
        return move.kind == FEATURE and len(self.hands[self.seat]) > 1

    def records(self) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        return tabulate(self.battles, self.penalties, self.reshuffles)


class _LiveView(ArenaView):
    """What a view does with the rules and the display, which both know it only as data."""

    __slots__ = ()
    render, describe, question = display.render, display.describe, display.question

    def guess(self, rng: Rng) -> ArenaState:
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

    def explain(self, action: Move) -> str:
        return display.reason(self, action.target) if self.phase == BEST else ""


class Arena(Game[ArenaSettings]):
    name = "arena"
    title = "UnNatural Selection"
    version = 1
    settings = ArenaSettings
    state = ArenaState
    reference = staticmethod(display.reference)
    turn_name = "round"
    headline = ("length", "deck_wins", "margin", "first_seat_share", "capped")
    bots: ClassVar[Mapping[str, Bot]] = {"heuristic": Heuristic()}
    seat_seconds = 0.004
    search_seconds = 1.0

    def bot(self, player: Player, settings: ArenaSettings) -> Bot:
        return Careless() if player == "random" else super().bot(player, settings)

    def card_names(self, settings: ArenaSettings) -> list[str]:
        cards = settings.deck.cards
        return sorted({card.creature.name for card in cards} | {card.feature_label for card in cards})

    def extra_columns(self, settings: ArenaSettings) -> Mapping[str, Columns]:
        return COLUMNS

    def searches(self, view: ArenaView) -> bool:
        # A judge goes by opinion alone, not by who might score.
        return view.phase not in VERDICTS


MODEL = Arena()
