"""Approximate Bayesian computation, in generations that close in on the data.

A setting is drawn as a score that is standard normal under its prior. After each generation:

1. A regression turns a run's many statistics into guesses at its scores and their squares (Fearnhead and
   Prangle's semi-automatic statistics).
2. The runs whose guesses are nearest to the data's are accepted, and corrected for the distance that is left
   (Beaumont, Zhang and Balding's local linear adjustment).
3. A few runs are drawn from that posterior, to check that they look like the data in every statistic.
4. The next generation is drawn from a normal distribution wider than the posterior. Every run of every
   generation counts, weighted by the prior over the mixture of all the proposals.

No run depends on the budget, so a larger one only adds runs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

import numpy as np

Array = Any

#: Each generation's runs to search with, and then from its posterior. They end at round budgets.
FIRST_GENERATIONS, LATER_GENERATIONS = ((100, 30), (110, 60), (140, 60), (220, 0), (220, 60)), (440, 60)
FITTED_RUNS, FOLDS = 60, 10
#: The share of the runs that is accepted, and how many times the posterior's spread a proposal has.
ACCEPTED, FEWEST_ACCEPTED, WIDER = 0.3, 60, 2.5
#: An answer from fewer effective draws is too rough to trust.
FEWEST_DRAWS = 25


@dataclass(frozen=True)
class Posterior:
    #: [draw, setting]
    scores: Array
    #: They add up to 1.
    weights: Array

    @property
    def effective_draws(self) -> float:
        return float(1 / (self.weights**2).sum())

    @property
    def spread_kept(self) -> Array:
        """Each setting's standard deviation, as a share of its prior's."""
        from scipy.special import ndtr

        fractions = ndtr(self.scores)
        return np.sqrt(12 * self.weights @ (fractions - self.weights @ fractions) ** 2)

    def quantiles(self, shares: Array) -> Array:
        """[share, setting]"""
        return np.quantile(self.scores, shares, axis=0, weights=self.weights, method="inverted_cdf")


def sample(
    simulate: Callable[[Array, bool], Array],
    observed: Array,
    settings: int,
    runs: int,
    rng: np.random.Generator,
) -> Posterior | None:
    """None if too few runs have every statistic.

    `simulate` gives [run, statistic] for [run, setting], and is told whether those are from the posterior.
    """
    from scipy.special import logsumexp
    from scipy.stats import multivariate_normal

    prior = proposal = multivariate_normal(np.zeros(settings), np.eye(settings))
    scores, statistics, proposals, found = np.zeros((0, settings)), np.zeros((0, len(observed))), [], None
    generations = chain(FIRST_GENERATIONS, repeat(LATER_GENERATIONS))
    while runs:
        size, checks = next(generations)
        drawn = proposal.mean + rng.standard_normal((size, settings)) @ np.linalg.cholesky(proposal.cov).T
        # Rounded, so that another machine's last digits choose the same runs.
        drawn = drawn[:runs].round(8)
        scores, statistics = np.vstack([scores, drawn]), np.vstack([statistics, simulate(drawn, False)])
        proposals.append((len(drawn), proposal))
        runs -= len(drawn)
        usable = np.isfinite(statistics).all(axis=1)
        if usable.sum() < 10 * (settings + 2):
            continue
        known = scores[usable]
        mixture = logsumexp([np.log(n) + one.logpdf(known) for n, one in proposals], axis=0)
        importance, local = prior.logpdf(known) - mixture, proposal.logpdf(known) - mixture
        found = weigh(known, statistics[usable], observed, importance, local)
        if len(fitted := rng.choice(found.scores, checks, p=found.weights)[:runs].round(8)):
            simulate(fitted, True)
            runs -= len(fitted)
        spread = np.atleast_2d(np.cov(found.scores.T, aweights=found.weights, ddof=0))
        sizes_of_axes, axes = np.linalg.eigh(WIDER**2 * spread)
        cover = axes * np.clip(sizes_of_axes, 1e-8, 1.5) @ axes.T
        proposal = multivariate_normal(np.clip(found.weights @ found.scores, -3, 3), cover)
    return found


def weigh(scores: Array, statistics: Array, observed: Array, importance: Array, local: Array) -> Posterior:
    """The posterior from some runs.

    `importance` and `local` are the logarithms of the weights with which they stand for the prior, and for
    the region that is now being searched.
    """
    from scipy.special import ndtr, ndtri

    # Here each setting is a fraction of its range, in which a model's noise is more even than in scores.
    training, fractions = _normalised(local), ndtr(scores)
    # Runs that give just what the data does are draws from the posterior as they stand.
    if (same := (statistics == observed).all(axis=1)).sum() >= FEWEST_DRAWS:
        return Posterior(scores[same], _normalised(importance[same]))
    centred = fractions - training @ fractions
    gaps = _gaps(statistics, observed, np.hstack([fractions, centred**2]), training)
    distance = np.linalg.norm(gaps, axis=1)
    share = max(ACCEPTED, min(1, FEWEST_ACCEPTED / len(distance)))
    tolerance = np.quantile(distance, share) * (1 + 1e-9) + 1e-12
    accepted = distance < tolerance
    weights = _normalised(importance[accepted]) * (1 - (distance[accepted] / tolerance) ** 2)
    weights, gaps, fractions = weights / weights.sum(), gaps[accepted, : scores.shape[1]], fractions[accepted]
    root = np.sqrt(weights)[:, None]
    slopes = np.linalg.lstsq(
        (gaps - weights @ gaps) * root, (fractions - weights @ fractions) * root, rcond=1e-3
    )[0]
    # Data beyond all the runs is taken only as far as they reach.
    adjusted = fractions - (gaps - np.clip(0, gaps.min(axis=0), gaps.max(axis=0))) @ slopes
    inside = 1 - np.abs(1 - np.abs(adjusted) % 2)
    return Posterior(ndtri(np.clip(inside, 1e-9, 1 - 1e-9)), weights)


def _gaps(statistics: Array, observed: Array, targets: Array, weights: Array) -> Array:
    """Ridge regression's guesses for each run less those for the data, over the guesses' errors.

    Both are made without the run's fold. Leaving out only the run itself would let its own settings into its
    guesses, and so rank runs whose statistics tie.
    """
    centre = weights @ statistics
    scale = np.sqrt(weights @ (statistics - centre) ** 2)
    scale[scale <= 1e-12 * np.abs(centre)] = np.inf
    design = np.hstack([np.ones((len(statistics), 1)), (statistics - centre) / scale])
    ridge = np.diag([1e-12] + [0.1 * (weights**2).sum()] * len(centre))
    gaps, residuals = np.empty_like(targets), np.empty_like(targets)
    for fold in range(FOLDS):
        own = np.arange(len(targets)) % FOLDS == fold
        weighted = design[~own].T * weights[~own]
        slopes = np.linalg.solve(weighted @ design[~own] + ridge, weighted @ targets[~own])
        gaps[own] = (statistics[own] - observed) / scale @ slopes[1:]
        residuals[own] = targets[own] - design[own] @ slopes
    return gaps / (np.sqrt(weights @ residuals**2) + 1e-12)


def _normalised(logarithms: Array) -> Array:
    weights = np.exp(logarithms - logarithms.max())
    return weights / weights.sum()


def failing(fitted: Array, observed: Array, floor: Array) -> Array:
    """Which statistics of the data are further out than 19 in 20 fitted runs are in any of theirs.

    A distance is from the median, over the arm of the 95% range on that side, which is at least `floor`
    (Myllymäki and others' directional quantile envelope). The data is ranked as one run among the others, so
    if it is one, it fails at most 1 time in 20, however many statistics there are.
    """
    pooled = np.vstack([fitted, observed])
    low, middle, high = np.quantile(pooled, [0.025, 0.5, 0.975], axis=0)
    distances = np.abs(pooled - middle) / np.maximum(
        np.where(pooled > middle, high - middle, middle - low), floor
    )
    return distances[-1] > np.sort(distances[:-1].max(axis=1))[-(len(pooled) // 20)]
