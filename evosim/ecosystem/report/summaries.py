"""The figures of summary columns that every model has, with the ecosystem's labels and drift flags."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes

from evosim.config.errors import ConfigError
from evosim.ecosystem.report.diagnostics import drifting
from evosim.ecosystem.report.measures import COLLAPSE, HEADLINE, VARIABILITY
from evosim.report import differences
from evosim.report.charts import picked
from evosim.report.indices import index_bars, indices_of
from evosim.report.responses import Flag, heat_maps, response_curves
from evosim.report.study import Sources, Study, as_study
from evosim.report.style import styled
from evosim.report.words import Measure, as_measure

_HEADLINE_COLUMNS = tuple(measure.column for measure in HEADLINE)
_MEASURES = {measure.column: measure for measure in (*HEADLINE, COLLAPSE, VARIABILITY)}


def drift_flag(study: Study) -> Flag | None:
    return (
        Flag(study.once(drifting)["case"], "species still drifting") if study.model == "ecosystem" else None
    )


@styled
def plot_response(results: Sources, measure: str, axis: str | None = None, ax: Axes | None = None) -> Axes:
    """A measure against a swept key, with 95% intervals. Crosses mark drift.

    axis: the swept key, by default the first.
    """
    study = as_study(results)
    return response_curves(study, [_measure(measure)], [_swept_key(study, axis)], drift_flag(study), ax)


@styled
def plot_heat_map(
    results: Sources,
    measure: str,
    x: str | None = None,
    y: str | None = None,
    ax: Axes | None = None,
    *,
    scenario: str | None = None,
) -> Axes:
    """A measure's mean over two keys of a grid. Crosses mark drift.

    x, y: the swept keys, by default the first two.
    scenario: the one to show, by default the first.
    """
    study = as_study(results)
    if study.sampled:
        raise ConfigError(f"a heat map needs a grid, and this design is {study.design}; try plot_response")
    scenarios = picked("scenario", scenario, study.scenarios)[:1]
    x = _swept_key(study, x, int(y is not None and study.axes[:1] == (y,)))
    y = _swept_key(study, y, int(x == study.axes[0]))
    if x == y:
        raise ConfigError(f"a heat map needs two different keys, not {x} twice")
    return heat_maps(study, [_measure(measure)], x, y, scenarios, drift_flag(study), ax)


@styled
def plot_sensitivity(results: Sources, measure: str, ax: Axes | None = None) -> Axes:
    """A measure's first-order and total Sobol indices, with intervals and the noise floor."""
    study = as_study(results)
    if (reasons := study.once(indices_of, measure)["reason"]).notna().all():
        raise ConfigError(f"there are no indices to plot: {reasons.iloc[0]}")
    return index_bars(study, [_measure(measure)], ax)


@styled
def plot_differences(
    results: Sources,
    measures: str | Sequence[str] = _HEADLINE_COLUMNS,
    ax: Axes | None = None,
    *,
    baseline: str | Mapping[str, Any] | None = None,
) -> Axes:
    """Each scenario's or sweep point's difference from the baseline, in a panel for each measure.

    measures: one or more summary columns.
    baseline: a scenario's name, or values of `scenario` and swept keys; by default the first.
    """
    study = as_study(results) if baseline is None else Study(as_study(results).sources, baseline)
    chosen = [_measure(name) for name in ([measures] if isinstance(measures, str) else measures)]
    return differences.plot_differences(study, chosen, ax)


def _measure(column: str) -> Measure:
    return _MEASURES.get(column) or as_measure(column)


def _swept_key(study: Study, key: str | None, position: int = 0) -> str:
    if len(study.axes) <= position:
        raise ConfigError(f"this plot needs {'two swept keys' if position else 'a sweep'}")
    return study.axes[position] if key is None else picked("swept key", key, study.axes)[0]
