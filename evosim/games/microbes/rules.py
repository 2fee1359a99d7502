"""Each player's zones, and the main step: what may be declared, and applying it, the latest first."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count

from evosim.games.interface import Setup, State, replaced
from evosim.games.microbes.cards import FOOD, MUTATION, Ability, Card
from evosim.games.microbes.pieces import Attached, Declared, Food, Microbe, Move, most_taken
from evosim.games.microbes.settings import Deck, MicrobesSettings
from evosim.games.microbes.view import MicrobesBoard, Player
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

    def in_public(self) -> Player:
        bottom = tuple(self.deck[: self.shown])
        sizes = len(self.deck), len(self.hand)
        return Player(self.deck_list, self.dna, *sizes, self.food, self.discards, bottom)


class MicrobesRules(State[MicrobesSettings], MicrobesBoard):
    def __init__(self, settings: MicrobesSettings, setup: Setup, decks: tuple[Deck, ...] = ()) -> None:
        super().__init__(settings, setup)
        MicrobesBoard.__init__(self, settings, type(self))
        self.sides = [Side(deck, settings.opening.dna) for deck in decks or settings.pairing(setup.replicate)]
        #: Both players' microbes, by tag.
        self.microbes: dict[str, Microbe] = {}
        #: The move whose target is being chosen.
        self.aiming: Move | None = None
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
        side.hand = replaced(side.hand, side.hand.index(card))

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

    def affordable(self, seat: int) -> list[Card]:
        side = self.sides[seat]
        return list(dict.fromkeys([card for card in side.hand if card.dna <= side.dna]))

    def main_moves(self) -> Iterator[Move]:
        for card in self.affordable(self.seat):
            if card.type == FOOD or card.tier == 1:
                yield Move("play", card)
        for microbe in sorted(self.owned(self.seat)):
            if microbe.ready:
                yield from self._actions(microbe)
        yield from self.mutations()

    def _actions(self, microbe: Microbe) -> Iterator[Move]:
        side, tag = self.sides[microbe.owner], microbe.tag
        if microbe.energy >= microbe.evolve_cost:
            yield Move("evolve", microbe=tag)
        for ability in microbe.actions:
            if ability.energy_cost > microbe.energy or ability.dna_cost > side.dna:
                continue
            if ability.consume:
                yield from (Move("act", None, tag, "", ability, food) for food in dict.fromkeys(side.food))
            elif not ability.aims_at_microbe:
                yield Move("act", None, tag, "", ability)
            elif len(self.microbes) > 1:
                yield Move("aim", None, tag, "", ability)

    def mutations(self) -> Iterator[Move]:
        for card in self.affordable(self.seat):
            if card.type == MUTATION and self.microbes:
                yield Move("aim", card)

    def may_respond(self, seat: int) -> bool:
        side = self.sides[seat]
        if side.dozing and not self._provoked(seat):
            return False
        return bool(self.microbes) and any(
            card.type == MUTATION and card.dna <= side.dna for card in side.hand
        )

    def _provoked(self, seat: int) -> bool:
        if any(by != seat and (move.kind != "act" or move.target) for by, move in self.stack):
            return True
        # A win by evolving allows no response, so the chance must come before it.
        top = self.settings.evolution.winning_tier
        rivals = self.owned(self.current) if self.current != seat and not self.closing else ()
        return any(microbe.card.tier >= top and microbe.ready and not microbe.room for microbe in rivals)

    def play(self, card: Card) -> None:
        seat = self.seat
        self.pay_for(seat, card)
        if card.type == FOOD:
            self.sides[seat].food += (Food(card, card.counters),)
            self.note(seat, Rule.FOOD_PLAYED)
            self.tell("{who} plays the food {} for {} DNA.", seat, card.name, card.dna)
        else:
            microbe = Microbe.of(card, seat, self.free_tag(seat))
            self.put(microbe)
            self.note(seat, Rule.MICROBE_PLAYED)
            self.tell("{who} plays {} for {} DNA.", seat, microbe, card.dna)

    def mutate(self, move: Move) -> None:
        assert move.card
        seat, host = self.seat, self.microbes[move.target]
        self.pay_for(seat, move.card)
        self.note(seat, Rule.ON_OPPONENT, host.owner != seat)
        self.note(seat, Rule.OUT_OF_TURN, seat != self.current)
        if self.stack:
            self.note(seat, Rule.ANSWERS_MUTATION if self.stack[-1].move.card else Rule.ANSWERS_ACTION)
        verb = "responds with" if self.stack else "plays"
        self.tell("{who} {} {} on {} for {} DNA.", seat, verb, move.card.name, host, move.card.dna)
        self.stack += (Declared(seat, move),)

    def act(self, move: Move) -> None:
        seat, actor, ability = self.seat, self.microbes[move.microbe], move.ability
        self.put(actor._replace(energy=actor.energy - ability.energy_cost, moves=actor.moves - 1))
        self.sides[seat].dna -= ability.dna_cost
        self.note(seat, Rule.ACTION)
        self.note(seat, Rule.ACTION_ENERGY, ability.energy_cost)
        self.note(seat, Rule.ACTION_DNA, ability.dna_cost)
        if target := move.food.card.name if move.food else self.microbes.get(move.target):
            self.tell("{} acts on {}: {}.", seat, actor, target, ability.text)
        else:
            self.tell("{} acts: {}.", seat, actor, ability.text)
        self.stack += (Declared(seat, move),)

    def evolve(self, move: Move) -> None:
        seat, actor = self.seat, self.microbes[move.microbe]
        self.put(actor._replace(energy=actor.energy - actor.evolve_cost, moves=actor.moves - 1))
        self.tell("{} pays its evolve cost of {} energy.", seat, actor, actor.evolve_cost)
        if actor.card.tier >= self.settings.evolution.winning_tier:
            # It is paying that wins, so there is no result for a response to come before.
            self.finish([seat], EVOLVED)
        else:
            self.stack += (Declared(seat, move),)

    def next_question(self) -> tuple[int, str] | None:
        """The seat and the decision that the top of the stack needs before it can be applied, if any."""
        seat, move = self.stack[-1]
        if move.card:
            host = self.microbes.get(move.target)
            payable = host and host.tolerates(move.card) and 0 < move.card.energy <= host.energy
            return (host.owner, "energy") if host and payable else None
        if self._obstacle(move):
            return None
        if move.kind == "evolve":
            return seat, "successor"
        return (seat, "take") if move.ability.take and self._takeable(move) else None

    def answers(self) -> list[Move]:
        move = self.stack[-1].move
        if self.decision == "energy":
            return [Move("pay"), Move("refuse")]
        if self.decision == "take":
            return [Move("take", amount=amount) for amount in range(self._takeable(move), -1, -1)]
        parent, step = self.microbes[move.microbe].card, self.settings.evolution.step
        cards = [card for card in self.affordable(self.seat) if parent.evolves_into(card, step)]
        return [*(Move("become", card) for card in cards), Move("stay")]

    def apply_top(self, answer: Move) -> None:
        """`answer` is the reply to `next_question`, or a pass where there was none."""
        (seat, move), self.stack = self.stack[-1], self.stack[:-1]
        if move.card:
            self._attach(seat, move.card, move.target, paid=answer.kind == "pay")
        elif obstacle := self._obstacle(move):
            self.note(seat, Rule.CANCELLED)
            self.tell("  The action of {} is cancelled: {}.", seat, move.microbe, obstacle)
        elif move.kind == "evolve":
            self._evolve(self.microbes[move.microbe], answer.card)
        elif move.ability.attack:
            self._attack(seat, move, answer.amount)
        else:
            self._effects(seat, move.ability, move.microbe, move.target)
            if move.food:
                self._consume(seat, move.food)
            if move.ability.stress:
                self.stress(move.target)

    def _obstacle(self, move: Move) -> str:
        """What has made a declared action impossible, if anything has."""
        actor = self.microbes.get(move.microbe)
        if actor is None:
            return "it has died"
        if actor.stressed:
            return "it is stressed"
        if move.kind == "act" and move.ability not in actor.actions:
            return "it has lost that action"
        return "its target has died" if move.target and move.target not in self.microbes else ""

    def _takeable(self, move: Move) -> int:
        return most_taken(self.microbes[move.microbe], self.microbes[move.target], move.ability)

    def _effects(self, seat: int, ability: Ability, source: str, target: str) -> None:
        """All but `stress`, which comes last because it can take the target out of play."""
        if ability.purge:
            self.purge(target)
        if ability.unstress:
            self.unstress(target)
        if ability.sap:
            self.change_energy(target, -ability.sap)
        if ability.energy:
            self.change_energy(source, ability.energy)
        if ability.dna:
            self.note(seat, Rule.DNA_GAINED)
            self.change_dna(seat, ability.dna)
        if ability.lost_dna:
            self.change_dna(seat, -ability.lost_dna)
        if ability.drain:
            self.change_dna(1 - seat, -ability.drain)
        if ability.mill:
            self._mill(1 - seat, ability.mill)
        if ability.draw:
            self.draw(seat, ability.draw)
        if ability.forced_draw:
            self.draw(1 - seat, ability.forced_draw)

    def _mill(self, seat: int, wanted: int) -> None:
        side, cards = self.sides[seat], self.off_the_deck(seat, wanted)
        side.discards += tuple(cards)
        if self.narrated:
            lost = ", ".join(card.name for card in cards) or "nothing"
            self.tell(
                "  The deck of {who} loses {}, and has {}.", seat, lost, counted(len(side.deck), "card")
            )

    def _attack(self, seat: int, move: Move, taken: int) -> None:
        attacker, defender, ability = self.microbes[move.microbe], self.microbes[move.target], move.ability
        lead = attacker.strength - defender.strength
        self.note(seat, Rule.ATTACK_HIGHER if lead > 0 else Rule.ATTACK_LOWER if lead else Rule.ATTACK_EQUAL)
        self.note(seat, Rule.ATTACK_OWN, defender.owner == seat)
        self.tell("  Strength {} against {}.", seat, attacker.strength, defender.strength)
        if not defender.stressed:
            self.stress(defender.tag)
        if lead <= 0:
            self.stress(attacker.tag)
        # A defender that was stressed already dies last, so that it can still be robbed.
        if lead >= 0:
            if ability.take:
                self._take(attacker, defender, ability, taken)
            self._effects(seat, ability, attacker.tag, defender.tag)
        if defender.stressed:
            self.kill(defender.tag)
        elif lead >= 0 and ability.stress:
            self.stress(defender.tag)

    def _take(self, attacker: Microbe, defender: Microbe, attack: Ability, taken: int) -> None:
        most, seat = most_taken(attacker, defender, attack), attacker.owner
        self.note(seat, Rule.TAKEN_LESS, taken < most)
        self.note(seat, Rule.TAKE_EMPTIES, most == defender.energy < attack.take)
        self.note(seat, Rule.TAKE_FILLS, most < min(attack.take, defender.energy))
        if taken:
            self.note(seat, Rule.TAKEN)
            self.change_energy(defender.tag, -taken)
            self.change_energy(attacker.tag, taken)

    def _consume(self, seat: int, food: Food) -> None:
        side, name = self.sides[seat], food.card.name
        left: tuple[Food, ...] = ()
        if food.counters:
            left = (food._replace(counters=max(0, food.counters - self.settings.turn.counters_consumed)),)
            self.note(seat, Rule.COUNTER_CONSUMED)
            self.tell("  {} has {} left.", seat, name, counted(left[0].counters, "counter"))
        elif not food.stressed:
            left = (food._replace(stressed=True),)
            self.note(seat, Rule.FOOD_STRESSED)
            self.tell("  {} is stressed.", seat, name)
        else:
            self.discard(seat, food.card)
            self.note(seat, Rule.FOOD_DISCARDED)
            self.tell("  {} is eaten up.", seat, name)
        side.food = replaced(side.food, side.food.index(food), *left)

    def _evolve(self, parent: Microbe, card: Card | None) -> None:
        seat = parent.owner
        if card is None:
            self.note(seat, Rule.NOT_EVOLVED)
            self.tell("  {} stays as it is.", seat, parent)
            return
        self.pay_for(seat, card)
        self.note(seat, Rule.EVOLVED)
        self.note(seat, Rule.EVOLVED_BY_ANY, parent.card.phylum != card.phylum)
        self.tell("  {} evolves into {} (tier {}) for {} DNA.", seat, parent, card.name, card.tier, card.dna)
        self.remove(parent.tag)
        self.put(Microbe.of(card, seat, parent.tag))

    def _attach(self, seat: int, card: Card, tag: str, paid: bool) -> None:
        host = self.microbes.get(tag)
        if host is None:
            return self._fail(seat, card, Rule.HOST_GONE, f"{tag} has died")
        if not host.tolerates(card):
            return self._fail(seat, card, Rule.NOT_TOLERATED, f"{tag} can't tolerate it")
        if card.energy and not paid:
            return self._fail(seat, card, Rule.ENERGY_REFUSED, f"{tag} doesn't pay its {card.energy} energy")
        self.note(seat, Rule.ATTACHED)
        self.tell("  {} attaches to {}.", seat, card.name, host)
        if card.energy:
            self.note(host.owner, Rule.MUTATION_ENERGY)
            self.change_energy(tag, -card.energy)
        if card.on_attach.purge:
            self.purge(tag)
        host = self.microbes[tag]
        self.put(host.with_mutations((*host.mutations, Attached(card, seat))))
        self._effects(seat, card.on_attach._replace(purge=0), tag, tag)
        if card.on_attach.stress:
            self.stress(tag)
        return None

    def _fail(self, seat: int, mutation: Card, rule: Rule, reason: str) -> None:
        self.note(seat, rule)
        self.tell("  {} is discarded: {}.", seat, mutation.name, reason)
        self.discard(seat, mutation)


def _verb(change: int) -> str:
    return "gains" if change > 0 else "loses"
