"""Resistance to planned climate events, and recovery from them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.config.errors import ConfigError
from evosim.config.wording import counted
from evosim.ecosystem.analysis.events import RECOVERED_AT, ROUNDS_BEFORE, mean_response, run_responses
from evosim.ecosystem.report.measures import POSITIVE
from evosim.ecosystem.report.reading import ecosystem_study
from evosim.report import reading
from evosim.report.cases import Only, by_case, draw_runs, in_case, labelled, samples_together
from evosim.report.charts import By, Chart
from evosim.report.marks import mark_events
from evosim.report.parts import Cell, Finding, Paragraph, Part, Table
from evosim.report.pictures import picture
from evosim.report.plans import events_in
from evosim.report.study import Sources, Study
from evosim.report.style import styled
from evosim.report.words import MISSING, Measure

_RESISTANCE = Measure("resistance", "Resistance", percent=True, limits=POSITIVE)
_MOST_EVENTS, _HIGHEST_PERCENT = 6, 200
_VALUES = ("population", "species")


def _responses(study: Study) -> pd.DataFrame:
    """`event_response` by `case`, `event` (its place in `events_in`) and `value`."""
    planned, found = {case.number: events_in(study.settings[case.number]) for case in study.cases}, []
    for piece in reading.pieces(study, "rounds", ["round", *_VALUES]) if any(planned.values()) else ():
        for case, rows in piece.groupby("case"):
            for index, event in enumerate(planned[case][:_MOST_EVENTS]):
                start, duration = event["round"], event["duration"]
                later = [e["round"] for e in planned[case] if e["round"] >= start + duration]
                for value in _VALUES:
                    runs = run_responses(rows, start, duration, value, ["case"], min([math.inf, *later]))
                    found.append(runs.assign(event=index, value=value))
    if not found:
        return pd.DataFrame()
    return mean_response(reading.joined(found).sort_values(["event", "case"]), ["case", "event", "value"])


def event_parts(study: Study) -> Iterator[Part]:
    if (table := study.once(_responses)).empty:
        return
    rows = []
    for (index, which), both in table.groupby(["event", "case"]):
        case, responses = study.case(which), both.to_dict("records")
        cells = [
            Cell(_describe(events_in(study.settings[case.number])[index])),
            Cell(case.label, colour=case.colour),
        ]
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
    if any(len(events_in(study.settings[case.number])) > _MOST_EVENTS for case in study.cases):
        note += f" Only the first {_MOST_EVENTS} events are measured."
    caption = f"Each run is measured against its own mean over the {ROUNDS_BEFORE} rounds before the event."
    if table["n"].any():
        yield picture(study, plot_events, "Dip and recovery", caption)
    else:
        yield Paragraph(
            "No event can be measured: that takes a recorded round during it, and life before it."
        )
    yield Table("Resistance and recovery", [*header, "Replicates"], rows, note, labels=2)


def event_findings(study: Study) -> Iterator[Finding]:
    table = study.once(_responses)
    if len(table) and len(rows := table.query("value == 'population' and n > 0")):
        row = rows.loc[rows["resistance"].idxmin()]
        case = study.case(row["case"])
        start = events_in(study.settings[case.number])[row["event"]]["round"]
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
    if (table := study.once(_responses)).empty or not table["n"].any():
        raise ConfigError("these runs have no event that can be measured; see climate.events")
    parts, marked = [], {}
    titles: dict[tuple[int, str], str] = {}
    for index, rows in table.query("n > 0").groupby("event"):
        events = {case: events_in(study.settings[case])[index] for case in rows["case"].unique()}
        waits = rows["recovery"][np.isfinite(rows["recovery"])]
        after = int(np.clip(2 * max(waits, default=0), 40, 400))
        for case, event in events.items():
            parts += [part.assign(event=index + 1) for part in _around(study, case, event, after)]
        marked[index + 1] = distinct = {_describe(event): event for event in events.values()}
        title = next(iter(distinct)) if len(distinct) == 1 else f"Event {index + 1}"
        titles |= {(index + 1, value): title for value in _VALUES}
    frame = labelled(study, reading.joined(parts).rename(columns={"mean": "percent"}))
    y = {(event, value): f"{value.capitalize()} (% of before)" for event, value in titles}
    panels = By(("event", "measure"), titles)
    chart = Chart(frame, ax, panels=panels, x="Round", y=y, share="", columns=2, height=2.3)
    draw_runs(chart, study, "percent", by_case(study), marked=False)
    chart.guide(y=100 * RECOVERED_AT, name="Recovered")
    for facet in chart:
        mark_events(chart, facet, list(marked[facet.value[0]].values()))
        facet.ax.set_ylim(0, min(_HIGHEST_PERCENT, facet.ax.get_ylim()[1]))
    return chart.finish()


def _around(study: Study, case: int, event: Mapping[str, Any], after: int) -> Iterator[pd.DataFrame]:
    window = (event["round"] - ROUNDS_BEFORE, event["round"] + event["duration"] + after)
    line = study.once(reading.timelines, "rounds", _VALUES, None, window)[case]
    for value, runs in line.values.items():
        before = reading.mean_of(runs[:, line.rounds < event["round"]].T)[:, None]
        shares = reading.bands(reading.percent(runs, before), samples_together(study))
        yield pd.DataFrame({"case": case, "measure": value, "round": line.rounds, **shares})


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
