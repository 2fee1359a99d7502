"""One run in the shape of stored results, so that every plot can draw it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING

import pandas as pd

from evosim.config.schema import label, to_plain

if TYPE_CHECKING:
    from evosim.api.run import Run

_NAME = "this run"


class LoneRun:
    folder, gaps, command = Path(), None, ""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.every_run = pd.DataFrame([{"run": 0, "scenario": _NAME, "replicate": 0, **run.summary}])
        self.manifest = SimpleNamespace(
            name=_NAME,
            model=run.model,
            seed=run.seed,
            scenarios=[_NAME],
            design="grid",
            points=1,
            axes=[],
            config={},
            tables={name: run.columns.get(name, {}) for name in run.tables},
            settings={_NAME: to_plain(run.settings, label)},
        )

    def pieces(
        self, name: str, *, runs: Iterable[int] | None = None, columns: Sequence[str] | None = None
    ) -> Iterator[pd.DataFrame]:
        table = self._run.table(name)
        yield (table if columns is None else table[list(columns)]).assign(run=0)
