"""The food web, with a node for each diet and body size."""

from __future__ import annotations

import math
from typing import Any

import pandas as pd
import pyarrow as pa
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from evosim.ecosystem.report import reading
from evosim.ecosystem.report.drawing import Key, Only, ecosystem_study, panels_for, share_labels, title_of
from evosim.ecosystem.report.measures import DIETS, SIZES
from evosim.report.colours import CONTRAST, GREY
from evosim.report.study import Sources, Study
from evosim.report.style import add_key, say_empty, styled, tick_text

#: Links with a smaller share of the kills of their prey's diet are left out: all 72 would hide each other.
WEAKEST_LINK = 0.03
_COLOURS = dict(zip(DIETS, ("#117733", CONTRAST[2]), strict=True))
#: Points across the largest node and the strongest link.
_NODE, _LINK = 22, 4.5
#: Anything finer would not show.
_SMALLEST_NODE, _THINNEST_LINK = 1.5, 0.3


def food_webs(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By case, over all rounds and replicates: the nodes' `population`, and the links' `kills` a round."""
    nodes, links = ["diet", "body_size"], ["hunter_size", "prey_diet", "prey_size"]
    runs = reading.joined(
        piece.groupby(["case", "replicate", *nodes], as_index=False)["population"].mean()
        for piece in reading.pieces(study, "sizes", [*nodes, "population"])
    )
    kills = study.once(reading.kills)
    if runs.empty or kills.empty:
        return pd.DataFrame(columns=["case"]), pd.DataFrame(columns=["case"])
    rates = kills.groupby(["case", *links], as_index=False)["kills"].mean()
    rates["kills"] /= rates["case"].map({case.number: study.setting(case, "rounds") for case in study.cases})
    return runs.groupby(["case", *nodes], as_index=False)["population"].mean(), rates


def web_numbers(study: Study) -> pa.Table:
    """A row for each link, with the populations at its ends."""
    nodes, links = study.once(food_webs)
    for end, keys in (("prey", {"diet": "prey_diet"}), ("hunter", {})) if len(links) else ():
        own = nodes if keys else nodes[nodes["diet"] == "carnivore"].drop(columns="diet")
        links = links.merge(
            own.rename(columns=keys | {"body_size": f"{end}_size", "population": f"{end}_population"})
        )
    links = links.assign(case=[study.case(number).label for number in links["case"]])
    return pa.table(links.rename(columns={"kills": "kills_per_round"}).to_dict("list"))


@styled
def plot_food_web(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """Each diet and size as a disc with the area of its population, and arrows from prey to hunter."""
    study = ecosystem_study(results, only, "kills", "sizes")
    nodes, links = study.once(food_webs)
    columns = min(len(study.cases), 2 if len(study.cases) in (2, 4) else 3)
    grid = panels_for(study.cases, ax, columns, 2.9 if columns == 1 else 2.1, sharex=True, sharey=True)
    largest = nodes["population"].max() if len(nodes) else 0
    strongest = links["kills"].max() if len(links) else 0
    for panel, case in grid:
        own, kills = nodes[nodes["case"] == case.number], links[links["case"] == case.number]
        if own.empty or kills.empty:
            say_empty(panel, "Not recorded")
        elif not own["population"].any():
            say_empty(panel, "No species")
        else:
            _draw_web(panel, own, kills, largest, strongest)
        panel.set(xlim=(0.45, 6.55), ylim=(-0.2, 1.5), title=title_of(study, case, columns))
        panel.set_xticks(SIZES, [str(size) for size in SIZES])
        panel.set_yticks([0, 1], [f"{diet.capitalize()}s" for diet in DIETS])
        panel.set_xlabel("Body size")
        panel.spines["left"].set_visible(False)
        panel.tick_params(axis="y", length=0)
    share_labels([panel for panel, _ in grid], "Body size", "")
    add_key(grid[0][0], _key(largest, strongest), own_figure=ax is None)
    return grid[0][0]


def _draw_web(ax: Axes, nodes: pd.DataFrame, links: pd.DataFrame, largest: float, strongest: float) -> None:
    widths = (_NODE * (nodes["population"] / largest) ** 0.5).clip(_SMALLEST_NODE) * (nodes["population"] > 0)
    across = dict(zip(zip(nodes["diet"], nodes["body_size"], strict=True), widths, strict=True))
    colours = [_COLOURS[diet] for diet in nodes["diet"]]
    ax.scatter(nodes["body_size"], list(map(DIETS.index, nodes["diet"])), widths**2, colours, linewidths=0)
    if not links["kills"].any():
        say_empty(ax, "No kills")
        return
    shares = links["kills"] / links.groupby("prey_diet")["kills"].transform("sum")
    shown = links[shares >= WEAKEST_LINK].sort_values("kills")
    # In a wide panel, a full arc would leave the top.
    bend = min(0.35, 0.55 * ax.bbox.height / ax.bbox.width)
    for link in shown.to_dict("records"):
        diet, prey, hunter = link["prey_diet"], link["prey_size"], link["hunter_size"]
        width, gap = (
            max(_THINNEST_LINK, _LINK * link["kills"] / strongest),
            across["carnivore", hunter] / 2 + 2,
        )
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


def _key(largest: float, strongest: float) -> Key:
    key: Key = []
    if largest:
        amount = _round_below(largest / 4)
        size = _NODE * math.sqrt(amount / largest)
        disc = Line2D([], [], color=GREY, linestyle="", marker="o", markersize=size, markeredgewidth=0)
        key.append((disc, f"Population of {tick_text(amount)}"))
    if strongest:
        amount = _round_below(strongest)
        line = Line2D([], [], color=GREY, linewidth=_LINK * amount / strongest, solid_capstyle="butt")
        key.append((line, f"{tick_text(amount)} killed per round"))
        ring = Line2D(
            [], [], color=_COLOURS["carnivore"], linestyle="", marker="o", markersize=8, fillstyle="none"
        )
        key.append((ring, "Eats carnivores of its size"))
    return key


def _round_below(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(value))
    return max((step * power for step in (2, 5) if step * power <= value), default=power)
