"""Deck lists, and what makes a deck legal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, NamedTuple

from evosim.config.errors import ConfigError, Place, Problem, nearest
from evosim.config.files import InputFile
from evosim.config.kinds import Whole, fold
from evosim.config.schema import REQUIRED, Settings, setting
from evosim.games.microbes.cards import Card, Name
from evosim.games.text import Notes, counted
from evosim.inputs.records import read_records

STANDARD_DECKS = Path(__file__).with_name("decks.csv")
LARGEST_DECK = 1000


class DeckRow(Settings):
    deck: Name = setting(REQUIRED, "The deck's name.")
    card: Name = setting(REQUIRED, "A card's name.")
    copies: Annotated[int, Whole(0, LARGEST_DECK)] = setting(1, "How many of it the deck holds.")
    notes: Notes | None = setting(None, "For the designer; the game ignores it.")


DeckList = list[tuple[DeckRow, Place]]


class Deck(NamedTuple):
    name: str
    #: Sorted, so that the order of a file's rows changes no game.
    cards: tuple[Card, ...]

    def stranded(self, step: int) -> list[Card]:
        """The microbes that nothing in this deck can evolve into."""
        reached = {card for card in self.cards if card.tier == 1}
        higher = sorted({card for card in self.cards if card.tier > 1}, key=lambda card: (card.tier, card))
        for card in higher:
            if any(lower.evolves_into(card, step) for lower in reached):
                reached.add(card)
        return [card for card in higher if card not in reached]


@lru_cache(maxsize=64)
def read_lists(file: InputFile | None) -> dict[str, DeckList]:
    """Each deck's rows, by its folded name, in alphabetical order."""
    lists: dict[str, DeckList] = {}
    for row, place in read_records(file or InputFile.read(STANDARD_DECKS), DeckRow, "card"):
        lists.setdefault(fold(row.deck), []).append((row, place))
    return dict(sorted(lists.items()))


def build_deck(rows: DeckList, cards: Mapping[str, Card], min_size: int, max_copies: int) -> Deck:
    """Raises a ConfigError with all that makes the deck illegal. `cards` is by folded name."""
    name = rows[0][0].deck
    faults = [
        Problem(fault, f"deck {name}", place) for fault, place in _faults(rows, cards, min_size, max_copies)
    ]
    if faults:
        raise ConfigError(*faults)
    return Deck(name, tuple(sorted(cards[fold(row.card)] for row, _ in rows for _ in range(row.copies))))


def _faults(
    rows: DeckList, cards: Mapping[str, Card], min_size: int, max_copies: int
) -> Iterator[tuple[str, Place]]:
    copies: Counter[str] = Counter()
    for row, _ in rows:
        copies[fold(row.card)] += row.copies
    for key, (row, place) in {fold(row.card): (row, place) for row, place in rows}.items():
        if key not in cards:
            near = nearest(row.card, (card.name for card in cards.values()))
            advice = f"Did you mean {near!r}?" if near else "Define it in the file that `cards.file` names"
            yield f"there is no card called {row.card!r}. {advice}", place
        elif copies[key] > max_copies:
            yield f"has {copies[key]} copies of {row.card}; decks.max_copies allows {max_copies}", place
    size, start = copies.total(), rows[0][1]
    if size < min_size:
        yield f"has {counted(size, 'card')}; decks.min_size asks for {min_size}", start
    if size > LARGEST_DECK:
        yield f"has {size:,} cards; the most allowed is {LARGEST_DECK:,}", start
    if copies.keys() <= cards.keys() and not any(cards[key].tier == 1 for key in +copies):
        yield "has no tier 1 microbe, so it would lose on its first turn", start
