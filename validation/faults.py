"""The ecosystem's studies can fail: each misses when a small fault is planted in the model."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import evosim
from validation.balance import littles_law, sketches
from validation.browser import browser_simulator
from validation.checks import Check, Finding, Simulate
from validation.environment import climate_spectrum, noise, watering_hole
from validation.losses import exposure, lifetimes, prey_frequencies
from validation.space import displacement, separate_patches, synchrony

#: A study at a smaller size, a fault, and a word from the check that must notice it.
FAULTS = {
    "browser": (partial(browser_simulator, replicates=25), {"watering_hole.size": 130}, "food supply"),
    "hole": (watering_hole, {"watering_hole.draws": 11}, "variance"),
    "spectrum": (partial(climate_spectrum, replicates=50), {"climate.decay": 1.32}, "mean amplitudes"),
    "noise": (partial(noise, replicates=100), {"climate.noise.autocorrelation": 0.85}, "autocorrelations"),
    "sketches": (partial(sketches, replicates=12), {"watering_hole.pasture": 0.4}, "calm: species"),
    "little": (littles_law, {"changes": [{"round": 7000, "set": {"watering_hole.size": 8500}}]}, "Little"),
    "exposure": (partial(exposure, count=1500), {"exposure.rounding": "unbiased"}, "floor"),
    "prey": (prey_frequencies, {"predation.horns_pass": 0.28}, "prey frequencies"),
    "lifetimes": (partial(lifetimes, count=5000), {"exposure.severity": 5.05}, "lifetimes"),
    "walk": (displacement, {"dispersal": {"chance": 0.95, "steps": 4}}, "steps = 4"),
    "patches": (partial(separate_patches, runs=30), {"dispersal.chance": 0.1}, "species"),
    "synchrony": (partial(synchrony, rounds=6000), {"landscape": {"rows": 3, "columns": 4}}, "0.8"),
}


def faulty(fault: Mapping[str, Any]) -> Simulate:
    def simulate(config: Any, overrides: Mapping[str, Any] | None = None, **arguments: Any) -> evosim.Run:
        return evosim.simulate(config, {**(overrides or {}), **fault}, **arguments)

    return simulate


def misses(finding: Finding) -> list[str]:
    return [check.name for check in finding.checks if not check.passed]


def notices_its_fault(name: str) -> bool:
    """And passes without it."""
    study, fault, word = FAULTS[name]
    return not misses(study(evosim.simulate)) and any(word in miss for miss in misses(study(faulty(fault))))


def planted_faults() -> Finding:
    noticed = sum(map(notices_its_fault, FAULTS))
    return Finding([Check("Studies that notice a planted fault", noticed, len(FAULTS), style="d")], [])
