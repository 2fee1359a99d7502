"""The report on a model that has no sections of its own, and on a user's own measures."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from evosim.model_base import LABELS
from evosim.models import find_model
from evosim.report.estimates import differences_table, means_table
from evosim.report.parts import Finding, Paragraph, Part, Picture, Section
from evosim.report.study import Study
from evosim.report.sweeps import sensitivity_findings, sweep_section
from evosim.report.trends import trend_findings
from evosim.report.words import Measure, as_measure

_MOST_MEASURES = 6


def sections(study: Study) -> Iterator[Section]:
    labels = {*LABELS, *study.axes, *study.measures}
    model = find_model(study.model)
    numbers = [name for name in study.summary.select_dtypes(["number", "bool"]) if name not in labels]
    columns = [name for name in (model and model.headline) or numbers if name in numbers]
    measures = [as_measure(column) for column in columns[:_MOST_MEASURES]]
    if not measures:
        yield Section("Findings", [Paragraph("This model's summary holds no numbers.")])
        return
    tables = [differences_table(study, measures), means_table(study, measures)]
    warnings = [Finding(text, warning=True) for text in (model.warnings(study) if model else ())]
    yield Section("Findings", [*trend_findings(study, measures[:2]), *warnings, *filter(None, tables)])
    yield sweep_section(study, measures)


def own_measures(study: Study) -> Section:
    """The user's own, for any model. Their names are shown as they were written."""
    parts: list[Part] = []
    for first in range(0, len(study.measures), _MOST_MEASURES):
        measures = [Measure(name, name) for name in study.measures[first : first + _MOST_MEASURES]]
        parts += [*sensitivity_findings(study, measures), *trend_findings(study, measures[:2])]
        parts += filter(None, [differences_table(study, measures), means_table(study, measures)])
        parts += [
            replace(part, name=f"own-{first + 1}-{part.name}") if isinstance(part, Picture) else part
            for part in sweep_section(study, measures).parts
        ]
    return Section("Your own measures", parts)
