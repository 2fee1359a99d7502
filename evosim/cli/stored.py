"""`evosim export` and `evosim replay`."""

from __future__ import annotations

from collections.abc import Sequence

import click


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--table", "tables", multiple=True, metavar="NAME", help="Only this table; repeatable.")
@click.option("--out", metavar="DIR", help="Where the files go.  [default: csv in the results folder]")
def export(folder: str, tables: Sequence[str], out: str | None) -> None:
    """Write stored tables as CSV files."""
    from evosim.api.results import open_results

    results = open_results(folder)
    if results.gaps:
        click.echo(f"Warning: {results.gaps}", err=True)
    for path in results.export(out, tables):
        click.echo(path)


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("run", type=int, default=0)
def replay(folder: str, run: int) -> None:
    """Make one stored run again, and print its transcript or summary."""
    from evosim.api.results import open_results

    replayed = open_results(folder).replay(run)
    if "transcript" in replayed.tables:
        click.echo(replayed.transcript)
    else:
        click.echo(replayed.summary.to_string(float_format="{:.6g}".format, na_rep="-"))
