"""The `patches` or `rounds` table as an xarray Dataset."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from evosim.api.arrays import RunAxes, load_xarray, with_storable_names
from evosim.config.errors import ConfigError, unknown
from evosim.ecosystem.columns import COLUMNS
from evosim.ecosystem.report.terrains import terrain_of
from evosim.experiment.reader import no_such_table
from evosim.report.study import Study

_DIMENSIONS = {"patches": ("round", "row", "column"), "rounds": ("round",)}


def to_xarray(study: Study, runs: Sequence[int], table: str | None) -> Any:
    xarray, axes = load_xarray(), RunAxes(study, runs)
    cases = axes.summary.drop_duplicates("case").set_index("case")["run"]
    mapped = [case for case in cases.index if study.settings[case].get("landscape")]
    table = table or ("patches" if mapped else "rounds")
    if table not in _DIMENSIONS:
        raise ConfigError(unknown("table for arrays", table, _DIMENSIONS))
    if table not in study.tables:
        raise ConfigError(no_such_table(study.model, table, sorted(study.tables)))
    if table == "patches" and not mapped:
        raise ConfigError("none of these runs has a landscape, so they have no patches")

    own, stored = _DIMENSIONS[table], study.sources[0].manifest.tables[table]
    names = [name for name in COLUMNS[table] if name in stored and name not in own]
    # The replicates of a case are recorded in the same rounds.
    seen = [piece["round"].unique() for piece in study.pieces(table, ["round"], cases)]
    coordinates = {"round": np.unique(np.concatenate([np.zeros(1, int), *seen]))}
    terrains = {}
    if table == "patches":
        # The stored patches need no map, so one that can't be read any more is left out.
        with contextlib.suppress(ConfigError):
            terrains = {case: terrain_of(study, case) for case in mapped}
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
    variables = {name: ((*axes.dimensions, *own), array) for name, array in arrays.items()}

    if terrains:
        # The same in every replicate, which is the last of the runs' dimensions.
        maps = np.full((2, *axes.shape[:-1], rows, columns), np.nan)
        for case, (shift, habitat, _) in terrains.items():
            place = [index.item() for index in axes.places([cases[case]])[:-1]]
            maps[:, *place, : shift.shape[0], : shift.shape[1]] = shift, habitat
        dimensions = (*axes.dimensions[:-1], "row", "column")
        variables |= {"climate_shift": (dimensions, maps[0]), "habitat": (dimensions, maps[1])}
    return with_storable_names(xarray.Dataset(variables, axes.coordinates | coordinates, axes.attributes))
