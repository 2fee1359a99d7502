"""What is said under the curves: both runs in a row each, and what to beware of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import pandas as pd

from evosim.api.display import as_html
from evosim.api.run import Run
from evosim.ecosystem.explorer.dials import Dial, value_in
from evosim.ecosystem.explorer.numerals import shown
from evosim.ecosystem.report.measures import HEADLINE

CLIPPED = "The founders' spike runs off the top. Point at it for its values."
NO_SCENARIO = "This config has scenarios, and none of them is on show. Choose one under Scenario."


def collapse(run: Run) -> Iterator[str]:
    if pd.notna(when := run.summary["collapse_round"]):
        least = value_in(run, "record.collapse_below")
        left = "no" if least == 1 else f"fewer than {least:,}"
        yield f"The community collapsed in round {when:,.0f}, which ended with {left} species."


def status(run: Run, kept: Run | None, dials: Iterable[Dial], notes: Iterable[str]) -> str:
    runs = {"This run": run} | ({"Kept run (dashed)": kept} if kept else {})
    rows = [["", *(measure.name for measure in HEADLINE)]]
    rows += [[name, *(m.show(each.summary[m.column]) for m in HEADLINE)] for name, each in runs.items()]
    changes = list(_changes(kept, run, dials)) if kept else []
    since = [f"Since the kept run: {'; '.join(changes)}."] if changes else []
    return as_html("", rows, [*notes, *since])


def _changes(before: Run, after: Run, dials: Iterable[Dial]) -> Iterator[str]:
    for dial in dials:
        old, new = value_in(before, dial.key), value_in(after, dial.key)
        if old != new:
            yield f"{dial.key} {shown(old)} → {shown(new)}"
