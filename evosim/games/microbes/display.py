"""The table as a person sees it: one row for each microbe and each card in hand."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from evosim.games.microbes.abilities import Ability
from evosim.games.microbes.cards import FOOD, MICROBE, Card
from evosim.games.microbes.pieces import Food, Microbe, Move
from evosim.games.microbes.view import MicrobesView
from evosim.games.text import counted

WIDTH = 80
#: The least room worth giving to the text beside a row; with less, it goes underneath.
NARROWEST_TEXT = 28
_SHORTHAND = (
    (r"gain (\d+)", r"+\1"),
    (r"lose (\d+)", r"-\1"),
    (r"pay (\d+)", r"\1"),
    (" energy", "E"),
    ("consume", "eat"),
    (" to ", ": "),
    (" and ", ", "),
)


class Row(NamedTuple):
    name: str
    #: A microbe's tier, strength, energy and mutations.
    numbers: tuple[str, ...]
    text: str


HEADINGS = Row("", ("tier", "str", "E", "mut"), "actions (E: energy)")


def brief(ability: Ability) -> str:
    """`pay 1 energy to attack and take 2 energy` as `1E: attack, take 2E`."""
    text = ability.text
    for pattern, short in _SHORTHAND:
        text = re.sub(pattern, short, text)
    return text


def card_text(card: Card) -> str:
    """What a food or a mutation does."""
    if card.type == FOOD:
        limit = f" up to {card.max_counters}" if card.max_counters else ""
        growth = f", +{card.growth} a turn{limit}" if card.growth else ""
        return f"food with {counted(card.counters, 'counter')}{growth}"
    changes = (("str", card.strength), ("tolerance", card.tolerance), ("evolve cost", card.evolve))
    effects = [f"{name} {change:+}" for name, change in changes if change]
    effects += [brief(card.on_attach), *(f"new action [{brief(action)}]" for action in card.actions)]
    cost = f", host pays {card.energy}E" * bool(card.energy)
    return f"mutation {card.mutation_strength}{cost}: {', '.join(filter(None, effects)) or 'no effect'}"


def food_text(food: Food) -> str:
    return f"{food.card.name} ({'stressed' if food.stressed else food.counters})"


def card_rows(cards: Iterable[Card], phyla: Iterable[str]) -> Iterator[Row]:
    """Each begins with the card's cost in DNA."""
    in_order = sorted(cards, key=lambda card: (card.type != MICROBE, card.type, card.tier))
    for card, copies in Counter(in_order).items():
        name = f"({card.dna}) {card.name}" + f" ×{copies}" * (copies > 1)
        if card.type == MICROBE:
            numbers = (_tier(card, phyla), str(card.strength), f"-/{card.evolve}", f"-/{card.tolerance}")
            yield Row(name, numbers, _actions(card.actions))
        else:
            yield Row(name, (), card_text(card))


def table(view: MicrobesView, names: Sequence[str]) -> str:
    paying_for_own = view.decision == "energy" and view.stack[-1].seat == view.seat
    if view.decision in ("toss", "target", "take") or paying_for_own:
        return ""
    phyla = {card.phylum for player in view.players for card in player.deck_list.cards}
    lines: list[Row | str] = [HEADINGS]
    for seat in (1 - view.seat, view.seat):
        lines += _side(view, seat, names[seat], phyla)
    if view.hand:
        lines += ["**Your hand** (DNA cost)", *card_rows(view.hand, phyla)]
    if view.stack:
        lines.append("**Waiting**, to be applied from the top")
        lines += [f"  {names[seat]}: {_declared(view, move)}" for seat, move in reversed(view.stack)]
    return laid_out(lines)


def _side(view: MicrobesView, seat: int, name: str, phyla: set[str]) -> Iterator[Row | str]:
    player = view.players[seat]
    zones = f"{player.dna} DNA, hand {player.hand_size}, deck {player.deck_size}"
    yield f"**{name}** with {player.deck_list.name}: {zones}"
    for microbe in sorted(view.owned(seat)):
        energy, load = f"{microbe.energy}/{microbe.evolve_cost}", f"{microbe.load}/{microbe.tolerance}"
        numbers = (_tier(microbe.card, phyla), str(microbe.strength), energy, load)
        yield Row(str(microbe), numbers, _doings(view, microbe))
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
    return f"{actor}{f' on {aim}' * bool(aim)} ({brief(move.ability)})"


def _tier(card: Card, phyla: Iterable[str]) -> str:
    """With as much of the phylum as tells it from the others."""
    others = [phylum for phylum in phyla if phylum != card.phylum]
    length = next(n for n in count(4) if all(other[:n] != card.phylum[:n] for other in others))
    return f"{card.tier} {card.phylum[:length].replace('_', ' ')}"


def _actions(actions: Iterable[Ability]) -> str:
    return " | ".join(map(brief, actions))


def laid_out(lines: Sequence[Row | str]) -> str:
    """The rows in columns, and everything within `WIDTH`."""
    rows = [line for line in lines if isinstance(line, Row)]
    name_width = max(len(row.name) for row in rows)
    widths = [max(map(len, column)) for column in zip(*(r.numbers for r in rows if r.numbers), strict=True)]
    text = []
    for line in lines:
        if isinstance(line, Row):
            cells = [line.name.ljust(name_width), *map(str.ljust, line.numbers, widths)]
            text += _beside(f"  {' '.join(cells)} ", line.text)
        else:
            text += textwrap.wrap(line, WIDTH, subsequent_indent=" " * 4)
    return "\n".join(text)


def _beside(start: str, text: str) -> list[str]:
    """`text` after `start`, broken between actions where it can be."""
    fits = WIDTH - len(start) >= NARROWEST_TEXT
    indent = len(start) if fits else 6
    pieces: list[str] = []
    for part in text.split(" | "):
        if pieces and len(f"{pieces[-1]} | {part}") <= WIDTH - indent:
            pieces[-1] += f" | {part}"
        else:
            pieces += textwrap.wrap(part, WIDTH - indent, subsequent_indent="  ")
    first = start + (pieces.pop(0) if fits and pieces else "")
    return [first.rstrip(), *(" " * indent + piece for piece in pieces)]
