"""The headers of GeoTIFF files, NetCDF files and DataArrays. Mistakes are ValueErrors, to follow a name."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from evosim.config.errors import unknown
from evosim.inputs.map_times import layer_edges
from evosim.inputs.map_windows import Selection, Source
from evosim.inputs.maps import Grid

TIFF, NETCDF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"), (b"CDF\1", b"CDF\2", b"CDF\5", b"\x89HDF")
#: Values are read without the files beside them, which GDAL would follow to a URL. The cache is in MB.
_GDAL = {"GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR", "GDAL_CACHEMAX": 48}
_WITH_SIDE_FILES = {"GDAL_DISABLE_READDIR_ON_OPEN": "FALSE", "GDAL_PAM_ENABLED": "YES"}
_WGS84 = (
    'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],'
    'UNIT["degree",0.0174532925199433],AXIS["Latitude",NORTH],AXIS["Longitude",EAST],AUTHORITY["EPSG","4326"]]'
)
#: What a dimension's name, standard name, units or axis may be.
_DEGREES = {"y": r"lat(itude)?s?|degrees?_?n(orth)?", "x": r"lon(g|gitude)?s?|degrees?_?e(ast)?"}
_AXES = {
    "y": rf"{_DEGREES['y']}|y|northing|projection_y_coordinate",
    "x": rf"{_DEGREES['x']}|x|easting|projection_x_coordinate",
    "time": r"t|time|year",
}
#: A coordinate for the moments at which the layers end.
_ENDS = "evosim_ends"
_KILOMETRES = {r"m|met(er|re)s?": 0.001, r"km|kilomet(er|re)s?": 1.0}
#: How each unit is spelt, and the scale and offset that turn it into °C.
_TEMPERATURES = {"kelvin": ("k(elvins?)?", 1.0, -273.15), "°F": ("f(ahrenheit)?", 5 / 9, -32 * 5 / 9)}
_MAPPING = {"grid_mapping_name", "crs_wkt", "spatial_ref"}
_REGRID = "Regrid it to even longitudes and latitudes, as with gdalwarp or cdo remapbil"


@contextmanager
def opened(path: Path, selection: Selection) -> Iterator[Source]:
    with path.open("rb") as stream:
        start = stream.read(4)
    # The libraries would fetch a name that looks like a URL, which an absolute path never does.
    path = path.absolute()
    with warnings.catch_warnings(action="ignore"):
        yield from _geotiff(path, selection) if start in TIFF else _netcdf(path, start, selection)


def said_beside(path: Path) -> str:
    """What the files beside a GeoTIFF change of its header. Statistics that a GIS leaves change nothing."""
    # Whatever keeps a file from opening is told when it is cut.
    with suppress(ImportError, OSError), warnings.catch_warnings(action="ignore"):
        alone, together = (_header(path, options) for options in (_GDAL, _WITH_SIDE_FILES))
        return "".join(new for old, new in zip(alone, together, strict=True) if new != old)
    return ""


def _header(path: Path, options: dict[str, Any]) -> list[str]:
    import rasterio

    with rasterio.Env(**options), rasterio.open(path.absolute(), driver="GTiff") as file:
        units = [file.units[band - 1] or file.tags(band).get("units") for band in file.indexes]
        return list(map(repr, (file.transform, file.crs, file.scales, file.offsets, file.nodatavals, units)))


def _geotiff(path: Path, selection: Selection) -> Iterator[Source]:
    import rasterio

    if selection.variable:
        raise ValueError("is a GeoTIFF, which has no `variable`. Choose a `band`")
    masks = (f"{path.name}.msk".lower(), f"{path.stem}.msk".lower())
    for mask in (one for one in path.parent.glob("*") if one.name.lower() in masks):
        raise ValueError(f"has its mask in {mask.name}. Put it in the file: gdalwarp -dstnodata -9999 IN OUT")
    with rasterio.Env(**_WITH_SIDE_FILES), rasterio.open(path, driver="GTiff") as file:
        band = _band(selection.band, file.descriptions)
        scale, offset, no_data = file.scales[band], file.offsets[band], file.nodatavals[band]
        units = file.units[band] or file.tags(band + 1).get("units")
        grid = file.transform
        crs = file.crs if file.crs and (file.crs.is_geographic or file.crs.is_projected) else None
        if grid.b or grid.d or file.gcps[0] or (crs and "ob_tran" in crs.to_proj4()):
            raise ValueError(f"has a rotated grid. {_REGRID}")
    with rasterio.Env(**_GDAL), rasterio.open(path, driver="GTiff") as file:

        def read(_: slice, rows: slice, columns: slice) -> Grid:
            window = (rows.start, rows.stop), (columns.start, columns.stop)
            packed = file.read([band + 1], window=window, masked=True)
            packed[packed.data == no_data] = np.ma.masked
            return packed.astype(float).filled(np.nan) * scale + offset

        y = grid.f + grid.e * (np.arange(file.height) + 0.5)
        x = grid.c + grid.a * (np.arange(file.width) + 0.5)
        centres = None if grid.is_identity else (y, x)
        source = Source((1, *file.shape), read, centres, (abs(grid.a), abs(grid.e)))
        if crs:
            source = replace(source, crs=crs.to_wkt(), geographic=crs.is_geographic)
        yield _in_celsius(source, f"band {band + 1}", units)


def _band(band: int | None, names: Any) -> int:
    """Its place, from 0."""
    if (band is None and len(names) > 1) or (band or 1) > len(names):
        bands = ", ".join(
            f"{number} ({name})" if name else str(number) for number, name in enumerate(names, 1)
        )
        raise ValueError(f"has {f'no band {band}' if band else 'several bands'}. Choose a `band`: {bands}")
    return (band or 1) - 1


def _netcdf(path: Path, start: bytes, selection: Selection) -> Iterator[Source]:
    import netCDF4
    import xarray

    # From a cut file in a classic format the library reads zeros, but from memory it objects.
    memory: Any = None if start == NETCDF[-1] else np.memmap(path, mode="r")
    with netCDF4.Dataset(path, memory=memory) as held:
        file = xarray.open_dataset(xarray.backends.NetCDF4DataStore(held), decode_cf=False, cache=False)
        data = xarray.decode_cf(file, decode_times=False, decode_timedelta=False, decode_coords="all")
        data = data.set_coords([name for name, one in data.items() if _in_degrees(one)])
        names = [str(name) for name, one in data.items() if one.ndim > 1]
        names = [name for name in names if not name.endswith(("_bnds", "_bounds"))]
        if selection.variable and selection.variable not in names:
            raise ValueError(f"has an {unknown('variable', selection.variable, names)}")
        if not selection.variable and len(names) != 1:
            raise ValueError(
                f"has several variables. Choose a `variable`: {', '.join(names)}" if names else "holds no map"
            )
        array = data[selection.variable or names[0]]
        for name in array.dims:
            bounds, about = array[name].encoding.get("bounds"), array[name].attrs
            # Some models date a mean by the moment at which it ends.
            if bounds in data and " since " in about.get("units", ""):
                starts, ends = np.sort(data[bounds].values).T
                array = array.assign_coords({name: (name, starts, about), _ENDS: (name, ends)})
        yield from_array(array, selection, path)


def from_array(array: Any, selection: Selection, path: Path | None = None) -> Source:
    name = str(array.name or "values")
    if "band" in array.dims:
        array = array.isel(band=_band(selection.band, [None] * array.sizes["band"]))
    elif selection.band:
        raise ValueError("has no bands. In a NetCDF file, choose a `variable`")
    coordinates = array.coords.values()
    mapping: dict[str, Any] = next((one.attrs for one in coordinates if _MAPPING & {*one.attrs}), {})
    rotated = any(_is(array[d], "rlat|grid_latitude") for d in array.dims)
    if rotated or "rotated" in mapping.get("grid_mapping_name", ""):
        raise ValueError(f"has a rotated grid. {_REGRID}")
    array = array.swap_dims(
        {one.dims[0]: one.name for one in coordinates if one.ndim == 1 and _in_degrees(one)}
    )
    y, x, time = (next((d for d in array.dims if _is(array[d], _AXES[axis])), None) for axis in _AXES)
    time = time or next(
        (d for d in array.dims if array[d].dtype.kind == "M" or _is(array[d], ".* since .*")), None
    )
    located = y in array.coords and x in array.coords
    curved = any(one.ndim > 1 and _in_degrees(one) for one in coordinates)
    if curved and not (located and (mapping or _kilometres(array[x]) or _is(array[y], _DEGREES["y"]))):
        raise ValueError(f"has a curved grid, with a latitude and longitude for each cell. {_REGRID}")
    if not (y and x):
        if len(plane := [d for d in array.dims if d != time]) < 2:
            raise ValueError(f"is no map: {name} has the dimensions ({', '.join(array.dims)})")
        y, x = plane[-2:]
        if "f" in (array[y].dtype.kind, array[x].dtype.kind):
            raise ValueError(f"doesn't say what its axes {y} and {x} are. Name them lat and lon, or y and x")
    array = array.squeeze([d for d in array.dims if d not in (y, x) and array.sizes[d] == 1])
    if extra := next((d for d in array.dims if d not in (y, x, time)), None):
        advice = f"Choose one in Python, as in array.isel({extra}=0), and give that DataArray or save it"
        raise ValueError(f"has an extra dimension, {extra}, with {array.sizes[extra]} values. {advice}")
    timed, array = time in array.dims, array.transpose(..., y, x)

    def read(layers: slice, rows: slice, columns: slice) -> Grid:
        window = array.variable[..., rows, columns]
        return window[layers].values if timed else window.values[None]

    source = Source(array.shape if timed else (1, *array.shape), read)
    if timed:
        times = _dates(array, str(time))
        order = np.argsort(times.values, kind="stable")
        source = replace(source, times=layer_edges(times[order]), order=order)
    if located:
        source = _located(source, array[y], array[x], mapping, f'netcdf:"{path}":{name}' if path else None)
    return _in_celsius(source, name, array.attrs.get("units"))


def _is(coordinate: Any, pattern: str) -> bool:
    said = (coordinate.name, *(coordinate.attrs.get(key) for key in ("standard_name", "units", "axis")))
    return any(re.fullmatch(pattern, str(word), re.I) for word in said)


def _in_degrees(coordinate: Any) -> bool:
    return _is(coordinate, "|".join(_DEGREES.values()))


def _kilometres(coordinate: Any) -> float | None:
    return next((size for units, size in _KILOMETRES.items() if _is(coordinate, units)), None)


def _dates(array: Any, name: str) -> Any:
    import xarray

    times, units = array[name].variable, array[name].attrs.get("units", "")
    if " since " in units:
        import cftime

        try:
            moments = np.array([times.values, array.coords.get(_ENDS, times).values])
            starts, ends = cftime.num2date(moments, units, times.attrs.get("calendar", "standard").lower())
        except ValueError as error:
            raise ValueError(f"has times in {units!r}, which can't be read: {error}") from None
        # A mean goes by its middle, or if it is of several years, by that of the first.
        times = starts + np.minimum((ends - starts) / 2, np.array(timedelta(days=182)))
    elif name not in array.coords or (times.dtype.kind in "iuf" and not _is(array[name], "years?")):
        raise ValueError(f"has no dates on its axis {name}. Give it CF times, or years under the name `year`")
    return xarray.DataArray(np.asarray(times), dims="time")


def _located(source: Source, y: Any, x: Any, mapping: dict[str, Any], gdal_name: str | None) -> Source:
    # By way of text, so that a 32-bit 0.1 is 0.1.
    centres = [axis.values.astype(str).astype(float) for axis in (y, x)]
    steps = [float(np.ptp(own)) / (len(own) - 1) if len(own) > 1 else 0.0 for own in centres]
    # A lone row or column is taken to have square cells.
    size = tuple(max(steps) * (step == 0) for step in steps[::-1])
    crs, unit = mapping.get("crs_wkt") or mapping.get("spatial_ref") or "", _kilometres(x)
    if _is(y, _DEGREES["y"]) or crs.startswith("GEOG"):
        crs = crs if crs.startswith("GEOG") else _WGS84
        return replace(source, centres=tuple(centres), cell_size=size, crs=crs, geographic=True)
    if crs or (mapping and gdal_name):
        import rasterio

        with rasterio.Env(**_GDAL):
            if not crs:
                # GDAL knows the parameters by which NetCDF describes a projection.
                with rasterio.open(gdal_name) as file:
                    crs = file.crs.to_wkt() if file.crs else ""
            stretch = 1000 * unit / rasterio.CRS.from_wkt(crs).linear_units_factor[1] if crs and unit else 1
        centres, size = [own * stretch for own in centres], tuple(own * stretch for own in size)
    return replace(source, centres=tuple(centres), cell_size=size, crs=crs, unit=unit)


def _in_celsius(source: Source, name: str, units: Any) -> Source:
    for unit, (spelling, scale, offset) in _TEMPERATURES.items():
        if re.fullmatch(rf"(deg(rees?)?[ _]?|°)?{spelling}", str(units).strip(), re.I):
            return replace(source, subject=f"{name}, from {unit} to °C", scale=scale, offset=offset)
    return replace(source, subject=f"{name} in {units}" if units else name)
