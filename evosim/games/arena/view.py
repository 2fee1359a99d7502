"""What one seat knows, and the table, the choices and the rules as text for people."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import mul

from evosim.games.arena.cards import ATTRIBUTES, Card, Face, Profile, profile_of
from evosim.games.arena.pieces import BEST, CREATURE, FEATURE, VERDICTS, WORST, Entry, Move
from evosim.games.arena.settings import ArenaSettings, Judging
from evosim.games.interface import Board, BoardView
from evosim.games.text import counted

WIDTH = 80
LABEL_WIDTH = 46
#: A liking must be this far above the judge's least to be worth a rumour.
NOTABLE_LIKING = 0.2


def contest_of(challenge: Face | None, judging: Judging) -> Profile:
    """What counts in a battle."""
    return challenge.profile if challenge else profile_of(judging.battle)


def blend(contest: Profile, taste: Profile) -> Profile:
    """The worth of a point of each attribute. All contests get one scale, so noise means the same in each."""
    total = sum(map(abs, contest))
    return tuple([weight / total * liking for weight, liking in zip(contest, taste, strict=True)])


def merit(profile: Profile, weights: Profile) -> float:
    # Unlike `sum`, `fsum` rounds alike in every version of Python.
    return math.fsum(map(mul, profile, weights))


def chances(merits: Sequence[float], telling_lead: float) -> list[float]:
    """Each creature's chance to be picked, if a lead of `telling_lead` makes one e times as likely."""
    top = max(merits)
    odds = [math.exp((worth - top) / telling_lead) for worth in merits]
    total = math.fsum(odds)
    return [share / total for share in odds]


@dataclass(eq=False)
class ArenaBoard(Board[ArenaSettings]):
    wins: tuple[int, ...]
    penalties: tuple[int, ...]
    #: What each seat has been awarded: creatures or, in variant 1, challenges.
    piles: tuple[tuple[Card, ...], ...]
    prizes: tuple[tuple[Face, ...], ...]
    #: `creature`, `feature`, `best` or `worst`.
    phase: str = CREATURE
    judge: int = 0
    challenge: Face | None = None
    #: The judge's pick, while the worst is still to be picked.
    best: int | None = None
    #: Challenges that the deck's entry won.
    unclaimed: tuple[Face, ...] = ()
    discards: tuple[Card, ...] = ()
    #: What is known of each seat's taste.
    reputations: tuple[Profile, ...] = ()


@dataclass(kw_only=True)
class ArenaView(ArenaBoard, BoardView[ArenaSettings]):
    seat: int
    round: int
    hand: tuple[Card, ...]
    #: This seat's creature while it lies face down.
    chosen: Card | None
    arena: tuple[Entry, ...]
    deck_size: int
    #: This seat's liking for each attribute when a bot judges for it.
    taste: Profile

    @property
    def contest(self) -> Profile:
        return contest_of(self.challenge, self.settings.judging)

    @property
    def weights(self) -> Profile:
        """What a point of each attribute is worth to the judge, as far as this seat can tell."""
        return blend(self.contest, self.taste if self.seat == self.judge else self.reputations[self.judge])

    @cached_property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that are in the deck, in other hands, or face down."""
        cards = Counter(self.settings.deck.cards)
        cards.subtract(chain(self.hand, self.discards, *self.piles, [self.chosen] if self.chosen else []))
        cards.subtract(card for entry in self.arena for card in (entry.card, *entry.known_features))
        return tuple(cards.elements())

    def explain(self, action: Move) -> str:
        """What sets a judge's pick above the best of the rest, by that judge's own taste."""
        if self.phase != BEST:
            return ""
        pick = action.target
        merits = [merit(entry.profile, self.weights) for entry in self.arena]
        second = max((place for place in range(len(merits)) if place != pick), key=merits.__getitem__)
        best, rival = self.arena[pick], self.arena[second]
        name, other = best.name, rival.name
        if merits[pick] <= merits[second]:
            return f'"{other} is at least as good on paper, but {name} takes my fancy."'
        rows = zip(self.weights, ATTRIBUTES, best.profile, rival.profile, strict=True)
        leads = [(weight * (own - theirs), attribute, own, theirs) for weight, attribute, own, theirs in rows]
        _, attribute, own, theirs = max(leads)
        more = "more" if own > theirs else "less"
        return f'"{name} beats {other} by having {more} {attribute}: {own:g} to {theirs:g}."'

    def render(self, names: Sequence[str]) -> str:
        judging = self.seat == self.judge
        if self.phase == WORST:
            return ""
        lines = [f"**Round {self.round}**: {'you judge' if judging else f'{names[self.judge]} judges'}"]
        lines += _wrapped(f"Wins, of {self.settings.target} needed: ", _tally(names, self.wins))
        if self.settings.penalty.enabled:
            lines += _wrapped("Penalties: ", _tally(names, self.penalties))
        lines += _wrapped(f"{self.challenge.name if self.challenge else 'A battle'}: ", self._what_counts())
        # A person who judges just picks from the menu, without the numbers that bots go by.
        if self.arena and not judging:
            lines += ["", _heading("The arena")]
            for entry in self.arena:
                lines += self._creature(entry, names)
        if self.hand:
            lines += ["", _heading("Your hand" if self.phase == CREATURE else "Your Mod Ray X5000")]
            for card in self.hand:
                if self.phase == CREATURE:
                    lines += _row("  ", card.creature.name, card.creature.profile)
                lines += _row("    or " if self.phase == CREATURE else "  ", *card.feature, signed=True)
        # No-break spaces kept each name beside its number.
        return "\n".join(lines).replace("\xa0", " ")

    def _what_counts(self) -> str:
        if self.seat == self.judge:
            return "your opinion is all that counts."
        weights = sorted(zip(self.contest, ATTRIBUTES, strict=True), key=lambda pair: -pair[0])
        # The view doesn't know whether a person sits there, so this must be true either way.
        text = f"if a bot judges, it weighs {', '.join(f'{name} {w:g}' for w, name in weights if w)}"
        reputation = self.reputations[self.judge]
        likings = [pair for pair in zip(reputation, ATTRIBUTES, self.contest, strict=True) if pair[2]]
        if max(likings)[0] - min(likings)[0] >= NOTABLE_LIKING:
            text += f", with a rumoured soft spot for {max(likings)[1]} and less time for {min(likings)[1]}"
        return f"{text}."

    def _creature(self, entry: Entry, names: Sequence[str]) -> Iterator[str]:
        name, profile = entry.card.creature
        yield from _row("  ", name + (" (yours)" if entry.seat == self.seat else ""), profile)
        for card in entry.known_features:
            yield from _row("    + ", *card.feature, signed=True)
        hidden = [names[seat] for card, seat in entry.features if card is None and seat is not None]
        if hidden:
            yield from _wrapped("    + ", f"{len(hidden)} face down, from {', '.join(dict.fromkeys(hidden))}")

    def question(self) -> str:
        if self.phase == CREATURE:
            return "Which creature do you send in? Your other cards become features."
        if self.phase == FEATURE:
            return f'Which creature gets "{self.hand[0].feature.name}"?'
        return "Which creature wins?" if self.phase == BEST else "And which is the worst?"

    def describe(self, action: Move, names: Sequence[str]) -> str:
        if action.card and action.kind == CREATURE:
            namesakes = {card for card in self.hand if card.creature == action.card.creature}
            return str(action.card) if len(namesakes) > 1 else action.card.creature.name
        entry = self.arena[action.target]
        if action.kind in VERDICTS:
            return str(entry)
        return entry.name + (" (yours)" if entry.seat == self.seat else "")


def _tally(names: Sequence[str], counts: Sequence[int]) -> str:
    pairs = zip(names, counts, strict=True)
    return ", ".join(f"{name} {count}".replace(" ", "\xa0") for name, count in pairs)


def _heading(title: str) -> str:
    columns = "".join(f"{attribute:>8}" for attribute in ATTRIBUTES)
    return f"**{title}**{' ' * (LABEL_WIDTH - len(title))}{columns}"


def _row(lead: str, label: str, profile: Profile, signed: bool = False) -> list[str]:
    first, *rest = _wrapped(lead, label, LABEL_WIDTH)
    cells = [(f"{value:+.3g}" if value else ".") if signed else f"{value:.3g}" for value in profile]
    return [(first.ljust(LABEL_WIDTH) + "".join(f"{cell:>8}" for cell in cells)).rstrip(), *rest]


def _wrapped(lead: str, text: str, width: int = WIDTH) -> list[str]:
    return textwrap.wrap(lead + text, width, subsequent_indent=" " * 6, break_on_hyphens=False)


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
    lines = ["**The rules**", settings.aim]
    lines += [f"{number}. {step}" for number, step in enumerate(steps, 1)]
    lines.append("Bots judge by a creature's numbers plus its features', their own taste, and whim.")
    return "\n".join(lines)
