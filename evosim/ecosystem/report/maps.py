"""A landscape seen from above: at a few rounds, as an animation, and before it is run."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.image import AxesImage
from matplotlib.patches import Patch

from evosim.config.errors import ConfigError, unknown
from evosim.ecosystem.landscape_settings import Terrain
from evosim.ecosystem.report import patches
from evosim.ecosystem.report.drawing import Key, Only, landscape_study, share_labels, title_of
from evosim.ecosystem.report.measures import CLIMATE
from evosim.report.animation import Animation, filmed
from evosim.report.colours import GREY, SEQUENTIAL
from evosim.report.study import Case, Sources, Study, spread
from evosim.report.style import WIDTH, Panel, add_key, colour_bar, off_screen, plain_ticks, sheet, styled
from evosim.report.words import wrapped

MAPPED = {
    "species": "Species in a patch",
    "population": "Population of a patch",
    "carnivore_population": "Carnivores in a patch",
    "mean_body_size": "Mean body size (size class)",
    "climate": CLIMATE,
}
MOST_FRAMES = 51
_ROUNDS_SHOWN = 4
_LOST_COLOUR, _DIVERGING = "#BBBBBB", "coolwarm"
#: A map longer than this many times its width is stretched across.
_LONGEST = 4


@styled
def plot_maps(
    results: Sources,
    ax: Axes | None = None,
    *,
    only: Only = None,
    column: str = "species",
    at: int | Iterable[int] | None = None,
) -> Axes:
    """A column of `patches` in the first replicate, at four rounds or at the recorded ones nearest `at`."""
    study, cases = _chosen(results, only, column)
    rounds = {case: _rounds_shown(study, case, at) for case in (cases if ax is None else cases[:1])}
    maps = {case: patches.maps_of(study, case, column, own) for case, own in rounds.items()}
    look, each = _look(column, maps.values()), max(map(len, rounds.values()))
    tallness = max(_tallness(own[0]) for own in maps.values())
    blocks = min(len(maps), max(1, (8 if tallness > 1.5 else 4) // each))
    grid = [ax] if ax is not None else _grid(len(maps) * each, min(8, blocks * each), tallness)
    drawn = []
    for index, (case, own) in enumerate(maps.items()):
        name = title_of(study, case, blocks + (each < 3))
        for place, panel in enumerate(grid[index * each : (index + 1) * each]):
            if place >= len(own):
                panel.set_axis_off()
                continue
            drawn.append(_draw(panel, own[place], look))
            _title(panel, "" if place else name, f"Round {rounds[case][place]:,}")
            panel.tick_params(labelleft=place == 0)
    _finish(drawn, MAPPED[column], maps.values(), own_figure=ax is None)
    return grid[0]


def animate_maps(results: Sources, *, only: Only = None, column: str = "species") -> Animation:
    """A column of `patches` in the first replicate, as a GIF. A notebook plays it; `.save(path)` keeps it."""
    study, cases = _chosen(results, only, column)
    surveys = [study.once(patches.surveyed, case) for case in cases]
    longest = max(surveys, key=lambda own: own[-1])
    rounds = longest[spread([len(longest)], MOST_FRAMES)]
    # A run that ends sooner, or is recorded less often, shows its latest map.
    maps = [
        patches.maps_of(study, case, column, own[np.searchsorted(own, rounds, "right") - 1])
        for case, own in zip(cases, surveys, strict=True)
    ]
    # The founders of round 0 are often far more than a patch can hold.
    look = _look(column, [own[min(1, len(own) - 1) :] for own in maps])
    columns = math.ceil(len(cases) / math.ceil(len(cases) / 4))
    with off_screen():
        grid = _grid(len(cases), columns, max(_tallness(own[0]) for own in maps), tallest=3.2)
        images = [_draw(panel, own[0], look) for panel, own in zip(grid, maps, strict=True)]
        for panel, case in zip(grid, cases, strict=True):
            panel.set_title(title_of(study, case, columns + 1), loc="center")
        _finish(images, MAPPED[column], maps, own_figure=True, key_at="outside lower right")
        clock = grid[0].figure.suptitle("Round 0")

        def show(frame: int) -> None:
            clock.set_text(f"Round {rounds[frame]:,}")
            for image, own in zip(images, maps, strict=True):
                image.set_data(_cells(own[frame], look))

        return filmed(grid[0].figure, [clock, *images], show, len(rounds))


def draw_terrains(figure: Any, terrains: Sequence[tuple[str, Terrain]]) -> None:
    """A row for each named map: what it adds to the climate, and its habitat."""
    grid = figure.subplots(len(terrains), 2, squeeze=False, subplot_kw={"axes_class": Panel})
    shifts, habitats = [one.shift for _, one in terrains], [one.habitat for _, one in terrains]
    sides = (
        (shifts, _look("climate", shifts), "Added to the climate"),
        (habitats, _look("habitat", habitats) | {"cmap": "summer_r"}, "Habitat (× the watering hole)"),
    )
    for side, (maps, look, label) in zip(grid.T, sides, strict=True):
        for panel, cells, (name, _) in zip(side, maps, terrains, strict=True):
            colour_bar(panel, _draw(panel, cells, look), label)
            panel.set(xlabel="Column", ylabel="Row")
            panel.set_title(wrapped(name, 30), loc="center")


def _chosen(results: Sources, only: Only, column: str) -> tuple[Study, list[Case]]:
    study = landscape_study(results, only, "patches")
    if column not in MAPPED:
        raise ConfigError(unknown("column", column, MAPPED))
    return study, patches.mapped(study)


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


def _tallness(cells: np.ndarray) -> float:
    return float(np.clip(cells.shape[0] / cells.shape[1], 1 / _LONGEST, _LONGEST))


def _grid(count: int, columns: int, tallness: float, tallest: float = 2.4) -> list[Any]:
    """Panels that their maps fill."""
    rows = math.ceil(count / columns)
    width = min((WIDTH - 1.4) / columns - 0.15, tallest / tallness)
    figure = sheet(rows * (width * tallness + 0.7) + 0.3)
    return [figure.add_subplot(rows, columns, index + 1, axes_class=Panel) for index in range(count)]


def _look(column: str, maps: Iterable[np.ndarray]) -> dict[str, Any]:
    """One scale for all the maps."""
    top = max(float(np.abs(own[np.isfinite(own)]).max(initial=0)) for own in maps) or 1.0
    low, colours = (-top, _DIVERGING) if column == "climate" else (0.0, SEQUENTIAL)
    return {"cmap": colormaps[colours].with_extremes(under=_LOST_COLOUR), "norm": Normalize(low, top)}


def _cells(values: np.ndarray, look: dict[str, Any]) -> np.ndarray:
    """Lost patches go below the scale, where they get a colour of their own."""
    low, high = look["norm"].vmin, look["norm"].vmax
    return np.where(values == patches.LOST, low - high, values.clip(low, high))


def _draw(ax: Axes, values: np.ndarray, look: dict[str, Any]) -> AxesImage:
    aspect = _tallness(values) * values.shape[1] / values.shape[0]
    image = ax.imshow(_cells(values, look), origin="upper", interpolation="nearest", aspect=aspect, **look)
    for axis, size in zip((ax.yaxis, ax.xaxis), values.shape, strict=True):
        plain_ticks(axis)
        axis.set_ticks(sorted({0, size - 1}))
    ax.spines[:].set(visible=True, color=GREY, linewidth=0.4)
    return image


def _title(ax: Axes, name: str, when: str) -> None:
    """The name runs on over the next panels, so only a blank as tall as it takes room."""
    ax.set_title(when, size=7, weight="normal")
    blank = "\n".join(" " for _ in name.splitlines())
    for text, in_layout in ((name, False), (blank, True)) if name else ():
        ax.annotate(
            text,
            (0, 1),
            (0, 14),
            "axes fraction",
            "offset points",
            weight="bold",
            va="bottom",
            in_layout=in_layout,
        )


def _finish(
    images: Sequence[AxesImage], label: str, maps: Iterable[np.ndarray], own_figure: bool, key_at: str = ""
) -> None:
    grid: list[Any] = [image.axes for image in images]
    grid[0].set(xlabel="Column", ylabel="Row")
    share_labels(grid, "Column", "Row")
    colour_bar(grid, images[0], label, ticks=7)
    for panel in grid if own_figure else ():
        panel.set_anchor("N")
    if any((own == patches.LOST).any() for own in maps):
        handle, name = Patch(color=_LOST_COLOUR), "Lost patch"
        if key_at:
            grid[0].figure.legend([handle], [name], loc=key_at)
        else:
            key: Key = [(handle, name)]
            add_key(grid[0], key, own_figure)
