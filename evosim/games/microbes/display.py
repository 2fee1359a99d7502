"""The table, the choices and the rules as text for people."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from evosim.games.microbes.cards import FOOD, MICROBE, PHRASES, Ability, Card
from evosim.games.microbes.pieces import Food, Microbe, Move
from evosim.games.microbes.settings import MicrobesSettings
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


def render(view: MicrobesView, names: Sequence[str]) -> str:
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


_PLAIN_CHOICES = {
    "go_first": "Go first",
    "go_second": "Go second",
    "mulligan": "Show this hand and draw a new one",
    "keep": "Keep it",
    "done": "Leave the rest stressed",
    "end": "End the turn",
    "doze": "Pass, and ask me again only when provoked",
    "pass": "Pass, and ask me at every chance",
    "pay": "Pay, and let it attach",
    "refuse": "Refuse, and have it discarded",
    "stay": "Don't evolve (the energy is spent)",
}


def question(view: MicrobesView) -> str:
    rules = view.settings.turn
    match view.decision:
        case "toss":
            skips = view.settings.opening.skip_start_step
            return "Who goes first?" + " The first turn brings no DNA and no card." * skips
        case "mulligan":
            return "You have no tier 1 microbe. Mulligan?"
        case "unstress":
            return f"Unstress a microbe, for {'free' if view.free_unstress else f'{rules.unstress_cost} DNA'}"
        case "respond" if view.stack:
            return "Respond with a mutation?"
        case "respond":
            return f"Play a mutation before your opponent {'ends the turn' if view.closing else 'goes on'}?"
        case "target" if view.aiming:
            card, actor = view.aiming.card, view.aiming.microbe
            return f"{card.name if card else view.microbes[actor]}: on which microbe? (u goes back)"
        case "energy" if card := view.stack[-1].move.card:
            return f"Pay {card.energy} energy from {view.stack[-1].move.target} for {card.name}?"
        case "take":
            return f"How much energy does {view.microbes[view.stack[-1].move.microbe]} take?"
        case "successor":
            return f"What does {view.microbes[view.stack[-1].move.microbe]} evolve into?"
        case "discard":
            return f"Discard down to {counted(rules.hand_limit, 'card')}"
    return f"Your main step, with {view.me.dna} DNA"


def describe(view: MicrobesView, action: Move, names: Sequence[str]) -> str:
    card = action.card
    match action.kind:
        case "aim":
            aimed = action.aimed(view.microbes)
            # A sole target is taken without asking, so it is named here.
            target = f" on {_target(view, aimed[0])}" if len(aimed) == 1 else " on…"
            return (_playing(card) if card else _acting(action)) + target
        case "act" | "mutate" if action.target:
            return _target(view, action)
        case "act":
            return _acting(action) + (f" on {food_text(action.food)}" if action.food else "")
        case "play" | "become" if card:
            return _playing(card)
        case "discard" if card:
            return f"Discard {card.name}"
        case "evolve":
            microbe = view.microbes[action.microbe]
            if view.wins_by_evolving(microbe):
                return f"{microbe.tag} evolve, and WIN"
            payable = any(card.dna <= view.me.dna for card in view.successors(microbe))
            lack = "too little DNA" if view.successors(microbe) else "no card for it"
            return f"{microbe.tag} evolve" + f" ({lack})" * (not payable)
        case "unstress":
            return f"Unstress {view.microbes[action.microbe]}"
        case "take":
            return f"Take {action.amount} energy"
        case "end" if not view.owned(view.seat):
            return "End the turn, and lose"
    return _PLAIN_CHOICES[action.kind]


def _acting(move: Move) -> str:
    return f"{move.microbe} [{move.ability.text}]"


def _playing(card: Card) -> str:
    return f"Play {card.name} ({card.dna} DNA)"


def _target(view: MicrobesView, move: Move) -> str:
    """The microbe, and what would become of it if nobody responded."""
    target = view.microbes[move.target]
    remarks = ["yours"] * (target.owner == view.seat)
    if move.card:
        remarks += _mutation_remarks(move.card, target)
    elif move.ability.attack:
        strength = view.microbes[move.microbe].strength
        remarks += [f"{strength} against {target.strength}", f"it {_fate(target)}"]
        if strength <= target.strength:
            remarks.append(f"and {move.microbe} is stressed" if target.stressed else f"so is {move.microbe}")
    elif move.ability.stress:
        remarks.append(f"it {_fate(target)}")
    return str(target) + f" ({', '.join(remarks)})" * bool(remarks)


def _mutation_remarks(card: Card, host: Microbe) -> list[str]:
    if not host.tolerates(card):
        return ["can't tolerate it"]
    if card.energy > host.energy:
        return ["can't pay the energy"]
    return [f"it {_fate(host)}"] * card.on_attach.stress


def _fate(microbe: Microbe) -> str:
    return "dies" if microbe.stressed else "is stressed"


def reference(settings: MicrobesSettings) -> str:
    turn, evolution = settings.turn, settings.evolution
    cards = sorted({card for deck in settings.pairing(0) for card in deck.cards})
    decks = ", ".join(deck.name for deck in settings.decks_in_use)
    rules = [
        f"Win by paying the evolve cost of a tier {evolution.winning_tier} microbe, or when your opponent "
        "ends a turn with no microbes or must draw from an empty deck.",
        f"Start step: gain {turn.dna} DNA, draw {turn.draw}, and unstress your food and "
        f"{counted(turn.free_unstress, 'microbe')}. More microbes cost {turn.unstress_cost} DNA each.",
        "Main step: play tier 1 microbes and food. Each unstressed microbe that isn't new has "
        f"{counted(turn.actions, 'action')}. End step: discard down to {turn.hand_limit}.",
        "Evolving is an action: pay the energy, then the DNA for a microbe from your hand that is of the "
        f"same phylum and {counted(evolution.step, 'tier')} higher.",
        "An attack stresses the defender, and the attacker too unless it is stronger. A microbe that is "
        "stressed twice dies.",
        "Eaten food loses a counter. With none it is stressed, and the next time discarded.",
        "Either player may play mutations on any microbe in a main step, within its tolerance. The last "
        "played is applied first. Stressing a microbe cancels its waiting action.",
        "You are provoked when your opponent evolves, mutates a microbe of yours, aims an action or is "
        "about to win by evolving.",
        "On the table, energy is shown out of the evolve cost, which is also the most that a microbe holds, "
        "and the strength of its mutations out of its tolerance.",
        f"The decks are {decks}. To choose yours and your opponent's, start with "
        "--seat 1 --set decks.use=YOURS,THEIRS.",
    ]
    phrases = [f"  {phrase}: {meaning}" for phrase, (_, meaning) in PHRASES.items()]
    lines = ["**Cards in these decks** (DNA cost)", *card_rows(cards), "**Phrases on cards**", *phrases]
    return laid_out([*lines, "**Rules**", *(f"  {rule}" for rule in rules)])
