"""Small helpers for what games show to people."""

from __future__ import annotations

import re

BOLD = re.compile(r"\*\*(.+?)\*\*")


def without_bold(text: str) -> str:
    return BOLD.sub(r"\1", text)


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 card`, `2 cards`."""
    return f"{count} {noun if count == 1 else plural or noun + 's'}"
