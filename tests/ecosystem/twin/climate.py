"""The climate, one round at a time."""

import math
from fractions import Fraction
from statistics import NormalDist


class Climate:
    def __init__(self, settings, streams):
        self.settings, self.shocks, self.noise = settings, streams["shocks"], streams["noise"]
        draws, terms = streams["climate"], range(1, settings.terms + 1)
        # Fractions, because d^−n can be far beyond what a float holds.
        weights = [Fraction(draws[2 * n].centred) * Fraction(settings.decay) ** -n for n in terms]
        total = sum(weights)
        self.waves = [
            (n, float(weight / total), 2 * math.pi * draws[2 * n + 1].centred)
            for n, weight in zip(terms, weights, strict=True)
        ]

    def at(self, t, settings):
        """`settings` are those of this round."""
        turns = t % settings.period / settings.period
        spread = math.sqrt(sum(share**2 / 2 for _, share, _ in self.waves))
        size = settings.amplitude if settings.sd is None else settings.sd / spread
        fourier = sum(size * a * math.cos(2 * math.pi * n * turns + phase) for n, a, phase in self.waves)
        events = sum(e.shift for e in settings.events if t in range(e.round, e.round + e.duration))
        noise = settings.noise.sd * self.noise_at(t) if settings.noise.sd else 0
        forcing = settings.trend * t + events + self.shocks_at(t) + self.series_at(t)
        return settings.mean + fourier + forcing + noise

    def noise_at(self, t):
        memory = self.settings.noise.autocorrelation
        x, *later = (NormalDist().inv_cdf(self.noise[k].centred) for k in range(t + 1))
        for z in later:
            x = memory * x + math.sqrt(1 - memory**2) * z
        return x

    def shocks_at(self, t):
        shocks, net = self.settings.shocks, 0
        for start in range(max(1, t - shocks.duration + 1), t + 1):
            if self.shocks[2 * start].centred < shocks.chance:
                net += 1 if self.shocks[2 * start + 1].centred < 0.5 else -1
        return net * shocks.strength

    def series_at(self, t):
        series = self.settings.series
        if series is None:
            return 0
        values = series.read().values.tolist()
        row, past = divmod(t, series.rounds_per_row)
        value = values[row]
        if past:
            value += (values[row + 1] - values[row]) * past / series.rounds_per_row
        return series.scale * value + series.offset
