"""Approximate Bayesian computation, in generations that close in on the data.

A setting is drawn as a score that is standard normal under its prior. After each generation:

1. A regression turns a run's many statistics into guesses at its scores and their squares (Fearnhead and
   Prangle's semi-automatic statistics).
2. The runs whose guesses are nearest to the data's are kept, and corrected for the distance that is left
   (Beaumont, Zhang and Balding's local linear adjustment).
3. The next generation is drawn from a normal distribution wider than that posterior. Every run of every
   generation counts, weighted by the prior over the mixture of all the proposals.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any

GENERATIONS, SMALLEST_GENERATION = 6, 100
#: The share of the runs that is kept, and how many times the posterior's spread a proposal has.
KEPT, FEWEST_KEPT, WIDER = 0.3, 60, 2.5
#: Data that is this many times as far from the fitted runs as they are from each other doesn't fit.
MISFIT = 2.0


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
    simulate: Callable[[Array], Array], observed: Array, settings: int, runs: int, rng: np.random.Generator
) -> Posterior | None:
    """`simulate` gives [run, statistic] for [run, setting]. None if too few runs have every statistic."""
    from scipy.special import logsumexp
    from scipy.stats import multivariate_normal

    generations = int(np.clip(runs // SMALLEST_GENERATION, 1, GENERATIONS))
    sizes = np.diff(np.linspace(0, runs, generations + 1).astype(int))
    prior = proposal = multivariate_normal(np.zeros(settings), np.eye(settings))
    scores, statistics, proposals, found = np.zeros((0, settings)), np.zeros((0, len(observed))), [], None
    for size in sizes:
        # Rounded, so that another machine's last digits choose the same runs.
        drawn = (
            proposal.mean + rng.standard_normal((size, settings)) @ np.linalg.cholesky(proposal.cov).T
        ).round(8)
        scores, statistics = np.vstack([scores, drawn]), np.vstack([statistics, simulate(drawn)])
        proposals.append((size, proposal))
        usable = np.isfinite(statistics).all(axis=1)
        if usable.sum() < 10 * (settings + 2):
            continue
        mixture = logsumexp([np.log(n) + one.logpdf(scores[usable]) for n, one in proposals], axis=0)
        # How well each run stands for the region that is now being searched.
        local = proposal.logpdf(scores[usable]) - mixture
        found = _posterior(
            scores[usable], statistics[usable], observed, prior.logpdf(scores[usable]) - mixture, local
        )
        spread = np.atleast_2d(np.cov(found.scores.T, aweights=found.weights, ddof=0))
        sizes_of_axes, axes = np.linalg.eigh(WIDER**2 * spread)
        cover = axes * np.clip(sizes_of_axes, 1e-8, 1.5) @ axes.T
        proposal = multivariate_normal(np.clip(found.weights @ found.scores, -3, 3), cover)
    return found


def _posterior(
    scores: Array, statistics: Array, observed: Array, importance: Array, local: Array
) -> Posterior:
    from scipy.special import ndtr, ndtri

    # Here each setting is a fraction of its range, in which a model's noise is more even than in scores.
    training, fractions = _normalised(local), ndtr(scores)
    centred = fractions - training @ fractions
    guesses, guess, errors = _guesses(statistics, observed, np.hstack([fractions, centred**2]), training)
    gaps = (guesses - guess) / errors
    distance = np.linalg.norm(gaps, axis=1)
    tolerance = np.quantile(distance, max(KEPT, min(1, FEWEST_KEPT / len(distance)))) * (1 + 1e-9) + 1e-12
    kept = distance < tolerance
    weights = _normalised(importance[kept]) * (1 - (distance[kept] / tolerance) ** 2)
    weights, gaps, fractions = weights / weights.sum(), gaps[kept, : scores.shape[1]], fractions[kept]
    root = np.sqrt(weights)[:, None]
    slopes = np.linalg.lstsq(
        (gaps - weights @ gaps) * root, (fractions - weights @ fractions) * root, rcond=1e-3
    )[0]
    # Data beyond all the runs is taken only as far as they reach.
    adjusted = fractions - (gaps - np.clip(0, gaps.min(axis=0), gaps.max(axis=0))) @ slopes
    inside = 1 - np.abs(1 - np.abs(adjusted) % 2)
    return Posterior(ndtri(np.clip(inside, 1e-9, 1 - 1e-9)), weights)


def _guesses(
    statistics: Array, observed: Array, targets: Array, weights: Array
) -> tuple[Array, Array, Array]:
    """Ridge regression's guesses for each run, made without that run; for the data; and their errors."""
    centre = weights @ statistics
    scale = np.sqrt(weights @ (statistics - centre) ** 2)
    scale[scale <= 1e-12 * np.abs(centre)] = np.inf
    design, data = (
        np.hstack([np.ones((len(s), 1)), (s - centre) / scale]) for s in (statistics, observed[None])
    )
    ridge = np.diag([0.0] + [0.1 * (weights**2).sum()] * len(centre))
    inverse = np.linalg.inv(design.T @ (design * weights[:, None]) + ridge)
    slopes = inverse @ design.T @ (targets * weights[:, None])
    leverage = np.minimum(weights * ((design @ inverse) * design).sum(axis=1), 0.999)
    residuals = (targets - design @ slopes) / (1 - leverage)[:, None]
    return targets - residuals, (data @ slopes)[0], np.sqrt(weights @ residuals**2) + 1e-12


def _normalised(logarithms: Array) -> Array:
    weights = np.exp(logarithms - logarithms.max())
    return weights / weights.sum()


def misfit(fitted: Array, observed: Array, floor: Array) -> float:
    """The data's distance from the fitted runs, over the distance that 19 in 20 of them keep within.

    Distances are in each statistic's standard deviations, which are taken to be at least `floor`.
    """

    def distance(one: Array, others: Array) -> float:
        gaps = (one - others.mean(axis=0)) / np.maximum(others.std(axis=0), floor)
        return float(np.sqrt(np.mean(gaps**2)))

    own = [distance(fitted[n], np.delete(fitted, n, axis=0)) for n in range(len(fitted))]
    return distance(observed, fitted) / max(float(np.quantile(own, 0.95)), 1e-9)
