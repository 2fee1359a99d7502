"""The developments and decrees: what a catalogue file may say, and its entries made ready for play.

A set of them is a bit mask, which is quick to test.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from graphlib import CycleError, TopologicalSorter
from operator import add
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from evosim.config.errors import ConfigError, Place, Problem, suggestion, unknown
from evosim.config.files import InputFile
from evosim.config.kinds import Choice, Whole, fold
from evosim.config.schema import REQUIRED, Conflict, Settings, setting
from evosim.games.civilisations.dice import Dice, PerCent, TollDice
from evosim.games.civilisations.moves import Move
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

    def parse(self, value: Any) -> str:
        name = super().parse(value)
        if mark := re.search(r"[,;+|]", name):
            raise ValueError(f"{name!r} must be one name, without {mark[0]!r}")
        return name


Named = Annotated[str, Name(40)]
Points = Annotated[int, Whole(-10, 10)]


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
        for key in ("dice", "helped_by", "excludes", "barrier"):
            if self.column == COUNCIL and getattr(self, key):
                yield Conflict((key, "column"), "is not for decrees, which are voted on and bind everyone")
        if not self.dice and self.column != COUNCIL:
            yield Conflict(("dice", "column"), "a development needs 1 to 30 dice")
        if self.lasts and self.column != COUNCIL:
            yield Conflict(("lasts", "column"), "is only for decrees, in the council column")
        for key in ("growth", "language"):
            if self.column == "action" and getattr(self, key):
                yield Conflict((key, "column"), "a miracle can't be a second evolution; use another column")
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
    return f"the catalogue has no {name!r}.{suggestion(name, names)}"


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
        needs = " needs ".join(entries[key].name for key in circle)
        yield circle[0], "requires", f"goes in a circle: {needs}"
        return
    lineage: dict[str, set[str]] = {}
    for key in order:
        held = lineage[key] = {key}.union(*(lineage[earlier] for earlier in requires[key]))
        for own in sorted(held):
            for rival in entries[own].excludes:
                if fold(rival) in held:
                    yield key, "requires", f"can never be had, since {entries[own].name} excludes {rival}"


STANDARD_CATALOGUE = Path(__file__).with_name("developments.csv")


class Culture(NamedTuple):
    """The effects of one entry, or the sum of all that a people has."""

    growth: int
    combat: int
    zeal: int
    devotion: int
    travel: int
    protection: int
    grants: frozenset[str]
    languages: frozenset[str]
    #: Dice for each of `Catalogue.tolls`; negative where there is more cure than ill.
    tolls: tuple[float, ...]

    def plus(self, other: Culture) -> Culture:
        return Culture(
            self.growth + other.growth,
            self.combat + other.combat,
            self.zeal + other.zeal,
            self.devotion + other.devotion,
            self.travel + other.travel,
            self.protection + other.protection,
            self.grants | other.grants,
            self.languages | other.languages,
            tuple(map(add, self.tolls, other.tolls)),
        )

    @property
    def lacks(self) -> tuple[str, ...]:
        return tuple([need for need in NEEDS if need not in self.grants])


@dataclass(frozen=True, slots=True)
class Development:
    """An entry with its references resolved. Decrees are held in the same form."""

    entry: Entry
    #: The move that proposes it.
    move: Move
    bit: int
    requires: int
    helped_by: int
    #: Itself and all that it excludes, or that exclude it.
    blocked_by: int
    effects: Culture


class Catalogue:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._bits = {fold(entry.name): 1 << index for index, entry in enumerate(entries)}
        ills = {fold(entry.toll): entry.toll.lower() for entry in entries if entry.toll}
        self._toll_keys = (PERSECUTION, *sorted(ills.keys() - {PERSECUTION}))
        #: The names of the tolls. The first is always persecution.
        self.tolls = tuple(ills.get(key, key) for key in self._toll_keys)
        self.blank = Culture(0, 0, 0, 0, 0, 0, frozenset(), frozenset(), (0.0,) * len(self.tolls))
        rivals = {key: [key] for key in self._bits}
        for entry in entries:
            for name in entry.excludes:
                rivals[fold(entry.name)].append(name)
                rivals.get(fold(name), []).append(entry.name)
        self.all = tuple(self._resolve(entry, i, rivals[fold(entry.name)]) for i, entry in enumerate(entries))
        self._columns = {
            column: [item for item in self.all if item.entry.column == column]
            for column in (*COLUMNS, COUNCIL)
        }
        #: All that any entry grants.
        self.grants = frozenset(grant for entry in entries for grant in entry.grants)
        self._barriers = [(item.bit, item.entry.barrier) for item in self.all if item.entry.barrier]

    def __getitem__(self, name: str) -> Development:
        return self.all[self._bits[fold(name)].bit_length() - 1]

    def within(self, mask: int) -> Iterator[Development]:
        return (item for item in self.all if item.bit & mask)

    def culture(self, mask: int) -> Culture:
        return reduce(Culture.plus, (item.effects for item in self.within(mask)), self.blank)

    def open_to(self, known: int, column: str) -> list[Development]:
        """What a people with these developments may propose in a column."""
        return [
            item
            for item in self._columns[column]
            if not item.blocked_by & known and item.requires & known == item.requires
        ]

    def difference(self, known: int, other: int) -> int:
        """The barriers of the ways that only one of two peoples has."""
        unshared = known ^ other
        return sum([barrier for bit, barrier in self._barriers if bit & unshared])

    def _mask(self, names: Iterable[str]) -> int:
        # `without` may have taken a name out of the catalogue.
        return sum({self._bits.get(fold(name), 0) for name in names})

    def _resolve(self, entry: Entry, index: int, rivals: Iterable[str]) -> Development:
        toll, eased = fold(entry.toll or ""), fold(entry.eases or "")
        numbers = entry.growth, entry.combat, entry.zeal, entry.devotion, entry.travel, entry.protection
        languages = frozenset([fold(entry.language)] if entry.language else [])
        tolls = [
            entry.toll_dice * (key == toll) - entry.eases_dice * (key == eased) for key in self._toll_keys
        ]
        effects = Culture(*numbers, frozenset(entry.grants), languages, tuple(tolls))
        move = Move("decree" if entry.column == COUNCIL else "develop", index)
        masks = (self._mask(entry.requires), self._mask(entry.helped_by), self._mask(rivals))
        return Development(entry, move, 1 << index, *masks, effects)


@lru_cache(maxsize=64)
def read_catalogue(file: InputFile | None = None, without: tuple[str, ...] = ()) -> Catalogue:
    """The file's entries, less those in `without` and all that require them."""
    if not without:
        return Catalogue(read_entries(file or InputFile.read(STANDARD_CATALOGUE)))
    entries = [item.entry for item in read_catalogue(file, ()).all]
    gone = {fold(name) for name in without}
    while gone:
        entries = [entry for entry in entries if fold(entry.name) not in gone]
        gone = {fold(entry.name) for entry in entries if gone.intersection(map(fold, entry.requires))}
    return Catalogue(entries)
