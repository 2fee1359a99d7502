"""The `patches` or `rounds` table of some runs as an xarray Dataset."""

from __future__ import annotations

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


def load_xarray() -> Any:
    try:
        import xarray
    except ImportError as error:
        raise ConfigError(
            "to_xarray needs xarray: run `pip install xarray`, or install evosim with its `xarray` extra"
        ) from error
    return xarray


class RunAxes:
    """`scenario`, each swept key (or the `point` of a sampled design) and `replicate`, for these runs."""

    def __init__(self, study: Study, runs: Sequence[int]) -> None:
        self.summary = study.summary[study.summary["run"].isin(runs)].sort_values(["case", "replicate"])
        if self.summary.empty:
            raise ConfigError("no run has finished, so there are no arrays to give")
        rows, swept = self.summary, ["point"] if study.sampled else study.axes
        orders = (
            [rows["point"]] if study.sampled else np.unravel_index(rows["point"], study.grid_sizes or [1])
        )
        ranks = {"scenario": rows["case"] // study.points} | dict(zip(swept, orders, strict=False))
        self.coordinates: dict[str, Any] = {}
        places = {}
        for name, rank in (ranks | {"replicate": rows["replicate"]}).items():
            _, first, places[name] = np.unique(rank, return_index=True, return_inverse=True)
            self.coordinates[name] = _storable(rows[name].iloc[first])
            if name == "point":
                self.coordinates |= {key: (name, _storable(rows[key].iloc[first])) for key in study.axes}
        self.dimensions = tuple(places)
        self.shape = tuple(len(self.coordinates[name]) for name in places)
        self._places = pd.DataFrame(places, rows["run"])
        source = study.sources[0]
        self.attributes = {
            "name": study.name,
            "model": study.model,
            "seed": str(getattr(source, "manifest", source).seed),
            "source": f"evosim {__version__}",
        }

    def places(self, runs: Sequence[int]) -> tuple[np.ndarray, ...]:
        """The index of each run along each of the `dimensions`."""
        return tuple(self._places.loc[runs].to_numpy().T)

    def blank(self, names: Sequence[str], shape: Sequence[int]) -> dict[str, np.ndarray]:
        """Arrays with this shape for each run, all NaN."""
        needed = 8 * len(names) * math.prod(self.shape) * math.prod(shape)
        if needed > (spare := spare_bytes()):
            raise ConfigError(
                f"these arrays would take {show_bytes(needed)}, and this job can spare {show_bytes(spare)}. "
                "Choose fewer runs with `scenarios`, `settings` or `replicates`"
            )
        return {name: np.full((*self.shape, *shape), np.nan) for name in names}


def with_storable_names(arrays: Any) -> Any:
    """NetCDF takes no slash in a name, and not every format or reader takes a space or an accent."""
    for key in list(arrays.coords):
        letters = (one for one in unicodedata.normalize("NFKD", key) if not unicodedata.combining(one))
        if (name := re.sub(r"[^\w.+@-]", "_", "".join(letters), flags=re.ASCII)) != key:
            while name in arrays.variables:
                name += "_"
            arrays[key].attrs["long_name"] = key
            arrays = arrays.rename({key: name})
    return arrays


def _storable(labels: pd.Series) -> np.ndarray:
    """In a type that every NetCDF format holds."""
    if pd.api.types.is_numeric_dtype(labels):
        if labels.isna().any() or pd.api.types.is_float_dtype(labels):
            return labels.to_numpy(float, na_value=np.nan)
        if max(map(abs, labels.tolist())) <= _WIDEST:
            return np.array(labels.tolist())
    return np.array(["none" if pd.isna(label) else str(label) for label in labels])


_DIMENSIONS = {"patches": ("round", "row", "column"), "rounds": ("round",)}


def to_xarray(study: Study, runs: Sequence[int], table: str | None, tables: Mapping[str, Table]) -> Any:
    xarray, axes = load_xarray(), RunAxes(study, runs)
    cases = axes.summary.drop_duplicates("case").set_index("case")["run"]
    mapped = [case for case in cases.index if study.settings[case].landscape]
    table = table or ("patches" if mapped else "rounds")
    if table not in _DIMENSIONS:
        raise ConfigError(unknown("table for arrays", table, _DIMENSIONS))
    if table not in study.tables:
        raise ConfigError(no_such_table(study.model, table, sorted(study.tables)))
    if table == "patches" and not mapped:
        raise ConfigError("none of these runs has a landscape, so they have no patches")

    own, source = _DIMENSIONS[table], study.sources[0]
    stored = source.manifest.tables[table] if study.folders else source.columns[table]
    names = [name for name in tables[table].columns if name in stored and name not in own]
    # The replicates of a case are recorded in the same rounds.
    seen = [piece["round"].unique() for piece in study.pieces(table, ["round"], cases)]
    coordinates = {"round": np.unique(np.concatenate([np.zeros(1, int), *seen]))}
    terrains = {}
    if table == "patches":
        # The stored patches need no map, so one that can't be read any more is left out.
        terrains = {case: if_readable(study.settings[case].landscape, "terrain") for case in mapped}
        terrains = terrains if all(terrains.values()) else {}
        sizes = [terrain.shift.shape for terrain in terrains.values()] or [
            piece[["row", "column"]].max() + 1 for piece in study.pieces(table, ["row", "column"], cases)
        ]
        rows, columns = np.max(sizes, axis=0)
        coordinates |= {"row": np.arange(rows), "column": np.arange(columns)}

    arrays = axes.blank(names, [len(coordinates[name]) for name in own])
    for piece in study.pieces(table, [*own, *names], axes.summary["run"].sort_values()):
        places = (*axes.places(piece["run"]), *(np.searchsorted(coordinates[d], piece[d]) for d in own))
        for name, array in arrays.items():
            array[places] = piece[name].to_numpy(float, na_value=np.nan)
    variables: dict[str, tuple[Any, ...]] = {}
    for name, array in arrays.items():
        column = tables[table].columns[name]
        variables[name] = (*axes.dimensions, *own), array, {"long_name": column.meaning, "units": column.unit}

    if terrains:
        # The same in every replicate, which is the last of the runs' dimensions.
        maps = np.full((2, *axes.shape[:-1], rows, columns), np.nan)
        for case, (shift, habitat, _) in terrains.items():
            place = [index.item() for index in axes.places([cases[case]])[:-1]]
            maps[:, *place, : shift.shape[0], : shift.shape[1]] = shift, habitat
        dimensions = (*axes.dimensions[:-1], "row", "column")
        variables |= {"climate_shift": (dimensions, maps[0]), "habitat": (dimensions, maps[1])}
    return with_storable_names(xarray.Dataset(variables, axes.coordinates | coordinates, axes.attributes))
