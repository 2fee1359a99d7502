"""The `classic` preset against the browser simulator that the model comes from.

The figures are means over 400 runs of Justin Jarmer's 2022 simulator at its default settings
(github.com/justinjarmer00/justinjarmer00.github.io at 4fb48f0, Original/EvolutionJS). Within a run they are
averaged over the ends of rounds 1 to 100, or over all species that ever lived, of both diets.
"""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.stats import spearmanr

import evosim
from evosim.report.colours import GREY
from evosim.report.style import label_axes
from validation.checks import Check, Finding, Simulate, near
from validation.figure import DOTS, diagonal

FOOD_SUPPLY, POPULATION, SPECIES, ROUNDS_SURVIVED = 70.557, 105.436, 28.281, 5.429
SURVIVED_BY_SIZE = (3.288, 4.118, 5.104, 7.124, 9.014, 12.424)
SURVIVED_BY_TRAIT = {
    "ambush": 2.427,
    "burrowing": 7.804,
    "climbing": 5.767,
    "cooling_frills": 8.862,
    "cooperation": 5.626,
    "defensive_herding": 3.946,
    "fat_tissue": 4.033,
    "fertile": 3.775,
    "foraging": 5.181,
    "hard_shell": 7.402,
    "heavy_fur": 5.208,
    "hibernation": 5.685,
    "horns": 6.035,
    "intelligence": 4.221,
    "long_neck": 5.399,
    "migratory": 7.068,
    "mud_wallowing": 5.146,
    "nocturnal": 4.666,
    "pack_hunting": 3.962,
    "scavenger": 4.444,
    "symbiosis": 5.356,
    "warning_call": 3.586,
}


def means_of(run: evosim.Run) -> pd.Series:
    lives = run.lifetimes
    survived = (lives["species"] * lives["mean_rounds_survived"]).groupby(lives["group"]).sum()
    per_round = run.rounds[["food_supply", "population", "species"]][1:].mean()
    return pd.concat([per_round, survived / lives["species"].groupby(lives["group"]).sum()])


def browser_simulator(simulate: Simulate, replicates: int = 400) -> Finding:
    ours = pd.DataFrame(means_of(simulate("classic", replicate=n)) for n in range(replicates)).mean()
    sizes, theirs = range(1, 7), pd.Series(SURVIVED_BY_TRAIT)
    by_size, by_trait = ours[[f"size_{size}" for size in sizes]], ours[theirs.index]

    def draw_sizes(ax: Axes) -> None:
        ax.plot(sizes, SURVIVED_BY_SIZE, color=GREY, linewidth=0.8, label="browser simulator")
        ax.plot(sizes, by_size, **DOTS, label="evosim")
        ax.set_ylim(bottom=0)
        ax.legend()
        label_axes(ax, "Body size", "Mean rounds survived", "Classic, by size", ticks=6)

    def draw_traits(ax: Axes) -> None:
        diagonal(ax, theirs)
        ax.plot(theirs, by_trait, **DOTS)
        for trait in (by_trait - theirs).abs().nlargest(3).index:
            place = theirs[trait], by_trait[trait]
            nudge, side = (-3, "right") if place[1] > place[0] else (3, "left")
            ax.annotate(trait, place, (nudge, -1), textcoords="offset points", size=6, ha=side)
        label_axes(ax, "Browser simulator", "Mean rounds survived", "Classic, by trait")

    checks = [
        near("Browser simulator: food supply", ours["food_supply"], FOOD_SUPPLY, 0.03),
        near("Browser simulator: population", ours["population"], POPULATION, 0.12),
        near("Browser simulator: species", ours["species"], SPECIES, 0.12),
        near("Browser simulator: rounds survived", ours["all"], ROUNDS_SURVIVED, 0.12),
        Check("Browser simulator: size steps that lengthen life", (np.diff(by_size) > 0).sum(), 5, style="d"),
        Check("Browser simulator: ranks of the 22 traits, Spearman", spearmanr(by_trait, theirs)[0], 0.85),
    ]
    return Finding(checks, [draw_sizes, draw_traits])
