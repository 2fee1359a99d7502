"""A bot that weighs what each move gains against its price, and ends its turn when nothing gains.

Worths are rough, in about the unit of one DNA.
"""

from collections.abc import Sequence
from math import log

from evosim.games.bots import RatingBot
from evosim.games.microbes.cards import FOOD, MUTATION, Ability, Card
from evosim.games.microbes.pieces import Attached, Food, Microbe, Move, most_taken
from evosim.games.microbes.view import MicrobesView
from evosim.games.rng import Rng

WIN = 1000.0
CARD = 0.8


def worth(view: MicrobesView, microbe: Microbe) -> float:
    """What a microbe is worth to its owner, stress aside."""
    body = 1.5 + 2.0 * microbe.card.tier + 0.5 * microbe.strength + 0.4 * len(microbe.actions)
    if view.wins_by_evolving(microbe):
        return body + 24 / (1 + 0.3 * microbe.room)
    return body + 0.5 * microbe.energy - 0.3 * (microbe.evolve_cost - microbe.card.evolve)


def deck_worth(size: int) -> float:
    """The last cards of a deck matter most."""
    return 0.25 * size + 6 * log(2 + max(0, size))


def food_worth(food: Food) -> float:
    return 1.0 + 0.3 * food.counters + 0.5 * food.card.growth


def standing(view: MicrobesView) -> float:
    me, microbes = view.me, view.owned(view.seat)
    in_play = sum([worth(view, microbe) - microbe.stressed for microbe in microbes]) if microbes else -10.0
    reserves = 0.7 * min(me.dna, 8) + CARD * me.hand_size + sum(map(food_worth, me.food))
    return in_play + reserves + deck_worth(me.deck_size)


USELESS = -5.0


class Heuristic(RatingBot):
    def rate(self, view: MicrobesView, actions: Sequence[Move], rng: Rng) -> list[float]:
        return list(map(Appraisal(view).rate, actions))


class Appraisal:
    """One position, as its seat sees it. Doing nothing rates 0."""

    def __init__(self, view: MicrobesView) -> None:
        self.view, self.seat = view, view.seat
        self.mine, self.theirs = view.owned(view.seat), view.owned(1 - view.seat)
        self.hunters = sum([_attacks(microbe) for microbe in self.theirs])
        #: DNA that an evolution will need this turn or the next.
        self.reserved = max(
            (card.dna for m in self.mine if m.room <= 1 for card in view.successors(m)[:1]), default=0
        )

    def rate(self, move: Move) -> float:
        view, card = self.view, move.card
        match move.kind:
            case "aim":
                return max(map(self.rate, move.aimed(view.microbes)))
            case "act":
                return self.action(move)
            case "mutate" if card:
                return self.mutation(card, view.microbes[move.target]) - self.price(card.dna) - CARD
            case "play" if card:
                return self.organism(card)
            case "evolve":
                return self.evolution(view.microbes[move.microbe])
            case "become" if card:
                return 5 + worth(view, Microbe.of(card, self.seat, "")) - 0.3 * card.dna
            case "unstress":
                gain = 1 + (0.25 if self.hunters else 0.05) * worth(view, view.microbes[move.microbe])
                return gain - (0 if view.free_unstress else self.price(view.settings.turn.unstress_cost))
            case "pay":
                waiting = view.stack[-1].move
                assert waiting.card
                return self.attachment(waiting.card, view.microbes[waiting.target], view.stack[-1].seat)
            case "take":
                return move.amount
            case "discard" if card:
                return -self.keeping(card)
            case "doze":
                return 0.01
            case "mulligan":
                return 1
        return 0

    def price(self, dna: int) -> float:
        left = self.view.me.dna - dna
        return dna * (0.3 if left >= 3 else 0.8) + (3 if dna and left < self.reserved else 0)

    def organism(self, card: Card) -> float:
        if card.type == FOOD:
            eaters = sum([any(action.consume for action in m.actions) for m in self.mine])
            hungry = eaters > len(self.view.me.food)
            gain = food_worth(Food(card, card.counters)) + (3 if not self.view.me.food else 0.5)
            return gain - self.price(card.dna) if hungry else -0.1 - card.dna
        microbe = Microbe.of(card, self.seat, "")
        gain = worth(self.view, microbe) + bool(self.view.successors(microbe)) + 20 * (not self.mine)
        return gain - 0.3 * len(self.mine) - self.price(card.dna)

    def evolution(self, microbe: Microbe) -> float:
        if self.view.wins_by_evolving(microbe):
            return WIN
        payable = any(card.dna <= self.view.me.dna for card in self.view.successors(microbe))
        return 7 + microbe.card.tier if payable else USELESS

    def keeping(self, card: Card) -> float:
        if card.tier > 1:
            gain = 2.5 + 2 * any(card in self.view.successors(microbe) for microbe in self.mine)
        else:
            gain = 2 if card.type == MUTATION else 4 if card.tier else 3 - len(self.view.me.food)
        return gain - self.view.hand.count(card)

    def action(self, move: Move) -> float:
        actor, ability = self.view.microbes[move.microbe], move.ability
        cost = self.price(ability.dna_cost) + ability.energy_cost * self.energy_price(actor)
        if ability.energy_cost:
            actor = actor._replace(energy=actor.energy - ability.energy_cost)
        if move.food:
            spent = food_worth(move.food) + 1 if move.food.stressed else 0.1
            cost += 0.05 if move.food.counters else spent
        target = self.view.microbes.get(move.target)
        if ability.attack and target:
            return self.attack(actor, target, ability) - cost
        gain = self.for_players(ability, self.seat) + self.energy(actor, ability.energy)
        return gain + (self.for_target(ability, target) if target else 0) - cost

    def attack(self, attacker: Microbe, defender: Microbe, ability: Ability) -> float:
        """What an attack by either player is worth to this seat."""
        gain = self.stress(defender, attacker.tag)
        if attacker.strength >= defender.strength:
            taken = most_taken(attacker, defender, ability)
            gain += self.energy(attacker, taken + ability.energy) + self.energy(defender, -taken)
            gain += self.for_players(ability, attacker.owner) + self.for_target(ability, defender)
        if attacker.strength <= defender.strength:
            survives = not defender.stressed and _attacks(defender)
            feared = self.hunters - _attacks(defender) + survives if attacker.owner == self.seat else 1
            gain -= self.sign(attacker) * (0.3 + 0.3 * bool(feared) * worth(self.view, attacker))
        return gain

    def stress(self, victim: Microbe, spent: str = "") -> float:
        """`spent` is a microbe that has used its action on this."""
        value = worth(self.view, victim)
        if victim.stressed:
            last = len(self.mine if victim.owner == self.seat else self.theirs) == 1
            return -self.sign(victim) * (value + 1 + 10 * last)
        if self.view.current == victim.owner:
            harm = 0.3 * value + victim.ready
            if self.view.wins_by_evolving(victim) and victim.ready and not victim.room:
                harm += 30
        else:
            killers = self.theirs if victim.owner == self.seat else self.mine
            follows = any(m.ready and m.tag != spent and _attacks(m) for m in killers)
            harm = 0.65 * value if follows else 0.6
        return -self.sign(victim) * harm

    def sign(self, microbe: Microbe) -> int:
        return 1 if microbe.owner == self.seat else -1

    def energy_price(self, microbe: Microbe) -> float:
        if self.view.wins_by_evolving(microbe):
            return 3.0
        if microbe.owner == self.seat and self.view.successors(microbe):
            return 0.9 + 0.5 * microbe.card.tier
        return 0.7 if any(action.energy_cost for action in microbe.actions) else 0.5

    def energy(self, microbe: Microbe, change: int) -> float:
        change = max(-microbe.energy, min(change, microbe.room))
        return change and self.sign(microbe) * change * self.energy_price(microbe)

    def for_players(self, ability: Ability, seat: int) -> float:
        """The effects on DNA, hands and decks, when it is `seat` that uses the ability."""
        user, other = self.view.players[seat], self.view.players[1 - seat]
        limit = self.view.settings.turn.hand_limit
        dna = ability.dna - min(ability.lost_dna, user.dna + ability.dna)
        gain = dna * (1.1 if user.dna < 3 else 0.3) + 0.8 * min(ability.drain, other.dna)
        if ability.draw:
            gain += 1.5 * min(ability.draw, max(0.3, limit - user.hand_size))
            gain -= deck_worth(user.deck_size) - deck_worth(user.deck_size - ability.draw)
            gain -= WIN * (ability.draw > user.deck_size)
        if lost := ability.mill + ability.forced_draw:
            gain += 1.5 * (deck_worth(other.deck_size) - deck_worth(other.deck_size - lost))
            gain -= 0.3 * ability.forced_draw
            gain += WIN * (ability.forced_draw > 0 and lost > other.deck_size)
        return gain if seat == self.seat else -gain

    def for_target(self, ability: Ability, target: Microbe) -> float:
        gain = self.energy(target, -ability.sap) + (self.stress(target) if ability.stress else 0)
        if ability.unstress and target.stressed:
            gain += self.sign(target) * (0.5 + 0.3 * worth(self.view, target))
        if ability.purge:
            gain += self.reshaped(target, target.with_mutations(()))
        return gain

    def reshaped(self, before: Microbe, after: Microbe) -> float:
        """What a change of mutations is worth."""
        view = self.view
        gain = worth(view, after) - worth(view, before) + 0.2 * (after.tolerance - before.tolerance)
        gain += 0.4 * (after.strength - before.strength) * (self.hunters > 0 or _attacks(after))
        gain += 1.5 * (len(after.actions) - len(before.actions))
        gain += 0.6 * (before.evolve_cost - after.evolve_cost) * self.energy_price(before)
        return self.sign(before) * gain

    def swing(self, after: Microbe) -> float:
        """What a changed microbe does to an attack that is waiting."""
        microbes = self.view.microbes
        for _, move in self.view.stack:
            if move.ability.attack and move.microbe in microbes and move.target in microbes:
                changed = microbes | {after.tag: after}
                was = self.attack(microbes[move.microbe], microbes[move.target], move.ability)
                return self.attack(changed[move.microbe], changed[move.target], move.ability) - was
        return 0

    def attachment(self, card: Card, host: Microbe, player: int) -> float:
        after = host.with_mutations((*host.mutations, Attached(card, player)))
        gain = self.reshaped(host, after) + self.swing(after)
        gain += self.energy(host, card.on_attach.energy - card.energy)
        return gain + self.for_players(card.on_attach, player) + self.for_target(card.on_attach, host)

    def mutation(self, card: Card, host: Microbe) -> float:
        view, own = self.view, host.owner == self.seat
        if not host.tolerates(card) or (card.energy and (card.energy > host.energy or not own)):
            return USELESS
        if view.stack and all(seat == self.seat for seat, _ in view.stack):
            return USELESS  # It can wait, and what is applied may bring DNA or cards to choose from.
        gain = self.attachment(card, host, self.seat)
        if own and not host.room and not view.stack and view.successors(host):
            gain -= 3  # The mutation would be lost in the evolution.
        for seat, move in view.stack:
            if move.card and move.target == host.tag:
                if seat == self.seat:
                    return USELESS
                # Ours would attach first, and may leave no tolerance for theirs.
                after = host.with_mutations((*host.mutations, Attached(card, self.seat)))
                if host.tolerates(move.card) and not after.tolerates(move.card):
                    gain -= self.attachment(move.card, host, seat)
            elif move.microbe == host.tag and card.on_attach.stress and not host.stressed:
                gain -= self.cancelled(move)
            elif move.target == host.tag and own and not card.on_attach.unstress and host.stressed:
                gain -= 3
        return gain

    def cancelled(self, move: Move) -> float:
        """What this seat would have had from a declared action."""
        actor, target = self.view.microbes[move.microbe], self.view.microbes.get(move.target)
        if move.ability.attack and target:
            return self.attack(actor, target, move.ability)
        return self.sign(actor) * (5 if move.kind == "evolve" else 1)


def _attacks(microbe: Microbe) -> bool:
    return any(action.attack and action.energy_cost <= microbe.energy for action in microbe.actions)
