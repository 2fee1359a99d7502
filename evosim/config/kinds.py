"""The kinds of value that a setting takes: each reads text or Python data and says what it allows.

A setting names its kind in its annotation, as in `Annotated[float, Number(0, 1)]`.
"""

import numbers
import os
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Annotated, Any

from pydantic_core import core_schema

from evosim.config.errors import ConfigError, Place, unknown
from evosim.config.files import InputFile

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_NUMBER = re.compile(rf"[+-]?(?:{_DIGITS}\.?(?:{_DIGITS})?|\.{_DIGITS})(?:[eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[,' \xa0\u202f]\d{3})+(?:\.\d+)?")


class Kind(ABC):
    """Subclass this for a new kind of value. `parse` must accept its own results."""

    #: Whether `a, b` in one piece of text can only mean two values.
    splits = False
    #: Whether a list is one value of it, which `parse` gets as a list.
    takes_lists = False
    #: What `null` or None stands for, if anything.
    when_empty: Any = None

    @property
    @abstractmethod
    def allowed(self) -> str: ...

    @abstractmethod
    def parse(self, value: Any) -> Any:
        """The typed form of `value`, or a ValueError that says what is wrong and what is allowed."""

    def read(self, value: Any, place: Place) -> Any:
        return self.parse(value)

    def argument(self, name: str, value: Any) -> Any:
        """`parse` for a flag or a function's argument: a mistake is a ConfigError that starts with `name`."""
        try:
            return self.parse(value)
        except ValueError as error:
            raise ConfigError(f"{name}: {error}") from None

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(self.parse)


def exact_number(value: Any) -> Decimal:
    """A number as written, without a float's rounding."""
    if isinstance(value, bool) or not isinstance(value, str | numbers.Real | Decimal):
        raise ValueError(f"{value!r} is not a number")
    text = str(value).strip().replace("−", "-")
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{value!r} is not a number{_how_to_write(text)}")
    try:
        number = Decimal(text)
    except InvalidOperation:
        number = Decimal("Infinity")
    if not number.is_finite() or number.adjusted() > 300:
        raise ValueError(f"{text[:40]} is beyond the range of numbers")
    return number


def _how_to_write(text: str) -> str:
    spellings = []
    if _GROUPED.fullmatch(text):
        spellings.append(re.sub(r"[^\d.+-]", "", text))
    if re.fullmatch(r"[+-]?\d*,\d+", text):
        spellings.append(text.replace(",", "."))
    if percent := re.fullmatch(r"([+-]?\d*[.,]?\d+)\s*%", text):
        spellings.append(f"{Decimal(percent[1].replace(',', '.')) / 100:f}")
    if power := re.fullmatch(r"10(?:\^|\*\*)(-?\d+)", text):
        spellings.append(f"1e{power[1]}")
    return f"; write {' or '.join(spellings)}" if spellings else ""


def show_bound(bound: float) -> str:
    if isinstance(bound, int) and bound >= 2**64 - 1 and not bound & (bound + 1):
        return f"2^{int(bound).bit_length()} − 1"
    return re.sub(r"e\+0?", "e", f"{bound:g}") if float(f"{bound:g}") == bound else str(bound)


class Number(Kind):
    """A real number from `low` to `high`, both included."""

    noun = "a number"

    def __init__(self, low: float, high: float) -> None:
        self.low, self.high = low, high

    @property
    def allowed(self) -> str:
        return f"{self.noun} from {show_bound(self.low)} to {show_bound(self.high)}"

    def parse(self, value: Any) -> Any:
        try:
            number = self.convert(exact_number(value))
            if not self.low <= number <= self.high:
                raise ValueError(f"{value} is out of range")
        except ValueError as error:
            raise ValueError(f"{error}. Allowed: {self.allowed}") from None
        return number

    def convert(self, number: Decimal) -> float:
        # Adding 0 turns -0.0 into 0.0, which would otherwise be a different config.
        return float(number) + 0.0


class Whole(Number):
    """A whole number from `low` to `high`, both included."""

    noun = "a whole number"

    def parse(self, value: Any) -> Any:
        # In much of the world 10.000 is ten thousand, and nobody writes ten so.
        if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}([.,]000)+", value.strip()):
            raise ValueError(f"{value!r} should have no separators; write {re.sub('[.,]', '', value)}")
        return super().parse(value)

    def convert(self, number: Decimal) -> int:
        if number != number.to_integral_value():
            raise ValueError(f"{number} is not a whole number")
        return int(number)


SEED = Whole(0, 2**128 - 1)


class Flag(Kind):
    """True or false."""

    allowed = "true or false"

    def parse(self, value: Any) -> bool:
        word = str(value).strip().lower()
        if word in ("true", "yes", "on", "y", "1"):
            return True
        if word in ("false", "no", "off", "n", "0"):
            return False
        raise ValueError(f"{value!r} is neither true nor false")


def fold(name: str) -> str:
    """`Heavy Fur`, `heavy-fur` and `HEAVY_FUR` are one name."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", name).strip()).casefold()


class Choice(Kind):
    """One of a fixed set of names, in any letter case and with spaces, hyphens or underscores.

    names: those that are allowed, as the settings will hold them.
    what: what messages call one, such as `trait`.
    """

    splits = True

    def __init__(self, names: Iterable[str], what: str = "value") -> None:
        self.names = {fold(name): name for name in names}
        self.what = what

    @property
    def allowed(self) -> str:
        *others, last = self.names.values() or [""]
        if len(others) >= 8:
            return f"a {self.what} name"
        return f"{', '.join(others)} or {last}" if others else last

    def parse(self, value: Any) -> str:
        try:
            return self.names[fold(str(value))]
        except KeyError:
            raise ValueError(unknown(self.what, str(value), self.names.values())) from None


class Text(Kind):
    """The user's own words, on one line of at most `longest` characters."""

    def __init__(self, longest: int = 200) -> None:
        self.longest = longest

    @property
    def allowed(self) -> str:
        return f"text of up to {self.longest} characters"

    def parse(self, value: Any) -> str:
        text = unicodedata.normalize("NFC", str(value)).strip()
        controls = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text)
        if not isinstance(value, str | numbers.Real) or not 0 < len(text) <= self.longest or controls:
            raise ValueError(f"{repr(value)[:60]} is not one line of {self.allowed}")
        return text


class File(Kind):
    """A path, relative to the config that names it. The value is the file's content."""

    allowed = "a path, relative to the config"

    def parse(self, value: Any) -> InputFile:
        return self.read(value, Place(""))

    def read(self, value: Any, place: Place) -> InputFile:
        if isinstance(value, InputFile):
            return value
        if not isinstance(value, str | os.PathLike):
            raise ValueError(f"{value!r} is not a path")
        if not place.opens_files:
            raise ValueError("names another file, and a saved run holds data only")
        # A config written on Windows should work elsewhere.
        written = os.fspath(value).replace("\\", "/")
        return self.open(place.folder / Path(os.path.expanduser(written)))  # noqa: PTH111 - never raises

    def open(self, path: Path) -> InputFile:
        return InputFile.read(path)


Chance = Annotated[float, Number(0, 1)]
Name = Annotated[str, Text()]
