"""Labelled arrays hold the tables' numbers under the right labels, and survive NetCDF."""

import sys

import numpy as np
import pytest
import xarray

import evosim
from tests.report.looking import experiment

HABITAT = [[1, 2, 0], [1, 1, 0], [0, 3, 0], [1, 1, 0], [0, 0, 0]]
BASE = {"energy": "conserved", "rounds": 6, "scale": 0.02, "climate.amplitude": 0}
LAND = {"landscape": {"habitat": HABITAT, "gradient": 0.4}}
NAMES = ["1", "<b> été", "no map"]


def saved_and_loaded(arrays, folder):
    arrays.to_netcdf(folder / "arrays.nc")
    return xarray.load_dataset(folder / "arrays.nc")


def holds(arrays, table, labels):
    picked = arrays.sel({name: xarray.DataArray(table[name].tolist(), dims="entry") for name in labels})
    for name in ("species", "population", "climate", "mean_body_size"):
        np.testing.assert_array_equal(picked[name], table[name])
    assert arrays["population"].count() == len(table)


def test_a_run_is_laid_out_by_round_row_and_column(tmp_path):
    run = evosim.simulate(BASE, LAND | {"changes": [{"round": 3, "set": {"landscape.loss": 0.3}}]}, 2**40)
    arrays = run.to_xarray()
    assert dict(arrays["species"].sizes) == {"round": 7, "row": 5, "column": 3}
    holds(arrays, run.patches, ["round", "row", "column"])
    np.testing.assert_array_equal(arrays["habitat"].fillna(0), HABITAT)
    assert arrays["climate_shift"].sel(row=0, column=1) == -0.4
    xarray.testing.assert_identical(saved_and_loaded(arrays, tmp_path), arrays)
    holds(run.to_xarray("rounds"), run.rounds, ["round"])


def test_results_add_scenarios_swept_keys_and_replicates(tmp_path):
    scenarios = [LAND, {"landscape": {"rows": 2, "columns": 4}, "rounds": 8, "record.every": 4}, {}]
    vary = {"climate.mean": [0.2, -0.1, 0], "exposure.rounding": ["unbiased", "floor"]}
    results = experiment(
        BASE | {"scenarios": dict(zip(NAMES, scenarios, strict=True)), "sweep": {"vary": vary}}, replicates=2
    )
    arrays, labels = results.to_xarray(), ["scenario", *vary, "replicate", "round"]
    assert arrays["species"].dims == (*labels, "row", "column")
    assert {name: arrays[name].values.tolist() for name in labels[:3]} == {"scenario": NAMES} | vary
    holds(arrays, results.table("patches"), [*labels, "row", "column"])
    assert arrays["habitat"].sum(["row", "column"]).values[:, 0, 0].tolist() == [10, 8, 0]
    xarray.testing.assert_identical(saved_and_loaded(arrays, tmp_path), arrays)

    chosen = {"scenarios": "no map", "replicates": 1, "settings": {"climate.mean": 0}}
    holds(results.to_xarray(**chosen), results.table("rounds", **chosen), labels)


def test_swept_maps_and_large_or_missing_values_are_labels_too(tmp_path):
    (tmp_path / "wide.csv").write_text("1,2\n")
    (tmp_path / "tall.csv").write_text("3\n4\n")
    files = [str(tmp_path / name) for name in ("wide.csv", "tall.csv")]
    vary = {"landscape.habitat.file": files, "climate.seed": [2**31 + 1], "climate.sd": [None, 0]}
    arrays = experiment(BASE | {"sweep": {"vary": vary}}, replicates=1).to_xarray()
    assert arrays["habitat"].sum(["row", "column"]).values.ravel().tolist() == [3, 3, 7, 7]
    xarray.testing.assert_identical(saved_and_loaded(arrays, tmp_path), arrays)


def test_a_sampled_design_has_points(tmp_path):
    sweep = {
        "design": "latin_hypercube",
        "samples": 3,
        "vary": {"landscape.gradient": {"from": 0.1, "to": 0.5}},
    }
    arrays = saved_and_loaded(experiment(BASE | LAND | {"sweep": sweep}, replicates=1).to_xarray(), tmp_path)
    assert arrays["landscape.gradient"].dims == ("point",)
    np.testing.assert_allclose(arrays["climate_shift"][0, :, 0, 0], -arrays["landscape.gradient"])


@pytest.mark.parametrize("design", ["grid", "latin_hypercube"])
def test_swept_names_are_made_fit_for_netcdf(design, tmp_path):
    names = ["big teeth", "a/b", "a:b", "écaille", "ecaille", "毒"]
    values = [1] if design == "grid" else {"from": 0.5, "to": 1}
    sweep = {"design": design, "vary": {f"traits.{name}.weight": values for name in names}}
    sweep |= {} if design == "grid" else {"samples": 2}
    config = BASE | {"traits": {name: {"attack": 1} for name in names}, "sweep": sweep}
    results = experiment(config, replicates=1)
    arrays = saved_and_loaded(results.to_xarray(), tmp_path)
    keys = [arrays[name].attrs.get("long_name", name) for name in arrays.coords if name.startswith("traits")]
    assert sorted(keys) == sorted(name for name in results.summary if name.startswith("traits"))
    assert len(keys) == len(names)


def test_arrays_must_fit_the_jobs_memory(monkeypatch):
    run = evosim.simulate(BASE)
    monkeypatch.setattr("evosim.machine.memory_bytes", lambda: 1000)
    with pytest.raises(evosim.ConfigError, match="this job can spare"):
        run.to_xarray()


def test_it_says_what_is_missing(monkeypatch):
    run = evosim.simulate(BASE)
    with pytest.raises(evosim.ConfigError, match="needs a `landscape`"):
        run.to_xarray("patches")
    monkeypatch.setitem(sys.modules, "xarray", None)
    with pytest.raises(evosim.ConfigError, match="pip install xarray"):
        run.to_xarray()
