"""What the explorer shows of any ecological model."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evosim.explorer.view import Map


def ending_map(run: Any, column: str, label: str) -> Map | None:
    landscape = run.settings.landscape
    return Map(column, label, ~np.isnan(landscape.terrain.habitat)) if landscape else None


def collapse_notes(run: Any) -> Iterator[str]:
    record, rounds, counted = run.settings.record, run.rounds, run.summary["collapse_round"]
    if np.isnan(counted):
        return
    left = "no" if record.collapse_below == 1 else f"fewer than {record.collapse_below:,}"
    when, word = counted, "in"
    if record.burn_in and counted == record.burn_in + 1:
        # The summary starts here, but the curve may have been down for long.
        standing = rounds["round"][(rounds["species"] >= record.collapse_below) & (rounds["round"] < counted)]
        when = min(counted, max(standing, default=-record.every) + record.every)
        word = "in" if record.every == 1 else "by"
    yield f"The community collapsed {word} round {when:,.0f}, which ended with {left} species."
    if when < counted:
        yield f"The summary leaves out the burn-in, so its collapse_round is {counted:,.0f}."
