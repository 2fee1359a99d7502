"""The longer lines of the transcript."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evosim.games.arena.cards import ATTRIBUTES, Card
from evosim.games.arena.pieces import Entry
from evosim.games.arena.records import Battle
from evosim.games.arena.settings import ArenaSettings
from evosim.games.arena.taste import merit
from evosim.games.arena.view import ArenaView
from evosim.games.text import counted


def opening(settings: ArenaSettings) -> str:
    penalty = f" The penalty: {settings.penalty.text}." if settings.penalty.enabled else ""
    return f"The first to win {counted(settings.target, 'battle')} wins the game.{penalty}"


def both_sides(card: Card) -> str:
    return f"{card.creature.name} / {card.feature.name}"


def dealt(name: str, hand: Sequence[Card]) -> str:
    return f"{name} is dealt {'; '.join(map(both_sides, hand))}."


def line_up(arena: Sequence[Entry], from_deck: int) -> str:
    added = f", with {from_deck} from the deck" if from_deck else ""
    return f"Mixed and turned up{added}: {', '.join(entry.card.creature.name for entry in arena)}."


def modified(entry: Entry) -> str:
    features = "; ".join(card.feature.name for card in entry.known_features)
    return f"{entry.card.creature.name}: {features or 'unchanged'}"


def outcome(
    battle: Battle, names: Sequence[str], wins: Sequence[int], settings: ArenaSettings
) -> Iterator[str]:
    judge, best = names[battle.judge], battle.arena[battle.best]
    picks = f"{judge} picks {best.card.creature.name}"
    if best.seat is None:
        yield f"{picks}: the deck's entry, so nobody scores."
    else:
        prize = "the challenge card" if battle.challenge else "the card"
        yield f"{picks}: {names[best.seat]} takes {prize}, and has {wins[best.seat]} of {settings.target}."
    if battle.worst is not None:
        worst = battle.arena[battle.worst]
        calls = f"{judge} calls {worst.card.creature.name} the worst"
        if worst.seat is None:
            yield f"{calls}: the deck's entry, so nobody pays."
        else:
            yield f"{calls}: {names[worst.seat]} must {settings.penalty.text}."
    others = [
        f"{entry.card.creature.name} from {'the deck' if entry.seat is None else names[entry.seat]}"
        for position, entry in enumerate(battle.arena)
        if position not in (battle.best, battle.worst)
    ]
    if others:
        yield f"Also in it: {', '.join(others)}."


def reason(view: ArenaView, pick: int) -> str:
    """What sets a judge's pick above the best of the rest, by that judge's own taste."""
    merits = [merit(entry.profile, view.weights) for entry in view.arena]
    second = max((place for place in range(len(merits)) if place != pick), key=merits.__getitem__)
    best, rival = view.arena[pick], view.arena[second]
    name, other = best.card.creature.name, rival.card.creature.name
    if merits[pick] <= merits[second]:
        return f'"{other} is at least as good on paper, but {name} takes my fancy."'
    _, attribute, own, theirs = max(
        (weight * (own - theirs), attribute, own, theirs)
        for weight, attribute, own, theirs in zip(
            view.weights, ATTRIBUTES, best.profile, rival.profile, strict=True
        )
    )
    return (
        f'"{name} beats {other} by having {"more" if own > theirs else "less"} '
        f'{attribute}: {own:g} to {theirs:g}."'
    )
