"""What the explorer shows of the ecosystem."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from evosim.ecosystem.report.measures import HEADLINE
from evosim.explorer.view import CLIMATE_PANEL, CLIMATE_SLIDERS, LANDSCAPE_SLIDERS, Map, Panel, Slider, View

_DIETS = {"herbivore_population": "Herbivores", "carnivore_population": "Carnivores"}
_PANELS = (
    CLIMATE_PANEL,
    Panel("Population\n(individuals)", {"population": "Population", **_DIETS}, height=1.5),
    Panel("Species\n(count)", {"species": "Species"}),
)
_PREDATION = (
    Slider("species.carnivore_share", "Carnivores"),
    Slider("predation.encounters", "Encounters", 0, 30, 1),
    Slider("predation.size_pass", "Size pass"),
    Slider("predation.defence_pass", "Defence pass"),
)
#: A trait gets those whose number the config gives.
_TRAIT = (
    Slider("weight", "Weight", 0, 5, 0.1),
    Slider("attack", "Attack", -6, 6, 1),
    Slider("defence", "Defence", -6, 6, 1),
    Slider("bite", "Bite", -3, 3, 1),
    Slider("catch", "Catch"),
    Slider("upkeep", "Upkeep", 0, 3),
    Slider("dispersal", "Dispersal", 0, 5, 0.1),
)


def view_of(run: Any) -> View:
    settings, landscape = run.settings, run.settings.landscape
    # Configs differ a hundredfold in this one.
    size = settings.watering_hole.size or 10_000
    sliders: dict[str, tuple[Slider, ...]] = {
        "Landscape": LANDSCAPE_SLIDERS if landscape else (),
        "Climate": CLIMATE_SLIDERS,
        "Food": (
            Slider("energy", "Energy"),
            Slider("watering_hole.size", "Watering hole", 0, 3 * size, size / 100),
            Slider("watering_hole.draws", "Steadiness", 1, 100, 1),
        ),
        "Predation": _PREDATION,
        "Evolution": (Slider("descent.share", "Descent"),),
    }
    for name, row in settings.traits.items():
        given = (slider for slider in _TRAIT if slider.key in dict(row))
        sliders[f"Trait: {name}"] = tuple(replace(one, key=f"traits.{name}.{one.key}") for one in given)
    ending = landscape and Map("population", "Population at the end", ~np.isnan(landscape.terrain.habitat))
    return View(sliders, _PANELS, HEADLINE, ending, list(_collapse(run)))


def _collapse(run: Any) -> Iterator[str]:
    record, rounds, counted = run.settings.record, run.rounds, run.summary["collapse_round"]
    if np.isnan(counted):
        return
    left = "no" if record.collapse_below == 1 else f"fewer than {record.collapse_below:,}"
    when, word = counted, "in"
    if record.burn_in and counted == record.burn_in + 1:
        # The summary starts here, but the curve may have been down for long.
        standing = rounds["round"][(rounds["species"] >= record.collapse_below) & (rounds["round"] < counted)]
        when = min(counted, max(standing, default=-record.every) + record.every)
        word = "in" if record.every == 1 else "by"
    yield f"The community collapsed {word} round {when:,.0f}, which ended with {left} species."
    if when < counted:
        yield f"The summary leaves out the burn-in, so its collapse_round is {counted:,.0f}."
