"""Random counts, a batch at a time.

Binomial, Poisson and negative binomial counts are one family, in which the chance of k is (a + b/k) times
that of k − 1 (Panjer, 1981). Its `shape` a is −p/(1 − p) for a binomial, 0 for a Poisson, and the chance of a
failure for a negative binomial. A count of small variance is drawn exactly, by inversion. Any other is a
rounded normal number, bent so that it has the right mean, variance and skew.
"""

import numpy as np

from evosim.compiled.casts import Array, index, int64, uint32
from evosim.compiled.draws import Bits, as_unit, draw, upper_half
from evosim.compiled.jit import rule, step
from evosim.foodweb.kernel.arithmetic import exp, growth_factor, log_factor, normal
from evosim.foodweb.kernel.state import BATCH, Batch, Living

#: Below this variance, a count is exact.
LARGE_VARIANCE = 16.0
_TERMS_AT_ONCE = 6


@step
def draw_counts(batch: Batch, size: int) -> None:
    """Fill `count`, from `bits`, `mean` and a `shape` of −1 to 0.5."""
    draw_normals(batch, size)
    for k in range(size):
        spread = 1 / (1 - batch.shape[k])
        variance = batch.variance[k] = batch.mean[k] * spread
        batch.count[k] = bent_normal(batch.mean[k], variance, (1 + batch.shape[k]) * spread, batch.normal[k])
    small = list_small(batch, size)
    for j in range(small):
        k = batch.place[j]
        batch.small_mean[j], batch.small_shape[j] = batch.mean[k], batch.shape[k]
        batch.luck[j] = as_unit(batch.upper_bits[k])
    invert(batch, small)
    for j in range(small):
        batch.count[batch.place[j]] = batch.small_count[j]


@step
def give_birth_and_die(living: Living, count: int, batch: Batch, span: float, key: Bits) -> None:
    """Kendall's (1948) solution of the linear birth–death process. No rate times `span` may pass 0.7."""
    for first in range(0, count, BATCH):
        size = min(BATCH, count - first)
        population, lived = living.population[first:], living.lived[first:]
        birth, death, ids = living.birth[first:], living.death[first:], living.id[first:]
        for k in range(size):
            batch.bits[k] = draw(key, ids[k])
        draw_normals(batch, size)
        for k in range(size):
            lived[k] = span * growth_factor((birth[k] - death[k]) * span)
        draw_large_populations(population, birth, death, lived, batch, size)
        small = list_small(batch, size)
        # Of the lines that the individuals found, a binomial number end.
        for j in range(small):
            k = batch.place[j]
            born, died = birth[k] * lived[k], death[k] * lived[k]
            batch.small_mean[j], batch.small_shape[j] = (
                population[k] * died / (1 + born),
                -died / (1 + born - died),
            )
            batch.luck[j] = as_unit(uint32(~batch.upper_bits[k]))
        invert(batch, small)
        # The others grow by a negative binomial number.
        for j in range(small):
            k = batch.place[j]
            born, batch.count[k] = birth[k] * lived[k], population[k] - batch.small_count[j]
            batch.small_mean[j], batch.small_shape[j] = batch.count[k] * born, born / (1 + born)
            batch.luck[j] = as_unit(uint32(batch.bits[k]))
        invert(batch, small)
        for j in range(small):
            batch.count[batch.place[j]] += batch.small_count[j]
        for k in range(size):
            lived[k] *= population[k]
            population[k] = batch.count[k]


@rule
def draw_large_populations(
    population: Array, birth: Array, death: Array, lived: Array, batch: Batch, size: int
) -> None:
    for k in range(size):
        born, died = birth[k] * lived[k], death[k] * lived[k]
        mean = population[k] * (1 + born - died)
        variance = batch.variance[k] = mean * (born + died)
        # The third cumulant, over the variance.
        skew = (born - died + 2 * (born * born + born * died + died * died)) / max(born + died, 1e-300)
        batch.count[k] = bent_normal(mean, variance, skew, batch.normal[k])


@step
def draw_normals(batch: Batch, size: int) -> None:
    # Apart, the second loop has only 32-bit numbers, and so twice as many in a vector.
    for k in range(size):
        batch.upper_bits[k] = upper_half(batch.bits[k])
    for k in range(in_whole_vectors(size)):
        batch.normal[k] = normal(batch.upper_bits[k])


@rule
def bent_normal(mean: float, variance: float, skew: float, z: float) -> float:
    """`skew` is the third cumulant over the variance. Bending and rounding each add some variance."""
    bend = skew * (1 / 6) if variance > 0 else 0.0
    spread = np.sqrt(max(variance - 2 * bend * bend - 1 / 12, 0.0))
    return max(np.floor(mean + spread * z + bend * (z * z - 1.0) + 0.5), 0.0)


@rule
def list_small(batch: Batch, size: int) -> int:
    small = 0
    for k in range(size):
        batch.place[index(small)] = k
        small += int64((batch.variance[k] < LARGE_VARIANCE) & (batch.variance[k] > 0))
    return small


@step
def invert(batch: Batch, size: int) -> None:
    """Take the chances of 0, 1, 2… from each one's `luck`, and count how many it outlasts."""
    whole = in_whole_vectors(size)
    for j in range(size, whole):
        batch.small_mean[j] = batch.small_shape[j] = batch.luck[j] = 0.0
    for j in range(whole):
        # From here on the mean is a + b.
        first_ratio = batch.small_mean[j] = batch.small_mean[j] * (1 - batch.small_shape[j])
        batch.chance[j] = -first_ratio * log_factor(batch.small_shape[j])
    for j in range(whole):
        batch.chance[j] = exp(batch.chance[j])
    for j in range(whole):
        batch.luck[j] -= batch.chance[j]
        batch.small_count[j] = 0.0
    reached = 0.0
    while count_on(batch, whole, reached):
        reached += _TERMS_AT_ONCE


@step
def count_on(batch: Batch, size: int, reached: float) -> bool:
    """Return whether any luck is left."""
    undecided = 0
    for j in range(index(size)):
        a, chance, luck, count = batch.small_shape[j], batch.chance[j], batch.luck[j], batch.small_count[j]
        b = batch.small_mean[j] - a
        for k in range(_TERMS_AT_ONCE):
            count += 1.0 if luck > 0 else 0.0
            chance *= a + b * (1 / (reached + k + 1))
            luck -= abs(chance)
        batch.chance[j], batch.luck[j], batch.small_count[j] = chance, luck, count
        undecided += int64(luck > 0)
    return undecided > 0


@rule
def in_whole_vectors(size: int) -> int:
    """A loop's last few turns would be taken one by one, which is slower than some idle turns in a vector."""
    return (size + 15) // 16 * 16
