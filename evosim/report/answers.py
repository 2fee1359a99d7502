"""The sections and figures of a question's report."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from evosim.experiment.answers import Answer
from evosim.inference.thresholds import response, scan_means
from evosim.report.colours import CONTRAST, GREY, PALE
from evosim.report.parts import Finding, Paragraph, Part, Picture, Section, Table
from evosim.report.study import Study
from evosim.report.style import add_key, label_axes, panels, say_empty, styled
from evosim.report.words import listed, number, wrapped

_BINS, _RUNS_IN_A_DOT = 30, 40
_HEADINGS = {
    "n": "Replicates",
    "low": "95% interval from",
    "high": "to",
    "spread_kept": "Spread, over the prior's",
}


def answer_section(study: Study, answer: Answer) -> Section:
    parts: list[Part] = [
        Finding(text, warning=not answer.reached and not n) for n, text in enumerate(answer.sentences)
    ]
    for name in ("estimates", "differences"):
        if name in answer.tables and len(table := answer.table(name)):
            labels = sum(not pd.api.types.is_numeric_dtype(table[column]) for column in table)
            header = [
                _HEADINGS.get(column, column if column in study.axes else column.capitalize())
                for column in table
            ]
            parts.append(
                Table(
                    name.capitalize(),
                    header,
                    [list(map(_text, row)) for row in table.to_numpy(object)],
                    labels=labels,
                )
            )
    if len(study.summary):
        parts += {"find": _find_parts, "fit": _fit_parts}.get(answer.question, lambda *_: ())(study, answer)
    return Section("Answer", parts)


def _text(cell: Any) -> str:
    return cell if isinstance(cell, str) else f"{cell:,}" if isinstance(cell, int) else number(cell, digits=4)


def _find_parts(study: Study, answer: Answer) -> Iterator[Part]:
    caption = (
        "A dot is the mean of neighbouring runs, with its 95% interval. "
        "The line is the isotonic fit, and the "
        "band is the crossing's interval. The right panel is the same, close up."
    )
    yield Picture(
        "threshold", "The response and its crossing", caption, partial(plot_threshold, study, answer)
    )
    yield Paragraph(
        "Nine values were scanned first. Each later batch was spread "
        "over the interval so far, which holds the "
        "crossings that a likelihood-ratio test for a monotone response doesn't reject. Every run is a "
        "replicate of its own."
    )


def _fit_parts(study: Study, answer: Answer) -> Iterator[Part]:
    if not len(answer.table("posterior")):
        return
    caption = (
        "On the diagonal, each setting's posterior against its even "
        "prior, with the median and the 95% interval."
    )
    caption += (
        " Below it, each pair's draws, close up: a slant means that one can stand in for the other."
        * (len(study.axes) > 1)
    )
    yield Picture("posterior", "Priors and posteriors", caption, partial(plot_posterior, study, answer))
    caption = "Each fitted run has its own draw from the posterior, and its own random numbers."
    if "round" in answer.tables["data"] and not answer.facts["curves"]:
        caption += " Each also has its own climate, so it should look like the data without following it."
    yield Picture("fitted", "Fitted runs over the data", caption, partial(plot_fitted, study, answer))
    basis = (
        "the curves themselves, since all replicates share their course"
        if answer.facts["curves"]
        else "statistics"
    )
    basis = basis if "round" in answer.tables["data"] else "summary measures"
    yield Paragraph(
        f"The fit is by approximate Bayesian computation, to {basis}: "
        f"{listed(answer.facts['statistics'], 12)}. "
        "Regression weighs these by what they tell of the settings. "
        "The nearest 30% of the runs are kept, and "
        "adjusted for the distance that is left."
    )


@styled
def plot_threshold(study: Study, answer: Answer) -> Axes:
    (key,), measure, estimates = study.axes, answer.facts["measure"], answer.table("estimates")
    found = estimates.dropna()
    _, grid = panels(1 + bool(len(found)), 2, 3)
    runs = study.summary[study.summary["run"] < answer.facts["runs"]].sort_values(key, kind="stable")
    for panel in grid:
        shown = runs
        if panel is not grid[0]:
            spare = 1.5 * (found["high"] - found["low"]).max() + pd.api.types.is_integer_dtype(runs[key])
            shown = runs[runs[key].between(found["low"].min() - spare, found["high"].max() + spare)]
        for row, rising in zip(estimates.itertuples(), answer.facts["rising"], strict=True):
            x, y = (
                shown.loc[shown["scenario"] == row.scenario, [key, measure]]
                .astype(float)
                .dropna()
                .to_numpy()
                .T
            )
            if not len(x):
                continue
            colour = study.colour(row.scenario)
            dots = scan_means(_grouped(x), y)
            panel.vlines(dots.index, dots["low"], dots["high"], color=colour, linewidth=0.7, alpha=0.6)
            panel.plot(dots.index, dots["mean"], "o", color=colour, markersize=3)
            if np.isfinite(row.value):
                every = runs.loc[runs["scenario"] == row.scenario, [key, measure]].astype(float).to_numpy().T
                values, _, _, fit = response(every[0], every[1], rising)
                inside = (x[0] <= values) & (values <= x[-1])
                panel.plot(values[inside], fit[inside], color=colour, linewidth=1)
                panel.axvspan(row.low, row.high, color=colour, alpha=0.17, linewidth=0)
                panel.axvline(row.value, color=colour, linewidth=0.7)
        panel.axhline(answer.facts["level"], color=GREY, linewidth=0.7, linestyle="--")
        panel.set_xscale("log" if _span(study, key)["log"] else "linear")
        label_axes(panel, key, wrapped(measure, 40), ticks=4)
    if runs[measure].isna().all():
        say_empty(grid[0], "Undefined in every run")
    key_of = [(Line2D([], [], color=study.colour(name)), name) for name in study.scenarios]
    add_key(grid[0], key_of if len(key_of) > 1 else [], own_figure=True)
    return grid[0]


def _grouped(x: np.ndarray) -> np.ndarray:
    """Sorted values, each moved to the mean of its group. A value that was run many times is a group."""
    _, place, counts = np.unique(x, return_inverse=True, return_counts=True)
    alone = counts >= 4
    step = np.cumsum(counts * ~alone) // max(8, min(_RUNS_IN_A_DOT * 3, len(x) // 12))
    starts = alone | np.roll(alone, 1) | (np.diff(step, prepend=0) > 0)
    return pd.Series(x).groupby(np.cumsum(starts)[place]).transform("mean").to_numpy()


@styled
def plot_posterior(study: Study, answer: Answer) -> Axes:
    keys, draws, estimates = (
        study.axes,
        answer.table("posterior"),
        answer.table("estimates").set_index("setting"),
    )
    _, grid = panels(len(keys) ** 2, len(keys), max(1.1, 2.9 - 0.45 * len(keys)))
    for panel, (row, column) in zip(grid, product(range(len(keys)), repeat=2), strict=True):
        if column > row:
            panel.remove()
            continue
        x, y, span = keys[column], keys[row], _span(study, keys[column])
        panel.set_xscale("log" if span["log"] else "linear")
        if row == column:
            panel.set_xlim(span["from"], span["to"])
            edges = (np.geomspace if span["log"] else np.linspace)(span["from"], span["to"], _BINS + 1)
            if (
                pd.api.types.is_integer_dtype(study.summary[x])
                and span["to"] - span["from"] < 2 * _BINS
                and not span["log"]
            ):
                edges = np.arange(span["from"] - 0.5, span["to"] + 1)
                panel.set_xlim(edges[0], edges[-1])
            panel.axhspan(0, 100 / (len(edges) - 1), color=PALE, linewidth=0)
            panel.hist(draws[x], list(edges), weights=100 * draws["weight"], color=CONTRAST[0], alpha=0.75)
            for end, dash in (("median", "-"), ("low", ":"), ("high", ":")):
                panel.axvline(estimates.loc[x, end], color="black", linestyle=dash, linewidth=0.8)
        else:
            panel.set_yscale("log" if _span(study, y)["log"] else "linear")
            panel.scatter(
                draws[x], draws[y], 3 * len(draws) * draws["weight"], CONTRAST[0], alpha=0.4, linewidths=0
            )
        name = (
            wrapped(x.replace(".", ". "), 70 // len(keys)).replace(". ", "."),
            wrapped(y.replace(".", ". "), 22).replace(". ", "."),
        )
        label_axes(panel, name[0], "Share of draws (%)" if row == column else name[1], ticks=3)
    add_key(
        grid[0],
        [(Patch(color=PALE), "Prior"), (Patch(color=CONTRAST[0], alpha=0.75), "Posterior")],
        own_figure=True,
    )
    return grid[0]


@styled
def plot_fitted(study: Study, answer: Answer) -> Axes:
    data = answer.table("data")
    columns, fitted = (
        data.columns.drop("round", errors="ignore"),
        study.summary[study.summary["run"] >= answer.facts["first_fitted"]],
    )
    curves = pd.concat(
        [pd.DataFrame(columns=["run", *data], dtype=float), *study.pieces("fitted", list(data))]
    )
    _, grid = panels(len(columns), 1 if "round" in data else 3, 2)
    for panel, name in zip(grid, columns, strict=True):
        if "round" in data:
            lines = curves.pivot(index="round", columns="run", values=name)
            panel.plot(
                lines.index,
                lines,
                color=CONTRAST[0],
                alpha=0.2,
                linewidth=0.5,
                marker="_" * (len(lines) == 1),
            )
            panel.plot(data["round"], data[name], "o", color="black", markersize=2)
            label_axes(panel, "Round", name)
        else:
            panel.hist(fitted[name].astype(float).dropna(), 12, color=CONTRAST[0], alpha=0.75)
            panel.axvline(data[name][0], color="black")
            label_axes(panel, wrapped(name, 28), "Fitted runs", ticks=3)
    key = [
        (Line2D([], [], color="black", marker="o", linestyle=""), "Data"),
        (Line2D([], [], color=CONTRAST[0]), "Fitted runs"),
    ]
    add_key(grid[0], key, own_figure=True)
    return grid[0]


def _span(study: Study, key: str) -> dict[str, Any]:
    return study.sources[0].manifest.config["sweep"]["vary"][key]
