"""A landscape seen from above: as it was laid out, at a few rounds, in motion, and at the end."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.config.errors import ConfigError
from evosim.ecology.terrains import terrain_of
from evosim.ecosystem.report import patches
from evosim.ecosystem.report.measures import CLIMATE
from evosim.ecosystem.report.reading import landscape_study
from evosim.environment.landscape import Terrain
from evosim.report.animation import Animation
from evosim.report.cases import Only, by_case, labelled
from evosim.report.charts import By, Chart, picked
from evosim.report.colours import SEQUENTIAL
from evosim.report.maps import Layer, animated_maps, draw_maps, explain, map_chart
from evosim.report.study import Case, Sources, Study, spread
from evosim.report.style import Panel, styled

MAPPED = {
    "species": "Species in a patch",
    "population": "Population of a patch",
    "carnivore_population": "Carnivores in a patch",
    "mean_body_size": "Mean body size (size class)",
    "climate": CLIMATE,
}
TERRAIN = {"climate_shift": "Added to the climate", "habitat": "Habitat (× the watering hole)"}
_ROUNDS_SHOWN, _FEWEST_FRAMES, _MOST_FRAMES, _MOST_CELLS = 4, 5, 51, 4_000_000


@styled
def plot_maps(
    results: Sources,
    ax: Axes | None = None,
    *,
    only: Only = None,
    column: str = "species",
    at: int | Iterable[int] | None = None,
) -> Axes:
    """Maps of the first replicate at a few rounds.

    column: `species`, `population`, `carnivore_population`, `mean_body_size` or `climate`.
    at: A round or a list of them, for the nearest that were recorded. By default, four.
    """
    study = _chosen(results, only, column, MAPPED, "patches")
    rounds = {case: _rounds_shown(study, case, at) for case in study.cases}
    frame = pd.concat(patches.maps_of(study, case, column, own) for case, own in rounds.items())
    names = by_case(study).looks
    titles = {
        (c.number, n): f"{names[c.number].name}\nRound {n:,}".strip() for c in rounds for n in rounds[c]
    }
    each = max(map(len, rounds.values()))
    layer = _shared_layer(study, column, [] if at is None else [frame[column]])
    return map_chart(labelled(study, frame), ax, By(("case", "round"), titles), layer, min(4, each))


def animate_maps(results: Sources, *, only: Only = None, column: str = "species") -> Animation:
    """Maps of the first replicate in motion. A notebook plays them, and `.save("map.gif")` keeps them.

    `results`, `only` and `column` are as for `plot_maps`.
    """
    study = _chosen(results, only, column, MAPPED, "patches")
    longest = max((study.once(patches.surveyed, case) for case in study.cases), key=lambda own: own[-1])
    cells = sum(terrain_of(study, case.number).habitat.size for case in study.cases)
    rounds = longest[spread([len(longest)], np.clip(_MOST_CELLS // cells, _FEWEST_FRAMES, _MOST_FRAMES))]
    frame = pd.concat(patches.maps_of(study, case, column, rounds) for case in study.cases)
    return animated_maps(frame, by_case(study), _shared_layer(study, column))


@styled
def plot_species_left(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The species in each patch in the last round, averaged over the replicates in which it is intact."""
    study = landscape_study(results, only, "patches")
    frame = pd.concat(patches.species_left(study, case) for case in study.cases)
    layer = _layer("species", MAPPED["species"], frame["species"])
    return map_chart(labelled(study, frame), ax, by_case(study), layer)


@styled
def plot_terrain(
    results: Sources, ax: Axes | None = None, *, only: Only = None, column: str = "climate_shift"
) -> Axes:
    """The map that the runs were given.

    column: `climate_shift`, which a patch adds to the climate, or `habitat`.
    """
    study = _chosen(results, only, column, TERRAIN)
    frame = pd.concat(
        patches.cells_of(terrain_of(study, c.number)).assign(case=c.number) for c in study.cases
    )
    frame = frame[["case", "row", "column", "patch", column]]
    layer = _layer(column, TERRAIN[column], frame[column])
    return map_chart(labelled(study, frame), ax, by_case(study), layer)


def draw_terrains(figure: Any, terrains: Sequence[tuple[str, Terrain]]) -> None:
    """A row for each named map: what it adds to the climate, and its habitat."""
    grid = figure.subplots(len(terrains), 2, squeeze=False, subplot_kw={"axes_class": Panel})
    frame = pd.concat(patches.cells_of(one).assign(map=n) for n, (_, one) in enumerate(terrains))
    names = By("map", {n: name for n, (name, _) in enumerate(terrains)})
    for side, (column, label) in zip(grid.T, TERRAIN.items(), strict=True):
        chart = Chart(frame, panels=names, x="Column", y="Row", columns=2, grid=list(side))
        layer = _layer(column, label, frame[column])
        explain(chart, draw_maps(chart, layer)[0][0], layer)


def _chosen(results: Sources, only: Only, column: str, allowed: Iterable[str], *tables: str) -> Study:
    picked("column", column, allowed)
    return landscape_study(results, only, *tables)


def _rounds_shown(study: Study, case: Case, at: int | Iterable[int] | None) -> np.ndarray:
    rounds = study.once(patches.surveyed, case)
    if at is None:
        # Not round 0, in which every patch has the same number of founders.
        first = study.setting(case, "record.burn_in", 0) or rounds[-1] / _ROUNDS_SHOWN
        wanted = np.linspace(first, rounds[-1], _ROUNDS_SHOWN)
    else:
        wanted = np.array(list(at) if isinstance(at, Iterable) else [at])
        if not wanted.size or wanted.dtype.kind not in "iuf" or not (wanted >= 0).all():
            raise ConfigError(f"at: {at!r} should be a round, or a list of rounds")
        if wanted.max() > rounds[-1]:
            raise ConfigError(f"at: round {wanted.max()} is after the run ends. Allowed: 0 to {rounds[-1]}")
    return np.unique(rounds[np.abs(rounds[:, None] - wanted).argmin(axis=0)])


def _shared_layer(study: Study, column: str, also: Sequence[pd.Series] = ()) -> Layer:
    """One scale for stills and animation. The founders, often far more than a patch can hold, are off it."""
    values = list(also)
    for case in study.cases:
        rows = patches.first_run(study, case, [column])
        values.append(rows[column][rows["round"] >= _rounds_shown(study, case, None)[0]])
    return _layer(column, MAPPED[column], np.concatenate(values))


def _layer(column: str, label: str, values: Any) -> Layer:
    top = float(np.nanmax(np.abs(np.asarray(values, float)), initial=0)) or 1.0
    if column.startswith("climate"):
        return Layer(column, label, -top, top, "coolwarm")
    return Layer(column, label, 0, top, "summer_r" if column == "habitat" else SEQUENTIAL)
