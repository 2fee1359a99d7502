"""Reading a report and its figures without a browser."""

import warnings
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from unittest.mock import patch

from matplotlib.figure import Figure
from matplotlib.text import Text

import evosim
from evosim.report.build import lay_out, render, sections_of
from evosim.report.parts import Cell, Finding, Paragraph, Picture, Table
from evosim.report.study import as_study
from evosim.report.style import off_screen

SMALL = {"rounds": 30, "scale": 0.02, "replicates": 3, "climate": {"period": 20, "terms": 4}}


def experiment(config, out=False, **options):
    with warnings.catch_warnings(action="ignore", category=evosim.EvosimWarning):
        return evosim.run_experiment(SMALL, config, out=out, workers=1, quiet=True, **options)


@contextmanager
def blank_figures():
    """Reports draw each figure and save its numbers, but leave it blank unless it is named in this list.

    Laying figures out and saving them is most of a report's time.
    """

    def render_quickly(part):
        if part.name in exceptions:
            return render(part)
        blank = Figure(figsize=(0.1, 0.1))
        blank.evosim_frame = getattr(part.draw(), "evosim_frame", None)
        return render(replace(part, draw=lambda: blank))

    exceptions = []
    with patch("evosim.report.build.render", render_quickly):
        yield exceptions


def parts(results, kind):
    sections = sections_of(as_study(results))
    return [part for section in sections for part in section.parts if isinstance(part, kind)]


def prose(results):
    return "\n".join(part.text for part in parts(results, Finding | Paragraph))


def pictures(results):
    return {picture.name: picture for picture in parts(results, Picture)}


def table_rows(results, title):
    (table,) = (table for table in parts(results, Table) if table.title.startswith(title))
    cells = [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in table.rows]
    return [dict(zip(table.header, row, strict=True)) for row in cells]


def clashes(picture):
    """The texts of a figure, as it is saved, that overlap or run off its edge."""
    drawn, draw = [], Text.draw

    def note(text, renderer):
        if text.get_visible() and text.get_text().strip():
            drawn.append((text, text.get_window_extent(renderer)))
        draw(text, renderer)

    with off_screen():
        figure = picture.draw().figure
        lay_out(figure)
        Text.draw = note
        try:
            figure.draw_without_rendering()
        finally:
            Text.draw = draw
    edge = figure.bbox.padded(1)
    found = [(t.get_text(), "edge") for t, box in drawn if not all(edge.contains(*p) for p in box.corners())]
    # The box of a slanted label is far larger than its letters.
    upright = [(t.get_text(), box.padded(-1)) for t, box in drawn if t.get_rotation() % 90 == 0]
    return found + [(a, b) for (a, box), (b, other) in combinations(upright, 2) if box.overlaps(other)]
