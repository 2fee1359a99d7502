"""The food web, with a node for each diet and body size."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from evosim.ecosystem.report.measures import DIET_NAMES, DIETS, SIZES
from evosim.ecosystem.report.reading import ecosystem_study, mean_kills
from evosim.report.cases import Only, case_chart
from evosim.report.colours import CONTRAST, GREY
from evosim.report.parts import Picture
from evosim.report.pictures import picture
from evosim.report.reading import has_table, joined, pieces
from evosim.report.study import Sources, Study
from evosim.report.style import say_empty, styled, tick_text

#: Links with a smaller share of the kills of their prey's diet are left out: all 72 would hide each other.
WEAKEST_LINK = 0.03
_COLOURS = dict(zip(DIETS, ("#117733", CONTRAST[2]), strict=True))
#: Points across the largest node and the strongest link.
_NODE, _LINK = 22, 4.5
#: Anything finer would not show.
_SMALLEST_NODE, _THINNEST_LINK = 1.5, 0.3


def food_web_parts(study: Study) -> Iterator[Picture]:
    if {"kills", "sizes"} <= study.tables:
        caption = (
            "A disc's area is the mean population of a diet and size. An arrow goes from prey to hunter, in "
            "the prey's colour, and is as wide as its kills per round. Both are over all rounds, the burn-in "
            f"included{', and means over replicates' * (study.replicates > 1)}. Links with under "
            f"{WEAKEST_LINK:.0%} of the kills of their prey's diet are left out; see “Who eats whom”."
        )
        yield picture(study, plot_food_web, "The food web", caption)


def _links(study: Study) -> pd.DataFrame:
    """`mean_kills` with the mean populations at both ends of each link, in the cases that had any species."""
    keys = ["case", "diet", "body_size"]
    runs = joined(
        (
            piece.groupby([*keys, "replicate"], as_index=False)["population"].mean()
            for piece in pieces(study, "sizes", ["diet", "body_size", "population"])
        ),
        [*keys, "population"],
    )
    nodes = runs.groupby(keys, as_index=False)["population"].mean()
    nodes = nodes[nodes.groupby("case")["population"].transform("sum") > 0]
    prey = nodes.set_axis(["case", "prey_diet", "prey_size", "prey_population"], axis=1)
    hunters = nodes[nodes["diet"] == "carnivore"].drop(columns="diet")
    hunters = hunters.set_axis(["case", "hunter_size", "hunter_population"], axis=1)
    return study.once(mean_kills).merge(prey).merge(hunters)


@styled
def plot_food_web(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """Each diet and size as a disc with the area of its population, and arrows from prey to hunter."""
    study = ecosystem_study(results, only, "kills", "sizes")
    columns = min(len(study.cases), 2 if len(study.cases) in (2, 4) else 3)
    recorded = [
        c.number for c in study.cases if has_table(study, c, "kills") and has_table(study, c, "sizes")
    ]
    empty = {c.number: "No species" if c.number in recorded else "Not recorded" for c in study.cases}
    height = 2.9 if columns == 1 else 2.1
    chart = case_chart(study, _links(study), ax, "Body size", "", columns=columns, height=height, empty=empty)
    largest, strongest = (
        max(chart.frame[name], default=0) for name in ("prey_population", "kills_per_round")
    )
    for facet in chart.filled():
        _draw_web(facet.ax, facet.rows, largest, strongest)
    for facet in chart:
        facet.ax.set(xlim=(0.45, 6.55), ylim=(-0.2, 1.5))
        facet.ax.set_xticks(SIZES, [str(size) for size in SIZES])
        facet.ax.set_yticks([0, 1], DIET_NAMES.values())
        facet.ax.spines["left"].set_visible(False)
        facet.ax.tick_params(axis="y", length=0, gridOn=False)
    chart.key |= _key(largest, strongest)
    return chart.finish()


def _draw_web(ax: Axes, links: pd.DataFrame, largest: float, strongest: float) -> None:
    nodes = links.drop_duplicates(["prey_diet", "prey_size"])
    diets, sizes, populations = nodes["prey_diet"], nodes["prey_size"], nodes["prey_population"]
    widths = (_NODE * (populations / largest) ** 0.5).clip(_SMALLEST_NODE) * (populations > 0)
    across = dict(zip(zip(diets, sizes, strict=True), widths, strict=True))
    ax.scatter(sizes, list(map(DIETS.index, diets)), widths**2, [_COLOURS[d] for d in diets], linewidths=0)
    if not links["kills_per_round"].any():
        say_empty(ax, "No kills")
        return
    shares = links["kills_per_round"] / links.groupby("prey_diet")["kills_per_round"].transform("sum")
    shown = links[shares >= WEAKEST_LINK].sort_values("kills_per_round")
    # In a wide panel, a full arc would leave the top.
    bend = min(0.35, 0.55 * ax.bbox.height / ax.bbox.width)
    for link in shown.to_dict("records"):
        diet, prey, hunter = link["prey_diet"], link["prey_size"], link["hunter_size"]
        width = max(_THINNEST_LINK, _LINK * link["kills_per_round"] / strongest)
        gap = across["carnivore", hunter] / 2 + 2
        look: dict[str, Any] = {"color": _COLOURS[diet], "alpha": 0.55, "zorder": 0.9}
        if (diet, prey) == ("carnivore", hunter):
            ax.plot(
                hunter, 1, "o", markersize=2 * gap + width, fillstyle="none", markeredgewidth=width, **look
            )
            continue
        arrow = FancyArrowPatch(
            (prey, DIETS.index(diet)),
            (hunter, 1),
            arrowstyle=f"simple,tail_width={width},head_width={1.5 * width + 2.5},head_length={width + 3.5}",
            connectionstyle=f"arc3,rad={-bend * (diet == 'carnivore')}",
            shrinkA=0,
            shrinkB=gap,
            linewidth=0,
            **look,
        )
        # Not `add_patch`, which works out the curve only to widen limits that are set anyway.
        ax.add_artist(arrow).set_in_layout(False)


def _key(largest: float, strongest: float) -> dict[str, Artist]:
    key: dict[str, Artist] = {}
    disc: dict[str, Any] = {"linestyle": "", "marker": "o"}
    if largest:
        amount = _round_below(largest / 4)
        size = _NODE * math.sqrt(amount / largest)
        key[f"Population of {tick_text(amount)}"] = Line2D([], [], color=GREY, ms=size, mew=0, **disc)
    if strongest:
        amount = _round_below(strongest)
        line = Line2D([], [], color=GREY, linewidth=_LINK * amount / strongest, solid_capstyle="butt")
        ring = Line2D([], [], color=_COLOURS["carnivore"], markersize=8, fillstyle="none", **disc)
        key |= {f"{tick_text(amount)} killed per round": line, "Eats carnivores of its size": ring}
    return key


def _round_below(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(value))
    return max((step * power for step in (2, 5) if step * power <= value), default=power)
