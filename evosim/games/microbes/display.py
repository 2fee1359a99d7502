"""The table, the menus and the rules, as a person reads them."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from evosim.games.microbes.abilities import PHRASES, Ability
from evosim.games.microbes.cards import FOOD, MICROBE, Card
from evosim.games.microbes.pieces import Food, Microbe, Move
from evosim.games.microbes.settings import MicrobesSettings
from evosim.games.text import counted

if TYPE_CHECKING:
    from evosim.games.microbes.view import MicrobesView

WIDTH = 80
_PLAIN_CHOICES = {
    "go_first": "Go first",
    "go_second": "Go second",
    "mulligan": "Show this hand and draw a new one",
    "keep": "Keep it",
    "done": "Leave the rest stressed",
    "end": "End the turn",
    "pass": "Pass",
    "doze": "Pass until provoked this turn",
    "pay": "Pay, and let it attach",
    "refuse": "Refuse, and have it discarded",
    "stay": "Don't evolve (the energy is spent)",
}


def card_text(card: Card) -> str:
    if card.type == MICROBE:
        numbers = f"strength {card.strength}, tolerance {card.tolerance}, evolve {card.evolve}"
        parts = [f"tier {card.tier} {_phylum(card)}, {numbers}", _actions(card.actions)]
    elif card.type == FOOD:
        limit = f" up to {card.max_counters}" if card.max_counters else ""
        growth = f", +{card.growth} a turn{limit}" if card.growth else ""
        parts = [f"food, {counted(card.counters, 'counter')}{growth}"]
    else:
        changes = (("strength", card.strength), ("tolerance", card.tolerance), ("evolve", card.evolve))
        parts = [
            f"mutation of {card.mutation_strength}"
            + (f", host pays {card.energy} energy" * bool(card.energy)),
            ", ".join(f"{name} {change:+}" for name, change in changes if change),
            card.on_attach.text,
            f"new action: {_actions(card.actions)}" * bool(card.actions),
        ]
    return f"{card.name} ({card.dna} DNA): {'; '.join(filter(None, parts))}"


def table(view: MicrobesView, names: Sequence[str]) -> str:
    lines = [*_side(view, 1 - view.seat, names), *_side(view, view.seat, names)]
    if view.hand:
        lines.append("**Your hand**")
        lines += [f"  {f'{n} × ' * (n > 1)}{card_text(card)}" for card, n in Counter(view.hand).items()]
    if view.stack:
        lines.append("**Waiting, to be applied from the top**")
        lines += [f"  {names[seat]}: {_declared(move)}" for seat, move in reversed(view.stack)]
    return _wrapped(lines)


def _side(view: MicrobesView, seat: int, names: Sequence[str]) -> Iterator[str]:
    player = view.players[seat]
    zones = f"{player.dna} DNA, hand {player.hand_size}, deck {player.deck_size}"
    yield f"**{names[seat]}** ({player.deck_list.name}): {zones}"
    for microbe in sorted(view.owned(seat)):
        yield from _microbe(microbe, view.current == seat)
    if player.food:
        yield f"  Food: {', '.join(map(_food, player.food))}"
    if player.discards:
        pile = sorted(Counter(card.name for card in player.discards).items())
        yield f"  Discards: {', '.join(name + f' ×{n}' * (n > 1) for name, n in pile)}"


def _microbe(microbe: Microbe, in_turn: bool) -> Iterator[str]:
    status = " STRESSED" if microbe.stressed else " (no action left)" if in_turn and not microbe.moves else ""
    yield (
        f"  {microbe}{status}: strength {microbe.strength}, energy {microbe.energy}/{microbe.evolve_cost}, "
        f"mutations {microbe.load}/{microbe.tolerance}"
    )
    mutations = ", ".join(attached.card.name for attached in microbe.mutations)
    parts = [f"tier {microbe.card.tier} {_phylum(microbe.card)}", _actions(microbe.actions), mutations]
    yield f"      {'; '.join(filter(None, parts))}"


def _declared(move: Move) -> str:
    if move.card:
        return f"on {move.target}, {card_text(move.card)}"
    if move.kind == "evolve":
        return f"{move.microbe} evolves"
    target = move.food.card.name if move.food else move.target
    return f"{move.microbe}{f' on {target}' * bool(target)}: {move.ability.text}"


def question(view: MicrobesView) -> str:
    rules = view.settings.turn
    match view.decision:
        case "toss":
            return "You won the toss. Who goes first?"
        case "mulligan":
            return "You have no tier 1 microbe. Mulligan?"
        case "unstress":
            return f"Unstress a microbe, for {'free' if view.free_unstress else f'{rules.unstress_cost} DNA'}"
        case "respond" if view.stack:
            return "Respond with a mutation?"
        case "respond":
            return f"Play a mutation before your opponent {'ends the turn' if view.closing else 'goes on'}?"
        case "energy":
            move = view.stack[-1].move
            assert move.card
            return f"Pay {move.card.energy} energy from {move.target} for {move.card.name}?"
        case "take":
            return f"How much energy does {view.stack[-1].move.microbe} take?"
        case "successor":
            return f"What does {view.microbes[view.stack[-1].move.microbe]} evolve into?"
        case "discard":
            return f"Discard down to {counted(rules.hand_limit, 'card')}"
    return "Your main step"


def choice(view: MicrobesView, move: Move) -> str:
    card = move.card
    match move.kind:
        case "act":
            return _action_choice(view, move)
        case "mutate" if card:
            fits = view.microbes[move.target].tolerates(card)
            return f"{card.name} on {move.target}{'' if fits else ' (no room)'}"
        case "play" | "become" if card:
            return f"Play {card.name} ({card.dna} DNA)"
        case "discard" if card:
            return f"Discard {card.name}"
        case "evolve":
            microbe = view.microbes[move.microbe]
            if view.wins_by_evolving(microbe):
                return f"{microbe.tag}: evolve, and win"
            payable = any(card.dna <= view.me.dna for card in view.successors(microbe))
            return f"{microbe.tag}: evolve{'' if payable else ' (no card to play)'}"
        case "unstress":
            return f"Unstress {view.microbes[move.microbe]}"
        case "take":
            return f"Take {move.amount} energy"
        case "end" if not view.owned(view.seat):
            return "End the turn, and lose"
    return _PLAIN_CHOICES[move.kind]


def _action_choice(view: MicrobesView, move: Move) -> str:
    """Brief, since the table gives each action in full; but two actions never read the same."""
    actor, ability = view.microbes[move.microbe], move.ability
    alike = sum((a.attack, a.consume) == (ability.attack, ability.consume) for a in actor.actions)
    in_full = f": {ability.text}" * (alike > 1)
    if move.food:
        return f"{actor.tag} eats {_food(move.food)}{in_full}"
    if ability.attack:
        target = view.microbes[move.target]
        remark = ", kills" * target.stressed + ", yours" * (target.owner == view.seat)
        return f"{actor.tag} attacks {target.tag} ({actor.strength} v {target.strength}{remark}){in_full}"
    return f"{actor.tag}{f' on {move.target}' * bool(move.target)}: {ability.text}"


def reference(settings: MicrobesSettings) -> str:
    turn, evolution = settings.turn, settings.evolution
    cards = sorted({card for deck in settings.decks_in_use for card in deck.cards})
    rules = [
        "**Cards**",
        *(f"  {card_text(card)}" for card in sorted(cards, key=lambda card: (card.type, card.tier))),
        "**Phrases on cards**",
        *(f"  {phrase}: {meaning}" for phrase, (_, meaning) in PHRASES.items()),
        "**Rules**",
        f"  Win by paying the evolve cost of a tier {evolution.winning_tier} microbe, or when your opponent "
        "ends a turn with no microbes or must draw from an empty deck.",
        f"  Start step: gain {turn.dna} DNA, draw {turn.draw}, and unstress your food and "
        f"{counted(turn.free_unstress, 'microbe')}. More microbes cost {turn.unstress_cost} DNA each.",
        "  Main step: play tier 1 microbes and food. Each unstressed microbe that isn't new has "
        f"{counted(turn.actions, 'action')}. End step: discard down to {turn.hand_limit}.",
        f"  Evolving is an action: pay the energy, then the DNA for a microbe of the same phylum, "
        f"{counted(evolution.step, 'tier')} higher. A microbe holds no more energy than its evolve cost.",
        "  An attack stresses the defender, and the attacker too unless it is stronger. A microbe that is "
        "stressed twice dies.",
        "  Consumed food loses a counter. With none it is stressed, and then discarded.",
        "  Either player may play mutations on any microbe in a main step, within its tolerance. The last "
        "played is applied first. Stressing a microbe cancels its waiting action.",
        "  You are provoked when your opponent evolves, plays a mutation or aims an action at a microbe.",
    ]
    return _wrapped(rules)


def _food(food: Food) -> str:
    return f"{food.card.name} ({'stressed' if food.stressed else food.counters})"


def _phylum(card: Card) -> str:
    return card.phylum.replace("_", " ")


def _actions(actions: Iterable[Ability]) -> str:
    return " / ".join(action.text for action in actions)


def _wrapped(lines: Iterable[str]) -> str:
    return "\n".join(textwrap.fill(line, WIDTH, subsequent_indent=" " * 6) for line in lines)
