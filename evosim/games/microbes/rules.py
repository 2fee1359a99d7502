"""The main step: what may be played or declared, paying for it, and applying it, the latest first."""

from __future__ import annotations

from collections.abc import Iterator

from evosim.games.microbes.cards import FOOD, MUTATION, Ability, Card
from evosim.games.microbes.pieces import Attached, Declared, Food, Microbe, Move, most_taken
from evosim.games.microbes.table import EVOLVED, MicrobesPosition, Rule
from evosim.games.text import counted


def affordable(table: MicrobesPosition, seat: int) -> list[Card]:
    side = table.sides[seat]
    return [card for card in dict.fromkeys(side.hand) if card.dna <= side.dna]


def main_moves(table: MicrobesPosition) -> Iterator[Move]:
    for card in affordable(table, table.seat):
        if card.type == FOOD or card.tier == 1:
            yield Move("play", card)
    for microbe in sorted(table.owned(table.seat)):
        if microbe.ready:
            yield from _actions(table, microbe)
    yield from mutations(table)


def _actions(table: MicrobesPosition, microbe: Microbe) -> Iterator[Move]:
    side, tag = table.sides[microbe.owner], microbe.tag
    if microbe.energy >= microbe.evolve_cost:
        yield Move("evolve", microbe=tag)
    for ability in microbe.actions:
        if ability.energy_cost > microbe.energy or ability.dna_cost > side.dna:
            continue
        if ability.consume:
            yield from (Move("act", None, tag, "", ability, food) for food in dict.fromkeys(side.food))
        elif not ability.aims_at_microbe:
            yield Move("act", None, tag, "", ability)
        elif len(table.microbes) > 1:
            yield Move("aim", None, tag, "", ability)


def mutations(table: MicrobesPosition) -> Iterator[Move]:
    for card in affordable(table, table.seat):
        if card.type == MUTATION and table.microbes:
            yield Move("aim", card)


def may_respond(table: MicrobesPosition, seat: int) -> bool:
    side = table.sides[seat]
    if side.dozing and not _provoked(table, seat):
        return False
    return bool(table.microbes) and any(card.type == MUTATION and card.dna <= side.dna for card in side.hand)


def _provoked(table: MicrobesPosition, seat: int) -> bool:
    if any(by != seat and (move.kind != "act" or move.target) for by, move in table.stack):
        return True
    # A win by evolving allows no response, so the chance must come before it.
    top = table.settings.evolution.winning_tier
    rivals = table.owned(table.current) if table.current != seat and not table.closing else ()
    return any(microbe.card.tier >= top and microbe.ready and not microbe.room for microbe in rivals)


def play(table: MicrobesPosition, card: Card) -> None:
    seat = table.seat
    table.pay_for(seat, card)
    if card.type == FOOD:
        table.sides[seat].food += (Food(card, card.counters),)
        table.note(seat, Rule.FOOD_PLAYED)
        table.tell("{who} plays the food {} for {} DNA.", seat, card.name, card.dna)
    else:
        microbe = Microbe.of(card, seat, table.free_tag(seat))
        table.put(microbe)
        table.note(seat, Rule.MICROBE_PLAYED)
        table.tell("{who} plays {} for {} DNA.", seat, microbe, card.dna)


def mutate(table: MicrobesPosition, move: Move) -> None:
    assert move.card
    seat, host = table.seat, table.microbes[move.target]
    table.pay_for(seat, move.card)
    table.note(seat, Rule.ON_OPPONENT, host.owner != seat)
    table.note(seat, Rule.OUT_OF_TURN, seat != table.current)
    if table.stack:
        table.note(seat, Rule.ANSWERS_MUTATION if table.stack[-1].move.card else Rule.ANSWERS_ACTION)
    verb = "responds with" if table.stack else "plays"
    table.tell("{who} {} {} on {} for {} DNA.", seat, verb, move.card.name, host, move.card.dna)
    table.stack += (Declared(seat, move),)


def act(table: MicrobesPosition, move: Move) -> None:
    seat, actor, ability = table.seat, table.microbes[move.microbe], move.ability
    table.put(actor._replace(energy=actor.energy - ability.energy_cost, moves=actor.moves - 1))
    table.sides[seat].dna -= ability.dna_cost
    table.note(seat, Rule.ACTION)
    table.note(seat, Rule.ACTION_ENERGY, ability.energy_cost)
    table.note(seat, Rule.ACTION_DNA, ability.dna_cost)
    if target := move.food.card.name if move.food else table.microbes.get(move.target):
        table.tell("{} acts on {}: {}.", seat, actor, target, ability.text)
    else:
        table.tell("{} acts: {}.", seat, actor, ability.text)
    table.stack += (Declared(seat, move),)


def evolve(table: MicrobesPosition, move: Move) -> None:
    seat, actor = table.seat, table.microbes[move.microbe]
    table.put(actor._replace(energy=actor.energy - actor.evolve_cost, moves=actor.moves - 1))
    table.tell("{} pays its evolve cost of {} energy.", seat, actor, actor.evolve_cost)
    if actor.card.tier >= table.settings.evolution.winning_tier:
        # It is paying that wins, so there is no result for a response to come before.
        table.finish([seat], EVOLVED)
    else:
        table.stack += (Declared(seat, move),)


def next_question(table: MicrobesPosition) -> tuple[int, str] | None:
    """The seat and the decision that the top of the stack needs before it can be applied, if any."""
    seat, move = table.stack[-1]
    if move.card:
        host = table.microbes.get(move.target)
        payable = host and host.tolerates(move.card) and 0 < move.card.energy <= host.energy
        return (host.owner, "energy") if host and payable else None
    if _obstacle(table, move):
        return None
    if move.kind == "evolve":
        return seat, "successor"
    return (seat, "take") if move.ability.take and _takeable(table, move) else None


def answers(table: MicrobesPosition) -> list[Move]:
    move = table.stack[-1].move
    if table.decision == "energy":
        return [Move("pay"), Move("refuse")]
    if table.decision == "take":
        return [Move("take", amount=amount) for amount in range(_takeable(table, move), -1, -1)]
    parent, step = table.microbes[move.microbe].card, table.settings.evolution.step
    cards = [card for card in affordable(table, table.seat) if parent.evolves_into(card, step)]
    return [*(Move("become", card) for card in cards), Move("stay")]


def apply_top(table: MicrobesPosition, answer: Move) -> None:
    """`answer` is the reply to `next_question`, or a pass where there was none."""
    (seat, move), table.stack = table.stack[-1], table.stack[:-1]
    if move.card:
        _attach(table, seat, move.card, move.target, paid=answer.kind == "pay")
    elif obstacle := _obstacle(table, move):
        table.note(seat, Rule.CANCELLED)
        table.tell("  The action of {} is cancelled: {}.", seat, move.microbe, obstacle)
    elif move.kind == "evolve":
        _evolve(table, table.microbes[move.microbe], answer.card)
    elif move.ability.attack:
        _attack(table, seat, move, answer.amount)
    else:
        _effects(table, seat, move.ability, move.microbe, move.target)
        if move.food:
            _consume(table, seat, move.food)
        if move.ability.stress:
            table.stress(move.target)


def _obstacle(table: MicrobesPosition, move: Move) -> str:
    """What has made a declared action impossible, if anything has."""
    actor = table.microbes.get(move.microbe)
    if actor is None:
        return "it has died"
    if actor.stressed:
        return "it is stressed"
    if move.kind == "act" and move.ability not in actor.actions:
        return "it has lost that action"
    return "its target has died" if move.target and move.target not in table.microbes else ""


def _takeable(table: MicrobesPosition, move: Move) -> int:
    return most_taken(table.microbes[move.microbe], table.microbes[move.target], move.ability)


def _effects(table: MicrobesPosition, seat: int, ability: Ability, source: str, target: str) -> None:
    """All but `stress`, which comes last because it can take the target out of play."""
    if ability.purge:
        table.purge(target)
    if ability.unstress:
        table.unstress(target)
    if ability.sap:
        table.change_energy(target, -ability.sap)
    if ability.energy:
        table.change_energy(source, ability.energy)
    if ability.dna:
        table.note(seat, Rule.DNA_GAINED)
        table.change_dna(seat, ability.dna)
    if ability.lost_dna:
        table.change_dna(seat, -ability.lost_dna)
    if ability.drain:
        table.change_dna(1 - seat, -ability.drain)
    if ability.mill:
        _mill(table, 1 - seat, ability.mill)
    if ability.draw:
        table.draw(seat, ability.draw)
    if ability.forced_draw:
        table.draw(1 - seat, ability.forced_draw)


def _mill(table: MicrobesPosition, seat: int, wanted: int) -> None:
    side, cards = table.sides[seat], table.off_the_deck(seat, wanted)
    side.discards += tuple(cards)
    if table.narrated:
        lost = ", ".join(card.name for card in cards) or "nothing"
        table.tell("  The deck of {who} loses {}, and has {}.", seat, lost, counted(len(side.deck), "card"))


def _attack(table: MicrobesPosition, seat: int, move: Move, taken: int) -> None:
    attacker, defender, ability = table.microbes[move.microbe], table.microbes[move.target], move.ability
    lead = attacker.strength - defender.strength
    table.note(seat, Rule.ATTACK_HIGHER if lead > 0 else Rule.ATTACK_LOWER if lead else Rule.ATTACK_EQUAL)
    table.note(seat, Rule.ATTACK_OWN, defender.owner == seat)
    table.tell("  Strength {} against {}.", seat, attacker.strength, defender.strength)
    if not defender.stressed:
        table.stress(defender.tag)
    if lead <= 0:
        table.stress(attacker.tag)
    # A defender that was stressed already dies last, so that it can still be robbed.
    if lead >= 0:
        if ability.take:
            _take(table, attacker, defender, ability, taken)
        _effects(table, seat, ability, attacker.tag, defender.tag)
    if defender.stressed:
        table.kill(defender.tag)
    elif lead >= 0 and ability.stress:
        table.stress(defender.tag)


def _take(table: MicrobesPosition, attacker: Microbe, defender: Microbe, attack: Ability, taken: int) -> None:
    most, seat = most_taken(attacker, defender, attack), attacker.owner
    table.note(seat, Rule.TAKEN_LESS, taken < most)
    table.note(seat, Rule.TAKE_EMPTIES, most == defender.energy < attack.take)
    table.note(seat, Rule.TAKE_FILLS, most < min(attack.take, defender.energy))
    if taken:
        table.note(seat, Rule.TAKEN)
        table.change_energy(defender.tag, -taken)
        table.change_energy(attacker.tag, taken)


def _consume(table: MicrobesPosition, seat: int, food: Food) -> None:
    side, name = table.sides[seat], food.card.name
    left: tuple[Food, ...] = ()
    if food.counters:
        left = (food._replace(counters=max(0, food.counters - table.settings.turn.counters_consumed)),)
        table.note(seat, Rule.COUNTER_CONSUMED)
        table.tell("  {} has {} left.", seat, name, counted(left[0].counters, "counter"))
    elif not food.stressed:
        left = (food._replace(stressed=True),)
        table.note(seat, Rule.FOOD_STRESSED)
        table.tell("  {} is stressed.", seat, name)
    else:
        table.discard(seat, food.card)
        table.note(seat, Rule.FOOD_DISCARDED)
        table.tell("  {} is eaten up.", seat, name)
    index = side.food.index(food)
    side.food = side.food[:index] + left + side.food[index + 1 :]


def _evolve(table: MicrobesPosition, parent: Microbe, card: Card | None) -> None:
    seat = parent.owner
    if card is None:
        table.note(seat, Rule.NOT_EVOLVED)
        table.tell("  {} stays as it is.", seat, parent)
        return
    table.pay_for(seat, card)
    table.note(seat, Rule.EVOLVED)
    table.note(seat, Rule.EVOLVED_BY_ANY, parent.card.phylum != card.phylum)
    table.tell("  {} evolves into {} (tier {}) for {} DNA.", seat, parent, card.name, card.tier, card.dna)
    table.remove(parent.tag)
    table.put(Microbe.of(card, seat, parent.tag))


def _attach(table: MicrobesPosition, seat: int, card: Card, tag: str, paid: bool) -> None:
    host = table.microbes.get(tag)
    if host is None:
        return _fail(table, seat, card, Rule.HOST_GONE, f"{tag} has died")
    if not host.tolerates(card):
        return _fail(table, seat, card, Rule.NOT_TOLERATED, f"{tag} can't tolerate it")
    if card.energy and not paid:
        return _fail(table, seat, card, Rule.ENERGY_REFUSED, f"{tag} doesn't pay its {card.energy} energy")
    table.note(seat, Rule.ATTACHED)
    table.tell("  {} attaches to {}.", seat, card.name, host)
    if card.energy:
        table.note(host.owner, Rule.MUTATION_ENERGY)
        table.change_energy(tag, -card.energy)
    if card.on_attach.purge:
        table.purge(tag)
    host = table.microbes[tag]
    table.put(host.with_mutations((*host.mutations, Attached(card, seat))))
    _effects(table, seat, card.on_attach._replace(purge=0), tag, tag)
    if card.on_attach.stress:
        table.stress(tag)
    return None


def _fail(table: MicrobesPosition, seat: int, mutation: Card, rule: Rule, reason: str) -> None:
    table.note(seat, rule)
    table.tell("  {} is discarded: {}.", seat, mutation.name, reason)
    table.discard(seat, mutation)
