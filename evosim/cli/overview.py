"""The short summary that a run prints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import click

from evosim.api.results import Results
from evosim.experiment.plan import counted

_MOST_REASONS = 5


def echo_overview(results: Results, headline: Sequence[str]) -> None:
    means = results.summary.groupby("scenario", sort=False)[list(headline)].mean()
    click.echo(means.to_string(float_format="{:.4g}".format))


def echo_failures(failures: Sequence[Mapping[str, Any]]) -> None:
    if failures:
        click.echo(f"{counted(len(failures), 'run')} failed; the same command tries them again:", err=True)
        for reason, count in Counter(failure["error"] for failure in failures).most_common(_MOST_REASONS):
            click.echo(f"  {count} × {reason}", err=True)
