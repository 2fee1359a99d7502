"""The settings that shape the climate."""

from __future__ import annotations

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from evosim.config.kinds import SEED, Number, Whole
from evosim.config.schema import Settings, setting


class ClimateSettings(Settings):
    terms: Annotated[int, Whole(1, 10**4)] = setting(100, "N, the number of cosines in the Fourier series")
    decay: Annotated[float, Number(0.01, 100)] = setting(
        1.3, "d: term n is weighted by d^−n, so a higher decay gives a smoother climate"
    )
    amplitude: Annotated[float, Number(0, 100)] = setting(
        1.2, "M, the furthest the series can stray from the mean; 1.2 gives a standard deviation near 0.35"
    )
    period: Annotated[float, Number(1, 10**9)] = setting(
        100.0, "P, the rounds after which the series repeats"
    )
    mean: Annotated[float, Number(-100, 100)] = setting(0.0, "Added to every round; below 0 is cold")
    seed: Annotated[int, SEED] | None = setting(
        None, "If set, every replicate gets the one climate (and shocks) that this seed decides"
    )

    @property
    def decay_weights(self) -> NDArray[np.float64]:
        """d^−n for each term, over the largest of them, so that none overflows."""
        exponents = -np.arange(1, self.terms + 1) * np.log(self.decay)
        return np.exp(exponents - exponents.max())

    @property
    def unresolved_share(self) -> float:
        """The share of the expected weight on terms with n > P/2."""
        weights = self.decay_weights
        return float(weights[int(self.period / 2) :].sum() / weights.sum())
