"""What changes during a run did, against the same runs without them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import margin
from evosim.config.errors import ConfigError
from evosim.ecosystem.report.reading import ecosystem_study
from evosim.report import reading
from evosim.report.cases import Only, case_chart
from evosim.report.charts import By
from evosim.report.colours import CONTRAST
from evosim.report.marks import mark_plans
from evosim.report.parts import Cell, Finding, Paragraph, Part, Table
from evosim.report.pictures import picture
from evosim.report.plans import Stored, changes_in, describe
from evosim.report.study import Case, Sources, Study
from evosim.report.style import styled
from evosim.report.words import MISSING, briefly, listed, number, quoted

_MEASURED = {
    "population": "Population",
    "species": "Species",
    "herbivore_population": "Herbivores",
    "carnivore_population": "Carnivores",
}
_HOW_TO_COMPARE = "add a scenario that differs only in having none, such as `unchanged: {changes: []}`"


@dataclass(frozen=True)
class Response:
    """A case with changes beside its control, in the replicates that both have."""

    case: Case
    control: Case
    rounds: np.ndarray
    #: [run, point] for each column of the `rounds` table.
    changed: dict[str, np.ndarray]
    unchanged: dict[str, np.ndarray]
    #: The round of the first change that the control doesn't have.
    start: int

    @property
    def late(self) -> np.ndarray:
        """The last quarter of the rounds from the start on."""
        return np.asarray(self.rounds >= self.rounds[-1] - max(0, self.rounds[-1] - self.start) / 4)

    def over_time(self, column: str) -> np.ndarray:
        return _relative(self.changed[column], self.unchanged[column])

    def in_the_end(self, column: str) -> np.ndarray:
        return _relative(
            *(runs[column][:, self.late].mean(axis=1) for runs in (self.changed, self.unchanged))
        )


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
    both = study.showing({*controls, *controls.values()})
    timelines = reading.timelines(both, "rounds", list(_MEASURED))
    replicates = study.summary.set_index("run")["replicate"]
    found = []
    for changing, other in controls.items():
        case, control = study.case(changing), both.case(other)
        read = (replicates[one.runs[: reading.replicates_read(both)]] for one in (case, control))
        shared, *rows = np.intersect1d(*read, return_indices=True)
        if len(shared) and {changing, other} <= timelines.keys():
            changed, unchanged = (
                {column: timelines[one].values[column][own] for column in _MEASURED}
                for one, own in zip((changing, other), rows, strict=True)
            )
            start = _lacking(study.settings[other], study.settings[changing])[0]["round"]
            found.append(Response(case, control, timelines[other].rounds, changed, unchanged, start))
    return found


def _control(study: Study, case: Case) -> int | None:
    """Of the cases that differ only in lacking some of its changes, the one that lacks the most."""
    own, none = study.settings[case.number], {"changes": None}
    candidates = {
        other: len(lacking)
        for other, theirs in (study.settings.items() if own.get("changes") else ())
        if theirs | none == own | none and not _lacking(own, theirs) and (lacking := _lacking(theirs, own))
    }
    return max(candidates, key=candidates.__getitem__, default=None)


def _lacking(settings: Stored, other: Stored) -> list[Stored]:
    """The changes of `other` that `settings` doesn't have."""
    own = changes_in(settings)
    return [change for change in changes_in(other) if change not in own]


def change_parts(study: Study) -> Iterator[Part]:
    planned = {case: changes for case in study.cases if (changes := changes_in(study.settings[case.number]))}
    if not planned:
        return
    sentences = {case: "; ".join(map(describe, changes)) for case, changes in planned.items()}
    rows = [[Cell(case.label, colour=case.colour), Cell(f"R{text[1:]}.")] for case, text in sentences.items()]
    yield Table("What changes", [study.case_heading, "Changes"], rows, labels=2)
    found = study.once(responses)
    if found:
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
    for column, subject in (("population", "the population"), ("species", "the number of species")):
        ends = {quoted(response.case.label): response.in_the_end(column) for response in found}
        phrases = [
            f"{_percent(mean)}{f' ({_interval(low, high)})' if np.isfinite(low) else ''} in {label}"
            for label, (mean, low, high) in sorted(
                ends.items(), key=lambda end: -abs(np.nan_to_num(end[1][0]))
            )
        ]
        sentences.append(f"{subject} differed by {briefly(phrases)}")
    yield Finding(f"In the end, against the same runs without the changes, {'; '.join(sentences)}.")


def _percent(value: float) -> str:
    return number(value, True) + "%" if np.isfinite(value) else MISSING


def _interval(low: float, high: float) -> str:
    return f"{number(low, True)} to {number(high, True)}" if np.isfinite(low) else ""


def _table(study: Study) -> Table:
    rows = []
    for response in study.once(responses):
        first, last = response.rounds[response.late][[0, -1]]
        cells = [Cell(response.case.label, colour=response.case.colour), Cell(response.control.label)]
        cells.append(Cell(f"{first:,.0f} to {last:,.0f}"))
        for mean, low, high in map(response.in_the_end, _MEASURED):
            cells.append(Cell(_percent(mean), _interval(low, high), strong=bool(low > 0 or high < 0)))
        rows.append([*cells, Cell(f"{len(response.changed['population']):,}")])
    caption = (
        "Over the last quarter of the rounds since the first change, in percent of the runs without the "
        "changes. Bold differences have a 95% interval that leaves out 0."
    )
    header = [study.case_heading, "Against", "Rounds", *_MEASURED.values(), "Replicates"]
    return Table("What the changes did in the end", header, rows, caption, labels=3)


@styled
def plot_changes(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """Population and species under `changes`, against the scenario that differs only in lacking them."""
    study = ecosystem_study(results, only, "rounds")
    if not (found := study.once(responses)):
        raise ConfigError(f"this plot needs runs with changes and runs without: {_HOW_TO_COMPARE}")
    drawn, parts = {column: _MEASURED[column] for column in ("population", "species")}, []
    for response, column in product(found, drawn):
        labels = {"case": response.case.number, "against": response.control.label, "measure": column}
        difference = dict(zip(("percent", "low", "high"), response.over_time(column), strict=True))
        parts.append(pd.DataFrame({**labels, "round": response.rounds, **difference}))
    cases = [response.case for response in found]
    chart = case_chart(study, reading.joined(parts), ax, "Round", "Difference (%)", cases=cases)
    chart.curves("round", "percent", By("measure", drawn, CONTRAST), band_name="95% interval", linewidth=0.9)
    chart.guide(y=0)
    mark_plans(chart, study)
    return chart.finish()
