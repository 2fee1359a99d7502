"""A landscape's figures show its tables, the right way up."""

import itertools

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
from evosim.ecology.community import range_shift, slope_by_row, species_area
from evosim.ecology.preview import dry_share
from evosim.ecology.report.landscape import landscape_section
from evosim.ecosystem.report.deaths import CAUSE_COLOURS
from evosim.ecosystem.report.warnings import free_food
from evosim.report import build
from evosim.report.charts import By
from evosim.report.maps import Layer, map_chart
from evosim.report.parts import AnimatedPicture, Picture, Section
from evosim.report.study import as_study
from evosim.report.style import off_screen
from evosim.report.words import number
from tests.report.browser import browser_page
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
    frame, rows = (
        plots.frame_of(ax),
        results.table("patches", scenarios=NAME, replicates=0).query("round == 20"),
    )
    columns = ["scenario", "replicate", "round", "row", "column", "population"]
    assert frame.dropna()[columns].to_numpy().tolist() == rows[columns].to_numpy().tolist()
    assert frame["patch"].value_counts().to_dict() == {"none": 12, "lost": 6, "intact": 6, "empty": 0}
    np.testing.assert_array_equal(frame["patch"] == "none", np.ravel(HABITAT) == 0)
    assert ax.images[0].get_array()[rows["row"], rows["column"]].tolist() == rows["population"].tolist()
    assert ax.yaxis_inverted()


def test_empty_lost_and_missing_patches_have_the_colours_of_the_key():
    # The top row freezes to death.
    land = {
        "habitat": [[1, 1, 0], [1, 1, 1], [1, 1, 1]],
        "climate": [[-9] * 3, [0] * 3, [0] * 3],
        "loss": 0.1,
    }
    ax = plots.plot_maps(evosim.simulate(WARMING, {"landscape": land}), at=30)
    ax.figure.canvas.draw()
    pixels, (legend,) = np.asarray(ax.figure.canvas.buffer_rgba())[::-1], ax.figure.legends
    key = {
        text.get_text(): one.get_facecolor()
        for text, one in zip(legend.texts, legend.legend_handles, strict=True)
    }
    assert len(set(key.values())) == 3
    cells = plots.frame_of(ax).groupby("patch", observed=True).first()
    assert cells["species"]["empty"] == cells["row"]["empty"] == 0
    for state, name in (("empty", "Empty patch"), ("lost", "Lost patch"), ("none", "No patch")):
        x, y = ax.transData.transform(cells.loc[state, ["column", "row"]].to_numpy(float)).astype(int)
        assert pixels[y, x] / 255 == pytest.approx(key[name], abs=0.01)


def test_a_latitude_runs_upwards():
    cells = {"longitude": [-90.5, -89.5] * 2, "latitude": [40.0, 40, 42, 42], "heat": [1, 2, 3, 4]}
    frame = pd.DataFrame(cells).assign(patch="intact", year=2050)
    ax = map_chart(
        frame[::-1], blank(), By("year", [2050]), Layer("heat", "", 0, 4, x="longitude", y="latitude")
    )
    assert (ax.get_xlim(), ax.get_ylim()) == ((-91, -89), (39, 43))
    assert (ax.images[0].origin, ax.images[0].get_array().tolist()) == ("lower", [[1, 2], [3, 4]])


def test_a_map_that_all_cases_share_is_drawn_once():
    scenarios = {"a": {}, "b": {"landscape.gradient": 0.2}}
    config = {"rounds": 2, "scale": 0.01, "landscape.habitat": [[1], [2]], "scenarios": scenarios}
    results = evosim.run_experiment(config | {"climate.amplitude": 0}, out=False, replicates=1, quiet=True)
    shared, own = (plots.plot_terrain(results, column=column) for column in ("habitat", "climate_shift"))
    assert (shared.get_title("left"), plots.frame_of(shared)["habitat"].tolist()) == ("All cases", [1, 2])
    assert plots.frame_of(own)["scenario"].tolist() == ["a", "a", "b", "b"]


def test_the_terrain_and_the_species_left_are_the_settings_and_the_last_round(results):
    habitat = plots.frame_of(plots.plot_terrain(results, only="whole", column="habitat"))["habitat"]
    assert habitat.fillna(0).tolist() == np.ravel(HABITAT).tolist()
    shift = plots.frame_of(plots.plot_terrain(results, only="upside down"))["climate_shift"]
    np.testing.assert_allclose(shift, np.repeat([0.3, 0.1, -0.1, -0.3], 2))
    last = results.table("patches", scenarios=NAME).query("round == 30")
    left = plots.frame_of(plots.plot_species_left(results, only=NAME)).dropna().set_index(["row", "column"])
    assert left["species"].to_dict() == pytest.approx(
        last.groupby(["row", "column"])["species"].mean().to_dict()
    )
    last = results.table("patches", scenarios="upside down").query("round == 30")
    warm, cold = last.groupby(last["row"] > 1)["species"].mean().map(number)
    assert f"{cold} to a patch in the colder half of the map's climates, and {warm} in the" in prose(results)


def test_rows_and_diversity_are_the_tables_means(results):
    table = (
        results.table("patches", scenarios="whole").groupby(["round", "row"])[["species", "climate"]].mean()
    )
    ax = plots.plot_rows(results, blank(), only="whole")
    np.testing.assert_allclose(plots.frame_of(ax).dropna()[list(table)], table, atol=1e-9)
    np.testing.assert_allclose(ax.collections[0].get_array()[:5], table["species"].unstack(0))
    assert ax.yaxis_inverted()
    beta = results.table("rounds", scenarios="whole").groupby("round")["beta_diversity"].mean()
    ax = plots.plot_diversity(results, blank(), only="whole", column="beta_diversity")
    np.testing.assert_allclose(plots.frame_of(ax)["mean"], beta, rtol=1e-5)


def test_the_species_area_curve_runs_from_alpha_to_the_total_over_intact_patches(results):
    frame = plots.frame_of(plots.plot_species_area(results, blank(), only=NAME))
    last = results.table("rounds", scenarios=NAME).query("round == 30")
    expected = [[1, last["alpha_diversity"].mean()], [6, last["species"].mean()]]
    np.testing.assert_allclose(frame[["patches", "mean"]].iloc[[0, -1]], expected)


def test_shifts_are_in_rows_towards_the_cold_whichever_end_that_is(results):
    frame = plots.frame_of(plots.plot_range_shift(results))
    ends = frame.query("round == 30").set_index(["scenario", "measure"])["mean"]
    for name, cold in (("whole", -1), ("upside down", 1)):
        # 0.2 of warming after the burn-in, on gradients of 0.2 a row.
        assert ends[name, "isotherms"] == pytest.approx(1)
        rows = results.table("patches", scenarios=name).eval("weight = row * population")
        sums = rows.groupby(["round", "replicate"])[["weight", "population"]].sum()
        centre = sums["weight"] / sums["population"]
        assert ends[name, "centre"] == pytest.approx(cold * (centre[30] - centre[10]).mean())
        assert ends[name, "centre"] > 0
    # Without dispersal, no species moves.
    assert ends["upside down", "ranges"] == 0 < ends["whole", "ranges"]
    assert "species' ranges moved" in prose(results)


def test_the_report_says_what_it_could_not_measure():
    scenarios = {"flat": {"landscape.gradient": 0}, "steady": {"climate.trend": 0}, "warming": {}}
    text = prose(experiment(WARMING | LAND | {"rounds": 5, "scenarios": scenarios}))
    assert "No range shift is measured in flat" in text
    assert "no lasting warming or cooling to follow in steady" in text
    assert "the population's centre moved" in text


def test_no_text_of_a_figure_overlaps(results):
    pictures = [part for part in landscape_section(as_study(results)).parts if isinstance(part, Picture)]
    assert len(pictures) == 9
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
    config["energy"] = "free"
    study = as_study(experiment(config))
    assert not [text for text in free_food(study) if "far above" in text]
    study = as_study(study.sources[0])
    study.summary["final_population"] = 10**6
    # 200 plants for each of 16 units of habitat, and 10 arrivals in each of 12 patches.
    assert [text for text in free_food(study) if "on 3,320 food a round" in text]


def test_the_animation_has_a_frame_for_each_survey_on_the_scale_of_the_stills(workspace, monkeypatch):
    run = evosim.simulate(WARMING, LAND | {"record.surveys": 6})
    plots.animate_maps(run).save("map.gif")
    with Image.open("map.gif") as gif:
        assert gif.n_frames == 7
        assert gif.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    monkeypatch.setattr("evosim.report.maps.animate", lambda figure, *_: figure.axes[0])
    moving, still = (plot(run).images[0].get_clim() for plot in (plots.animate_maps, plots.plot_maps))
    assert moving == still == (0, run.patches.query("round >= 5")["species"].max())


def test_in_a_browser_the_animation_plays_pauses_and_slides(results, monkeypatch, workspace):
    moving = [
        part for part in landscape_section(as_study(results)).parts if isinstance(part, AnimatedPicture)
    ]
    monkeypatch.setattr(build, "sections_of", lambda _: [Section("Landscape", moving)])
    with browser_page() as page:
        page.clock.install()
        page.goto(results.report(out="moving.html").resolve().as_uri())
        shown, clock = page.locator(".player img:visible"), page.locator("output")
        first = shown.screenshot()
        page.get_by_role("slider").fill("20")
        assert clock.inner_text() == shown.get_attribute("alt") == "Round 20"
        assert shown.screenshot() != first
        page.get_by_role("button", name="Play").click()
        page.clock.run_for(200)
        page.get_by_role("button", name="Pause").click()
        paused = clock.inner_text()
        page.clock.run_for(1000)
        assert clock.inner_text() == paused != "Round 20"
        page.get_by_role("button", name="Play").click()
        page.clock.run_for(9000)
        assert (clock.inner_text(), page.locator(".player button").inner_text()) == ("Round 30", "Play")


def test_the_climate_command_draws_the_map_and_marks_changes(workspace):
    done = CliRunner().invoke(climate, ["mountain", "--replicates", "1", "--out", "map.svg"])
    assert done.exit_code == 0, done.output
    picture = (workspace / "map.svg").read_text(encoding="utf-8")
    # Two maps of each kind, which share a colour bar.
    assert picture.count("Added to the climate<") == picture.count("the usual size)<") == 1
    assert ">Ramp<" in picture


def test_dry_rounds_are_counted_over_all_patches():
    settings = evosim.start(WARMING, {"landscape.climate": [[-1, 0, 0.5, None]]}).settings
    assert dry_share(np.array([0.0, 0.5, 1.0]), settings, 1) == pytest.approx(4 / 9)
