"""A landscape's `patches` as NetCDF and GeoTIFF files, which lie on its maps in a GIS."""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from evosim.config.errors import ConfigError
from evosim.config.kinds import Choice
from evosim.inputs.map_files import NEEDS_GEO
from evosim.models import get_model
from evosim.report.study import Study

FORMAT = Choice(("csv", "netcdf", "geotiff"), "format")


def raster_files(study: Study, format: str) -> dict[str, Iterator[bytes]]:
    """By name. Each is made when it is read, so that one case's arrays are held at a time."""
    if not (find_spec("xarray") and (format == "netcdf" or find_spec("rasterio"))):
        raise ConfigError(f"to write {format}, {NEEDS_GEO}")
    model, files = get_model(study.model), {}

    @lru_cache(maxsize=1)
    def arrays_of(runs: tuple[int, ...]) -> Any:
        arrays = model.to_xarray(study, runs, "patches")
        return arrays.squeeze(arrays["species"].dims[: arrays["species"].dims.index("replicate")])

    cases = study.summary.groupby("case")["run"].agg(tuple).to_dict()
    # With no landscape at all, `to_xarray` says so.
    for case in [case for case in cases if getattr(study.settings[case], "landscape", None)] or cases:
        label = re.sub(r"[^\w.=]+", "-", study.label(case))[:80].strip(".-")
        stem, own = f"{case}-{label}-" * (len(cases) > 1), partial(arrays_of, cases[case])
        if format == "netcdf":
            files[f"{stem}patches.nc"] = _netcdf(own)
        else:
            names = (name for name, held in own().items() if "round" in held.dims)
            files |= {f"{stem}{name}.tif": _geotiff(own, name) for name in names}
    return files


def _netcdf(arrays_of_case: Callable[[], Any]) -> Iterator[bytes]:
    arrays = arrays_of_case()
    # A GIS goes by the dimensions.
    axes = {"row": "y", "column": "x", "round": "year"}
    arrays = arrays.swap_dims({old: new for old, new in axes.items() if old in arrays.dims and new in arrays})
    yield bytes(arrays.assign_attrs(Conventions="CF-1.8").to_netcdf(engine="scipy"))


def _geotiff(arrays_of_case: Callable[[], Any], name: str) -> Iterator[bytes]:
    import rasterio

    array = arrays_of_case()[name]
    system = array["crs"].attrs if "crs" in array.coords else {}
    options = dict(zip(("count", "height", "width"), array.shape[1:], strict=True))
    if system:
        options["transform"] = rasterio.Affine.from_gdal(*map(float, system["GeoTransform"].split()))
    options |= {"crs": system.get("crs_wkt"), "dtype": "float64", "nodata": np.nan, "compress": "deflate"}
    time = "year" if "year" in array.coords else "round"
    # The warnings would be of cells without a patch, and of a map without coordinates.
    with warnings.catch_warnings(action="ignore"), rasterio.MemoryFile() as memory:
        with memory.open(driver="GTiff", **options) as file:
            file.write(np.nanmean(array.values, axis=0))
            file.descriptions = [f"{time} {moment:.8g}" for moment in array[time].values]
            file.units = [array.attrs["units"]] * file.count
        content = memory.read()
    yield content
