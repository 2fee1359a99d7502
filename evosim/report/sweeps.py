"""The section on a sweep, for any model: response curves, heat maps or sensitivity indices."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, islice

import pandas as pd

from evosim.report.indices import index_bars, indices_of
from evosim.report.parts import Finding, Paragraph, Part, Picture, Section
from evosim.report.responses import Flag, heat_maps, response_curves, split_axis
from evosim.report.study import MOST_CASES, Study
from evosim.report.words import Measure, listed

_MOST_AXES, _MOST_PAIRS, _MOST_SCENARIOS = 12, 3, 4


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
        indices = study.once(indices_of, measure.column)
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
    split = split_axis(study, axes[0])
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
    tables = {measure: study.once(indices_of, measure.column) for measure in measures}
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
