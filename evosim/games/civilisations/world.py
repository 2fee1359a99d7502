"""The grid that the Edens stand on. Squares are numbered row by row."""

from collections import deque
from functools import cache, lru_cache
from string import ascii_uppercase
from typing import Any

from evosim.config.kinds import Kind

SEA = "sea"
TERRAINS = {"P": "plains", "F": "forest", "M": "mountains", "D": "desert", "T": "tundra", "S": SEA}
LANDS = tuple(terrain for terrain in TERRAINS.values() if terrain != SEA)
LONGEST_SIDE = len(ascii_uppercase)
STANDARD_MAP = ("TTMMSF", "FFMPSS", "FPSPPS", "SPSSPD", "SFPMDD")


class MapRow(Kind):
    """One row of the map, a letter for each square. Spaces and letter case don't matter."""

    splits = True
    allowed = "a row of the letters " + ", ".join(f"{letter} ({name})" for letter, name in TERRAINS.items())

    def parse(self, value: Any) -> str:
        row = "".join(str(value).split()).upper()
        if not 0 < len(row) <= LONGEST_SIDE:
            raise ValueError(f"a row has 1 to {LONGEST_SIDE} squares, not {len(row)}")
        if strange := next((letter for letter in row if letter not in TERRAINS), None):
            raise ValueError(f"{strange!r} in {value!r} is not a terrain. Allowed: {self.allowed}")
        return row


class WorldMap:
    def __init__(self, rows: tuple[str, ...]) -> None:
        self.rows = rows
        self.width = len(rows[0])
        self.terrain = tuple(TERRAINS[letter] for row in rows for letter in row)
        self.land = tuple(square for square, terrain in enumerate(self.terrain) if terrain != SEA)
        self._steps_from = cache(self._walk)

    def name(self, square: int) -> str:
        row, column = divmod(square, self.width)
        return f"{ascii_uppercase[column]}{row + 1}"

    def distance(self, start: int, goal: int, sailing: bool) -> int | None:
        """The fewest steps, diagonal ones included. None if the sea is in the way."""
        return self._steps_from(start, sailing).get(goal)

    def within_walk(self, start: int) -> int:
        """The size of the landmass."""
        return len(self._steps_from(start, False))

    def _walk(self, start: int, sailing: bool) -> dict[int, int]:
        steps, frontier = {start: 0}, deque([start])
        while frontier:
            square = frontier.popleft()
            for beside in self._around(square):
                if beside not in steps and (sailing or self.terrain[beside] != SEA):
                    steps[beside] = steps[square] + 1
                    frontier.append(beside)
        return steps

    def _around(self, square: int) -> list[int]:
        row, column = divmod(square, self.width)
        rows = range(max(0, row - 1), min(len(self.rows), row + 2))
        columns = range(max(0, column - 1), min(self.width, column + 2))
        return [r * self.width + c for r in rows for c in columns]


map_of = lru_cache(maxsize=64)(WorldMap)
