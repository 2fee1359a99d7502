"""The microbe game's settings. The defaults are the designer's rules."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations
from typing import Annotated, ClassVar

from evosim.config.errors import ConfigError, Problem, collecting, unknown
from evosim.config.files import InputFile
from evosim.config.kinds import File, Flag, Text, Whole, fold
from evosim.config.schema import Conflict, Settings, setting
from evosim.games.microbes.cards import Amount, CardNumbers, CardRow, Name, read_cards
from evosim.games.microbes.decks import LARGEST_DECK, Deck, build_deck, read_lists
from evosim.games.settings import GameSettings, SearchSettings

PRINTED_TIERS = 3
Count = Annotated[int, Whole(1, 99)]
Changes = tuple[tuple[str, CardNumbers], ...]


class DeckName(Text):
    """Also reads `bloom, hunters` as two names."""

    splits = True


class Cards(Settings):
    file: Annotated[InputFile, File()] | None = setting(
        None, "Your own cards, as CSV or YAML. None is the set that ships."
    )
    changes: dict[Name, CardNumbers] = setting({}, "New numbers for cards, by name: {Didinium: {dna: 3}}.")

    def conflicts(self) -> Iterator[Conflict]:
        rows = read_cards(self.file)
        for name in self.changes:
            if fold(name) not in rows:
                yield Conflict((f"changes.{name}",), unknown("card", name, (r.name for r in rows.values())))
        for key, row in _changed(self.file, tuple(self.changes.items())).items():
            for conflict in row.conflicts():
                name = next(name for name in self.changes if fold(name) == key)
                yield Conflict(tuple(f"changes.{name}.{part}" for part in conflict.keys), conflict.message)


class Decks(Settings):
    file: Annotated[InputFile, File()] | None = setting(
        None, "Your own deck lists, as CSV or YAML with deck, card and copies. None is the three that ship."
    )
    use: tuple[Annotated[str, DeckName(40)], ...] = setting(
        (), "The decks that play; every pair meets in turn. Empty is all of them."
    )
    min_size: Annotated[int, Whole(1, LARGEST_DECK)] = setting(40, "The fewest cards in a deck.")
    max_copies: Annotated[int, Whole(1, LARGEST_DECK)] = setting(4, "The most copies of one card in a deck.")

    def conflicts(self) -> Iterator[Conflict]:
        lists = read_lists(self.file)
        for name in self.use:
            if fold(name) not in lists:
                yield Conflict(("use",), unknown("deck", name, (rows[0][0].deck for rows in lists.values())))


class Opening(Settings):
    dna: Amount = setting(4, "DNA that each player starts with.")
    hand: Count = setting(6, "Cards that each player starts with.")
    mulligan_hand: Count = setting(6, "Cards drawn after a mulligan.")
    toss: Annotated[bool, Flag()] = setting(
        True, "Whether the winner of a toss chooses who goes first. If not, the first seat does."
    )
    skip_start_step: Annotated[bool, Flag()] = setting(True, "Whether the first turn has no start step.")


class Turn(Settings):
    dna: Amount = setting(1, "DNA gained in the start step.")
    draw: Amount = setting(1, "Cards drawn in the start step.")
    free_unstress: Amount = setting(1, "Microbes that recover for nothing in the start step.")
    unstress_cost: Amount = setting(1, "DNA for each further microbe that recovers.")
    actions: Count = setting(1, "Actions for each microbe in the main step.")
    counters_consumed: Count = setting(1, "Counters that food loses when it is consumed.")
    hand_limit: Amount = setting(6, "Cards that may be kept in the end step.")


class Evolution(Settings):
    step: Annotated[int, Whole(1, 8)] = setting(1, "How many tiers higher the next microbe must be.")
    winning_tier: Annotated[int, Whole(1, 9)] = setting(3, "The tier whose evolve cost wins the game.")


class MicrobesSettings(GameSettings):
    seat_range: ClassVar[tuple[int, int]] = (2, 2)

    search: SearchSettings = setting(
        SearchSettings(playouts=32, candidates=4, horizon=4), "How hard the search bot thinks."
    )
    cards: Cards = setting(Cards(), "The card set.")
    decks: Decks = setting(Decks(), "The decks, and the rules for building one.")
    opening: Opening = setting(Opening(), "Setting up.")
    turn: Turn = setting(Turn(), "The steps of a turn.")
    evolution: Evolution = setting(Evolution(), "Evolving.")

    @property
    def decks_in_use(self) -> tuple[Deck, ...]:
        return _decks(self.cards.file, tuple(self.cards.changes.items()), self.decks)

    @property
    def pairings(self) -> list[tuple[Deck, Deck]]:
        """Every two decks, both ways round. A lone deck meets itself."""
        decks = self.decks_in_use
        return list(permutations(decks, 2)) or [(decks[0], decks[0])]

    def pairing(self, replicate: int) -> tuple[Deck, Deck]:
        """Each seat's deck. A pairing lasts two replicates, so that both bots get both decks."""
        pairs = self.pairings
        return pairs[replicate // 2 % len(pairs)]

    def conflicts(self) -> Iterator[Conflict]:
        yield from super().conflicts()
        highest = max(PRINTED_TIERS, self.evolution.winning_tier)
        for deck in self.decks_in_use:
            for key in ("hand", "mulligan_hand"):
                if getattr(self.opening, key) > len(deck.cards):
                    message = f"is more than the {len(deck.cards)} cards of the deck {deck.name}"
                    yield Conflict((f"opening.{key}", "decks"), message)
            for card in dict.fromkeys(card for card in deck.cards if card.tier > highest):
                message = f"{card.name} is of tier {card.tier}, but the highest is {highest}"
                yield Conflict(("cards", "evolution.winning_tier"), message)

    def cautions(self) -> Iterator[str]:
        for deck in dict.fromkeys(self.decks_in_use):
            if stranded := deck.stranded(self.evolution.step):
                names = ", ".join(f"{card.name} (tier {card.tier}, {card.phylum})" for card in stranded)
                yield f"Nothing in the deck {deck.name} can evolve into {names}."


def _changed(file: InputFile | None, changes: Changes) -> dict[str, CardRow]:
    rows = dict(read_cards(file))
    for name, numbers in changes:
        if fold(name) in rows:
            rows[fold(name)] = rows[fold(name)].model_copy(update=numbers.model_dump(exclude_none=True))
    return rows


@lru_cache(maxsize=64)
def _decks(card_file: InputFile | None, changes: Changes, rules: Decks) -> tuple[Deck, ...]:
    cards = {key: row.card() for key, row in _changed(card_file, changes).items()}
    lists = read_lists(rules.file)
    decks: list[Deck] = []
    problems: list[Problem] = []
    # `Decks.conflicts` reports the names that have no list.
    for key in filter(lists.__contains__, map(fold, rules.use or lists)):
        with collecting(problems):
            decks.append(build_deck(lists[key], cards, rules.min_size, rules.max_copies))
    if problems:
        raise ConfigError(*problems)
    return tuple(decks)
