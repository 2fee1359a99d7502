"""The report on a model that has no sections of its own: its summary's numbers."""

from __future__ import annotations

from collections.abc import Iterator

from evosim.report.estimates import differences_table, means_table
from evosim.report.parts import Paragraph, Section
from evosim.report.study import Study
from evosim.report.sweeps import sweep_section
from evosim.report.words import as_measure

_MOST_MEASURES = 6


def sections(study: Study) -> Iterator[Section]:
    labels = {"run", "replicate", "point", "case", *study.axes}
    columns = [name for name in study.summary.select_dtypes(["number", "bool"]) if name not in labels]
    measures = [as_measure(column) for column in columns[:_MOST_MEASURES]]
    if not measures:
        yield Section("Findings", [Paragraph("This model's summary holds no numbers.")])
        return
    tables = [differences_table(study, measures), means_table(study, measures)]
    yield Section("Findings", [table for table in tables if table])
    yield sweep_section(study, measures)
