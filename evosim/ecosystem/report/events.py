"""Resistance to planned climate events, and recovery from them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evosim.config.errors import ConfigError
from evosim.config.wording import counted
from evosim.ecosystem.analysis.events import RECOVERED_AT, ROUNDS_BEFORE
from evosim.ecosystem.report import reading
from evosim.ecosystem.report.drawing import (
    Key,
    Only,
    draw_together,
    ecosystem_study,
    in_case,
    mean_of,
    panels_for,
    together_key,
)
from evosim.ecosystem.report.marks import event_key, mark_events
from evosim.ecosystem.report.measures import POSITIVE
from evosim.report.colours import GREY
from evosim.report.parts import Cell, Finding, Paragraph, Picture, Section, Table
from evosim.report.study import Case, Sources, Study
from evosim.report.style import add_key, label_axes, styled
from evosim.report.words import MISSING, Measure

_RESISTANCE = Measure("resistance", "Resistance", percent=True, limits=POSITIVE)
_HIGHEST_PERCENT = 200
_VALUES = ("population", "species")


def events_section(study: Study) -> Section:
    if (table := study.once(reading.event_responses)).empty:
        return Section("Events", [])
    rows = []
    for (index, which), both in table.groupby(["event", "case"]):
        case, responses = study.case(which), both.to_dict("records")
        cells = [Cell(_describe(reading.events_of(study, case)[index])), Cell(case.label, colour=case.colour)]
        rows.append(
            [*cells, *(cell for row in responses for cell in _cells(row)), Cell(f"{responses[0]['n']:,}")]
        )
    header = ["Event", study.case_heading]
    header += [
        f"{value.capitalize()}: {what}" for value in _VALUES for what in ("resistance", "recovery (rounds)")
    ]
    note = (
        f"Resistance is the lowest value during the event, as a share of the mean of the {ROUNDS_BEFORE} "
        "rounds before; the rest is the dip. Recovery is the median time from the event's last round until "
        f"{RECOVERED_AT:.0%} of that mean is regained; “never” means not before the run ends or the next "
        "event starts. Intervals are for 95%. The ordinary swings of the climate go on meanwhile, and count "
        "too."
    )
    if any(len(reading.events_of(study, case)) > reading.MOST_EVENTS for case in study.cases):
        note += f" Only the first {reading.MOST_EVENTS} events are measured."
    caption = f"Each run is measured against its own mean over the {ROUNDS_BEFORE} rounds before the event."
    measured = Picture("events", "Dip and recovery", caption, lambda: plot_events(study))
    unmeasured = Paragraph(
        "No event can be measured: that takes a recorded round during it, and life before it."
    )
    return Section(
        "Events",
        [
            measured if table["n"].any() else unmeasured,
            Table("Resistance and recovery", [*header, "Replicates"], rows, note, labels=2),
        ],
    )


def event_findings(study: Study) -> Iterator[Finding]:
    table = study.once(reading.event_responses)
    if len(table) and len(rows := table.query("value == 'population' and n > 0")):
        row = rows.loc[rows["resistance"].idxmin()]
        case = study.case(row["case"])
        start = reading.events_of(study, case)[row["event"]]["round"]
        back = (
            f"recovery took a median of {row['recovery']:g} rounds"
            if math.isfinite(row["recovery"])
            else f"{row['recovered']} of {counted(row['n'], 'run')} recovered"
        )
        where = in_case(study, case)
        yield Finding(
            f"The deepest dip came with the event of round {start:,}{where}: at its lowest the population "
            f"was {_RESISTANCE.estimate(row['resistance'], row['low'], row['high'])} of what it had been, "
            f"and {back}."
        )


@styled
def plot_events(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """Population and species around each planned event, as a share of their level before it."""
    study = ecosystem_study(results, only, "rounds")
    if (table := study.once(reading.event_responses)).empty or not table["n"].any():
        raise ConfigError("these runs have no event that can be measured; see climate.events")
    measured = table.query("n > 0")
    shown = [(index, value) for index in sorted(measured["event"].unique()) for value in _VALUES]
    grid, marked = panels_for(shown, ax, 2, 2.3), []
    for panel, (index, value) in grid:
        rows = measured[measured["event"] == index]
        events = {c: reading.events_of(study, c)[index] for c in study.cases if c.number in set(rows["case"])}
        waits = rows["recovery"][np.isfinite(rows["recovery"])]
        after = int(np.clip(2 * np.max(waits.to_numpy(), initial=0), 40, 400))
        for case, event in events.items():
            _draw_response(panel, study, case, event, value, after)
        panel.axhline(100 * RECOVERED_AT, color=GREY, linewidth=0.6, linestyle="--")
        distinct = list({_describe(event): event for event in events.values()}.values())
        mark_events(panel, distinct, *panel.get_xlim())
        marked += distinct
        title = _describe(distinct[0]) if len(distinct) == 1 else f"Event {index + 1}"
        label_axes(panel, "Round", f"{value.capitalize()} (% of before)", title)
        panel.set_ylim(0, min(_HIGHEST_PERCENT, panel.get_ylim()[1]))
    level: Key = [(Line2D([], [], color=GREY, linewidth=0.6, linestyle="--"), "Recovered")]
    key = together_key(study) + event_key(marked) + level
    add_key(grid[0][0], key, own_figure=ax is None)
    return grid[0][0]


def _draw_response(
    ax: Axes, study: Study, case: Case, event: Mapping[str, Any], value: str, after: int
) -> None:
    start = event["round"]
    window = (start - ROUNDS_BEFORE, start + event["duration"] + after)
    line = study.once(reading.rounds_over_time, window)[case.number]
    before = mean_of(line.values[value][:, line.rounds < start].T)[:, None]
    runs = 100 * line.values[value] / np.where(before > 0, before, np.nan)
    draw_together(ax, study, case, line.rounds, runs)


def _describe(event: Mapping[str, Any]) -> str:
    return f"{event['shift']:+g} for {counted(event['duration'], 'round')} from {event['round']:,}".replace(
        "-", "−"
    )


def _cells(row: Mapping[str, Any]) -> list[Cell]:
    def rounds(value: float) -> str:
        return "never" if value == math.inf else MISSING if math.isnan(value) else f"{value:,g}"

    interval = (
        ""
        if math.isnan(row["recovery_low"])
        else f"{rounds(row['recovery_low'])} to {rounds(row['recovery_high'])}"
    )
    return [
        Cell(_RESISTANCE.show(row["resistance"]), _RESISTANCE.interval(row["low"], row["high"])),
        Cell(rounds(row["recovery"]), interval),
    ]
