"""The four zones of each player, what happens to them in more than one step, and the rules counted."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count

from evosim.games.interface import Setup, State
from evosim.games.microbes.cards import Card
from evosim.games.microbes.pieces import Declared, Food, Microbe
from evosim.games.microbes.settings import Deck, MicrobesSettings
from evosim.games.text import counted


class Rule(StrEnum):
    FIRST_CHOSEN = "toss winner goes first"
    SECOND_CHOSEN = "toss winner goes second"
    MULLIGAN = "mulligan"
    MULLIGAN_AGAIN = "repeated mulligan"
    MULLIGAN_DECLINED = "mulligan declined"
    FREE_UNSTRESS = "microbe recovers for free"
    PAID_UNSTRESS = "microbe recovers for DNA"
    FOOD_UNSTRESS = "food recovers"
    FOOD_GROWTH = "food gains counters"
    MICROBE_PLAYED = "tier 1 microbe played"
    FOOD_PLAYED = "food played"
    ACTION = "action declared"
    ACTION_ENERGY = "energy paid for an action"
    ACTION_DNA = "DNA paid for an action"
    CANCELLED = "action cancelled"
    DNA_GAINED = "DNA gained from a card"
    DNA_FLOOR = "loss of DNA stopped at 0"
    ENERGY_CAPPED = "gain of energy stopped at the evolve cost"
    EVOLVED = "evolution"
    EVOLVED_BY_ANY = "evolution through the phylum any"
    NOT_EVOLVED = "evolve cost paid, but no card played"
    COUNTER_CONSUMED = "consumed food loses a counter"
    FOOD_STRESSED = "consumed food is stressed"
    FOOD_DISCARDED = "consumed food is discarded"
    ATTACHED = "mutation attached"
    ON_OPPONENT = "mutation played on the opponent's microbe"
    OUT_OF_TURN = "mutation played in the opponent's turn"
    ANSWERS_ACTION = "mutation played in response to an action"
    ANSWERS_MUTATION = "mutation played in response to a mutation"
    MUTATION_ENERGY = "energy paid for a mutation"
    ENERGY_REFUSED = "mutation discarded, its energy unpaid"
    NOT_TOLERATED = "mutation discarded, over the tolerance"
    HOST_GONE = "mutation discarded, its target gone"
    LEFT_WITH_HOST = "mutation discarded with its host"
    ATTACK_HIGHER = "attack by a stronger microbe"
    ATTACK_EQUAL = "attack by an equal microbe"
    ATTACK_LOWER = "attack by a weaker microbe"
    ATTACK_OWN = "attack on one's own microbe"
    KILLED = "microbe stressed again and discarded"
    TAKEN = "energy taken in an attack"
    TAKEN_LESS = "less energy taken, by choice"
    TAKE_EMPTIES = "less energy taken, the defender having too little"
    TAKE_FILLS = "less energy taken, the attacker being full"
    HAND_LIMIT = "card discarded for the hand limit"


WIPED_OUT, EVOLVED, DECKED = ENDINGS = "no microbes left", "top tier evolved", "no card to draw"


#: For tags. `1E` is how the table writes 1 energy, so E is left out.
LETTERS = "ABCDFGHIJKLMNOPQRSTUVWXYZ"


@dataclass(slots=True)
class Side:
    deck_list: Deck
    dna: int
    #: Drawn from the end.
    deck: list[Card] = field(default_factory=list)
    hand: tuple[Card, ...] = ()
    food: tuple[Food, ...] = ()
    discards: tuple[Card, ...] = ()
    #: How many cards mulligans have shown and put under the deck.
    shown: int = 0
    #: Whether the player wants a chance to respond only when provoked.
    dozing: bool = False


class MicrobesPosition(State[MicrobesSettings]):
    def __init__(self, settings: MicrobesSettings, setup: Setup, decks: tuple[Deck, ...]) -> None:
        super().__init__(settings, setup)
        self.sides = [Side(deck, settings.opening.dna) for deck in decks]
        #: Both players' microbes, by tag.
        self.microbes: dict[str, Microbe] = {}
        #: Who goes first, and whose turn it is.
        self.first = self.current = 0
        #: What `seat` is deciding; `Move` lists the choices of each.
        self.decision = "toss"
        #: What waits to be applied, the latest last.
        self.stack: tuple[Declared, ...] = ()
        #: Whether the current player has offered to end the main step.
        self.closing = False
        self.tally: Counter[tuple[int, Rule]] = Counter()

    def ask(self, seat: int, decision: str) -> None:
        self.seat, self.decision = seat, decision

    def note(self, seat: int, rule: Rule, happened: object = True) -> None:
        if happened:
            self.tally[seat, rule] += 1

    def tell(self, line: str, seat: int, *details: object) -> None:
        """Narrate a line, in which `{who}` is the seat's name and each `{}` one of the details."""
        if self.narrated:
            self.say(line.format(*details, who=self.names[seat]))

    def owned(self, seat: int) -> list[Microbe]:
        return [microbe for microbe in self.microbes.values() if microbe.owner == seat]

    def put(self, microbe: Microbe) -> None:
        self.microbes[microbe.tag] = microbe

    def free_tag(self, seat: int) -> str:
        tags = (f"{seat + 1}{letter * length}" for length in count(1) for letter in LETTERS)
        return next(tag for tag in tags if tag not in self.microbes)

    def take_from_hand(self, seat: int, card: Card) -> None:
        side = self.sides[seat]
        index = side.hand.index(card)
        side.hand = side.hand[:index] + side.hand[index + 1 :]

    def pay_for(self, seat: int, card: Card) -> None:
        self.take_from_hand(seat, card)
        self.sides[seat].dna -= card.dna
        self.uses[seat, card.name] += 1

    def discard(self, owner: int, card: Card) -> None:
        self.sides[owner].discards += (card,)

    def off_the_deck(self, seat: int, wanted: int) -> list[Card]:
        deck = self.sides[seat].deck
        return [deck.pop() for _ in range(min(wanted, len(deck)))]

    def draw(self, seat: int, wanted: int) -> None:
        side, drawn = self.sides[seat], self.off_the_deck(seat, wanted)
        side.hand = tuple(sorted((*side.hand, *drawn)))
        if self.narrated and drawn:
            who, cards = self.names[seat], ", ".join(card.name for card in drawn)
            cover = f"  {who} draws {counted(len(drawn), 'card')}."
            self.say(f"  {who} draws {cards}.", only=seat, cover=cover)
        if len(drawn) < wanted and not self.result:
            self.tell("  {who} must draw, but has no cards left.", seat)
            self.finish([1 - seat], DECKED)

    def change_dna(self, seat: int, change: int) -> None:
        side = self.sides[seat]
        self.note(seat, Rule.DNA_FLOOR, side.dna + change < 0)
        change = max(change, -side.dna)
        side.dna += change
        self.tell("  {who} {} {} DNA, and has {}.", seat, _verb(change), abs(change) or "no", side.dna)

    def change_energy(self, tag: str, wanted: int) -> None:
        microbe = self.microbes[tag]
        self.note(microbe.owner, Rule.ENERGY_CAPPED, wanted > microbe.room)
        change = max(-microbe.energy, min(wanted, microbe.room))
        energy = microbe.energy + change
        self.put(microbe._replace(energy=energy))
        details = microbe, _verb(wanted), abs(change) or "no", energy, microbe.evolve_cost
        self.tell("  {} {} {} energy, and has {} of {}.", microbe.owner, *details)

    def stress(self, tag: str) -> None:
        """Stress a microbe, or discard one that is stressed already."""
        microbe = self.microbes[tag]
        if microbe.stressed:
            self.kill(tag)
        else:
            self.tell("  {} is stressed.", microbe.owner, microbe)
            self.put(microbe._replace(stressed=True))

    def kill(self, tag: str) -> None:
        microbe = self.microbes[tag]
        self.note(microbe.owner, Rule.KILLED)
        self.tell("  {} is stressed again, and dies.", microbe.owner, microbe)
        self.remove(tag)

    def unstress(self, tag: str) -> None:
        microbe = self.microbes[tag]
        if microbe.stressed:
            self.tell("  {} recovers.", microbe.owner, microbe)
            self.put(microbe._replace(stressed=False))

    def purge(self, tag: str) -> None:
        microbe = self.microbes[tag]
        for card, owner in microbe.mutations:
            self.tell("  {} goes to the discard pile of {who}.", owner, card.name)
            self.discard(owner, card)
        self.put(microbe.with_mutations(()))

    def remove(self, tag: str) -> None:
        for attached in self.microbes[tag].mutations:
            self.note(attached.owner, Rule.LEFT_WITH_HOST)
        self.purge(tag)
        microbe = self.microbes.pop(tag)
        self.discard(microbe.owner, microbe.card)


def _verb(change: int) -> str:
    return "gains" if change > 0 else "loses"
