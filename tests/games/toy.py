"""The smallest game that uses the whole interface: bid cards face down for prizes of rising worth."""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar

from evosim.config.kinds import Whole
from evosim.config.schema import setting
from evosim.games.bots import RatingBot
from evosim.games.game import Game
from evosim.games.interface import Setup, State, View
from evosim.games.settings import GameSettings


class BidSettings(GameSettings):
    seat_range: ClassVar = (2, 4)
    hand: Annotated[int, Whole(1, 9)] = setting(4, "Cards for each player, and so the number of turns.")

    def deck(self):
        return range(1, self.hand * len(self.players) + 1)


class BidState(State):
    def __init__(self, settings, setup):
        super().__init__(settings, setup)
        self.hands, self.bids, self.shown, self.points = [], [], [], [0] * self.seats

    def options(self):
        return sorted(self.hands[self.seat])

    def perform(self, card):
        self.hands[self.seat].remove(card)
        self.bids.append(card)
        self.uses[self.seat, str(card)] += 1
        if self.narrated:
            name = self.names[self.seat]
            self.say(f"{name} bids {card}.", only=self.seat, cover=f"{name} bids.")
        self.seat = len(self.bids) % self.seats
        if self.seat == 0:
            self.award()

    def award(self):
        self.points[self.bids.index(max(self.bids))] += self.turn
        self.say(f"The bids were {self.bids}.")
        self.shown, self.bids = self.shown + self.bids, []
        if self.hands[0]:
            self.begin_turn()
        else:
            self.finish([s for s in range(self.seats) if self.points[s] == max(self.points)], "points")

    def view(self, seat):
        hand, bid = tuple(sorted(self.hands[seat])), tuple(self.bids[seat : seat + 1])
        return BidView(seat, self.turn, hand, bid, tuple(self.shown), tuple(self.points), self.settings)

    def scores(self):
        return self.points

    def records(self):
        bids = [{"seat": index % self.seats, "bid": bid} for index, bid in enumerate(self.shown)]
        return {"summary": [{"prizes": sum(self.points)}], "bids": bids}


@dataclass(frozen=True)
class BidView(View):
    seat: int
    turn: int
    hand: tuple
    bid: tuple
    shown: tuple
    points: tuple
    settings: BidSettings = field(compare=False)

    def guess(self, rng):
        state = BidState(self.settings, Setup(rng))
        state.seat, state.turn = self.seat, self.turn
        state.shown, state.points = list(self.shown), list(self.points)
        unseen = rng.shuffled(card for card in self.settings.deck() if card not in self.hand + self.shown)
        for seat in range(state.seats):
            state.hands.append(list(self.hand) if seat == self.seat else [unseen.pop() for _ in self.hand])
        state.bids = [hand.pop() for hand in state.hands[: self.seat]]
        return state

    def render(self, names):
        return f"**Prize {self.turn}**\nHand of {names[self.seat]}: {self.hand}"

    def describe(self, card, names):
        return f"Bid {card}"


class HighestFirst(RatingBot):
    """Poor on purpose, so that search has something to improve on."""

    def rate(self, view, actions, rng):
        return actions


class Bids(Game):
    name, title, version, settings = "bids", "Bids", 1, BidSettings
    bots: ClassVar = {"heuristic": HighestFirst()}

    def start(self, settings, setup):
        state = BidState(settings, setup)
        deck = setup.rng.shuffled(settings.deck())
        state.hands = [deck[seat :: state.seats] for seat in range(state.seats)]
        state.begin_turn()
        return state

    def card_names(self, settings):
        return [str(card) for card in settings.deck()]

    def reference(self, settings):
        return "The highest bid takes the prize."

    def extra_columns(self, settings):
        return {"summary": {"prizes": "int"}, "bids": {"seat": "seat", "bid": "int"}}


MODEL = Bids()

# What the random-play test needs to know. A real game has these in tests/games/<model>/hooks.py.
CONFIGS = [{"players": ["random"] * seats} for seats in (2, 3, 4)]
GAMES = 10


def inventory(state):
    return sorted([*state.shown, *state.bids, *(card for hand in state.hands for card in hand)])


def check(state):
    assert len(state.bids) < state.seats


def disturb(state, seat, rng):
    others = [hand for other, hand in enumerate(state.hands) if other != seat]
    spots = [(hand, index) for hand in others for index in range(len(hand))]
    spots += [(state.bids, other) for other in range(len(state.bids)) if other != seat]
    for (pile, index), card in zip(spots, rng.shuffled(pile[i] for pile, i in spots), strict=True):
        pile[index] = card
