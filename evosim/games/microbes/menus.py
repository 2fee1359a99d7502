"""The question that a person is asked, and the words for each choice."""

from __future__ import annotations

from evosim.games.microbes.cards import Card
from evosim.games.microbes.display import food_text
from evosim.games.microbes.pieces import Microbe, Move
from evosim.games.microbes.view import MicrobesView
from evosim.games.text import counted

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


def choice(view: MicrobesView, move: Move) -> str:
    card = move.card
    match move.kind:
        case "aim":
            aimed = move.aimed(view.microbes)
            # A sole target is taken without asking, so it is named here.
            target = f" on {_target(view, aimed[0])}" if len(aimed) == 1 else " on…"
            return (_playing(card) if card else _acting(move)) + target
        case "act" | "mutate" if move.target:
            return _target(view, move)
        case "act":
            return _acting(move) + (f" on {food_text(move.food)}" if move.food else "")
        case "play" | "become" if card:
            return _playing(card)
        case "discard" if card:
            return f"Discard {card.name}"
        case "evolve":
            microbe = view.microbes[move.microbe]
            if view.wins_by_evolving(microbe):
                return f"{microbe.tag} evolve, and WIN"
            payable = any(card.dna <= view.me.dna for card in view.successors(microbe))
            lack = "too little DNA" if view.successors(microbe) else "no card for it"
            return f"{microbe.tag} evolve" + f" ({lack})" * (not payable)
        case "unstress":
            return f"Unstress {view.microbes[move.microbe]}"
        case "take":
            return f"Take {move.amount} energy"
        case "end" if not view.owned(view.seat):
            return "End the turn, and lose"
    return _PLAIN_CHOICES[move.kind]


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
        remarks += [f"and {move.microbe} is stressed" if target.stressed else f"so is {move.microbe}"] * (
            strength <= target.strength
        )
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
