"""All that is on the table, and the things that happen to it in more than one phase."""

from __future__ import annotations

from collections import Counter
from itertools import count
from string import ascii_uppercase

from evosim.games.interface import Setup, State
from evosim.games.tabletop.cards import Card
from evosim.games.tabletop.moves import Move
from evosim.games.tabletop.settings import TabletopSettings
from evosim.games.tabletop.species import Row, Species
from evosim.games.text import counted


class TabletopPosition(State[TabletopSettings]):
    def __init__(self, settings: TabletopSettings, setup: Setup) -> None:
        super().__init__(settings, setup)
        #: `food`, `cards` or `feeding`. Dealing needs no decision.
        self.phase = "food"
        self.first = 0
        #: Known once the deck has run out.
        self.last_round: int | None = None
        #: Drawn from the end.
        self.deck: list[Card] = []
        self.box: list[Card] = []
        self.discards: tuple[Card, ...] = ()
        #: Each seat's discards in quick play, which join the pile when all have finished.
        self.set_aside: list[tuple[Card, ...]] = [()] * self.seats
        self.hands: list[tuple[Card, ...]] = [()] * self.seats
        self.rows: list[Row] = [()] * self.seats
        self.bags = [0] * self.seats
        self.hole = 0
        self.food_cards: dict[int, Card] = {}
        #: A move that waits for its price, and the cards paid so far.
        self.pending: Move | None = None
        self.paid: tuple[Card, ...] = ()
        #: Feeding turns in a row in which nobody ate.
        self.idle = 0
        self.at_once = settings.plays_at_once
        #: What has happened this round, for the `rounds` table.
        self.tally: Counter[str] = Counter()

    def clockwise(self, start: int) -> list[int]:
        return [*range(start, self.seats), *range(start)]

    def put(self, seat: int, index: int, species: Species) -> None:
        row = self.rows[seat]
        self.rows[seat] = (*row[:index], species, *row[index + 1 :])

    def new_species(self, seat: int) -> Species:
        taken = {species.name for species in self.rows[seat]}
        names = (f"{seat + 1}{letter * length}" for length in count(1) for letter in ascii_uppercase)
        name = next(name for name in names if name not in taken)
        rules = self.settings.species
        return Species(rules.starting_body_size, rules.starting_population, name=name)

    def take_from_hand(self, card: Card) -> None:
        hand = self.hands[self.seat]
        index = hand.index(card)
        self.hands[self.seat] = hand[:index] + hand[index + 1 :]

    def discard(self, cards: tuple[Card, ...]) -> None:
        if self.at_once and self.phase == "cards":
            self.set_aside[self.seat] += cards
        else:
            self.discards += cards

    def draw(self, seat: int, wanted: int, last_round: int) -> None:
        """Draw as many of the cards as exist. If the deck runs out, the game ends with `last_round`."""
        drawn = []
        for _ in range(wanted):
            if not self.deck:
                self._reshuffle(last_round)
            if self.deck:
                drawn.append(self.deck.pop())
        self.hands[seat] = tuple(sorted((*self.hands[seat], *drawn)))
        if self.narrated and drawn:
            who, cards = self.names[seat], ", ".join(map(str, drawn))
            self.say(f"{who} draws {cards}.", only=seat, cover=f"{who} draws {counted(len(drawn), 'card')}.")

    def _reshuffle(self, last_round: int) -> None:
        self.deck, self.discards = self.rng.shuffled(self.discards), ()
        if self.last_round is None:
            self.last_round = last_round
            which = "This" if last_round == self.turn else "The next"
            self.say(f"The deck runs out and is reshuffled. **{which} round is the last.**")

    def shrink(self, seat: int, index: int, loss: int) -> bool:
        """Lower a population, and bag the food that no longer fits. True if the species died out."""
        species = self.rows[seat][index]
        population = max(0, species.population - loss)
        food = min(species.food, population)
        self.bags[seat] += species.food - food
        if population:
            self.put(seat, index, species._replace(population=population, food=food))
            return False
        self.bags[seat] += species.fat
        self.rows[seat] = self.rows[seat][:index] + self.rows[seat][index + 1 :]
        self.tally["extinctions"] += 1
        if self.narrated:
            self.say(f"  {species.name} is extinct.")
        self.discard(species.cards)
        self.draw(seat, len(species.cards), last_round=self.turn + 1)
        return True
