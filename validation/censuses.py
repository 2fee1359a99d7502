"""The models against the Portal rodents, and fits to made-up censuses against their known truths.

`python -m validation.censuses` prints the Portal tables of docs/validation.md. They have no thresholds: they
say how far a model gets, and not whether it is built rightly.
"""

import warnings
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

import evosim
from evosim.analysis.censuses import PATTERNS
from evosim.config.errors import Place
from evosim.experiment.definition import define
from evosim.inference import posteriors
from evosim.inference.asking import with_ranges
from evosim.inference.fit import compared, squeezed
from evosim.inputs.censuses import read_census
from evosim.report.words import number
from validation.checks import Check, Finding

CENSUS = "portal-rodents"
RANGES = {
    "plants.capacity": "2e4:2e6:log",
    "species.crowding": "1e-4:0.03:log",
    "species.noise": "0:1",
    "species.immigration": "0.01:3:log",
    "species.pool": "10:50",
    "species.optimum_margin": "0:12",
    "climate.sd": "0:4",
}
ECOSYSTEM = {"rounds": 67, "record.burn_in": 30, "climate.period": 30, "species.carnivore_share": 0}
_WEATHER = {"exposure.severity": "0:10", "climate.sd": "0:1", "record.detection": "0.1:1"}
#: A species has at most six heads at a watering hole, so only a landscape can hold the census's numbers.
ECOSYSTEMS = {
    "Ecosystem, one hole": (
        {"species.initial": 25},
        {"watering_hole.size": "20:2000:log", "species.arrivals": "0:5"},
    ),
    "Ecosystem, 7 × 7 holes": (
        {
            "species": {"initial": 1, "arrivals": 0},
            "landscape": {"rows": 7, "columns": 7},
            "dispersal.steps": 3,
        },
        {"watering_hole.size": "10:300:log", "dispersal.chance": "0.01:1:log"},
    ),
}
FIRST_HALF = 18


def fit(
    census: Any = CENSUS, config: Any = "portal", vary: Mapping[str, str] = RANGES, **options: Any
) -> evosim.Results:
    return evosim.fit(config, vary=vary, census=census, out=False, quiet=True, **options)


@cache
def whole_fit() -> evosim.Results:
    return fit()


def inside(table: pd.DataFrame) -> pd.Series:
    return table["observed"].between(table["low"], table["high"])


def portal_fit() -> Finding:
    name = "Portal rodents: patterns in the fitted runs' 95% range"
    return Finding([Check(name, inside(whole_fit().statistics).sum(), 7, style=".0f")], [])


def made_up(settings: Mapping[str, Any], seed: int, first_round: int = 1) -> pd.DataFrame:
    run = evosim.simulate("portal", {**settings, "record.tables": ["abundances"]}, seed=seed)
    return run.table("abundances").query(f"round >= {first_round}")


def census_coverage(fits: int = 20, bank: int = 2000, repeats: int = 300) -> Finding:
    """Whole fits, and then many more of their first step, which can all share one bank of runs."""
    spans = with_ranges(define("portal"), RANGES, Place("vary")).sweep.axes
    scores = np.random.default_rng(5).normal(size=(bank, len(spans)))
    truths = [{span.key: span.value(at) for span, at in zip(spans, row, strict=True)} for row in ndtr(scores)]
    hits, misfits = [], []
    for seed, truth in enumerate(truths[:fits]):
        found = fit(made_up(truth, 10_000 + seed), max_runs=1000, seed=seed)
        hits += [row.low <= truth[row.setting] <= row.high for row in found.estimates.itertuples()]
        misfits.append(found.answer.startswith("Nothing"))
    runs = squeezed(pd.DataFrame(_patterns_of(truth, 10_000 + seed) for seed, truth in enumerate(truths)))
    whole = np.isfinite(runs).all(axis=1)
    scores, runs, even, ranks = scores[whole], runs[whole], np.zeros(whole.sum() - 1), []
    for run in range(repeats):
        posterior = posteriors.weigh(
            np.delete(scores, run, 0), np.delete(runs, run, 0), runs[run], even, even
        )
        ranks.append(posterior.weights @ (posterior.scores < scores[run]))
    covered = "95% intervals that cover the truth"
    return Finding(
        [
            Check(f"fit, made-up censuses, whole fits: {covered}", np.mean(hits), 0.87, 1),
            Check("fit, made-up censuses, whole fits: called a misfit", np.mean(misfits), high=0.15),
            Check(
                f"fit, made-up censuses, one bank: {covered}",
                np.mean(np.abs(np.ravel(ranks) - 0.5) < 0.475),
                0.92,
                0.99,
            ),
        ],
        [],
    )


def _patterns_of(settings: Mapping[str, Any], seed: int, first_round: int = 1) -> pd.Series:
    try:
        return evosim.analysis.patterns(made_up(settings, seed, first_round))
    except evosim.ConfigError:
        # It died out, and left too little for a census.
        return pd.Series(np.nan, list(PATTERNS))


def second_half(draws: int = 200) -> pd.DataFrame:
    """Its patterns among those of runs that were fitted to the first half, over the same years."""
    counts = read_census(CENSUS).counts
    drawn = fit(counts[:FIRST_HALF]).posterior.sample(draws, replace=True, weights="weight", random_state=1)
    settings = drawn[list(RANGES)].to_dict("records")
    runs = pd.DataFrame(_patterns_of(one, seed, FIRST_HALF + 1) for seed, one in enumerate(settings))
    return compared(evosim.analysis.patterns(counts[FIRST_HALF:]), runs)


def held_out() -> pd.DataFrame:
    return pd.concat(
        (fit(hold_out=name).statistics.query(f"statistic == {name!r}") for name in PATTERNS),
        ignore_index=True,
    )


def as_markdown(data: Mapping[str, pd.Series], ranges: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    """A range that misses the data is bold."""
    columns = {"Pattern": [*(f"`{name}`" for name in PATTERNS), "In range"]}
    columns |= {name: [*map(number, values), ""] for name, values in data.items()}
    for name, table in ranges.items():
        hits, cells = (
            inside(table),
            (f"{number(row.low)} to {number(row.high)}" for row in table.itertuples()),
        )
        columns[name] = [cell if hit else f"**{cell}**" for cell, hit in zip(cells, hits, strict=True)]
        columns[name].append(f"{hits.sum()} of {len(table)}")
    for row in (columns, ["---"] * len(columns), *zip(*columns.values(), strict=True)):
        yield f"| {' | '.join(row)} |"
    yield ""


def main() -> None:
    warnings.simplefilter("ignore", evosim.EvosimWarning)
    fitted, observed = whole_fit(), evosim.analysis.patterns(CENSUS)
    # A fit's first generation is drawn from the priors.
    unfitted = fitted.summary[list(PATTERNS)][: posteriors.FIRST_GENERATIONS[0][0]]
    ranges = {
        "Before the fit": compared(observed, unfitted),
        "Fitted": fitted.statistics,
        "Held out": held_out(),
    }
    ranges["The preset"] = evosim.patterns(CENSUS, "portal", out=False, quiet=True).statistics
    print(fitted.answer, "", *as_markdown({"Census": observed}, ranges), sep="\n", flush=True)

    first, second = evosim.analysis.patterns(read_census(CENSUS).counts[:FIRST_HALF]), second_half()
    halves = {"1978 to 1995": first, "1996 to 2014": second["observed"]}
    print(*as_markdown(halves, {"Predicted for 1996 to 2014": second}), sep="\n", flush=True)

    ranges = {"Food web": fitted.statistics}
    for name, (config, vary) in ECOSYSTEMS.items():
        ranges[name] = fit(CENSUS, ECOSYSTEM | config, vary | _WEATHER).statistics
    print(*as_markdown({"Census": observed}, ranges), sep="\n")


if __name__ == "__main__":
    main()
