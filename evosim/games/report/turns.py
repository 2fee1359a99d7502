"""Means over games, turn by turn, for the games' own figures."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evosim.analysis.intervals import margin
from evosim.games.report.rates import totals
from evosim.report.study import Study
from evosim.report.style import legend

#: A turn that fewer of the games reach is left out: those few are far from typical.
FEWEST_GAMES = 0.1


def means_by_turn(
    study: Study,
    table: str,
    turn: str,
    columns: Sequence[str],
    derive: Callable[[pd.DataFrame], pd.DataFrame] = lambda piece: piece,
    reads: Sequence[str] | None = None,
) -> pd.DataFrame:
    """For each case and `turn`: the games (`rows`), and each column's mean and `<column>_margin`.

    The table needs one row for each game and turn, or `derive` must make those from the columns it `reads`.
    """

    def with_squares(piece: pd.DataFrame) -> pd.DataFrame:
        rows = derive(piece)
        return rows.join((rows[list(columns)] ** 2).add_suffix("_square"))

    squares = [f"{column}_square" for column in columns]
    stored = [turn, *(reads or columns)]
    sums = totals(study, table, [turn], [*columns, *squares], derive=with_squares, reads=stored)
    sums = sums[sums["rows"] >= FEWEST_GAMES * sums.groupby("case")["rows"].transform("max")]
    games, means = sums["rows"], sums[["case", turn, "rows"]].copy()
    for column, square in zip(columns, squares, strict=True):
        means[column] = sums[column] / games
        variance = (sums[square] - sums[column] * means[column]).clip(lower=0) / np.maximum(1, games - 1)
        means[f"{column}_margin"] = margin(np.sqrt(variance), games)
    return means


def name_the_lines(figure: Figure, study: Study) -> None:
    if len(study.cases) > 1:
        keys = [Line2D([], [], color=case.colour, linestyle=case.dash) for case in study.cases]
        legend(figure, keys, [case.label for case in study.cases])
