"""The report on a model that has no sections of its own: its summary's numbers."""

from __future__ import annotations

from collections.abc import Iterator

from evosim.models import find_model
from evosim.report.estimates import differences_table, means_table
from evosim.report.parts import Finding, Paragraph, Section
from evosim.report.study import Study
from evosim.report.sweeps import sweep_section
from evosim.report.words import as_measure

_MOST_MEASURES = 6


def sections(study: Study) -> Iterator[Section]:
    labels = {"run", "replicate", "point", "case", *study.axes}
    model = find_model(study.model)
    numbers = [name for name in study.summary.select_dtypes(["number", "bool"]) if name not in labels]
    columns = [name for name in (model and model.headline) or numbers if name in numbers]
    measures = [as_measure(column) for column in columns[:_MOST_MEASURES]]
    if not measures:
        yield Section("Findings", [Paragraph("This model's summary holds no numbers.")])
        return
    tables = [differences_table(study, measures), means_table(study, measures)]
    warnings = [Finding(text, warning=True) for text in (model.warnings(study) if model else ())]
    yield Section("Findings", [*warnings, *filter(None, tables)])
    yield sweep_section(study, measures)
