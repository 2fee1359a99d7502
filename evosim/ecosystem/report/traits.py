"""Which traits do well, and under descent which lineages and combinations of traits."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import aggregate
from evosim.config.errors import ConfigError
from evosim.ecology.own_species import DIETS
from evosim.ecology.report.drawing import mark_plans
from evosim.ecology.report.findings import where_they_reach
from evosim.ecology.report.measures import DIET_NAMES, HEADCOUNT
from evosim.ecology.report.reading import (
    Timeline,
    first_run,
    in_percent,
    joined,
    last_rows,
    mean_of,
    pieces,
    recorded_rounds,
    tidy,
    timelines,
)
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
from evosim.ecosystem.report.measures import SIZE_NAMES
from evosim.report.cases import by_case, case_chart, interval_note, labelled, picture
from evosim.report.charts import By, Chart, Look, picked, rows_height
from evosim.report.colours import CONTRAST, PALE, ramp
from evosim.report.parts import Finding, Picture
from evosim.report.study import Case, Study
from evosim.report.style import plain_ticks
from evosim.report.trends import contenders
from evosim.report.words import Measure, spaced

_LIFETIMES = {
    "mean_rounds_survived": "Rounds survived",
    "mean_food_eaten": "Food eaten in a life (units)",
    "mean_population": HEADCOUNT,
}
#: The shares of the last few survivors of a crash would set the scale.
_FEWEST_SPECIES = 30
_AGES = 40
_LINEAGES, _COMBINATIONS = 8, 12
_SHARE = Measure("share", "Share of the final population", percent=True, limits=(0, 1))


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
    totals, shares = timelines(study, "rounds", ["species"], coarse=True), {}
    names = dict.fromkeys(name for line in having.values() for name in line.values)
    for case in sorted(having.keys() & totals.keys()):
        line, everyone = having[case], totals[case].values["species"]
        alive = mean_of(everyone)
        counted = everyone * (alive >= min(_FEWEST_SPECIES, alive.max() / 20))
        shares[case] = Timeline(line.rounds, dict.fromkeys(names, 0 * everyone) | line.values).in_percent_of(
            counted
        )
    return tidy(shares, lambda runs: {"percent": mean_of(runs)}, "trait")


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
    panels, x, y = By(("by", "diet"), titles), "Age (rounds)", "Still alive (%)"
    layout: dict[str, Any] = {"columns": 2, "height": 2.3, "empty": "None lasted a round"}
    chart = Chart(labelled(study, frame), ax, panels=panels, x=x, y=y, log="xy", **layout)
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
            groups = By("body_size", SIZE_NAMES, ramp(len(SIZE_NAMES)))
            part.curves("age", "percent_alive", groups, linewidth=1.1)
        else:
            own = effects[(effects["case"] == first.number) & (effects["diet"] == name)]
            groups = _best_and_worst(_ranked(own, "difference"), part.facets[0].rows)
            part.curves("age", "percent_alive", groups, band=None, linewidth=1.1)
        if part.key:
            size = None if ax else 6.5
            part.first.legend(part.key.values(), part.key, loc="lower left", fontsize=size, labelspacing=0.2)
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


def with_descent(study: Study) -> list[Case]:
    return [case for case in study.cases if case.settings.has_descent]


def descent_parts(study: Study) -> Iterator[Picture]:
    if with_descent(study) and "lineages" in study.tables:
        caption = (
            f"The first replicate's {_LINEAGES} largest lineages, by their peak share of the population. A "
            "lineage is a random newcomer and all its descendants. Each run has its own, so they aren't "
            "averaged."
        )
        yield picture(study, plot_lineages, "The largest lineages", caption)
    if with_descent(study) and "combinations" in study.tables:
        caption = (
            "Shares of the population at the last round, as means over replicates with 95% intervals. A run "
            "records its 50 commonest combinations, and the rest count as 0."
        )
        yield picture(study, plot_combinations, "The commonest trait combinations", caption)


def descent_findings(study: Study) -> Iterator[Finding]:
    if "combinations" in study.tables and len(table := study.once(_commonest)):
        # By the interval, since a share of the last few survivors of a collapse is large only by chance.
        top = contenders(table.query("mean > 0").sort_values(["low", "mean"], ascending=False), "mean")
        share, where = where_they_reach(study, top.assign(share=top["mean"]), _SHARE)
        name, *others = top["combination"].unique()
        lead = f"{len(others) + 1} combinations, too alike to rank," if others else f"the {name}"
        yield Finding(f"Under descent, {lead} spread most, with {share} of the final population{where}.")


@ecosystem_plot("lineages")
def plot_lineages(study: Study, ax: Axes | None = None) -> Axes:
    """The largest lineages of the first replicate, as stacked bands."""
    cases = _needing_descent(study)
    frame = joined(_largest_lineages(study, case) for case in cases)
    chart = case_chart(study, frame, ax, "Round", HEADCOUNT, cases=cases, empty="No lineages")
    others = "All others" if "rounds" in study.tables else "The rest of the 50 largest"
    names = dict.fromkeys(map(str, range(1, _LINEAGES + 1)), "")
    names |= {"1": "Largest lineage", str(_LINEAGES): f"{_LINEAGES}th largest", "others": others}
    ranks = By("rank", names, [*ramp(_LINEAGES), PALE])
    chart.stacks("round", "population", ranks, edgecolor="white", linewidth=0.3)
    mark_plans(chart, study, events=False)
    return chart.finish()


def _largest_lineages(study: Study, case: Case) -> pd.DataFrame:
    """Of the first run: `case`, `rank`, `lineage`, `round` and `population`. The last rank is `others`."""
    if (rows := first_run(study, case, "lineages", ["round", "lineage", "population"])).empty:
        return joined([])
    sizes = rows.pivot(index="round", columns="lineage", values="population")
    totals = sizes.sum(axis=1)
    if "rounds" in case.tables:
        everyone = first_run(study, case, "rounds", ["round", "population"]).set_index("round")["population"]
        totals = everyone[recorded_rounds(study, case, "lineages")]
    sizes = sizes.reindex(totals.index).fillna(0)
    # Against the mean, or the last few survivors of a crash would look like giants.
    largest = sizes.div(totals.clip(lower=totals.mean()), axis=0).max().nlargest(_LINEAGES).index
    layers = [(str(rank), lineage, sizes[lineage]) for rank, lineage in enumerate(largest, 1)]
    layers.append(("others", np.nan, totals - sizes[largest].sum(axis=1)))
    return joined(
        heads.reset_index(name="population").assign(case=case.number, rank=rank, lineage=lineage)
        for rank, lineage, heads in layers
    )[["case", "rank", "lineage", "round", "population"]]


@ecosystem_plot("combinations")
def plot_combinations(study: Study, ax: Axes | None = None) -> Axes:
    """The commonest combinations of diet and traits at the last round."""
    cases = _needing_descent(study)
    table = study.once(_commonest).sort_values("mean", ascending=False)
    rows, empty = table["combination"].nunique(), "No species was alive at the end"
    frame = labelled(study, in_percent(table.assign(low=table["low"].clip(0)), "mean"))
    height = max(rows_height(rows, len(cases)), 0.3 * rows, 1.5)
    chart = Chart(frame, ax, x=_SHARE.label, height=height, empty=empty)
    chart.intervals("percent", "combination", by_case(study, cases))
    chart.first.set_xlim(0, min(100, chart.first.get_xlim()[1]))
    return chart.finish()


def _needing_descent(study: Study) -> list[Case]:
    if not (cases := with_descent(study)):
        raise ConfigError("this plot needs a scenario with descent.share above 0")
    return cases


def _commonest(study: Study) -> pd.DataFrame:
    """`aggregate` of the share by `case` and `combination`, for each case's leading few."""
    rows = last_rows(study, "combinations", ("diet", "traits", "population"))
    if rows.empty:
        return pd.DataFrame(columns=["case", "combination", "mean", "low", "high"])
    runs = study.summary.set_index("run")
    traits = rows["traits"].map(lambda text: spaced(text).replace("+", ", ") or "no traits")
    shares = rows.assign(
        share=rows["population"] / rows["run"].map(runs["final_population"]),
        combination=rows["diet"] + " with " + traits,
    )
    totals = shares.groupby(["case", "combination"], as_index=False)["share"].sum()
    totals["rank"] = totals.groupby("case")["share"].rank(method="first", ascending=False)
    ranked = totals.sort_values(["rank", "share"], ascending=[True, False])
    names = ranked["combination"].drop_duplicates().head(_COMBINATIONS)
    # A run that lacks a combination has a share of 0, unless it has no one at all.
    every = shares[["case", "replicate"]].drop_duplicates().merge(names, "cross")
    every = every.merge(shares[["case", "replicate", "combination", "share"]], "left").fillna({"share": 0})
    return aggregate(every, "share", ["case", "combination"])
