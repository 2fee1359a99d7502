"""Marking planned events and changes on a figure over time."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from evosim.ecosystem.report import reading
from evosim.ecosystem.report.drawing import Key
from evosim.report.study import Case, Study

HEAT, COLD = "#F6C9B8", "#C5DDF0"
_MOST_MARKED = 100
_CHANGE: dict[str, Any] = {"color": "#882255", "linewidth": 0.7, "linestyle": (0, (4, 1.5, 1, 1.5))}
_RAMP: dict[str, Any] = {"color": "#882255", "linewidth": 3, "alpha": 0.45, "solid_capstyle": "butt"}


def mark_plans(ax: Axes, study: Study, case: Case, first: float, last: float) -> None:
    mark_events(ax, reading.events_of(study, case), first, last)
    mark_changes(ax, reading.changes_of(study, case), first, last)


def plans_key(study: Study) -> Key:
    return event_key(event for case in study.cases for event in reading.events_of(study, case)) + change_key(
        study
    )


def mark_events(ax: Axes, events: Iterable[Mapping[str, Any]], first: float, last: float) -> None:
    """Shade what falls between these rounds."""
    for event in list(events)[:_MOST_MARKED]:
        start, end = max(event["round"], first), min(event["round"] + event["duration"] - 1, last)
        if start <= end:
            ax.axvspan(start, end, color=HEAT if event["shift"] > 0 else COLD, linewidth=0.8, zorder=0)


def event_key(events: Iterable[Mapping[str, Any]]) -> Key:
    hot = {event["shift"] > 0 for event in events}
    kinds = ((True, HEAT, "Warm event"), (False, COLD, "Cold event"))
    return [(Patch(color=colour), name) for kind, colour, name in kinds if kind in hot]


def mark_changes(ax: Axes, changes: Iterable[Mapping[str, Any]], first: float, last: float) -> None:
    """A line where each starts, and a bar along the top for as long as a ramp lasts."""
    for change in list(changes)[:_MOST_MARKED]:
        if first <= change["round"] <= last:
            ax.axvline(change["round"], **_CHANGE)
        start, end = max(change["round"], first), min(change["round"] + change["over"] - 1, last)
        if start < end:
            ax.plot([start, end], [0.98, 0.98], transform=ax.get_xaxis_transform(), **_RAMP)


def change_key(study: Study) -> Key:
    return key_of_changes(change for case in study.cases for change in reading.changes_of(study, case))


def key_of_changes(changes: Iterable[Mapping[str, Any]]) -> Key:
    lengths = [change["over"] for change in changes]
    kinds = ((lengths, _CHANGE, "Change"), (max(lengths, default=1) > 1, _RAMP, "Ramp"))
    return [(Line2D([], [], **look), name) for shown, look, name in kinds if shown]
