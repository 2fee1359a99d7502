"""What the explorer shows of the ecosystem."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from evosim.ecology.explorer import collapse_notes, ending_map
from evosim.ecosystem.report.measures import HEADLINE
from evosim.explorer.view import CLIMATE_PANEL, CLIMATE_SLIDERS, LANDSCAPE_SLIDERS, Panel, Slider, View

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
    ending = ending_map(run, "population", "Population at the end")
    return View(sliders, _PANELS, HEADLINE, ending, list(collapse_notes(run)))
