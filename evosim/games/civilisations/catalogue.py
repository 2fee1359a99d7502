"""The developments and decrees, ready for play. A set of them is a bit mask, which is quick to test."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import add
from pathlib import Path
from typing import NamedTuple

from evosim.config.files import InputFile
from evosim.config.kinds import fold
from evosim.games.civilisations.entries import COLUMNS, COUNCIL, NEEDS, PERSECUTION, Entry, read_entries
from evosim.games.civilisations.moves import Move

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
        effects = Culture(
            entry.growth,
            entry.combat,
            entry.zeal,
            entry.devotion,
            entry.travel,
            entry.protection,
            frozenset(entry.grants),
            frozenset([fold(entry.language)] if entry.language else []),
            tuple(
                entry.toll_dice * (key == toll) - entry.eases_dice * (key == eased) for key in self._toll_keys
            ),
        )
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
