"""What a house rule or a set of cards changes, game by game against the baseline."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evosim.analysis.contrasts import compare
from evosim.games.report.cases import main_case, seat_count
from evosim.games.report.rates import RATE, of_case, rates_table
from evosim.report.estimates import is_clear
from evosim.report.parts import Cell, Finding, Table
from evosim.report.study import Case, Study
from evosim.report.words import Measure, listed

_MOST_FINDINGS = 4


def comparable(study: Study) -> list[Case]:
    """The other cases with as many seats as the main one. A win rate means something else at other tables."""
    main = main_case(study)
    return [c for c in study.cases if c is not main and seat_count(study, c) == seat_count(study, main)]


def bot_changes(study: Study) -> pd.DataFrame:
    """`compare` for the win rate of each `bot` that has rivals of another kind, here and in the main case."""
    main, keys = main_case(study), ["case", "bot", "replicate"]
    runs = np.concatenate([case.runs for case in (main, *comparable(study))])
    pieces = study.pieces("seats", [*keys, "win_share"], runs)
    shares = [piece.groupby(keys, as_index=False)["win_share"].mean() for piece in pieces]
    games = pd.concat(shares, ignore_index=True)
    games = games[games.groupby("case")["bot"].transform("nunique") > 1]
    games = games[games["bot"].isin(of_case(games, main)["bot"])]
    if games["case"].nunique() < 2:
        return pd.DataFrame(columns=["case", "bot"])
    return compare(games, "win_share", {"case": main.number}, "bot")


def bot_changes_table(study: Study) -> Iterator[Table]:
    gaps = study.once(bot_changes)
    caption = (
        "In percentage points (pp), game by game on the same deals where the seeds match. "
        "Bold changes have a 95% interval that leaves out 0."
    )
    if len(gaps):
        title = f"Change in win rate from {main_case(study).label}"
        yield rates_table(study, title, gaps.sort_values("bot"), "bot", caption, _change_cell)


def _change_cell(gap: Mapping[str, Any]) -> Cell:
    return Cell(
        RATE.show(gap["difference"], True), RATE.interval(gap["low"], gap["high"], True), is_clear(gap)
    )


def scenario_findings(study: Study, measures: Sequence[Measure]) -> Iterator[Finding]:
    """A sentence for each of the first few scenarios. A sweep has its curves instead."""
    main, others = main_case(study), comparable(study)[:_MOST_FINDINGS]
    if study.axes or not others or study.replicates < 2:
        return
    games = study.summary[study.summary["case"].isin([case.number for case in (main, *others)])]
    gaps = {measure: compare(games, measure.column, {"case": main.number}) for measure in measures}
    for case in others:
        clear = [
            f"{measure.name.lower()} ({_amount(measure, gap['difference'])})"
            for measure, frame in gaps.items()
            for gap in of_case(frame, case).to_dict("records")
            if is_clear(gap)
        ]
        clear += [
            f"{gap['bot']}'s win rate ({RATE.show(gap['difference'], True)})"
            for gap in of_case(study.once(bot_changes), case).to_dict("records")
            if is_clear(gap)
        ]
        outcome = f"differs in {listed(clear)}" if clear else "changes nothing that these games can detect"
        yield Finding(f"Against “{main.label}”, “{case.label}” {outcome}.")


def _amount(measure: Measure, difference: float) -> str:
    if measure.percent:
        return RATE.show(difference, signed=True)
    return f"{measure.show(difference, signed=True)} {measure.unit}".rstrip()
