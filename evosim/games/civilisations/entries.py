"""A catalogue file: what one entry may say, and the mistakes that span entries."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any

from evosim.config.errors import ConfigError, Place, Problem, nearest, unknown
from evosim.config.files import InputFile
from evosim.config.kinds import Choice, Whole, fold
from evosim.config.schema import REQUIRED, Conflict, Settings, setting
from evosim.games.civilisations.notation import PartDice, PerCent, WholeDice
from evosim.games.civilisations.world import LANDS
from evosim.games.text import CardText, Notes
from evosim.inputs.records import read_records

#: In playing order, which is also their number on the die for the extra column.
COLUMNS = ("economy", "social", "technology", "faith", "action", "evolution")
COUNCIL = "council"
NEEDS = ("food", "clothing", "shelter")
GRANTS = (*NEEDS, "sailing", "scouting", "peace", "seasons", "storms", *LANDS)
#: The toll for forbidding another god's missionaries.
PERSECUTION = "persecution"
MOST_ENTRIES = 1000


class Name(CardText):
    """A name that can stand in a list within one cell."""

    splits = True

    def __init__(self) -> None:
        super().__init__(longest=40)

    def parse(self, value: Any) -> str:
        name = super().parse(value)
        if mark := re.search(r"[,;+|]", name):
            raise ValueError(f"{name!r} must be one name, without {mark[0]!r}")
        return name


Named = Annotated[str, Name()]
Points = Annotated[int, Whole(-10, 10)]
Dice = Annotated[int, WholeDice(0, 30)]
TollDice = Annotated[float, PartDice(0, 20)]


class Entry(Settings):
    """A development, or in the `council` column a decree."""

    name: Named = setting(REQUIRED, "What it is called.")
    column: Annotated[str, Choice((*COLUMNS, COUNCIL), "column")] = setting(REQUIRED, "Where it is proposed.")
    dice: Dice = setting(0, "Dice to roll for it. A decree has none.")
    requires: tuple[Named, ...] = setting((), "Developments that must all come first.")
    helped_by: tuple[Named, ...] = setting((), "Developments that each make the roll easier.")
    excludes: tuple[Named, ...] = setting((), "Developments that a people can't have together with it.")
    grants: tuple[Annotated[str, Choice(GRANTS, "grant")], ...] = setting((), "Needs met, and abilities.")
    growth: Annotated[int, PerCent(-100, 200)] = setting(0, "Per cent more births.")
    combat: Points = setting(0, "Advantages in war; disadvantages if negative.")
    zeal: Points = setting(0, "Dice off the roll to convert others.")
    devotion: Points = setting(0, "Dice on to the others' rolls to convert this people.")
    travel: Points = setting(0, "Dice off the roll to make contact.")
    protection: Points = setting(0, "Dice off the roll for natural disasters.")
    barrier: Annotated[int, Whole(0, 10)] = setting(0, "Difference from a people that doesn't share it.")
    language: Named | None = setting(None, "A form of communication that takes the place of speech.")
    toll: Named | None = setting(None, "The ill that comes with it.")
    toll_dice: TollDice = setting(0.0, "Dice that the ill adds to Death's Toll.")
    eases: Named | None = setting(None, "A toll that it addresses.")
    eases_dice: TollDice = setting(0.0, "Dice that it takes off that toll.")
    lasts: Annotated[int, Whole(0, 1000)] = setting(0, "Generations that a decree lasts; 0 is for ever.")
    notes: Notes | None = setting(None, "Your own remarks, which the game ignores.")

    def conflicts(self) -> Iterator[Conflict]:
        if self.column == COUNCIL:
            for key in ("dice", "helped_by", "excludes", "barrier"):
                if getattr(self, key):
                    yield Conflict(
                        (key, "column"), "is not for decrees, which are voted on and bind everyone"
                    )
        else:
            if not self.dice:
                yield Conflict(("dice", "column"), "a development needs 1 to 30 dice")
            if self.lasts:
                yield Conflict(("lasts", "column"), "is only for decrees, in the council column")
        if self.column == "action":
            for key in ("growth", "language"):
                if getattr(self, key):
                    yield Conflict(
                        (key, "column"), "a miracle can't be a second evolution; use another column"
                    )
        for ill, dice in (("toll", "toll_dice"), ("eases", "eases_dice")):
            if getattr(self, ill) and not getattr(self, dice):
                yield Conflict((dice, ill), f"say how many dice, since `{ill}` names {getattr(self, ill)!r}")
            elif getattr(self, dice) and not getattr(self, ill):
                yield Conflict((ill, dice), f"name the toll that `{dice}` is for")


def read_entries(file: InputFile) -> list[Entry]:
    """The entries by column and name, so that the order of a file's rows changes no game."""
    records = read_records(file, Entry)
    if len(records) > MOST_ENTRIES:
        too_many = f"has {len(records):,} entries; the most allowed is {MOST_ENTRIES:,}"
        raise ConfigError(Problem(too_many, place=file.place()))
    entries: dict[str, Entry] = {}
    places: dict[str, Place] = {}
    problems = []
    for entry, place in records:
        key = fold(entry.name)
        if key in entries:
            problems.append(Problem(f"is listed twice (first on line {places[key].line})", entry.name, place))
        else:
            entries[key], places[key] = entry, place
    mistakes = [*_bad_references(entries)] or [*_impossible(entries)]
    problems += [Problem(text, f"{entries[key].name}: {field}", places[key]) for key, field, text in mistakes]
    if problems:
        raise ConfigError(*problems)
    order = (*COLUMNS, COUNCIL)
    return sorted(entries.values(), key=lambda entry: (order.index(entry.column), fold(entry.name)))


def unknown_entry(name: str, names: list[str]) -> str:
    # A catalogue is too long to list, as `unknown` would.
    near = nearest(name, names)
    return f"the catalogue has no {name!r}" + (f". Did you mean {near!r}?" if near else "")


def _bad_references(entries: Mapping[str, Entry]) -> Iterator[tuple[str, str, str]]:
    tolls = {fold(entry.toll): entry.toll for entry in entries.values() if entry.toll}
    tolls[PERSECUTION] = PERSECUTION
    names = [entry.name for entry in entries.values()]
    for key, entry in entries.items():
        for field in ("requires", "helped_by", "excludes"):
            for name in getattr(entry, field):
                if fold(name) not in entries:
                    yield key, field, unknown_entry(name, names)
                elif fold(name) == key:
                    yield key, field, "names the entry itself"
                elif entries[fold(name)].column == COUNCIL:
                    yield key, field, f"{name!r} is a decree, not a development"
        if entry.eases and fold(entry.eases) not in tolls:
            yield key, "eases", unknown("toll", entry.eases, tolls.values())


def _impossible(entries: Mapping[str, Entry]) -> Iterator[tuple[str, str, str]]:
    """Entries that no people could ever have."""
    requires = {key: [fold(name) for name in entry.requires] for key, entry in entries.items()}
    try:
        order = list(TopologicalSorter(requires).static_order())
    except CycleError as error:
        circle = error.args[1][::-1]
        yield (
            circle[0],
            "requires",
            "goes in a circle: " + " needs ".join(entries[key].name for key in circle),
        )
        return
    lineage: dict[str, set[str]] = {}
    for key in order:
        held = lineage[key] = {key}.union(*(lineage[earlier] for earlier in requires[key]))
        for own in sorted(held):
            for rival in entries[own].excludes:
                if fold(rival) in held:
                    yield key, "requires", f"can never be had, since {entries[own].name} excludes {rival}"
