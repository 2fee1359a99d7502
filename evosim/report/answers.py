"""The section, the methods and the figures of a question's report."""

from collections.abc import Iterator
from itertools import combinations, pairwise, product
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from evosim.config.wording import counted
from evosim.experiment.manifest import Answer
from evosim.inference.thresholds import response, scan_means
from evosim.report.cases import picture
from evosim.report.censuses import census_figures
from evosim.report.charts import By, Chart, Look, with_frame
from evosim.report.colours import CONTRAST, PALE
from evosim.report.parts import Finding, Part, Picture, Section, Table
from evosim.report.study import Study
from evosim.report.style import label_axes, legend, panels, styled
from evosim.report.words import listed, number, setting_text, wrapped, wrapped_key

_BINS, _MOST_RUNS_IN_A_DOT, _MOST_UNFOLDED, _MOST_PAIRS = 30, 120, 20, 3
_INTERVAL = {
    "n": "Replicates",
    "low": "95% interval from",
    "high": "to",
    "spread_kept": "Spread, over the prior's",
}
_HEADINGS = {
    "estimates": _INTERVAL,
    "differences": _INTERVAL,
    "statistics": {"observed": "Data", "median": "Median run", "low": "95% range from", "high": "to"},
}
_CHECK = (
    "Among many statistics, a few lie outside their ranges by chance. One fails only if the data is further "
    "out in it than 19 in 20 fitted runs are in any of theirs."
)


def answer_section(study: Study, answer: Answer) -> Section:
    parts: list[Part] = [
        Finding(text, warning=not answer.reached and not n) for n, text in enumerate(answer.sentences)
    ]
    for name, headings in _HEADINGS.items():
        if name in answer.tables and len(table := answer.table(name)):
            header = [headings.get(key, key if key in study.axes else key.capitalize()) for key in table]
            labels = sum(not pd.api.types.is_numeric_dtype(table[key]) for key in table)
            rows = [list(map(_text, row)) for row in table.to_numpy(object)]
            caption = _CHECK if "fails" in table else ""
            folded = bool(caption) and len(rows) > _MOST_UNFOLDED and answer.reached
            parts.append(Table(name.capitalize(), header, rows, caption, labels, folded))
    if len(study.summary) and answer.question in ("find", "fit"):
        parts += [_crossing(study, answer)] if answer.question == "find" else _fit_figures(study, answer)
    if _is_of_census(answer) and len(answer.table("statistics")):
        parts += census_figures(study, answer)
    return Section("Answer", parts)


def _is_of_census(answer: Answer) -> bool:
    return "time" in answer.tables.get("data", ()) and "count" in answer.tables["data"]


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return cell if isinstance(cell, str) else f"{cell:,}" if isinstance(cell, int) else number(cell, digits=4)


def answer_methods(study: Study, answer: Answer) -> Iterator[str]:
    """What was asked, and how it was answered."""
    facts = answer.facts
    if answer.question == "until":
        targets = (given.rpartition("=") for flag, given in pairwise(answer.arguments) if flag == "--until")
        what = "difference from the baseline" if len(study.scenarios) > 1 else "mean"
        widths = listed((f"± {setting_text(float(width))} for {name}" for name, _, width in targets), 12)
        yield (
            f"Replicates were added, up to {counted(int(answer.arguments[-1]), 'run')}, until the 95% "
            f"interval of each {what} was within {widths} (Chow and Robbins's rule)."
        )
    elif answer.question == "find":
        yield (
            f"We searched {_ranges(study)} for the value at which {facts['measure']}, averaged over runs, "
            f"crosses {setting_text(facts['level'])}. After a scan of nine values, each batch of runs was "
            "spread over the interval so far. The response was fitted by isotonic regression, and the 95% "
            "interval holds the crossings that a likelihood-ratio test doesn't reject (Banerjee and Wellner)."
        )
    elif answer.question == "patterns":
        patterns = listed(answer.table("statistics")["statistic"], 12)
        yield f"We compared the runs with {_data_in_words(answer)}, in {patterns}."
    else:
        yield (
            f"We fitted the model to {_data_in_words(answer)} by sequential approximate Bayesian "
            f"computation, with uniform priors for {_ranges(study)}."
        )
        columns: dict[str, list[str]] = {}
        for column, _, statistic in (one.partition(": ") for one in facts["statistics"]):
            columns.setdefault(column, []).append(statistic)
        named = [f"{column} ({_briefly(own)})" if any(own) else column for column, own in columns.items()]
        yield (
            f"The statistics were those of {listed(named, 12)}. Regression weighed them by what they tell of "
            "the settings (Fearnhead and Prangle). Unless enough runs matched the data exactly, the nearest "
            "30% were kept and adjusted for the distance that was left (Beaumont, Zhang and Balding)."
        )
        if "statistics" in answer.tables and len(answer.table("statistics")):
            yield (
                f"The fit was checked against {len(facts['fitted_runs'])} runs from the posterior, by a "
                "global envelope test of all the statistics at the 5% level."
            )
    if _is_of_census(answer):
        yield "Each run was counted at the census's times, from the first round after the burn-in."
    yield from facts.get("definitions", ())
    if not answer.reached:
        yield f"The question was left open. {answer.sentences[0]}"


def _data_in_words(answer: Answer) -> str:
    data = answer.table("data")
    held = listed(data.columns.drop("round", errors="ignore"), 12)
    if "round" in data:
        held += f" in {counted(len(data), 'round')} from {data['round'].min()} to {data['round'].max()}"
    elif _is_of_census(answer):
        held = f"{data['species'][data['count'] > 0].nunique():,} species at {data['time'].nunique():,} times"
    return f"{PurePosixPath(answer.facts['data']).name} ({held})"


def _briefly(statistics: list[str]) -> str:
    others = [name for name in statistics if not name.startswith(("round ", "mean of "))]
    spans = len(statistics) - len(others)
    return listed([f"means over {counted(spans, 'span')} of rounds"] * bool(spans) + others, 12)


def _spans(study: Study) -> dict[str, dict[str, Any]]:
    """Each varied setting's `from`, `to` and `log`, and whether it is `whole`."""
    whole = study.summary.dtypes.map(pd.api.types.is_integer_dtype)
    return {key: study.vary[key] | {"whole": bool(whole[key])} for key in study.axes}


def _ranges(study: Study) -> str:
    ranges = (
        f"{key} from {setting_text(span['from'])} to {setting_text(span['to'])}"
        + " on a logarithmic scale" * span["log"]
        for key, span in _spans(study).items()
    )
    return listed(ranges, 12)


def _crossing(study: Study, answer: Answer) -> Picture:
    caption = (
        "A dot is the mean of neighbouring runs, with its 95% interval. The line is the isotonic fit, and "
        "the band is the crossing's interval."
    )
    return picture(study, plot_threshold, "The response and its crossing", caption, answer=answer)


def _fit_figures(study: Study, answer: Answer) -> Iterator[Part]:
    if not len(draws := answer.table("posterior")):
        return
    caption = "Each setting's posterior against its even prior, with the median and the 95% interval."
    if len(study.axes) > 1:
        caption += " Then come the most closely tied pairs: a slant means one can stand in for the other."
    yield Picture("posterior", "Priors and posteriors", caption, lambda: draw_posterior(draws, _spans(study)))
    if _is_of_census(answer):
        return
    caption = "Each fitted run has its own draw from the posterior, and its own random numbers."
    if "round" in answer.tables["data"] and not answer.facts["curves"]:
        caption += " Each also has its own climate, so it should look like the data without following it."
    yield picture(study, plot_fitted, "Fitted runs over the data", caption, answer=answer)


def threshold_frame(study: Study, answer: Answer) -> pd.DataFrame:
    """By `view`, `scenario` and `kind`: the measure's `mean` at each `value` of the setting.

    Rows of `runs` have the mean's interval and `n`, those of the `fit` neither, and the `crossing` has the
    interval of its value.
    """
    ((key, span),) = _spans(study).items()
    measure, estimates = answer.facts["measure"], answer.table("estimates")
    runs = study.summary[study.summary["run"] < answer.facts["runs"]].sort_values(key, kind="stable")
    views, parts = {"Whole range": (-np.inf, np.inf)}, []
    if len(found := estimates.dropna()):
        spare = 1.5 * (found["high"] - found["low"]).max() + span["whole"]
        views["Close up"] = (found["low"].min() - spare, found["high"].max() + spare)
    scenarios = list(zip(estimates.itertuples(), answer.facts["rising"], strict=True))
    for (view, ends), (row, rising) in product(views.items(), scenarios):
        own = runs.loc[runs["scenario"] == row.scenario, [key, measure]].astype(float).dropna()
        x, y = own[own[key].between(*ends)].to_numpy().T
        if not len(x):
            continue
        kinds = {"runs": scan_means(_grouped(x), y).rename(columns={"count": "n"}).reset_index(names="value")}
        if np.isfinite(row.value):
            values, _, _, fit = response(own[key].to_numpy(), own[measure].to_numpy(), rising)
            kinds["fit"] = pd.DataFrame({"value": values, "mean": fit})[(x[0] <= values) & (values <= x[-1])]
            crossing = {"value": row.value, "value_low": row.low, "value_high": row.high}
            kinds["crossing"] = pd.DataFrame([crossing]).assign(mean=answer.facts["level"])
        parts += [rows.assign(view=view, scenario=row.scenario, kind=kind) for kind, rows in kinds.items()]
    columns = ["view", "scenario", "kind", "value", "mean", "low", "high", "n", "value_low", "value_high"]
    frame = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    return frame.reindex(columns=columns).astype({"n": "Int64"})


def _grouped(x: np.ndarray) -> np.ndarray:
    """Sorted values, each moved to the mean of its group. A value that was run many times is a group."""
    _, place, counts = np.unique(x, return_inverse=True, return_counts=True)
    alone = counts >= 4
    step = np.cumsum(counts * ~alone) // max(8, min(_MOST_RUNS_IN_A_DOT, len(x) // 12))
    starts = alone | np.roll(alone, 1) | (np.diff(step, prepend=0) > 0)
    return pd.Series(x).groupby(np.cumsum(starts)[place]).transform("mean").to_numpy()


@styled
def plot_threshold(study: Study, answer: Answer) -> Axes:
    frame = threshold_frame(study, answer)
    ((key, span),), y = _spans(study).items(), wrapped(answer.facts["measure"], 40)
    chart = Chart(
        frame, panels="view", x=key, y=y, log="x" * span["log"], share="", height=3, empty="Always undefined"
    )
    scenarios = By("scenario", {name: Look(name, study.colour(name)) for name in study.scenarios})
    chart.where(kind="runs").points("value", "mean", scenarios, markersize=3)
    chart.where(kind="fit").curves("value", "mean", scenarios, linewidth=1)
    chart.guide(y=answer.facts["level"])
    for facet in chart:
        facet.ax.set_xmargin(0.04)
        for row in facet.rows[facet.rows["kind"] != "fit"].itertuples():
            colour = study.colour(row.scenario)
            if row.kind == "runs":
                facet.ax.plot([row.value] * 2, [row.low, row.high], color=colour, linewidth=0.7, alpha=0.6)
            else:
                facet.ax.axvspan(row.value_low, row.value_high, color=colour, alpha=0.17, linewidth=0)
                facet.ax.axvline(row.value, color=colour, linewidth=0.7)
    return chart.finish()


@styled
def draw_posterior(draws: pd.DataFrame, spans: dict[str, dict[str, Any]]) -> Axes:
    """`draws` has a column for each setting, and `weight`."""
    weights, ties = draws["weight"], draws.corr("spearman").abs().fillna(0)
    pairs = sorted(combinations(spans, 2), key=lambda pair: -ties.loc[pair])[:_MOST_PAIRS]
    cells = [*((key, key) for key in spans), *pairs]
    figure, grid = panels(len(cells), 3, 1.8)
    for panel, (x, y) in zip(grid, cells, strict=True):
        span = spans[x]
        panel.set_xscale("log" if span["log"] else "linear")
        if x == y:
            edges = (np.geomspace if span["log"] else np.linspace)(span["from"], span["to"], _BINS + 1)
            if span["whole"] and span["to"] - span["from"] < 2 * _BINS and not span["log"]:
                edges = np.arange(span["from"] - 0.5, span["to"] + 1)
            panel.set_xlim(edges[0], edges[-1])
            panel.axhspan(0, 100 / (len(edges) - 1), color=PALE, linewidth=0)
            panel.hist(draws[x], list(edges), weights=100 * weights, color=CONTRAST[0], alpha=0.75)
            ends = np.quantile(draws[x], [0.025, 0.5, 0.975], weights=weights, method="inverted_cdf")
            for end, dash in zip(ends, ":-:", strict=True):
                panel.axvline(end, color="black", linestyle=dash, linewidth=0.8)
        else:
            panel.set_yscale("log" if spans[y]["log"] else "linear")
            panel.scatter(draws[x], draws[y], 3 * len(draws) * weights, CONTRAST[0], alpha=0.4, linewidths=0)
        up = "Share of draws (%)" if x == y else wrapped_key(y, 22)
        label_axes(panel, wrapped_key(x, 24), up, ticks=3)
    legend(figure, [Patch(color=PALE), Patch(color=CONTRAST[0], alpha=0.75)], ["Prior", "Posterior"])
    return with_frame(grid[0], draws)


def fitted_frame(study: Study, answer: Answer) -> pd.DataFrame:
    """Each `measure`'s `value` by `source` (`data` or `fitted run`), `run` and any `round`."""
    data, facts, summary = answer.table("data"), answer.facts, study.summary
    # The first folders give only the number at which the fitted runs start.
    runs = (
        facts["fitted_runs"]
        if "fitted_runs" in facts
        else summary["run"][summary["run"] >= facts["first_fitted"]]
    )
    time = ["round"] * ("round" in data)
    pieces = study.pieces("fitted", list(data), runs) if time else [summary[summary["run"].isin(runs)]]
    parts = [
        data.assign(source="data"),
        *(piece[["run", *data]].assign(source="fitted run") for piece in pieces),
    ]
    wide = pd.concat(parts).reindex(columns=["source", "run", *data]).astype({"run": "Int64"})
    labelled = wide.set_index(["source", "run", *time]).astype(float).rename_axis(columns="measure")
    return labelled.stack(future_stack=True).rename("value").reset_index()


@styled
def plot_fitted(study: Study, answer: Answer) -> Axes:
    frame = fitted_frame(study, answer)
    over_time = "round" in frame
    x, y = ("Round", "") if over_time else ("", "Fitted runs")
    chart = Chart(
        frame, panels="measure", x=x, y=y, share="x" * over_time, columns=1 if over_time else 3, height=2
    )
    for facet in chart.where(source="fitted run"):
        if over_time:
            lines = facet.rows.pivot(index="round", columns="run", values="value")
            lone = "_" * (len(lines) == 1)
            facet.ax.plot(lines.index, lines, color=CONTRAST[0], alpha=0.2, linewidth=0.5, marker=lone)
        else:
            facet.ax.hist(facet.rows["value"].dropna(), 12, color=CONTRAST[0], alpha=0.75)
    for facet in chart.where(source="data"):
        heights = (facet.rows["round"], facet.rows["value"]) if over_time else (facet.rows["value"], 0)
        facet.ax.plot(*heights, "o", color="black", markersize=2 if over_time else 6, clip_on=False)
    chart.key["Data"] = Line2D([], [], color="black", marker="o", linestyle="")
    chart.key["Fitted runs"] = Line2D([], [], color=CONTRAST[0])
    return chart.finish()
