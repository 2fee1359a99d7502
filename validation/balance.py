"""Under conserved energy the community settles: where two sketches of the rules did, and by Little's law."""

import numpy as np
from matplotlib.axes import Axes

from evosim.report.colours import GREY
from evosim.report.style import label_axes
from validation.checks import Check, Finding, Simulate, near
from validation.figure import DOTS, diagonal

SETTLED = {"energy": "conserved", "scale": 0.1, "climate.amplitude": 0, "record.burn_in": 250}
#: From two independent builds of the rules: species, population, and the range of the carnivores' share.
SKETCHES = {
    "calm": ({}, 430, 940, (0.105, 0.135)),
    "descent": ({"descent.share": 0.9}, 350, 740, (0.06, 0.13)),
    "no plants": ({"watering_hole.size": 0}, 13, 33, (0.99, 1)),
}


def sketches(simulate: Simulate, replicates: int = 40) -> Finding:
    checks, curves = [], {}
    for name, (overrides, species, population, (least, most)) in SKETCHES.items():
        runs = [
            simulate(SETTLED, overrides | {"record.species": False}, replicate=n) for n in range(replicates)
        ]
        means = sum(run.summary for run in runs) / replicates
        curves[name] = sum(run.rounds["species"] for run in runs) / replicates, species
        early, late = curves[name][0][251:501].mean(), curves[name][0][751:].mean()
        checks += [
            near(f"Conserved energy, {name}: species", means["mean_species"], species, 0.05),
            near(f"Conserved energy, {name}: population", means["mean_population"], population, 0.05),
            Check(f"Conserved energy, {name}: carnivore share", means["carnivore_fraction"], least, most),
            near(
                f"Conserved energy, {name}: species in rounds 751 to 1,000 over 251 to 500", late, early, 0.02
            ),
        ]

    def draw(ax: Axes) -> None:
        for name, (species, expected) in curves.items():
            ax.axhline(expected, color=GREY, linewidth=0.8)
            ax.plot(species[::40], **DOTS, label=name)
        ax.legend(handletextpad=0, borderaxespad=0, loc=(0.4, 0.15))
        label_axes(ax, "Round", "Species", "Settling")

    return Finding(checks, [draw])


def littles_law(simulate: Simulate, rounds: int = 12_000) -> Finding:
    """Settled richness is the arrivals per round times their mean lifetime.

    The lifetimes are those of species that came in the run's second quarter, and the richness is that of its
    second half. Over the same rounds the law would be mere book-keeping, and couldn't fail.
    """
    cases = {
        "calm": {},
        "a cycle": {"climate.amplitude": 0.8},
        "descent": {"descent.share": 0.9},
        "few arrivals": {"species.arrivals": 200},
    }
    checks, pairs = [], []
    for name, overrides in cases.items():
        run = simulate(SETTLED | {"rounds": rounds, "record.burn_in": rounds // 2}, overrides)
        cohort = run.species[run.species["arrived"].between(rounds // 4 + 1, rounds // 2)]
        expected = len(cohort) / (rounds // 4) * cohort["rounds_survived"].mean()
        pairs.append((expected, run.summary["mean_species"]))
        checks.append(near(f"Little's law, {name}: species", run.summary["mean_species"], expected, 0.04))

    def draw(ax: Axes) -> None:
        diagonal(ax, pairs)
        ax.plot(*np.transpose(pairs), **DOTS)
        label_axes(ax, "Arrivals × mean lifetime", "Species", "Little's law")

    return Finding(checks, [draw])
