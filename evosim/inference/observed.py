"""A user's data, the statistics that sum it up, and how to get the same from a run."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from evosim.config.errors import ConfigError, unknown
from evosim.config.files import InputFile
from evosim.config.kinds import Flag, Whole, fold
from evosim.config.schema import Settings
from evosim.experiment.plan import Plan
from evosim.inference.asking import ANY_NUMBER, measures_of
from evosim.inputs.rows import is_missing
from evosim.inputs.tables import REMARKS, TextTable, read_table
from evosim.model_base import Columns, Model, Outcome, Request

Array = Any
#: A curve is compared by its means over this many spans of the observed rounds.
SPANS = 20
#: With fewer values than this, a column's spread and autocorrelation say too little.
_ENOUGH = 8


@dataclass
class Observed:
    """All that a fit knows of its data. Another kind of data is a subclass.

    This one is a row of measures that a run's summary has already, so it needs no `tables`.
    """

    #: The command's option that names its file.
    option: ClassVar[str] = "--to"
    #: Of each batch of fitted runs, so many keep what `observe` gave, for the report. None means all.
    runs_shown: ClassVar[int | None] = None

    file: InputFile
    data: pd.DataFrame
    #: Statistics that take no part in the fit, and are only checked.
    held_out: Collection[str] = ()
    #: The tables of a run that `observe` reads.
    tables: tuple[str, ...] = ()
    #: Whether runs should follow the data round by round, and not only look like it.
    curves: bool = False
    #: Sentences about the data, for the answer.
    notes: list[str] = field(default_factory=list)

    def observe(
        self, model: Model[Any], settings: Settings, request: Request
    ) -> tuple[Outcome, Mapping[str, Array]]:
        """A run, and the columns that `data` would have, had it been collected from that run."""
        raise NotImplementedError

    def statistics(self, data: Mapping[str, Array]) -> Iterator[tuple[str, float]]:
        """Each one's name and value, for `data` or for what `observe` gave."""
        return ((name, float(column[0])) for name, column in data.items())


class ObservedRounds(Observed):
    """Some columns of the table `rounds`, in some rounds."""

    def __init__(self, file: InputFile, data: pd.DataFrame, curves: bool) -> None:
        super().__init__(file, data, tables=("rounds",), curves=curves)
        self.rounds = data["round"].to_numpy()
        self.known = {name: data[name].notna().to_numpy() for name in data if name != "round"}

    def observe(
        self, model: Model[Any], settings: Settings, request: Request
    ) -> tuple[Outcome, Mapping[str, Array]]:
        run = model.simulate(
            model.in_every_round(settings), replace(request, only=self.tables, detailed=True)
        )
        table = run.tables["rounds"]
        played, size = table["round"].to_numpy(), int(self.rounds[-1]) + 1
        seen = np.where(np.bincount(played, minlength=size)[self.rounds] > 0, 1, np.nan)
        return run, {"round": self.rounds} | {
            name: seen * np.bincount(played, table[name].to_numpy(zero_copy_only=False), size)[self.rounds]
            for name in self.known
        }

    def statistics(self, data: Mapping[str, Array]) -> Iterator[tuple[str, float]]:
        """Where the user's data has a gap, a run's value isn't read."""
        deviations = {}
        for name, known in self.known.items():
            column, rounds = np.asarray(data[name], float)[known], self.rounds[known]
            if np.isfinite(column).any():
                # A mean of no species, say, takes the column's own mean.
                column = np.where(np.isnan(column), np.nanmean(column), column)
            parts = min(len(column), SPANS if self.curves else 3)
            starts = np.arange(parts) * len(column) // parts
            ends = np.append(starts[1:], len(column))
            means = np.add.reduceat(column, starts) / (ends - starts)
            for first, last, mean in zip(rounds[starts], rounds[ends - 1], means.tolist(), strict=True):
                span = f"round {first}" if first == last else f"mean of rounds {first} to {last}"
                yield f"{name}: {span}", mean
            if len(column) >= _ENOUGH:
                gaps, ordered = column - column.mean(), np.sort(column)
                spread = float(np.sqrt(gaps @ gaps / len(gaps)))
                scores = gaps / spread if spread > 0 else gaps
                deviations[name] = np.zeros(len(known))
                deviations[name][known] = scores
                yield f"{name}: spread", spread
                yield f"{name}: mean step", float(np.abs(np.diff(column)).mean())
                yield f"{name}: autocorrelation", float(scores[1:] @ scores[:-1]) / len(scores)
                yield f"{name}: lowest tenth", float(ordered[len(column) // 10])
                yield f"{name}: highest tenth", float(ordered[-1 - len(column) // 10])
        for (one, ours), (other, theirs) in pairwise(deviations.items()):
            yield f"{one}: correlation with {other}", float(ours @ theirs) / len(ours)


def from_table(table: Any, plan: Plan) -> Observed:
    """`table` is a path or a DataFrame."""
    if isinstance(table, pd.DataFrame):
        frame = table.reset_index() if table.index.name == "round" and "round" not in table else table
        file = InputFile("data.csv", frame.to_csv(index=False, lineterminator="\n"))
    elif isinstance(table, str | Path):
        file = InputFile.read(Path(table).expanduser())
    else:
        raise ConfigError(f"the data to fit should be a path or a DataFrame, but is a {type(table).__name__}")
    corners = [plan.planned_case(case)[0] for case in range(plan.cases)]
    rounds = plan.model.detailed_columns(corners[0]).get("rounds", {})
    last_round = min(getattr(settings, "rounds", 10**7) for settings in corners)
    data = read_observed(file, rounds, measures_of(plan), last_round)
    if "round" not in data:
        return Observed(file, data)
    return ObservedRounds(file, data, curves=all(map(plan.model.shares_course, corners)))


def read_observed(file: InputFile, rounds: Columns, summary: Columns, last_round: float) -> pd.DataFrame:
    """`round` and some columns of `rounds`, in order of time; or one row of the summary's measures."""
    table = read_table(file, [*rounds, *summary]).squared()
    used = [
        position
        for position, name in enumerate(table.header.cells)
        if name and not REMARKS.fullmatch(name) and any(row.cells[position] for row in table.rows)
    ]
    over_time = "round" in (fold(table.name(position)) for position in used) and "round" in rounds
    if not over_time and len(table.rows) > 1:
        problem = "needs a column called round" if "round" in rounds else "has several rows"
        file.refuse(f"{problem}. Without rounds, it is one row of the summary's measures", table.header.line)
    kinds = rounds if over_time else summary
    known = {fold(name): name for name, kind in kinds.items() if kind != "text"}
    columns: dict[str, list[float]] = {}
    for position in used:
        written = table.name(position)
        if (name := known.get(fold(written))) is None:
            alone = f"{written} sums up a whole run. Fit it from one row, without a column called round"
            problem = alone if fold(written) in summary else unknown("column", written, known.values())
            file.refuse(problem, table.header.line)
        if name in columns:
            file.refuse(f"has two columns called {name}", table.header.line)
        columns[name] = list(_numbers(table, position, name, kinds[name], last_round))
    data = pd.DataFrame(columns).dropna(axis=1, how="all")
    if not len(data.columns.drop("round", errors="ignore")):
        file.refuse("holds no values to fit")
    if over_time and (twice := data["round"].duplicated()).any():
        file.refuse(f"has round {data['round'][twice].iloc[0]} twice", table.rows[twice.argmax()].line)
    return data.sort_values("round", ignore_index=True) if over_time else data


def _numbers(table: TextTable, position: int, name: str, kind: str, last_round: float) -> Iterator[float]:
    spell = table.number_speller(position)
    for row in table.rows:
        cell = row.cells[position]
        try:
            if table.separator == ";" and kind == "int" and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell):
                raise ValueError(
                    f"{cell!r} may have a point between thousands; write {cell.replace('.', '')} if so"
                )
            if name == "round":
                yield Whole(0, last_round).parse(spell(cell))
            elif is_missing(cell):
                yield np.nan
            elif kind.startswith("bool"):
                yield float(Flag().parse(spell(cell).removesuffix(".0")))
            else:
                yield ANY_NUMBER.parse(spell(cell))
        except ValueError as error:
            table.file.refuse(f"{error}" + ", the rounds of a run" * (name == "round"), row.line, name)
