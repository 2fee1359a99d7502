"""Landscapes: dispersers walk at random, patches apart are separate runs, and noise is as shared as asked."""

import numpy as np
from matplotlib.axes import Axes
from scipy.stats import ttest_ind

from evosim.report.style import label_axes
from validation.checks import EMPTY, SMALLEST_P, Check, Finding, Simulate, near
from validation.figure import DOTS, diagonal


def displacement(simulate: Simulate, walkers: int = 40_000) -> Finding:
    """Each founder sends one head, whose step from home shows in its species' centre."""
    founder = {"name": "walker", "diet": "herbivore", "body_size": 1, "round": 0, "population": 2}
    config = {
        "species": {"initial": 0, "arrivals": 0, "max_population": 2},
        "rounds": 1,
        "energy": "conserved",
        "climate.amplitude": 0,
        "watering_hole.size": 10**7,
        "landscape": {"rows": 81, "columns": 91},
        "introductions": [founder | {"count": walkers, "patch": [40, 45]}],
    }
    checks, pairs = [], []
    for steps in (1, 4, 25):
        ranges = simulate(config, {"dispersal": {"chance": 1, "steps": steps}}).ranges.query("round == 1")
        squares = ranges.eval("(2 * (mean_row - 40)) ** 2 + (2 * (mean_column - 45)) ** 2")
        pairs.append((steps, squares.mean()))
        checks.append(
            near(f"Dispersal, steps = {steps}: mean squared displacement", squares.mean(), steps, 0.02)
        )

    def draw(ax: Axes) -> None:
        diagonal(ax, pairs)
        ax.plot(*np.transpose(pairs), **DOTS)
        label_axes(ax, "Steps", "Mean squared displacement", "Dispersal")

    return Finding(checks, [draw])


def separate_patches(simulate: Simulate, runs: int = 60) -> Finding:
    """Without dispersal, each row's patches against single runs with that row's climate and hole."""
    config = {
        "energy": "conserved",
        "scale": 0.05,
        "rounds": 200,
        "climate.amplitude": 0,
        "record.species": False,
    }
    rows = [(-0.3, 1.0), (0.0, 0.5), (0.3, 2.0)]
    landscape = {"gradient": 0.3, "habitat": [[habitat] * runs for _, habitat in rows]}
    patches = simulate(config, {"landscape": landscape}).patches.query("round > 100")
    checks, pairs = [], []
    for row, (climate, habitat) in enumerate(rows):
        own = patches[patches["row"] == row].groupby("column")["species"].mean()
        alike = {"climate.mean": climate, "watering_hole.size": 10_000 * habitat, "record.burn_in": 100}
        single = [simulate(config, alike, replicate=n).summary["mean_species"] for n in range(runs)]
        pairs.append((np.mean(single), own.mean()))
        name = f"Patches without dispersal, at climate {climate:g} and habitat {habitat:g}".replace("-", "−")
        checks.append(near(f"{name}: species", own.mean(), np.mean(single), 0.02))
        checks.append(Check(f"{name}: t-test p", ttest_ind(own, single).pvalue, SMALLEST_P))

    def draw(ax: Axes) -> None:
        diagonal(ax, pairs)
        ax.plot(*np.transpose(pairs), **DOTS)
        label_axes(ax, "Species in single runs", "Species in patches", "No dispersal")

    return Finding(checks, [draw])


def synchrony(simulate: Simulate, rounds: int = 10_000) -> Finding:
    noise = {"amplitude": 0, "noise": {"sd": 0.2, "autocorrelation": 0.5}}
    config = EMPTY | {"rounds": rounds, "climate": noise, "record.surveys": rounds, "record.species": False}
    checks, pairs = [], []
    for asked in (0, 0.3, 0.8):
        patches = simulate(config, {"landscape": {"rows": 3, "columns": 4, "synchrony": asked}}).patches
        series = patches.pivot(index="round", columns=["row", "column"], values="climate")
        found = series.corr().to_numpy()[np.triu_indices(12, 1)].mean()
        pairs.append((asked, found))
        checks += [
            Check(f"Synchrony {asked:g}: correlation between patches", found, asked - 0.02, asked + 0.02),
            near(f"Synchrony {asked:g}: a patch's spread", series.std().mean(), 0.2, 0.03),
        ]

    def draw(ax: Axes) -> None:
        diagonal(ax, pairs)
        ax.plot(*np.transpose(pairs), **DOTS)
        label_axes(ax, "Synchrony", "Correlation", "Local noise")

    return Finding(checks, [draw])
