"""A landscape seen from above: as it was laid out, at a few rounds, in motion, and at the end."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.config.errors import ConfigError
from evosim.ecology.report.drawing import calendar_of, plot_of
from evosim.ecology.report.measures import column_label
from evosim.ecology.report.reading import first_run, recorded_rounds, replicates_read, runs_of
from evosim.environment.landscape import Terrain
from evosim.report.cases import by_case, labelled
from evosim.report.charts import By, Chart, picked
from evosim.report.colours import SEQUENTIAL
from evosim.report.maps import STATES, Animation, Layer, animated_maps, draw_maps, explain, map_chart
from evosim.report.study import Case, Study, spread
from evosim.report.style import Panel
from evosim.report.words import Measure

TERRAIN = {"climate_shift": "Added to the climate", "habitat": "Habitat (× the usual size)"}
_OF_A_PATCH = {
    "species": "Species in a patch",
    "population": "Population of a patch",
    "carnivore_population": "Carnivores in a patch",
}
#: An empty patch still has these to show.
_WEATHER = ("climate", "temperature")
_ROUNDS_SHOWN, _FEWEST_FRAMES, _MOST_FRAMES, _MOST_CELLS = 4, 5, 51, 4_000_000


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
    #: The same in the last survey of the burn-in.
    species_before: np.ndarray


def survey(study: Study, case: Case) -> Survey:
    rounds, shift = study.once(recorded_rounds, case, "patches"), case.settings.terrain.shift
    shape, count = (len(rounds), len(shift)), min(len(case.runs), replicates_read(study))
    means, seen, left = np.zeros((2, *shape)), np.zeros(shape), np.zeros((2, 2, *shift.shape))
    centre, weather = np.full((2, count, len(rounds)), np.nan)
    intact, inhabited = np.zeros((2, count), int)
    columns = ["round", "row", "column", "species", "climate", "population"]
    start = _compared_rounds(study, case)[0]
    with np.errstate(invalid="ignore"):
        for place, rows in enumerate(runs_of(study, case, "patches", columns)):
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
            for sums, then in zip(left, (last, rows[rows["round"] == start]), strict=True):
                sums[:, then["row"], then["column"]] += [then["species"], np.ones(len(then))]
        index = pd.MultiIndex.from_product([[case.number], rounds, range(len(shift))])
        by_row = pd.DataFrame((means / seen).reshape(2, -1).T, index, ["species", "climate"])
        by_row = by_row.reset_index(names=["case", "round", "row"])
        return Survey(rounds, by_row, centre, weather, intact, inhabited, *(left[:, 0] / left[:, 1]))


def _compared_rounds(study: Study, case: Case) -> tuple[int, int]:
    """The last survey of the burn-in, and the last of all."""
    rounds = study.once(recorded_rounds, case, "patches")
    return rounds[rounds <= case.settings.record.burn_in][-1], rounds[-1]


def cells_of(terrain: Terrain, population: np.ndarray | None = None) -> pd.DataFrame:
    """The map's cells, row by row. A patch is empty where the `population` is 0, and lost where it is NaN."""
    row, column = np.indices(terrain.habitat.shape, np.int32).reshape(2, -1)
    habitat = terrain.habitat.ravel()
    living = np.ones(len(row)) if population is None else population.ravel()
    patch = np.select([np.isnan(habitat), np.isnan(living), living == 0], ["none", "lost", "empty"], "intact")
    cells = pd.DataFrame({"row": row, "column": column, "patch": pd.Categorical(patch, STATES)})
    if place := terrain.placement:
        cells = cells.assign(
            **{name: at[cell] for (name, at), cell in zip(place.centres.items(), (row, column), strict=True)}
        )
    return cells.assign(climate_shift=terrain.shift.ravel(), habitat=habitat) if population is None else cells


def _maps_of(study: Study, case: Case, column: str, rounds: np.ndarray) -> pd.DataFrame:
    """The first replicate's cells in these rounds, each as it was when last surveyed."""
    terrain, known = case.settings.terrain, study.once(recorded_rounds, case, "patches")
    stored = first_run(study, case, "patches", list({"round", "row", "column", "population", column}))
    replicate, maps = study.summary.set_index("run")["replicate"][case.runs[0]], []
    for wanted, seen in zip(rounds, known[np.searchsorted(known, rounds, "right") - 1], strict=True):
        rows, grids = stored[stored["round"] == seen], np.full((2, *terrain.habitat.shape), np.nan)
        grids[:, rows["row"], rows["column"]] = rows[["population", column]].to_numpy(float).T
        cells = cells_of(terrain, grids[0] + (column in _WEATHER)).assign(**{column: grids[1].ravel()})
        maps.append(pd.DataFrame({"case": case.number, "replicate": replicate, "round": wanted, **cells}))
    return pd.concat(maps)


@plot_of("patches", landscape=True)
def plot_maps(
    study: Study, ax: Axes | None = None, *, column: str = "species", at: int | Iterable[int] | None = None
) -> Axes:
    """Maps of the first replicate at a few rounds.

    column: one of the `patches` table's, such as `species`, `population` or `climate`.
    at: a round or a list of them, for the nearest that were recorded. By default, four.
    """
    rounds = {case: _rounds_shown(study, case, at) for case in study.cases}
    layer, names = _shared_layer(study, column, rounds), by_case(study).looks
    frame = pd.concat(_maps_of(study, case, column, own) for case, own in rounds.items())
    titles = {
        (c.number, n): f"{names[c.number].name}\n{_moment(c, n)}".strip() for c in rounds for n in rounds[c]
    }
    each = max(map(len, rounds.values()))
    frame, panels = labelled(study, frame), By(("case", "round"), titles)
    return map_chart(frame, ax, panels, layer.placed(frame), min(4, each))


@plot_of("patches", landscape=True)
def animate_maps(study: Study, *, column: str = "species") -> Animation:
    """Maps of the first replicate in motion. A notebook plays them, and `.save("map.gif")` keeps them.

    column: as for `plot_maps`.
    """
    layer = _shared_layer(study, column, {})
    longest = max((study.once(recorded_rounds, case, "patches") for case in study.cases), key=max)
    cells = sum(case.settings.terrain.habitat.size for case in study.cases)
    rounds = longest[spread([len(longest)], np.clip(_MOST_CELLS // cells, _FEWEST_FRAMES, _MOST_FRAMES))]
    frame = pd.concat(_maps_of(study, case, column, rounds) for case in study.cases)
    labels = [_moment(study.cases[0], n) if calendar_of(study) else f"Round {n:,}" for n in rounds]
    return animated_maps(frame, by_case(study), layer.placed(frame), labels=labels)


@plot_of("patches", landscape=True)
def plot_species_left(study: Study, ax: Axes | None = None, *, change: bool = False) -> Axes:
    """The species in each patch in the last round, averaged over the replicates in which it is intact.

    change: show how many more or fewer that is than in the burn-in's last survey, or else in round 0.
    """
    left = {case: study.once(survey, case).species_left for case in study.cases}
    frame = pd.concat(
        cells_of(case.settings.terrain, own).assign(case=case.number, species=own.ravel())
        for case, own in left.items()
    )
    layer = _layer("species", _OF_A_PATCH["species"], frame["species"])
    if change:
        frame["change"] = frame["species"] - np.concatenate(
            [study.once(survey, c).species_before.ravel() for c in left]
        )
        top = _layer("change", "", frame["change"]).high
        spans = {" to ".join(_moment(c, n).lower() for n in _compared_rounds(study, c)) for c in left}
        when = f",\n{spans.pop()}" if len(spans) == 1 else ""
        layer = Layer("change", f"Species gained or lost in a patch{when}", -top, top, "BrBG")
    return map_chart(labelled(study, frame), ax, by_case(study), layer.placed(frame))


@plot_of(landscape=True)
def plot_terrain(study: Study, ax: Axes | None = None, *, column: str = "climate_shift") -> Axes:
    """The map that the runs were given. If all cases have the same, it is drawn once.

    column: `climate_shift`, which a patch adds to the climate, or `habitat`.
    """
    others = TERRAIN.keys() - picked("column", column, TERRAIN)
    maps = {case.number: cells_of(case.settings.terrain).drop(columns=list(others)) for case in study.cases}
    first, panels = maps[study.cases[0].number], by_case(study)
    if len(maps) > 1 and all(map(first.equals, maps.values())):
        panels = By("case", {study.cases[0].number: "All cases"})
    frame = pd.concat(maps[case].assign(case=case) for case in panels.looks)
    unit = study.cases[0].settings.TABLES["patches"].columns["climate"].unit * (column != "habitat")
    layer = _layer(column, Measure(column, TERRAIN[column], unit).label, frame[column]).placed(frame)
    return map_chart(labelled(study, frame), ax, panels, layer)


def draw_terrains(figure: Any, terrains: Sequence[tuple[str, Terrain]]) -> None:
    """A row for each named map: what it adds to the climate, and its habitat."""
    grid = figure.subplots(len(terrains), 2, squeeze=False, subplot_kw={"axes_class": Panel})
    frame = pd.concat(cells_of(one).assign(map=n) for n, (_, one) in enumerate(terrains))
    names = By("map", {n: name for n, (name, _) in enumerate(terrains)})
    for side, (column, label) in zip(grid.T, TERRAIN.items(), strict=True):
        layer = _layer(column, label, frame[column]).placed(frame)
        x, y = layer.x.capitalize(), layer.y.capitalize()
        chart = Chart(frame, panels=names, x=x, y=y, columns=2, grid=list(side))
        explain(chart, draw_maps(chart, layer)[0][0], layer)


def _moment(case: Case, number: int) -> str:
    year = case.settings.calendar_years(min(number, case.settings.rounds))
    return f"Round {number:,}" if year is None else f"Year {year:.6g}"


def _rounds_shown(study: Study, case: Case, at: int | Iterable[int] | None) -> np.ndarray:
    rounds = study.once(recorded_rounds, case, "patches")
    if at is None:
        # Not round 0, in which every patch has the same number of founders.
        first = case.settings.record.burn_in or rounds[-1] / _ROUNDS_SHOWN
        wanted = np.linspace(first, rounds[-1], _ROUNDS_SHOWN)
    else:
        wanted = np.array(list(at) if isinstance(at, Iterable) else [at])
        if not wanted.size or wanted.dtype.kind not in "iuf" or not (wanted >= 0).all():
            raise ConfigError(f"at: {at!r} should be a round, or a list of rounds")
        if wanted.max() > rounds[-1]:
            raise ConfigError(f"at: round {wanted.max()} is after the run ends. Allowed: 0 to {rounds[-1]}")
    return np.unique(rounds[np.abs(rounds[:, None] - wanted).argmin(axis=0)])


def _shared_layer(study: Study, column: str, also: Mapping[Case, np.ndarray]) -> Layer:
    """One scale for stills and animation. The founders, often far more than a patch can hold, are off it."""
    settings, values = study.cases[0].settings, []
    mapped = [name for name in settings.TABLES["patches"].columns if name not in ("round", "row", "column")]
    picked("column", column, mapped)
    for case in study.cases:
        rows = first_run(study, case, "patches", ["round", column])
        first = _rounds_shown(study, case, None)[0]
        values.append(rows[column][(rows["round"] >= first) | rows["round"].isin(also.get(case, ()))])
    label = _OF_A_PATCH.get(column) or column_label(settings, column, "patches")
    return _layer(column, label, np.concatenate(values))


def _layer(column: str, label: str, values: Any) -> Layer:
    top = float(np.nanmax(np.abs(np.asarray(values, float)), initial=0)) or 1.0
    # A map of real temperatures may lie wholly on one side of 0.
    one_sided = column == "climate_shift" and np.nanmin(values) * np.nanmax(values) > 0
    if len(values) and (column == "temperature" or (one_sided and np.nanmin(values) < np.nanmax(values))):
        return Layer(column, label, np.nanmin(values), np.nanmax(values), "coolwarm")
    if column.startswith("climate"):
        return Layer(column, label, -top, top, "coolwarm")
    return Layer(column, label, 0, top, "summer_r" if column == "habitat" else SEQUENTIAL)
