"""What changes during a run did, against the same runs without them, and how planned events were met."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import margin
from evosim.config.errors import ConfigError
from evosim.config.wording import counted
from evosim.ecology.persistence import RECOVERED_AT, ROUNDS_BEFORE, mean_response, run_responses
from evosim.ecology.report.drawing import draw_runs, mark_events, mark_plans, plot_of, samples_together
from evosim.ecology.report.findings import where_they_reach
from evosim.ecology.report.measures import POSITIVE, telling
from evosim.ecology.report.methods import deeds_of
from evosim.ecology.report.reading import (
    Timeline,
    bands,
    changes_in,
    events_in,
    joined,
    mean_of,
    percent,
    pieces,
    replicates_read,
    tidy,
    timelines,
)
from evosim.environment.changes import Change
from evosim.report.cases import by_case, case_chart, labelled, picture
from evosim.report.charts import By, Chart
from evosim.report.colours import CONTRAST
from evosim.report.parts import Cell, Finding, Paragraph, Part, Table
from evosim.report.study import Case, Study
from evosim.report.trends import contenders
from evosim.report.words import MISSING, Measure, as_words, briefly, listed, number, quoted

_NAMES = {
    "population": "Population",
    "species": "Species",
    "established": "Established species",
    "herbivore_population": "Herbivores",
    "carnivore_population": "Carnivores",
}
_HOW_TO_COMPARE = "add a scenario that differs only in having none, such as `unchanged: {changes: []}`"
_RESISTANCE = Measure("resistance", "Resistance", percent=True, limits=POSITIVE)
_MOST_EVENTS, _HIGHEST_PERCENT = 6, 200
_CHANGE = Measure("change", "Change")


@dataclass(frozen=True)
class Response:
    """How a case with changes differs from its control, in the replicates that both have."""

    case: Case
    control: Case
    replicates: int
    #: For each column of the `rounds` table, what `_relative` gives at each point.
    over_time: Timeline
    #: The last quarter of the rounds since the first change that the control lacks, and the same over those.
    late: np.ndarray
    in_the_end: dict[str, np.ndarray]


def _values(study: Study) -> tuple[str, str]:
    return "population", telling(study.cases[0].settings, "species")


def _measured(study: Study) -> list[str]:
    return [*_values(study), "herbivore_population", "carnivore_population"]


def _relative(changed: np.ndarray, unchanged: np.ndarray) -> np.ndarray:
    """The difference of the means over runs, and the ends of its 95% interval, in percent of the control."""
    base = unchanged.mean(axis=0, dtype=float)
    base = np.where(base > 0, base, np.nan)
    ratio = changed.mean(axis=0, dtype=float) / base
    # The delta method for a ratio of paired means.
    spread = (changed - ratio * unchanged).std(axis=0, ddof=min(1, len(changed) - 1))
    half = margin(spread, len(changed)) / base
    return 100 * np.array([ratio - 1, np.maximum(-1, ratio - 1 - half), ratio - 1 + half])


def responses(study: Study) -> list[Response]:
    """For the cases shown. A control may be any finished case."""
    controls = {case.number: other for case in study.cases if (other := _control(study, case)) is not None}
    if not controls:
        return []
    both, measured = study.showing({*controls, *controls.values()}), _measured(study)
    lines = timelines(both, "rounds", measured)
    replicates = study.summary.set_index("run")["replicate"]
    found = []
    for changing, other in controls.items():
        case, control = study.case(changing), both.case(other)
        read = (replicates[one.runs[: replicates_read(both)]] for one in (case, control))
        shared, ours, theirs = np.intersect1d(*read, return_indices=True)
        if len(shared) and {changing, other} <= lines.keys():
            pairs = {c: (lines[changing].values[c][ours], lines[other].values[c][theirs]) for c in measured}
            rounds, start = lines[other].rounds, _lacking(control.settings, case.settings)[0].round
            late = rounds >= rounds[-1] - max(0, rounds[-1] - start) / 4
            line = Timeline(rounds, {column: _relative(*pairs[column]) for column in _values(study)})
            ends = {c: _relative(*(runs[:, late].mean(axis=1) for runs in pairs[c])) for c in measured}
            found.append(Response(case, control, len(shared), line, rounds[late], ends))
    return found


def _control(study: Study, case: Case) -> int | None:
    """Of the cases that differ only in lacking some of its changes, the one that lacks the most."""
    own, none = case.settings, {"changes": None}
    candidates = {
        other: len(lacking)
        for other, theirs in (study.settings.items() if own.changes else ())
        if vars(theirs) | none == vars(own) | none
        and not _lacking(own, theirs)
        and (lacking := _lacking(theirs, own))
    }
    return max(candidates, key=candidates.__getitem__, default=None)


def _lacking(settings: Any, other: Any) -> list[Change]:
    """The changes of `other` that `settings` doesn't have."""
    own = changes_in(settings)
    return [change for change in changes_in(other) if change not in own]


def change_parts(study: Study) -> Iterator[Part]:
    planned = {case: changes for case in study.cases if (changes := changes_in(case.settings))}
    if not planned:
        return
    told = {case: [f"{one.round:,}: {deeds_of(one)}" for one in own] for case, own in planned.items()}
    rows = [[case.cell, Cell(f"Round {'; round '.join(deeds)}.")] for case, deeds in told.items()]
    yield Table("What changes", [study.case_heading, "Changes"], rows, labels=2)
    if found := study.once(responses):
        caption = "In percent of the same runs without the changes. Each replicate is compared with itself."
        yield picture(study, plot_changes, "The response to the changes", caption)
        yield _table(study)
    compared = {case.number for response in found for case in (response.case, response.control)}
    if "rounds" not in study.tables:
        yield Paragraph("To measure the response, record.tables must include rounds.")
    elif alone := [quoted(case.label) for case in planned if case.number not in compared]:
        yield Paragraph(f"To measure what the changes do in {listed(alone)}, {_HOW_TO_COMPARE}.")


def change_findings(study: Study) -> Iterator[Finding]:
    if not (found := study.once(responses)):
        return
    sentences = []
    for column in _values(study):
        subject = "the population" if column == "population" else f"the number of {_NAMES[column].lower()}"
        ends = {quoted(response.case.label): response.in_the_end[column] for response in found}
        ranked = sorted(ends.items(), key=lambda end: -abs(np.nan_to_num(end[1][0])))
        phrases = [
            _percent(mean) + f" ({_CHANGE.interval(low, high, True)})" * math.isfinite(low) + f" in {label}"
            for label, (mean, low, high) in ranked
        ]
        sentences.append(f"{subject} differed by {briefly(phrases)}")
    yield Finding(f"In the end, against the same runs without the changes, {'; '.join(sentences)}.")


def _percent(value: float) -> str:
    return number(value, True) + "%" if np.isfinite(value) else MISSING


def _table(study: Study) -> Table:
    rows = []
    for response in study.once(responses):
        cells = [
            response.case.cell,
            Cell(response.control.label),
            Cell(f"{response.late[0]:,.0f} to {response.late[-1]:,.0f}"),
        ]
        cells += [
            replace(_CHANGE.cell(end[0], end[1], end[2], True), text=_percent(end[0]))
            for end in response.in_the_end.values()
        ]
        rows.append([*cells, Cell(f"{response.replicates:,}")])
    caption = (
        "Over the last quarter of the rounds since the first change, in percent of the runs without the "
        "changes. Bold differences have a 95% interval that leaves out 0."
    )
    header = [
        study.case_heading,
        "Against",
        "Rounds",
        *(_NAMES[name] for name in _measured(study)),
        "Replicates",
    ]
    return Table("What the changes did in the end", header, rows, caption, labels=3)


@plot_of("rounds")
def plot_changes(study: Study, ax: Axes | None = None) -> Axes:
    """Population and species under `changes`, against the scenario that differs only in lacking them."""
    if not (found := study.once(responses)):
        raise ConfigError(f"this plot needs runs with changes and runs without: {_HOW_TO_COMPARE}")
    lines = {response.case.number: response.over_time for response in found}
    frame = tidy(lines, lambda ends: dict(zip(("percent", "low", "high"), ends, strict=True)))
    frame.insert(1, "against", frame["case"].map({one.case.number: one.control.label for one in found}))
    chart = case_chart(study, frame, ax, "Round", "Difference (%)", cases=[one.case for one in found])
    drawn = {column: _NAMES[column] for column in _values(study)}
    chart.curves("round", "percent", By("measure", drawn, CONTRAST), band_name="95% interval", linewidth=0.9)
    chart.guide(y=0)
    mark_plans(chart, study)
    return chart.finish()


def _recoveries(study: Study) -> pd.DataFrame:
    """`event_response` by `case`, `event` (its place in `events_in`) and `value`."""
    planned, found = {case.number: events_in(case.settings) for case in study.cases}, []
    for piece in pieces(study, "rounds", ["round", *_values(study)]) if any(planned.values()) else ():
        for case, rows in piece.groupby("case"):
            for index, event in enumerate(planned[case][:_MOST_EVENTS]):
                start, duration = event.round, event.duration
                later = [e.round for e in planned[case] if e.round >= start + duration]
                for value in _values(study):
                    runs = run_responses(rows, start, duration, value, ["case"], min([math.inf, *later]))
                    found.append(runs.assign(event=index, value=value))
    if not found:
        return pd.DataFrame()
    return mean_response(joined(found).sort_values(["event", "case"]), ["case", "event", "value"])


def event_parts(study: Study) -> Iterator[Part]:
    if (table := study.once(_recoveries)).empty:
        return
    rows = []
    for (index, which), both in table.groupby(["event", "case"]):
        case, own = study.case(which), both.to_dict("records")
        event = _describe(events_in(case.settings)[index])
        rows.append([Cell(event), case.cell, *chain(*map(_cells, own)), Cell(f"{own[0]['n']:,}")])
    kinds = product([_NAMES[name] for name in _values(study)], ("resistance", "recovery (rounds)"))
    header = ["Event", study.case_heading, *map(": ".join, kinds)]
    note = (
        f"Resistance is the lowest value during the event, as a share of the mean of the {ROUNDS_BEFORE} "
        "rounds before; the rest is the dip. Recovery is the median time from the event's last round until "
        f"{RECOVERED_AT:.0%} of that mean is regained; “never” means not before the run ends or the next "
        "event starts. Intervals are for 95%. The climate's ordinary swings go on meanwhile, and count too."
    )
    if any(len(events_in(case.settings)) > _MOST_EVENTS for case in study.cases):
        note += f" Only the first {_MOST_EVENTS} events are measured."
    caption = f"Each run is measured against its own mean over the {ROUNDS_BEFORE} rounds before the event."
    if table["n"].any():
        yield picture(study, plot_events, "Dip and recovery", caption)
    else:
        yield Paragraph("No event can be measured: that takes a recorded round in it, and life before it.")
    yield Table("Resistance and recovery", [*header, "Replicates"], rows, note, labels=2)


def event_findings(study: Study) -> Iterator[Finding]:
    table = study.once(_recoveries)
    if len(table) and len(rows := table.query("value == 'population' and n > 0")):
        rows = contenders(rows.sort_values("resistance"), "resistance")
        left, where = where_they_reach(study, rows, _RESISTANCE)
        starts = sorted({events_in(study.settings[row.case])[row.event].round for row in rows.itertuples()})
        back = f"{rows['recovered'].sum():,} of {counted(rows['n'].sum(), 'run')} recovered"
        if len(rows) == 1 and math.isfinite(rows["recovery"].item()):
            back = f"recovery took a median of {rows['recovery'].item():g} rounds"
        lead = "The deepest dip" if len(rows) == 1 else f"The {len(rows)} deepest dips, too alike to rank,"
        yield Finding(
            f"{lead} came with the event of round {listed(map(as_words, starts), word='or')}{where}: at "
            f"its lowest the population was {left} of what it had been, and {back}."
        )


@plot_of("rounds")
def plot_events(study: Study, ax: Axes | None = None) -> Axes:
    """Population and species around each planned event, as a share of their level before it."""
    if (table := study.once(_recoveries)).empty or not table["n"].any():
        raise ConfigError("these runs have no event that can be measured; see climate.events")
    parts, marked = [], {}
    titles: dict[tuple[int, str], str] = {}
    for index, rows in table.query("n > 0").groupby("event"):
        events = {case: events_in(study.settings[case])[index] for case in rows["case"].unique()}
        waits = rows["recovery"][np.isfinite(rows["recovery"])]
        after = int(np.clip(2 * max(waits, default=0), 40, 400))
        lines = {case: _around(study, case, event, after) for case, event in events.items()}
        parts.append(tidy(lines, partial(bands, samples=samples_together(study))).assign(event=index + 1))
        marked[index + 1] = distinct = {_describe(event): event for event in events.values()}
        title = next(iter(distinct)) if len(distinct) == 1 else f"Event {index + 1}"
        titles |= {(index + 1, value): title for value in _values(study)}
    frame = labelled(study, joined(parts).rename(columns={"mean": "percent"}))
    y = {(event, value): f"{_NAMES[value]} (% of before)" for event, value in titles}
    panels = By(("event", "measure"), titles)
    chart = Chart(frame, ax, panels=panels, x="Round", y=y, share="", columns=2, height=2.3)
    draw_runs(chart, study, "percent", by_case(study), marked=False)
    chart.guide(y=100 * RECOVERED_AT, name="Recovered")
    for facet in chart:
        mark_events(chart, facet, list(marked[facet.value[0]].values()))
        facet.ax.set_ylim(0, min(_HIGHEST_PERCENT, facet.ax.get_ylim()[1]))
    return chart.finish()


def _around(study: Study, case: int, event: Any, after: int) -> Timeline:
    window = (event.round - ROUNDS_BEFORE, event.round + event.duration + after)
    line = study.once(timelines, "rounds", _values(study), None, window)[case]
    before = {name: mean_of(runs[:, line.rounds < event.round].T) for name, runs in line.values.items()}
    return Timeline(line.rounds, {name: percent(line.values[name], before[name][:, None]) for name in before})


def _describe(event: Any) -> str:
    return f"{event.shift:+g} for {counted(event.duration, 'round')} from {event.round:,}".replace("-", "−")


def _cells(row: Mapping[str, Any]) -> list[Cell]:
    def rounds(value: float) -> str:
        return "never" if value == math.inf else MISSING if math.isnan(value) else f"{value:,g}"

    low, high = row["recovery_low"], row["recovery_high"]
    recovery = Cell(rounds(row["recovery"]), "" if math.isnan(low) else f"{rounds(low)} to {rounds(high)}")
    return [_RESISTANCE.cell(row["resistance"], row["low"], row["high"]), recovery]
