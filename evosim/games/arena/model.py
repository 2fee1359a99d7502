"""The arena as a model. A round is: deal, creatures, the deck's entry, features, the verdict, the award."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, ClassVar

from evosim.games.arena import pieces
from evosim.games.arena.bots import Careless, Heuristic
from evosim.games.arena.cards import ATTRIBUTES, Card, Face, Profile
from evosim.games.arena.pieces import BEST, CREATURE, FEATURE, VERDICTS, WORST, Battle, Entry, Move, Placed
from evosim.games.arena.settings import ArenaSettings, Judging
from evosim.games.arena.view import ArenaBoard, ArenaView, blend, chances, contest_of, merit, reference
from evosim.games.game import Game
from evosim.games.interface import Bot, Records, Setup, State, replaced
from evosim.games.rng import Rng
from evosim.games.settings import Player
from evosim.games.text import counted

ENOUGH_BATTLES = "enough battles"
NEUTRAL: Profile = (1.0,) * len(ATTRIBUTES)


def draw_reputation(judging: Judging, rng: Rng) -> Profile:
    """The part of a judge's taste that everyone knows, and so their best guess at all of it."""
    return _scattered(NEUTRAL, judging.taste * math.sqrt(judging.familiarity), rng)


def draw_taste(reputation: Profile, judging: Judging, rng: Rng) -> Profile:
    return _scattered(reputation, judging.taste * math.sqrt(1 - judging.familiarity), rng)


def _scattered(centre: Profile, spread: float, rng: Rng) -> Profile:
    return tuple([liking + spread * rng.normal() for liking in centre])


def _added(by_seat: tuple[Any, ...], seat: int, more: Any) -> tuple[Any, ...]:
    return replaced(by_seat, seat, by_seat[seat] + more)


class ArenaState(State[ArenaSettings], ArenaBoard):
    def __init__(self, settings: ArenaSettings, setup: Setup) -> None:
        super().__init__(settings, setup)
        zeros, empty = (0,) * self.seats, ((),) * self.seats
        ArenaBoard.__init__(self, settings, type(self), zeros, zeros, piles=empty, prizes=empty)
        #: The top of the deck, and of the stack of challenges, is the end of the list.
        self.deck: list[Card] = []
        self.stack: list[Face] = []
        self.hands: list[tuple[Card, ...]] = [()] * self.seats
        #: Creatures played face down, by seat, until the judge turns them up in the arena.
        self.chosen: dict[int, Card] = {}
        self.arena: list[Entry] = []
        self.tastes: list[Profile] = []
        self.battles: list[Battle] = []
        self.reshuffles = 0

    def set_up(self) -> None:
        judging = self.settings.judging
        self.deck = self.rng.shuffled(self.settings.deck.cards)
        self.reputations = tuple(draw_reputation(judging, self.rng) for _ in range(self.seats))
        self.tastes = [draw_taste(reputation, judging, self.rng) for reputation in self.reputations]
        self.stack = self.rng.shuffled(self.settings.challenges.cards)
        self.say(self.settings.aim)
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
        hand = self.hands[self.seat]
        self.hands[self.seat] = replaced(hand, hand.index(move.card))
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
                self.say(f"{self.names[seat]} is dealt {'; '.join(map(str, self.hands[seat]))}.", only=seat)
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
            self.prizes, self.unclaimed = ((),) * self.seats, ()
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
            added = f", with {self.settings.deck.entries} from the deck" * bool(self.settings.deck.entries)
            self.say(f"Mixed and turned up{added}: {', '.join(entry.name for entry in self.arena)}.")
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
                self.say(f"  {entry}")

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
            self.penalties = _added(self.penalties, loser, 1)
        if self.narrated:
            for line in self._outcome(battle):
                self.say(line)
        self.arena, self.challenge, self.best = [], None, None
        if winner is not None and self.wins[winner] >= self.settings.target:
            self.finish([winner], ENOUGH_BATTLES)
        elif self.begin_turn():
            self.judge = self.left_of(self.judge)
            self.deal()

    def _outcome(self, battle: Battle) -> Iterator[str]:
        names, wins, goal = self.names, self.wins, self.settings.target
        judge, best = names[battle.judge], battle.arena[battle.best]
        picks = f"{judge} picks {best.name}"
        if best.seat is None:
            yield f"{picks}: the deck's entry, so nobody scores."
        else:
            prize = "the challenge card" if battle.challenge else "the card"
            yield f"{picks}: {names[best.seat]} takes {prize}, and has {wins[best.seat]} of {goal}."
        if battle.worst is not None:
            worst = battle.arena[battle.worst]
            calls = f"{judge} calls {worst.name} the worst"
            if worst.seat is None:
                yield f"{calls}: the deck's entry, so nobody pays."
            else:
                yield f"{calls}: {names[worst.seat]} must {self.settings.penalty.text}."
        others = [
            f"{entry.name} from {'the deck' if entry.seat is None else names[entry.seat]}"
            for position, entry in enumerate(battle.arena)
            if position not in (battle.best, battle.worst)
        ]
        if others:
            yield f"Also in it: {', '.join(others)}."

    def _award_and_discard(self, best: Entry) -> None:
        played = [card for entry in self.arena for card in (entry.card, *entry.known_features)]
        if best.seat is None:
            self.unclaimed += (self.challenge,) if self.challenge else ()
        else:
            self.wins = _added(self.wins, best.seat, 1)
            if self.challenge:
                self.prizes = _added(self.prizes, best.seat, (self.challenge,))
            else:
                self.piles = _added(self.piles, best.seat, (best.card,))
                played.remove(best.card)
        self.discards += tuple(played)

    def view(self, seat: int) -> ArenaView:
        return ArenaView(
            *self.face_up(),
            seat=seat,
            round=self.turn,
            hand=self.hands[seat],
            chosen=self.chosen.get(seat),
            arena=tuple([self._as_seen(entry, seat) for entry in self.arena]),
            deck_size=len(self.deck),
            taste=self.tastes[seat],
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

    def records(self) -> Records:
        return pieces.tabulate(self.battles, self.penalties, self.reshuffles)

    def fill_in(self, view: ArenaView, rng: Rng) -> None:
        self.turn = view.round
        self.tastes = [draw_taste(known, view.settings.judging, rng) for known in view.reputations]
        self.tastes[view.seat] = view.taste

        stack = Counter(view.settings.challenges.cards)
        stack.subtract(chain(view.unclaimed, *view.prizes, [view.challenge] if view.challenge else []))
        self.stack = rng.shuffled(stack.elements())
        self.deck = rng.shuffled(view.unseen)
        self._guess_hands(view)
        if view.arena:
            self._guess_arena(view, rng)

    def _guess_hands(self, view: ArenaView) -> None:
        if view.phase not in (CREATURE, FEATURE):
            return
        order = self.contestants()
        turn = order.index(view.seat)
        dealt = view.settings.hand
        held_before, held_after = (dealt - 1, dealt) if view.phase == CREATURE else (0, dealt - 1)
        for seats, held in ((order[:turn], held_before), (order[turn + 1 :], held_after)):
            for seat in seats:
                self.hands[seat] = tuple(sorted([self.deck.pop() for _ in range(held)]))
        self.hands[view.seat] = view.hand
        if view.phase == CREATURE:
            self.chosen = {seat: self.deck.pop() for seat in order[:turn]}

    def _guess_arena(self, view: ArenaView, rng: Rng) -> None:
        others = [seat for seat in self.contestants() if seat != view.seat]
        owners = rng.shuffled([*others, *[None] * view.settings.deck.entries])
        placers = rng.shuffled(others * (view.settings.hand - 1)) if view.seat == view.judge else []
        for creature, owner, features in view.arena:
            guessed = [
                Placed(card or self.deck.pop(), placers.pop() if seat is None else seat)
                for card, seat in features
            ]
            self.arena.append(Entry(creature, owners.pop() if owner is None else owner, tuple(guessed)))


class Arena(Game[ArenaSettings]):
    name = "arena"
    title = "UnNatural Selection"
    version = 1
    settings = ArenaSettings
    state = ArenaState
    own_columns = pieces.COLUMNS
    reference = staticmethod(reference)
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

    def searches(self, view: ArenaView) -> bool:
        # A judge goes by opinion alone, not by who might score.
        return view.phase not in VERDICTS


MODEL = Arena()
