"""One run as a source of figures, like stored results."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from evosim.experiment.manifest import Outline

NAME = "this run"


@dataclass(frozen=True)
class LoneRun:
    manifest: Outline
    every_run: pd.DataFrame
    table: Callable[[str], pd.DataFrame]
    folder: Path = Path()
    gaps: None = None
    command: str = ""

    def pieces(
        self, name: str, *, runs: Iterable[int] | None = None, columns: Sequence[str] | None = None
    ) -> Iterator[pd.DataFrame]:
        table = self.table(name)
        yield (table if columns is None else table[list(columns)]).assign(run=0)
