"""Maps in, as people type and save them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evosim
from evosim import ConfigError
from tests.ecosystem.runs import settings_of
from tests.ecosystem.test_species_file import write_workbook
from tests.ecosystem.test_stepping import SMALL, assert_same

pytestmark = pytest.mark.usefixtures("workspace")

MAP = np.array([[1, 0.5, np.nan], [np.nan, np.nan, np.nan], [np.nan, 2.25, 0], [3, 1, 1]])
RASTER = "ncols 3\nnrows 4\nxllcorner 5.5\nyllcorner -2\ncellsize 10\n"


def read(habitat):
    return settings_of({"landscape.habitat": habitat}).landscape.habitat.values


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
        (lambda: saved(pd.DataFrame(MAP).to_csv()), "has row and column labels"),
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
        evosim.simulate(SMALL | {"landscape.rows": 2, "dispersal.chance": 0.1})


def test_a_list_replaces_a_files_scale_too():
    config = SMALL | {"landscape.habitat": saved("2,4") | {"scale": 0.5}}
    assert evosim.simulate(config, {"landscape.habitat": [[3]]}).settings.landscape.habitat.values == [[3]]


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
