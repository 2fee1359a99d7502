"""Numbers and names as text. The commands use this too, so it imports nothing heavy."""

import math
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

from evosim.report.parts import Cell

MISSING = "–"
#: Last parts of keys that say too little alone.
_VAGUE_WORDS = {
    "size",
    "seed",
    "round",
    "count",
    "share",
    "mean",
    "name",
    "population",
    "duration",
    "chance",
    "sd",
}


@dataclass(frozen=True)
class Measure:
    """A summary column, as people read it."""

    column: str
    name: str
    unit: str = ""
    #: A share, shown in percent.
    percent: bool = False
    #: True or false in each run, so its mean gets a binomial interval.
    binary: bool = False
    #: What it can't go beyond, so nor does the interval shown for its mean.
    limits: tuple[float, float] = (-math.inf, math.inf)

    @property
    def label(self) -> str:
        unit = self.unit or ("%" if self.percent else "")
        return f"{self.name} ({unit})" if unit else self.name

    @property
    def factor(self) -> float:
        return 100.0 if self.percent else 1.0

    def show(self, value: float, signed: bool = False) -> str:
        """A difference of shares is in percentage points."""
        text = number(value * self.factor, signed)
        return text + (" pp" if signed else "%") if self.percent and text != MISSING else text

    def interval(self, low: float, high: float, signed: bool = False) -> str:
        """Empty if there is none."""
        if math.isnan(low):
            return ""
        ends = (low, high) if signed else (max(low, self.limits[0]), min(high, self.limits[1]))
        return " to ".join(number(end * self.factor, signed) for end in ends)

    def cell(self, value: float, low: float, high: float, signed: bool = False) -> Cell:
        """A difference whose interval leaves out 0 is bold."""
        return Cell(
            self.show(value, signed), self.interval(low, high, signed), signed and (low > 0 or high < 0)
        )

    def estimate(self, value: float, low: float, high: float, signed: bool = False) -> str:
        interval = self.interval(low, high, signed)
        return self.show(value, signed) + (f" ({interval})" if interval else "")


def as_measure(measure: str | Measure) -> Measure:
    return measure if isinstance(measure, Measure) else Measure(measure, spaced(measure).capitalize())


def number(value: float, signed: bool = False, digits: int = 3) -> str:
    """About three significant digits, with thousands separated and a real minus sign."""
    if not math.isfinite(value):
        return MISSING
    if abs(value) < 1e-12:
        return "0"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(float(f"{value:.{digits}g}")))))
    form = f",.{decimals}f" if decimals <= 6 else ".1e"
    return format(value, "+" * signed + form).replace("-", "−")


def setting_text(value: Any) -> str:
    """A swept value."""
    if value is None or str(value) in ("nan", "<NA>"):
        return "none"
    if isinstance(value, float):
        return f"{float(f'{value:.6g}'):.15g}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def as_words(value: Any) -> str:
    """A stored setting's value."""
    if isinstance(value, list) and all(isinstance(one, str) for one in value):
        repeats = ((name, len(list(run))) for name, run in groupby(value))
        return listed((f"{count} × " * (count > 1) + name for name, count in repeats), 30) or "none"
    if isinstance(value, list):
        return f"[{', '.join(map(as_words, value))}]"
    if isinstance(value, dict):
        held = {key: one for key, one in value.items() if one not in (None, {})}
        return ", ".join(f"{setting_name(key)} {as_words(one)}" for key, one in held.items())
    if isinstance(value, int | float) and not isinstance(value, bool):
        text = f"{value:,}" if isinstance(value, int) else f"{float(f'{value:.10g}'):,.15g}"
        return text.replace("-", "−")
    # A results folder keeps an input file under its digest.
    return re.sub(r"^inputs/\w+/", "", setting_text(value))


def case_label(
    row: Mapping[str, Any], axes: Sequence[str], several_scenarios: bool, keys: Iterable[str] = ()
) -> str:
    """A row's scenario and swept values. An axis is cut to as much as tells it from the other `keys`."""
    words = [row["scenario"]] if "scenario" in row and (several_scenarios or not axes) else []
    known = frozenset({*axes, *keys})
    values = [f"{_enough_of(key, known)} {setting_text(row[key])}" for key in axes if key in row]
    return ", ".join(words + values)


@lru_cache(maxsize=64)
def _enough_of(key: str, known: frozenset[str]) -> str:
    """A key that lies deep keeps its parent, such as the trait whose number it is."""
    parts = key.split(".")
    for first in reversed(range(1, len(parts) - (len(parts) > 2))):
        end = ".".join(parts[first:])
        shared = any(f".{other}".endswith(f".{end}") for other in known - {key})
        if not (shared or end in _VAGUE_WORDS or end[0].isdigit()):
            return end
    return key


def listed(names: Iterable[str], most: int = 6, word: str = "and") -> str:
    """`a, b and c`; a longer list than `most` ends in `and 3 more`."""
    items = list(names)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1:,} more"]
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def briefly(phrases: Sequence[str]) -> str:
    """`listed`, with fewer of them if they are long."""
    return listed(phrases, 5 if sum(map(len, phrases[:5])) <= 100 else 3)


def quoted(label: str) -> str:
    """A label within a sentence, where its own commas and spaces would run into the sentence's."""
    return label if label.isalpha() else f"“{label}”"


def spaced(name: str) -> str:
    return name.replace("_", " ")


def setting_name(key: str) -> str:
    """A dotted key as words, unless it counts into a list."""
    return key if any(part.isdigit() for part in key.split(".")) else spaced(key).replace(".", " ")


def wrapped(text: str, width: int, lines: int = 3) -> str:
    """Text that fits a label. What is too long loses its middle, since names often differ at the end."""
    rows = [row for line in text.splitlines() for row in textwrap.wrap(line, width)]
    if len(rows) > lines:
        rows[lines - 1 :] = ["…" + " ".join(rows[lines - 1 :])[1 - width :]]
    return "\n".join(rows)


def wrapped_key(key: str, width: int) -> str:
    """A dotted key, broken at its dots."""
    return wrapped(key.replace(".", ". "), width).replace(". ", ".")
