"""The random streams: even, unrelated to one another, and shared between scenarios."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from evosim.compiled.draws import STREAMS, split_mix, stream_keys
from evosim.report.colours import GREY
from evosim.report.style import label_axes, name_rows
from validation.checks import Check, Finding, Simulate, fits
from validation.figure import DOTS

Bits = NDArray[np.uint64]

LARGEST_Z = 4.5
GRID = 16


def upper(bits: Bits) -> NDArray[np.float64]:
    """The part of a draw that picks a seat or a number."""
    return (bits.ravel() >> np.uint64(32)) / 2**32


def lower(bits: Bits) -> NDArray[np.float64]:
    """The part that decides a catch."""
    return bits.ravel() % np.uint64(2**31) / 2**31


def z_of_correlation(one: NDArray[np.float64], other: NDArray[np.float64]) -> float:
    return float(np.corrcoef(one, other)[0, 1] * np.sqrt(len(one)))


def streams(
    draw: Callable[..., Bits] = split_mix, keys_of: Callable[[int, int], Bits] = stream_keys, runs: int = 64
) -> Finding:
    def draws(seed: int, replicate: int) -> Bits:
        """By purpose, round and seat."""
        round_keys = draw(keys_of(seed, replicate)[:, None], np.arange(32))
        return draw(round_keys[..., None], np.arange(64))

    bits = np.array([draws(0, replicate) for replicate in range(runs)])
    by_seed = np.array([draws(seed, 0) for seed in range(runs)])
    # No draw is in two pairs, so the pairs are independent if the draws are.
    neighbours = {
        "rounds": (bits[:, :, ::2], bits[:, :, 1::2]),
        "seats": (bits[..., ::2], bits[..., 1::2]),
        "purposes": (bits[:, :-1:2], bits[:, 1::2]),
        "replicates": (bits[::2], bits[1::2]),
        "seeds": (by_seed[::2], by_seed[1::2]),
    }
    pairs = {name: [tuple(map(half, pair)) for half in (upper, lower)] for name, pair in neighbours.items()}
    pairs["halves of a draw"] = [(upper(bits), lower(bits))]
    z = {name: [z_of_correlation(*pair) for pair in halves] for name, halves in pairs.items()}
    z["purposes"] = [
        z_of_correlation(half(bits[:, one]), half(bits[:, other]))
        for half in (upper, lower)
        for one, other in combinations(range(len(STREAMS)), 2)
    ]

    checks = [
        fits(
            f"Streams: {half.__name__} bits are uniform",
            np.histogram(half(bits), 1024, (0, 1))[0],
            [1] * 1024,
        )
        for half in (upper, lower)
    ]
    for name, halves in pairs.items():
        cells = [
            np.bincount((a * GRID).astype(int) * GRID + (b * GRID).astype(int), minlength=GRID**2)
            for a, b in halves
        ]
        checks += [
            Check(
                f"Streams, across {name}: correlation, largest absolute z",
                np.abs(z[name]).max(),
                high=LARGEST_Z,
            ),
            fits(
                f"Streams, across {name}: pairs are uniform", np.concatenate(cells), np.ones(np.size(cells))
            ),
        ]

    def paint(ax: Axes) -> None:
        for row, scores in enumerate(z.values()):
            ax.plot(scores, [row] * len(scores), **DOTS, color="C0")
        for limit in (-LARGEST_Z, LARGEST_Z):
            ax.axvline(limit, color=GREY, linewidth=0.8)
        label_axes(ax, "Correlation, as z", title="Random streams")
        name_rows(ax, list(z), width=10)

    return Finding(checks, [paint])


def pairing(simulate: Simulate, replicates: int = 100) -> Finding:
    """How much of an unpaired interval's width is left when two scenarios share their draws."""
    config = {"energy": "free", "rounds": 200, "scale": 0.25, "record.species": False}
    changes = {"climate.amplitude": (1.2, 1.0), "predation.encounters": (8, 4)}
    checks, dots = [], {}
    for key, values in changes.items():
        one, other = dots[key] = np.array(
            [
                [
                    simulate(config, {key: value}, replicate=n).summary["mean_population"]
                    for n in range(replicates)
                ]
                for value in values
            ]
        )
        width = np.sqrt((one - other).var() / (one.var() + other.var()))
        name = f"Pairing, {key} {values[0]:g} against {values[1]:g}: relative width"
        checks.append(Check(name, width, high=0.5))

    def paint(ax: Axes) -> None:
        for key, populations in dots.items():
            ax.plot(*populations, **DOTS, label=f"{key.partition('.')[2]} {changes[key][1]:g}")
        ax.legend(handletextpad=0, borderaxespad=0)
        label_axes(ax, "Mean population, defaults", "Same replicate, changed", "Pairing", ticks=4)

    return Finding(checks, [paint])
