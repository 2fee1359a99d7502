"""The table as a person sees it: each microbe and each card in hand, in words."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from evosim.games.microbes.abilities import Ability
from evosim.games.microbes.cards import FOOD, MICROBE, Card
from evosim.games.microbes.pieces import Food, Microbe, Move
from evosim.games.microbes.view import MicrobesView
from evosim.games.text import counted

WIDTH = 80


def card_text(card: Card) -> str:
    """What a food or a mutation does."""
    if card.type == FOOD:
        limit = f" up to {card.max_counters}" if card.max_counters else ""
        growth = f", +{card.growth} a turn{limit}" if card.growth else ""
        return f"food with {counted(card.counters, 'counter')}{growth}"
    changes = (("strength", card.strength), ("tolerance", card.tolerance), ("evolve cost", card.evolve))
    effects = [f"{name} {change:+}" for name, change in changes if change]
    effects += [card.on_attach.text, *(f"new action [{action.text}]" for action in card.actions)]
    cost = f", host pays {card.energy} energy" * bool(card.energy)
    return f"mutation {card.mutation_strength}{cost}: {', '.join(filter(None, effects)) or 'no effect'}"


def food_text(food: Food) -> str:
    return f"{food.card.name} ({'stressed' if food.stressed else food.counters})"


def card_rows(cards: Iterable[Card]) -> Iterator[str]:
    """Each begins with the card's cost in DNA."""
    in_order = sorted(cards, key=lambda card: (card.type != MICROBE, card.type, card.tier))
    for card, copies in Counter(in_order).items():
        name = f"  ({card.dna}) {card.name}" + f" ×{copies}" * (copies > 1)
        if card.type == MICROBE:
            yield f"{name}: {_kind(card)}, strength {card.strength}, tolerance {card.tolerance}"
            yield _beneath(f"evolves for {card.evolve} energy", _actions(card.actions))
        else:
            yield f"{name}: {card_text(card)}"


def table(view: MicrobesView, names: Sequence[str]) -> str:
    paying_for_own = view.decision == "energy" and view.stack[-1].seat == view.seat
    if view.decision in ("toss", "target", "take") or paying_for_own:
        return ""
    lines: list[str] = []
    for seat in (1 - view.seat, view.seat):
        lines += _side(view, seat, names[seat])
    if view.hand:
        lines += ["**Your hand** (DNA cost)", *card_rows(view.hand)]
    if view.stack:
        lines.append("**Waiting**, to be applied from the top")
        lines += [f"  {names[seat]}: {_declared(view, move)}" for seat, move in reversed(view.stack)]
    return laid_out(lines)


def _side(view: MicrobesView, seat: int, name: str) -> Iterator[str]:
    player = view.players[seat]
    zones = f"{player.dna} DNA, hand {player.hand_size}, deck {player.deck_size}"
    yield f"**{name}** with {player.deck_list.name}: {zones}"
    for microbe in sorted(view.owned(seat)):
        energy, load = f"{microbe.energy}/{microbe.evolve_cost}", f"{microbe.load}/{microbe.tolerance}"
        yield (
            f"  {microbe}: {_kind(microbe.card)}, strength {microbe.strength}, "
            f"energy {energy}, mutations {load}"
        )
        yield _beneath(_doings(view, microbe))
    if player.food:
        yield f"  Food: {', '.join(map(food_text, player.food))}"
    if player.discards:
        pile = sorted(Counter(card.name for card in player.discards).items())
        yield f"  Discards: {', '.join(name + f' ×{n}' * (n > 1) for name, n in pile)}"


def _doings(view: MicrobesView, microbe: Microbe) -> str:
    parts = ["STRESSED"] * microbe.stressed
    if view.wins_by_evolving(microbe) and not microbe.room:
        parts.append("FULL: CAN WIN")
    spent = view.current == microbe.owner == view.seat and not microbe.moves
    parts.append("done for this turn" if spent else _actions(microbe.actions))
    if microbe.mutations:
        parts.append(f"has {', '.join(attached.card.name for attached in microbe.mutations)}")
    return " | ".join(filter(None, parts))


def _declared(view: MicrobesView, move: Move) -> str:
    actor, target = (view.microbes.get(tag, tag) for tag in (move.microbe, move.target))
    if move.card:
        return f"{move.card.name} on {target} ({card_text(move.card)})"
    if move.kind == "evolve":
        return f"{actor} evolves"
    aim = move.food.card.name if move.food else target
    return f"{actor}{f' on {aim}' * bool(aim)} ({move.ability.text})"


def _kind(card: Card) -> str:
    return f"tier {card.tier} {card.phylum.replace('_', ' ')}"


def _actions(actions: Iterable[Ability]) -> str:
    return " | ".join(action.text for action in actions)


def _beneath(*parts: str) -> str:
    return " " * 6 + " | ".join(filter(None, parts))


def laid_out(lines: Iterable[str]) -> str:
    return "\n".join(row for line in lines for row in textwrap.wrap(line, WIDTH, subsequent_indent=" " * 8))
