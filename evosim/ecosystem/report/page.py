"""The sections of the ecosystem's report, in order. Each one's figures and captions are in its own module."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from evosim.ecology.terrains import with_landscape
from evosim.ecosystem.report.cautions import cautions
from evosim.ecosystem.report.changes import change_findings, change_parts
from evosim.ecosystem.report.composition import composition_parts
from evosim.ecosystem.report.curves import population_parts
from evosim.ecosystem.report.deaths import death_parts
from evosim.ecosystem.report.descent import descent_findings, descent_parts
from evosim.ecosystem.report.energy import energy_parts
from evosim.ecosystem.report.events import event_findings, event_parts
from evosim.ecosystem.report.fairness import climate_table
from evosim.ecosystem.report.findings import findings, winners_table
from evosim.ecosystem.report.food_web import food_web_parts
from evosim.ecosystem.report.introductions import introduction_findings, introduction_parts
from evosim.ecosystem.report.landscape import landscape_findings, landscape_section
from evosim.ecosystem.report.measures import COLLAPSE, HEADLINE, VARIABILITY
from evosim.ecosystem.report.rhythms import rhythm_parts
from evosim.ecosystem.report.sizes import size_parts
from evosim.ecosystem.report.summaries import drift_flag
from evosim.ecosystem.report.traits import trait_parts
from evosim.report import reading
from evosim.report.differences import plot_differences
from evosim.report.estimates import differences, differences_table, means_table
from evosim.report.parts import Finding, Paragraph, Part, Section, Table
from evosim.report.pictures import picture
from evosim.report.study import MOST_CASES, Study
from evosim.report.sweeps import sensitivity_findings, sweep_section
from evosim.report.words import listed, setting_text


def sections(study: Study) -> Iterator[Section]:
    last = COLLAPSE if study.summary[COLLAPSE.column].any() else VARIABILITY
    yield Section("Findings", list(_findings(study)))
    yield sweep_section(study, [*HEADLINE, last], drift_flag(study))
    yield Section("Population", [*_scope(study), *population_parts(study)])
    yield landscape_section(study)
    yield Section("Community", [*composition_parts(study), *food_web_parts(study), *rhythm_parts(study)])
    yield Section("Changes", list(change_parts(study)))
    yield Section("Energy", list(energy_parts(study)))
    yield Section("Events", list(event_parts(study)))
    yield Section("Introductions", list(introduction_parts(study)))
    yield Section("Descent", list(descent_parts(study)))
    yield Section("Deaths", list(death_parts(study)))
    yield Section("Body size", list(size_parts(study)))
    yield Section("Traits and survival", list(trait_parts(study)))


def _findings(study: Study) -> Iterator[Part]:
    yield from sensitivity_findings(study, HEADLINE[:4])
    yield from findings(study)
    yield from landscape_findings(study)
    yield from change_findings(study)
    yield from event_findings(study)
    yield from introduction_findings(study)
    yield from descent_findings(study)
    yield from (Finding(text, warning=True) for text in cautions(study))
    if table := differences_table(study, HEADLINE):
        yield table
        if len(differences(study, HEADLINE[0])) <= 2 * MOST_CASES:
            caption = "The table above as a picture. A line that crosses 0 is no clear difference."
            yield picture(study, plot_differences, table.title, caption, measures=HEADLINE)
    means = means_table(study, HEADLINE)
    yield replace(means, folded=len(means.rows) > MOST_CASES)
    yield climate_table(study)
    if not study.sampled:
        yield winners_table(study)


def _scope(study: Study) -> Iterator[Part]:
    """What the detailed figures leave out."""
    sentences, finished = [], study.summary["case"].nunique()
    if len(study.cases) < finished:
        sentences.append(
            f"From here on, figures show {len(study.cases)} of the {finished:,} cases. The functions in "
            "evosim.plots draw any other, chosen with `only`."
        )
    if study.replicates > reading.replicates_read(study):
        sentences.append(
            f"Figures and findings from the detailed tables use the first {reading.replicates_read(study):,} "
            f"of {study.replicates:,} replicates. Those from the summary use all."
        )
    wanted = ("rounds", "traits", "sizes", "lifetimes", "survival", "kills")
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
