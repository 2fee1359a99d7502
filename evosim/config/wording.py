"""Wording that messages and reports share."""

from collections.abc import Sequence

_MOST_VALUES_SHOWN = 12


def first_few(values: Sequence[object]) -> str:
    """`a, b, c`, ending in `, …` if there are too many to show."""
    return ", ".join(map(str, values[:_MOST_VALUES_SHOWN])) + ", …" * (len(values) > _MOST_VALUES_SHOWN)


def counted(number: int, noun: str) -> str:
    """`1 run`, `1,200 runs`."""
    shown = f"{number:,}" if number < 10**15 else f"over 10^{len(str(number)) - 1}"
    return f"{shown} {noun}{'' if number == 1 else 's'}"
