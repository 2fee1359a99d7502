"""A landscape's stored tables, boiled down a run at a time to what its figures need."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evosim.analysis.intervals import aggregate
from evosim.ecosystem.analysis.space import range_shift, slope_by_row, species_area
from evosim.ecosystem.report import reading
from evosim.ecosystem.report.plans import changes_in
from evosim.ecosystem.report.terrains import terrain_of, with_landscape
from evosim.report.study import Case, Study

#: In a map, a patch that has been destroyed. A cell that never had one is NaN.
LOST = -np.inf
_AREAS = 30


@dataclass(frozen=True)
class Rows:
    """One case's map, summed across its columns."""

    rounds: np.ndarray
    #: [round, row]: means over the intact patches, and then over the runs.
    species: np.ndarray
    climate: np.ndarray
    #: [run, round]: the row at the population's centre, and the climate before the map adds to it.
    centre: np.ndarray
    weather: np.ndarray
    #: Each run's intact patches at the end.
    intact: np.ndarray


@dataclass(frozen=True)
class Shift:
    """[run, round]: rows moved towards the cold since the first of `rounds`."""

    rounds: np.ndarray
    isotherms: np.ndarray
    centre: np.ndarray
    #: None without the `ranges` table.
    ranges: np.ndarray | None


def mapped(study: Study) -> list[Case]:
    """The cases shown whose patches were recorded."""
    return [case for case in with_landscape(study) if reading.has_table(study, case, "patches")]


def _runs(study: Study, case: Case, table: str, columns: Sequence[str]) -> Iterator[tuple[int, pd.DataFrame]]:
    """Each run that has rows, with its place among the case's runs."""
    runs = case.runs[: reading.replicates_read(study)]
    places = {run: place for place, run in enumerate(runs)}
    for piece in study.pieces(table, columns, runs):
        yield from ((places[run], rows) for run, rows in piece.groupby("run"))


def _count(study: Study, case: Case) -> int:
    return min(len(case.runs), reading.replicates_read(study))


def first_run(study: Study, case: Case, columns: Sequence[str]) -> pd.DataFrame:
    found = list(study.pieces("patches", ["round", *columns], case.runs[:1]))
    return pd.concat(found) if found else pd.DataFrame(columns=["round", *columns], dtype=int)


def surveyed(study: Study, case: Case) -> np.ndarray:
    """The rounds of the `patches` table, with those that have no row because every patch was lost."""
    seen, last = first_run(study, case, [])["round"].unique(), study.setting(case, "rounds")
    stride = int(np.gcd.reduce(seen[seen < last])) or max(1, last)
    return np.append(np.arange(0, last, stride), last)


def maps_of(study: Study, case: Case, column: str, rounds: np.ndarray) -> np.ndarray:
    """[round, row, column] of the first replicate, in these of its `surveyed` rounds."""
    rounds, order = np.unique(rounds, return_inverse=True)
    blank = np.where(np.isnan(terrain_of(study, case.number).habitat), np.nan, LOST).astype(np.float32)
    maps, rows = blank[None].repeat(len(rounds), 0), first_run(study, case, ["row", "column", column])
    rows = rows[rows["round"].isin(rounds)]
    maps[np.searchsorted(rounds, rows["round"]), rows["row"], rows["column"]] = rows[column]
    return maps[order]


def by_row(study: Study, case: Case) -> Rows:
    rounds, shift = study.once(surveyed, case), terrain_of(study, case.number).shift
    shape, count = (len(rounds), len(shift)), _count(study, case)
    means, seen, intact = np.zeros((2, *shape)), np.zeros(shape), np.zeros(count, int)
    centre, weather = np.full((2, count, len(rounds)), np.nan)
    columns = ["round", "row", "column", "species", "climate", "population"]
    with np.errstate(invalid="ignore"):
        for place, rows in _runs(study, case, "patches", columns):
            cells = np.searchsorted(rounds, rows["round"]) * len(shift) + rows["row"].to_numpy()
            own = shift[rows["row"], rows["column"]]
            patches, species, climate, heads, local = (
                np.bincount(cells, values, seen.size).reshape(shape)
                for values in (None, rows["species"], rows["climate"], rows["population"], own)
            )
            means += np.array([species, climate]) / np.maximum(1, patches)
            seen += patches > 0
            centre[place] = heads @ np.arange(len(shift)) / heads.sum(axis=1)
            weather[place] = (climate - local).sum(axis=1) / patches.sum(axis=1)
            intact[place] = patches[-1].sum()
        return Rows(rounds, means[0] / seen, means[1] / seen, centre, weather, intact)


def slope_of(study: Study, case: Case) -> float:
    return slope_by_row(terrain_of(study, case.number).shift)


def warms(study: Study, case: Case) -> bool:
    """Whether the climate is set to move for good, either way."""
    changes = changes_in(study.settings[case.number])
    drives = (study.setting(case, f"climate.{key}") for key in ("trend", "series"))
    return any(drives) or any("climate.mean" in change["set"] for change in changes)


def shifts(study: Study) -> dict[Case, Shift]:
    """Of the cases with a gradient along the rows, from the end of the burn-in."""
    found = {}
    for case in mapped(study):
        if not (slope := slope_of(study, case)):
            continue
        rows, cold = study.once(by_row, case), -np.sign(slope)
        first = int(np.searchsorted(rows.rounds, study.setting(case, "record.burn_in", 0), "right")) - 1
        rounds, ranges = rows.rounds[first:], None
        if reading.has_table(study, case, "ranges"):
            moves = np.full((_count(study, case), len(rounds)), np.nan)
            for place, own in _runs(study, case, "ranges", ["round", "id", "population", "mean_row"]):
                moves[place] = cold * range_shift(own, rounds)
            ranges = None if np.isnan(moves).all() else moves
        weather, centre = (values[:, first:] - values[:, [first]] for values in (rows.weather, rows.centre))
        found[case] = Shift(rounds, weather / abs(slope), cold * centre, ranges)
    return found


def area_curves(study: Study) -> dict[Case, pd.DataFrame]:
    """`aggregate` of the species in so many `patches` at the end, for the cases that have any left."""
    found = {}
    for case in mapped(study):
        intact = study.once(by_row, case).intact
        if not reading.has_table(study, case, "occupancy") or not intact.all():
            continue
        areas = np.unique(np.geomspace(1, intact.min(), _AREAS).round().astype(int))
        # A run that ends with no species has no row.
        curves = np.zeros((len(intact), len(areas)))
        for place, rows in _runs(study, case, "occupancy", ["patches", "species"]):
            held, species = rows[["patches", "species"]].to_numpy(int).T
            curves[place] = species_area(held, species, intact[place], areas)
        replicates, places = np.indices(curves.shape).reshape(2, -1)
        runs = pd.DataFrame({"replicate": replicates, "patches": areas[places], "species": curves.ravel()})
        if curves.any():
            found[case] = aggregate(runs, "species", "patches")
    return found
