"""Numbers as a read-out shows them, and as people type them into it."""

from __future__ import annotations

import re
from typing import Any

_THOUSANDS = re.compile(r"[+−-]?[1-9]\d{0,2}(?:[, \xa0\u202f]\d{3})+(?:\.\d*)?")


def decimals(step: float) -> int:
    return len(f"{step:.10f}".rstrip("0").partition(".")[2])


def shown(value: Any, step: float = 1) -> str:
    """With the step's decimals, or with more if the value has them."""
    if value is None or isinstance(value, str):
        return value or "off"
    text = f"{value:,}" if isinstance(value, int) else f"{value:,.{max(decimals(step), decimals(value))}f}"
    return text.replace("-", "−")


def ungrouped(text: str) -> str:
    """Only commas between thousands go, so that `0,5` is refused rather than read as 5."""
    text = text.strip()
    return re.sub(r"[,\s]", "", text) if _THOUSANDS.fullmatch(text) else text
