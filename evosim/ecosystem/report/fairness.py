"""The climate that each case really got, and whether cases differ in a spread that nobody asked for."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evosim.ecosystem.report.diagnostics import diagnosed
from evosim.ecosystem.report.measures import REALISED_CLIMATE, VARIABILITY
from evosim.experiment.stored_settings import flattened, setting_at
from evosim.report.estimates import means_table
from evosim.report.parts import Table
from evosim.report.plans import Stored, changes_in, has_cycle, has_weather
from evosim.report.study import MOST_CASES, Study
from evosim.report.words import listed, number, quoted

#: Spreads further apart than this ratio are worth a warning.
_UNEQUAL = 1.1
#: Whoever makes these differ means the spread to differ.
_SIZES = ("amplitude", "sd", "noise.sd", "trend", "events", "shocks", "series")
#: These change the spread in passing.
_SHAPES = (
    *(f"climate.{key}" for key in ("decay", "terms", "period", "seed", "noise.autocorrelation")),
    *("rounds", "record.burn_in"),
)


def climate_table(study: Study) -> Table:
    runs = copy.copy(study)
    # A mean over whole cycles is 0 but for its last digits.
    runs.summary = study.once(diagnosed).round({"climate_mean": 4, "climate_sd": 6})
    table = means_table(runs, [*REALISED_CLIMATE, VARIABILITY])
    caption = f"Over the rounds after the burn-in. {table.caption}"
    if any(settings.get("landscape") for settings in study.settings.values()):
        caption += " On a landscape, the map and local noise add to this climate in each patch."
    if runs.summary["climate_autocorrelation"].isna().any():
        caption += " The autocorrelation takes a climate that varies, and every round of the rounds table."
    return replace(
        table,
        title="The climate that the runs got, and how the population swung",
        header=table.header[:-1],
        rows=[row[:-1] for row in table.rows],
        caption=caption,
        folded=len(table.rows) > MOST_CASES,
    )


def unequal_spreads(study: Study) -> Iterator[str]:
    """Of the cases that were given the same spread, the two that got the most unequal ones."""
    spreads = study.summary.groupby("case")["climate_sd"].mean()
    alike: dict[str, list[tuple[float, int]]] = {}
    for case, settings in study.settings.items():
        size, rest = _asked_for(settings)
        alike.setdefault(repr(rest), []).append((spreads[case] / size, case))
    ends = [(min(cases), max(cases)) for cases in alike.values()]
    for (least, calm), (most, wild) in sorted(ends, key=lambda pair: pair[0][0] / (pair[1][0] or 1)):
        keys = [
            k for k in _SHAPES if setting_at(study.settings[calm], k) != setting_at(study.settings[wild], k)
        ]
        low, high = sorted(spreads[[calm, wild]])
        if keys and most > _UNEQUAL * least and high > _UNEQUAL * low + 1e-9:
            yield _warning(study, {case: spreads[case] for case in (calm, wild)}, keys)
            return


def _asked_for(settings: Stored) -> tuple[float, Any]:
    """The size that a lone cycle's spread is in proportion to, or 1; and all else that sets the spread."""
    asked = {key: setting_at(settings, f"climate.{key}") or 0 for key in _SIZES}
    asked["shocks"] = flattened(asked["shocks"]) if setting_at(settings, "climate.shocks.chance") else 0
    asked["changes"] = [
        (change["round"], change["over"], key, value)
        for change in changes_in(settings)
        for key, value in change["set"].items()
        if key.startswith("climate.")
    ]
    scaled = setting_at(settings, "climate.sd") is not None
    asked["amplitude"] *= not scaled
    lone = not has_weather(settings) and not any(
        asked[key] for key in ("trend", "events", "series", "changes")
    )
    return (asked["sd" if scaled else "amplitude"], scaled) if lone and has_cycle(settings) else (1, asked)


def _warning(study: Study, spreads: dict[int, float], keys: list[str]) -> str:
    rows = study.summary.drop_duplicates("case").set_index("case")
    named = [
        f"{number(sd, digits=2)} in {quoted(study.label(dict(rows.loc[case])))}"
        for case, sd in spreads.items()
    ]
    by_amplitude = any(
        has_cycle(study.settings[case]) and setting_at(study.settings[case], "climate.sd") is None
        for case in spreads
    )
    remedy = (
        "Set climate.sd in place of climate.amplitude, and summarise whole cycles"
        if by_amplitude
        else "Summarise more rounds: whole cycles, and many times the noise's memory"
    )
    return (
        f"Unequal spread: the climate's standard deviation was {listed(named)}, as a side effect of "
        f"{listed(keys)}. What differs between them may be the spread's doing. {remedy}."
    )
