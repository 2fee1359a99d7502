"""What a question came to. The manifest keeps it, so that no later version has to work it out again."""

from __future__ import annotations

from typing import Any

import pandas as pd
from pydantic import BaseModel


class Answer(BaseModel):
    #: `until`, `find` or `fit`.
    question: str
    #: The answer first.
    sentences: list[str]
    #: False if the budget or the range didn't suffice.
    reached: bool
    #: What follows the config on the command line.
    arguments: list[str]
    tables: dict[str, dict[str, list[Any]]]
    facts: dict[str, Any] = {}

    @classmethod
    def of(cls, frames: dict[str, pd.DataFrame], **fields: Any) -> Answer:
        def cells(column: pd.Series) -> list[Any]:
            return [None if pd.isna(cell) else cell for cell in column.tolist()]

        tables = {name: {key: cells(frame[key]) for key in frame} for name, frame in frames.items()}
        return cls(tables=tables, **fields)

    def table(self, name: str) -> pd.DataFrame:
        return pd.DataFrame(
            {
                key: [float("nan") if cell is None else cell for cell in cells]
                for key, cells in self.tables[name].items()
            }
        )
