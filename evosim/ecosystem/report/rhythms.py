"""The population's spectrum, and its lag behind the climate."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evosim.analysis.intervals import margin
from evosim.ecosystem.analysis import rhythms
from evosim.ecosystem.report import reading
from evosim.ecosystem.report.drawing import Key, Only, case_panels, draw_estimate, ecosystem_study, why_empty
from evosim.ecosystem.report.plans import has_cycle
from evosim.report.colours import GREY
from evosim.report.study import Case, Sources, Study
from evosim.report.style import add_key, plain_ticks, say_empty, styled

#: In recorded rounds.
_LONGEST_LAG = 25
_PALER = "#999999"


@dataclass(frozen=True)
class Rhythm:
    """One case's runs after the burn-in, less those that died out. Periods and lags are in rounds."""

    runs: int
    periods: np.ndarray
    lags: np.ndarray
    #: [run, period] for `population` and `harshness`, which is |climate|.
    spectra: dict[str, np.ndarray]
    #: [run, lag] of the population with `harshness` and `climate`.
    correlations: dict[str, np.ndarray]
    #: Each run's lag behind the harshness, or NaN.
    delays: np.ndarray


def case_rhythms(study: Study) -> dict[int, Rhythm]:
    """Of the cases that have enough rounds."""
    parts: dict[int, list[Rhythm]] = {}
    for piece in reading.pieces(study, "rounds", ["round", "climate", "population"]):
        for _, rows in piece.groupby("case"):
            case = study.case(rows["case"].iloc[0])
            if len(rounds := reading.even_rounds(study, case)) >= rhythms.FEWEST_ROUNDS:
                kept = rows.loc[rows["round"].isin(rounds), ["climate", "population"]].to_numpy(float)
                climate, population = kept.T.reshape(2, -1, len(rounds))
                parts.setdefault(case.number, []).append(_rhythm(study, case, climate, population))
    return {case: _joined(found) for case, found in parts.items()}


def _rhythm(study: Study, case: Case, climate: np.ndarray, population: np.ndarray) -> Rhythm:
    every, reach = study.setting(case, "record.every", 1), min(_LONGEST_LAG, population.shape[1] // 4)
    if has_cycle(study.settings[case.number]):
        # Half a cycle on, a lag can't be told from a lead.
        reach = min(reach, max(2, int(study.setting(case, "climate.period") / every / 2)))
    living, drivers = ~rhythms.died_out(population), {"harshness": np.abs(climate), "climate": climate}
    periods, power = rhythms.spectrum(population)
    spectra = {"population": power[living], "harshness": rhythms.spectrum(drivers["harshness"])[1][living]}
    correlations = {k: rhythms.cross_correlation(v, population, reach)[living] for k, v in drivers.items()}
    delays = every * rhythms.trough_lags(correlations["harshness"])
    lags = every * np.arange(-reach, reach + 1)
    return Rhythm(len(population), every * periods, lags, spectra, correlations, delays)


def _joined(parts: list[Rhythm]) -> Rhythm:
    first = parts[0]
    return Rhythm(
        sum(part.runs for part in parts),
        first.periods,
        first.lags,
        {name: np.vstack([part.spectra[name] for part in parts]) for name in first.spectra},
        {name: np.vstack([part.correlations[name] for part in parts]) for name in first.correlations},
        np.concatenate([part.delays for part in parts]),
    )


@styled
def plot_spectrum(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The periods at which the population swings after the burn-in, beside those of |climate|."""
    study = ecosystem_study(results, only, "rounds")
    grid = case_panels(study, ax, "Period (rounds)", "Share of variance per octave")
    for panel, case in grid:
        panel.set(xscale="log", xmargin=0)
        if found := _drawable(panel, study, case):
            harshness = _estimate(found.spectra["harshness"])
            panel.plot(found.periods, harshness["mean"], color=_PALER, linestyle="--", linewidth=1)
            draw_estimate(panel, found.periods, _estimate(found.spectra["population"]), case.colour)
            _note(panel, found, "The climate doesn't swing" * bool(harshness["mean"].isna().all()))
    first = grid[0][0]
    plain_ticks(first.xaxis, 6)
    first.set_ylim(0, 1.15 * first.get_ylim()[1])
    add_key(first, _key(study, "Population", "|Climate|: its distance from 0"), own_figure=ax is None)
    return first


@styled
def plot_lag(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The population's correlation with the |climate| of earlier rounds, and with the climate itself."""
    study = ecosystem_study(results, only, "rounds")
    grid = case_panels(study, ax, "Rounds by which the population follows", "Correlation")
    for panel, case in grid:
        if not (found := _drawable(panel, study, case)):
            continue
        harshness, signed = (_estimate(found.correlations[name]) for name in ("harshness", "climate"))
        if harshness["mean"].isna().all() and signed["mean"].isna().all():
            say_empty(panel, "The climate doesn't swing")
            continue
        panel.vlines(0, -1, 1, color=GREY, linewidth=0.5)
        panel.plot(found.lags, signed["mean"], color=_PALER, linestyle="--", linewidth=1)
        draw_estimate(panel, found.lags, harshness, case.colour)
        panel.set_xmargin(0)
        _note(panel, found, _lag_text(found.delays))
    first = grid[0][0]
    first.set(ylim=(-1, 1.3), yticks=[-1, -0.5, 0, 0.5, 1])
    key = _key(study, "With |climate|: cold and heat alike", "With the climate itself (+ is hot)")
    add_key(first, key, own_figure=ax is None)
    return first


def _drawable(ax: Axes, study: Study, case: Case) -> Rhythm | None:
    """The case's rhythm, or else the panel says why it has none."""
    found = study.once(case_rhythms).get(case.number)
    if found is None:
        say_empty(ax, why_empty(study, case, "rounds", "Too few recorded rounds"))
    elif not len(found.delays):
        say_empty(ax, "Every run died out" if found.runs > 1 else "The run died out")
    elif np.isnan(found.spectra["population"]).all():
        say_empty(ax, "The population doesn't swing")
    else:
        return found
    return None


def _estimate(runs: np.ndarray) -> pd.DataFrame:
    """`mean`, `low` and `high` over the runs that have a value. A case has one run of each replicate."""
    table = pd.DataFrame(runs)
    mean, half = table.mean(), margin(table.std(), table.count())
    return pd.DataFrame({"mean": mean, "low": mean - half, "high": mean + half})


def _lag_text(delays: np.ndarray) -> str:
    clear = int(np.isfinite(delays).sum())
    if 2 * clear <= len(delays):
        return "No clear lag"
    mean, _, high = _estimate(delays).iloc[0]
    text = f"Lag {mean:z.2f}".replace("-", "−") + (f" ± {high - mean:.2f}" if clear > 1 else "")
    return text + (f" in {clear:,} of {len(delays):,} runs" if clear < len(delays) else "")


def _note(ax: Axes, found: Rhythm, text: str) -> None:
    dead = found.runs - len(found.delays)
    lines = filter(None, [text, f"Without {dead:,} of {found.runs:,} runs that died out" * bool(dead)])
    ax.text(0.02, 0.99, "\n".join(lines), transform=ax.transAxes, va="top", size=7, in_layout=False)


def _key(study: Study, solid: str, dashed: str) -> Key:
    colour = study.cases[0].colour if len(study.cases) == 1 else "#333333"
    return [
        (Line2D([], [], color=colour), solid),
        (Line2D([], [], color=_PALER, linestyle="--", linewidth=1), dashed),
    ]
