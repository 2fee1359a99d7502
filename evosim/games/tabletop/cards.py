"""The traits, and the deck of cards that carry them."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, NamedTuple

from evosim.config.files import InputFile
from evosim.config.kinds import Choice, Whole
from evosim.config.schema import REQUIRED, Settings, setting
from evosim.games.text import Notes
from evosim.inputs.records import read_records
from evosim.report.words import spaced

#: Each trait and its reminder text, in which `{}` is its number in the `traits` settings.
TRAITS = {
    "carnivore": "attacks smaller species, never eats plants",
    "ambush": "ignores warning calls",
    "pack_hunting": "adds its population to its size in attack",
    "burrowing": "safe once it is fed",
    "climbing": "safe from hunters that don't climb",
    "hard_shell": "+{} size in defence",
    "horns": "its attacker loses {} population",
    "symbiosis": "safe if its right neighbour is larger",
    "warning_call": "both its neighbours are safe",
    "defensive_herding": "safe unless the hunter has more population",
    "cooperation": "when it eats, its right neighbour takes {}",
    "fat_tissue": "once fed, stores food up to its body size",
    "fertile": "+{} population if food is left in the hole",
    "foraging": "{} more plant whenever it eats plants",
    "scavenger": "{} meat after every attack",
    "intelligence": "discard: {} plants, or ignore a defence",
    "long_neck": "{} plant from the bank before feeding",
}
TRAIT = Choice(TRAITS, "trait")
STANDARD_DECK = Path(__file__).with_name("deck.csv")


class Card(NamedTuple):
    trait: str
    food: int

    def __str__(self) -> str:
        return f"{spaced(self.trait)} ({self.food})"


class CardRow(Settings):
    trait: Annotated[str, TRAIT] = setting(REQUIRED, "The trait that the card gives.")
    food: Annotated[int, Whole(-99, 99)] = setting(REQUIRED, "Plants that it adds as a food card.")
    copies: Annotated[int, Whole(0, 1000)] = setting(1, "How many such cards there are.")
    notes: Notes | None = setting(None, "Your own remarks, which the game ignores.")


@lru_cache(maxsize=64)
def read_deck(file: InputFile | None, without: tuple[str, ...] = ()) -> tuple[Card, ...]:
    """The cards in sorted order, so that the order of a file's rows changes no game."""
    rows = [row for row, _ in read_records(file or InputFile.read(STANDARD_DECK), CardRow, "trait")]
    cards = (Card(row.trait, row.food) for row in rows for _ in range(row.copies))
    return tuple(sorted(card for card in cards if card.trait not in without))
