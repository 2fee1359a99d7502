"""Figures of the summary, for any model: differences, response curves, heat maps and Sobol indices."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, islice
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evosim.analysis.intervals import numbers
from evosim.config.errors import ConfigError
from evosim.report.charts import By, Chart, Look
from evosim.report.colours import GREY, ramp
from evosim.report.estimates import as_shown, differences, means
from evosim.report.parts import Finding, Paragraph, Part, Picture, Section
from evosim.report.study import MOST_CASES, Study
from evosim.report.style import name_columns, one_panel, panels, plain_ticks
from evosim.report.words import Measure, listed, setting_text, wrapped_key

_MOST_AXES, _MOST_PAIRS, _MOST_SCENARIOS = 12, 3, 4
_MOST_SPLITS, _MOST_DOTS, _BINS = 6, 1000, 8
_FULL_SIZE_CROSSES = 30
#: Each index's name, and its opacity as the end of a hex colour.
_INDICES = {"first": ("First-order", "66"), "total": ("Total", "FF")}


@dataclass(frozen=True)
class Flag:
    """Values of the `case` column to mark with a cross, and why, such as "not settled"."""

    cases: Collection[int]
    meaning: str


def sweep_section(study: Study, measures: Sequence[Measure], flag: Flag | None = None) -> Section:
    """Empty without a sweep. The first measures matter most; `flag` marks cases to be read with care."""
    shown = [measure for measure in measures if study.summary[measure.column].notna().any()]
    if not study.axes or not shown:
        return Section("Sweep", [])
    flag = flag if flag and len(flag.cases) else None
    return Section("Sweep", list((_sampled if study.sampled else _grid)(study, shown, flag)))


def sensitivity_findings(study: Study, measures: Sequence[Measure]) -> Iterator[Finding]:
    """Which setting matters most to each measure, in the first scenario of a `sensitivity` design."""
    for measure in measures if study.design == "sensitivity" else ():
        indices = study.once(Study.sensitivity, measure.column)
        indices = indices[(indices["scenario"] == study.scenarios[0]) & indices["reason"].isna()]
        if len(indices):
            first, *rest = indices.sort_values("total", ascending=False).to_dict("records")
            where = f" in {study.scenarios[0]}" if len(study.scenarios) > 1 else ""
            text = f"For {measure.name.lower()}{where}, "
            if tied := [row for row in rest if row["total_high"] >= first["total_low"]]:
                text += f"the largest total indices overlap: {listed(map(_total, [first, *tied]), 4)}."
            else:
                text += f"the largest total index is that of {_total(first)}"
                text += f", followed by {_total(rest[0])}." if rest else "."
            if first["total_low"] <= first["noise_floor"]:
                text += f" The largest can't be told from the noise floor of {first['noise_floor']:.2f}."
            yield Finding(text)


def _total(row: dict) -> str:
    interval = f"{row['total']:.2f}; {row['total_low']:z.2f} to {row['total_high']:.2f}"
    return f"{row['setting']} ({interval.replace('-', '−')})"


def _first_scenarios(study: Study, most: int) -> str:
    return f" These are the first {most} of {len(study.scenarios)} scenarios." * (len(study.scenarios) > most)


def _grid(study: Study, measures: Sequence[Measure], flag: Flag | None) -> Iterator[Part]:
    marks = f" Crosses: {flag.meaning}." if flag else ""
    # The axis with the most values makes the best curves.
    axes = sorted(study.axes, key=lambda key: -study.grid_sizes[study.axes.index(key)])
    split = _split_axis(study, axes[0])
    for index, key in enumerate(axes[: 1 if split else _MOST_AXES], 1):
        caption = "Means over replicates" + (", with 95% intervals." if study.replicates > 1 else ".")
        if len(axes) > 1 and not split:
            caption += " Each is averaged over the other swept settings."
        caption += _first_scenarios(study, MOST_CASES)
        draw = partial(response_curves, study, measures[:6], [key], flag)
        yield Picture(f"response-{index}", f"Response to {key}", caption + marks, draw)
    for index, (x, y) in enumerate(islice(combinations(axes, 2), _MOST_PAIRS), 1):
        scenarios = study.scenarios[:_MOST_SCENARIOS]
        caption = "Means over replicates" + (" and the other swept settings." if len(axes) > 2 else ".")
        caption += _first_scenarios(study, _MOST_SCENARIOS)
        shown = measures[: 4 if len(scenarios) == 1 else 2]
        draw = partial(heat_maps, study, shown, x, y, scenarios, flag)
        yield Picture(f"heat-map-{index}", f"{x} against {y}", caption + marks, draw)


def _sampled(study: Study, measures: Sequence[Measure], flag: Flag | None) -> Iterator[Part]:
    if study.design == "sensitivity":
        yield from _sensitivity(study, measures[:6])
    else:
        yield Paragraph(f"A {study.design} design gives no Sobol indices; they need `design: sensitivity`.")
    caption = (
        "Each dot is one sampled point's mean over replicates. All settings vary at once, so the scatter is "
        "mostly the others' doing. Lines join the means of equal shares of the points."
    )
    caption += _first_scenarios(study, MOST_CASES)
    caption += f" Crosses: {flag.meaning}." if flag else ""
    for index, start in enumerate(range(0, min(len(study.axes), _MOST_AXES), 6), 1):
        draw = partial(response_curves, study, measures[:3], study.axes[start : start + 6], flag)
        yield Picture(f"response-{index}", "Response to each setting", caption, draw)


def _sensitivity(study: Study, measures: Sequence[Measure]) -> Iterator[Part]:
    tables = {measure: study.once(Study.sensitivity, measure.column) for measure in measures}
    usable = [measure for measure, table in tables.items() if table["reason"].isna().any()]
    if usable:
        caption = (
            "The share of the variance over the sampled ranges that a setting explains alone (first-order) "
            "and with all its interactions (total), with 95% intervals. "
        )
        caption += (
            "The dashed line is the noise floor: the total index that chance alone could give."
            if study.replicates > 1
            else "One replicate gives no noise floor, so a small total index may be chance."
        )
        yield Picture("sensitivity", "Sobol indices", caption, partial(index_bars, study, usable))
    reasons = pd.concat(tables.values()).dropna(subset="reason").groupby("reason", sort=False)["scenario"]
    for reason, scenarios in reasons.unique().items():
        where = f" in {', '.join(scenarios)}" if len(study.scenarios) > 1 else ""
        yield Paragraph(f"No indices{where}: {reason}.")


def difference_dots(study: Study, measures: Sequence[Measure], ax: Axes | None = None) -> Axes:
    """Each scenario's or sweep point's difference from the baseline, in a panel for each measure."""
    if not study.baseline or differences(study, measures[0]).empty:
        raise ConfigError("there is nothing to compare: that takes two scenarios or two points of a grid")
    units = {m.column: "percentage points" if m.percent else m.unit for m in measures}
    frame = pd.concat(as_shown(differences(study, measure), measure, "difference") for measure in measures)
    frame["label"] = [study.label(row) for row in frame.to_dict("records")]
    rows = {label: Look(label, study.colour(name)) for label, name in frame[["label", "scenario"]].to_numpy()}
    chart = Chart(
        frame,
        ax,
        panels=By("measure", {measure.column: measure.name for measure in measures}),
        x={column: "Difference" + f"\n({unit})" * bool(unit) for column, unit in units.items()},
        share="y",
        columns=5 if max(map(len, rows)) <= 14 else 3,
        height=0.55 + 0.24 * len(rows),
    )
    chart.guide(x=0)
    chart.intervals("difference", By("label", rows))
    for facet in chart:
        plain_ticks(facet.ax.xaxis, 2 if len(chart.facets) > 2 else 5)
    return chart.finish()


def index_bars(study: Study, measures: Sequence[Measure], ax: Axes | None = None) -> Axes:
    """First-order and total indices in a panel for each measure, with intervals and the noise floor."""
    frame = pd.concat(
        study.once(Study.sensitivity, measure.column)
        .rename(columns={index: "share", f"{index}_low": "low", f"{index}_high": "high"})
        .assign(measure=measure.column, index=index)
        for measure in measures
        for index in _INDICES
    )[["scenario", "measure", "setting", "index", "share", "low", "high", "noise_floor"]]
    several = len(study.scenarios) > 1
    colours = {name: study.colour(name) if several else "#0072B2" for name in study.scenarios}
    bars = {
        (scenario, index): Look(name + f": {scenario}" * several, colour + opacity)
        for scenario, colour in colours.items()
        for index, (name, opacity) in _INDICES.items()
    }
    panels = By("measure", {measure.column: measure.name for measure in measures})
    height = min(8.0, 0.7 + len(study.axes) * (0.1 + 0.18 * len(study.scenarios)))
    chart = Chart(frame, ax, panels=panels, x="Share of variance", height=height)
    chart.bars("share", By("setting", study.axes), By(("scenario", "index"), bars))
    chart.guide(x=0)
    dashed: dict[str, Any] = {"linestyle": "--", "linewidth": 0.8}
    for facet in chart:
        for scenario, floor in facet.rows.groupby("scenario")["noise_floor"].first().dropna().items():
            facet.ax.axvline(floor, color=colours[scenario] if several else GREY, **dashed)
            chart.key["Noise floor"] = Line2D([], [], color=GREY, **dashed)
    chart.first.set_xlim(-0.1, 1.1)
    return chart.finish()


def _cross(size: float = 6, width: float = 1) -> dict[str, Any]:
    """How a flagged case is drawn."""
    return {"marker": "x", "linestyle": "none", "markersize": size, "markeredgewidth": width}


def response_curves(
    study: Study, measures: Sequence[Measure], keys: Sequence[str], flag: Flag | None, ax: Axes | None = None
) -> Axes:
    """A panel for each measure and key. Several keys, which only a sampled design has, make a column each."""
    curves, narrow = _curves(study, keys[0]), len(keys) > 3
    if study.sampled:
        frame = pd.concat(_samples(study, measure, key, flag) for measure in measures for key in keys)
    else:
        frame = _grid_means(study, measures, [str(curves.column), keys[0]], flag).assign(setting=keys[0])
    shown = {(measure.column, key): measure for measure in measures for key in keys}
    chart = Chart(
        frame[curves.places(frame) >= 0],
        ax,
        panels=By(("measure", "setting"), dict.fromkeys(shown, "")),
        x={place: wrapped_key(place[1], 16 if narrow else 30) for place in shown},
        y={place: m.label.replace(" (", "\n(") if narrow else m.label for place, m in shown.items()},
        grid=_panels(study, len(measures), keys, ax),
    )
    if len(curves.looks) > 1:
        chart.key |= {
            one.name: Line2D([], [], color=one.colour, ls=one.dash) for one in curves.looks.values()
        }
    if flag and len(flag.cases):
        chart.key[flag.meaning] = Line2D([], [], color="black", **_cross())
    for facet in chart:
        key = facet.value[1]
        names = _along(study, key) if _is_named(study, key) else None
        numeric = _is_numeric(study.summary[key])
        facet.ax.set_xscale("log" if _is_logarithmic(study, key) else "linear")
        for index, (look, rows) in enumerate(curves.groups(facet.rows)):
            x = names.places(rows) if names else rows[key].to_numpy(float)
            if study.sampled:
                _draw_samples(facet.ax, x, rows, look, alone=len(curves.looks) == 1)
            else:
                aside = 0.6 * ((index + 0.5) / len(curves.looks) - 0.5) * (not numeric)
                _draw_means(facet.ax, x + aside, rows, look, joined=numeric and len(x) > 1)
        if len(keys) > 1:
            facet.ax.label_outer()
    for facet in chart:
        plain_ticks(facet.ax.xaxis, 2 if narrow else 5)
        if _is_named(study, facet.value[1]):
            name_columns(facet.ax, _along(study, facet.value[1]).names)
    return chart.finish()


def _panels(study: Study, measures: int, keys: Sequence[str], ax: Axes | None) -> list[Axes]:
    if len(keys) > 1:
        return panels(measures * len(keys), len(keys), 1.6, sharex="col", sharey="row")[1]
    if measures > 1:
        return panels(measures, 3, 2.1 if _is_numeric(study.summary[keys[0]]) else 2.8)[1]
    return [one_panel(ax)]


def heat_maps(
    study: Study,
    measures: Sequence[Measure],
    x: str,
    y: str,
    scenarios: Sequence[str],
    flag: Flag | None,
    ax: Axes | None = None,
) -> Axes:
    """The scenarios of one measure stand in a column, and share a colour scale."""
    shown = {(name, measure.column): measure for name in scenarios for measure in measures}
    titles = {place: m.name + f": {place[0]}" * (len(study.scenarios) > 1) for place, m in shown.items()}
    columns, rows = _along(study, x), _along(study, y)
    chart = Chart(
        _grid_means(study, measures, ["scenario", x, y], flag),
        ax,
        panels=By(("scenario", "measure"), titles),
        x=dict.fromkeys(shown, x),
        y=dict.fromkeys(shown, y),
        share="",
        columns=min(2, len(measures)),
        height=float(np.clip(1.1 + 0.25 * len(rows.looks), 1.9, 3.0)),
        grid=[one_panel(ax, 3.4, 5.5)] if len(shown) == 1 else (),
    )
    units = {place: measure.unit or "%" * measure.percent for place, measure in shown.items()}
    chart.cells(columns, rows, "mean", units, scales="measure")
    shrink = min(1, _FULL_SIZE_CROSSES / max(len(rows.looks), len(columns.looks)))
    for facet in chart:
        flagged = facet.rows[facet.rows["note"] != ""]
        corners = columns.places(flagged) + 0.3, rows.places(flagged) + 0.3
        for colour, width in (("white", 2.2), ("black", 0.9)):
            facet.ax.plot(*corners, color=colour, **_cross(shrink * (3.5 + width / 3), shrink * width))
    return chart.finish()


def _grid_means(study: Study, measures: Sequence[Measure], by: list[str], flag: Flag | None) -> pd.DataFrame:
    """Each measure's `means`, with a `note` on those that hold a flagged case."""
    tables, order = [], by[-1:] if _is_numeric(study.summary[by[-1]]) else []
    for measure in measures:
        table = means(study, measure, by).sort_values(order, kind="stable")
        table[["low", "high"]] = table[["low", "high"]].clip(*measure.limits)
        tables.append(as_shown(table, measure))
    flagged = study.summary.loc[study.summary["case"].isin(flag.cases if flag else []), by]
    notes = _spelled(study, flagged, by).drop_duplicates().assign(note=flag.meaning if flag else "")
    return _spelled(study, pd.concat(tables), by).merge(notes, "left", by).fillna({"note": ""})


def _samples(study: Study, measure: Measure, key: str, flag: Flag | None) -> pd.DataFrame:
    """Some sampled points' means over replicates, and the means of equal shares of all the points."""
    runs = study.summary.assign(mean=numbers(study.summary, measure.column))
    if study.design == "sensitivity":
        # The later blocks repeat these values.
        runs = runs[runs["point"] < 2 * study.samples]
    points = runs.groupby("case").agg({"scenario": "first", key: "first", "mean": "mean"}).dropna()
    dots = points.groupby("scenario").head(_MOST_DOTS // min(MOST_CASES, len(study.scenarios)))
    notes = np.where(dots.index.isin(flag.cases), flag.meaning, "") if flag else ""
    parts = [dots.assign(of="point", note=notes)]
    for scenario, rows in points.groupby("scenario"):
        if len(rows) >= 6:
            shares = (rows[key].rank(method="first") - 1) * min(_BINS, len(rows) // 3) // len(rows)
            line = rows.groupby(shares).agg({key: "median", "mean": "mean"})
            parts.append(line.assign(scenario=scenario, of="share of the points", note=""))
    return as_shown(pd.concat(parts), measure).assign(setting=key)


def _draw_means(ax: Axes, x: np.ndarray, rows: pd.DataFrame, look: Look, joined: bool) -> None:
    mean, marked = rows["mean"].to_numpy(), (rows["note"] != "").to_numpy()
    if joined:
        ax.fill_between(x, rows["low"], rows["high"], color=look.colour, alpha=0.18, linewidth=0)
        ax.plot(x, mean, color=look.colour, linestyle=look.dash)
    else:
        ax.vlines(x, rows["low"], rows["high"], color=look.colour)
    ax.plot(x[~marked], mean[~marked], "o", color=look.colour, markersize=3 if len(x) < 30 else 1)
    ax.plot(x[marked], mean[marked], color=look.colour, **_cross())


def _draw_samples(ax: Axes, x: np.ndarray, rows: pd.DataFrame, look: Look, alone: bool) -> None:
    y, points, marked = rows["mean"].to_numpy(), rows["of"] == "point", rows["note"] != ""
    dots: dict[str, Any] = {"markersize": 2.2, "markeredgewidth": 0, "alpha": 0.3, "rasterized": True}
    ax.plot(x[points & ~marked], y[points & ~marked], "o", color=look.colour, **dots)
    ax.plot(x[marked], y[marked], color=look.colour, **_cross(3.5, 0.6))
    ax.plot(x[~points], y[~points], color="#D55E00" if alone else look.colour, linestyle=look.dash)


def _split_axis(study: Study, key: str) -> str | None:
    """The other axis of a two-axis grid, if each of its values can have a curve."""
    if study.sampled or len(study.axes) != 2 or len(study.scenarios) > 1:
        return None
    other = 1 - study.axes.index(key)
    return study.axes[other] if study.grid_sizes[other] <= _MOST_SPLITS else None


def _is_numeric(values: pd.Series) -> bool:
    return bool(values.dtype.kind in "if" and values.notna().all())


def _along(study: Study, key: str) -> By:
    """A swept key's values: numbers from the lowest, and anything else as text in the config's order."""
    values = _spelled(study, study.summary.sort_values("point").drop_duplicates(key), [key])[key]
    ordered = sorted(values) if _is_numeric(values) else values
    return By(key, {value: setting_text(value) for value in ordered})


def _spelled(study: Study, table: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """With the swept keys that aren't all numbers as text."""
    words = [key for key in keys if key in study.axes and not _is_numeric(study.summary[key])]
    return table.assign(**{key: table[key].astype(object).map(setting_text).astype("str") for key in words})


def _curves(study: Study, key: str) -> By:
    if split := _split_axis(study, key):
        values = _along(study, split).looks
        return By(split, {value: study.label({split: value}) for value in values}, ramp(len(values)))
    names = study.scenarios[:MOST_CASES]
    return By("scenario", {name: Look(name, study.colour(name), study.dash(name)) for name in names})


def _is_named(study: Study, key: str) -> bool:
    """Whether its values stand evenly by name: text, or a grid of 0 and then several powers of ten."""
    if study.sampled or not _is_numeric(study.summary[key]):
        return not _is_numeric(study.summary[key])
    values = list(_along(study, key).looks)
    return bool(len(values) > 2 and values[0] == 0 and values[-1] >= 100 * values[1])


def _is_logarithmic(study: Study, key: str) -> bool:
    """As sampled, or a grid whose values would crowd at the low end."""
    if study.sampled or not _is_numeric(study.summary[key]):
        return bool(study.axis_records[key].log)
    values = np.array(list(_along(study, key).looks), float)
    return bool(len(values) > 2 and values[0] > 0 and np.diff(values).max() > 8 * np.diff(values).min())
