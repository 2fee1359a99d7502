"""The cards: microbes (the rules' non-food organisms), food and mutations.

Their actions are written in a few phrases, such as `pay 1 energy to draw 2`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_type_hints

from evosim.config.errors import ConfigError, Problem, unknown
from evosim.config.files import InputFile
from evosim.config.kinds import Choice, Kind, Whole, fold
from evosim.config.schema import REQUIRED, Conflict, Settings, setting
from evosim.games.text import CardText, Notes
from evosim.inputs.records import read_records

LARGEST_NUMBER = 99


class Ability(NamedTuple):
    """An action, or what a mutation does as it attaches. Each number has a phrase and a meaning."""

    text: str = ""
    attack: Annotated[
        int, "attack", "attack another microbe; the rest happens unless the attacker is weaker"
    ] = 0
    consume: Annotated[int, "consume", "eat from one of your food cards"] = 0
    energy_cost: Annotated[int, "pay N energy", "a cost, from this microbe"] = 0
    dna_cost: Annotated[int, "pay N DNA", "a cost, from your gene pool"] = 0
    energy: Annotated[int, "gain N energy", "for this microbe, or for a mutation's host"] = 0
    dna: Annotated[int, "gain N DNA", "for your gene pool"] = 0
    lost_dna: Annotated[int, "lose N DNA", "not a cost: your gene pool stops at 0"] = 0
    draw: Annotated[int, "draw N", "you draw cards"] = 0
    drain: Annotated[int, "drain N DNA", "the opponent's gene pool loses it"] = 0
    mill: Annotated[int, "mill N", "the top cards of the opponent's deck are discarded"] = 0
    forced_draw: Annotated[int, "opponent draws N", "the opponent must draw cards"] = 0
    take: Annotated[int, "take N energy", "up to this much, from the attacked microbe"] = 0
    sap: Annotated[int, "sap N energy", "the target loses it"] = 0
    stress: Annotated[int, "stress", "the target is stressed, or discarded if it already was"] = 0
    unstress: Annotated[int, "unstress", "the target recovers"] = 0
    purge: Annotated[int, "purge", "the target's mutations are discarded"] = 0

    @property
    def aims_at_microbe(self) -> bool:
        return bool(self.attack or self.sap or self.stress or self.unstress or self.purge)


#: Each phrase, with its field of `Ability` and its meaning.
PHRASES = {
    hint.__metadata__[0]: (field, hint.__metadata__[1])
    for field, hint in get_type_hints(Ability, include_extras=True).items()
    if field != "text"
}
_BY_FOLDED = {phrase.casefold(): phrase for phrase in PHRASES}
_JOINS = re.compile(r"[,;:+&]|\b(?:and|to|then)\b")


def read_ability(text: str) -> Ability:
    """Raises a ValueError that names the phrase at fault."""
    amounts: dict[str, int] = {}
    for clause in filter(None, map(str.strip, _JOINS.split(text.casefold().rstrip(". ")))):
        number = re.search(r"\b[0-9]+\b", clause)
        pattern = " ".join(re.sub(r"\bcards?$", "", re.sub(r"\b[0-9]+\b", "n", clause)).split())
        phrase = _BY_FOLDED.get(pattern)
        if phrase is None or ("N" in phrase.split() and not number):
            raise ValueError(f"{unknown('phrase', clause, PHRASES)}, where N is a whole number")
        if phrase in amounts:
            raise ValueError(f"says {phrase!r} twice; give each action a column of its own")
        amounts[phrase] = int(number[0]) if number else 1
        if not 1 <= amounts[phrase] <= LARGEST_NUMBER:
            raise ValueError(f"the number in {clause!r} must be from 1 to {LARGEST_NUMBER}")
    return Ability(_wording(amounts), **{PHRASES[phrase][0]: amount for phrase, amount in amounts.items()})


def _wording(amounts: dict[str, int]) -> str:
    said = [re.sub(r"\bN\b", str(amounts[phrase]), phrase) for phrase in PHRASES if phrase in amounts]
    costs = [phrase for phrase in said if phrase.startswith(("pay", "consume"))]
    effects = [phrase for phrase in said if phrase not in costs]
    if not effects:
        raise ValueError("does nothing; add an effect, as in 'consume to gain 1 energy'")
    return " to ".join(" and ".join(part) for part in (costs, effects) if part)


class ActionText(Kind):
    allowed = "phrases such as 'pay 1 energy to draw 2'"

    def parse(self, value: Any) -> Ability:
        ability = value if isinstance(value, Ability) else read_ability(str(value))
        if fault := self.fault(ability):
            raise ValueError(fault)
        return ability

    def fault(self, ability: Ability) -> str | None:
        if ability.consume and ability.aims_at_microbe:
            return "an action has one target, so it can't both consume food and act on a microbe"
        if ability.take and not ability.attack:
            return "only an attack can take energy, as in 'attack and take 1 energy'"
        return None


class AttachText(ActionText):
    allowed = "phrases such as 'sap 2 energy and draw 1'"

    def fault(self, ability: Ability) -> str | None:
        if ability.energy_cost or ability.dna_cost:
            return "a mutation's costs go under `dna` and `energy`"
        if ability.attack or ability.consume or ability.take:
            return "only an action can attack, consume or take energy; put it under `action_1`"
        return None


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
