"""The maps of the preset `north-america`, whose README has the sources, and its page's picture.

python -m docgen.north_america FOLDER   # the maps, from the two NetCDF files; needs global-land-mask
python -m docgen.north_america          # the picture
"""

import sys
from pathlib import Path

import numpy as np
import xarray as xr

import evosim
from evosim.inputs.map_files import MapPath
from evosim.inputs.map_windows import Selection
from evosim.report.study import Study

MAPS = Path(__file__).parents[1] / "configs" / "north-america"


def over_land(path: Path) -> xr.DataArray:
    """In °C, in the cells that are at least half land."""
    from global_land_mask import globe

    air = xr.load_dataset(path)["air_temperature"].reset_coords(drop=True).astype(float)
    air = air.sel(time=slice("1950", None), latitude=slice(23, 60), longitude=slice(230, 305))
    within = np.linspace(-0.475, 0.475, 20)
    latitudes = air["latitude"].values[:, None, None, None] + 1.25 * within[:, None]
    longitudes = air["longitude"].values[:, None, None] - 360 + 1.875 * within
    land = globe.is_land(*np.broadcast_arrays(latitudes, longitudes)).mean(axis=(2, 3))
    return (air - 273.15).where(land >= 0.5)


def without_warming(air: xr.DataArray) -> xr.DataArray:
    """The same weather, less each cell's trend since the first year, which is a fitted cubic."""
    years, values = np.linspace(-1, 1, len(air)), np.nan_to_num(air.values).reshape(len(air), -1)
    trend = np.vander(years, 4) @ np.polyfit(years, values, 3)
    return air - (trend - trend[0]).reshape(air.shape)


def write_maps(folder: Path) -> None:
    high, low = (over_land(folder / f"{name}_north_america.nc") for name in ("A1B", "E1"))
    for name, air in {"A1B": high, "E1": low, "control": without_warming(high)}.items():
        file = MapPath().parse(air.round(1).rename(name).drop_attrs(deep=False).assign_attrs(units="°C"))
        file.extract(Selection())
        (MAPS / file.copy_name).write_bytes(file.content)


def draw_picture() -> None:
    control_and_high = Study(evosim.run_experiment("north-america")).showing([0, 1, 4, 5])
    ax = evosim.plots.plot_species_left(control_and_high, change=True)
    ax.figure.savefig(Path(__file__).parents[1] / "docs" / "images" / "north-america.png", dpi=110)


if __name__ == "__main__":
    write_maps(Path(sys.argv[1])) if sys.argv[1:] else draw_picture()
