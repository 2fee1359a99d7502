"""The ecosystem's report."""

from __future__ import annotations

from collections.abc import Iterator

from evosim.report.ecosystem.measures import HEADLINE
from evosim.report.estimates import differences_table, means_table
from evosim.report.parts import Section
from evosim.report.study import Study
from evosim.report.sweeps import sweep_section


def sections(study: Study) -> Iterator[Section]:
    tables = [differences_table(study, HEADLINE), means_table(study, HEADLINE)]
    yield Section("Findings", [table for table in tables if table])
    yield sweep_section(study, HEADLINE)
