"""A few numbers that sum up results, for a terminal or a notebook cell. Loads no plotting library."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

from evosim.analysis.intervals import aggregate
from evosim.config.wording import counted
from evosim.models import find_model
from evosim.report.estimates import row_keys, runs_in_order
from evosim.report.study import Study
from evosim.report.words import number

_MOST_ROWS = 24


@dataclass(frozen=True)
class Overview:
    #: The header, then a row for each scenario or sweep point.
    rows: list[list[str]]
    caption: str
    warnings: list[str]


def overview(study: Study) -> Overview:
    """The means of the model's headline measures, and its warnings."""
    if study.summary.empty:
        return Overview([], "No run has finished.", [])
    model, keys = find_model(study.model), row_keys(study)
    columns = [*(model.headline if model else ()), *study.measures]
    runs = runs_in_order(study.summary, keys)
    # A column that an older folder lacks is left out.
    tables = {name: aggregate(runs, name, keys).to_dict("records") for name in columns if name in runs}
    rows = [
        [study.label(means[0]) or "all points", *(_cell(row["mean"], row["high"]) for row in means)]
        for means in zip(*tables.values(), strict=True)
    ]
    caption = f"Means ± 95% intervals, from {counted(study.replicates, 'replicate')}."
    caption = caption if study.replicates > 1 else "One replicate, so no intervals."
    if study.axes and keys == ["scenario"]:
        caption += f" Each row is averaged over {counted(study.points, 'sweep point')}."
    if len(rows) > _MOST_ROWS:
        caption += f" The first {_MOST_ROWS} of {len(rows):,} rows."
    warnings = list(model.warnings(study)) if model else []
    return Overview([["", *tables], *rows[:_MOST_ROWS]], caption, warnings)


def as_html(title: str, rows: Sequence[Sequence[str]], notes: Iterable[str]) -> str:
    """The first row is the header."""
    cell = '<{0} style="padding: 0.1em 0.7em; text-align: right">{1}</{0}>'
    lines = [
        "".join(cell.format("td" if index else "th", escape(text)) for text in row)
        for index, row in enumerate(rows)
    ]
    table = f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
    paragraphs = "".join(f"<p>{escape(note)}</p>" for note in notes)
    # The classes keep Jupyter from reading a name such as $x$ as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(title)}</b>{table}{paragraphs}</div>'


def _cell(mean: float, high: float) -> str:
    return number(mean) + (f" ± {number(high - mean, digits=2)}" if math.isfinite(high) else "")
