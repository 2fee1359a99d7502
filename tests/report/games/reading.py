"""Small studies of real games, and their sections as text."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import evosim
from evosim.models import get_model
from evosim.report.charts import frame_of
from evosim.report.parts import Cell, Finding, Picture, Table
from evosim.report.study import Study


def study_of(folder, **config):
    # A worker process would take longer to start than these few games take to play.
    with ThreadPoolExecutor(1) as thread:
        return Study([evosim.run_experiment({"seed": 1, **config}, out=folder, client=thread, quiet=True)])


def parts_of(study):
    return [part for section in get_model(study.model).sections(study) for part in section.parts]


def frame(parts, name, scenario=None):
    """What the figure's CSV holds, for one scenario or for all."""
    rows = frame_of(next(part for part in parts if isinstance(part, Picture) and part.name == name).draw())
    return rows[rows["scenario"] == scenario] if scenario else rows


def values(rows, keys, column):
    return pytest.approx(rows.set_index(keys)[column].to_dict())


def findings(parts):
    return "\n".join(part.text for part in parts if isinstance(part, Finding))


def table(parts, title):
    """The table whose title starts so, as {row: {column: cell}}."""
    found = next(part for part in parts if isinstance(part, Table) and part.title.startswith(title))
    rows = [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in found.rows]
    return {row[0].text: dict(zip(found.header[1:], row[1:], strict=True)) for row in rows}
