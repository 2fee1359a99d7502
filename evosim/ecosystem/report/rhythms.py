"""The population's spectrum, and its lag behind the climate."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from evosim.ecology.report.reading import (
    Timeline,
    changes_in,
    estimates,
    even_rounds,
    events_in,
    has_cycle,
    pieces,
    tidy,
    with_landscape,
)
from evosim.ecosystem.analysis.rhythms import (
    FEWEST_ROUNDS,
    cross_correlation,
    died_out,
    spectrum,
    trough_lags,
)
from evosim.ecosystem.report.curves import ecosystem_plot
from evosim.report.cases import case_chart, interval_note, picture, why_empty
from evosim.report.charts import By, Chart, Look
from evosim.report.colours import GREY
from evosim.report.parts import Picture
from evosim.report.study import Case, Study

#: In recorded rounds.
_LONGEST_LAG = 25
_STILL = "The climate doesn't swing"


@dataclass(frozen=True)
class Rhythm:
    """One case's runs after the burn-in, less those that died out. Periods and lags are in rounds."""

    runs: int
    #: By period, for `population` and `harshness`, which is |climate|.
    spectra: Timeline
    #: By lag, of the population with `harshness` and `climate`.
    correlations: Timeline
    #: Each run's lag behind the harshness, or NaN.
    delays: np.ndarray


def rhythm_parts(study: Study) -> Iterator[Picture]:
    if "rounds" not in study.tables:
        return
    every = max(case.settings.record.every for case in study.cases)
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
    if any(changes_in(own) or events_in(own) for own in (c.settings for c in study.cases)):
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
    for piece in pieces(study, "rounds", ["round", "climate", "population"]):
        for number, rows in piece.groupby("case"):
            if len(rounds := even_rounds(study, case := study.case(number), "rounds")) >= FEWEST_ROUNDS:
                even = rows.loc[rows["round"].isin(rounds), ["climate", "population"]].to_numpy(float)
                climate, population = even.T.reshape(2, -1, len(rounds))
                parts.setdefault(number, []).append(_rhythm(case, climate, population))
    return {case: _joined(found) for case, found in parts.items()}


def _rhythm(case: Case, climate: np.ndarray, population: np.ndarray) -> Rhythm:
    every, reach = case.settings.record.every, min(_LONGEST_LAG, population.shape[1] // 4)
    if has_cycle(case.settings):
        # Half a cycle on, a lag can't be told from a lead.
        reach = min(reach, max(2, int(case.settings.climate.period / every / 2)))
    living, drivers = ~died_out(population), {"harshness": np.abs(climate), "climate": climate}
    periods, power = spectrum(population)
    spectra = {"population": power[living], "harshness": spectrum(drivers["harshness"])[1][living]}
    correlations = {k: cross_correlation(v, population, reach)[living] for k, v in drivers.items()}
    delays = every * trough_lags(correlations["harshness"])
    lags = every * np.arange(-reach, reach + 1)
    return Rhythm(len(population), Timeline(every * periods, spectra), Timeline(lags, correlations), delays)


def _joined(parts: list[Rhythm]) -> Rhythm:
    spectra, correlations = (
        Timeline(lines[0].rounds, {k: np.vstack([line.values[k] for line in lines]) for k in lines[0].values})
        for lines in ([part.spectra for part in parts], [part.correlations for part in parts])
    )
    delays = np.concatenate([part.delays for part in parts])
    return Rhythm(sum(part.runs for part in parts), spectra, correlations, delays)


@ecosystem_plot("rounds")
def plot_spectrum(study: Study, ax: Axes | None = None) -> Axes:
    """The periods at which the population swings after the burn-in, beside those of |climate|."""
    found, empty = _drawable(study)
    frame = tidy({case: one.spectra for case, one in found.items()}, estimates, "series", "period")
    frame = frame.rename(columns={"mean": "variance_per_octave"})
    chart = case_chart(
        study, frame, ax, "Period (rounds)", "Share of variance per octave", log="x", empty=empty
    )
    names = {"harshness": "|Climate|: its distance from 0", "population": "Population"}
    _draw(chart, "period", "variance_per_octave", names)
    _note(chart, found, lambda one: _STILL * bool(np.isnan(one.spectra.values["harshness"]).all()))
    chart.first.set_ylim(0, 1.15 * chart.first.get_ylim()[1])
    return chart.finish()


@ecosystem_plot("rounds")
def plot_lag(study: Study, ax: Axes | None = None) -> Axes:
    """The population's correlation with the |climate| of earlier rounds, and with the climate itself."""
    found, empty = _drawable(study)
    frame = tidy({case: one.correlations for case, one in found.items()}, estimates, "series", "lag")
    frame = frame.rename(columns={"mean": "correlation"})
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
        elif np.isnan(rhythm.spectra.values["population"]).all():
            empty[case] = "The population doesn't swing"
        else:
            found[case], empty[case] = rhythm, _STILL
    return found, empty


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
    mean, _, high = (ends[0] for ends in estimates(delays).values())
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
