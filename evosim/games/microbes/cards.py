"""The cards: microbes (the rules' non-food organisms), food and mutations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from evosim.config.errors import ConfigError, Problem
from evosim.config.files import InputFile
from evosim.config.kinds import Choice, Whole, fold
from evosim.config.schema import REQUIRED, Conflict, Settings, setting
from evosim.games.microbes.abilities import Ability, ActionText, AttachText
from evosim.games.text import CardText, Notes
from evosim.inputs.records import read_records

STANDARD_CARDS = Path(__file__).with_name("cards.csv")
MICROBE, FOOD, MUTATION = "microbe", "food", "mutation"
ANY_PHYLUM = "any"
NOTHING = Ability()

Name = Annotated[str, CardText(40)]
Amount = Annotated[int, Whole(0, 99)]
Change = Annotated[int, Whole(-99, 99)]
Action = Annotated[Ability, ActionText()]

_ACTIONS = ("action_1", "action_2", "action_3")
#: The keys that mean something on each type of card, beside `name`, `type`, `dna` and `notes`.
_KEYS = {
    MICROBE: ("tier", "phylum", "strength", "tolerance", "evolve", *_ACTIONS),
    FOOD: ("counters", "growth", "max_counters"),
    MUTATION: ("mutation_strength", "energy", "strength", "tolerance", "evolve", "on_attach", *_ACTIONS),
}


class Card(NamedTuple):
    """On a mutation, `strength`, `tolerance`, `evolve` and `actions` are added to the host's."""

    name: str
    type: str
    dna: int = 0
    tier: int = 0
    phylum: str = ""
    strength: int = 0
    tolerance: int = 0
    evolve: int = 0
    actions: tuple[Ability, ...] = ()
    counters: int = 0
    growth: int = 0
    max_counters: int = 0
    mutation_strength: int = 0
    energy: int = 0
    on_attach: Ability = NOTHING

    def evolves_into(self, other: Card, step: int) -> bool:
        related = self.phylum == other.phylum or ANY_PHYLUM in (self.phylum, other.phylum)
        return related and other.tier == self.tier + step


class Tier(Whole):
    """`2`, or `Tier 2` as it is printed on a card."""

    def parse(self, value: Any) -> Any:
        return super().parse(re.sub(r"(?i)^tier\s*", "", value) if isinstance(value, str) else value)


class CardNumbers(Settings):
    dna: Amount | None = setting(None, "Its cost in DNA.")
    tier: Annotated[int, Tier(0, 9)] | None = setting(None, "A microbe's tier.")
    strength: Change | None = setting(None, "A microbe's strength, or what a mutation adds to it.")
    tolerance: Change | None = setting(None, "A microbe's mutation tolerance, or what a mutation adds to it.")
    evolve: Change | None = setting(None, "A microbe's evolve cost, or what a mutation adds to it.")
    counters: Amount | None = setting(None, "The energy counters that food starts with.")
    growth: Amount | None = setting(None, "Counters that food gains in its owner's start step.")
    max_counters: Amount | None = setting(None, "Where that growth stops. None or 0 is no limit.")
    mutation_strength: Amount | None = setting(None, "How much of its host's tolerance a mutation takes.")
    energy: Amount | None = setting(None, "The energy that a mutation's host must pay.")


class CardRow(CardNumbers):
    name: Name = setting(REQUIRED, "What the deck lists call it.")
    type: Annotated[str, Choice(_KEYS, "card type")] = setting(REQUIRED, "Microbe, food or mutation.")
    phylum: Name | None = setting(None, "A microbe's phylum, or `any`.")
    action_1: Action | None = setting(None, "An action of a microbe, or one that a mutation gives its host.")
    action_2: Action | None = setting(None, "A second action.")
    action_3: Action | None = setting(None, "A third action.")
    on_attach: Annotated[Ability, AttachText()] | None = setting(None, "What a mutation does at once.")
    notes: Notes | None = setting(None, "For the designer; the game ignores it.")

    def conflicts(self) -> Iterator[Conflict]:
        for key, value in self:
            if value and key not in ("name", "type", "dna", "notes", *_KEYS[self.type]):
                yield Conflict((key, "type"), f"means nothing on a {self.type} card; leave it empty")
        if self.dna is None:
            yield Conflict(("dna",), "is missing; write 0 for a card that costs nothing")
        if self.type == MICROBE:
            if self.phylum is None:
                yield Conflict(("phylum",), "is missing; a microbe needs one, or `any`")
            for key, least in (("tier", 1), ("strength", 0), ("tolerance", 0), ("evolve", 1)):
                if getattr(self, key) is None or getattr(self, key) < least:
                    yield Conflict((key,), f"a microbe needs a whole number here, {least} or more")
        if self.type == MUTATION and self.mutation_strength is None:
            yield Conflict(("mutation_strength",), "is missing; a mutation needs one, which may be 0")
        if self.max_counters and self.max_counters < (self.counters or 0):
            yield Conflict(("max_counters", "counters"), f"is below counters, which is {self.counters}")

    def card(self) -> Card:
        given = {key: value for key, value in self if value and key in Card._fields}
        actions = tuple(dict.fromkeys(filter(None, (getattr(self, key) for key in _ACTIONS))))
        return Card(**given)._replace(phylum=fold(self.phylum or ""), actions=actions)


@lru_cache(maxsize=64)
def read_cards(file: InputFile | None) -> dict[str, CardRow]:
    """The rows of a card file, by folded name."""
    rows: dict[str, CardRow] = {}
    lines: dict[str, int | None] = {}
    problems = []
    for row, place in read_records(file or InputFile.read(STANDARD_CARDS), CardRow):
        key = fold(row.name)
        if key in rows:
            problems.append(Problem(f"is also the name of the card on line {lines[key]}", row.name, place))
        rows[key], lines[key] = row, place.line
    if problems:
        raise ConfigError(*problems)
    return rows
