"""The settings of a user's own measure."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import create_model

from evosim.config.errors import unknown
from evosim.config.kinds import Choice, Text, Whole
from evosim.config.schema import REQUIRED, Conflict, Settings, setting
from evosim.ecosystem.columns import COLUMNS
from evosim.ecosystem.traits import DIETS

STATISTICS = ("mean", "min", "max", "sd", "cv", "last", "slope", "autocorrelation")
#: The tables that have every round, each with the columns that tell a round's rows apart.
KEYS = {
    "rounds": (),
    "energy": (),
    "traits": ("trait",),
    "sizes": ("diet", "body_size"),
    "introduced": ("name",),
    "abundances": ("id",),
    "catches": ("hunter", "prey"),
}
_KINDS = {
    "trait": Text(),
    "diet": Choice(DIETS, "diet"),
    "body_size": Whole(1, 6),
    "name": Text(),
}
_ID = Whole(0, 2**62)

Name = Annotated[str, Text()]
Round = Annotated[int, Whole(0, 10**7)]


class _Measure(Settings):
    table: Annotated[str, Choice(KEYS, "table")] = setting("rounds", "The table to read")
    column: Name = setting(REQUIRED, "Its column. The rows of one round are added up")
    where: dict[Name, Name] = setting({}, "Keeps the rows that have these values, such as {trait: horns}")
    statistic: Annotated[str, Choice(STATISTICS, "statistic")] = setting("mean", "What to make of the rounds")
    to: Round | None = setting(None, "The last round; by default the run's")

    @property
    def first(self) -> int | None:
        return self.__dict__["from"]

    @property
    def chosen(self) -> dict[str, Any]:
        """`where`, with its values as the table has them."""
        return {key: _KINDS.get(key, _ID).parse(value) for key, value in self.where.items()}

    def conflicts(self) -> Iterator[Conflict]:
        keys = KEYS[self.table]
        columns = [name for name in COLUMNS[self.table] if name not in ("round", *keys)]
        if self.column not in columns:
            yield Conflict(("column", "table"), unknown(f"column of {self.table}:", self.column, columns))
        for key, value in self.where.items():
            try:
                if key not in keys:
                    raise ValueError(unknown(f"key of {self.table}:", key, keys))
                _KINDS.get(key, _ID).parse(value)
            except ValueError as error:
                yield Conflict((f"where.{key}", "table"), str(error))


# `from` can't be written as a name in a class.
_FROM: dict[str, Any] = {
    "from": (Round | None, setting(None, "The first round; by default the first summarised"))
}
MeasureSettings: Any = create_model("MeasureSettings", __base__=_Measure, __module__=__name__, **_FROM)
