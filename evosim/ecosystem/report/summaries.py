"""The figures of summary columns that every model has, with the ecosystem's labels and drift flags."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes

from evosim.ecosystem.report.measures import COLLAPSE, HEADLINE, VARIABILITY
from evosim.ecosystem.report.settling import drifting
from evosim.report import differences, heat_maps, indices, responses
from evosim.report.responses import Flag
from evosim.report.study import Sources, Study, as_study
from evosim.report.words import Measure

_HEADLINE_COLUMNS = tuple(measure.column for measure in HEADLINE)
_MEASURES = {measure.column: measure for measure in (*HEADLINE, COLLAPSE, VARIABILITY)}


def drift_flag(study: Study) -> Flag | None:
    return (
        Flag(study.once(drifting)["case"], "species still drifting") if study.model == "ecosystem" else None
    )


def plot_response(results: Sources, measure: str, axis: str | None = None, ax: Axes | None = None) -> Axes:
    """A summary column, or `collapsed`, against a swept key (by default the first). Crosses mark drift."""
    study = as_study(results)
    return responses.plot_response(study, _measure(measure), axis, ax, flag=drift_flag(study))


def plot_heat_map(
    results: Sources,
    measure: str,
    x: str | None = None,
    y: str | None = None,
    ax: Axes | None = None,
    *,
    scenario: str | None = None,
) -> Axes:
    """A summary column, or `collapsed`, over two keys of a grid, in one scenario. Crosses mark drift."""
    study = as_study(results)
    return heat_maps.plot_heat_map(
        study, _measure(measure), x, y, ax, scenario=scenario, flag=drift_flag(study)
    )


def plot_sensitivity(results: Sources, measure: str, ax: Axes | None = None) -> Axes:
    """First-order and total Sobol indices of a summary column, with intervals and the noise floor."""
    return indices.plot_sensitivity(as_study(results), _measure(measure), ax)


def plot_differences(
    results: Sources,
    measures: str | Sequence[str] = _HEADLINE_COLUMNS,
    ax: Axes | None = None,
    *,
    baseline: str | Mapping[str, Any] | None = None,
) -> Axes:
    """Each scenario's or sweep point's difference from the baseline, in a panel for each summary column."""
    study = as_study(results) if baseline is None else Study(as_study(results).sources, baseline)
    chosen = [_measure(name) for name in ([measures] if isinstance(measures, str) else measures)]
    return differences.plot_differences(study, chosen, ax)


def _measure(column: str) -> Measure | str:
    return _MEASURES.get(column, column)
