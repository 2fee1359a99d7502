"""One line of the benchmark table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    measure: str
    result: str
    target: str = ""
    #: None for a figure that has no target.
    met: bool | None = None
