"""What a model declares for the explorer, and the sliders that models share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evosim.report.words import Measure

AMPLITUDE, SPREAD, REPLICATE = "climate.amplitude", "climate.sd", "replicate"


@dataclass(frozen=True)
class Slider:
    """A setting by its dotted key. One that takes names gets a menu, and needs no range."""

    key: str
    name: str
    low: float = 0
    high: float = 1
    step: float = 0.05


@dataclass(frozen=True)
class Panel:
    """Columns of the `rounds` table that share an axis."""

    #: The axis's label, with the unit on a second line.
    label: str
    #: Each column's name in the key.
    curves: Mapping[str, str]
    #: Against the other panels'.
    height: float = 1
    #: Amounts start from 0, and the founders' spike doesn't set their scale.
    amounts: bool = True


@dataclass(frozen=True)
class Map:
    """A column of the `patches` table in the last round."""

    column: str
    label: str
    #: By row and column, whether there was a patch to begin with.
    land: NDArray[np.bool_]


@dataclass(frozen=True)
class View:
    """What the explorer shows of one run."""

    #: By their group's title. The explorer adds one for the replicate.
    sliders: Mapping[str, Sequence[Slider]]
    panels: Sequence[Panel]
    #: The summary's columns for the table under the curves.
    measures: Sequence[Measure] = ()
    map: Map | None = None
    #: Sentences to go under that table.
    notes: Sequence[str] = ()


CLIMATE_PANEL = Panel("Climate\n(+ is hot)", {"climate": "Climate"}, height=0.75, amounts=False)
CLIMATE_SLIDERS = (
    Slider(AMPLITUDE, "Amplitude", 0, 3),
    Slider(SPREAD, "Spread", 0, 1, 0.01),
    Slider("climate.period", "Period", 10, 400, 5),
    Slider("climate.mean", "Mean", -1, 1),
    Slider("climate.trend", "Trend", -0.005, 0.005, 0.0001),
    Slider("climate.noise.sd", "Noise", 0, 1, 0.01),
    Slider("climate.noise.autocorrelation", "Noise memory", -1, 1),
)
LANDSCAPE_SLIDERS = (
    Slider("dispersal.chance", "Dispersal", 0, 1, 0.01),
    Slider("dispersal.steps", "Steps", 1, 10, 1),
    Slider("landscape.gradient", "Gradient", -1, 1),
    Slider("landscape.loss", "Habitat loss"),
)
