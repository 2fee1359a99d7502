"""Maps in, as people type and save them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evosim
from evosim import ConfigError
from evosim.experiment.definition import define
from evosim.experiment.plan import Plan
from tests.ecosystem.runs import settings_of
from tests.ecosystem.test_species_file import write_workbook
from tests.ecosystem.test_stepping import SMALL, assert_same

pytestmark = pytest.mark.usefixtures("workspace")

MAP = np.array([[1, 0.5, np.nan], [np.nan, np.nan, np.nan], [np.nan, 2.25, 0], [3, 1, 1]])
RASTER = "ncols 3\nnrows 4\nxllcorner 5.5\nyllcorner -2\ncellsize 10\n"


def plan_for(config):
    return Plan(define(config))


def read(habitat):
    return plan_for({"landscape.habitat": habitat}).case(0)[0].landscape.values("habitat")[0]


def saved(text, encoding="utf-8"):
    Path("map.txt").write_bytes(text.encode(encoding))
    return {"file": "map.txt"}


@pytest.mark.parametrize(
    "given",
    [
        lambda: MAP,
        lambda: [[1, "0.5", None], [None, "NA", float("nan")], ["", 2.25, 0], [3, 1, 1]],
        lambda: saved("1,0.5,\r\n,,\r\n,2.25,0\r\n3,1,1\r\n\r\n", "utf-8-sig"),
        lambda: saved("sep=;\n1;0,5;NA\n#N/A;NA;-\n;2,25;0\n3;1;1", "cp1252"),
        lambda: saved("1\t0,5\t\n\t\t\n\t2,25\t0\n3\t1\t1\n", "utf-16"),
        lambda: saved('"1","0,5",""\n"","",""\n"","2,25","0"\n"3","1","1"\n'),
        lambda: saved("# from the survey, 2020\n 1   0.5  nan\nnan nan nan\n\nnan 2.25 0\n3 1 1e0\n")["file"],
        lambda: saved("8,3,\n,,\n,20.5,-2\n28,8,8") | {"scale": 0.1, "offset": 0.2},
        lambda: saved(RASTER + "NODATA_value -1\n1 0.5 -1\n-1 -1 -1.0\n-1 2.25 0\n3 1 1\n"),
        lambda: saved(RASTER.upper() + " 1 0,5 -9999 -9999 -9999\n-9999 -9999 2,25 0 3 1 1"),
        lambda: saved(
            RASTER + "nodata_value -3.40282e+38\n1 .5" + " -3.4028234663852886e+38" * 5 + " 2.25 0 3 1 1"
        ),
        lambda: saved(RASTER + "nodata_value -3.4e+38\n1 .5" + " -3.4028234e+38" * 5 + " 2.25 0 3 1 1"),
        lambda: saved(RASTER + "nodata_value -nan\n1 .5" + " -nan" * 5 + " 2.25 0 3 1 1"),
        lambda: saved(RASTER.replace(".", ",") + "1,000 0,500" + " -9999" * 5 + " 2,250 0,000 3 1 1"),
        lambda: saved(RASTER + "1 .5" + " -32768" * 5 + " 2.25 0 3 1 1") | {"missing": [-32768]},
        lambda: saved(pd.DataFrame(MAP).to_csv()) | {"labels": "both"},
        lambda: saved(pd.DataFrame(MAP, columns=[*"abc"]).to_csv(index=False)) | {"labels": "top"},
        lambda: {"file": write_workbook([[None if np.isnan(cell) else cell for cell in row] for row in MAP])},
    ],
)
def test_every_form_gives_the_same_map(given):
    np.testing.assert_allclose(read(given()), MAP, atol=1e-12)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (lambda: [[1, 1], [1]], "row 1 has 1 value, but row 0 has 2"),
        (lambda: [1, 1], "should be a list of rows"),
        (lambda: 0.5, "should be a list of rows"),
        (lambda: [[1, "x"]], "'x' is not a number"),
        (lambda: [[0, None]], "leaves no patch"),
        (lambda: [[1, 1], [-9999, 1]], "is -9999 in row 1, column 0"),
        (lambda: saved("1,1,1\n1,1\n"), "line 2: has 2 cells, but line 1 has 3"),
        (lambda: saved("My map\n1,1\n"), "line 1: 'My map' is not a number.*no titles or labels"),
        (lambda: saved(pd.DataFrame(MAP).to_csv()), "row and column labels"),
        (lambda: saved(",5.5,6,6.5\n40,1,2,3\n39,2,4,6\n"), "row and column labels"),
        (lambda: saved("0,1,2\n0.2,0.9,0.4\n"), "labels in its top row"),
        (lambda: saved("1,0.2\n2,0.9\n3,0.4\n"), "labels in its left column"),
        (lambda: saved("5,40,1\n6,40,2\n5,41,3\n6,41,1\n"), "x, y and a value"),
        (lambda: saved("10,-9999\n30,20\n") | {"scale": -0.01, "offset": 1}, r"`missing: \[-9999\]`"),
        (lambda: saved(RASTER + "255 " + "7 " * 11), "255 looks like a code"),
        (lambda: saved(RASTER + "1 1 1"), "holds 3 values, but its header says 4 rows of 3"),
        (lambda: saved("\n"), "holds no numbers"),
    ],
)
def test_a_wrong_map_is_named(given, message):
    with pytest.raises(ConfigError, match=message):
        read(given())


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"landscape": {"climate": [[0, 0]], "habitat": [[1], [1]]}}, "has 2 rows of 1, but .* has 1 of 2"),
        ({"landscape": {"climate": [[0, None]], "habitat": [[0, 1]]}}, "leaves no patch"),
        ({"landscape": {"rows": 3, "habitat": [[1, 1, 1]]}}, "rows: is 3, but the map has 1"),
        ({"landscape": {"rows": 10**6, "columns": 10**6}}, "Allowed: 1,000,000"),
        ({"landscape": {"rows": 1000, "columns": 100}}, "`scale` is for each of 100,000 patches"),
        ({"landscape.gradient": 1}, "needs rows and columns, or a map"),
        ({"changes": [{"round": 2, "set": {"landscape.loss": 1}}]}, "needs a `landscape`"),
        *(
            (
                {
                    "landscape.habitat": [[1, 0, 1]],
                    "introductions": [{"name": "a", "diet": "herbivore", "body_size": 1, "patch": patch}],
                },
                message,
            )
            for patch, message in (([2, 0], "off the map"), ([0, 1], "no patch"), ([0], "row, column"))
        ),
    ],
)
def test_settings_that_do_not_fit_the_map_are_named(config, message):
    with pytest.raises(ConfigError, match=message):
        settings_of(config)


def test_dispersal_under_free_energy_gets_a_warning():
    with pytest.warns(evosim.EvosimWarning, match="spread over the whole landscape"):
        evosim.simulate(SMALL | {"landscape.rows": 2, "dispersal.chance": 0.1, "energy": "free"})


def test_a_list_replaces_a_files_scale_too():
    config = SMALL | {"landscape.habitat": saved("2,4") | {"scale": 0.5}}
    assert evosim.simulate(config, {"landscape.habitat": [[3]]}).settings.terrain.habitat == [[3]]


def test_a_folder_keeps_its_maps_and_resumes():
    config = SMALL | {"replicates": 1, "landscape.habitat": saved("1,0.5\n,2\n0,1")}
    config["scenarios"] = {"flat": {}, "hilly": {"landscape.climate": np.arange(6).reshape(3, 2) / 10}}
    config["sweep.vary"] = {"landscape.habitat.scale": [1, 2]}
    expected = evosim.simulate(config, {"landscape.habitat.scale": 2}, scenario="hilly")
    evosim.run_experiment(config, out="out")
    Path("map.txt").unlink()
    results = evosim.run_experiment("out/resolved-config.yaml", out="out", replicates=2)
    assert_same(results.replay(3), expected)


def test_a_map_that_cannot_be_read_is_the_only_mistake(tmp_path):
    with pytest.raises(evosim.ConfigError) as caught:
        evosim.simulate({"landscape": {"climate": {"file": str(tmp_path / "gone.asc")}}})
    assert len(caught.value.problems) == 1
    assert "gone.asc" in str(caught.value)


@pytest.mark.parametrize(
    "rows",
    [
        [[0, 1, 2], [3, 4, 5], [6, 7, 8]],
        [[1, 1, 1], [1, 0, 1], [0, 1, 1], [0, 0, 1]],
        [[10, 99], [20, 5]],
        [[700, 999], [20, 5]],
        np.outer(range(1, 7), range(2, 8)).tolist(),
    ],
)
def test_slopes_and_ordinary_values_raise_no_doubt(rows):
    assert read(saved("".join(",".join(map(str, row)) + "\n" for row in rows))).tolist() == rows


def test_a_doubt_can_be_answered_and_typed_rows_raise_none():
    rows = [[0, 1, 2], [5, 999, 3]]
    assert read(saved("0,1,2\n5,999,3\n") | {"labels": "neither", "missing": []}).tolist() == rows
    assert read(rows).tolist() == rows


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("5.5", "5.50000001", True),
        ("xllcorner 5.5", "xllcenter 10.5", True),
        ("xllcorner 5.5\n", "", True),
        ("5.5", "15.5", False),
        ("-2", "3", False),
        ("cellsize 10", "cellsize 11", False),
    ],
)
def test_two_rasters_must_be_of_one_place(old, new, same):
    Path("other.asc").write_text(RASTER.replace(old, new) + "0 " * 12)
    config = {"landscape": {"climate": "other.asc", "habitat": saved(RASTER + "1 " * 12)}}
    if same:
        found = plan_for(config).case(0)[0].landscape.habitat.read()
        assert (found.placement.bounds[:2], found.placement.width) == ((5.5, -2), 10)
    else:
        with pytest.raises(ConfigError, match=r"xllcorner 5\.5, yllcorner -2 and cellsize 10, but"):
            plan_for(config)


def test_degrees_left_unscaled_are_refused_and_ranges_are_shown():
    degrees = saved("8,14\n11,NA\n")
    with pytest.raises(ConfigError, match=r"8 to 14 at the start.*`scale`"):
        evosim.simulate({"landscape.climate": degrees})
    readings = plan_for({"landscape.climate": degrees | {"scale": 0.1, "offset": -1}}).readings
    assert any("range 8 to 14, and after `scale` and `offset` -0.2 to 0.4; 1 cell" in one for one in readings)
    for harmless in ({"climate.mean": -11}, {"exposure.severity": 2}, {"landscape.climate.offset": -8}):
        plan_for({"landscape.climate.file": "map.txt"} | harmless)
    plan_for({"landscape.climate": [[0, 0.1]], "climate.mean": 10})
