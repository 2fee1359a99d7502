"""A plot function as a part of a report, and the sentences that many captions share."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from evosim.report.parts import Picture
from evosim.report.reading import Spans
from evosim.report.study import Study


def picture(
    study: Study, plot: Callable[..., Any], title: str, caption: str, name: str = "", **options: Any
) -> Picture:
    """Unless it has a `name`, its files are named after the function that draws it."""
    name = name or plot.__name__.removeprefix("plot_").replace("_", "-")
    return Picture(name, title, caption, partial(plot, study, **options))


def interval_note(study: Study) -> str:
    return " Means over replicates, with 95% intervals." * (study.replicates > 1)


def averaging_note(study: Study) -> str:
    span = max(Spans(study, case).span for case in study.cases)
    return f" Each point averages up to {span:,} rounds, which flattens faster swings." if span else ""
