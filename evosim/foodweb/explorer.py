"""What the explorer shows of the food web."""

from typing import Any

from evosim.ecology.explorer import collapse_notes, ending_map
from evosim.explorer.view import Panel, Slider, View
from evosim.foodweb.report.measures import CARNIVORES, ESTABLISHED, HERBIVORES, LOST, PLANTS

_PANELS = (
    Panel("Temperature\n(°C)", {"temperature": "Temperature"}, amounts=False),
    Panel("Biomass\n(kg/km²)", {"plants": "Plants", "herbivore_biomass": "Herbivores"}),
    Panel("Carnivores\n(kg/km²)", {"carnivore_biomass": "Carnivores"}),
    Panel("Species\n(established)", {"established": "Established species"}),
)
_MEASURES = (ESTABLISHED, PLANTS, HERBIVORES, CARNIVORES, LOST)
_LANDSCAPE = (
    Slider("dispersal.rate", "Moves a year", 0, 2, 0.01),
    Slider("landscape.gradient", "Gradient, °C", -10, 10, 0.5),
    Slider("landscape.loss", "Habitat loss"),
)
_SLIDERS = {
    "Climate, in °C and years": (
        Slider("climate.sd", "Spread", 0, 5, 0.1),
        Slider("climate.period", "Period", 10, 400, 5),
        Slider("climate.mean", "Mean", -6, 6, 0.1),
        Slider("climate.trend", "Trend", -0.05, 0.05, 0.001),
        Slider("climate.noise.sd", "Noise", 0, 5, 0.1),
    ),
    "Plants, in kg/km² and years": (
        Slider("plants.capacity", "Capacity", 0, 600_000, 5000),
        Slider("plants.regrowth", "Regrowth", 0, 5, 0.1),
    ),
    "Species": (
        Slider("species.carnivore_share", "Carnivores"),
        Slider("species.breadth", "Breadth, °C", 0.5, 10, 0.1),
        Slider("species.immigration", "Immigration", 0, 0.5, 0.01),
        Slider("evolution.variance", "Variance, °C²", 0, 2),
    ),
    "Predation, in kg, km² and years": (
        Slider("predation.intake", "Intake", 5, 200, 5),
        Slider("predation.half_saturation", "Half fed at", 100, 5000, 100),
    ),
}


def view_of(run: Any) -> View:
    sliders = {"Landscape": _LANDSCAPE if run.settings.landscape else (), **_SLIDERS}
    ending = ending_map(run, "species", "Species at the end")
    return View(sliders, _PANELS, _MEASURES, ending, list(collapse_notes(run)))
