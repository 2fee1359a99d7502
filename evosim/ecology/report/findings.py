"""What the runs of any ecological model show, in sentences, tables and figures of the summary."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import replicates_needed
from evosim.config.errors import ConfigError
from evosim.config.wording import counted
from evosim.ecology.report.measures import (
    CARNIVORES,
    COLLAPSE,
    POPULATION,
    REALISED_CLIMATE,
    SPECIES,
    VARIABILITY,
)
from evosim.ecology.report.reading import replicates_read, with_landscape
from evosim.ecology.report.warnings import collapses, diagnosed, drifting
from evosim.models import find_model, get_model
from evosim.report.cases import picture
from evosim.report.charts import picked
from evosim.report.estimates import differences, differences_table, is_clear, means, means_table, row_keys
from evosim.report.parts import Finding, Paragraph, Part, Table
from evosim.report.study import MOST_CASES, Choice, Sources, Study, as_study
from evosim.report.style import styled
from evosim.report.sweeps import Flag, difference_dots, heat_maps, index_bars, response_curves
from evosim.report.trends import leaders, trend_findings
from evosim.report.words import Measure, as_measure, briefly, listed, number, quoted, setting_text

_PRECISION, _LONGEST_LIST = 0.05, 45
_USUAL = ("mean_population", "mean_species", "carnivore_fraction", "mean_body_size", "extinction_rate")


def as_findings(*paragraphs: Iterable[str]) -> list[Finding]:
    """One for each that has any sentences."""
    return [Finding(text) for sentences in paragraphs if (text := " ".join(sentences))]


def level_findings(study: Study, richness: Measure = SPECIES) -> Iterator[Finding]:
    """Any collapse, and then the population and the number of species, and how the cases differ in them."""
    if collapsed := study.once(collapses):
        yield from trend_findings(study, [COLLAPSE])
        yield Finding(collapsed, warning=True)
    yield from trend_findings(study, [POPULATION, richness])
    subjects = {POPULATION: "the population", richness: f"the number of {_noun(richness)}"}
    yield from as_findings(_levels(study, richness), difference_sentences(study, subjects))


def _noun(richness: Measure) -> str:
    return richness.name.lower().removeprefix("mean ")


def summary_parts(study: Study, measures: Sequence[Measure]) -> Iterator[Part]:
    """The model's warnings but that of collapse, then tables of these measures and of the climate."""
    warnings = get_model(study.model).warnings(study)
    yield from (Finding(text, warning=True) for text in warnings if text != study.once(collapses))
    if table := differences_table(study, measures):
        yield table
        if len(differences(study, measures[0])) <= 2 * MOST_CASES:
            caption = "The table above as a picture. A line that crosses 0 is no clear difference."
            yield picture(study, difference_dots, table.title, caption, "differences", measures=measures)
    table = means_table(study, measures)
    yield replace(table, folded=len(table.rows) > MOST_CASES)
    yield _climate_table(study)


def _climate_table(study: Study) -> Table:
    # A mean over whole cycles is 0 but for its last digits.
    runs = study.once(diagnosed).round({"climate_mean": 4, "climate_sd": 6})
    table = means_table(study, [one for one in (*REALISED_CLIMATE, VARIABILITY) if one.column in runs], runs)
    caption = f"Over the rounds after the burn-in. {table.caption}"
    if any(settings.landscape for settings in study.settings.values()):
        caption += " On a landscape, the map and local noise add to this climate in each patch."
    if runs["climate_autocorrelation"].isna().any():
        caption += " The autocorrelation takes a climate that varies, and every round of the rounds table."
    title = "The climate that the runs got, and how the population swung"
    rows = [row[:-1] for row in table.rows]
    return Table(title, table.header[:-1], rows, caption, folded=len(rows) > MOST_CASES)


def scope_parts(study: Study, wanted: Sequence[str]) -> Iterator[Part]:
    """What the detailed figures leave out. They are drawn from the tables that are `wanted`."""
    sentences, finished = [], len(study.case_rows)
    if len(study.cases) < finished:
        sentences.append(
            f"From here on, figures show {len(study.cases)} of the {finished:,} cases. The functions in "
            "evosim.plots draw any other, chosen with `only`."
        )
    if study.replicates > replicates_read(study):
        sentences.append(
            f"Figures and findings from the detailed tables use the first {replicates_read(study):,} "
            f"of {study.replicates:,} replicates. Those from the summary use all."
        )
    if absent := [table for table in wanted if table not in study.tables]:
        sentences.append(f"Some figures are missing, because record.tables leaves out {listed(absent)}.")
    if with_landscape(study):
        sentences.append(
            "Outside the Landscape section, counts are over all patches, a species counts once, and the "
            "climate is the one that all patches share, before the map and local noise add to it."
        )
    if sentences:
        yield Paragraph(" ".join(sentences))
    if study.sampled:
        rows = [[case.label, *map(setting_text, case.point.values())] for case in study.cases]
        yield Table("The sampled points shown", ["Point", *study.axes], rows)


def only_estimate(study: Study, measure: Measure) -> str:
    """Of a study's only case."""
    return measure.estimate(*means(study, measure, ["case"]).loc[0, ["mean", "low", "high"]])


def _levels(study: Study, richness: Measure) -> Iterator[str]:
    if len(study.case_rows) == 1:
        population, species = only_estimate(study, POPULATION), only_estimate(study, richness)
        yield f"A round held on average {population} individuals in {species} {_noun(richness)}."
        if CARNIVORES.column in study.summary and study.summary[CARNIVORES.column].notna().any():
            yield f"Carnivores were {only_estimate(study, CARNIVORES)} of the population."
        return
    table = means(study, POPULATION, ["case"]).set_index("case")[["mean", "low", "high"]]
    least, most = (POPULATION.estimate(*table.loc[case]) for case in table["mean"].agg(["idxmin", "idxmax"]))
    if table["mean"].nunique() == 1:
        yield f"The mean population was the same throughout: {least}."
        return
    yield f"The mean population ran from {least} to {most}."
    for word in () if study.sampled else ("highest", "lowest"):
        cases = leaders(study.summary, POPULATION.column, "case", lowest=word == "lowest")
        where = some_cases([study.label(case) for case in cases], len(table), " cases")
        tied = f"There is no one {word}: {where} can't be told apart."
        yield tied if len(cases) > 1 else f"It was {word} in {where}."


def difference_sentences(study: Study, subjects: Mapping[Measure, str]) -> Iterator[str]:
    """How the cases differ from the baseline in each measure, which a sentence calls by its subject."""
    for place, (measure, name) in enumerate(subjects.items() if study.baseline else ()):
        against = f"Against {quoted(study.label(study.baseline))}, {name}"
        subject = name[0].upper() + name[1:] if place else against
        rows = differences(study, measure).dropna(subset="difference").to_dict("records")
        rows.sort(key=lambda row: -abs(row["difference"]) / (row["baseline_mean"] or 1))
        clear = [row for row in rows if _differs(row)]
        sides = [
            f"{word} in {briefly([_change(study, measure, row) for row in some])}"
            for word, sign in (("lower", -1), ("higher", 1))
            if (some := [row for row in clear if sign * row["difference"] > 0])
        ]
        unclear = [study.label(row) for row in rows if not _differs(row)]
        rest = f", with no clear difference in {some_cases(unclear, len(rows))}" if unclear else ""
        if sides:
            yield f"{subject} was {'clearly ' * all(map(is_clear, clear))}{', and '.join(sides)}{rest}."
        elif rows:
            yield f"{subject} showed no clear difference."


def _differs(row: Mapping[str, Any]) -> bool:
    return is_clear(row) or (row["n"] == 1 and row["difference"] != 0)


def _change(study: Study, measure: Measure, row: Mapping[str, Any]) -> str:
    change, base = row["difference"], row["baseline_mean"]
    relative = base and not measure.percent
    size = f"{number(100 * change / base, True, 2)}%" if relative else measure.show(change, True)
    return f"{quoted(study.label(row))} ({size})"


def some_cases(labels: Sequence[str], among: int, suffix: str = "") -> str:
    """Some of the cases, by name if that is short."""
    if len(labels) == among > 1:
        return (f"all {among}" if among > 2 else "both") + suffix
    names = listed(map(quoted, labels))
    return names if len(names) <= _LONGEST_LIST else f"{len(labels):,} of the {among:,}{suffix}"


def where_they_reach(study: Study, rows: pd.DataFrame, measure: Measure) -> tuple[str, str]:
    """Words for the value that these rows share, or else their range, and for the cases that they are of."""
    values, labels = rows[measure.column], [study.label(case) for case in sorted(set(rows["case"]))]
    span = " to ".join(map(measure.show, values.agg(["min", "max"])))
    shared = measure.estimate(*rows.iloc[0][[measure.column, "low", "high"]])
    where = f" in {some_cases(labels, len(study.cases), ' cases')}" * (len(study.cases) > 1)
    return span if values.nunique() > 1 else shared, where


def certainty(study: Study) -> Iterator[str]:
    if study.replicates == 1:
        return
    yield f"Ranges in brackets are 95% intervals, from {counted(study.replicates, 'replicate')}."
    table = means(study, POPULATION, row_keys(study)).query("mean > 0 and n > 1")
    if len(table):
        needed = replicates_needed(table, _PRECISION, relative=True)["needed"].max()
        goal = f"{'each' if len(table) > 1 else 'the'} mean population to within {_PRECISION:.0%}"
        enough = needed <= table["n"].min()
        yield f"That fixes {goal}." if enough else f"It would take about {needed:,} to fix {goal}."


def drift_flag(study: Study) -> Flag | None:
    judged = "species_drift" in study.summary and find_model(study.model)
    return Flag(study.once(drifting)["case"], "species still drifting") if judged else None


@styled
def plot_response(results: Sources, measure: str, axis: str | None = None, ax: Axes | None = None) -> Axes:
    """A measure against a swept key, with 95% intervals. Crosses mark drift.

    axis: the swept key, by default the first.
    """
    study = as_study(results)
    key = _swept_key(study, axis)
    return response_curves(study, [_measure(study, measure)], [key], drift_flag(study), ax)


@styled
def plot_heat_map(
    results: Sources,
    measure: str,
    x: str | None = None,
    y: str | None = None,
    ax: Axes | None = None,
    *,
    scenario: str | None = None,
) -> Axes:
    """A measure's mean over two keys of a grid. Crosses mark drift.

    x, y: the swept keys, by default the first two.
    scenario: the one to show, by default the first.
    """
    study = as_study(results)
    if study.sampled:
        raise ConfigError(f"a heat map needs a grid, and this design is {study.design}; try plot_response")
    scenarios = picked("scenario", scenario, study.scenarios)[:1]
    x = _swept_key(study, x, int(y is not None and study.axes[:1] == (y,)))
    y = _swept_key(study, y, int(x == study.axes[0]))
    if x == y:
        raise ConfigError(f"a heat map needs two different keys, not {x} twice")
    return heat_maps(study, [_measure(study, measure)], x, y, scenarios, drift_flag(study), ax)


@styled
def plot_sensitivity(results: Sources, measure: str, ax: Axes | None = None) -> Axes:
    """A measure's first-order and total Sobol indices, with intervals and the noise floor."""
    study = as_study(results)
    if (reasons := study.once(Study.sensitivity, measure)["reason"]).notna().all():
        raise ConfigError(f"there are no indices to plot: {reasons.iloc[0]}")
    return index_bars(study, [_measure(study, measure)], ax)


@styled
def plot_differences(
    results: Sources,
    measures: str | Sequence[str] = _USUAL,
    ax: Axes | None = None,
    *,
    baseline: Choice = None,
) -> Axes:
    """Each scenario's or sweep point's difference from the baseline, in a panel for each measure.

    measures: one or more summary columns; by default the model's headline ones.
    baseline: a scenario's name, or values of `scenario` and swept keys; by default the first.
    """
    study = as_study(results) if baseline is None else Study(as_study(results).sources, baseline)
    measures = get_model(study.model).headline if measures is _USUAL else measures
    chosen = [_measure(study, name) for name in ([measures] if isinstance(measures, str) else measures)]
    return difference_dots(study, chosen, ax)


def _swept_key(study: Study, key: str | None, position: int = 0) -> str:
    if len(study.axes) <= position:
        raise ConfigError(f"this plot needs {'two swept keys' if position else 'a sweep'}")
    return study.axes[position] if key is None else picked("swept key", key, study.axes)[0]


def _measure(study: Study, column: str) -> Measure:
    """As the model's `measures` name it, or else with the unit that it declares."""
    model = find_model(study.model)
    named = {one.column: one for one in (COLLAPSE, VARIABILITY, *getattr(model, "measures", ()))}
    declared = getattr(model and model.settings, "SUMMARY", {}).get(column)
    return named.get(column) or replace(as_measure(column), unit=declared.unit if declared else "")
