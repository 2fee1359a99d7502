"""The food web against differential equations, an exact simulation and closed forms."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.stats import logser

import evosim
from evosim.report.colours import GREY
from evosim.report.style import label_axes
from validation.checks import Check, Finding, Simulate, fits, near
from validation.figure import DOTS, diagonal
from validation.foodweb_references import Process, event_by_event, solved

ACCURACY = 0.02
#: With no chance but that of births and deaths.
CALM = {
    "model": "foodweb",
    "spin_up": 0,
    "climate.sd": 0,
    "species.pool": 0,
    "species.noise": 0,
    "species.immigration": 0,
}
HUGE = CALM | {"area": 1e10}
GRAZER = {"name": "grazer", "diet": "herbivore", "mass": 1}
HUNTER = {"name": "hunter", "diet": "carnivore", "mass": 10**0.25}
PAIR = HUGE | {"introductions": [GRAZER, HUNTER], "predation.half_saturation": 200}
#: A random pool in which every species is a 1 kg herbivore at its optimum.
ALIKE = {
    "species.mass": {"from": 1, "to": 1},
    "species.carnivore_share": 0,
    "species.optimum_margin": 0,
    "predation.defence_cost": 0,
}

_COMMUNITY = HUGE | {"species.pool": 60, "rounds": 60, "climate.sd": 1.5, "climate.period": 20}
WEBS = {
    "a community": _COMMUNITY,
    "evolution under warming": _COMMUNITY | {"evolution.variance": 2, "climate.trend": 0.2},
    "intraguild predation": _COMMUNITY | {"predation.intraguild": 0.7, "predation.half_saturation": 300},
    "strong defence": _COMMUNITY | {"predation.defence_pass": 0.01, "predation.defence_cost": 0.8},
    "plants that follow warmth": _COMMUNITY | {"plants.per_degree": 0.3, "rounds_per_year": 3},
    "stiff plants": _COMMUNITY
    | {"plants.regrowth": 1000, "plants.capacity": 20, "grazing.half_saturation": 1},
}


def _both(simulate: Simulate, config: Mapping[str, Any]) -> tuple[evosim.Run, pd.DataFrame, np.ndarray]:
    run = simulate(config)
    return run, *solved(Process(run.species, config), run.rounds["temperature"].tolist())


def _furthest(name: str, measured: Any, expected: Any) -> Check:
    errors = np.ravel(np.asarray(measured, float) / np.asarray(expected, float) - 1)
    return Check(f"Food web, {name}", errors[abs(errors).argmax()], -ACCURACY, ACCURACY, "+.2%")


def equations(simulate: Simulate, webs: Mapping[str, Mapping[str, Any]] = WEBS) -> Finding:
    checks, pairs = [], []
    for name, config in webs.items():
        run, rounds, populations = _both(simulate, config)
        lag = rounds.pop("thermal_lag")
        pairs.append((populations.mean(axis=0), run.species["mean_population"]))
        error = abs(run.rounds["thermal_lag"][1:].to_numpy() - lag).max()
        checks += [
            _furthest(f"{name}: worst of 6 means", run.rounds[rounds.columns][1:].mean(), rounds.mean()),
            _furthest(f"{name}: worst species' mean", *pairs[-1][::-1]),
            Check(f"Food web, {name}: thermal lag, largest error in °C", error, high=0.05),
        ]

    def draw(ax: Axes) -> None:
        points = np.hstack(pairs) / HUGE["area"]
        diagonal(ax, points)
        ax.loglog(*points, **DOTS)
        label_axes(ax, "Equations, a km²", "Mean density, a km²", "Food web: species")

    return Finding(checks, [draw])


def predator_and_prey(simulate: Simulate, years: int = 1500) -> Finding:
    def densities(half_saturation: float) -> pd.DataFrame:
        config = PAIR | {"predation.half_saturation": half_saturation, "spin_up": 300, "rounds": years}
        return simulate(config).rounds[["herbivore_population", "carnivore_population"]] / HUGE["area"]

    settled, cycling = densities(200), densities(100)
    prey = cycling["herbivore_population"]
    checks = [
        _furthest("a pair settles at 70.7 and 2.63", settled.agg(["min", "max"]), [70.7, 2.63]),
        _furthest("a pair cycles from 4.43 to 119.4", [prey.min(), prey.max()], [4.43, 119.4]),
    ]

    def draw(ax: Axes) -> None:
        config = PAIR | {"predation.half_saturation": 100, "rounds_per_year": 10, "rounds": 1500}
        ax.plot(*_both(simulate, config)[2][-400:].T / HUGE["area"], color=GREY, linewidth=0.8)
        ax.plot(*cycling[-60:].to_numpy().T, **DOTS)
        label_axes(ax, "Prey a km²", "Predators a km²", "Food web: a cycle")

    return Finding(checks, [draw])


def sudden_changes(simulate: Simulate) -> Finding:
    """Each round counts here, and not only the mean."""
    crowd = {"rounds": 4, "introductions": [GRAZER | {"population": 10**6}]}
    starts = {
        "a million herbivores in 100 km²": {},
        "10¹² herbivores": {"area": 1e8, "introductions": [GRAZER | {"population": 10**12}]},
        "grazers that strip the plants": {"area": 1e4, "species.crowding": 0, "rounds": 30},
        "grazers that outgrow stiff plants": {"area": 1e4, "species.crowding": 0, "rounds": 12}
        | {"plants.regrowth": 1000, "plants.capacity": 200, "grazing.half_saturation": 50},
    }
    checks = []
    for name, start in starts.items():
        run, rounds, _ = _both(simulate, CALM | crowd | start)
        columns = ["population", "plants"]
        checks.append(_furthest(f"{name}: worst round", run.rounds[columns][1:], rounds[columns]))
    return Finding(checks, [])


def _apart(simulate: Simulate, config: Mapping[str, Any], runs: int) -> np.ndarray:
    """[year, run, diet]: patches without dispersal are separate runs."""
    patches = simulate(config | {"landscape": {"rows": runs // 100, "columns": 100}}).patches.query(
        "round > 0"
    )
    hunters = patches["carnivore_population"]
    return np.stack([patches["population"] - hunters, hunters], axis=-1).reshape(-1, runs, 2)


def lone_founder(simulate: Simulate, founders: int = 100_000) -> Finding:
    """Its line dies out with chance d/B, which is 0.5/(2 × 0.8)."""
    config = HUGE | ALIKE | {"species.pool": founders, "species.density": 1e-11, "rounds": 8, "area": 1e11}
    lost = (simulate(config).species["final_population"] == 0).mean()
    return Finding([near("Food web, a lone founder dies out with chance 0.31", lost, 0.3125, ACCURACY)], [])


def few_individuals(simulate: Simulate, runs: int = 20_000) -> Finding:
    cases = {
        "5 hunters and 60 prey": {
            "area": 1,
            "predation.half_saturation": 200,
            "introductions": [GRAZER | {"population": 60}, HUNTER | {"population": 5}],
        },
        "crowding holds 20": {"area": 0.1, "introductions": [GRAZER | {"population": 20}]},
        "crowding holds 20 fast breeders": {
            "area": 0.03,
            "species.birth": 5,
            "introductions": [GRAZER | {"population": 20}],
        },
        "crowding holds 4, at 64 steps": {
            "area": 0.02,
            "introductions": [GRAZER | {"population": 4}],
            "steps": 64,
        },
    }
    checks, pairs = [], []
    for name, case in cases.items():
        config = CALM | case | {"rounds": 5}
        exact = event_by_event(Process(simulate(config).species, config), 5, runs)
        ours = _apart(simulate, config, runs)[..., : exact.shape[-1]]
        pairs.append([np.bincount(side[-1, :, 0].astype(int)).cumsum() / runs for side in (exact, ours)])
        spread = ours[-1].std(axis=0) / exact[-1].std(axis=0) - 1
        gap = abs((ours[-1] == 0).mean(axis=0) - (exact[-1] == 0).mean(axis=0)).max()
        checks += [
            _furthest(f"{name}: means", ours.mean(axis=(0, 1)), exact.mean(axis=(0, 1))),
            Check(f"Food web, {name}: spread", max(spread, key=abs), -0.03, 0.03, "+.2%"),
            Check(f"Food web, {name}: chance to die out, error", gap, high=0.02),
        ]

    def draw(ax: Axes) -> None:
        for exact, ours in pairs:
            ax.plot(ours, color=ax.plot(exact, linewidth=0.8)[0].get_color(), **DOTS)
        ax.set_xlim(-1, 45)
        label_axes(ax, "Herbivores after 5 years", "Share with no more", "Food web: Gillespie")

    return Finding(checks, [draw])


def immigrants(simulate: Simulate, species: int = 100_000) -> Finding:
    """Births are 0.4 a year and deaths 0.5, so only immigration keeps a species there."""
    config = CALM | ALIKE | {"species.birth": 0.4, "species.crowding": 0, "plants.capacity": 1e15}
    config |= {"species.density": 1e-3, "species.immigration_cap": 1e6, "spin_up": 100, "rounds": 50}
    checks = []
    for pace, rate in ((1, 0.5), (4, 100)):
        run = simulate(config | {"species.pool": 2000, "species.immigration": rate, "rounds_per_year": pace})
        growth = math.exp(-0.1 / pace)
        expected = 2000 * rate / pace * growth / (1 - growth)
        checks.append(
            _furthest(f"{rate:g} immigrants a year: mean", run.summary["mean_population"], expected)
        )
    rare = {"species.pool": species, "species.immigration": 0.005, "rounds_per_year": 25, "rounds": 1}
    counts = np.bincount(simulate(config | rare).species["final_population"])[1:]
    sizes = np.arange(1, len(counts) + 1)
    checks.append(fits("Food web, rare immigrants: Fisher's log-series", counts, logser.pmf(sizes, 0.8)))

    def draw(ax: Axes) -> None:
        ax.loglog(sizes, counts.sum() * logser.pmf(sizes, 0.8), color=GREY, linewidth=0.8)
        ax.plot(sizes[counts > 0], counts[counts > 0], **DOTS)
        label_axes(ax, "Individuals", "Species", "Food web: log-series")

    return Finding(checks, [draw])


def competition(simulate: Simulate) -> Finding:
    config = CALM | {"species.pool": 12, "species.carnivore_share": 0, "species.crowding": 0}
    run = simulate(config | {"area": 1e4, "spin_up": 5000, "rounds": 100})
    process = Process(run.species, config)
    surplus = process.best_birth(process.optimum, 15) - process.death
    needs = np.where(surplus > 0, 50_000 * process.death / surplus, np.inf)
    alone = np.flatnonzero(run.species["final_population"]).tolist() == [needs.argmin()]
    checks = [
        Check("Food web, the lowest R* is the only one left", alone, 1, style="d"),
        _furthest("the plants settle at that R*", run.summary["mean_plants"], needs.min()),
    ]
    return Finding(checks, [])


def critical_warming(simulate: Simulate) -> Finding:
    """With the usual deaths, selection is what fails first. With more of them, births are."""
    config = CALM | {"introductions": [GRAZER], "plants.capacity": 1e12, "evolution.variance": 1, "area": 1e6}
    config |= {"rounds_per_year": 4, "rounds": 20_000, "record.every": 20_000}
    checks, niche, birth = [], 10, 2 * 3 / math.sqrt(10)
    for death in (0.5, 1.5):
        lag = min(math.sqrt(niche), math.sqrt(2 * niche * math.log(birth / death)))
        expected = birth * lag / niche * math.exp(-(lag**2) / (2 * niche))
        low, high = 0.0, 1.0
        for _ in range(10):
            trend = (low + high) / 2
            run = simulate(config | {"species.death": death, "climate.trend": trend})
            low, high = (trend, high) if run.summary["final_population"] else (low, trend)
        checks.append(
            _furthest(f"the critical warming of {expected:.3f} °C a year", (low + high) / 2, expected)
        )
    return Finding(checks, [])


def spread(simulate: Simulate) -> Finding:
    """The mean squared displacement is the moves made, whatever the length of a round."""
    walkers = GRAZER | {"birth": 0, "death": 0, "population": 100_000, "patch": [15, 16]}
    config = CALM | {"introductions": [walkers], "landscape": {"rows": 31, "columns": 33}}
    found, expected = [], []
    for rate in (0.2, 0.5, 5):
        for pace in (1, 12):
            run = simulate(config | {"dispersal.rate": rate, "rounds_per_year": pace, "rounds": 2 * pace})
            last = run.patches.query(f"round == {2 * pace}")
            found.append(last.eval("population * ((row - 15) ** 2 + (column - 16) ** 2)").sum() / 100_000)
            expected.append(2 * rate)
    return Finding([_furthest("dispersal: worst of 6 mean squared displacements", found, expected)], [])


def insurance(simulate: Simulate, replicates: int = 8) -> Finding:
    """Loreau, Mouquet and Gonzalez (2003): patches hold the most at a middling rate of dispersal."""
    config = CALM | ALIKE | {"species.pool": 30, "species.optimum_margin": 4, "species.crowding": 1e-4}
    config |= {
        "area": 1,
        "rounds": 600,
        "record.burn_in": 500,
        "climate.noise": {"sd": 3, "autocorrelation": 0.99},
    }
    config |= {"landscape": {"rows": 4, "columns": 4, "synchrony": 0}}
    rates = [0, 0.001, 0.01, 0.1, 1, 5]
    runs = [
        dict(simulate(config | {"dispersal.rate": rate}, replicate=n).summary) | {"rate": rate}
        for rate in rates
        for n in range(replicates)
    ]
    means = pd.DataFrame(runs).groupby("rate")[["mean_alpha_diversity", "mean_herbivore_biomass"]].mean()
    checks = [
        Check(f"Food web, insurance: {name} at its peak, over the higher end", gain, 1.01)
        for name, gain in zip(("richness", "biomass"), means.max() / means.loc[[0, 5]].max(), strict=True)
    ]

    def draw(ax: Axes) -> None:
        ax.plot([4, 23, 25, 30, 23, 19], color=GREY, linewidth=0.8)
        ax.plot(means["mean_alpha_diversity"].to_numpy(), **DOTS)
        label_axes(ax, "Moves a year", "Species in a patch", "Food web: insurance")
        ax.set_xticks(range(len(rates)), [f"{rate:g}" for rate in rates])

    return Finding(checks, [draw])


def defaults(simulate: Simulate, replicates: int = 100) -> Finding:
    """Against the same runs in far shorter steps, and against the figures of two sketches."""
    sketched = {"species": 690, "established": 480, "population": 9e6, "plants": 61_000}
    sketched |= {"herbivore_biomass": 19_000, "carnivore_biomass": 150}

    def means(overrides: Mapping[str, Any]) -> pd.DataFrame:
        runs = (simulate({"model": "foodweb", **overrides}, replicate=n) for n in range(replicates))
        return pd.DataFrame({name: run.summary[f"mean_{name}"] for name in sketched} for run in runs)

    usual, fine, grazed = means({}), means({"steps": 32}), means({"species.carnivore_share": 0})
    # Biomass turns on whether a few giant carnivores last, so it is too noisy to be held to 2% here.
    z = abs((usual - fine).mean() / (usual - fine).sem()).max()
    checks = [
        _furthest(
            "the defaults against 32 steps a year: worst of 4 means", usual.mean()[:4], fine.mean()[:4]
        ),
        Check("Food web, the same with biomass: largest absolute z", z, high=4),
    ]
    for (name, expected), found in zip(sketched.items(), usual.mean(), strict=True):
        checks.append(near(f"Food web, the defaults: {name.replace('_', ' ')}", found, expected, 0.1))
    checks.append(near("Food web, without carnivores: plants", grazed["plants"].mean(), 39_000, 0.1))
    return Finding(checks, [])


STUDIES = (
    equations,
    predator_and_prey,
    sudden_changes,
    lone_founder,
    few_individuals,
    immigrants,
    competition,
    critical_warming,
    spread,
    insurance,
    defaults,
)
