"""The transcript's longer lines, the table, the choices and the rules as text for people."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from evosim.games.arena.cards import ATTRIBUTES, Card, Profile
from evosim.games.arena.pieces import BEST, CREATURE, FEATURE, VERDICTS, WORST, Battle, Entry, Move
from evosim.games.arena.settings import ArenaSettings
from evosim.games.arena.view import ArenaView, merit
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
    rows = zip(view.weights, ATTRIBUTES, best.profile, rival.profile, strict=True)
    leads = [(weight * (own - theirs), attribute, own, theirs) for weight, attribute, own, theirs in rows]
    _, attribute, own, theirs = max(leads)
    more = "more" if own > theirs else "less"
    return f'"{name} beats {other} by having {more} {attribute}: {own:g} to {theirs:g}."'


WIDTH = 80
LABEL_WIDTH = 46
#: A liking must be this far above the judge's least to be worth a rumour.
NOTABLE_LIKING = 0.2


def render(view: ArenaView, names: Sequence[str]) -> str:
    judging = view.seat == view.judge
    if view.phase == WORST:
        return ""
    lines = [f"**Round {view.round}**: {'you judge' if judging else f'{names[view.judge]} judges'}"]
    lines += _wrapped(f"Wins, of {view.settings.target} needed: ", _tally(names, view.wins))
    if view.settings.penalty.enabled:
        lines += _wrapped("Penalties: ", _tally(names, view.penalties))
    lines += _wrapped(f"{view.challenge.name if view.challenge else 'A battle'}: ", _what_counts(view))
    # A person who judges just picks from the menu, without the numbers that bots go by.
    if view.arena and not judging:
        lines += ["", _heading("The arena")]
        for entry in view.arena:
            lines += _creature(view, entry, names)
    if view.hand:
        lines += ["", _heading("Your hand" if view.phase == CREATURE else "Your Mod Ray X5000")]
        for card in view.hand:
            if view.phase == CREATURE:
                lines += _row("  ", card.creature.name, card.creature.profile)
            lines += _row("    or " if view.phase == CREATURE else "  ", *card.feature, signed=True)
    # No-break spaces kept each name beside its number.
    return "\n".join(lines).replace("\xa0", " ")


def _tally(names: Sequence[str], counts: Sequence[int]) -> str:
    pairs = zip(names, counts, strict=True)
    return ", ".join(f"{name} {count}".replace(" ", "\xa0") for name, count in pairs)


def _what_counts(view: ArenaView) -> str:
    if view.seat == view.judge:
        return "your opinion is all that counts."
    weights = sorted(zip(view.contest, ATTRIBUTES, strict=True), key=lambda pair: -pair[0])
    # The view doesn't know whether a person sits there, so this must be true either way.
    text = f"if a bot judges, it weighs {', '.join(f'{name} {w:g}' for w, name in weights if w)}"
    reputation = view.reputations[view.judge]
    likings = [pair for pair in zip(reputation, ATTRIBUTES, view.contest, strict=True) if pair[2]]
    if max(likings)[0] - min(likings)[0] >= NOTABLE_LIKING:
        text += f", with a rumoured soft spot for {max(likings)[1]} and less time for {min(likings)[1]}"
    return f"{text}."


def _creature(view: ArenaView, entry: Entry, names: Sequence[str]) -> Iterator[str]:
    name, profile = entry.card.creature
    yield from _row("  ", name + (" (yours)" if entry.seat == view.seat else ""), profile)
    for card in entry.known_features:
        yield from _row("    + ", *card.feature, signed=True)
    hidden = [names[seat] for card, seat in entry.features if card is None and seat is not None]
    if hidden:
        yield from _wrapped("    + ", f"{len(hidden)} face down, from {', '.join(dict.fromkeys(hidden))}")


def _heading(title: str) -> str:
    columns = "".join(f"{attribute:>8}" for attribute in ATTRIBUTES)
    return f"**{title}**{' ' * (LABEL_WIDTH - len(title))}{columns}"


def _row(lead: str, label: str, profile: Profile, signed: bool = False) -> list[str]:
    first, *rest = _wrapped(lead, label, LABEL_WIDTH)
    cells = [(f"{value:+.3g}" if value else ".") if signed else f"{value:.3g}" for value in profile]
    return [(first.ljust(LABEL_WIDTH) + "".join(f"{cell:>8}" for cell in cells)).rstrip(), *rest]


def _wrapped(lead: str, text: str, width: int = WIDTH) -> list[str]:
    return textwrap.wrap(lead + text, width, subsequent_indent=" " * 6, break_on_hyphens=False)


def question(view: ArenaView) -> str:
    if view.phase == CREATURE:
        return "Which creature do you send in? Your other cards become features."
    if view.phase == FEATURE:
        return f'Which creature gets "{view.hand[0].feature.name}"?'
    return "Which creature wins?" if view.phase == BEST else "And which is the worst?"


def describe(view: ArenaView, action: Move, names: Sequence[str]) -> str:
    if action.card and action.kind == CREATURE:
        namesakes = {card for card in view.hand if card.creature == action.card.creature}
        return both_sides(action.card) if len(namesakes) > 1 else action.card.creature.name
    entry = view.arena[action.target]
    if action.kind in VERDICTS:
        return modified(entry)
    return entry.card.creature.name + (" (yours)" if entry.seat == view.seat else "")


def reference(settings: ArenaSettings) -> str:
    prize = "the challenge card" if settings.challenges.enabled else "its card"
    steps = [
        f"Everyone but the judge is dealt {counted(settings.hand, 'card')}, each a creature or a feature.",
        *(["The judge turns up a challenge, which is the contest."] if settings.challenges.enabled else []),
        f"Each plays one creature face down. The deck adds {settings.deck.entries}, and all are mixed.",
        "In turn, each puts all their other cards face down, as features, under any creatures.",
        f"The judge sees the features and picks the winner, whose player takes {prize}. "
        "If it came from the deck, nobody scores.",
        *(["The judge also picks the worst, whose player pays."] if settings.penalty.enabled else []),
        "The player on the judge's left judges next.",
    ]
    lines = ["**The rules**", opening(settings)]
    lines += [f"{number}. {step}" for number, step in enumerate(steps, 1)]
    lines.append("Bots judge by a creature's numbers plus its features', their own taste, and whim.")
    return "\n".join(lines)
