"""Deaths by exposure and by hunting, and whole lifetimes, against their formulas.

Each study introduces large cohorts of designed species and gives them ample food. A cohort that survives a
round then grows by exactly 1, so its losses can be read from its population.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from evosim.report.colours import GREY
from evosim.report.style import label_axes
from validation.checks import Check, Finding, Simulate, fits, near
from validation.figure import DOTS, diagonal

SIZES = range(1, 7)
#: Points against cold and heat. Horns stand for the traits that have none.
POINTS = {
    "horns": (0, 0),
    "burrowing": (1, 1),
    "cooling_frills": (0, 3),
    "heavy_fur": (4, -1),
    "hibernation": (1, 0),
    "migratory": (1, 1),
    "mud_wallowing": (0, 1),
    "nocturnal": (0, 1),
}
#: Body size and traits, then the shortfall of a size 3 hunter, the blocks and any other factor.
PREY = (
    (1, (), 0, 0, 1),
    (2, (), 0, 0, 1),
    (3, (), 1, 0, 1),
    (4, (), 2, 0, 1),
    (1, ("cooling_frills",), 1, 0, 1),
    (1, ("hard_shell",), 3, 0, 1),
    (1, ("climbing",), 0, 1, 1),
    (2, ("climbing", "defensive_herding"), 0, 2, 1),
    (1, ("mud_wallowing",), 0, 0, 0.5),
    (2, ("horns",), 0, 0, 0.25),
    (3, ("defensive_herding", "mud_wallowing"), 1, 1, 0.5),
)


def cohort(size: int, traits: Sequence[str], count: int, population: int) -> dict[str, Any]:
    design = {"diet": "herbivore", "body_size": size, "traits": list(traits)}
    return design | {"name": f"size {size} {' '.join(traits)}", "count": count, "population": population}


def ample_food(cohorts: list[dict[str, Any]], climate: float, cap: int, rounds: int = 1) -> dict[str, Any]:
    return {
        "rounds": rounds,
        # So that every species grows by one head a round, whatever it can store.
        "energy": "free",
        "species": {"initial": 0, "arrivals": 0, "max_population": cap},
        "watering_hole.size": 10**9,
        "climate": {"terms": 1, "amplitude": 0, "mean": climate},
        "introductions": cohorts,
        "record.species": False,
    }


def losses_in_one_round(simulate: Simulate, config: dict[str, Any], replicate: int) -> NDArray[np.int64]:
    """For each cohort, if none of its species dies out."""
    unharmed = [entry["count"] * (entry["population"] + 1) for entry in config["introductions"]]
    return (
        unharmed
        - simulate(config, replicate=replicate).introduced.query("round == 1")["population"].to_numpy()
    )


def formula(size: int, climate: float, points: float = 0) -> float:
    """x at the default severity, size effect and protection."""
    return 5 * abs(climate) + 0.8 * (size - 3.5) * climate - 0.5 * points


def exposure(simulate: Simulate, count: int = 10_000) -> Finding:
    """The mean of floor(y + U(0, 1)) is y, and a loss below 0 counts as 0."""
    designs = list(product(SIZES, POINTS))
    cohorts = [cohort(size, [trait], count, population=6) for size, trait in designs]
    checks, dots = [], {}
    for rounding, shift in (("floor", -0.5), ("unbiased", 0)):
        x, measured = [], []
        for replicate, climate in enumerate((-0.55, 0.35)):
            config = ample_food(cohorts, climate, cap=7) | {"exposure.rounding": rounding}
            x += [formula(size, climate, POINTS[trait][climate > 0]) for size, trait in designs]
            measured += list(losses_in_one_round(simulate, config, replicate) / count)
        error = abs(measured - np.maximum(np.add(x, shift), 0)).max()
        # A mean's standard error is at most 0.5 / √count.
        name = f"Exposure, {rounding}: {len(x)} mean losses, largest error"
        checks.append(Check(name, error, high=4.5 * 0.5 / np.sqrt(count), style=".4f"))
        dots[rounding] = x, measured, shift

    def draw(ax: Axes) -> None:
        for rounding, (x, measured, shift) in dots.items():
            ax.plot([min(x), -shift, max(x)], [0, 0, max(x) + shift], color=GREY, linewidth=0.8)
            ax.plot(x, measured, **DOTS, label=rounding)
        ax.legend(handletextpad=0)
        label_axes(ax, "x, by size and trait", "Mean loss", "Exposure")

    return Finding(checks, [draw])


def prey_frequencies(simulate: Simulate, count: int = 10_000) -> Finding:
    """Each hunter is full after one catch, and too well armoured for the others to matter as its prey."""
    prey, hunters = [cohort(size, traits, count, population=20) for size, traits, *_ in PREY], 10 * count
    checks, dots = [], {}
    for replicate, (kind, wits, slip) in enumerate(
        (("plain", [], 0.1), ("intelligent", ["intelligence"], 0.5))
    ):
        pack = cohort(3, ["hard_shell", "cooling_frills", *wits], hunters, 1) | {"diet": "carnivore"}
        kills = losses_in_one_round(simulate, ample_food([*prey, pack], 0, cap=21), replicate)[:-1]
        chances = np.array([0.2**short * slip**blocks * other for *_, short, blocks, other in PREY])
        per_encounter = count * chances.sum() / (count * len(PREY) + hunters - 1)
        expected = hunters * (1 - (1 - per_encounter) ** 8)
        checks += [
            fits(f"Hunting, {kind}: prey frequencies", kills, chances),
            near(f"Hunting, {kind}: catches within 8 encounters", kills.sum(), expected, 0.01),
        ]
        dots[kind] = chances / chances.sum(), kills / kills.sum()

    def draw(ax: Axes) -> None:
        diagonal(ax, [expected for expected, _ in dots.values()])
        for kind, shares in dots.items():
            ax.loglog(*shares, **DOTS, label=kind)
        ax.legend(handletextpad=0)
        label_axes(ax, "Share by the catch formula", "Share of catches", "Prey frequencies")

    return Finding(checks, [draw])


def chain_lifetimes(mean_loss: float, start: int, cap: int, rounds: int) -> NDArray[np.float64]:
    """The chance of dying at each age below `rounds`, then that of outliving the run."""
    whole, fraction = divmod(mean_loss, 1)
    steps = np.zeros((cap + 1, cap + 1))
    for population in range(cap + 1):
        for loss, chance in ((int(whole), 1 - fraction), (int(whole) + 1, fraction)):
            steps[population, min(population - loss + 1, cap) if population > loss else 0] += chance
    dead = [np.linalg.matrix_power(steps, played)[start, 0] for played in range(rounds + 1)]
    return np.diff([*dead, 1])


def lifetimes(simulate: Simulate, count: int = 20_000) -> Finding:
    """With no traits, ample food and a constant climate, a herbivore's population is a Markov chain."""
    climate, cap, rounds = 0.45, 6, 40
    # Size 1 loses at most 1 a round, so it can only die from a population of 1.
    starts = dict.fromkeys(SIZES, cap) | {1: 1}
    cohorts = [cohort(size, [], count, start) for size, start in starts.items()]
    survival = simulate(ample_food(cohorts, climate, cap, rounds)).survival
    counts, chances = np.zeros((2, len(SIZES), rounds + 1))
    for row, (size, start) in enumerate(starts.items()):
        ages = survival[survival["group"] == f"size_{size}"]
        counts[row, ages["age"]] = ages["died"] + ages["censored"]
        chances[row] = chain_lifetimes(formula(size, climate) - 0.5, start, cap, rounds)
    measured, expected = 1 - counts.cumsum(axis=1) / count, 1 - chances.cumsum(axis=1)

    def draw(ax: Axes) -> None:
        for row, size in enumerate(SIZES):
            ax.plot(expected[row, :-1], color=GREY, linewidth=0.8)
            ax.plot(measured[row, :-1], **DOTS, label=str(size))
        ax.legend(title="Size", ncols=2, handletextpad=0, columnspacing=0.3, borderaxespad=0)
        label_axes(ax, "Age", "Share that outlives it", "Markov chain")

    gap = abs(measured - expected).max()
    checks = [
        fits("Markov chain: lifetimes of six sizes", counts.ravel(), chances.ravel()),
        # Kolmogorov's distance passes 2.2 / √count about once in 8,000 curves.
        Check("Markov chain: largest gap in survival", gap, high=round(2.2 / np.sqrt(count), 3), style=".4f"),
    ]
    return Finding(checks, [draw])
