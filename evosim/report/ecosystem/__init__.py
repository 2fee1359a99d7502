"""The ecosystem's report. `page` lists its figures."""

from __future__ import annotations

from collections.abc import Iterator

from evosim.report.parts import Section
from evosim.report.study import Study


def sections(study: Study) -> Iterator[Section]:
    # Here, so that the commands can print `cautions` without loading matplotlib.
    from evosim.report.ecosystem import page

    return page.sections(study)
