"""GeoTIFF, NetCDF and DataArrays as maps. Libraries write the files, and no map is square or symmetric."""

import hashlib
import json
import os
import pickle
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.transform import Affine
from rasterio.warp import transform, transform_bounds

import evosim
from evosim import ConfigError, plots
from evosim.cli.app import commands
from evosim.experiment.definition import define
from evosim.experiment.plan import Plan
from evosim.foodweb.report.methods import methods
from evosim.inputs import map_windows
from evosim.report.study import as_study
from tests.ecosystem.runs import assert_equals_twin

pytestmark = pytest.mark.usefixtures("workspace")

#: North is up and west is left.
MAP = np.array([[1, 2, 3, 4, np.nan], [6, 7.5, 8, 9, 10], [11, 12, np.nan, 14, 25]])
LATITUDES, LONGITUDES = [52.0, 50, 48], [-103.5, -100.5, -97.5, -94.5, -91.5]
CORNER = Affine(3, 0, -105, 0, -2, 53)
SMALL = {"model": "foodweb", "species.pool": 12, "spin_up": 2}


def array(values=MAP, lat=LATITUDES, lon=LONGITUDES, **attributes):
    return xr.DataArray(values, {"lat": lat, "lon": lon}, name="tas", attrs=attributes)


def in_time(start="2001-01-01", periods=36, freq="MS", calendar="standard"):
    """Each layer is 0.01 warmer than the one before."""
    times = xr.date_range(start, periods=periods, freq=freq, calendar=calendar, use_cftime=True)
    return (xr.DataArray(0.01 * np.arange(periods), {"time": times}) + array()).rename("tas")


def netcdf(data, name="map.nc", **options):
    data.to_netcdf(name, **options)
    return name


def geotiff(values=MAP, name="map.tif", grid=CORNER, crs="EPSG:4326", nodata=np.nan, **properties):
    bands = values.reshape(-1, *values.shape[-2:])
    size = dict(zip(("count", "height", "width"), bands.shape, strict=True))
    with rasterio.open(name, "w", **size, dtype=values.dtype, transform=grid, crs=crs, nodata=nodata) as file:
        file.write(bands)
        for key, value in properties.items():
            setattr(file, key, value)
    return name


def plan_for(climate, habitat=None, **others):
    return Plan(define(SMALL | {"landscape": {"climate": climate, "habitat": habitat}} | others))


def settings_for(*maps, **others):
    return plan_for(*maps, **others).case(0)[0]


def assert_is_the_map(given):
    settings = settings_for(given)
    assert_array_equal(settings.terrain.shift, MAP)
    assert settings.landscape.placement.bounds == (-105, 47, -90, 53)


@pytest.mark.parametrize(("down", "across", "turned"), list(product([1, -1], [1, -1], [False, True])))
def test_north_is_up_and_west_is_left_however_a_file_is_ordered(down, across, turned):
    data = array(lon=np.add(LONGITUDES, 360 * turned))[::down, ::across]
    assert_is_the_map(data.T if turned else data)
    assert_is_the_map(netcdf(data.T if turned else data, format="NETCDF4" if turned else "NETCDF3_CLASSIC"))
    grid = Affine(3 * across, 0, -97.5 - 7.5 * across, 0, -2 * down, 50 + 3 * down)
    assert_is_the_map(geotiff(MAP[::down, ::across], grid=grid))


def test_latitudes_are_found_along_dimensions_of_any_name():
    data = xr.Dataset(
        {"tas": (("j", "i"), MAP[::-1]), "lat": ("j", LATITUDES[::-1]), "lon": ("i", LONGITUDES)}
    )
    assert_is_the_map(netcdf(data))
    assert_is_the_map(data.set_coords(["lat", "lon"])["tas"])
    assert_is_the_map(array()[::-1].rename(lat="lats", lon="lons"))


def test_packing_no_data_and_kelvin_come_before_the_users_scale():
    packing = {"dtype": "int16", "scale_factor": 0.05, "add_offset": 273.15, "_FillValue": -32768}
    nc = netcdf(array(MAP + 273.15, units="K"), encoding={"tas": packing})
    packed = np.nan_to_num(MAP * 20, nan=-32768).astype(np.int16)
    tif = geotiff(packed, nodata=-32768, scales=[0.05], offsets=[273.15], units=["kelvin"])
    for file in (nc, tif, xr.load_dataarray(nc, mask_and_scale=False)):
        assert_allclose(settings_for({"file": file, "scale": 2, "offset": -1}).terrain.shift, 2 * MAP - 1)


@pytest.mark.parametrize("units", ["degF", "degrees_Fahrenheit", "°F"])
def test_fahrenheit_becomes_celsius(units):
    assert_allclose(settings_for(netcdf(array(MAP * 1.8 + 32, units=units))).terrain.shift, MAP, atol=1e-9)


@pytest.mark.parametrize("first", [-175, 5])
@pytest.mark.parametrize(("west", "east"), [(165, -165), (165, 195), (-20, 20), (340, 20), (-125, -95)])
def test_both_kinds_of_longitude_crop_alike_also_across_the_date_line(first, west, east):
    lon = first + 10.0 * np.arange(36)
    world = array(np.add.outer([0, 0.01, 0.02], lon % 360 / 10), lon=lon)
    crop = {"west": west, "east": east, "south": 48, "north": 51.9}
    settings = settings_for({"file": netcdf(world), "crop": crop})
    wanted = {165: [165, 175, 185, 195], 340: [-15, -5, 5, 15], 235: [-125, -115, -105, -95]}[west % 360]
    assert settings.landscape.placement.centres["longitude"].tolist() == wanted
    assert_array_equal(settings.terrain.shift, np.add.outer([0.01, 0.02], np.mod(wanted, 360) / 10))


@pytest.mark.parametrize("first", [-175, 5])
def test_a_crop_with_one_side_ends_at_the_maps_edge_or_the_date_line(first):
    world = array(np.ones((3, 36)), lon=first + 10.0 * np.arange(36))
    region = array(lon=np.add(LONGITUDES, 360 * (first > 0)))
    for file, crop, sides in (
        (world, {"west": -20}, (-20, 180)),
        (world, {"east": 260}, (-180, -100)),
        (region, {"west": -120}, (-105, -90)),
        (region, {"east": -97}, (-105, -96)),
    ):
        assert settings_for({"file": file, "crop": crop}).landscape.placement.bounds[::2] == sides
    for crop in ({"west": -80}, {"east": -120}):
        with pytest.raises(ConfigError, match="no cell inside"):
            plan_for({"file": region, "crop": crop})


@pytest.mark.parametrize("at_once", [2, 10**6])
def test_coarsening_averages_the_cells_that_have_values_and_keeps_their_area(monkeypatch, at_once):
    monkeypatch.setattr(map_windows, "_READ_AT_ONCE", at_once)
    coded = np.nan_to_num(MAP, nan=-99)
    np.savetxt("map.csv", coded, delimiter=",")
    for file in ("map.csv", geotiff(coded)):
        coarse = settings_for({"file": file, "coarsen": 2, "missing": [-99]})
        assert_allclose(coarse.terrain.shift, [[4.125, 6, 10], [11.5, 14, 25]])
        assert coarse.terrain.habitat.tolist() == [[1, 1, 0.5], [1, 0.5, 1]]
    band = 6371.0072**2 * np.radians(15) * (np.sin(np.radians(53)) - np.sin(np.radians(47)))
    assert coarse.landscape.areas.sum() == pytest.approx(band)


def test_a_cell_without_a_value_is_no_habitat_however_it_is_averaged():
    blocks = {"file": array(), "coarsen": 2}
    wanted = [[9.25, 13, 10.5], [24, 14.5, 51]]
    scaled = {"file": geotiff(), "scale": 2, "offset": 1}
    # The climate's gaps are the same sea, and don't count again.
    for climate, habitat in ((None, scaled | {"coarsen": 2}), (blocks, scaled)):
        assert_allclose(settings_for(climate, habitat).terrain.habitat, wanted)
    land = settings_for(blocks, array(1.0 * ~np.isnan(MAP))).terrain.habitat
    assert land.tolist() == [[1, 1, 0.5], [1, 0.5, 1]]


@pytest.mark.parametrize("key", ["climate", "habitat"])
def test_the_config_of_a_run_keeps_patches_that_are_partly_sea(key):
    np.savetxt("map.csv", MAP, delimiter=",")
    for file in ("map.csv", geotiff()):
        settings = plan_for(None, **{"landscape": {key: {"file": file, "coarsen": 2}}}).case(0)[0]
        again = Plan(define({"model": "foodweb"} | settings.as_config())).case(0)[0]
        assert_array_equal(again.areas, settings.areas)


@pytest.mark.parametrize("at_once", [7, 10**6])
@pytest.mark.parametrize(
    ("key", "code", "message"),
    [
        ("climate", -9999, "is -9999 in a cell that is averaged.*`missing`"),
        ("habitat", -1, "is -1 in a cell that is averaged.*`missing`"),
        ("habitat", 255, r"255 looks like a code.*from 1 to 2. Set `missing: \[255\]`"),
    ],
)
def test_averaging_hides_no_code(monkeypatch, at_once, key, code, message):
    monkeypatch.setattr(map_windows, "_READ_AT_ONCE", at_once)
    values = np.ones((12, 15))
    values[0, 0], values[7, 9] = 2, code
    given = {"file": geotiff(values, grid=Affine(0.1, 0, -105, 0, -0.1, 53))}
    ways = [{key: given | {"coarsen": 15}}] + [{"climate": array(), key: given}] * (key == "habitat")
    for landscape in ways:
        with pytest.raises(ConfigError, match=message):
            plan_for(None, landscape=landscape)
    declared = plan_for(None, landscape={key: given | {"coarsen": 15, "missing": [code]}}).case(0)[0]
    assert declared.landscape.values(key) == pytest.approx(180 / 179)


@pytest.mark.filterwarnings("ignore:Dataset has no geotransform")
def test_the_files_beside_a_geotiff_are_read_and_are_in_its_digest():
    packed = np.nan_to_num(MAP * 20 + 100, nan=-1).astype(np.int16)
    digests = {plan_for({"file": geotiff(packed, grid=None, crs=None, nodata=None), "scale": 0.01}).digest}
    Path("map.tfw").write_text("3\n0\n0\n-2\n-103.5\n52\n")
    digests.add(plan_for({"file": "map.tif", "scale": 0.01}).digest)
    band = "<NoDataValue>-1</NoDataValue><Scale>0.05</Scale><Offset>268.15</Offset><UnitType>K</UnitType>"
    Path("map.tif.aux.xml").write_text(
        f'<PAMDataset><SRS>EPSG:4326</SRS><PAMRasterBand band="1">{band}</PAMRasterBand></PAMDataset>'
    )
    assert len(digests | {plan_for({"file": "map.tif", "scale": 0.01}).digest}) == 3
    settings = settings_for("map.tif")
    assert_allclose(settings.terrain.shift, MAP)
    assert_allclose(settings.areas, settings_for(array()).areas)


def test_statistics_beside_a_geotiff_leave_its_digest():
    digest = plan_for(geotiff()).digest
    with rasterio.open("map.tif") as file:
        file.stats()
    assert Path("map.tif.aux.xml").exists()
    assert plan_for("map.tif").digest == digest


@pytest.mark.parametrize("coarsen", [2, 3, 4, 5])
def test_a_reprojected_habitat_fills_the_partial_blocks_of_a_coarsened_climate(coarsen):
    west, south, east, north = transform_bounds("EPSG:4326", "EPSG:3857", -105, 47, -90, 53)
    grid = Affine((east - west) / 150, 0, west, 0, (south - north) / 90, north)
    habitat = geotiff(np.ones((90, 150)), "habitat.tif", grid, "EPSG:3857")
    landscape = {"climate": {"file": geotiff(np.ones((3, 5))), "coarsen": coarsen}, "habitat": habitat}
    assert_allclose(plan_for(None, landscape=landscape).case(0)[0].terrain.habitat, 1)


def test_areas_are_those_on_the_ground_unless_area_is_given():
    assert_allclose(settings_for(array()).areas[[0, -1]], [45_671, 49_637], rtol=1e-4)
    assert set(settings_for(array(), area=100).areas) == {100}
    assert plan_for(array(), area=100).digest != plan_for(array()).digest
    # At 60° north, Mercator's map doubles every length.
    mercator = geotiff(grid=Affine(1000, 0, 0, 0, -1000, 8_401_000), crs="EPSG:3857")
    assert_allclose(settings_for(mercator).areas, 0.25, rtol=0.005)


def test_a_projection_in_netcdf_is_read_from_its_parameters():
    mapping = {
        "grid_mapping_name": "lambert_azimuthal_equal_area",
        "false_easting": 0.0,
        "false_northing": 0.0,
    }
    mapping |= {"longitude_of_projection_origin": 10.0, "latitude_of_projection_origin": 52.0}
    axes = {"y": [2.0, 0, -2], "x": [0.0, 3, 6, 9, 12]}
    axes = {
        d: (d, at, {"units": "km", "standard_name": f"projection_{d}_coordinate"}) for d, at in axes.items()
    }
    data = xr.Dataset({"tas": (("y", "x"), MAP, {"grid_mapping": "crs"}), "crs": ((), 0, mapping)}, axes)
    settings = settings_for(netcdf(data))
    place = settings.landscape.placement
    assert_allclose(settings.areas, 6, rtol=0.01)
    assert_allclose(transform(place.crs, "EPSG:4326", place.centres["x"][:1], [0]), [[10], [52]])


CALENDARS = ["standard", "proleptic_gregorian", "julian", "noleap", "all_leap", "360_day"]


@pytest.mark.parametrize("calendar", CALENDARS)
def test_layers_are_put_in_order_and_averaged_into_whole_years(calendar):
    months = in_time("2000-11-01", 41, calendar=calendar)
    plan = plan_for(netcdf(months.isel(time=np.random.default_rng(0).permutation(41))))
    assert [note for note in plan.warnings if "part of" in note] == [
        f"landscape.climate has only a part of {year}, which is left out" for year in (2000, 2004)
    ]
    days = in_time("2003-01-01 12:00", 800, "D", calendar)
    for data, years in ((months, ["2001", "2002", "2003"]), (days, ["2003", "2004"])):
        settings = settings_for(netcdf(data))
        assert (settings.rounds, settings.climate.sd) == (len(years) - 1, 0)
        means = [data.sel(time=year).mean("time").values[~np.isnan(MAP)] for year in years]
        assert_allclose(settings.landscape.shifts(1), means)


def test_means_that_are_dated_at_their_end_go_by_their_bounds():
    data = in_time("2001-02-01", 24).to_dataset()
    data["time_bounds"] = ("time", "ends"), np.stack([in_time(periods=24).time, data.time], axis=1)
    data.time.encoding |= {"bounds": "time_bounds", "units": "days since 2001-01-01"}
    assert settings_for(netcdf(data)).calendar_years(np.arange(2)).tolist() == [2001, 2002]


@pytest.mark.parametrize(
    ("date", "freq", "start"),
    [
        ("2000-12-01", "3MS", 2001 - 1 / 12),
        ("2001-01-15", "91D", 2001 - 1 / 12),
        ("2001-02-28", "3ME", 2001 - 1 / 12),
        ("2001-01-01", "3MS", 2001),
        ("2001-02-15", "91D", 2001),
        ("2001-03-31", "3ME", 2001),
    ],
)
def test_seasons_start_in_their_own_first_month(date, freq, start):
    assert_allclose(
        settings_for(in_time(date, 9, freq)).landscape.times, start + np.arange(10) / 4, rtol=1e-12
    )


def test_means_of_decades_start_where_their_bounds_do():
    data = in_time("2006-01-01", 3, "10YS").to_dataset()
    edges = in_time(periods=4, freq="10YS").time
    data["time_bounds"] = ("time", "ends"), np.stack([edges[:-1], edges[1:]], axis=1)
    data.time.encoding |= {"bounds": "time_bounds", "units": "days since 2001-01-01"}
    assert settings_for(netcdf(data)).landscape.times.tolist() == [2001, 2011, 2021, 2031]


@pytest.mark.parametrize(("pace", "warming"), [(1, [5.5, 17.5, 29.5]), (2, 2.5 + 6 * np.arange(6))])
def test_the_food_web_lives_through_the_map_in_calendar_years(pace, warming):
    run = evosim.simulate(SMALL | {"landscape.climate": in_time(), "rounds_per_year": pace})
    assert run.rounds["year"].tolist() == [2001 + number / pace for number in range(3 * pace)]
    rows = run.patches
    assert_allclose(
        rows["temperature"], MAP[rows["row"], rows["column"]] + np.take(warming, rows["round"]) / 100
    )


def test_the_ecosystem_takes_a_layer_a_round_as_its_twin_does():
    climate = {"file": in_time(periods=7), "scale": 0.05, "offset": -0.5}
    config = {"landscape.climate": climate, "scale": 0.002}
    run = evosim.simulate(config)
    rows = run.patches
    assert_allclose(rows["climate"], 0.05 * (MAP[rows["row"], rows["column"]] + rows["round"] / 100) - 0.5)
    assert_equals_twin(config)
    assert len(run.rounds) == 7


def test_a_cell_that_lacks_one_layer_has_no_patch():
    data = in_time()
    data[20, 0, 1] = np.nan
    plan = plan_for(data)
    assert plan.case(0)[0].patches == 12
    assert any("lacks some times in 1 cell" in note for note in plan.warnings)


def test_a_habitat_on_another_grid_is_averaged_onto_the_climates():
    fine = np.random.default_rng(0).random((8, 17)) + 0.1
    tif = geotiff(fine, grid=Affine(1, 0, 254, 0, -1, 54))
    wanted = fine[1:7, 1:16].reshape(3, 2, 5, 3).mean(axis=(1, 3))
    assert_allclose(settings_for(array(), tif).terrain.habitat, wanted + 0 * MAP)
    # One shape, but half a cell further east, so half of the first cell has no habitat.
    beside = settings_for(array(), array(np.tile([1.0, 2, 3, 4, 5], (3, 1)), lon=np.add(LONGITUDES, 1.5)))
    assert beside.terrain.habitat[1].tolist() == [0.5, 1.5, 2.5, 3.5, 4.5]


@pytest.mark.parametrize("at_once", [3000, 10**6])
def test_a_habitat_in_another_reference_system_lands_in_its_place(monkeypatch, at_once):
    monkeypatch.setattr(map_windows, "_WARPED_AT_ONCE", at_once)
    grid = Affine(10_000, 0, -1e6, 0, -10_000, 3.6e6)
    x, y = np.meshgrid(-995e3 + 1e4 * np.arange(170), 3595e3 - 1e4 * np.arange(110))
    lon, lat = np.reshape(transform("EPSG:5070", "EPSG:4326", x.ravel(), y.ravel()), (2, *x.shape))
    habitat = settings_for(array(), geotiff(lat - lon, grid=grid, crs="EPSG:5070")).terrain.habitat
    assert_allclose(habitat, np.subtract.outer(LATITUDES, LONGITUDES) + 0 * MAP, atol=0.1)
    # Of an island, only its own area is habitat, whether the sea has no value or is off the map.
    island = np.where((abs(x) < 2e5) & (abs(y - 3e6) < 1e5), 1.0, np.nan)
    for values, place in ((island, grid), (np.ones((20, 40)), Affine(1e4, 0, -2e5, 0, -1e4, 3.1e6))):
        areas = settings_for(array(np.ones((3, 5))), geotiff(values, grid=place, crs="EPSG:5070")).areas
        assert areas.sum() == pytest.approx(400 * 200, rel=0.02)


@pytest.mark.parametrize("first", [-177.5, 2.5])
@pytest.mark.parametrize(("crs", "west"), [("EPSG:3035", 2e6), ("EPSG:32630", -5e5), ("ESRI:54009", -2e6)])
def test_a_regional_habitat_gives_the_same_patches_under_a_global_climate(first, crs, west):
    world = array(np.ones((36, 72)), lat=87.5 - 5 * np.arange(36), lon=first + 5 * np.arange(72))
    habitat = geotiff(np.ones((30, 45)), grid=Affine(5e4, 0, west, 0, -5e4, 5e6), crs=crs)
    part = {"file": world, "crop": {"west": -60, "east": 60, "south": 10, "north": 80}}
    assert_allclose(np.sort(settings_for(world, habitat).areas), np.sort(settings_for(part, habitat).areas))


def cut_short(name, by):
    os.truncate(name, Path(name).stat().st_size - by)
    return name


def huge():
    """A file with no values in it, which would be 3 GB."""
    size = {
        "width": 40_000,
        "height": 20_000,
        "count": 1,
        "dtype": "float32",
        "tiled": True,
        "sparse_ok": True,
    }
    rasterio.open("huge.tif", "w", **size, transform=Affine(0.009, 0, -180, 0, -0.009, 90), crs=4326).close()
    return "huge.tif"


def curved():
    lat, lon = np.add.outer(LATITUDES, np.arange(5)), np.add.outer(np.arange(3), LONGITUDES)
    axes = {"y": np.arange(3), "x": np.arange(5), "lat": (("y", "x"), lat), "lon": (("y", "x"), lon)}
    return xr.DataArray(MAP, axes, ("y", "x"), "tas")


def with_mask_beside():
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False), rasterio.open(geotiff(), "r+") as file:
        file.write_mask(MAP < 10)
    return "map.tif"


def with_empty_layer():
    return in_time().where(lambda data: data.time != data.time[14])


MISTAKES = {
    "cut short.*": lambda: cut_short(netcdf(in_time(), format="NETCDF3_CLASSIC"), 16),
    "short or damaged": lambda: cut_short(
        netcdf(in_time(), format="NETCDF3_64BIT_DATA", engine="netcdf4"), 16
    ),
    "cut short or": lambda: cut_short(netcdf(in_time()), 16),
    "is cut short": lambda: cut_short(geotiff(), 16),
    "unknown variable 'tos'.*tas": lambda: {"file": netcdf(array()), "variable": "tos"},
    "`variable`: tas, pr": lambda: netcdf(xr.Dataset({"tas": array(), "pr": array()})),
    r"`band`: 1 \(May\), 2 \(June\)": lambda: geotiff(np.stack([MAP, MAP]), descriptions=["May", "June"]),
    "has no band 2": lambda: {"file": geotiff(), "band": 2},
    "no cell inside `crop`.*-103.5 to -91.5": lambda: {"file": geotiff(), "crop": {"west": 5, "east": 9}},
    "no coordinates, so": lambda: {"file": xr.DataArray(MAP), "crop": {"west": 5}},
    "is north of 48": lambda: {"file": array(), "crop": {"south": 50, "north": 48}},
    "has its mask in map.tif.msk": with_mask_beside,
    "has a rotated": lambda: geotiff(grid=Affine(3, 0.5, -105, 0.5, -2, 53)),
    "rotated grid": lambda: netcdf(array().rename(lat="rlat", lon="rlon")),
    "curved grid": lambda: netcdf(curved()),
    "has a curved": lambda: netcdf(curved().reset_coords()),
    "its axes a and b": lambda: array().rename(lat="a", lon="b"),
    "edge of the Earth": lambda: geotiff(grid=Affine(7e6, 0, -18e6, 0, -6e6, 9e6), crs="ESRI:54009"),
    "unevenly spaced": lambda: array(lat=[52, 50, 45]),
    "extra dimension, height, with 2": lambda: netcdf(in_time().expand_dims(height=[2, 10])),
    "gap in time between 2001-03-01 and 2001-05-01": lambda: in_time().drop_isel(time=3),
    "gap in time between 2001-01-03 and": lambda: in_time(periods=400, freq="D").drop_isel(time=3),
    "a layer in 2002 has no values": with_empty_layer,
    "two layers for 2001-02-01": lambda: in_time().isel(time=[0, 1, 1, 2]),
    "no whole calendar year": lambda: in_time("2001-03-01", 12),
    "is 75 in row 1.*-90 to 60, after `scale`": lambda: geotiff(MAP * 10),
    "20,000 rows of 40,000 cells.*`crop`.*`coarsen`": huge,
    "not a URL": lambda: "http://localhost/tas.nc",
    "sheet: has no meaning": lambda: {"file": geotiff(), "sheet": "one"},
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_names_its_cause(message):
    with pytest.raises(ConfigError, match=message):
        plan_for(MISTAKES[message]())


@pytest.mark.parametrize(
    ("habitat", "message"),
    [
        (lambda: array(lon=np.add(LONGITUDES, 90)), "no value where landscape.climate lies"),
        (lambda: [[1, 2]], "both need coordinates"),
        (in_time, "only the climate can change"),
        (lambda: array(np.nan_to_num(MAP, nan=255)), r"missing: \[255\]"),
    ],
)
def test_a_habitat_that_does_not_fit_is_refused(habitat, message):
    with pytest.raises(ConfigError, match=message):
        plan_for(array(), habitat())


def test_a_run_cannot_outlast_its_map():
    with pytest.raises(ConfigError, match=r"more than the climate's map covers. Allowed: 1 to 2"):
        plan_for(in_time(), rounds=3)


def test_check_says_what_was_read():
    said = " ".join(plan_for(netcdf((in_time() + 273.15).assign_attrs(units="K"))).readings)
    for fact in ("tas, from kelvin to °C", "3 by 5 cells", "longitude -105 to -90, latitude 47 to 53"):
        assert fact in said
    assert "years 2001 to 2003" in said and "range 1 to 25.35" in said


def test_a_file_that_changes_is_read_anew_and_never_under_its_old_digest():
    before = plan_for(geotiff())
    after = plan_for(geotiff(MAP + 1))
    assert after.digest != before.digest
    assert_array_equal(after.case(0)[0].terrain.shift, MAP + 1)
    with pytest.raises(ConfigError, match="has changed"):
        before.case(0)[0].landscape.climate.file.extract(map_windows.Selection(coarsen=2))


def without_the_extra(monkeypatch):
    for name in ("rasterio", "xarray", "cftime", "netCDF4"):
        monkeypatch.setitem(sys.modules, name, None)


def test_a_missing_extra_is_named(monkeypatch):
    files = geotiff(), netcdf(array())
    without_the_extra(monkeypatch)
    for file in files:
        with pytest.raises(ConfigError, match="`geo` extra"):
            plan_for(file)


def test_what_is_stored_needs_neither_the_source_nor_the_extra(monkeypatch):
    nc, tif = netcdf(in_time(periods=60)), geotiff(np.ones((9, 20)), grid=Affine(1, 0, -106, 0, -1, 54))
    config = SMALL | {"landscape": {"climate": nc, "habitat": tif}}
    scenarios = {"all": {}, "west": {"landscape.climate": {"file": nc, "crop": {"east": -97}}}}
    design = {"scenarios": scenarios, "sweep": {"vary": {"landscape.climate.coarsen": [1, 2]}}}
    results = evosim.run_experiment(config | design, replicates=1, workers=1)
    whole, world = evosim.simulate(config), evosim.start(config)
    world.advance(2)
    world.save("run.evosim")
    sent, digest = pickle.dumps(whole.settings), hashlib.sha256(Path(nc).read_bytes()).hexdigest()
    Path(nc).unlink()
    Path(tif).unlink()
    without_the_extra(monkeypatch)

    manifest = json.loads((results.folder / "manifest.json").read_text())
    assert manifest["inputs"][f"inputs/{digest[:12]}/map.nc.npz"] == digest
    stored = evosim.load_results(results.folder)
    for run in range(4):
        assert stored.replay(run).summary["mean_population"] == stored.summary["mean_population"][run]
    more = evosim.run_experiment(results.folder / "resolved-config.yaml", replicates=2, workers=1)
    assert (more.folder, len(more.summary)) == (results.folder, 8)
    assert pickle.loads(sent).terrain.patches == 13
    for again in (evosim.resume("run.evosim"), evosim.start(json.loads(json.dumps(world.config)))):
        pd.testing.assert_frame_equal(again.finish().patches, whole.patches)


@pytest.mark.parametrize(
    ("crs", "grid"), [("EPSG:4326", CORNER), ("EPSG:5070", Affine(300, 0, 9e4, 0, -200, 2e6))]
)
def test_exported_maps_have_each_cell_where_it_was_in_the_input(crs, grid):
    upside_down = Affine(grid.a, 0, grid.c, 0, -grid.e, grid.f + 3 * grid.e)
    source = geotiff(MAP[::-1], grid=upside_down, crs=crs)
    config = SMALL | {"landscape.climate": source, "rounds": 2, "climate.sd": 0}
    scenarios = {
        "as it is": {},
        "warm/+1": {"temperature": 1, "landscape.climate.crop.west": grid.c + grid.a},
    }
    results = evosim.run_experiment(config | {"scenarios": scenarios}, replicates=2, workers=1)
    assert Path("0-as-it-is-species.tif") in {
        Path(path.name) for path in results.export(".", format="geotiff")
    }
    results.export(".", format="netcdf")
    points = [
        (grid.c + grid.a * (x + 0.5), grid.f + grid.e * (y + 0.5)) for y in range(3) for x in range(1, 5)
    ]
    for stem, warming in (("0-as-it-is", 0), ("1-warm-1", 1)):
        for name in (f"{stem}-temperature.tif", f"netcdf:{stem}-patches.nc:temperature"):
            with rasterio.open(name) as file:
                assert file.crs == crs
                assert_array_equal([cell[-1] for cell in file.sample(points)], MAP[:, 1:].ravel() + warming)
    with rasterio.open("0-as-it-is-species.tif") as file:
        last = results.table("patches", scenarios="as it is").query("round == 2 and row == 2 and column == 4")
        assert (file.descriptions[-1], file.read(3)[2, 4]) == ("round 2", last["species"].mean())
    with pytest.raises(ConfigError, match="different grids"):
        results.to_xarray()


def test_arrays_and_exports_have_coordinates_and_calendar_years():
    results = evosim.run_experiment(SMALL | {"landscape.climate": in_time()}, replicates=1, workers=1)
    arrays = results.to_xarray().squeeze()
    assert arrays["temperature"].sel(latitude=48, longitude=-91.5, round=1) == pytest.approx(25.175)
    assert arrays["climate_shift"].sel(latitude=48, longitude=-91.5) == pytest.approx(25.055)
    (nc,), tifs = results.export(format="netcdf"), results.export(format="geotiff")
    assert xr.load_dataset(nc)["year"].values.tolist() == [2001, 2002, 2003]
    with rasterio.open(tifs[0]) as file:
        assert file.descriptions == ("year 2001", "year 2002", "year 2003")


def test_figures_have_longitude_latitude_and_calendar_years():
    run = evosim.simulate(SMALL | {"landscape.climate": in_time(), "species.pool": 60})
    ax = plots.plot_maps(run, column="temperature", at=1)
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_title("left")) == ("Longitude", "Latitude", "Year 2002")
    assert (ax.get_xlim(), ax.get_ylim()) == ((-105, -90), (47, 53))
    assert_allclose(ax.images[0].get_array().filled(np.nan)[::-1], MAP + 0.175, rtol=1e-6)
    ax = plots.plot_rows(run)
    assert (ax.get_xlabel(), ax.get_ylim()) == ("Year", (47, 53))
    assert [(tick.get_position()[0], tick.get_text()) for tick in ax.get_xticklabels()][-1] == (2, "2003")
    assert set(plots.frame_of(ax)["year"]) == {2001, 2002, 2003}
    species = run.to_xarray()["species"].values
    ax = plots.plot_species_left(run, change=True)
    assert_array_equal(plots.frame_of(ax)["change"], (species[-1] - species[0]).ravel())
    assert ax.images[0].colorbar.ax.get_ylabel().endswith("year 2001 to year 2003")
    ax = plots.plot_terrain(run)
    shift = plots.frame_of(ax)["climate_shift"]
    assert shift.min() > 0 and ax.images[0].get_clim() == (shift.min(), shift.max())


def test_a_sweep_over_files_runs_in_workers():
    files = [netcdf(array()), geotiff(MAP + 1)]
    config = SMALL | {"rounds": 1, "climate.sd": 0, "sweep": {"vary": {"landscape.climate.file": files}}}
    summary = evosim.run_experiment(config, replicates=1, workers=2).summary
    assert summary["landscape.climate.file"].tolist() == files
    assert summary["mean_temperature"].diff()[1] == pytest.approx(1)


def test_a_copy_of_the_preset_has_its_maps_and_can_be_cut_again_without_the_extra(monkeypatch):
    without_the_extra(monkeypatch)
    assert CliRunner().invoke(commands, ["init", "north-america", "--out", "mine/study.yaml"]).exit_code == 0
    plan = Plan(define("mine/study.yaml", {"landscape.climate.coarsen": 3}))
    control, low, high = (plan.case(case)[0].landscape.shifts(1) for case in (0, 2, 4))
    assert_array_equal(control[0], high[0])
    warming = [(one[-20:] - one[:20]).mean() for one in (control, low, high)]
    assert abs(warming[0]) < 0.2 and 2 < warming[1] < 4 < warming[2]


def test_figures_that_need_no_map_outlive_its_copy():
    config = SMALL | {"landscape.climate": in_time(), "record.species": True}
    folder = evosim.run_experiment(config, replicates=1, workers=1).folder
    next(folder.glob("inputs/*/*")).unlink()
    stored = evosim.load_results(folder)
    assert plots.frame_of(plots.plot_density(stored)).empty
    assert len(plots.frame_of(plots.plot_diversity(stored))) == 9


def test_the_preview_of_a_climate_follows_a_map_in_time():
    config = SMALL | {"landscape.climate": in_time(), "replicates": 1}
    temperature = evosim.simulate(config).rounds["temperature"]
    assert temperature.std() > 0
    np.testing.assert_allclose(evosim.climates(config)["climate"], temperature - temperature[0], atol=1e-9)


def test_the_methods_name_a_baseline_only_if_there_is_one():
    config = SMALL | {"landscape.climate": in_time()}
    studies = (evosim.run_experiment(config, one, replicates=1) for one in ({}, {"temperature": 2}))
    mapped, raised = (" ".join(methods(as_study(one))) for one in studies)
    assert "The climate gave the temperature, with no baseline added." in mapped
    assert "a baseline of 2 °C plus the climate" in raised
