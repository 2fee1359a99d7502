"""The few phrases that cards are written in, such as `pay 1 energy to draw 2`."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from evosim.config.errors import unknown
from evosim.config.kinds import Kind

LARGEST_NUMBER = 99


class Ability(NamedTuple):
    """An action on a card, or what a mutation does as it attaches. Each field but `text` is a phrase."""

    text: str = ""
    attack: int = 0
    consume: int = 0
    energy_cost: int = 0
    dna_cost: int = 0
    energy: int = 0
    dna: int = 0
    lost_dna: int = 0
    draw: int = 0
    drain: int = 0
    mill: int = 0
    forced_draw: int = 0
    take: int = 0
    sap: int = 0
    stress: int = 0
    unstress: int = 0
    purge: int = 0

    @property
    def aims_at_microbe(self) -> bool:
        return bool(self.attack or self.sap or self.stress or self.unstress or self.purge)


#: Each phrase, with its field of `Ability` and its meaning.
PHRASES = {
    "attack": ("attack", "attack another microbe; the rest happens unless the attacker is weaker"),
    "consume": ("consume", "eat from one of your food cards"),
    "pay N energy": ("energy_cost", "a cost, from this microbe"),
    "pay N DNA": ("dna_cost", "a cost, from your gene pool"),
    "gain N energy": ("energy", "for this microbe, or for a mutation's host"),
    "gain N DNA": ("dna", "for your gene pool"),
    "lose N DNA": ("lost_dna", "not a cost: your gene pool stops at 0"),
    "draw N": ("draw", "you draw cards"),
    "drain N DNA": ("drain", "the opponent's gene pool loses it"),
    "mill N": ("mill", "the top cards of the opponent's deck are discarded"),
    "opponent draws N": ("forced_draw", "the opponent must draw cards"),
    "take N energy": ("take", "up to this much, from the attacked microbe"),
    "sap N energy": ("sap", "the target loses it"),
    "stress": ("stress", "the target is stressed, or discarded if it already was"),
    "unstress": ("unstress", "the target recovers"),
    "purge": ("purge", "the target's mutations are discarded"),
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
