"""The microbe game's settings and deck lists. The defaults are the designer's rules."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import permutations
from pathlib import Path
from typing import Annotated, ClassVar, NamedTuple

from evosim.config.errors import ConfigError, Place, Problem, collecting, nearest, unknown
from evosim.config.files import InputFile
from evosim.config.kinds import Text, Whole, fold
from evosim.config.schema import REQUIRED, Conflict, Settings, setting
from evosim.games.microbes.cards import Amount, Card, CardNumbers, CardRow, Name, read_cards
from evosim.games.settings import CardFile, GameSettings, SearchSettings, Switch, usual_search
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
    if faults := list(_faults(rows, cards, min_size, max_copies)):
        raise ConfigError(*(Problem(fault, f"deck {name}", place) for fault, place in faults))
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


PRINTED_TIERS = 3
Count = Annotated[int, Whole(1, 99)]
Changes = tuple[tuple[str, CardNumbers], ...]


class DeckName(Text):
    """Also reads `bloom, hunters` as two names."""

    splits = True


class Cards(Settings):
    file: CardFile = setting(None, "Your own cards, as CSV or YAML. None is the set that ships.")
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
    file: CardFile = setting(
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
    toss: Switch = setting(
        True, "Whether the winner of a toss chooses who goes first. If not, the first seat does."
    )
    skip_start_step: Switch = setting(True, "Whether the first turn has no start step.")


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

    search: SearchSettings = usual_search(playouts=32, candidates=4, horizon=4)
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
