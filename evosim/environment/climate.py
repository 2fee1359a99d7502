"""One run's climate, as a function of the round."""

from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evosim.compiled.draws import CLIMATE, EPOCH, NOISE, SHOCKS, stream_keys, uniforms

_COSINES_AT_ONCE = 2**17


class Climate:
    def __init__(self, settings: Any, keys: NDArray[np.uint64]) -> None:
        self.settings, self.schedule, self.rounds = settings.climate, settings.schedule, settings.rounds
        self.shock_key, self.noise_key = keys[SHOCKS], keys[NOISE]
        #: The noise's correlation from one round to the next.
        self.memory = self.settings.noise.autocorrelation ** (1 / settings.pace)
        self.first_round, self.pace = settings.first_round, settings.pace
        # Term n takes draws 2n and 2n + 1.
        draws = uniforms(keys[CLIMATE], np.arange(2, 2 * self.settings.terms + 2))
        self.weights, self.phases = draws[::2] * self.settings.decay_weights, 2 * np.pi * draws[1::2]
        #: The amplitude at round 0, and each term's part of it.
        self.amplitude = (
            self.settings.amplitude if self.settings.sd is None else self.settings.sd * self._per_sd
        )
        self.amplitudes = self.amplitude * self.weights / self.weights.sum()
        #: As many rounds as are worth computing in one go.
        self.block = max(1, _COSINES_AT_ONCE // self.settings.terms)

    @classmethod
    def of_run(cls, settings: Any, seed: int, replicate: int) -> Self:
        return cls(settings, stream_keys(seed, replicate, settings.climate.seed))

    def at(self, rounds: NDArray[np.int64]) -> NDArray[np.float64]:
        """c(t) for these rounds. A round's value doesn't depend on which others are asked for."""
        blocks = [self._fourier(rounds[i : i + self.block]) for i in range(0, len(rounds), self.block)]
        return self.forcing(rounds, np.concatenate(blocks))

    def forcing(
        self, rounds: NDArray[np.int64], cycle: NDArray[np.float64] | float = 0.0
    ) -> NDArray[np.float64]:
        """All but the Fourier series, around this `cycle`. Before round 0 only the noise moves."""
        settings, (spread, noise), rounds = self.settings, self.noise(rounds), np.maximum(rounds, 0)
        climate = self.schedule.numbers("climate.mean", rounds) + cycle + settings.trend / self.pace * rounds
        climate = self.events(rounds, climate)
        if settings.shocks.chance > 0:
            climate += settings.shocks.strength * self._net_heat_waves(rounds)
        if settings.series:
            climate += settings.series.at(rounds)
        return climate + spread * noise

    def noise(self, rounds: NDArray[np.int64]) -> tuple[Any, Any]:
        """Its spread, and what it would be at a spread of 1."""
        if self.settings.noise.sd > 0 or ("climate", "noise", "sd") in self.schedule.moves:
            return self.schedule.numbers("climate.noise.sd", rounds), self._noise[rounds - self.first_round]
        return 0.0, 0.0

    def events(
        self, rounds: NDArray[np.int64], base: NDArray[np.float64] | float = 0.0
    ) -> NDArray[np.float64]:
        """The planned events, on top of `base`."""
        climate = np.full(len(rounds), base)
        for event in self.settings.events:
            climate += event.shift * ((event.round <= rounds) & (rounds < event.round + event.duration))
        return climate

    @cached_property
    def _noise(self) -> NDArray[np.float64]:
        """An AR(1) process with variance 1 in every round. A spin-up's runs backwards from round 0."""
        from scipy.special import ndtri

        paths, memory = [], self.memory
        for counters in (np.append(0, EPOCH - np.arange(-self.first_round)), np.arange(self.rounds + 1)):
            innovations = ndtri(uniforms(self.noise_key, counters))
            innovations[1:] *= np.sqrt(1 - memory**2)
            # scipy's `lfilter` gives the same, but takes a second to import.
            paths.append(np.fromiter(accumulate(innovations.tolist(), lambda y, x: x + memory * y), float))
        return np.concatenate([paths[0][:0:-1], paths[1]])

    def _amplitude(self, rounds: NDArray[np.int64]) -> NDArray[np.float64]:
        sd, amplitude = (self.schedule.numbers(f"climate.{key}", rounds) for key in ("sd", "amplitude"))
        return np.where(np.isnan(sd), amplitude, sd * self._per_sd)

    @property
    def _per_sd(self) -> float:
        """The amplitude at which this replicate's series has a standard deviation of 1."""
        return float(self.weights.sum() / np.sqrt((self.weights**2).sum() / 2))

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
        angles, where = _angles(
            rounds.astype(np.int64).tobytes(), self.settings.period * self.pace, self.settings.terms
        )
        # Term by term, the cosine's branches repeat, which is a third faster. The sums go by position.
        waves = angles + self.phases[:, None]
        waves = np.cos(waves, out=waves).T
        cycle = np.multiply(self.amplitudes, waves, order="C").sum(axis=1)[where]
        if not self.schedule.moves:
            return cycle
        # Only where it has changed, so that the rounds before keep their last digits.
        unit = np.multiply(self.weights, waves, order="C").sum(axis=1) / self.weights.sum()
        amplitude = self._amplitude(rounds)
        return np.where(amplitude == self.amplitude, cycle, amplitude * unit[where])


@lru_cache(maxsize=8)
def _angles(rounds: bytes, period: float, terms: int) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """[term, position in the cycle] before the phases, and each round's position. Replicates share them."""
    # Taking the remainder first makes the repetition exact, and each position is computed once.
    positions, where = np.unique(np.fmod(np.frombuffer(rounds, np.int64), period), return_inverse=True)
    return np.outer(np.arange(1, terms + 1), 2 * np.pi * positions / period), where
