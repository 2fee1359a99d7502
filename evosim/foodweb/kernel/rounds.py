"""The phases of a round, and the loop that Python calls."""

from evosim.compiled import draws
from evosim.compiled.addresses import by_address
from evosim.compiled.casts import Array, Record, index, int64
from evosim.compiled.draws import EPOCH, Bits, draw, upper_half
from evosim.compiled.jit import entry, rule, step
from evosim.foodweb.kernel.arithmetic import exp, normal
from evosim.foodweb.kernel.census import count_species, record_round
from evosim.foodweb.kernel.process import live
from evosim.foodweb.kernel.sampling import draw_counts, lanes
from evosim.foodweb.kernel.state import BATCH, Web, Work

#: Threads share out the patches to LIVE, and then the species to COUNT. Between the two comes `dispersal`,
#: which is compiled only if it is needed. Without it, a lone thread plays many rounds at a call.
LIVE, COUNT, RECORD = 1, 2, 4


@entry
def play_rounds(
    web: Web, work: Work, first: int, temperatures: Array, capacities: Array, phases: int, most_steps: int
) -> int:
    """A round for each row of `temperatures` and `capacities`, which have a column for each patch.

    Returns how many it began: it stops once its populations have taken `most_steps`, or a patch is stuck.
    """
    web, work = by_address(web), by_address(work)
    task = work.task[0]
    most_steps += task["population_steps"]
    for k in range(len(temperatures)):
        now = first + k
        if phases & LIVE:
            for patch in range(task["first_patch"], task["end_patch"]):
                if web.patches[patch]["intact"]:
                    before = task["population_steps"]
                    admit_immigrants(web, work, patch, now)
                    if not play_patch(web, work, patch, now, temperatures[k, patch], capacities[k, patch]):
                        task["stuck"] = 1
                        return k + 1
                    web.patches[patch]["work"] = task["population_steps"] - before
        if phases & COUNT and now >= 0:
            count_species(web, work, temperatures[k])
        if phases & RECORD and now >= 0:
            record_round(web, now, temperatures[k])
        if task["population_steps"] >= most_steps:
            return k + 1
    return len(temperatures)


@rule
def key_at(web: Web, stream: int, patch: int, now: int) -> Bits:
    return draw(draw(web.keys[stream], EPOCH + now), web.patches[patch]["cell"])


@step
def admit_immigrants(web: Web, work: Work, patch: int, now: int) -> None:
    species, counts, key = web.species, work.counts[0], key_at(web, draws.IMMIGRANTS, patch, now)
    population, optimum, area = web.population[patch], web.optimum[patch], web.patches[patch]["area"]
    years, arrived = 1 / web.rules[0]["rounds_per_year"], 0.0
    for first in range(0, len(population) if web.rules[0]["has_immigrants"] else 0, BATCH):
        counts.length = min(BATCH, len(population) - first)
        for k in range(counts.length):
            one = index(first + k)
            counts.expected[k] = min(species.immigration[one], species.immigration_cap[one] * area) * years
            counts.dispersion[k], counts.bits[k] = 0.0, draw(key, one)
        draw_counts(counts)
        for k in range(counts.length):
            one, immigrants = index(first + k), counts.count[k]
            if immigrants > 0:
                population[one] += immigrants
                optimum[one] += immigrants / population[one] * (species.first_optimum[one] - optimum[one])
                arrived += immigrants
    web.patches[patch]["immigrants"] += arrived * (now >= 0)


@step
def play_patch(web: Web, work: Work, number: int, now: int, temperature: float, capacity: float) -> bool:
    """Its living populations are laid side by side, live through the round, and are put back."""
    patch, population, optimum = web.patches[number], web.population[number], web.optimum[number]
    year, season = divmod(now - 1, web.rules[0]["rounds_per_year"])
    if season == 0:
        patch["steps"] = 0
    batches = one = 0
    while one < len(population):
        living, length = work.living[batches], 0
        while one < len(population) and length < BATCH:
            living.id[index(length)] = one
            one, length = one + 1, length + int64(population[index(one)] > 0)
        living.length, batches = length, batches + 1
        lay_out(web, living, number, draw(web.keys[draws.GOOD_YEARS], EPOCH + year))
    work.task[0]["batches"] = batches

    if not live(web, work, patch, temperature, capacity, key_at(web, draws.DEMOGRAPHY, number, now)):
        return False

    births = deaths = caught = 0.0
    for batch in range(batches):
        living = work.living[batch]
        for k in range(living.length):
            population[living.id[k]], optimum[living.id[k]] = living.population[k], living.optimum[k]
            births, deaths = births + living.births[k], deaths + living.deaths[k]
            caught += living.caught[k] * living.openness[k]
    patch["births"], patch["deaths"], patch["caught"] = births, deaths, caught
    return True


@step
def lay_out(web: Web, living: Record, patch: int, key: Bits) -> None:
    """Fill a batch from its ids. `key` draws each species' good or bad year."""
    species, population, optimum = web.species, web.population[patch], web.optimum[patch]
    density, noise = 1 / web.patches[patch]["area"], web.rules[0]["noise"]
    for k in range(lanes(living)):
        living.population[k] = living.best_birth[k] = 0.0
        living.births[k] = living.deaths[k] = living.caught[k] = 0.0
    for k in range(living.length):
        one = living.id[k]
        living.population[k], living.optimum[k] = population[one], optimum[one]
        living.guild[k], living.selection[k] = species.guild[one], species.selection[one]
        living.best_birth[k], living.base_death[k] = species.birth[one], species.death[one]
        living.crowding[k], living.intake[k] = species.crowding[one] * density, species.intake[one] * density
        openness = living.openness[k] = species.openness[one]
        living.as_prey[k] = openness * species.mass[one] * density
    for k in range(lanes(living)):
        living.best_birth[k] *= exp(noise * (normal(upper_half(draw(key, living.id[k]))) - noise / 2))
