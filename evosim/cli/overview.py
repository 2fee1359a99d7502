"""The short summaries that commands print after their runs."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import click

from evosim.analysis.censuses import notes_on, patterns_of
from evosim.api.display import overview
from evosim.api.results import Results
from evosim.cli.options import warn
from evosim.config.wording import counted
from evosim.inputs.censuses import read_census
from evosim.models import get_model
from evosim.report.study import Study
from evosim.report.words import number

_MOST_REASONS = 5
_WIDTH = 100


def echo_overview(results: Results) -> None:
    found = overview(Study([results]))
    click.echo()
    echo_table(found.rows)
    click.echo(found.caption)
    for warning in found.warnings:
        click.echo(f"\n{textwrap.fill(warning, _WIDTH, break_on_hyphens=False)}")
    click.echo()


def echo_statistics(results: Results) -> None:
    rows = [["Statistic", "Data", "Median run", "95% of runs from", "to", ""]]
    for name, observed, median, low, high, *fails in results.statistics.to_numpy():
        verdict = "fails" if any(fails) else "outside" * (observed < low or observed > high)
        rows.append([name, *(number(value, digits=4) for value in (observed, median, low, high)), verdict])
    if rows[1:]:
        echo_table(rows)
        click.echo()


def echo_patterns(source: str) -> None:
    census = read_census(source)
    found, (times, species) = patterns_of(census.counts.to_numpy(), census.one_step), census.counts.shape
    click.echo(f"Read {species:,} species at {times:,} times.\n")
    echo_table([[name, number(value, digits=4)] for name, value in found.items()])
    warn(*notes_on(census, found))


def echo_ranking(results: Results) -> None:
    from evosim.games.report.rates import edge_cell, extremes
    from evosim.games.report.strength import margin_cell, strengths, verdict

    study = Study([results])
    rows = strengths(study)
    if len(rows):
        table = [["Card", "Strength", "95% interval", "Score margin", "95% interval"]]
        for row in extremes(rows).to_dict("records"):
            wins, score = edge_cell(row), margin_cell(row)
            table.append([row["card"], wins.text, wins.detail, score.text, score.detail])
        click.echo()
        echo_table(table)
        for text in (verdict(rows), *get_model(study.model).warnings(study)):
            click.echo(f"\n{text}")
        click.echo()


def echo_table(rows: Sequence[Sequence[str]]) -> None:
    """Names on the left, numbers on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        numbers = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        click.echo("  ".join([name.ljust(widths[0]), *numbers]))


def echo_failures(failures: Sequence[Mapping[str, Any]], again: str) -> None:
    if failures:
        click.echo(f"{counted(len(failures), 'run')} failed; {again} tries them again:", err=True)
        for reason, count in Counter(failure["error"] for failure in failures).most_common(_MOST_REASONS):
            click.echo(f"  {count} × {reason}", err=True)
