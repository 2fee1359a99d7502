"""The cards and the rules in brief, for a person who types `?`."""

from __future__ import annotations

from evosim.games.microbes.abilities import PHRASES
from evosim.games.microbes.display import card_rows, laid_out
from evosim.games.microbes.settings import MicrobesSettings
from evosim.games.text import counted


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
        "On the table, energy is shown out of the evolve cost, which is "
        "also the most that a microbe holds, and "
        "the strength of its mutations out of its tolerance.",
        f"The decks are {decks}. To choose yours and your opponent's, start with "
        "--seat 1 --set decks.use=YOURS,THEIRS.",
    ]
    return laid_out(
        [
            "**Cards in these decks** (DNA cost)",
            *card_rows(cards),
            "**Phrases on cards**",
            *(f"  {phrase}: {meaning}" for phrase, (_, meaning) in PHRASES.items()),
            "**Rules**",
            *(f"  {rule}" for rule in rules),
        ]
    )
