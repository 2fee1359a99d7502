"""One run's climate, as a function of the round."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from evosim.ecosystem.climate_settings import ClimateSettings
from evosim.ecosystem.kernel.draws import CLIMATE, SHOCKS
from evosim.ecosystem.streams import stream_keys, uniforms

_COSINES_AT_ONCE = 2**17


class Climate:
    def __init__(self, settings: ClimateSettings, keys: NDArray[np.uint64]) -> None:
        self.settings, self.shock_key = settings, keys[SHOCKS]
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
        settings = self.settings
        climate = settings.mean + np.concatenate(blocks) + settings.trend * rounds
        for event in settings.events:
            climate += event.shift * ((event.round <= rounds) & (rounds < event.round + event.duration))
        if settings.shocks.chance > 0:
            climate += settings.shocks.strength * self._net_heat_waves(rounds)
        if settings.series:
            shifts = settings.series.shifts
            climate += np.interp(rounds / settings.series.rounds_per_row, np.arange(len(shifts)), shifts)
        return climate

    def _net_heat_waves(self, rounds: NDArray[np.int64]) -> NDArray[np.int64]:
        """Heat waves less cold snaps under way. Shocks start from round 1 on."""
        shocks = self.settings.shocks
        first = rounds.min() - shocks.duration
        starts = np.arange(first, rounds.max() + 1)
        counters = 2 * np.maximum(starts, 0)
        begins = (starts >= 1) & (uniforms(self.shock_key, counters) < shocks.chance)
        so_far = np.cumsum(begins * np.where(uniforms(self.shock_key, counters + 1) < 0.5, 1, -1))
        return so_far[rounds - first] - so_far[rounds - first - shocks.duration]

    def _fourier(self, rounds: NDArray[np.int64]) -> NDArray[np.float64]:
        # Taking the remainder first makes the repetition exact, and each position is computed once.
        positions, where = np.unique(np.fmod(rounds, self.settings.period), return_inverse=True)
        angles = np.outer(2 * np.pi * positions / self.settings.period, self.harmonics) + self.phases
        return (self.amplitudes * np.cos(angles)).sum(axis=1)[where]
