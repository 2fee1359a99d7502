"""`python -m validation` prints every check, and exits with 1 if any misses its threshold."""

import argparse
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tqdm import tqdm

import evosim
from validation import foodweb
from validation.balance import littles_law, sketches
from validation.browser import browser_simulator
from validation.cards import planted_cards
from validation.censuses import census_coverage, portal_fit
from validation.checks import Finding, as_table
from validation.environment import climate_spectrum, noise, watering_hole
from validation.faults import planted_faults
from validation.figure import save_figure
from validation.losses import exposure, lifetimes, prey_frequencies
from validation.questions import (
    find_coverage,
    fit_check,
    fit_coverage,
    fit_verdicts,
    fit_with_ties,
    until_coverage,
)
from validation.randomness import pairing, streams
from validation.space import displacement, separate_patches, synchrony

FIGURE = Path(__file__).parents[1] / "docs" / "images" / "validation.png"
_OF_RUNS = (
    browser_simulator,
    watering_hole,
    climate_spectrum,
    noise,
    exposure,
    prey_frequencies,
    lifetimes,
    sketches,
    littles_law,
    displacement,
    separate_patches,
    synchrony,
    pairing,
)
STUDIES: Sequence[Callable[[], Finding]] = [
    *(partial(study, evosim.simulate) for study in (*_OF_RUNS, *foodweb.STUDIES)),
    streams,
    planted_faults,
    until_coverage,
    find_coverage,
    fit_coverage,
    fit_with_ties,
    fit_check,
    fit_verdicts,
    census_coverage,
    portal_fit,
    planted_cards,
]


def main(arguments: Sequence[str] | None = None, studies: Sequence[Callable[[], Finding]] = STUDIES) -> int:
    parser = argparse.ArgumentParser("python -m validation", description=__doc__)
    parser.add_argument(
        "--figure",
        nargs="?",
        type=Path,
        const=FIGURE,
        help="draw the figure, by default the one in docs/images",
    )
    figure = parser.parse_args(arguments).figure
    # Some studies ask for what evosim warns of, such as a fit to impossible data.
    warnings.simplefilter("ignore", evosim.EvosimWarning)
    findings = [study() for study in tqdm(studies, unit="study", leave=False, disable=None)]
    checks = [check for finding in findings for check in finding.checks]
    passed = sum(check.passed for check in checks)
    print(f"{as_table(checks)}\n\n{passed} of {len(checks)} checks pass.")
    if figure:
        save_figure(findings, figure)
    return int(passed < len(checks))


if __name__ == "__main__":
    sys.exit(main())
