"""What the plot functions start from, and what those over time share."""

from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Signature, signature
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from evosim.config.errors import ConfigError
from evosim.ecology.report.measures import column_label
from evosim.ecology.report.reading import (
    BAND,
    Spans,
    Window,
    changes_in,
    events_in,
    over_time,
    with_landscape,
)
from evosim.ecology.settings import EcologicalSettings
from evosim.experiment.stored_settings import if_readable
from evosim.models import find_model
from evosim.report.cases import by_case, case_chart, labelled, why_empty
from evosim.report.charts import By, Chart, Facet
from evosim.report.study import Choice, Sources, Study, as_study
from evosim.report.style import styled
from evosim.report.years import in_years

Plot = Callable[..., Any]

_MOST_MARKED = 100
_CHANGE: dict[str, Any] = {"color": "#882255", "linewidth": 0.7, "linestyle": (0, (4, 1.5, 1, 1.5))}
_RAMP: dict[str, Any] = {"color": "#882255", "linewidth": 3, "alpha": 0.45, "solid_capstyle": "butt"}


def plot_of(*tables: str, model: str = "", landscape: bool = False) -> Callable[[Plot], Plot]:
    """Make a public plot function, which takes `results` and `only`, from one that takes a study.

    That study holds these `tables`, is of any ecological model or of this `model`, and if asked shows only
    the cases that have a `landscape`.
    """

    def publish(draw: Plot) -> Plot:
        @wraps(draw)
        def plot(results: Sources, *args: Any, only: Choice = None, **options: Any) -> Any:
            study = holding(as_study(results), tables, model)
            study = study if only is None else study.only(only)
            drawn = draw(_on_landscapes(study, tables) if landscape else study, *args, **options)
            if isinstance(drawn, Axes):
                if calendar := calendar_of(study):
                    in_years(drawn, *calendar)
                _say_how_long_a_round_is(study, drawn, alone=drawn in (*args, options.get("ax")))
            return drawn

        _, *own = signature(draw).parameters.values()
        usual = [signature(plot, follow_wrapped=False).parameters[name] for name in ("results", "only")]
        plot.__signature__ = Signature(sorted([*usual, *own], key=attrgetter("kind")))  # type: ignore[attr-defined]
        return styled(plot)

    return publish


def _say_how_long_a_round_is(study: Study, ax: Axes, alone: bool) -> None:
    """On the axes of time, if the model has real units and the cases agree."""
    pace, *others = {case.settings.rounds_per_year for case in study.cases}
    if pace and not others:
        for text in (ax if alone else ax.figure).findobj(Text):
            if text.get_text() == "Round":
                text.set_text("Round (years)" if pace == 1 else f"Round ({pace:,} a year)")


def holding(study: Study, tables: Sequence[str], wanted: str = "") -> Study:
    model = find_model(study.model)
    if not model or not issubclass(model.settings, EcologicalSettings) or wanted not in ("", study.model):
        which = f"the {wanted}" if wanted else "an ecological model"
        raise ConfigError(f"this plot is for {which}, and these runs are of {study.model}")
    if study.summary.empty:
        raise ConfigError("no run has finished, so there is nothing to plot")
    for table in (table for table in tables if table not in study.tables):
        if table not in model.settings.TABLES:
            raise ConfigError(f"this plot needs the {table} table, which {study.model} doesn't have")
        hint = f"{model.table_hints[table]}. " if table in model.table_hints else ""
        raise ConfigError(f"this plot needs the {table} table. {hint}Keep it with `{keeping(table)}`")
    return study


def _on_landscapes(study: Study, tables: Sequence[str]) -> Study:
    cases = [case for case in with_landscape(study) if all(name in case.tables for name in tables)]
    if not cases:
        also = f", and their {tables[0]} table" if tables else ""
        raise ConfigError(f"this plot needs runs with a `landscape`{also}")
    if tables != ("rounds",) and not all(if_readable(case.settings.landscape, "terrain") for case in cases):
        raise ConfigError("this plot needs a map whose copy in the folder's inputs can't be read")
    numbers = tuple(case.number for case in cases)
    return study.once(Study.showing, numbers) if len(cases) < len(study.cases) else study


def calendar_of(study: Study) -> tuple[float, float] | None:
    """The year of round 0 and the years in a round, if every case has the same from its map."""
    found = set()
    for settings in (case.settings for case in study.cases):
        if not settings.landscape or if_readable(settings.landscape, "times") is None:
            return None
        first, second = settings.calendar_years(np.arange(2))
        found.add((float(first), float(second - first)))
    return found.pop() if len(found) == 1 else None


def keeping(table: str) -> str:
    return f"record.tables: [all, {table}]"


def draw_runs(chart: Chart, study: Study, y: str, by: By | None = None, marked: bool = True) -> None:
    """A frame of `bands` over its rounds, `marked` with the planned events and changes."""
    chart.curves("round", y, by, band_name=BAND, linewidth=1.3 if study.replicates > 1 else 0.9)
    if marked:
        mark_plans(chart, study)


def samples_together(study: Study) -> int:
    """The `samples` of `bands` for cases that share a panel. The bands of many would hide their means."""
    return int(len(study.cases) <= 4)


def column_chart(study: Study, ax: Axes | None, column: str, rounds: Window, label: str = "") -> Chart:
    """One column of the `rounds` table: a panel for each case, or all together on a caller's axes."""
    label = label or column_label(study.cases[0].settings, column)
    frame = over_time(study, "rounds", [column], rounds)
    frame = frame.drop(columns="measure").rename(columns={"mean": column})
    empty = why_empty(study, "rounds", "No species")
    if ax is None:
        chart = case_chart(study, frame, ax, "Round", label, empty=empty)
    else:
        chart = Chart(labelled(study, frame), ax, x="Round", y=label, empty=empty[study.cases[0].number])
    draw_runs(chart, study, column, None if ax is None else by_case(study))
    return chart


def averaging_note(study: Study) -> str:
    span = max(Spans(case.settings).span for case in study.cases)
    return f" Each point averages up to {span:,} rounds, which flattens faster swings." if span else ""


def mark_plans(chart: Chart, study: Study, events: bool = True) -> None:
    """In each panel, the events and changes of its cases. The frame must have `case` and `round`."""
    for facet in chart:
        settings = [study.settings[case] for case in facet.rows["case"].unique()]
        if events:
            mark_events(chart, facet, list(dict.fromkeys(chain(*map(events_in, settings)))))
        changes = list(dict.fromkeys((one.round, one.over) for one in chain(*map(changes_in, settings))))
        # The ramps of several cases would run together.
        clash = len(settings) > 1 and sum(over > 1 for _, over in changes) > 1
        mark_changes(chart, facet, [(first, 1 if clash else over) for first, over in changes])


def mark_events(chart: Chart, facet: Facet, events: Sequence[Any]) -> None:
    """Shade the rounds of each."""
    for event in events[:_MOST_MARKED]:
        start, end = _shown(facet, event.round, event.duration)
        if start <= end:
            name, colour = ("Warm event", "#F6C9B8") if event.shift > 0 else ("Cold event", "#C5DDF0")
            facet.ax.axvspan(start, end, color=colour, linewidth=0.8, zorder=0)
            chart.key[name] = Patch(color=colour)


def mark_changes(chart: Chart, facet: Facet, changes: Sequence[tuple[int, int]]) -> None:
    """From each one's `round` and `over`: a line where it starts, and a bar along the top for a ramp."""
    for first, over in changes[:_MOST_MARKED]:
        start, end = _shown(facet, first, over)
        if start == first <= end:
            facet.ax.axvline(start, **_CHANGE)
            chart.key["Change"] = Line2D([], [], **_CHANGE)
        if start < end:
            facet.ax.plot([start, end], [0.98, 0.98], transform=facet.ax.get_xaxis_transform(), **_RAMP)
            chart.key["Ramp"] = Line2D([], [], **_RAMP)


def _shown(facet: Facet, start: int, duration: int) -> tuple[float, float]:
    rounds = facet.rows["round"]
    return max(start, rounds.min()), min(start + duration - 1, rounds.max())
