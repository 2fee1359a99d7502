"""Wording that messages and reports share."""


def counted(number: int, noun: str) -> str:
    """`1 run`, `1,200 runs`."""
    shown = f"{number:,}" if number < 10**15 else f"over 10^{len(str(number)) - 1}"
    return f"{shown} {noun}{'' if number == 1 else 's'}"
