"""The three questions against known truths.

Coverage needs hundreds of repeats, so most are of made-up responses, which go through the same statistics as
a model's runs, or of a bank of the ecosystem's runs that many fits share. One study makes whole fits.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.spatial import KDTree
from scipy.special import expit, ndtr
from scipy.stats import kstest

import evosim
from evosim.config.files import InputFile
from evosim.inference import posteriors, thresholds
from evosim.inference.fit import check, squeezed
from evosim.inference.observed import ObservedRounds
from evosim.inference.until import FEWEST_REPLICATES, arms, estimates, next_count
from evosim.report.colours import GREY
from evosim.report.style import label_axes
from validation.checks import SMALLEST_P, Check, Finding

Response = Callable[[np.ndarray, np.random.Generator], np.ndarray]
#: Each is a function of the distance past its crossing, with the level that it has there.
RESPONSES: dict[str, tuple[Response, float]] = {
    "a share": (lambda x, rng: 1.0 * (rng.random(len(x)) < expit(12 * x)), 0.5),
    "a steep share": (lambda x, rng: 1.0 * (rng.random(len(x)) < expit(-150 * x)), 0.5),
    "a curved mean": (lambda x, rng: np.exp(3 * x) * rng.normal(1, 0.3, len(x)), 1),
    "a skewed mean": (lambda x, rng: np.exp(-4 * x) * rng.exponential(size=len(x)), 1),
}
FIT = {"scale": 0.1, "rounds": 200, "climate": {"sd": 0.15, "period": 50}}
SMALL = {
    "scale": 0.02,
    "rounds": 20,
    "climate": {"sd": 0.1, "period": 10, "terms": 3},
    "record.species": False,
}
NOISY = {"scale": 0.1, "rounds": 86, "climate.sd": 0, "record": {"burn_in": 49, "species": False}}
RANGES = {"watering_hole.size": (2000, 40000), "exposure.severity": (0, 10)}


def covers(name: str, hits: list[bool], low: float = 0.92) -> Check:
    return Check(f"{name}: 95% intervals that cover the truth", float(np.mean(hits)), low, 0.99)


def searched(
    response: Response, level: float, truth: float, budget: int, rng: np.random.Generator
) -> tuple[Any, int]:
    search, x, y = thresholds.search(thresholds.Range(0, 1), level, None), np.zeros(0), np.zeros(0)
    batch, found = next(search)
    try:
        while len(batch := batch[: budget - len(x)]):
            x, y = np.append(x, batch), np.append(y, response(batch - truth, rng))
            batch, found = search.send((x, y))
    except StopIteration as end:
        found = end.value
    return found, len(x)


def find_coverage(repeats: int = 500) -> Finding:
    checks, rng = [], np.random.default_rng(1)
    for name, (response, level) in RESPONSES.items():
        truths = rng.uniform(0.3, 0.7, repeats)
        found = [searched(response, level, truth, 1000, rng)[0] for truth in truths]
        checks.append(
            covers(f"find, {name}", [one.low <= t <= one.high for one, t in zip(found, truths, strict=True)])
        )
    return Finding(checks, [])


def until_coverage(repeats: int = 400) -> Finding:
    rng = np.random.default_rng(2)

    def paired_shares(n: int) -> np.ndarray:
        return 1.0 * (
            rng.normal(size=(n, 1)) + rng.normal(size=(n, 2)) < np.sqrt(2) * np.array([-0.8416, -0.2533])
        )

    cases = {
        "a mean": (lambda n: rng.gamma(4, 1, (n, 1)), 4, 0.5),
        "a share": (lambda n: 1.0 * (rng.random((n, 1)) < 0.1), 0.1, 0.06),
        "a difference of shares": (paired_shares, 0.2, 0.12),
    }
    checks = []
    for name, (draw, truth, width) in cases.items():
        hits = []
        for _ in range(repeats):
            runs = (
                pd.DataFrame(draw(2000))
                .melt(var_name="scenario", ignore_index=False)
                .reset_index(names="replicate")
            )
            count, baseline = FEWEST_REPLICATES, {"scenario": 0} if runs["scenario"].any() else {}
            while True:
                table = estimates(runs[runs["replicate"] < count], "value", ["scenario"], baseline)
                if (excess := arms(table).max() / width) <= 1:
                    break
                count = next_count(count, excess)
            hits.append(table["low"][0] <= truth <= table["high"][0])
        checks.append(covers(f"until, {name}", hits))
    return Finding(checks, [])


def _made_up(scores: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Two settings that partly stand in for each other, one that does nothing, and statistics of pure
    noise.
    """
    plants, harm, n = 2 + 38 * ndtr(scores[:, 0]), 2 * ndtr(scores[:, 1]), len(scores)
    told = (
        plants * np.exp(-harm) * rng.normal(1, 0.03, n),
        rng.normal(harm, 0.05),
        rng.normal(np.sqrt(plants), 0.5),
    )
    return np.column_stack([*told, rng.normal(size=(n, 8))])


def fit_coverage(repeats: int = 400, ecosystem_repeats: int = 40) -> Finding:
    rng, ranks = np.random.default_rng(3), []
    for truth in rng.normal(size=(repeats, 1, 3)):
        found = posteriors.sample(
            lambda scores, _: _made_up(scores, rng), _made_up(truth, rng)[0], 3, 3000, rng
        )
        assert found is not None
        ranks.append(found.weights @ (found.scores < truth))
    own, spreads, misfits = [], [], 0
    for repeat in range(ecosystem_repeats):
        truth = {key: rng.uniform(*ends) for key, ends in RANGES.items()}
        fit = evosim.fit(
            FIT,
            vary=RANGES,
            to=counts(truth, 1000 + repeat),
            max_runs=1000,
            seed=repeat,
            out=False,
            quiet=True,
        )
        own.append([fit.posterior["weight"] @ (fit.posterior[key] < value) for key, value in truth.items()])
        spreads.append(fit.estimates["spread_kept"])
        misfits += "Nothing" in fit.answer
    checks = []
    for name, values, low in (("made-up model", np.array(ranks), 0.92), ("ecosystem", np.array(own), 0.87)):
        inside = float(np.mean(np.abs(values - 0.5) < 0.475))
        checks.append(
            Check(f"fit, {name}: 95% intervals that cover the truth", inside, low, 0.99 if low > 0.9 else 1)
        )
        evenness = min(kstest(column, "uniform").pvalue for column in values.T)
        checks.append(Check(f"fit, {name}: the truth's rank is even, least KS p", evenness, SMALLEST_P))
    for key, spread in zip(RANGES, np.mean(spreads, axis=0), strict=True):
        checks.append(Check(f"fit, ecosystem: spread of {key}, over the prior's", spread, high=0.35))
    checks.append(
        Check("fit, ecosystem: its own data called a misfit", misfits / ecosystem_repeats, high=0.05)
    )

    def draw(ax: Axes) -> None:
        ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
        for name, values in (("made up", ranks), ("ecosystem", own)):
            ax.plot(np.sort(values, axis=None), np.linspace(0, 1, np.size(values)), label=name)
        ax.legend(handlelength=1, borderaxespad=0)
        label_axes(ax, "The truth's rank", "Share of fits", "Fitting", ticks=2)

    return Finding(checks, [draw])


def counts(settings: dict[str, Any], seed: int) -> pd.DataFrame:
    return evosim.simulate(FIT, settings, seed=seed).rounds[["round", "population", "species"]][10::2]


class Bank:
    """Runs over the whole prior, which stand in for the model: a draw gets one of the runs nearest to it.

    That is sound only for posteriors much wider than the gaps between the runs.
    """

    def __init__(self, size: int, settings: int, statistics: Callable[..., dict[str, float]]) -> None:
        """`statistics` takes a seed, and each setting as a fraction of its range."""
        self.rng = np.random.default_rng(4)
        self.fractions = self.rng.random((size, settings))
        self.runs = pd.DataFrame([statistics(seed, *row) for seed, row in enumerate(self.fractions)])
        self.tree, self.squeezed = KDTree(self.fractions), squeezed(self.runs)

    def fit(self, observed: pd.Series, without: int = -1) -> tuple[posteriors.Posterior, bool]:
        """From 1,000 draws, with whether the check fails."""
        fitted: list[int] = []

        def simulate(scores: np.ndarray, from_posterior: bool) -> np.ndarray:
            near = self.tree.query(ndtr(scores), 9)[1]
            chosen = near[np.arange(len(near)), self.rng.integers(8, size=len(near))]
            chosen = np.where(chosen == without, near[:, 8], chosen)
            fitted.extend(chosen if from_posterior else ())
            return self.squeezed[chosen]

        found = posteriors.sample(simulate, squeezed(observed), self.tree.m, 1000, self.rng)
        assert found is not None
        return found, check(observed, self.runs.iloc[fitted[-posteriors.FITTED_RUNS :]], self.runs)[
            "fails"
        ].any()

    def checks(self, name: str, repeats: int) -> list[Check]:
        """Some of its runs are the data in turn."""
        fits = [self.fit(self.runs.iloc[run], without=run) for run in range(repeats)]
        ranks = [
            found.weights @ (ndtr(found.scores) < truth)
            for (found, _), truth in zip(fits, self.fractions, strict=False)
        ]
        return [
            covers(f"fit, {name}", list(np.abs(np.ravel(ranks) - 0.5) < 0.475)),
            Check(
                f"fit, {name}: its own data called a misfit", np.mean([fails for _, fails in fits]), high=0.1
            ),
        ]


def fit_with_ties(repeats: int = 400, size: int = 2000) -> Finding:
    """Every run has the same arrivals, and most of the warmed ones end with nobody."""

    def arrivals(seed: int, hole: float) -> dict[str, float]:
        run = evosim.simulate(SMALL, {"watering_hole.size": 2000 + 38000 * hole}, seed)
        return {"arrivals": run.rounds["arrivals"][1:].mean()}

    def survivors(seed: int, heat: float) -> dict[str, float]:
        run = evosim.simulate(SMALL, {"climate.mean": 3 * heat}, seed)
        return {"final_population": run.summary["final_population"]}

    constant, warmed = Bank(size // 10, 1, arrivals), Bank(size, 1, survivors)
    found, _ = warmed.fit(pd.Series({"final_population": 0}))
    plain = np.quantile(warmed.fractions[warmed.runs["final_population"] == 0], [0.025, 0.975])
    ratio = np.ptp(ndtr(found.quantiles([0.025, 0.975]))) / np.ptp(plain)
    width = Check("fit, no survivors: the interval's width, over plain rejection's", ratio, 0.95, 1.05)
    return Finding(
        [*constant.checks("all runs tie", repeats // 2), *warmed.checks("most runs tie", repeats), width], []
    )


def fit_check(repeats: int = 400, size: int = 3000) -> Finding:
    """A straight line has the means and the spread of a noisy run, but is far smoother."""
    line = pd.DataFrame({"round": np.arange(50, 87), "population": np.linspace(300, 2000, 37)})
    observed = ObservedRounds(InputFile("line.csv", ""), line, curves=False)

    def statistics(seed: int, hole: float, noise: float) -> dict[str, float]:
        run = evosim.simulate(
            NOISY, {"watering_hole.size": 1000 * 100**hole, "climate.noise.sd": 0.6 * noise}, seed
        )
        return dict(observed.statistics(run.rounds[50:]))

    bank = Bank(size, 2, statistics)
    refused = np.mean([bank.fit(pd.Series(dict(observed.statistics(line))))[1] for _ in range(repeats // 10)])
    return Finding(
        [*bank.checks("noisy counts", repeats), Check("fit: a straight line is refused", refused, 0.95)], []
    )


def fit_verdicts() -> Finding:
    data, options = counts({}, 77), {"max_runs": 1000, "out": False, "quiet": True}
    idle = evosim.fit(FIT, vary=RANGES | {"descent.size_mutation": (0, 1)}, to=data, **options)
    # No setting makes more species than heads.
    impossible = evosim.fit(FIT, vary=RANGES, to=data.assign(species=3 * data["population"]), **options)
    return Finding(
        [
            Check(
                "fit: an idle setting alone is called not narrowed",
                "not narrow descent.size_mutation." in idle.answer,
                1,
                style=".0f",
            ),
            Check(
                "fit: impossible data is called a misfit",
                impossible.answer.startswith("Nothing"),
                1,
                style=".0f",
            ),
        ],
        [],
    )
