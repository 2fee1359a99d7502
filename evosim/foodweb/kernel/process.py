"""Births, deaths, grazing and hunting in one patch, for the length of a round.

Each step is as long as the fastest rate allows. Its rates are those of a half step without chance, which
starts from the food and the hunters of the half step before.
"""

import math

import numpy as np

from evosim.compiled.casts import Record
from evosim.compiled.draws import Bits, draw
from evosim.compiled.jit import step
from evosim.foodweb.kernel.arithmetic import exp, from_order, in_order, int32
from evosim.foodweb.kernel.sampling import give_birth_and_die, lanes
from evosim.foodweb.kernel.state import OFFERED, WANTED, Web, Work

MOST_STEPS_A_YEAR, MOST_INDIVIDUALS = 10**5, 9e18
#: The most that a birth or death rate times the step may be: as foreseen, and as found at its middle.
MOST_EVENTS, MOST_EVENTS_MIDWAY = 0.5, 0.6
#: Chance barely moves the rates of so many individuals, so only this share of those rates counts. At a half,
#: food that lags by a step would set off oscillations.
MANY, LEEWAY = 200, 0.625
#: The most by which a growth rate times the step may differ from what was foreseen. Errors build up in a
#: cycle, but a population may have more if its crowding undoes them within some steps.
MOST_SURPRISE, STEPS_TO_FORGET = 0.0125, 6


@step
def live(web: Web, work: Work, patch: Record, temperature: float, capacity: float, key: Bits) -> bool:
    """Return False if it would take too many steps, or a population is too large to count."""
    rules, task = web.rules[0], work.task[0]
    left, pace, number = 1 / rules["rounds_per_year"], 0.0, 0
    # A step of no length finds the present rates, at the start and after a step that proves too long.
    span = last_span = last_grazing = 0.0
    while patch["steps"] < MOST_STEPS_A_YEAR and pace < math.inf:
        grazing = take_half_step(web, work, span, temperature)
        feed_guilds(web, work, regrow(rules, patch["plants"], capacity, grazing, span / 2))
        fastest, surprise = set_rates(work, span)
        if span > 0:
            patch["steps"] += 1
            # The surprise goes as the square of the step.
            pace = 1.25 * math.sqrt(surprise / (MOST_SURPRISE * span))
            if surprise * span > MOST_SURPRISE or fastest * span > MOST_EVENTS_MIDWAY:
                pace, span = max(pace, 1.25 / span), 0.0
                continue
            # Plants that settle quickly must end where the grazers end, so each half has its own grazing.
            rise = (grazing - last_grazing) * span / (span + last_span)
            rise = min(max(rise, -grazing), grazing)
            plants = regrow(rules, patch["plants"], capacity, grazing - rise, span / 2)
            patch["plants"] = regrow(rules, plants, capacity, grazing + rise, span / 2)
            for batch in range(task["batches"]):
                living = work.living[batch]
                give_birth_and_die(living, work.counts[0], span, draw(key, number))
                if rules["variance"] > 0:
                    adapt(living, rules["variance"] * span, temperature)
                task["population_steps"] += living.length
            left, number = left - span, number + 1
            if left <= 0:
                return True
        pace = max(max(pace, fastest / MOST_EVENTS), float(rules["steps"]))
        last_span, last_grazing, span = span, grazing, left / np.ceil(left * pace * (1 - 1e-9))
    return False


@step
def take_half_step(web: Web, work: Work, span: float, temperature: float) -> float:
    """Add up the guilds there, and return the most kg/km² that the herbivores can eat in a year."""
    sums, gain, grazing = work.guild_sums, web.rules[0]["variance"] * span / 2, 0.0
    for guild in range(len(sums)):
        sums[guild, OFFERED] = sums[guild, WANTED] = 0.0
    for batch in range(work.task[0]["batches"]):
        living = work.living[batch]
        for k in range(lanes(living)):
            population = living.population[k]
            growth = living.birth[k] - living.death[k] - living.crowding[k] * (population - living.midway[k])
            x = growth * (span / 2)
            living.growth[k], living.midway[k] = growth, population * (1 + x * (1 + x * 0.5))
        for k in range(lanes(living) if gain > 0 or span == 0 else 0):
            optimum, selection = living.optimum[k], living.selection[k]
            optimum += gain * living.birth[k] * (temperature - optimum) * selection
            living.midway_optimum[k], misfit = optimum, temperature - optimum
            living.suited_birth[k] = living.best_birth[k] * exp(-0.5 * misfit * misfit * selection)
        for k in range(living.length):
            guild, population = living.guild[k], living.midway[k]
            offered, wanted = population * living.as_prey[k], population * living.intake[k]
            sums[guild, OFFERED] += offered
            sums[guild, WANTED] += wanted
    for guild in range(len(sums) // 2):
        grazing += sums[guild, WANTED]
    return grazing


@step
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
def set_rates(work: Work, span: float) -> tuple[float, float]:
    """Return the fastest, and the most by which a growth rate differs from what was foreseen."""
    fastest = surprise = int32(0)
    for batch in range(work.task[0]["batches"]):
        living = work.living[batch]
        for k in range(living.length):
            guild = living.guild[k]
            living.fed[k], living.hunted[k] = work.guild_fed[guild], work.guild_hunted[guild]
        for k in range(lanes(living)):
            population, birth = living.midway[k], living.suited_birth[k] * living.fed[k]
            crowded = living.crowding[k] * population
            death = living.base_death[k] + crowded + living.openness[k] * living.hunted[k]
            error = abs(birth - death - living.growth[k]) / (1 + crowded * (STEPS_TO_FORGET * span))
            birth, death, error = (birth, death, error) if population > 0 else (0.0, 0.0, 0.0)
            living.birth[k], living.death[k] = birth, death
            # Among few, crowding changes with every birth and death, so it counts twice.
            rate = max(birth, death) * LEEWAY if living.population[k] >= MANY else max(birth, death + crowded)
            rate = rate if population < MOST_INDIVIDUALS else math.inf
            fastest, surprise = max(fastest, in_order(rate)), max(surprise, in_order(error))
    return from_order(fastest), from_order(surprise)


@step
def adapt(living: Record, gain: float, temperature: float) -> None:
    """`gain` is the heritable variance times the step."""
    for k in range(lanes(living)):
        misfit = temperature - living.midway_optimum[k]
        living.optimum[k] += gain * living.birth[k] * misfit * living.selection[k]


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
