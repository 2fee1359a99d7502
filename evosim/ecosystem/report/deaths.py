"""Who dies of what, who eats whom, and the food web with a node for each diet and body size."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from evosim.ecology.own_species import DIETS
from evosim.ecology.report.drawing import averaging_note, column_chart, mark_plans
from evosim.ecology.report.measures import DIET_NAMES
from evosim.ecology.report.reading import Window, joined, over_time, pieces, with_landscape
from evosim.ecosystem.report.curves import ecosystem_plot
from evosim.ecosystem.report.measures import CAUSES, SIZES
from evosim.report.cases import case_chart, labelled, picture, why_empty
from evosim.report.charts import By, Chart, Look
from evosim.report.colours import CONTRAST, GREY
from evosim.report.parts import Picture
from evosim.report.study import Study
from evosim.report.style import say_empty, tick_text

#: In the order of the `deaths_` columns, with two to spare for new causes.
_PALETTE = (CONTRAST[2], "#BBBBBB", CONTRAST[0], CONTRAST[1], "#44AA99", "#882255", "#999933", "#88CCEE")
CAUSE_COLOURS = dict(zip(CAUSES, _PALETTE, strict=False))
#: Links with a smaller share of the kills of their prey's diet are left out: all 72 would hide each other.
WEAKEST_LINK = 0.03
_COLOURS = dict(zip(DIETS, ("#117733", CONTRAST[2]), strict=True))
#: Points across the largest node and the strongest link.
_NODE, _LINK = 22, 4.5
#: Anything finer would not show.
_SMALLEST_NODE, _THINNEST_LINK = 1.5, 0.3


def death_parts(study: Study) -> Iterator[Picture]:
    caption = (
        "Over the rounds after the burn-in. Horns kill hunters; climate is cold or heat itself, not hunger."
    )
    if with_landscape(study):
        caption += " Dispersal kills those who find no patch, or no room in their colony."
        caption += " Those in a lost patch count as removed." * ("removed_share" in study.summary)
    yield picture(study, plot_causes, "Deaths by cause", caption)
    if "rounds" in study.tables:
        caption = "Means over replicates, stacked." if study.replicates > 1 else "Stacked."
        yield picture(study, plot_deaths, "Deaths over time", caption + averaging_note(study))
        caption = "In a settled community, extinctions balance the arrivals."
        caption += " A species is extinct when its last colony is." * bool(with_landscape(study))
        yield picture(study, plot_extinctions, "Extinctions", caption + averaging_note(study))
    if "kills" in study.tables:
        yield picture(study, plot_kills, "Who eats whom", "All kills, over all rounds and replicates.")


def _by_cause(study: Study) -> By:
    causes = [cause for cause in CAUSES if f"{cause}_share" in study.summary]
    return By("cause", {cause: Look(cause.capitalize(), CAUSE_COLOURS[cause]) for cause in causes})


def cause_shares(study: Study) -> pd.DataFrame:
    """By `run`, for those in which something died. A cause that a run doesn't have took no share."""
    runs = study.summary.set_index("run").dropna(subset="predation_share")
    return runs.reindex(columns=[f"{cause}_share" for cause in CAUSES]).set_axis(CAUSES, axis=1).fillna(0)


@ecosystem_plot()
def plot_causes(study: Study, ax: Axes | None = None) -> Axes:
    """Each cause's share of all deaths after the burn-in."""
    causes, cases = _by_cause(study), {case.number: case.label for case in study.cases}
    shares, of_run = cause_shares(study)[list(causes.looks)], study.summary.set_index("run")["case"]
    means = 100 * shares.groupby(of_run).mean().reindex(list(cases))
    frame = labelled(study, means.reset_index().melt("case", var_name="cause", value_name="percent"))
    chart = Chart(frame, ax, x="Share of deaths (%)", height=0.1 + 0.29 * len(cases))
    chart.bars("percent", By("case", cases), causes, stacked=True)
    for row, (_, rows) in enumerate(By("case", cases).groups(frame)):
        if rows["percent"].isna().all():
            chart.first.text(1, row, "No deaths", va="center")
    chart.first.set_xlim(0, 100)
    return chart.finish()


@ecosystem_plot("rounds")
def plot_deaths(study: Study, ax: Axes | None = None, *, rounds: Window = None) -> Axes:
    """Deaths in each round, stacked by cause."""
    causes = _by_cause(study)
    frame = over_time(
        study, "rounds", {f"deaths_{cause}": cause for cause in causes.looks}, rounds, samples=0
    )
    frame = frame.rename(columns={"measure": "cause", "mean": "deaths"})
    chart = case_chart(study, frame, ax, "Round", "Deaths (individuals per round)")
    chart.stacks("round", "deaths", causes)
    mark_plans(chart, study, events=False)
    return chart.finish(from_zero=True)


@ecosystem_plot("rounds")
def plot_extinctions(study: Study, ax: Axes | None = None, *, rounds: Window = None) -> Axes:
    """The species lost in each round."""
    chart = column_chart(study, ax, "extinctions", rounds, "Extinctions (species per round)")
    return chart.finish(from_zero=True)


def mean_kills(study: Study) -> pd.DataFrame:
    """`kills_per_round` by case, hunter and prey, over all rounds and replicates."""
    keys = ["case", "hunter_size", "prey_diet", "prey_size"]
    runs = joined(pieces(study, "kills", [*keys[1:], "kills"]), [*keys, "kills"])
    rounds = {case.number: case.settings.rounds for case in study.cases}
    rates = runs[keys].assign(kills_per_round=runs["kills"] / runs["case"].map(rounds))
    return rates.groupby(keys, as_index=False).mean()


@ecosystem_plot("kills")
def plot_kills(study: Study, ax: Axes | None = None) -> Axes:
    """The share of all kills by the hunter's size and the prey's diet and size."""
    kills = study.once(mean_kills)
    totals = kills.groupby("case")["kills_per_round"].transform("sum")
    frame = kills[totals > 0].assign(percent=lambda rows: 100 * rows["kills_per_round"] / totals[totals > 0])
    x, y = "Prey's body size: herbivores (left) and carnivores (right)", "Hunter's body size"
    chart = case_chart(study, frame, ax, x, y, empty=why_empty(study, "kills", "No kills"))
    prey = By(("prey_diet", "prey_size"), {(diet, size): str(size) for diet, size in product(DIETS, SIZES)})
    chart.cells(prey, By("hunter_size", SIZES), "percent", "Share of kills (%)", low=0, decimals=1)
    for facet in chart:
        facet.ax.axvline(len(SIZES) - 0.5, color="white", linewidth=2 * bool(len(facet.rows)))
    return chart.finish()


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


@ecosystem_plot("kills", "sizes")
def plot_food_web(study: Study, ax: Axes | None = None) -> Axes:
    """Each diet and size as a disc with the area of its population, and arrows from prey to hunter."""
    columns = min(len(study.cases), 2 if len(study.cases) in (2, 4) else 3)
    empty = {
        c.number: "No species" if {"kills", "sizes"} <= {*c.tables} else "Not recorded" for c in study.cases
    }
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
