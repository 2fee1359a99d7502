"""The numbers that runs are given. A stored run names its case, so readers have no need of this."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel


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
