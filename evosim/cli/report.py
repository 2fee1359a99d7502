"""`evosim report`."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

import click


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True)
@click.option(
    "--baseline",
    metavar="NAME",
    help="The scenario, or KEY=VALUE of an axis, to compare with.  [default: the first]",
)
@click.option("--out", metavar="FILE", help="The page to write.  [default: report.html in the folder]")
@click.option("--workers", type=int, metavar="N", help="Figures drawn at a time.  [default: the usable CPUs]")
def report(folders: Sequence[str], baseline: str | None, out: str | None, workers: int | None) -> None:
    """Rebuild the report from stored results.

    Several folders are compared as scenarios, replicate by replicate if their seeds match.
    """
    from evosim.api.results import open_results

    results = [open_results(folder) for folder in folders]
    for one in results:
        if one.gaps:
            click.echo(f"Warning: {one.folder} is unfinished. {one.gaps}", err=True)
    click.echo(f"Report: {write_with_warnings(results, baseline, out, workers=workers)}")


def write_with_warnings(*arguments: Any, workers: int | None) -> str:
    """Write a report, with its warnings as plain lines, and return where it is."""
    from evosim.api.results import write_report

    with warnings.catch_warnings(record=True) as caught:
        page = write_report(*arguments, workers=workers)
    for warning in caught:
        click.echo(f"Warning: {warning.message}", err=True)
    return str(page)
