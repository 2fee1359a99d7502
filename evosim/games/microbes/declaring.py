"""What may be played or declared in the main step, and paying for it."""

from __future__ import annotations

from collections.abc import Iterator

from evosim.games.microbes.cards import FOOD, MUTATION, Card
from evosim.games.microbes.events import EVOLVED, Rule
from evosim.games.microbes.pieces import Declared, Food, Microbe, Move
from evosim.games.microbes.table import MicrobesPosition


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
