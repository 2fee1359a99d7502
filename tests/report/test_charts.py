"""Each kind of chart puts a frame's numbers where they belong."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from evosim.plots import frame_of
from evosim.report.charts import By, Chart
from evosim.report.style import off_screen

FRAME = pd.DataFrame(
    [(site, diet, t) for site in ("hill", "fen") for diet in ("grazer", "hunter") for t in range(3)],
    columns=["site", "diet", "round"],
).assign(count=np.arange(12.0) + 1, low=np.arange(12.0), high=np.arange(12.0) + 3)


@pytest.fixture(autouse=True)
def no_windows():
    with off_screen():
        yield


def key_of(ax):
    return [text.get_text() for text in ax.figure.legends[0].texts]


def test_curves_have_a_panel_a_line_and_a_band_for_each_group():
    chart = Chart(FRAME, panels=By("site", ["fen", "hill", "moor"]), empty="No one")
    chart.curves("round", "count", "diet")
    fen, hill, moor = chart.finish().figure.axes
    assert [line.get_ydata().tolist() for line in fen.lines] == [[7, 8, 9], [10, 11, 12]]
    band = hill.collections[1].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == (3, 8)
    assert key_of(fen) == ["grazer", "hunter"]
    assert [text.get_text() for text in moor.texts] == ["No one"]


def test_on_a_callers_axes_the_frame_is_that_of_the_one_panel_drawn():
    chart = Chart(FRAME, Figure().subplots(), panels="site")
    chart.where(diet="hunter").points("round", "count")
    ax = chart.finish()
    assert ax.lines[0].get_ydata().tolist() == [4, 5, 6]
    pd.testing.assert_frame_equal(frame_of(ax), FRAME[:6])
    with pytest.raises(ValueError, match="plot functions"):
        frame_of(Figure().subplots())


def test_stacks_add_up():
    chart = Chart(FRAME, panels="site")
    chart.stacks("round", "count", "diet")
    top = chart.finish().collections[-1].get_paths()[0].vertices
    assert [top[top[:, 0] == now, 1].max() for now in range(3)] == [5, 7, 9]


def test_intervals_and_bars_stand_in_their_named_rows():
    last = FRAME.query("round == 2")
    chart = Chart(last)
    chart.intervals("count", By("site", ["fen", "hill"]), "diet")
    whiskers, dots = chart.finish().lines[:2]
    assert [label.get_text() for label in chart.first.get_yticklabels()] == ["fen", "hill"]
    assert dots.get_xydata().round().tolist() == [[3, 1], [9, 0]]
    np.testing.assert_array_equal(whiskers.get_xdata(), [2, 5, np.nan, 8, 11, np.nan])
    chart = Chart(last)
    chart.bars("count", "site", "diet", stacked=True)
    assert [(bar.get_x(), bar.get_width()) for bar in chart.first.patches] == [
        (0, 3),
        (0, 9),
        (3, 6),
        (9, 12),
    ]


def test_a_row_that_is_not_named_is_not_drawn():
    chart = Chart(FRAME.query("round == 2"))
    chart.intervals("count", By("site", ["fen"]), "diet", ends=None)
    assert [line.get_xdata().tolist() for line in chart.first.lines] == [[9], [12]]


def test_cells_have_the_first_row_at_the_bottom_and_one_scale():
    chart = Chart(FRAME, panels="site")
    chart.cells(By("round", [2, 1, 0]), By("diet", ["hunter", "grazer"]), "count")
    mesh = chart.finish().collections[0]
    assert mesh.get_array().tolist() == [[6, 5, 4], [3, 2, 1]]
    assert mesh.get_clim() == (1, 12)
