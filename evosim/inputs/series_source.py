"""The settings that say where a series is, and how to read it."""

from collections.abc import Iterator
from typing import Annotated, Any

from evosim.config.files import InputFile
from evosim.config.kinds import Choice, File, Flag, Kind, Name, Number, Text, Whole, exact_number
from evosim.config.schema import Conflict, Settings, setting, shape_of
from evosim.inputs.rows import is_missing
from evosim.inputs.tables import Header

_OF_A_FILE = ("file", "column", "time", "where", "header", "sheet", "ages", "step")


class _Names(Kind):
    """One stays a plain name, as stored experiments have it."""

    takes_lists = True

    def __init__(self, what: str, fewest: int = 1) -> None:
        self.what, self.fewest = what, fewest

    @property
    def allowed(self) -> str:
        return f"a {self.what}, or a list of them"

    def parse(self, value: Any) -> str | tuple[str, ...]:
        names = tuple(map(Text().parse, value if isinstance(value, list | tuple) else [value]))
        if len(set(names)) < max(self.fewest, len(names)):
            raise ValueError(
                f"{list(names)} {'has a repeat' if names else 'is empty'}. Allowed: {self.allowed}"
            )
        return names[0] if len(names) == 1 else names


class _HeaderLine(Kind):
    allowed = "a line's number, none or auto"
    when_empty = "none"

    def parse(self, value: Any) -> Any:
        if (word := str(value).strip().lower()) in ("none", "auto"):
            return word
        try:
            return Whole(1, 10**7).parse(value)
        except ValueError:
            raise ValueError(f"{value!r} is not {self.allowed}. Lines count from 1") from None


class _Values(Kind):
    allowed = "a list of numbers"
    takes_lists = True

    def parse(self, value: Any) -> tuple[float | None, ...]:
        if not isinstance(value, list | tuple):
            raise ValueError(f"{value!r} is not {self.allowed}")
        return tuple(None if is_missing(str(one).strip("<>")) else float(exact_number(one)) for one in value)


Columns = Annotated[str | tuple[str, ...], _Names("column's name")]


class SeriesSource(Settings):
    file: Annotated[InputFile, File()] | None = setting(None, "A table, as text or an .xlsx workbook")
    column: Columns | None = setting(None, "The column of values. A list is read across each row")
    time: Columns | None = setting(
        None, "Years, numbers or dates to sort by. A list is such as [year, month]"
    )
    where: dict[Name, Name] = setting({}, "Keeps the rows that have these values in these columns")
    header: Annotated[Header, _HeaderLine()] = setting(
        "auto", "The line that names the columns. With none they are called 1, 2, 3…"
    )
    sheet: Name | None = setting(None, "The sheet of a workbook; the first visible one if unset")
    ages: Annotated[bool, Flag()] | None = setting(None, "Whether a larger time is earlier")
    step: Annotated[float, Number(1e-9, 10**12)] | None = setting(
        None,
        "Interpolates uneven times onto this step. Dates count in days, or in months if they have no day",
    )
    missing: Annotated[str | tuple[str, ...], _Names("code", 0)] | None = setting(
        None, "Codes for a missing value, such as [-99]; [] says that there is none"
    )
    gaps: Annotated[str, Choice(("error", "interpolate"))] = setting(
        "error", "For missing values inside the series"
    )
    repeats: Annotated[str, Choice(("error", "average"))] = setting(
        "error", "For rows that have the same time. To average them takes a `step`"
    )
    values: Annotated[tuple[float | None, ...], _Values()] | None = setting(
        None, "In place of a file: a list, NumPy array or pandas Series"
    )

    def conflicts(self) -> Iterator[Conflict]:
        if self.values is not None:
            fields = shape_of(type(self)).fields
            for key in (key for key in _OF_A_FILE if getattr(self, key) != fields[key].default):
                yield Conflict(
                    (key, "values"), "is for a file, and `values` takes the file's place; keep one"
                )
            return
        if self.file is None:
            yield Conflict(
                ("file", "values"), "is missing. A series needs a `file` and a `column`, or `values`"
            )
        if self.column is None:
            yield Conflict(("column", "values"), "is missing. Allowed: a column's name, or a list of them")
        if self.step and not (self.time or self.ages):
            yield Conflict(("step", "time"), "needs `time`, the column that it steps through")
        if self.step and len(several(self.column)) > 1:
            yield Conflict(
                ("step", "column"), "takes one column, since the others have no times of their own"
            )
        if self.repeats == "average" and not self.step:
            yield Conflict(("repeats", "step"), "needs a `step`")


def several(names: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names or ()
