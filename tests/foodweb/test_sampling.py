"""The samplers against exact distributions: on both sides of the switch between methods, and in the tails."""

import numpy as np
import pytest
from numba.core.caching import NullCache
from scipy import stats

import evosim
from evosim.compiled.jit import entry
from evosim.foodweb.kernel.sampling import LARGE_VARIANCE, draw_counts
from evosim.foodweb.kernel.state import BATCH, COUNTS
from validation.checks import fits
from validation.foodweb import ALIKE, CALM

TAILS = np.geomspace(1e-9, 1e-3, 25)
EVENLY = (np.arange(100 * BATCH) + 0.5) / (100 * BATCH)


@entry
def draw_batches(batches):
    for number in range(len(batches)):
        draw_counts(batches[number])


# Its cache would not notice a change in the kernel.
draw_batches._cache = NullCache()


def quantiles(distribution, chances):
    """The counts that are drawn with this much luck, and the luck as 32 bits hold it."""
    bits = np.floor(chances * 2**32).astype(np.uint64)
    batches = np.zeros(len(bits) // BATCH + 1, COUNTS)
    batches["bits"], batches["length"] = np.resize(bits << np.uint64(32), (len(batches), BATCH)), BATCH
    batches["expected"] = distribution.mean()
    batches["dispersion"] = 1 - distribution.mean() / distribution.var()
    draw_batches(batches)
    return batches["count"].ravel()[: len(bits)], bits / 2**32


def family(variance):
    """A Poisson, and the most and the least dispersed counts that the kernel asks for."""
    trials = int(4 * variance)
    return [stats.poisson(variance), stats.nbinom(variance / 2, 0.5), *[stats.binom(trials, 0.5)][:trials]]


@pytest.mark.parametrize("variance", [1e-7, 0.01, 0.25, 3, LARGE_VARIANCE - 0.01])
def test_small_counts_are_exact_to_one_in_a_billion(variance):
    for distribution in family(variance):
        counts, luck = quantiles(distribution, np.concatenate([TAILS, EVENLY, 1 - TAILS]))
        assert (distribution.cdf(counts - 1) < luck + 1e-10).all()
        assert (distribution.cdf(counts) > luck - 1e-10).all()


@pytest.mark.parametrize("variance", [LARGE_VARIANCE + 0.25, 100, 1e6, 1e9])
def test_large_counts_have_the_right_mean_variance_and_tails(variance):
    for distribution in family(variance):
        (counts, luck), spread = quantiles(distribution, EVENLY), distribution.std()
        assert counts.mean() == pytest.approx(distribution.mean(), abs=0.001 * spread)
        assert counts.std() == pytest.approx(spread, rel=0.001)
        assert np.maximum(distribution.cdf(counts - 1) - luck, luck - distribution.cdf(counts)).max() < 0.005
        counts, luck = quantiles(distribution, np.concatenate([TAILS, 1 - TAILS]))
        # Six standard deviations out, it may be a few individuals off.
        assert abs(counts - distribution.ppf(luck + 2**-33)).max() <= 3 + 0.01 * spread
        assert distribution.support()[0] <= counts.min() <= counts.max() <= distribution.support()[1]


def after_one_step(founders, birth, death):
    """The share of populations of each size after a quarter of a year, and Kendall's chances."""
    config = CALM | ALIKE | {"rounds": 1, "rounds_per_year": 4, "plants.capacity": 1e15, "area": 1}
    species = {"pool": 200_000, "density": founders, "birth": birth, "death": death, "crowding": 0}
    run = evosim.simulate(config | {f"species.{key}": value for key, value in species.items()})
    counts = np.bincount(run.species["final_population"], minlength=4 * founders + 40)
    lived = np.expm1((birth - death) / 4) / (birth - death) if birth != death else 1 / 4
    sizes, lines, stops = np.arange(len(counts)), np.arange(1, founders + 1)[:, None], 1 / (1 + birth * lived)
    lasting = stats.binom(founders, 1 - death * lived * stops)
    chances = (lasting.pmf(lines) * stats.nbinom.pmf(sizes - lines, lines, stops)).sum(axis=0)
    return counts, chances + (sizes == 0) * lasting.pmf(0)


#: Births and deaths a year, and the most founders whose next number is drawn exactly.
RATES = [(2, 2, 15), (2, 0, 14), (0, 2, 67), (0.02, 0.05, 924)]


@pytest.mark.parametrize(("birth", "death", "founders"), [(2, 0.5, 1), *RATES])
def test_small_populations_follow_kendalls_solution(birth, death, founders):
    assert fits("", *after_one_step(founders, birth, death)).passed


@pytest.mark.parametrize(("birth", "death", "founders"), RATES)
def test_one_more_founder_is_drawn_almost_as_well(birth, death, founders):
    counts, chances = after_one_step(founders + 1, birth, death)
    shares, sizes = counts / counts.sum(), np.arange(len(counts))
    assert abs(np.cumsum(shares - chances)).max() < 0.006
    misses = sizes - sizes @ chances
    assert misses**2 @ chances >= LARGE_VARIANCE - 1e-6
    assert misses @ shares == pytest.approx(0, abs=0.04)
    assert misses**2 @ shares == pytest.approx(misses**2 @ chances, rel=0.015)
