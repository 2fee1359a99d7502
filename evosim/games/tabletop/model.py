"""The board game as a model: four phases a round, and then the scoring."""

from collections.abc import Mapping
from typing import ClassVar

from evosim.games.game import Game
from evosim.games.interface import TRANSCRIPT_ONLY, Records
from evosim.games.rng import Rng
from evosim.games.tabletop.bots import STYLES
from evosim.games.tabletop.cards import Card
from evosim.games.tabletop.moves import Move, move
from evosim.games.tabletop.rules import BANK, HOLE, MEAT, TabletopRules
from evosim.games.tabletop.settings import Points, TabletopSettings, TraitNumbers
from evosim.games.tabletop.species import Species
from evosim.games.tabletop.view import (
    Tableau,
    TabletopView,
    all_species,
    final_scores,
    reference,
    revelations,
    rounds_left,
)
from evosim.model_base import Columns

ROUND_COLUMNS = (
    *("round", "food_cards", "plants_eaten", "meat_eaten", "plants_left", "attacks", "starved"),
    *("extinctions", "species", "carnivores", "population"),
)
SEAT_COLUMNS = ("food_points", "population_points", "trait_points", "species")
TOTALS = ("attacks", "starved", "extinctions")
COLUMNS: dict[str, Columns] = {
    "summary": dict.fromkeys(TOTALS, "int"),
    "seats": dict.fromkeys(SEAT_COLUMNS, "int"),
    "rounds": dict.fromkeys(ROUND_COLUMNS, "int"),
}


class TabletopState(TabletopRules):
    telling_lead = 8.0

    def set_up(self) -> None:
        cards = self.rng.shuffled(self.settings.deck.cards)
        self.box, self.deck = cards[: self.settings.boxed_cards], cards[self.settings.boxed_cards :]
        self.deal()

    def deal(self) -> None:
        if not self.begin_turn():
            return
        self.say(f"\n**Round {self.turn}**: {self.names[self.first]} goes first.")
        if self.last_round == self.turn:
            self.say("**This round is the last.**")
        deal = self.settings.deal
        for seat in self.clockwise(self.first):
            if not self.rows[seat]:
                self.rows[seat] = (self.new_species(seat),)
                self.say(f"{self.names[seat]} gets a free species, {self.rows[seat][0].name}.")
            self.draw(seat, deal.cards + deal.per_species * len(self.rows[seat]), last_round=self.turn)
        self.phase, self.waiting = "food", [seat for seat in self.clockwise(self.first) if self.hands[seat]]
        self._next_seat()

    def begin_cards(self) -> None:
        self.phase, self.waiting = "cards", self.clockwise(self.first)
        self.shown = [self._tableau(seat) for seat in range(self.seats)]
        self.say("\nAll play their cards at once." if self.at_once else "")
        self._next_seat()

    def begin_feeding(self) -> None:
        self.phase = "feeding"
        news = revelations(self.rows) if self.narrated else ""
        self.rows = [tuple([species.revealed() for species in row]) for row in self.rows]
        self.discard(tuple([card for cards in self.set_aside for card in cards]))
        self.set_aside = [()] * self.seats
        if self.narrated:
            boards = f"\nThe traits are revealed.\n{all_species(self.rows, self.names)}\n"
            # In quick play, this is the first that anyone sees of the others' new species and sizes.
            self.say(boards, only=TRANSCRIPT_ONLY, cover=boards if self.at_once else news)
        self.before_food_cards()
        self.reveal_food_cards()
        self.idle = 0
        self._next_feeder(self.first)

    def end_round(self) -> None:
        self.starve_and_bag()
        self._record_round()
        if self.turn == self.last_round:
            self._score()
        else:
            if self.narrated:
                points = zip(self.names, self.scores(), strict=True)
                self.say(f"Points so far: {', '.join(f'{name} {score}' for name, score in points)}.")
            self.first = (self.first + 1) % self.seats
            self.deal()

    def options(self) -> list[Move]:
        if self.pending or self.phase == "food":
            kind = "pay" if self.pending else "offer"
            return [move(kind, None, card) for card in dict.fromkeys(self.hands[self.seat])]
        return self.ways_to_play() if self.phase == "cards" else self.feeding_options()

    def perform(self, action: Move) -> None:
        if action.kind == "offer":
            assert action.card
            self._offer(action.card)
        elif self.pending:
            assert action.card
            self.take_from_hand(action.card)
            self.paid += (action.card,)
            if len(self.paid) == self.pending.cost:
                action, paid, self.pending, self.paid = self.pending, self.paid, None, ()
                self.discard(paid)
                self._carry_out(action, paid)
        elif action.cost:
            self.pending = action
        else:
            self._carry_out(action, ())

    def reversible(self, action: Move) -> bool:
        if self.phase == "cards":
            return action.kind != "done"
        return bool(action.cost)

    def _offer(self, card: Card) -> None:
        self.take_from_hand(card)
        self.food_cards[self.seat] = card
        if self.narrated:
            self.say(f"{self.names[self.seat]} puts {card} on the watering hole.", only=self.seat)
        self._next_seat()

    def _carry_out(self, action: Move, paid: tuple[Card, ...]) -> None:
        if action.kind == "done":
            if not self.at_once:
                self.shown[self.seat] = self._tableau(self.seat).masked()
            self._next_seat()
        elif self.phase == "cards":
            self.play_card(action, paid)
        elif action.kind == "pass":
            self.say(f"{self.names[self.seat]} passes.")
            self.idle += 1
            self._next_feeder(self.seat + 1)
        else:
            self.take_food(action, paid)
            self.idle = 0
            # Finding plants by intelligence does not use up the turn.
            self._next_feeder(self.seat if action.kind == "think" else self.seat + 1)

    def _next_seat(self) -> None:
        if self.waiting:
            self.seat = self.waiting.pop(0)
        elif self.phase == "food":
            self.begin_cards()
        else:
            self.begin_feeding()

    def _next_feeder(self, seat: int) -> None:
        while self.idle < self.seats:
            self.seat = seat % self.seats
            if any(self.ways_to_feed()):
                return
            self.idle += 1
            seat += 1
        self.end_round()

    def _tableau(self, seat: int) -> Tableau:
        return Tableau(self.rows[seat], len(self.hands[seat]), self.bags[seat])

    def card_of(self, action: Move) -> str | None:
        return action.card.trait if action.kind == "trait" and action.card else None

    def view(self, seat: int) -> TabletopView:
        if self.phase == "cards":
            players = self.shown.copy()
            if seat != self.seat and not self.at_once:
                players[self.seat] = self._tableau(self.seat).masked()
            players[seat] = self._tableau(seat)
        else:
            players = list(map(Tableau, self.rows, map(len, self.hands), self.bags))
        deciding = seat == self.seat
        return TabletopView(
            *self.face_up(),
            seat=seat,
            round=self.turn,
            players=tuple(players),
            hand=self.hands[seat],
            food_card=self.food_cards.get(seat),
            offered=frozenset(self.food_cards),
            deck_size=len(self.deck),
            set_aside=self.set_aside[seat],
            pending=self.pending if deciding else None,
            paid=self.paid if deciding else (),
        )

    def scores(self) -> list[int]:
        return [sum(self._tableau(seat).points(self.settings)) for seat in range(self.seats)]

    def prospects(self) -> list[float]:
        """The score, and what the species and cards should still earn."""
        ahead = 1 + rounds_left(self.settings, self.turn, self.last_round, len(self.deck), self.rows)
        earning = [
            sum(0.45 * s.population + 0.2 * len(s.cards) + 0.1 * s.body_size for s in row) + 0.15 * len(hand)
            for row, hand in zip(self.rows, self.hands, strict=True)
        ]
        return [score + ahead * rate for score, rate in zip(self.scores(), earning, strict=True)]

    def _score(self) -> None:
        points = [self._tableau(seat).points(self.settings) for seat in range(self.seats)]
        self.say(f"\n{final_scores(points, self.names)}")
        leaders = list(range(self.seats))
        for ending, measure in (
            ("points", self.scores()),
            ("tie-break on traits", [part.traits for part in points]),
            ("tie-break on population", [part.population for part in points]),
        ):
            best = max(measure[seat] for seat in leaders)
            leaders = [seat for seat in leaders if measure[seat] == best]
            if len(leaders) == 1:
                return self.finish(leaders, ending)
        return self.finish(leaders, "unbroken tie")

    def _record_round(self) -> None:
        living = [species for row in self.rows for species in row]
        counts = self.tally
        counts.update(
            round=self.turn,
            plants_eaten=counts[HOLE] + counts[BANK],
            meat_eaten=counts[MEAT],
            plants_left=self.hole,
            species=len(living),
            carnivores=sum(["carnivore" in species.traits for species in living]),
            population=sum([species.population for species in living]),
        )
        self.history.append({column: counts[column] for column in ROUND_COLUMNS})
        counts.clear()

    def records(self) -> Records:
        seats = [(*self._tableau(s).points(self.settings), len(self.rows[s])) for s in range(self.seats)]
        return {
            "summary": [{column: sum(row[column] for row in self.history) for column in TOTALS}],
            "seats": [dict(zip(SEAT_COLUMNS, values, strict=True)) for values in seats],
            "rounds": self.history,
        }

    def fill_in(self, view: TabletopView, rng: Rng) -> None:
        self.turn, self.pending, self.paid = view.round, view.pending, view.paid
        self.set_aside[view.seat] = view.set_aside
        self.bags = [player.bag for player in view.players]
        self.shown = [player.masked() for player in view.players]

        unseen = rng.shuffled(view.unseen())
        self.rows = [tuple([_guessed(s, unseen) for s in player.species]) for player in view.players]
        for seat, player in enumerate(view.players):
            own = seat == view.seat
            hand = view.hand if own else sorted(unseen.pop() for _ in range(player.hand_size))
            self.hands[seat] = tuple(hand)
            if seat in view.offered:
                self.food_cards[seat] = view.food_card if own and view.food_card else unseen.pop()
        self.deck, self.box = unseen[: view.deck_size], unseen[view.deck_size :]

        order = self.clockwise(view.first)
        later = order[order.index(view.seat) + 1 :]
        if view.phase == "food":
            self.waiting = [seat for seat in later if self.hands[seat]]
        elif view.phase == "cards":
            # In quick play nothing is known of the others' plays, so in a guess they are all still to come.
            self.waiting = self.clockwise(view.seat)[1:] if self.at_once else later


def _guessed(species: Species, unseen: list[Card]) -> Species:
    """The species with its unknown face-down cards taken from `unseen`, none repeating a trait."""
    if None not in species.face_down:
        return species
    cards: list[Card] = []
    for _ in species.face_down:
        held = {*species.traits, *(card.trait for card in cards)}
        # With very few traits in the deck, earlier guesses may have used up all the cards that fit.
        cards.append(unseen.pop(next((i for i, card in enumerate(unseen) if card.trait not in held), 0)))
    return species._replace(face_down=tuple(cards))


class Tabletop(Game[TabletopSettings]):
    name = "tabletop"
    title = "Evolution"
    version = 1
    settings = TabletopSettings
    state = TabletopState
    own_columns = COLUMNS
    reference = staticmethod(reference)
    turn_name = "round"
    bots = STYLES
    seat_seconds = 0.006
    search_seconds = 3.0
    # Every style knows whom a shell keeps out, and `search` sees each number at work in its play-outs.
    unread: ClassVar[Mapping[str, str | None]] = {
        **{f"traits.{name}": "reader" for name in TraitNumbers.model_fields if name != "hard_shell"},
        **{f"points.{name}": "search" for name in Points.model_fields},
        "species.lost_per_attack": "search",
    }

    def card_names(self, settings: TabletopSettings) -> list[str]:
        return sorted({card.trait for card in settings.deck.cards})

    def searches(self, view: TabletopView) -> bool:
        # A short play-out can't see the worth of the cards that stay in the hand.
        return view.pending is None


MODEL = Tabletop()
