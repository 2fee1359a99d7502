"""Means and differences of summary measures, as frames and as tables, for any model."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from evosim.analysis.contrasts import compare
from evosim.analysis.intervals import aggregate, proportion, whole_replicates
from evosim.report.parts import Cell, Table
from evosim.report.study import Study
from evosim.report.words import Measure

MOST_ROWS = 40
#: A smaller share of the baseline is no difference. Some tables hold only seven digits.
ROUNDING = 1e-6


def row_keys(study: Study) -> list[str]:
    """What a row of the tables stands for: a case, or a scenario over all its points if cases are many."""
    many = len(study.scenarios) * study.points > MOST_ROWS and len(study.scenarios) > 1
    pooled = (study.sampled or many) and not set(study.baseline) & set(study.axes)
    return ["scenario"] if pooled else ["scenario", *study.axes]


def means(
    study: Study, measure: Measure, by: Sequence[str], runs: pd.DataFrame | None = None
) -> pd.DataFrame:
    estimate = proportion if measure.binary else aggregate
    return estimate(runs_in_order(study.summary if runs is None else runs, by), measure.column, by)


def differences(study: Study, measure: Measure) -> pd.DataFrame:
    """From the study's baseline, for each of `row_keys`."""
    return study.once(_differences, measure)


def _differences(study: Study, measure: Measure) -> pd.DataFrame:
    keys = row_keys(study)
    return beyond_rounding(compare(runs_in_order(study.summary, keys), measure.column, study.baseline, keys))


def beyond_rounding(gaps: pd.DataFrame) -> pd.DataFrame:
    """What `compare` gave, with each difference that is mere rounding moved to 0, and its interval too."""
    noise = gaps["difference"].where(gaps["difference"].abs() < ROUNDING * gaps["baseline_mean"].abs(), 0)
    return gaps.assign(**{name: gaps[name] - noise for name in ("difference", "low", "high")})


def runs_in_order(summary: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    return whole_replicates(summary.sort_values("case", kind="stable"), by)


def as_shown(table: pd.DataFrame, measure: Measure, value: str = "mean") -> pd.DataFrame:
    """For a figure's frame: led by the `measure` and its `unit`, and with shares in percent."""
    amounts = [name for name in (value, "low", "high", "baseline_mean") if name in table]
    shown = table.assign(**{name: table[name] * measure.factor for name in amounts})
    shown.insert(0, "measure", measure.column)
    shown.insert(1, "unit", measure.unit or "%" * measure.percent)
    return shown


def is_clear(row: Any) -> bool:
    """Whether a difference's interval leaves out 0."""
    return bool(row["low"] > 0 or row["high"] < 0)


def means_table(study: Study, measures: Sequence[Measure], runs: pd.DataFrame | None = None) -> Table:
    """`runs` is a summary with more columns, to read in place of the study's."""
    keys = row_keys(study)
    columns = [means(study, measure, keys, runs).to_dict("records") for measure in measures]
    caption = "Means over replicates, with 95% intervals." if study.replicates > 1 else "One replicate."
    return _table(study, "Means", measures, columns, "mean", caption)


def differences_table(study: Study, measures: Sequence[Measure]) -> Table | None:
    """None if there is nothing to compare."""
    columns = [differences(study, m).to_dict("records") for m in measures] if study.baseline else [[]]
    if not columns[0]:
        return None
    caption = "Each replicate is compared with the baseline's run on the same random draws."
    if study.replicates > 1:
        caption += " Bold differences have a 95% interval that leaves out 0; among many, a few do by chance."
    if not all(row["paired"] for row in columns[0]):
        caption += " Rows marked unpaired share no draws with the baseline, and have Welch's interval."
    if any(measure.percent for measure in measures):
        caption += " pp: percentage points."
    title = f"Differences from {study.label(study.baseline) or study.scenarios[0]}"
    return _table(study, title, measures, columns, "difference", caption)


def _table(
    study: Study, title: str, measures: Sequence[Measure], columns: list[Any], value: str, caption: str
) -> Table:
    signed, rows = value == "difference", []
    for estimates in list(zip(*columns, strict=True))[:MOST_ROWS]:
        first, counts = estimates[0], sorted({estimate["n"] for estimate in estimates})
        colour = study.colour(first["scenario"]) if len(study.scenarios) > 1 else None
        name = Cell(
            study.label(first) or "all points", "" if first.get("paired", True) else "unpaired", colour=colour
        )
        pairs = zip(measures, estimates, strict=True)
        cells = [measure.cell(row[value], row["low"], row["high"], signed) for measure, row in pairs]
        count = f"{counts[0]:,}" + (f" to {counts[-1]:,}" if len(counts) > 1 else "")
        rows.append([name, *cells, Cell(count)])
    if study.axes and row_keys(study) == ["scenario"]:
        caption += f" Each row is averaged over the {study.points:,} sweep points."
    if len(columns[0]) > MOST_ROWS:
        caption += f" These are the first {MOST_ROWS} of {len(columns[0]):,} rows."
    header = [study.case_heading, *(m.name if m.percent else m.label for m in measures)]
    return Table(title, [*header, "Replicates"], rows, caption)
