"""One run's climate, as a function of the round."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from evosim.ecosystem.climate_settings import ClimateSettings
from evosim.ecosystem.kernel.draws import CLIMATE
from evosim.ecosystem.streams import stream_keys, uniforms

_COSINES_AT_ONCE = 2**17


class Climate:
    def __init__(self, settings: ClimateSettings, keys: NDArray[np.uint64]) -> None:
        self.settings = settings
        self.harmonics = np.arange(1, settings.terms + 1)
        weights = uniforms(keys[CLIMATE], 2 * self.harmonics) * settings.decay_weights
        self.amplitudes = settings.amplitude * weights / weights.sum()
        self.phases = 2 * np.pi * uniforms(keys[CLIMATE], 2 * self.harmonics + 1)
        #: As many rounds as are worth computing in one go.
        self.block = max(1, _COSINES_AT_ONCE // settings.terms)

    @classmethod
    def of_run(cls, settings: ClimateSettings, seed: int, replicate: int) -> Climate:
        return cls(settings, stream_keys(seed, replicate, settings.seed))

    def at(self, rounds: NDArray[np.int64]) -> NDArray[np.float64]:
        """c(t) for these rounds. A round's value doesn't depend on which others are asked for."""
        blocks = [self._fourier(rounds[i : i + self.block]) for i in range(0, len(rounds), self.block)]
        return self.settings.mean + np.concatenate(blocks)

    def _fourier(self, rounds: NDArray[np.int64]) -> NDArray[np.float64]:
        # Taking the remainder first makes the repetition exact, and each position is computed once.
        positions, where = np.unique(np.fmod(rounds, self.settings.period), return_inverse=True)
        angles = np.outer(2 * np.pi * positions / self.settings.period, self.harmonics) + self.phases
        return (self.amplitudes * np.cos(angles)).sum(axis=1)[where]
