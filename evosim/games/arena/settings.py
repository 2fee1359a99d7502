"""The arena's settings. The defaults are the published rules, without either variant."""

from collections.abc import Iterator
from typing import Annotated

from evosim.config.kinds import Number, Text, Whole
from evosim.config.schema import Conflict, Settings, setting
from evosim.games.arena.cards import Card, Face, Weights, read_cards, read_challenges
from evosim.games.settings import Bots, CardFile, GameSettings, Player, SearchSettings, Switch, usual_search
from evosim.games.text import counted

LARGEST_DECK = 5000
Battles = Annotated[int, Whole(1, 100)]
Seats = Annotated[int, Whole(2, 11)]


class Deck(Settings):
    file: CardFile = setting(
        None, "Your own creature and feature cards, as CSV or YAML. None is the 170 that ship."
    )
    entries: Annotated[int, Whole(0, 10)] = setting(1, "Creatures that the deck enters in each battle.")

    @property
    def cards(self) -> tuple[Card, ...]:
        return read_cards(self.file)


class Challenges(Settings):
    enabled: Switch = setting(False, "Whether a challenge card sets each contest (variant 1).")
    file: CardFile = setting(None, "Your own challenges, as CSV or YAML. None is the 10 that ship.")

    @property
    def cards(self) -> tuple[Face, ...]:
        """The challenges in play."""
        return read_challenges(self.file) if self.enabled else ()

    def conflicts(self) -> Iterator[Conflict]:
        read_challenges(self.file)
        return iter(())

    def cautions(self) -> Iterator[str]:
        if self.file and not self.enabled:
            yield "challenges.file has no effect unless challenges.enabled is true"


class Penalty(Settings):
    enabled: Switch = setting(
        False, "Whether the judge also picks the worst creature, whose player pays a penalty (variant 2)."
    )
    text: Annotated[str, Text()] = setting(
        "act out the creature for 10 seconds", "What the player of the worst creature must do."
    )


class ToWin(Settings):
    small_table: Battles = setting(5, "Battles that win the game at a small table.")
    medium_table: Battles = setting(4, "Battles that win the game at a medium table.")
    large_table: Battles = setting(3, "Battles that win the game at a large table.")
    medium_from: Seats = setting(6, "The fewest players that make a medium table.")
    large_from: Seats = setting(8, "The fewest players that make a large table.")

    def conflicts(self) -> Iterator[Conflict]:
        if self.medium_from > self.large_from:
            yield Conflict(("medium_from", "large_from"), f"is above large_from, which is {self.large_from}")


class Judging(Settings):
    battle: Weights = setting(
        Weights(strength=3, speed=2, wits=2, charm=1), "What counts when there is no challenge card."
    )
    taste: Annotated[float, Number(0, 5)] = setting(
        0.4, "How much bot judges differ: the standard deviation of a liking for an attribute, around 1."
    )
    familiarity: Annotated[float, Number(0, 1)] = setting(
        0.5, "The share of the variance in a judge's taste that the other players know."
    )
    noise: Annotated[float, Number(0, 100)] = setting(
        1.0, "The standard deviation of a bot judge's whim about each creature, in attribute points."
    )


class ArenaSettings(GameSettings):
    players: tuple[Annotated[Player, Bots()], ...] = setting(
        ("heuristic",) * 4, "One bot for each of 2 to 10 seats. They move one seat on with each replicate."
    )
    search: SearchSettings = usual_search(horizon=1)
    hand: Annotated[int, Whole(1, 10)] = setting(3, "Cards dealt each round to everyone but the judge.")
    deck: Deck = setting(Deck(), "The creature and feature cards.")
    to_win: ToWin = setting(ToWin(), "The battles needed to win.")
    challenges: Challenges = setting(Challenges(), "The variant with challenge cards.")
    penalty: Penalty = setting(Penalty(), "The variant with a penalty.")
    judging: Judging = setting(Judging(), "How bots judge.")

    @property
    def target(self) -> int:
        """The battles that win this game."""
        seats, rule = len(self.players), self.to_win
        if seats >= rule.large_from:
            return rule.large_table
        return rule.medium_table if seats >= rule.medium_from else rule.small_table

    @property
    def aim(self) -> str:
        penalty = f" The penalty: {self.penalty.text}." if self.penalty.enabled else ""
        return f"The first to win {counted(self.target, 'battle')} wins the game.{penalty}"

    @property
    def cards_per_round(self) -> int:
        return (len(self.players) - 1) * self.hand + self.deck.entries

    def conflicts(self) -> Iterator[Conflict]:
        yield from super().conflicts()
        seats, size = len(self.players), len(self.deck.cards)
        if seats == 2 and not self.deck.entries:
            yield Conflict(("deck.entries", "players"), "must be at least 1, or 2 players have no battle")
        in_piles = 0 if self.challenges.enabled else seats * (self.target - 1)
        keys = ("deck.file", "hand", "to_win", "players", "deck.entries")
        if size > LARGEST_DECK:
            yield Conflict(keys, f"has {size:,} cards; the most allowed is {LARGEST_DECK:,}")
        elif size < self.cards_per_round + in_piles:
            piles = f", and score piles can hold {in_piles} more" if in_piles else ""
            need = f"a round with {seats} players needs {self.cards_per_round}{piles}"
            yield Conflict(keys, f"the deck has {size} cards, but {need}")
