"""Cropping 50 × 50 cells from global files of several GB, which are sparse, so they take little disk."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import netCDF4
import numpy as np
import rasterio

from benchmarks.row import Row
from benchmarks.usage import usage_of

ROWS, COLUMNS, STEP = 21_600, 43_200, 1 / 120
WINDOW = slice(4800, 4850), slice(9600, 9650)
CROP = {"west": -100, "east": -100 + 50 * STEP, "south": 50 - 50 * STEP, "north": 50}
VALUES = np.random.default_rng(0).uniform(5, 15, (50, 50))
CHECK = """
from evosim import ConfigError
from evosim.experiment.definition import define
from evosim.experiment.plan import Plan
try:
    print(Plan(define({})).case(0)[0].patches, "patches")
except ConfigError as error:
    print("refused" if "coarsen" in str(error) else error)
"""


def geotiff(path: Path) -> None:
    grid = {"crs": "EPSG:4326", "transform": rasterio.Affine(STEP, 0, -180, 0, -STEP, 90)}
    with rasterio.open(path, "w", "GTiff", COLUMNS, ROWS, 1, dtype="float32", tiled=True, **grid) as file:
        file.write(VALUES, 1, window=rasterio.windows.Window.from_slices(*WINDOW))


def netcdf(path: Path) -> None:
    with netCDF4.Dataset(path, "w") as file:
        for name, size, first, step in (("lat", ROWS, 90, -STEP), ("lon", COLUMNS, -180, STEP)):
            file.createDimension(name, size)
            file.createVariable(name, "f8", name)[:] = first + step * (np.arange(size) + 0.5)
        file.createVariable("tas", "f4", ("lat", "lon"), contiguous=True, fill_value=False)[WINDOW] = VALUES


def measure() -> Iterator[Row]:
    """Each time is that of a new process, from its start. Most of a crop's goes to the file's digest."""
    for write in (geotiff, netcdf):
        with tempfile.TemporaryDirectory() as folder:
            write(path := Path(folder, "world"))
            for how, crop, wanted in (("cropped", CROP, "2500 patches"), ("whole", {}, "refused")):
                config = {"model": "foodweb", "landscape.climate": {"file": str(path), "crop": crop}}
                used = usage_of("-c", CHECK.format(config))
                what = f"{write.__name__} of {path.stat().st_size / 1e9:.1f} GB, {how}"
                result = f"{used.output.strip()}: {used.cpu_seconds:.1f} s, {used.peak_bytes / 1e6:.0f} MB"
                met = used.output.strip() == wanted and used.cpu_seconds < 20 and used.peak_bytes < 300e6
                yield Row(what, result, f"{wanted} in seconds, under 300 MB", met)
