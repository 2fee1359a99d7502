"""The moves of a round, what lies in the arena, and the tables of every battle's creatures and features."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from evosim.games.arena.cards import Card, Face, Profile
from evosim.games.interface import Records
from evosim.model_base import Columns

CREATURE, FEATURE, BEST, WORST = "creature", "feature", "best", "worst"
VERDICTS = (BEST, WORST)


class Move(NamedTuple):
    #: The phase in which it is made.
    kind: str
    #: The card played, unless this is a verdict.
    card: Card | None = None
    #: The position in the arena of the creature that is modified or picked.
    target: int = -1


class Placed(NamedTuple):
    """A feature under a creature. A view has None for what its seat doesn't know."""

    card: Card | None
    seat: int | None


class Entry(NamedTuple):
    """A creature in the arena."""

    card: Card
    #: None for the deck's entry. In a view, None for every creature but the seat's own.
    seat: int | None
    features: tuple[Placed, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}: {'; '.join(card.feature.name for card in self.known_features) or 'unchanged'}"

    @property
    def name(self) -> str:
        return self.card.creature.name

    @property
    def known_features(self) -> list[Card]:
        return [card for card, _ in self.features if card]

    @property
    def profile(self) -> Profile:
        """The creature's attributes, as changed by the features that can be seen."""
        changes = [card.feature.profile for card in self.known_features]
        return tuple(map(sum, zip(self.card.creature.profile, *changes, strict=True)))


COLUMNS: dict[str, Columns] = {
    "summary": {"deck_wins": "int", "fair_deck_wins": "float", "reshuffles": "int", "penalties": "int"},
    "seats": {"penalties": "int"},
    "creatures": {
        "round": "int",
        "judge": "seat",
        "challenge": "text",
        "creature": "text",
        "owner": "seat",
        "features": "int",
        "rivals": "int",
        "best": "bool",
        "worst": "bool",
    },
    "features": {
        "round": "int",
        "seat": "seat",
        "feature": "text",
        "creature": "text",
        "target": "text",
        "rivals": "int",
        "best": "bool",
    },
}


class Battle(NamedTuple):
    round: int
    judge: int
    challenge: Face | None
    arena: tuple[Entry, ...]
    #: Positions in `arena`.
    best: int
    worst: int | None


def tabulate(battles: Sequence[Battle], penalties: Sequence[int], reshuffles: int) -> Records:
    creatures: list[dict[str, Any]] = []
    features: list[dict[str, Any]] = []
    for battle in battles:
        for position, entry in enumerate(battle.arena):
            row = {
                "round": battle.round,
                "judge": battle.judge,
                "challenge": battle.challenge.name if battle.challenge else None,
                "creature": entry.name,
                "owner": entry.seat,
                "features": len(entry.features),
                "rivals": len(battle.arena) - 1,
                "best": position == battle.best,
                "worst": position == battle.worst,
            }
            creatures.append(row)
            for card, seat in entry.features:
                assert card is not None
                target = "deck" if entry.seat is None else "own" if entry.seat == seat else "rival"
                features.append(row | {"seat": seat, "feature": card.feature.name, "target": target})
    from_deck = [row for row in creatures if row["owner"] is None]
    summary = {
        "deck_wins": sum(row["best"] for row in from_deck),
        "fair_deck_wins": len(from_deck) / len(battles[0].arena),
        "reshuffles": reshuffles,
        "penalties": sum(penalties),
    }
    seats = [{"penalties": count} for count in penalties]
    return {"summary": [summary], "seats": seats, "creatures": creatures, "features": features}
