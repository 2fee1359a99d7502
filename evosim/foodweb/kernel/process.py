"""Births, deaths, grazing and hunting in one patch, for the length of a round.

Each step is as long as the fastest rate allows. Its rates are those of a half step without chance.
"""

import math

import numpy as np

from evosim.compiled.casts import Array, Record
from evosim.compiled.draws import Bits, draw
from evosim.compiled.jit import rule, step
from evosim.foodweb.kernel.arithmetic import exp, from_order, in_order, int32
from evosim.foodweb.kernel.sampling import give_birth_and_die
from evosim.foodweb.kernel.state import OFFERED, WANTED, Living, Web, Work

MOST_STEPS_A_YEAR = 10**5
#: The most that a birth or death rate times the step may be, at the step's start and at its middle.
MOST_EVENTS, MOST_EVENTS_MIDWAY = 0.5, 0.6
#: A step is shortened if a growth rate changes in its first half by more than this, over the step.
MOST_CHANGE = 0.05


@step
def live(
    web: Web, work: Work, count: int, patch: Record, temperature: float, capacity: float, key: Bits
) -> bool:
    """Return False if it would take too many steps."""
    rules, living = web.rules[0], work.living
    left, longest, number = 1 / rules["rounds_per_year"], math.inf, 0
    suit(living, living.optimum, count, temperature)
    while left > 0:
        patch["steps"] += 1
        if patch["steps"] > MOST_STEPS_A_YEAR:
            return False
        add_up_guilds(work, living.population, count)
        fastest = set_rates(web, work, living.population, count, patch["plants"])
        pace = max(rules["steps"], fastest / MOST_EVENTS, 1 / longest)
        span = left / max(np.ceil(left * pace - 1e-9), 1.0)

        take_half_step(living, count, span, temperature, rules["variance"])
        grazing = add_up_guilds(work, living.midway, count)
        plants = regrow(rules, patch["plants"], capacity, grazing, span / 2)
        fastest = set_rates(web, work, living.midway, count, plants)
        change = largest_change(living, count) * span
        # The change goes as the square of the step.
        longest = span * 0.8 * math.sqrt(MOST_CHANGE / max(change, 1e-9))
        if change > MOST_CHANGE or fastest * span > MOST_EVENTS_MIDWAY:
            longest = min(longest, span * 0.8)
        else:
            patch["plants"] = regrow(rules, patch["plants"], capacity, grazing, span)
            give_birth_and_die(living, count, work.batch, span, draw(key, number))
            tally(living, count)
            if rules["variance"] > 0:
                adapt(
                    living,
                    living.optimum,
                    living.midway_optimum,
                    count,
                    rules["variance"] * span,
                    temperature,
                )
            left, number = left - span, number + 1
            work.task[0]["population_steps"] += count
        if rules["variance"] > 0:
            suit(living, living.optimum, count, temperature)
    return True


@step
def suit(living: Living, optimum: Array, count: int, temperature: float) -> None:
    for k in range(count):
        misfit = temperature - optimum[k]
        living.suited_birth[k] = living.best_birth[k] * exp(-0.5 * misfit * misfit * living.niche[k])


@step
def adapt(living: Living, moved: Array, seen: Array, count: int, gain: float, temperature: float) -> None:
    """Move the optima, by selection on those `seen`. `gain` is the heritable variance times the time."""
    for k in range(count):
        living.fed[k] = gain * living.birth[k] * (temperature - seen[k]) * living.niche[k]
    for k in range(count):
        moved[k] = living.optimum[k] + living.fed[k]


@step
def add_up_guilds(work: Work, population: Array, count: int) -> float:
    """Return the most kg/km² that the herbivores can eat in a year."""
    sums, living, grazing = work.guild_sums, work.living, 0.0
    for guild in range(len(sums)):
        sums[guild, OFFERED] = sums[guild, WANTED] = 0.0
    for k in range(count):
        guild, individuals, as_prey, intake = (
            living.guild[k],
            population[k],
            living.as_prey[k],
            living.intake[k],
        )
        offered, wanted = sums[guild, OFFERED], sums[guild, WANTED]
        sums[guild, OFFERED], sums[guild, WANTED] = (
            offered + individuals * as_prey,
            wanted + individuals * intake,
        )
    for guild in range(len(sums) // 2):
        grazing += sums[guild, WANTED]
    return grazing


@step
def set_rates(web: Web, work: Work, population: Array, count: int, plants: float) -> float:
    """Return the fastest."""
    living, fastest = work.living, int32(0)
    feed_guilds(web, work, plants)
    for k in range(count):
        guild = living.guild[k]
        living.fed[k], living.hunted[k] = work.guild_fed[guild], work.guild_hunted[guild]
    for k in range(count):
        birth = living.suited_birth[k] * living.fed[k]
        death = (
            living.base_death[k] + living.crowding[k] * population[k] + living.openness[k] * living.hunted[k]
        )
        birth, death = (birth, death) if population[k] > 0 else (0.0, 0.0)
        living.birth[k], living.death[k] = birth, death
        fastest = max(fastest, in_order(max(birth, death)))
    return from_order(fastest)


@rule
def feed_guilds(web: Web, work: Work, plants: float) -> None:
    """How well fed each guild is, and how hard it is hunted."""
    rules, sums, classes = web.rules[0], work.guild_sums, len(web.liking)
    prey_within_reach, hunted = work.guild_fed[classes:], work.guild_hunted
    for size in range(classes):
        work.guild_fed[size] = plants / (rules["grazing_saturation"] + plants)
        prey_within_reach[size] = hunted[size] = 0.0
    for prey in range(classes):
        offered, liked_by = sums[prey, OFFERED] + sums[classes + prey, OFFERED], web.liked_by[prey]
        for hunter in range(classes):
            prey_within_reach[hunter] += liked_by[hunter] * offered
    for hunter in range(classes):
        scarcity = 1 / (rules["predation_saturation"] + prey_within_reach[hunter])
        prey_within_reach[hunter] *= scarcity
        effort, liking = sums[classes + hunter, WANTED] * scarcity, web.liking[hunter]
        for prey in range(classes if effort > 0 else 0):
            hunted[prey] += liking[prey] * effort
    for size in range(classes):
        hunted[classes + size] = hunted[size]


@step
def take_half_step(living: Living, count: int, span: float, temperature: float, variance: float) -> None:
    for k in range(count):
        growth = living.growth[k] = living.birth[k] - living.death[k]
        x = growth * (span / 2)
        living.midway[k] = living.population[k] * (1 + x * (1 + x * 0.5))
    if variance > 0:
        adapt(living, living.midway_optimum, living.optimum, count, variance * span / 2, temperature)
        suit(living, living.midway_optimum, count, temperature)


@step
def largest_change(living: Living, count: int) -> float:
    largest = int32(0)
    for k in range(count):
        largest = max(largest, in_order(abs(living.birth[k] - living.death[k] - living.growth[k])))
    return from_order(largest)


@step
def tally(living: Living, count: int) -> None:
    for k in range(count):
        lived = living.lived[k]
        living.births[k] += lived * living.birth[k]
        living.deaths[k] += lived * living.death[k]
        living.caught[k] += lived * living.hunted[k]


@step
def regrow(rules: Record, plants: float, capacity: float, grazing: float, left: float) -> float:
    """The plants after so long. They may settle far faster than any animal, so they take steps of their own.

    Each is exact for the equation's tangent, and short enough for the tangent to hold.
    """
    regrowth, saturation = rules["regrowth"], rules["grazing_saturation"]
    while left > 0:
        scarcity = 1 / (saturation + plants)
        rise = regrowth * (capacity - plants) - grazing * plants * scarcity
        settling, span = regrowth + grazing * saturation * scarcity * scarcity + 1e-9, left
        most = 0.1 * (saturation + plants) if rise > 0 else 0.1 * plants + 1e-9 * saturation
        if abs(rise) * min(left, 1 / settling) > most:
            span = most / abs(rise)
        plants, left = max(plants - rise * math.expm1(-settling * span) / settling, 0.0), left - span
    return plants
