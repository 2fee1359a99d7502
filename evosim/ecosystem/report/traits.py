"""Which traits do well."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import aggregate
from evosim.ecology.own_species import DIETS
from evosim.ecology.report.drawing import mark_plans
from evosim.ecology.report.measures import DIET_NAMES, HEADCOUNT
from evosim.ecology.report.reading import joined, mean_of, percent, pieces, timelines
from evosim.ecosystem.analysis.survival import (
    COLUMNS,
    HORIZON,
    is_trait,
    mean_curves,
    mean_effects,
    run_curves,
    run_lifespans,
)
from evosim.ecosystem.report.curves import ecosystem_plot
from evosim.ecosystem.report.descent import with_descent
from evosim.ecosystem.report.measures import SIZE_NAMES
from evosim.report.cases import by_case, interval_note, labelled, picture
from evosim.report.charts import By, Chart, Look, picked, rows_height
from evosim.report.colours import CONTRAST, PALE, ramp
from evosim.report.parts import Picture
from evosim.report.study import Study
from evosim.report.style import plain_ticks
from evosim.report.words import spaced

_LIFETIMES = {
    "mean_rounds_survived": "Rounds survived",
    "mean_food_eaten": "Food eaten in a life (units)",
    "mean_population": HEADCOUNT,
}
#: The shares of the last few survivors of a crash would set the scale.
_FEWEST_SPECIES = 30
_AGES = 40


def survival_tables(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`kaplan_meier` and `trait_effects` by case. Empty if there was no species."""
    longest = max(case.settings.rounds for case in study.cases)
    ages = np.unique(np.geomspace(1, longest, _AGES).round().astype(np.int64))
    curves, lifespans = [], []
    for piece in pieces(study, "survival", COLUMNS):
        curves.append(run_curves(piece, ages, ["case"]))
        lifespans.append(run_lifespans(piece, HORIZON, ["case"]))
    if not curves:
        shared = ["case", "diet", "low", "high", "n"]
        effects = [*shared, "trait", "difference", "ratio"]
        return joined([], [*shared, "group", "age", "survival"]), joined([], effects)
    return mean_curves(joined(curves), ["case"]), mean_effects(joined(lifespans), ["case"])


def trait_parts(study: Study) -> Iterator[Picture]:
    intervals = interval_note(study)
    if "survival" in study.tables:
        title = "What each trait does for survival"
        yield picture(study, plot_trait_effects, title, _effects_caption(study) + intervals)
    if {"traits", "rounds"} <= study.tables:
        caption = (
            "Averaged over replicates and over short spans of rounds. Each panel has its own scale, and a "
            "curve breaks off where hardly any species are left."
        )
        yield picture(study, plot_traits, "Trait prevalence", caption)
    for diet in DIETS if "lifetimes" in study.tables else ():
        caption = (
            "Per species that ever lived, those still alive included as far as they got. Population is the "
            "mean over the rounds survived."
        )
        title = f"The lives of {diet}s, by trait"
        yield picture(study, plot_lifetimes, title, caption + intervals, f"lifetimes-{diet}s", diet=diet)
    if "survival" in study.tables:
        caption = (
            "Kaplan–Meier estimates on logarithmic axes. Species alive at the end are censored, not dead. "
            "The three best and three worst traits are named, and the others are grey."
        )
        yield picture(study, plot_survival, "Survival curves", caption + intervals)


def _effects_caption(study: Study) -> str:
    horizon = min(HORIZON, max(case.settings.rounds for case in study.cases))
    caption = (
        f"Mean rounds survived out of a life's first {horizon}, by Kaplan–Meier, for species with a trait "
        "over those of the same diet that have another in its place. "
    )
    if with_descent(study):
        return caption + (
            "Under descent, traits are no longer dealt at random: they travel with their lineage's other "
            "traits and size, so these are associations and not effects."
        )
    caption += "Traits are dealt at random, so the comparison is fair"
    introduced = any(case.settings.introductions or case.settings.species.file for case in study.cases)
    return caption + (", but for the introduced species, which count too." if introduced else ".")


@ecosystem_plot("traits", "rounds")
def plot_traits(study: Study, ax: Axes | None = None, *, trait: str | None = None) -> Axes:
    """The share of living species that have each trait, over time.

    trait: just this one, such as `long_neck`.
    """
    frame = labelled(study, study.once(_prevalence))
    panels = By("trait", {name: spaced(name) for name in picked("trait", trait, frame["trait"].unique())})
    y = "Species with the trait (%)"
    chart = Chart(frame, ax, panels=panels, x="Round", y=y, share="x", columns=5, height=1.1)
    chart.curves("round", "percent", by_case(study), linewidth=0.9)
    mark_plans(chart, study, events=False)
    for facet in chart:
        plain_ticks(facet.ax.yaxis, 3 if len(chart.facets) > 1 else 6)
        facet.ax.set_ylim(0, float(np.clip(1.1 * facet.ax.get_ylim()[1], 1, 102)))
    return chart.finish()


def _prevalence(study: Study) -> pd.DataFrame:
    having = timelines(study, "traits", ["species"], "trait", coarse=True)
    totals, parts = timelines(study, "rounds", ["species"], coarse=True), []
    names = list({name: None for line in having.values() for name in line.values})
    for case in sorted(having.keys() & totals.keys()):
        line, everyone = having[case], totals[case].values["species"]
        alive = mean_of(everyone)
        for name in names:
            share = mean_of(percent(line.values.get(name, 0), everyone))
            share[alive < min(_FEWEST_SPECIES, alive.max() / 20)] = np.nan
            parts.append(pd.DataFrame({"case": case, "trait": name, "round": line.rounds, "percent": share}))
    return joined(parts, ["case", "trait"])


@ecosystem_plot("lifetimes")
def plot_lifetimes(
    study: Study, ax: Axes | None = None, *, diet: str = DIETS[0], column: str | None = None
) -> Axes:
    """The lives of one diet's species, by trait.

    diet: `herbivore` or `carnivore`.
    column: just one of `mean_rounds_survived`, `mean_food_eaten` and `mean_population`.
    """
    table = study.once(_lifetimes)
    table = table[table["diet"].isin(picked("diet", diet, DIETS))]
    names = _ranked(table[table["measure"] == "mean_rounds_survived"], "mean")
    chart = Chart(
        labelled(study, table),
        ax,
        panels=By("measure", dict.fromkeys(picked("column", column, _LIFETIMES), "")),
        x=_LIFETIMES,
        share="y",
        height=rows_height(max(5, len(names)), len(study.cases)),
        empty=f"No {diet} had a trait",
    )
    chart.intervals("mean", By("trait", {name: spaced(name) for name in names}), by_case(study))
    return chart.finish()


def _lifetimes(study: Study) -> pd.DataFrame:
    keys = ["case", "diet", "trait", "measure"]
    runs = joined(
        piece[is_trait(piece["group"]) & piece["mean_rounds_survived"].notna()]
        .rename(columns={"group": "trait"})
        .melt(["case", "replicate", "diet", "trait"], list(_LIFETIMES), "measure")
        for piece in pieces(study, "lifetimes", ["diet", "group", *_LIFETIMES])
    )
    return aggregate(runs, "value", keys) if len(runs) else pd.DataFrame(columns=[*keys, "mean"])


@ecosystem_plot("survival")
def plot_trait_effects(study: Study, ax: Axes | None = None, *, diet: str | None = None) -> Axes:
    """How many times as long a species lasts with a trait as without, within each diet.

    diet: just `herbivore` or `carnivore`.
    """
    effects = study.once(survival_tables)[1]
    frame = effects[effects["ratio"] > 0].drop(columns=["difference", "low", "high"])
    frame = frame.rename(columns={"ratio_low": "low", "ratio_high": "high"})
    typical = np.log(frame["ratio"].astype(float)).groupby([frame["diet"], frame["trait"]]).transform("mean")
    caveat = "\nDescent: associations, not effects" if with_descent(study) else ""
    chart = Chart(
        labelled(study, frame.loc[typical.sort_values(ascending=False, kind="stable").index]),
        ax,
        panels=By("diet", {name: DIET_NAMES[name] + caveat for name in picked("diet", diet, DIETS)}),
        x="Rounds survived, with ÷ without the trait",
        log="x",
        share="",
        height=rows_height(max([19, *frame.groupby("diet")["trait"].nunique()]), len(study.cases)),
        empty="Nothing to compare",
    )
    chart.guide(x=1)
    chart.intervals("ratio", "trait", by_case(study), spell=spaced)
    for facet in chart.filled():
        # One wide interval must not squeeze all the dots together.
        ratios = facet.rows["ratio"]
        low = max(facet.rows[["ratio", "low"]].min().min(), ratios.min() / 2)
        high = min(facet.rows[["ratio", "high"]].max().max(), ratios.max() * 2)
        facet.ax.set_xlim(min(0.9, low / 1.08), max(1.1, high * 1.08))
    return chart.finish()


@ecosystem_plot("survival")
def plot_survival(
    study: Study, ax: Axes | None = None, *, by: str | None = None, diet: str | None = None
) -> Axes:
    """Kaplan–Meier curves by scenario, and in the first scenario by size and by trait.

    by: just one of `scenario`, `size` and `trait`.
    diet: just `herbivore` or `carnivore`.
    """
    first, (curves, effects) = study.cases[0], study.once(survival_tables)
    frame, of = _survival(curves, first.number), f": {first.label}" * (len(study.cases) > 1)
    titles = {
        (split, name): DIET_NAMES[name] + f" by {split}{of}" * (split != "scenario")
        for split in picked("split", by, ("scenario", "size", "trait"))
        for name in picked("diet", diet, DIETS)
    }
    chart = Chart(
        labelled(study, frame),
        ax,
        panels=By(("by", "diet"), titles),
        x="Age (rounds)",
        y="Still alive (%)",
        log="xy",
        columns=2,
        height=2.3,
        empty="None lasted a round",
    )
    longest = max(2, *(case.settings.rounds for case in study.cases))
    lowest = np.clip(0.7 * min(frame["percent_alive"], default=1), 0.01, 10)
    chart.first.set(xlim=(1, longest), ylim=(lowest, 110))
    for split, name in (facet.value for facet in chart.filled()):
        part = chart.where(by=split, diet=name)
        if split == "scenario":
            part.curves("age", "percent_alive", by_case(study), linewidth=1.1)
            continue
        part.key = {}
        if split == "size":
            part.curves(
                "age", "percent_alive", By("body_size", SIZE_NAMES, ramp(len(SIZE_NAMES))), linewidth=1.1
            )
        else:
            ranked = _ranked(
                effects[(effects["case"] == first.number) & (effects["diet"] == name)], "difference"
            )
            part.curves(
                "age", "percent_alive", _best_and_worst(ranked, part.facets[0].rows), band=None, linewidth=1.1
            )
        if part.key:
            part.first.legend(
                part.key.values(), part.key, loc="lower left", fontsize=None if ax else 6.5, labelspacing=0.2
            )
    return chart.finish()


def _survival(curves: pd.DataFrame, first: int) -> pd.DataFrame:
    """All species of every case, and those of each size and each trait in the `first`."""
    rows = curves[(curves["survival"] > 0) & ((curves["group"] == "all") | (curves["case"] == first))]
    group = rows["group"].astype("str")
    return rows[["case", "diet"]].assign(
        by=np.select([group == "all", is_trait(group)], ["scenario", "trait"], "size"),
        body_size=group.map({f"size_{size}": size for size in SIZE_NAMES}),
        trait=group.where(is_trait(group)),
        age=rows["age"],
        percent_alive=100 * rows["survival"],
        low=100 * rows["low"],
        high=100 * rows["high"],
        n=rows["n"],
    )


def _best_and_worst(ranked: list[str], rows: pd.DataFrame) -> By:
    """Three of each are named, and drawn over the others."""
    named = {
        name: Look(spaced(name), colour, dash)
        for names, colour in ((ranked[:3], CONTRAST[0]), (ranked[3:][-3:], CONTRAST[2]))
        for name, dash in zip(names, ("-", "--", ":"), strict=False)
    }
    return By("trait", {name: Look("", PALE) for name in rows["trait"].unique() if name not in named} | named)


def _ranked(table: pd.DataFrame, value: str) -> list[str]:
    return list(table.groupby("trait")[value].mean().sort_values(ascending=False).index)
