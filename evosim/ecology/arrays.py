"""The `patches` or `rounds` table of some runs as an xarray Dataset."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evosim.config.errors import ConfigError, unknown
from evosim.ecology.columns import Table
from evosim.experiment.reader import no_such_table
from evosim.experiment.stored_settings import if_readable
from evosim.machine import show_bytes, spare_bytes
from evosim.report.study import Study
from evosim.version import __version__

#: NetCDF 3, which needs no library but scipy, has no wider whole number.
_WIDEST = np.iinfo(np.int32).max
_DIMENSIONS = {"patches": ("round", "row", "column"), "rounds": ("round",)}
_CF = {
    "latitude": {"standard_name": "latitude", "units": "degrees_north", "axis": "Y"},
    "longitude": {"standard_name": "longitude", "units": "degrees_east", "axis": "X"},
    "y": {"standard_name": "projection_y_coordinate", "axis": "Y"},
    "x": {"standard_name": "projection_x_coordinate", "axis": "X"},
}


def to_xarray(study: Study, runs: Sequence[int], table: str | None, tables: Mapping[str, Table]) -> Any:
    try:
        import xarray
    except ImportError as error:
        advice = "run `pip install xarray`, or install evosim with its `xarray` extra"
        raise ConfigError(f"to_xarray needs xarray: {advice}") from error

    summary = study.summary[study.summary["run"].isin(runs)].sort_values(["case", "replicate"])
    if summary.empty:
        raise ConfigError("no run has finished, so there are no arrays to give")
    firsts = summary.drop_duplicates("case").set_index("case")["run"]
    landscapes = {case: own for case in firsts.index if (own := study.settings[case].landscape)}
    table = table or ("patches" if landscapes else "rounds")
    if table not in _DIMENSIONS:
        raise ConfigError(unknown("table for arrays", table, _DIMENSIONS))
    if table not in study.tables:
        raise ConfigError(no_such_table(study.model, table, sorted(study.tables)))
    if table == "patches" and not landscapes:
        raise ConfigError("none of these runs has a landscape, so they have no patches")

    places, coordinates = _run_axes(study, summary)
    # The replicates of a case are recorded in the same rounds.
    seen = [piece["round"].unique() for piece in study.pieces(table, ["round"], firsts)]
    coordinates["round"] = np.unique(np.concatenate([np.zeros(1, int), *seen]))
    # The stored patches need no map, so they go without if one can't be read any more.
    mapped = table == "patches" and all(if_readable(own, "terrain") for own in landscapes.values())
    terrains = {case: study.settings[case].terrain for case in landscapes if mapped}
    if table == "patches":
        sizes = [terrain.shift.shape for terrain in terrains.values()] or [
            piece[["row", "column"]].max() + 1 for piece in study.pieces(table, ["row", "column"], firsts)
        ]
        coordinates["row"], coordinates["column"] = map(np.arange, np.max(sizes, axis=0))

    own, source, declared = _DIMENSIONS[table], study.sources[0], tables[table].columns
    stored = source.manifest.tables[table] if study.folders else source.columns[table]
    shape = [len(coordinates[name]) for name in (*places, *own)]
    arrays = _blank([name for name in declared if name in stored and name not in own], shape)
    for piece in study.pieces(table, [*own, *arrays], summary["run"].sort_values()):
        cells = (
            *places.loc[piece["run"]].to_numpy().T,
            *(coordinates[d].searchsorted(piece[d]) for d in own),
        )
        for name, array in arrays.items():
            array[cells] = piece[name].to_numpy(float, na_value=np.nan)
    variables: dict[str, Any] = {
        name: ((*places, *own), array, {"long_name": declared[name].meaning, "units": declared[name].unit})
        for name, array in arrays.items()
    }
    if terrains:
        # A case's map is the same in every replicate and round.
        maps, dimensions = np.full((2, *shape[:-4], *shape[-2:]), np.nan), (*places.columns[:-1], *own[1:])
        for case, (shift, habitat, *_) in terrains.items():
            maps[:, *places.loc[firsts[case]].iloc[:-1], : len(shift), : shift.shape[1]] = shift, habitat
        variables |= {"climate_shift": (dimensions, maps[0]), "habitat": (dimensions, maps[1])}
    about = {"name": study.name, "model": study.model, "seed": str(study.seeds[0])}
    found = xarray.Dataset(variables, coordinates, about | {"source": f"evosim {__version__}"})
    return _with_storable_names(_on_the_map(found, [study.settings[case] for case in terrains]))


def _on_the_map(arrays: Any, cases: Sequence[Any]) -> Any:
    """With the years, the coordinates and the reference system that all cases share, as CF has them."""
    last = max(cases, key=lambda case: case.rounds, default=None)
    if last and (years := last.calendar_years(np.arange(last.rounds + 1))) is not None:
        alike = (np.array_equal(one.calendar_years(one.kept_rounds), years[one.kept_rounds]) for one in cases)
        if all(alike) and arrays["round"].max() <= last.rounds:
            arrays = arrays.assign_coords(year=("round", years[arrays["round"].values]))
    # Text rasters keep `row` and `column` as their dimensions.
    plain = all(given.is_plain for case in cases for given in case.landscape.maps.values())
    if len(places := {case.terrain.placement for case in cases}) > 1 and not plain:
        raise ConfigError(
            "these runs' maps are on different grids. Choose one with `scenarios` or `settings`"
        )
    if len(places) != 1 or not (place := places.pop()):
        return arrays
    axes = dict(zip(("row", "column"), place.centres, strict=True))
    arrays = arrays.assign_coords({name: (old, place.centres[name], _CF[name]) for old, name in axes.items()})
    system = {"GeoTransform": f"{place.west!r} {place.width!r} 0 {place.north!r} 0 {-place.height!r}"}
    arrays.coords["crs"] = (
        (),
        0,
        system | ({"crs_wkt": place.crs, "spatial_ref": place.crs} if place.crs else {}),
    )
    for variable in arrays.data_vars.values():
        variable.encoding["grid_mapping"] = "crs"
    return arrays if plain else arrays.swap_dims(axes)


def _run_axes(study: Study, runs: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Each run's index along `scenario`, the swept keys (or `point`) and `replicate`, and their labels."""
    swept = {"point": runs["point"]}
    if not study.sampled:
        swept = dict(zip(study.axes, np.unravel_index(runs["point"], study.grid_sizes or [1]), strict=False))
    places, coordinates = pd.DataFrame(index=runs["run"]), {}
    for name, rank in {
        "scenario": runs["case"] // study.points,
        **swept,
        "replicate": runs["replicate"],
    }.items():
        _, first, places[name] = np.unique(rank, return_index=True, return_inverse=True)
        coordinates[name] = _storable(runs[name].iloc[first])
        if name == "point":
            coordinates |= {key: (name, _storable(runs[key].iloc[first])) for key in study.axes}
    return places, coordinates


def _blank(names: Sequence[str], shape: Sequence[int]) -> dict[str, np.ndarray]:
    if (needed := 8 * len(names) * math.prod(shape)) > (spare := spare_bytes()):
        raise ConfigError(
            f"these arrays would take {show_bytes(needed)}, and this job can spare {show_bytes(spare)}. "
            "Choose fewer runs with `scenarios`, `settings` or `replicates`"
        )
    return {name: np.full(shape, np.nan) for name in names}


def _with_storable_names(arrays: Any) -> Any:
    """NetCDF takes no slash in a name, and not every format or reader takes a space or an accent."""
    for key in list(arrays.coords):
        letters = (one for one in unicodedata.normalize("NFKD", key) if not unicodedata.combining(one))
        if (name := re.sub(r"[^\w.+@-]", "_", "".join(letters), flags=re.ASCII)) != key:
            while name in arrays.variables:
                name += "_"
            arrays[key].attrs["long_name"] = key
            arrays = arrays.rename({key: name})
    return arrays


def _storable(labels: pd.Series) -> Any:
    """In a type that every NetCDF format holds."""
    if pd.api.types.is_numeric_dtype(labels):
        if labels.isna().any() or pd.api.types.is_float_dtype(labels):
            return labels.to_numpy(float, na_value=np.nan)
        if max(map(abs, labels.tolist())) <= _WIDEST:
            return np.array(labels.tolist())
    return np.array(["none" if pd.isna(label) else str(label) for label in labels])
