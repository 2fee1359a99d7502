"""Random counts, a batch at a time.

Binomial, Poisson and negative binomial counts are one family, in which the chance of k is (a + b/k) times
that of k − 1 (Panjer, 1981). Its `dispersion` a is −p/(1 − p) for a binomial, 0 for a Poisson, and the chance
of a failure for a negative binomial. A count of small variance is drawn exactly, by inversion. Any other is a
rounded normal number, bent so that it has the right mean, variance and skew.
"""

import numpy as np

from evosim.compiled.casts import Record, index, int64, uint32
from evosim.compiled.draws import Bits, as_unit, draw, upper_half
from evosim.compiled.jit import rule, step
from evosim.foodweb.kernel.arithmetic import exp, growth_factor, log_factor, normal
from evosim.foodweb.kernel.state import BATCH

#: Below this variance, a count is exact.
LARGE_VARIANCE = 16.0
_TERMS_AT_ONCE = 6


@step
def draw_counts(counts: Record) -> None:
    """Fill `count`, from `bits`, `expected` and a `dispersion` of −1 to 0.5."""
    draw_normals(counts)
    for k in range(lanes(counts)):
        expected, spread = counts.expected[k], 1 / (1 - counts.dispersion[k])
        variance = expected * spread
        drawn = bent_normal(expected, variance, 2 * spread - 1, counts.normal[k])
        counts.count[k] = drawn if variance >= LARGE_VARIANCE else 0.0
        counts.inverted[k] = (variance < LARGE_VARIANCE) & may_happen(expected, counts.upper_bits[k])
    small = list_small(counts)
    for j in range(small):
        k = counts.place[j]
        counts.small_expected[j], counts.small_dispersion[j] = counts.expected[k], counts.dispersion[k]
        counts.luck[j] = as_unit(counts.upper_bits[k])
    invert(counts, small)
    for j in range(small):
        counts.count[counts.place[j]] = counts.small_count[j]


@step
def give_birth_and_die(living: Record, counts: Record, span: float, key: Bits) -> None:
    """Kendall's (1948) solution of the linear birth–death process.

    No rate times `span` may pass 1, nor 0.69 in a population that is small enough for inversion.
    """
    counts.length = living.length
    for k in range(lanes(living)):
        counts.bits[k] = draw(key, living.id[k])
        birth, death = living.birth[k], living.death[k]
        lived = span * growth_factor((birth - death) * span)
        born, died, lived = birth * lived, death * lived, lived * living.population[k]
        living.births[k] += lived * birth
        living.deaths[k] += lived * death
        living.caught[k] += lived * living.hunted[k]
        # Crowding undoes part of what chance does within a step, and leaves about (1 − exp(−2 pull))/(2 pull)
        # of the variance. So do as many fewer births as deaths, with the same mean.
        pull = living.crowding[k] * living.midway[k] * span
        undone = min((born + died) * (0.5 - 0.5 / (1 + pull * (1 + pull * (1 / 3)))), min(born, died))
        counts.born[k], counts.died[k] = born - undone, died - undone
    draw_normals(counts)
    for k in range(lanes(living)):
        born, died, population = counts.born[k], counts.died[k], living.population[k]
        expected = population + population * (born - died)
        variance = expected * (born + died)
        skew = (born - died + 2 * (born * born + born * died + died * died)) / (born + died)
        drawn = bent_normal(expected, variance, skew, counts.normal[k])
        living.population[k] = drawn if variance >= LARGE_VARIANCE else population
        ends = may_happen(population * died, uint32(~counts.upper_bits[k]))
        grows = may_happen(population * born, uint32(counts.bits[k]))
        counts.inverted[k] = (variance < LARGE_VARIANCE) & (ends | grows)

    small = list_small(counts)
    # Of the lines that the individuals found, a binomial number end.
    for j in range(small):
        k = counts.place[j]
        counts.count[j], counts.born[j], counts.died[j] = living.population[k], counts.born[k], counts.died[k]
        counts.bits[j] = counts.bits[k]
    for j in range(whole_vectors(small)):
        born, died = counts.born[j], counts.died[j]
        counts.small_expected[j] = counts.count[j] * died / (1 + born)
        counts.small_dispersion[j] = died / (died - born - 1)
        counts.luck[j] = as_unit(uint32(~upper_half(counts.bits[j])))
    invert(counts, small)
    # The others grow by a negative binomial number.
    for j in range(whole_vectors(small)):
        born, lines = counts.born[j], counts.count[j] - counts.small_count[j]
        counts.count[j], counts.small_expected[j] = lines, lines * born
        counts.small_dispersion[j], counts.luck[j] = born / (1 + born), as_unit(uint32(counts.bits[j]))
    invert(counts, small)
    for j in range(small):
        living.population[counts.place[j]] = counts.count[j] + counts.small_count[j]


@step
def draw_normals(counts: Record) -> None:
    # Apart, the second loop has only 32-bit numbers, and so twice as many in a vector.
    for k in range(lanes(counts)):
        counts.upper_bits[k] = upper_half(counts.bits[k])
    for k in range(lanes(counts)):
        counts.normal[k] = normal(counts.upper_bits[k])


@rule
def bent_normal(mean: float, variance: float, skew: float, z: float) -> float:
    """`skew` is the third cumulant over the variance. Bending and rounding each add some variance."""
    bend = skew * (1 / 6)
    spread = np.sqrt(abs(variance - 2 * bend * bend - 1 / 12))
    return max(np.floor(mean + spread * z + bend * (z * z - 1.0) + 0.5), 0.0)


@rule
def may_happen(expected: float, bits: int) -> bool:
    """If not, inversion would give 0, whose chance is at least 1 less the mean."""
    return as_unit(bits) > 1 - expected


@step
def list_small(counts: Record) -> int:
    small = 0
    for k in range(counts.length):
        counts.place[index(small)] = k
        small += counts.inverted[k]
    return small


@step
def invert(counts: Record, small: int) -> None:
    """Take the chances of 0, 1, 2… from each one's `luck`, and count how many it outlasts."""
    for j in range(whole_vectors(small)):
        a, expected = (counts.small_dispersion[j], counts.small_expected[j]) if j < small else (0.0, 0.0)
        # From here on the second is a + b.
        counts.small_dispersion[j], counts.small_expected[j] = a, expected * (1 - a)
        counts.chance[j] = expected * (a - 1) * log_factor(a)
    for j in range(whole_vectors(small)):
        chance = counts.chance[j] = exp(counts.chance[j])
        counts.luck[j], counts.small_count[j] = (counts.luck[j] - chance) if j < small else 0.0, 0.0
    reached = 0.0
    while count_on(counts, small, reached):
        reached += _TERMS_AT_ONCE


@step
def count_on(counts: Record, small: int, reached: float) -> bool:
    """Return whether any luck is left."""
    undecided = 0
    for j in range(whole_vectors(small)):
        a, chance = counts.small_dispersion[j], counts.chance[j]
        b, luck, count = counts.small_expected[j] - a, counts.luck[j], counts.small_count[j]
        for k in range(_TERMS_AT_ONCE):
            count += 1.0 if luck > 0 else 0.0
            chance *= a + b * (1 / (reached + k + 1))
            luck -= abs(chance)
        counts.chance[j], counts.luck[j], counts.small_count[j] = chance, luck, count
        undecided += int64(luck > 0)
    return undecided > 0


@rule
def whole_vectors(length: int) -> int:
    """A loop's last few turns would be taken one by one, which is slower than some idle turns in a vector."""
    return min((length + 15) >> 4, BATCH // 16) << 4


@rule
def lanes(batch: Record) -> int:
    return whole_vectors(batch.length)
