"""A landscape's stored tables, boiled down a run at a time to what its figures need."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evosim.analysis.intervals import aggregate
from evosim.ecology.terrains import terrain_of, with_landscape
from evosim.ecosystem.analysis.space import range_shift, slope_by_row, species_area
from evosim.environment.landscape import Terrain
from evosim.report import reading
from evosim.report.maps import EMPTY, INTACT, LOST, NO_PATCH, STATES
from evosim.report.plans import changes_in
from evosim.report.study import Case, Study

_AREAS = 30


@dataclass(frozen=True)
class Survey:
    """What one pass over a case's `patches` gives."""

    rounds: np.ndarray
    #: `species` and `climate` by `round` and `row`: means over the intact patches, and then over the runs.
    by_row: pd.DataFrame
    #: [run, round]: the row at the population's centre, and the climate before the map adds to it.
    centre: np.ndarray
    weather: np.ndarray
    #: Each run's intact patches at the end, and those of them that have a species.
    intact: np.ndarray
    inhabited: np.ndarray
    #: [row, column]: the mean species at the end, over the runs in which the patch is intact.
    species_left: np.ndarray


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


def cells_of(terrain: Terrain, population: np.ndarray | None = None) -> pd.DataFrame:
    """The map's cells, row by row. A patch is empty where the `population` is 0, and lost where it is NaN."""
    row, column = np.indices(terrain.habitat.shape, np.int32).reshape(2, -1)
    habitat = terrain.habitat.ravel()
    living = np.ones(len(row)) if population is None else population.ravel()
    patch = np.select([np.isnan(habitat), np.isnan(living), living == 0], [NO_PATCH, LOST, EMPTY], INTACT)
    cells = pd.DataFrame({"row": row, "column": column, "patch": pd.Categorical(patch, STATES)})
    return cells.assign(climate_shift=terrain.shift.ravel(), habitat=habitat) if population is None else cells


def maps_of(study: Study, case: Case, column: str, rounds: np.ndarray) -> pd.DataFrame:
    """The first replicate's cells in these rounds, each as it was when last `surveyed`."""
    terrain, known = terrain_of(study, case.number), study.once(surveyed, case)
    stored = first_run(study, case, list(dict.fromkeys(["row", "column", "population", column])))
    replicate, maps = study.summary.set_index("run")["replicate"][case.runs[0]], []
    for wanted, seen in zip(rounds, known[np.searchsorted(known, rounds, "right") - 1], strict=True):
        rows, grids = stored[stored["round"] == seen], np.full((2, *terrain.habitat.shape), np.nan)
        grids[:, rows["row"], rows["column"]] = rows[["population", column]].to_numpy(float).T
        # An empty patch still has a climate to show.
        cells = cells_of(terrain, grids[0] + (column == "climate")).assign(**{column: grids[1].ravel()})
        maps.append(pd.DataFrame({"case": case.number, "replicate": replicate, "round": wanted, **cells}))
    return pd.concat(maps)


def species_left(study: Study, case: Case) -> pd.DataFrame:
    left = study.once(survey, case).species_left
    return cells_of(terrain_of(study, case.number), left).assign(case=case.number, species=left.ravel())


def survey(study: Study, case: Case) -> Survey:
    rounds, shift = study.once(surveyed, case), terrain_of(study, case.number).shift
    shape, count = (len(rounds), len(shift)), _count(study, case)
    means, seen, left = np.zeros((2, *shape)), np.zeros(shape), np.zeros((2, *shift.shape))
    centre, weather = np.full((2, count, len(rounds)), np.nan)
    intact, inhabited = np.zeros((2, count), int)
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
            last = rows[rows["round"] == rounds[-1]]
            intact[place], inhabited[place] = len(last), np.count_nonzero(last["species"])
            left[:, last["row"], last["column"]] += [last["species"], np.ones(len(last))]
        index = pd.MultiIndex.from_product([[case.number], rounds, range(len(shift))])
        by_row = pd.DataFrame((means / seen).reshape(2, -1).T, index, ["species", "climate"])
        by_row = by_row.reset_index(names=["case", "round", "row"])
        return Survey(rounds, by_row, centre, weather, intact, inhabited, left[0] / left[1])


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
        rows, cold = study.once(survey, case), -np.sign(slope)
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


def area_curves(study: Study) -> pd.DataFrame:
    """`aggregate` of the species in so many `patches` at the end, for each `case` that has any left."""
    found = []
    for case in mapped(study):
        intact = study.once(survey, case).intact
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
            found.append(aggregate(runs, "species", "patches").assign(case=case.number))
    return reading.joined(found, ["case", "patches", "mean"])
