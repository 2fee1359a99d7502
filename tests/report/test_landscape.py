"""A landscape's figures show its tables, the right way up."""

import base64
import io
import itertools
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from PIL import Image

import evosim
from evosim import plots
from evosim.cli.climate import climate
from evosim.ecosystem.analysis.space import range_shift, slope_by_row, species_area
from evosim.ecosystem.preview import dry_share
from evosim.ecosystem.report import patches
from evosim.ecosystem.report.cautions import cautions
from evosim.ecosystem.report.curves import CAUSE_COLOURS
from evosim.ecosystem.report.landscape import landscape_section
from evosim.report import build
from evosim.report.parts import Picture
from evosim.report.study import as_study
from evosim.report.style import off_screen
from tests.report.looking import clashes, experiment, prose, table_rows

# Neither square nor symmetric, and with no patch in its last row or last column.
HABITAT = [[1, 2, 0, 0], [1, 1, 1, 0], [0, 1, 3, 0], [1, 1, 1, 0], [2, 0, 1, 0], [0, 0, 0, 0]]
LAND = {"landscape": {"habitat": HABITAT, "gradient": 0.5}, "dispersal.chance": 0.2}
WARMING = {"energy": "conserved", "rounds": 30, "scale": 0.02, "climate": {"amplitude": 0, "trend": 0.01}}
LOSS = {"changes": [{"round": 15, "set": {"landscape.loss": 0.5}}]}
NAME = "<b>$x$, été"


@pytest.fixture(autouse=True)
def no_windows():
    with off_screen():
        yield


@pytest.fixture(scope="module")
def results():
    scenarios = {
        "no map": {},
        "whole": LAND,
        NAME: LAND | LOSS,
        "upside down": {"landscape": {"rows": 4, "columns": 2, "gradient": -0.3}},
    }
    return experiment(
        WARMING | {"record": {"burn_in": 10, "tables": ["all", "ranges"]}, "scenarios": scenarios}
    )


def blank():
    return Figure().add_subplot()


def test_the_species_area_curve_is_the_mean_over_every_choice_of_patches():
    present = np.random.default_rng(1).random((20, 6)) < 0.4
    held, species = np.unique(present.sum(axis=1), return_counts=True)
    expected = [
        np.mean([present[:, chosen].any(axis=1).sum() for chosen in itertools.combinations(range(6), n)])
        for n in range(1, 7)
    ]
    assert species_area(held, species, 6, np.arange(1, 7)) == pytest.approx(expected)


def test_a_range_shift_counts_moves_by_population_and_not_replacements():
    rows = [(0, 1, 1, 5.0), (0, 2, 3, 5.0), (5, 1, 1, 1.0), (5, 2, 3, 5.0), (5, 3, 9, 0.0), (9, 3, 9, 2.0)]
    ranges = pd.DataFrame([*rows, (12, 4, 1, 7.0)], columns=["round", "id", "population", "mean_row"])
    np.testing.assert_array_equal(range_shift(ranges, np.array([0, 5, 9, 12])), [0, -1, 1, np.nan])


def test_only_a_pattern_along_the_rows_is_a_gradient():
    ramp = np.array([[0, 0, np.nan], [0.2, 0.2, 0.2], [0.4, 0.4, 0.4]])
    assert slope_by_row(ramp) == pytest.approx(0.2)
    assert [slope_by_row(one) for one in (ramp.T, ramp[:1], 0 * ramp)] == [0, 0, 0]


def test_a_map_has_each_patch_in_its_place_and_tells_lost_ones_from_none(results):
    ax = plots.plot_maps(results, blank(), only=NAME, column="population", at=20)
    cells = ax.images[0].get_array().filled(np.nan)
    rows = results.table("patches", scenarios=NAME, replicates=0).query("round == 20")
    assert cells[rows["row"], rows["column"]].tolist() == rows["population"].tolist()
    np.testing.assert_array_equal(np.isnan(cells), np.array(HABITAT) == 0)
    assert ((cells < 0).sum(), len(rows)) == (6, 6)
    assert ax.yaxis_inverted()


def test_rows_and_diversity_are_the_tables_means(results):
    table = results.table("patches", scenarios="whole").pivot_table("species", "row", "round")
    ax = plots.plot_rows(results, blank(), only="whole")
    np.testing.assert_allclose(ax.collections[0].get_array()[:5], table)
    assert ax.yaxis_inverted()
    beta = results.table("rounds", scenarios="whole").groupby("round")["beta_diversity"].mean()
    ax = plots.plot_diversity(results, blank(), only="whole", column="beta_diversity")
    np.testing.assert_allclose(ax.lines[-1].get_ydata(), beta, rtol=1e-5)


def test_the_species_area_curve_runs_from_alpha_to_the_total_over_intact_patches(results):
    (line,) = plots.plot_species_area(results, blank(), only=NAME).lines
    last = results.table("rounds", scenarios=NAME).query("round == 30")
    expected = [[1, last["alpha_diversity"].mean()], [6, last["species"].mean()]]
    np.testing.assert_allclose(line.get_xydata()[[0, -1]], expected)


def test_shifts_are_in_rows_towards_the_cold_whichever_end_that_is(results):
    found = {case.label: shift for case, shift in patches.shifts(as_study(results)).items()}
    # 0.2 of warming after the burn-in, on gradients of 0.2 a row.
    for name, cold in (("whole", -1), ("upside down", 1)):
        np.testing.assert_allclose(found[name].isotherms[:, -1], 1)
        rows = results.table("patches", scenarios=name, replicates=1).eval("weight = row * population")
        sums = rows.groupby("round")[["weight", "population"]].sum()
        centre = sums["weight"] / sums["population"]
        assert found[name].centre[1, -1] == pytest.approx(cold * (centre[30] - centre[10]))
        assert found[name].centre[:, -1].mean() > 0
    # Without dispersal, no species moves.
    assert not found["upside down"].ranges.any()
    assert found["whole"].ranges[:, -1].mean() > 0
    assert "species' ranges moved" in prose(results)


def test_the_report_says_what_it_could_not_measure():
    scenarios = {"flat": {"landscape.gradient": 0}, "steady": {"climate.trend": 0}, "warming": {}}
    text = prose(experiment(WARMING | LAND | {"rounds": 5, "scenarios": scenarios}))
    assert "No range shift is measured in flat" in text
    assert "no lasting warming or cooling to follow in steady" in text
    assert "the population's centre moved" in text


def test_no_text_of_a_figure_overlaps(results):
    pictures = [part for part in landscape_section(as_study(results)).parts if isinstance(part, Picture)]
    assert len(pictures) == 6
    assert {one.name: found for one in pictures if (found := clashes(one))} == {}


def test_habitat_loss_is_measured_against_the_whole_map(results):
    (row,) = table_rows(results, "What the changes did")
    assert (row["Scenario"].text, row["Against"].text) == (NAME, "whole")
    assert row["Population"].text.startswith("−")


@pytest.mark.parametrize(
    "config",
    [
        {"landscape": {"rows": 1}},
        LAND | {"changes": [{"round": 2, "set": {"landscape.loss": 1}}]},
        LAND | {"landscape.loss": 1},
    ],
)
def test_one_patch_or_none_left_still_draws(config):
    run = evosim.simulate(WARMING, config | {"rounds": 3})
    for part in landscape_section(as_study(run)).parts:
        assert not hasattr(part, "draw") or part.draw()


def test_a_plot_says_what_it_lacks(results):
    with pytest.raises(evosim.ConfigError, match="needs runs with a `landscape`"):
        plots.plot_maps(results, only="no map")
    with pytest.raises(evosim.ConfigError, match="after the run ends"):
        plots.plot_maps(results, at=[5, 31])
    with pytest.raises(evosim.ConfigError, match="no climate gradient"):
        plots.plot_range_shift(evosim.simulate(WARMING, {"landscape.rows": 2}))


def test_deaths_by_dispersal_keep_their_colour_without_removals():
    layers = plots.plot_deaths(evosim.simulate(WARMING, LAND), blank()).collections
    assert tuple(layers[-1].get_facecolor()[0]) == to_rgba(CAUSE_COLOURS["dispersal"])


def test_the_food_that_the_settings_offer_is_that_of_all_patches():
    config = {"record.tables": [], "rounds": 10, "climate.amplitude": 0, "landscape.habitat": HABITAT}
    study = as_study(experiment(config))
    assert not [text for text in cautions(study) if "far above" in text]
    study = as_study(study.sources[0])
    study.summary["final_population"] = 10**6
    # 200 plants for each of 16 units of habitat, and 10 arrivals in each of 12 patches.
    assert [text for text in cautions(study) if "on 3,320 food a round" in text]


def test_the_animation_has_a_frame_for_each_survey(workspace):
    animation = plots.animate_maps(evosim.simulate(WARMING, LAND | {"record.surveys": 6}))
    animation.save("map.gif")
    with Image.open("map.gif") as gif:
        assert gif.n_frames == 7
        assert gif.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    assert base64.b64decode(animation._repr_mimebundle_()["image/gif"]) == animation.gif


def test_in_a_browser_the_animation_plays_offline(results, monkeypatch):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if browser is None:
        pytest.skip("no Chromium is installed, so the animation was not played in a browser")
    from playwright.sync_api import sync_playwright

    section = landscape_section(as_study(results))
    monkeypatch.setattr(build, "sections_of", lambda _: [type(section)("Landscape", section.parts[:1])])
    html = build.build_report(as_study(results), "figures").html
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page(offline=True)
        page.set_content(html)
        film = page.locator(".film img")
        first = film.screenshot()
        assert any(film.screenshot() != first for _ in range(100))
    assert Image.open(io.BytesIO(first)).width > 800


def test_the_climate_command_draws_the_map_and_marks_changes(workspace):
    done = CliRunner().invoke(climate, ["mountain", "--replicates", "1", "--out", "map.svg"])
    assert done.exit_code == 0, done.output
    picture = (workspace / "map.svg").read_text(encoding="utf-8")
    assert picture.count("Added to the climate<") == picture.count("the watering hole)<") == 2
    assert ">Ramp<" in picture


def test_dry_rounds_are_counted_over_all_patches():
    settings = evosim.start(WARMING, {"landscape.climate": [[-1, 0, 0.5, None]]}).settings
    assert dry_share(np.array([0.0, 0.5, 1.0]), settings) == pytest.approx(4 / 9)
