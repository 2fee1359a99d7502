"""The population's spectrum, and its lag behind the climate."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.ecology.terrains import with_landscape
from evosim.ecosystem.analysis import rhythms
from evosim.ecosystem.report.reading import ecosystem_study
from evosim.report import reading
from evosim.report.cases import Only, case_chart, why_empty
from evosim.report.charts import By, Chart, Look
from evosim.report.colours import GREY
from evosim.report.parts import Picture
from evosim.report.pictures import interval_note, picture
from evosim.report.plans import changes_in, events_in, has_cycle
from evosim.report.study import Case, Sources, Study
from evosim.report.style import styled

#: In recorded rounds.
_LONGEST_LAG = 25
_STILL = "The climate doesn't swing"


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


def rhythm_parts(study: Study) -> Iterator[Picture]:
    if "rounds" not in study.tables:
        return
    every = max(study.setting(case, "record.every", 1) for case in study.cases)
    caption = (
        "Over the rounds after the burn-in, less their linear trend. A peak is a period at which the "
        "population swings, and equal areas are equal shares of its variance. Cold and heat both do harm, so "
        "it is held against |climate|, which swings twice in a cycle that crosses 0. A population that lies "
        "below |climate| at short periods smooths out fast weather."
    )
    if every > 1:
        caption += (
            f" Only one round in {every:,} was recorded, so swings shorter than {2 * every:,} rounds pass "
            "for longer ones."
        )
    if any(changes_in(own) or events_in(own) for own in (study.settings[c.number] for c in study.cases)):
        caption += " A change or an event is no cycle, but adds to the long periods."
    yield picture(study, plot_spectrum, "The population's spectrum", caption + interval_note(study))
    caption = (
        "The correlation of the population with the climate some rounds before, over the same rounds. Harsh "
        "weather lowers the population, so the lag is where the solid curve is lowest, found in each run. "
        "The dashed curve keeps the climate's sign: where the mean is near 0, cold and heat largely cancel "
        "in it. A cycle repeats in the curves, so values left of 0 don't mean that the population leads."
    )
    if with_landscape(study):
        caption += " On a map with cold and hot patches, a swing that harms some helps others."
    if every > 1:
        caption += f" A lag shorter than the {every:,} rounds between records is only a rough guess."
    yield picture(study, plot_lag, "The lag behind the climate", caption + interval_note(study))


def case_rhythms(study: Study) -> dict[int, Rhythm]:
    """Of the cases that have enough rounds."""
    parts: dict[int, list[Rhythm]] = {}
    for piece in reading.pieces(study, "rounds", ["round", "climate", "population"]):
        for _, rows in piece.groupby("case"):
            case = study.case(rows["case"].iloc[0])
            if len(rounds := reading.even_rounds(study, case)) >= rhythms.FEWEST_ROUNDS:
                even = rows.loc[rows["round"].isin(rounds), ["climate", "population"]].to_numpy(float)
                climate, population = even.T.reshape(2, -1, len(rounds))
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
    found, empty = _drawable(study)
    frame = _frame(found, "period", "variance_per_octave", lambda one: (one.periods, one.spectra))
    chart = case_chart(
        study, frame, ax, "Period (rounds)", "Share of variance per octave", log="x", empty=empty
    )
    names = {"harshness": "|Climate|: its distance from 0", "population": "Population"}
    _draw(chart, "period", "variance_per_octave", names)
    _note(chart, found, lambda one: _STILL * bool(np.isnan(one.spectra["harshness"]).all()))
    chart.first.set_ylim(0, 1.15 * chart.first.get_ylim()[1])
    return chart.finish()


@styled
def plot_lag(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The population's correlation with the |climate| of earlier rounds, and with the climate itself."""
    study = ecosystem_study(results, only, "rounds")
    found, empty = _drawable(study)
    frame = _frame(found, "lag", "correlation", lambda one: (one.lags, one.correlations))
    chart = case_chart(study, frame, ax, "Rounds by which the population follows", "Correlation", empty=empty)
    for facet in chart.filled():
        facet.ax.vlines(0, -1, 1, color=GREY, linewidth=0.5)
    names = {
        "climate": "With the climate itself (+ is hot)",
        "harshness": "With |climate|: cold and heat alike",
    }
    _draw(chart, "lag", "correlation", names)
    _note(chart, found, lambda one: _lag_text(one.delays))
    chart.first.set(ylim=(-1, 1.3), yticks=[-1, -0.5, 0, 0.5, 1])
    return chart.finish()


def _drawable(study: Study) -> tuple[dict[int, Rhythm], dict[int, str]]:
    """The cases whose population swings, and what each case's panel says if it stays empty."""
    found, empty = {}, why_empty(study, "rounds", "Too few recorded rounds")
    for case, rhythm in study.once(case_rhythms).items():
        if not len(rhythm.delays):
            empty[case] = "Every run died out" if rhythm.runs > 1 else "The run died out"
        elif np.isnan(rhythm.spectra["population"]).all():
            empty[case] = "The population doesn't swing"
        else:
            found[case], empty[case] = rhythm, _STILL
    return found, empty


def _frame(
    found: dict[int, Rhythm],
    x: str,
    y: str,
    read: Callable[[Rhythm], tuple[np.ndarray, dict[str, np.ndarray]]],
) -> pd.DataFrame:
    parts = []
    for case, rhythm in found.items():
        places, series = read(rhythm)
        parts += [
            pd.DataFrame({"case": case, "series": name, x: places, **reading.estimates(runs)})
            for name, runs in series.items()
            if not np.isnan(runs).all()
        ]
    return reading.joined(parts).rename(columns={"mean": y})


def _draw(chart: Chart, x: str, y: str, names: dict[str, str]) -> None:
    """The first series is dashed and pale, and the second has the case's colour and its interval."""
    behind, ahead = names
    colour = chart.facets[0].look.colour if len(chart.facets) == 1 else None
    series = By(
        "series", {behind: Look(names[behind], "#999999", "--", width=1), ahead: Look(names[ahead], colour)}
    )
    chart.where(series=behind).curves(x, y, series, band=None)
    chart.where(series=ahead).curves(x, y, series)


def _lag_text(delays: np.ndarray) -> str:
    clear = int(np.isfinite(delays).sum())
    if 2 * clear <= len(delays):
        return "No clear lag"
    mean, _, high = (ends[0] for ends in reading.estimates(delays).values())
    text = f"Lag {mean:z.2f}".replace("-", "−") + (f" ± {high - mean:.2f}" if clear > 1 else "")
    return text + (f" in {clear:,} of {len(delays):,} runs" if clear < len(delays) else "")


def _note(chart: Chart, found: dict[int, Rhythm], say: Callable[[Rhythm], str]) -> None:
    for facet in chart.filled():
        rhythm, ax = found[facet.value], facet.ax
        dead = rhythm.runs - len(rhythm.delays)
        lines = filter(
            None, [say(rhythm), f"Without {dead:,} of {rhythm.runs:,} runs that died out" * bool(dead)]
        )
        ax.text(0.02, 0.99, "\n".join(lines), transform=ax.transAxes, va="top", size=7, in_layout=False)
