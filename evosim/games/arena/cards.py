"""The creature cards and the challenge cards, and the files that list them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, NamedTuple

from evosim.config.errors import ConfigError, Place, Problem
from evosim.config.files import InputFile
from evosim.config.kinds import Number, Whole, fold
from evosim.config.schema import REQUIRED, Conflict, Settings, setting
from evosim.games.text import CardText, Notes
from evosim.inputs.records import read_records

ATTRIBUTES = ("strength", "speed", "wits", "charm")
STANDARD_CARDS = Path(__file__).with_name("cards.csv")
STANDARD_CHALLENGES = Path(__file__).with_name("challenges.csv")

#: A number for each of `ATTRIBUTES`.
Profile = tuple[float, ...]


class Face(NamedTuple):
    """A creature with its attributes, a feature with its changes to them, or a challenge with its weights."""

    name: str
    profile: Profile


class Card(NamedTuple):
    creature: Face
    feature: Face

    def __str__(self) -> str:
        return f"{self.creature.name} / {self.feature.name}"

    @property
    def feature_label(self) -> str:
        """The feature's name in a list that also holds creatures."""
        return f"{self.feature.name} (feature)"


Name = Annotated[str, CardText(60)]
Level = Annotated[float, Number(0, 10)]
Signed = Annotated[float, Number(-10, 10)]


class CardRow(Settings):
    creature: Name = setting(REQUIRED, "The name on the creature side.")
    strength: Level = setting(REQUIRED, "The creature's strength.")
    speed: Level = setting(REQUIRED, "The creature's speed.")
    wits: Level = setting(REQUIRED, "The creature's wits.")
    charm: Level = setting(REQUIRED, "The creature's charm.")
    feature: Name = setting(REQUIRED, "The words on the feature side.")
    feature_strength: Signed = setting(0.0, "What the feature adds to strength.")
    feature_speed: Signed = setting(0.0, "What the feature adds to speed.")
    feature_wits: Signed = setting(0.0, "What the feature adds to wits.")
    feature_charm: Signed = setting(0.0, "What the feature adds to charm.")
    copies: Annotated[int, Whole(0, 100)] = setting(1, "How many such cards there are.")
    notes: Notes | None = setting(None, "Your own remarks, which the game ignores.")


class Weights(Settings):
    """What counts in a contest. Only the proportions matter, and a weight below 0 rewards having less."""

    strength: Signed = setting(0.0, "How much strength counts.")
    speed: Signed = setting(0.0, "How much speed counts.")
    wits: Signed = setting(0.0, "How much wits count.")
    charm: Signed = setting(0.0, "How much charm counts.")

    def conflicts(self) -> Iterator[Conflict]:
        if not any(profile_of(self)):
            yield Conflict(ATTRIBUTES, f"at least one of {', '.join(ATTRIBUTES)} needs a weight other than 0")


class ChallengeRow(Weights):
    challenge: Name = setting(REQUIRED, "The event that the judge reads aloud.")
    notes: Notes | None = setting(None, "Your own remarks, which the game ignores.")


def profile_of(row: Settings, prefix: str = "") -> Profile:
    return tuple([getattr(row, prefix + attribute) for attribute in ATTRIBUTES])


@lru_cache(maxsize=64)
def read_cards(file: InputFile | None) -> tuple[Card, ...]:
    """The cards in sorted order, so that the order of a file's rows changes no game."""
    rows = read_records(file or InputFile.read(STANDARD_CARDS), CardRow, "creature")
    creatures = [(Face(row.creature, profile_of(row)), place) for row, place in rows]
    features = [(Face(row.feature, profile_of(row, "feature_")), place) for row, place in rows]
    _refuse_namesakes(creatures, features)
    cards: list[Card] = []
    for (row, _), (creature, _), (feature, _) in zip(rows, creatures, features, strict=True):
        cards += [Card(creature, feature)] * row.copies
    return tuple(sorted(cards))


@lru_cache(maxsize=64)
def read_challenges(file: InputFile | None) -> tuple[Face, ...]:
    rows = read_records(file or InputFile.read(STANDARD_CHALLENGES), ChallengeRow, "challenge")
    challenges = [(Face(row.challenge, profile_of(row)), place) for row, place in rows]
    _refuse_namesakes(challenges)
    return tuple(sorted(challenge for challenge, _ in challenges))


def _refuse_namesakes(*groups: Iterable[tuple[Face, Place]]) -> None:
    """Results are counted by name, so within a group a name must mean one thing."""
    problems = []
    for group in groups:
        seen: dict[str, tuple[Face, Place]] = {}
        for face, place in group:
            first, first_place = seen.setdefault(fold(face.name), (face, place))
            if first != face:
                difference = "other numbers" if first.profile != face.profile else "another spelling"
                message = f"is also on line {first_place.line}, with {difference}; rename one, or match them"
                problems.append(Problem(message, face.name, place))
    if problems:
        raise ConfigError(*problems)
