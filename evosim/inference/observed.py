"""A user's data, and the statistics by which runs are compared with it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evosim.config.errors import ConfigError, unknown
from evosim.config.files import InputFile
from evosim.config.kinds import Number, Whole, fold
from evosim.config.schema import Settings
from evosim.experiment.tasks import MeasureFunctions
from evosim.inputs.rows import is_missing
from evosim.inputs.tables import REMARKS, read_table
from evosim.model_base import Columns, Model, Outcome, Request

Array = Any
#: A curve is compared by its means over this many spans of the observed rounds.
SPANS = 20
#: With fewer values than this, a column's spread and autocorrelation say too little.
_ENOUGH = 8


def as_input(data: Any) -> InputFile:
    if isinstance(data, pd.DataFrame):
        frame = data.reset_index() if data.index.name == "round" and "round" not in data else data
        return InputFile("data.csv", frame.to_csv(index=False, lineterminator="\n"))
    if not isinstance(data, str | Path):
        raise ConfigError(f"the data to fit should be a path or a DataFrame, but is a {type(data).__name__}")
    return InputFile.read(Path(data).expanduser())


def read_observed(file: InputFile, rounds: Columns, summary: Columns, last_round: float) -> pd.DataFrame:
    """`round` and some columns of `rounds`, in order of time; or one row of the summary's measures."""
    table = read_table(file, [*rounds, *summary]).squared()
    used = [
        n
        for n in range(len(table.header.cells))
        if table.header.cells[n]
        and not REMARKS.fullmatch(table.name(n))
        and any(row.cells[n] for row in table.rows)
    ]
    over_time = "round" in (fold(table.name(n)) for n in used) and "round" in rounds
    known = {fold(name): name for name, kind in (rounds if over_time else summary).items() if kind != "text"}
    if not over_time and len(table.rows) > 1:
        needs = (
            "needs a column called round"
            if "round" in rounds
            else "has several rows, and this model no table of rounds"
        )
        file.refuse(
            f"{needs}. Without rounds, the data is one row of the summary's measures", table.header.line
        )
    columns: dict[str, list[float]] = {}
    for position in used:
        if (name := known.get(fold(table.name(position)))) is None or name in columns:
            problem = (
                f"has two columns called {name}"
                if name
                else unknown("column", table.name(position), known.values())
            )
            file.refuse(problem, table.header.line)
        kind = Whole(0, last_round) if name == "round" else Number(-1e300, 1e300)
        is_count = (rounds if over_time else summary)[name] == "int"
        spell, columns[name] = table.number_speller(position), []
        for row in table.rows:
            try:
                if (
                    table.separator == ";"
                    and is_count
                    and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell := row.cells[position])
                ):
                    raise ValueError(
                        f"{cell!r} may have a point between thousands; write {cell.replace('.', '')} if so"
                    )
                gap = is_missing(row.cells[position]) and name != "round"
                columns[name].append(np.nan if gap else kind.parse(spell(row.cells[position])))
            except ValueError as error:
                file.refuse(f"{error}" + ", the rounds of a run" * (name == "round"), row.line, name)
    data = pd.DataFrame(columns).dropna(axis=1, how="all")
    if not len(data.columns.drop("round", errors="ignore")):
        file.refuse("holds no values to fit")
    if over_time and (twice := data["round"].duplicated()).any():
        file.refuse(f"has round {data['round'][twice].iloc[0]} twice", table.rows[twice.argmax()].line)
    return data.sort_values("round", ignore_index=True) if over_time else data


class Statistics:
    """Adds them to a run's summary. Runs from `first_shown` on keep their curves too, as `fitted`."""

    def __init__(
        self, data: pd.DataFrame, curves: bool, first_shown: int, functions: MeasureFunctions | None
    ) -> None:
        self.curves, self.first_shown, self.functions = curves, first_shown, functions
        self.digests = functions.digests if functions else {}
        self.rounds = data["round"].to_numpy() if "round" in data else None
        values = {name: data[name].to_numpy(float) for name in data if name != "round"}
        self.known = {name: ~np.isnan(column) for name, column in values.items()}
        #: By name. Without rounds they are measures that the summary has already.
        self.observed = {n: v[0] for n, v in values.items()} if self.rounds is None else dict(self.of(values))

    def of(self, values: Mapping[str, Array]) -> Iterator[tuple[str, float]]:
        """`values` has each column in the data's rounds. Where the data has a gap, they aren't read."""
        deviations = {}
        for name, known in self.known.items():
            column = values[name][known]
            # A mean of no species, say, takes the column's own mean.
            column = np.where(
                np.isnan(column), np.nanmean(column) if np.isfinite(column).any() else np.nan, column
            )
            parts = min(len(column), SPANS if self.curves else 3)
            starts = np.arange(parts) * len(column) // parts
            means = np.add.reduceat(column, starts) / np.diff([*starts, len(column)])
            yield from ((f"{name}: mean of part {n}", _squeezed(mean)) for n, mean in enumerate(means, 1))
            if len(column) >= _ENOUGH:
                gaps, ordered = column - column.mean(), np.sort(column)
                spread, steps = np.sqrt(gaps @ gaps / len(gaps)), np.abs(np.diff(column)).mean()
                scores = gaps / spread if spread > 0 else gaps
                deviations[name] = np.zeros(len(known))
                deviations[name][known] = scores
                yield f"{name}: spread", _squeezed(spread)
                yield f"{name}: mean step", _squeezed(steps)
                yield f"{name}: autocorrelation", float(scores[1:] @ scores[:-1]) / len(scores)
                yield f"{name}: lowest tenth", _squeezed(ordered[len(column) // 10])
                yield f"{name}: highest tenth", _squeezed(ordered[-1 - len(column) // 10])
        for (one, first), (other, second) in pairwise(deviations.items()):
            yield f"{one}: correlation with {other}", float(first @ second) / len(first)

    def simulate(self, model: Model[Any], settings: Settings, request: Request) -> Outcome:
        wanted = () if self.rounds is None else ("rounds",)
        outcome = model.simulate(model.in_every_round(settings), replace(request, only=wanted, detailed=True))
        summary = (
            self.functions.simulate(model, settings, request).summary if self.functions else outcome.summary
        )
        if self.rounds is None:
            return Outcome(summary)
        table = outcome.tables["rounds"]
        played, size = table["round"].to_numpy(), int(self.rounds[-1]) + 1
        seen = np.bincount(played, minlength=size)[self.rounds] > 0
        values = {
            name: np.where(
                seen,
                np.bincount(played, table[name].to_numpy(zero_copy_only=False), size)[self.rounds],
                np.nan,
            )
            for name in self.known
        }
        shown = (
            {"fitted": pa.record_batch({"round": self.rounds, **values})}
            if request.replicate >= self.first_shown
            else {}
        )
        return Outcome(summary | dict(self.of(values)), shown)


def _squeezed(value: float) -> float:
    """Like a logarithm for large counts, whose noise grows with them, but defined at 0 and below."""
    return float(np.arcsinh(value))
