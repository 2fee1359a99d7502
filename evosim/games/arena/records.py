"""The arena's own tables: every creature and feature of every battle."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from evosim.games.arena.cards import Face
from evosim.games.arena.pieces import Entry
from evosim.model_base import Columns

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


def tabulate(
    battles: Sequence[Battle], penalties: Sequence[int], reshuffles: int
) -> dict[str, list[dict[str, Any]]]:
    creatures: list[dict[str, Any]] = []
    features: list[dict[str, Any]] = []
    for battle in battles:
        for position, entry in enumerate(battle.arena):
            shared = {
                "round": battle.round,
                "creature": entry.card.creature.name,
                "rivals": len(battle.arena) - 1,
                "best": position == battle.best,
            }
            creatures.append(
                {
                    **shared,
                    "judge": battle.judge,
                    "challenge": battle.challenge.name if battle.challenge else None,
                    "owner": entry.seat,
                    "features": len(entry.features),
                    "worst": position == battle.worst,
                }
            )
            for card, seat in entry.features:
                assert card is not None
                target = "deck" if entry.seat is None else "own" if entry.seat == seat else "rival"
                features.append({**shared, "seat": seat, "feature": card.feature.name, "target": target})
    from_deck = [row for row in creatures if row["owner"] is None]
    summary = {
        "deck_wins": sum(row["best"] for row in from_deck),
        "fair_deck_wins": len(from_deck) / len(battles[0].arena),
        "reshuffles": reshuffles,
        "penalties": sum(penalties),
    }
    seats = [{"penalties": count} for count in penalties]
    return {"summary": [summary], "seats": seats, "creatures": creatures, "features": features}
