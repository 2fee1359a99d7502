"""The numbers that runs are given, and their shares among jobs.

A stored run names its case, so readers have no need of this.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from evosim.config.errors import ConfigError


class Stage(BaseModel):
    """A plan as it was before it grew."""

    digest: str
    cases: int
    replicates: int


@dataclass(frozen=True)
class Numbering:
    """Replicate by replicate, so that more can be added. Added cases come after a stage's own runs."""

    #: 0 if each run is a case and a replicate of its own.
    cases: int
    stages: Sequence[Stage] = ()

    def place(self, run: int) -> tuple[int, int]:
        """The run's replicate and case."""
        if not self.cases:
            return run, run
        if not self.stages or run >= self.stages[-1].replicates * self.cases:
            return divmod(run, self.cases)
        *older, stage = self.stages
        if run < (before := stage.replicates * stage.cases):
            return Numbering(stage.cases, older).place(run)
        replicate, added = divmod(run - before, self.cases - stage.cases)
        return replicate, stage.cases + added


@dataclass(frozen=True)
class Shard:
    """Every `count`-th run, starting with the `index`-th, counted from 1."""

    index: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str | None) -> Shard:
        if text is None:
            return cls()
        match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", str(text))
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise ConfigError(f"shard {text!r} should be I/N with I from 1 to N, as in 3/8")
        return cls(int(match[1]), int(match[2]))

    def runs(self, total: int) -> range:
        return range(self.index - 1, total, self.count)

    def overlaps(self, other: Shard) -> bool:
        return (self.index - other.index) % math.gcd(self.count, other.count) == 0
