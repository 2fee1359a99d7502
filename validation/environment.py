"""The watering hole and the climate against their distributions."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy.stats import irwinhall, norm

from evosim.report.colours import GREY
from evosim.report.style import label_axes
from validation.checks import EMPTY, Check, Finding, Simulate, fits, near
from validation.figure import DOTS

HOLE, DRAWS, NOISE = 100, 10, 0.2
TERMS, DECAY, AMPLITUDE = 100, 1.3, 1.2
#: Over twice the terms, so that whole rounds resolve them all.
PERIOD = 256


def watering_hole(simulate: Simulate, rounds: int = 100_000) -> Finding:
    """A sum of uniform draws has the Irwin–Hall distribution. Rounding down takes 1/2 off its mean."""
    checks, curves = [], {}
    for replicate, climate in enumerate((0, -0.2)):
        config = EMPTY | {
            "rounds": rounds,
            "watering_hole": {"size": HOLE, "draws": DRAWS},
            "climate": {"terms": 1, "amplitude": 0, "mean": climate},
        }
        food = simulate(config, replicate=replicate).rounds["food_supply"][1:]
        most = 2 * HOLE * (1 - abs(climate))
        counts = np.bincount(food, minlength=2 * HOLE)
        chances = np.diff(irwinhall(DRAWS, scale=most / DRAWS).cdf(np.arange(len(counts) + 1))).clip(0)
        label = f"c = {climate}".replace("-", "−")
        curves[label] = counts / rounds, chances
        checks += [
            near(f"Watering hole at {label}: mean", food.mean(), most / 2 - 1 / 2, 0.0025),
            near(f"Watering hole at {label}: variance", food.var(), most**2 / 12 / DRAWS + 1 / 12, 0.02),
            fits(f"Watering hole at {label}: distribution", counts, chances),
        ]

    def draw(ax: Axes) -> None:
        for label, (shares, chances) in curves.items():
            ax.plot(chances, color=GREY, linewidth=0.8)
            ax.plot(np.arange(len(shares))[::3], shares[::3], **DOTS, label=label)
        ax.set_xlim(20, 190)
        ax.legend(handletextpad=0, borderaxespad=0)
        label_axes(ax, "Food", "Share of rounds", "Watering hole")

    return Finding(checks, [draw])


def noise(simulate: Simulate, rounds: int = 200_000, replicates: int = 2000) -> Finding:
    """An AR(1) process has the same spread in every round, and a correlation of ρ^k at lag k."""
    checks, curves, lags = [], {}, np.arange(1, 21)
    for replicate, memory in enumerate((0, 0.9, -0.5)):
        config = EMPTY | {
            "climate": {"terms": 1, "amplitude": 0, "noise": {"sd": NOISE, "autocorrelation": memory}}
        }
        climate = simulate(config, {"rounds": rounds}, replicate=replicate).rounds["climate"]
        label = f"ρ = {memory}".replace("-", "−")
        curves[label] = np.array([climate.autocorr(lag) for lag in lags]), float(memory) ** lags
        gap = abs(np.subtract(*curves[label])).max()
        checks += [
            near(f"Noise at {label}: spread", climate.std(), NOISE, 0.02),
            Check(f"Noise at {label}: 20 autocorrelations, largest error", gap, high=0.025, style=".4f"),
        ]
    config = EMPTY | {
        "rounds": 1,
        "climate": {"amplitude": 0, "noise": {"sd": NOISE, "autocorrelation": 0.9}},
    }
    starts = [simulate(config, replicate=n).rounds["climate"][0] for n in range(replicates)]
    edges = norm(scale=NOISE).ppf(np.arange(1, 10) / 10)
    deciles = np.bincount(np.searchsorted(edges, starts), minlength=10)
    checks.append(fits("Noise: Gaussian with the full spread at round 0", deciles, np.ones(10)))

    def draw(ax: Axes) -> None:
        for label, (measured, expected) in curves.items():
            ax.plot(lags, expected, color=GREY, linewidth=0.8)
            ax.plot(lags, measured, **DOTS, label=label)
        ax.legend(handletextpad=0, borderaxespad=0)
        label_axes(ax, "Lag (rounds)", "Autocorrelation", "Climate noise")

    return Finding(checks, [draw])


def mean_amplitudes() -> NDArray[np.float64]:
    """E[a_n] = M · E[u_n w_n / S], where w_n = d^−n and S = Σ u_k w_k.

    Since 1/S = ∫ exp(−sS) ds, the expectation splits into a factor for each independent u.
    """
    weights = DECAY ** -np.arange(1.0, TERMS + 1)
    s = np.geomspace(1e-7, 1e4, 2000)[:, None]
    z = s * weights
    plain = -np.expm1(-z) / z  # E[exp(−zu)]
    tilted_mean = np.where(z < 1e-4, 1 / 2 - z / 12, 1 / z - np.exp(-z) / -np.expm1(-z))
    integrand = weights * tilted_mean * plain.prod(axis=1, keepdims=True)
    return AMPLITUDE * np.trapezoid(integrand * s, np.log(s), axis=0)


def climate_spectrum(simulate: Simulate, replicates: int = 1000) -> Finding:
    climate = {"terms": TERMS, "decay": DECAY, "amplitude": AMPLITUDE, "period": PERIOD}
    config = EMPTY | {"rounds": PERIOD, "climate": climate}
    periods = [simulate(config, replicate=n).rounds["climate"][:PERIOD] for n in range(replicates)]
    spectra = np.fft.rfft(periods) * 2 / PERIOD
    harmonics = np.arange(1, TERMS + 1)
    amplitudes, expected = abs(spectra[:, harmonics]), mean_amplitudes()
    means, errors = amplitudes.mean(axis=0), amplitudes.std(axis=0, ddof=1) / np.sqrt(replicates)
    stray = abs(np.delete(spectra, harmonics, axis=1)).max()
    phases, _ = np.histogram(np.angle(spectra[:, harmonics]), 36, (-np.pi, np.pi))

    def draw(ax: Axes) -> None:
        ax.plot(harmonics[:25], expected[:25], color=GREY, linewidth=0.8)
        ax.plot(harmonics[:25], means[:25], **DOTS)
        ax.set_yscale("log")
        label_axes(ax, "Harmonic", "Mean amplitude", "Climate spectrum")

    sum_error = abs(amplitudes.sum(axis=1) - AMPLITUDE).max()
    checks = [
        Check("Climate: largest gap between Σ amplitudes and M", sum_error, high=1e-9, style=".0e"),
        Check("Climate: largest amplitude outside terms 1 to N", stray, high=1e-9, style=".0e"),
        Check(
            "Climate: 100 mean amplitudes, largest absolute z",
            abs((means - expected) / errors).max(),
            high=4.5,
        ),
        fits("Climate: phases are uniform", phases, np.ones(36)),
    ]
    return Finding(checks, [draw])
