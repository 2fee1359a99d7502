"""Which traits and body sizes do well."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from evosim.analysis.intervals import aggregate
from evosim.config.errors import ConfigError, unknown
from evosim.ecosystem.analysis.survival import HORIZON, is_trait
from evosim.ecosystem.report import reading
from evosim.ecosystem.report.drawing import (
    Key,
    Only,
    case_key,
    case_panels,
    dots_height,
    draw_case_dots,
    ecosystem_study,
    mean_of,
    panels_for,
    share_labels,
)
from evosim.ecosystem.report.marks import change_key, mark_changes
from evosim.ecosystem.report.measures import DIETS, SIZES
from evosim.report.colours import CONTRAST, GREY, PALE, ramp
from evosim.report.study import Case, Sources, Study
from evosim.report.style import add_key, label_axes, plain_ticks, say_empty, styled
from evosim.report.words import spaced, wrapped

_LIFETIMES = {
    "mean_rounds_survived": "Rounds survived",
    "mean_food_eaten": "Food eaten in a life (units)",
    "mean_population": "Population (individuals)",
}
#: The shares of the last few survivors of a crash would set the scale.
_FEWEST_SPECIES = 30
_SPLITS = ("scenario", "size", "trait")
_TRAIT_DASHES = ("-", "--", ":")


@styled
def plot_sizes(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """Each body size's share of the population, over time."""
    study = ecosystem_study(results, only, "sizes")
    timelines, colours = study.once(reading.sizes_over_time), ramp(len(SIZES))
    grid = case_panels(study, ax, "Round", "Share of population (%)")
    for panel, case in grid:
        if line := timelines.get(case.number):
            runs = np.stack([line.values[size] for size in SIZES], axis=1)
            shares = mean_of(_percent(runs, runs.sum(axis=1, keepdims=True)))
            panel.stackplot(line.rounds, np.nan_to_num(shares), colors=colours, linewidth=0)
            mark_changes(panel, reading.changes_of(study, case), line.rounds[0], line.rounds[-1])
            panel.set_xmargin(0)
        else:
            say_empty(panel, "Not recorded")
    grid[0][0].set_ylim(0, 100)
    key: Key = [(Patch(color=colour), f"Size {size}") for size, colour in zip(SIZES, colours, strict=True)]
    add_key(grid[0][0], key + change_key(study), own_figure=ax is None)
    return grid[0][0]


@styled
def plot_traits(
    results: Sources, ax: Axes | None = None, *, only: Only = None, trait: str | None = None
) -> Axes:
    """The share of living species that have each trait, or just `trait`, over time."""
    study = ecosystem_study(results, only, "traits", "rounds")
    timelines, totals = study.once(reading.traits_over_time), study.once(reading.species_over_time)
    cases = [case for case in study.cases if case.number in timelines and case.number in totals]
    known = list({name: None for case in cases for name in timelines[case.number].values})
    names = _picked("trait", trait, known or [""])
    grid, label = panels_for(names, ax, 5, 1.1, sharex=True), "Species with the trait (%)"
    # Only where they start: the ramps of several cases would run together.
    changes = [
        {"round": r, "over": 1}
        for r in {c["round"] for case in cases for c in reading.changes_of(study, case)}
    ]
    for panel, name in grid:
        for case in cases:
            line, everyone = timelines[case.number], totals[case.number].values["species"]
            share = mean_of(_percent(line.values.get(name, 0), everyone))
            alive = mean_of(everyone)
            share[alive < min(_FEWEST_SPECIES, alive.max() / 20)] = np.nan
            panel.plot(line.rounds, share, color=case.colour, linestyle=case.dash, linewidth=0.9)
        mark_changes(panel, changes, 0, math.inf)
        panel.set_xmargin(0)
        label_axes(panel, "Round", label, wrapped(spaced(name), 18, 2), ticks=2 if len(grid) > 1 else 5)
        plain_ticks(panel.yaxis, 3 if len(grid) > 1 else 6)
        panel.set_ylim(0, float(np.clip(1.1 * panel.get_ylim()[1], 1, 102)))
    share_labels([panel for panel, _ in grid], "Round", label)
    add_key(grid[0][0], case_key(cases) + change_key(study)[:1], own_figure=ax is None)
    return grid[0][0]


@styled
def plot_lifetimes(
    results: Sources,
    ax: Axes | None = None,
    *,
    only: Only = None,
    diet: str = DIETS[0],
    column: str | None = None,
) -> Axes:
    """One diet's `mean_rounds_survived`, `mean_food_eaten` and `mean_population` (or `column`) by trait."""
    study = ecosystem_study(results, only, "lifetimes")
    _picked("diet", diet, DIETS)
    table = study.once(reading.lifetimes)
    if len(table):
        table = table[(table["diet"] == diet) & is_trait(table["group"])].dropna(
            subset="mean_rounds_survived"
        )
    names = _ranked(table, "group", "mean_rounds_survived")
    columns = _picked("column", column, list(_LIFETIMES))
    grid = panels_for(columns, ax, 3, dots_height(max(5, len(names)), len(study.cases)), sharey=True)
    for panel, name in grid:
        panel.set_xlabel(_LIFETIMES[name])
        if names:
            draw_case_dots(panel, study.cases, aggregate(table, name, ["case", "group"]), "group", names)
        else:
            say_empty(panel, f"No {diet} had a trait")
            panel.set(xticks=[], yticks=[])
    add_key(grid[0][0], case_key(study.cases, dots=True), own_figure=ax is None)
    return grid[0][0]


@styled
def plot_trait_effects(
    results: Sources, ax: Axes | None = None, *, only: Only = None, diet: str | None = None
) -> Axes:
    """How many times as long a species lasts with a trait as without, within each diet or just `diet`."""
    study = ecosystem_study(results, only, "survival")
    effects = study.once(reading.survival_tables)[1]
    most = max(19, effects.groupby("diet")["trait"].nunique().max()) if len(effects) else 19
    grid = panels_for(_picked("diet", diet, DIETS), ax, 2, dots_height(most, len(study.cases)))
    caveat = "\nDescent: associations, not effects" if reading.with_descent(study) else ""
    for panel, name in grid:
        panel.set(title=f"{name.capitalize()}s{caveat}", xlabel="Rounds survived, with ÷ without the trait")
        rows = effects.query(f"diet == '{name}' and ratio > 0") if len(effects) else effects
        if rows.empty:
            say_empty(panel, "Nothing to compare")
            panel.set(xticks=[], yticks=[])
            continue
        panel.set_xscale("log")
        panel.axvline(1, color=GREY, linewidth=0.7)
        # One wide interval must not squeeze all the dots together.
        low = max(rows[["ratio", "ratio_low"]].min().min(), rows["ratio"].min() / 2)
        high = min(rows[["ratio", "ratio_high"]].max().max(), rows["ratio"].max() * 2)
        panel.set_xlim(min(0.9, low / 1.08), max(1.1, high * 1.08))
        names = _ranked(rows.assign(order=np.log(rows["ratio"])), "trait", "order")
        draw_case_dots(panel, study.cases, rows, "trait", names, ("ratio", "ratio_low", "ratio_high"))
    add_key(grid[0][0], case_key(study.cases, dots=True), own_figure=ax is None)
    return grid[0][0]


@styled
def plot_survival(
    results: Sources,
    ax: Axes | None = None,
    *,
    only: Only = None,
    by: str | None = None,
    diet: str | None = None,
) -> Axes:
    """Kaplan–Meier curves `by` scenario, size or trait. Those by size and trait are of the first scenario."""
    study = ecosystem_study(results, only, "survival")
    curves, effects = study.once(reading.survival_tables)
    splits, diets = _picked("split", by, _SPLITS), _picked("diet", diet, DIETS)
    grid = panels_for(list(product(splits, diets)), ax, 2, 2.3, sharex=True, sharey=True)
    first, seen = (
        study.cases[0],
        curves.query("survival > 0")["survival"] if len(curves) else pd.Series([1.0]),
    )
    for panel, (split, name) in grid:
        rows = curves[(curves["diet"] == name) & (curves["survival"] > 0)] if len(curves) else curves
        of = f": {first.label}" if len(study.cases) > 1 else ""
        title = f"{name.capitalize()}s" + ("" if split == "scenario" else f" by {split}{of}")
        panel.set(
            xscale="log", yscale="log", xlim=(1, max(2, *(study.setting(c, "rounds") for c in study.cases)))
        )
        panel.set_ylim(float(np.clip(70 * seen.min() if len(seen) else 1, 0.01, 10)), 110)
        label_axes(panel, "Age (rounds)", "Still alive (%)", wrapped(title, 42, 2))
        if rows.empty:
            say_empty(panel, "None lasted a round")
        elif split == "scenario":
            for case in study.cases:
                _draw_curve(panel, rows, case, "all", case.colour, case.dash)
        else:
            key = (
                _by_size(panel, rows, first)
                if split == "size"
                else _by_trait(panel, rows, first, effects, name)
            )
            if key:
                panel.legend(
                    *zip(*key, strict=True), loc="lower left", fontsize=None if ax else 6.5, labelspacing=0.2
                )
    share_labels([panel for panel, _ in grid], "Age (rounds)", "Still alive (%)")
    if grid[0][1][0] == "scenario":
        add_key(grid[0][0], case_key(study.cases), own_figure=ax is None)
    return grid[0][0]


def effects_caption(study: Study) -> str:
    horizon = min(HORIZON, max(study.setting(case, "rounds") for case in study.cases))
    caption = (
        f"Mean rounds survived out of a life's first {horizon}, by Kaplan–Meier, for species with a trait "
        "over those of the same diet that have another in its place. "
    )
    if reading.with_descent(study):
        return caption + (
            "Under descent, traits are no longer dealt at random: they travel with their lineage's other "
            "traits and size, so these are associations and not effects."
        )
    caption += "Traits are dealt at random, so the comparison is fair"
    introduced = "introduced" in study.tables or any(
        study.setting(case, "introductions") for case in study.cases
    )
    return caption + (", but for the introduced species, which count too." if introduced else ".")


def _by_size(ax: Axes, rows: pd.DataFrame, case: Case) -> Key:
    sizes = zip(SIZES, ramp(len(SIZES)), strict=True)
    return [(_draw_curve(ax, rows, case, f"size_{size}", colour), f"Size {size}") for size, colour in sizes]


def _by_trait(ax: Axes, rows: pd.DataFrame, case: Case, effects: pd.DataFrame, diet: str) -> Key:
    """The three best and worst are named."""
    names = _ranked(
        effects[(effects["case"] == case.number) & (effects["diet"] == diet)], "trait", "difference"
    )
    for name in names[3:-3]:
        _draw_curve(ax, rows, case, name, PALE, band=False)
    ends = ((names[:3], CONTRAST[0]), (names[3:][-3:], CONTRAST[2]))
    return [
        (_draw_curve(ax, rows, case, name, colour, dash, band=False), spaced(name))
        for some, colour in ends
        for name, dash in zip(some, _TRAIT_DASHES, strict=False)
    ]


def _draw_curve(
    ax: Axes, rows: pd.DataFrame, case: Case, group: str, colour: str, dash: str = "-", band: bool = True
) -> Line2D:
    own = rows[(rows["case"] == case.number) & (rows["group"] == group)]
    age, (chance, low, high) = own["age"].to_numpy(), 100 * own[["survival", "low", "high"]].to_numpy().T
    if band:
        ax.fill_between(age, np.maximum(low, 1e-6), high, color=colour, alpha=0.15, linewidth=0)
    return ax.plot(age, chance, color=colour, linestyle=dash, linewidth=1.1, marker="o" * (len(age) == 1))[0]


def _percent(part: np.ndarray | int, whole: np.ndarray) -> np.ndarray:
    return 100 * part / np.where(whole > 0, whole, np.nan)


def _ranked(table: pd.DataFrame, names: str, value: str) -> list[str]:
    return list(table.groupby(names)[value].mean().sort_values(ascending=False).index) if len(table) else []


def _picked(what: str, asked: str | None, known: Sequence[str]) -> Sequence[str]:
    if asked is not None and asked not in known:
        raise ConfigError(unknown(what, asked, known))
    return known if asked is None else [asked]
