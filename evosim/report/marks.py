"""Planned events and changes, marked on a chart over time."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from evosim.report.charts import Chart, Facet
from evosim.report.plans import changes_in, events_in
from evosim.report.study import Study

_MOST_MARKED = 100
_CHANGE: dict[str, Any] = {"color": "#882255", "linewidth": 0.7, "linestyle": (0, (4, 1.5, 1, 1.5))}
_RAMP: dict[str, Any] = {"color": "#882255", "linewidth": 3, "alpha": 0.45, "solid_capstyle": "butt"}


def mark_plans(chart: Chart, study: Study, events: bool = True) -> None:
    """In each panel, those of the cases that it shows. The frame must have `case` and `round`."""
    for facet in chart:
        settings = [study.settings[case] for case in facet.rows["case"].unique()]
        if events:
            mark_events(chart, facet, _distinct(map(events_in, settings)))
        changes = _distinct(map(changes_in, settings))
        # The ramps of several cases would run together.
        clash = len(settings) > 1 and sum(change["over"] > 1 for change in changes) > 1
        mark_changes(chart, facet, [change | {"over": 1} for change in changes] if clash else changes)


def mark_events(chart: Chart, facet: Facet, events: Sequence[Mapping[str, Any]]) -> None:
    """Shade the rounds of each."""
    for event in events[:_MOST_MARKED]:
        start, end = _shown(facet, event["round"], event["duration"])
        if start <= end:
            name, colour = ("Warm event", "#F6C9B8") if event["shift"] > 0 else ("Cold event", "#C5DDF0")
            facet.ax.axvspan(start, end, color=colour, linewidth=0.8, zorder=0)
            chart.key[name] = Patch(color=colour)


def mark_changes(chart: Chart, facet: Facet, changes: Sequence[Mapping[str, Any]]) -> None:
    """A line where each starts, and a bar along the top for as long as a ramp lasts."""
    for change in changes[:_MOST_MARKED]:
        start, end = _shown(facet, change["round"], change["over"])
        if start == change["round"] <= end:
            facet.ax.axvline(start, **_CHANGE)
            chart.key["Change"] = Line2D([], [], **_CHANGE)
        if start < end:
            facet.ax.plot([start, end], [0.98, 0.98], transform=facet.ax.get_xaxis_transform(), **_RAMP)
            chart.key["Ramp"] = Line2D([], [], **_RAMP)


def _shown(facet: Facet, start: int, duration: int) -> tuple[float, float]:
    rounds = facet.rows["round"]
    return max(start, rounds.min()), min(start + duration - 1, rounds.max())


def _distinct(plans: Iterable[list[dict[str, Any]]]) -> list[dict[str, Any]]:
    return list({repr(plan): plan for own in plans for plan in own}.values())
