"""The phases of a round, and the loop that Python calls."""

from evosim.compiled import draws
from evosim.compiled.addresses import by_address
from evosim.compiled.casts import Array, index, int64
from evosim.compiled.draws import EPOCH, Bits, draw, upper_half
from evosim.compiled.jit import entry, rule, step
from evosim.foodweb.kernel.arithmetic import exp, normal
from evosim.foodweb.kernel.census import count_species, record_round
from evosim.foodweb.kernel.dispersal import disperse
from evosim.foodweb.kernel.process import live
from evosim.foodweb.kernel.sampling import draw_counts
from evosim.foodweb.kernel.state import BATCH, Web, Work

#: Threads share out the patches to LIVE, and then the species to DISPERSE and COUNT. A lone thread does all
#: four phases, for many rounds at a call.
LIVE, DISPERSE, COUNT, RECORD = 1, 2, 4, 8


@entry
def play_rounds(
    web: Web, work: Work, first: int, temperatures: Array, capacities: Array, phases: int, most_steps: int
) -> int:
    """A round for each row of `temperatures` and `capacities`, which have a column for each patch.

    Returns how many it played: it stops once its populations have taken `most_steps`, or a patch is stuck.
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
                        task["stuck"] = patch + 1
                        return k
                    web.patches[patch]["work"] = task["population_steps"] - before
        if phases & DISPERSE and web.rules[0]["has_dispersal"]:
            disperse(web, work, draw(web.keys[draws.DISPERSAL], EPOCH + now))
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
    rules, species, batch, key = (
        web.rules[0],
        web.species,
        work.batch,
        key_at(web, draws.IMMIGRANTS, patch, now),
    )
    population, optimum, area = web.population[patch], web.optimum[patch], web.patches[patch]["area"]
    length, arrived = 1 / rules["rounds_per_year"], 0.0
    for first in range(0, len(population) if rules["has_immigrants"] else 0, BATCH):
        size = min(BATCH, len(population) - first)
        for k in range(size):
            number = index(first + k)
            batch.mean[k] = min(species.immigration[number], species.immigration_cap[number] * area) * length
            batch.shape[k], batch.bits[k] = 0.0, draw(key, number)
        draw_counts(batch, size)
        for k in range(size):
            number, immigrants = index(first + k), batch.count[k]
            population[number] += immigrants
            difference = species.first_optimum[number] - optimum[number]
            optimum[number] += immigrants * difference / max(population[number], 1.0)
        for k in range(size):
            arrived += batch.count[k]
    web.patches[patch]["immigrants"] += arrived * (now >= 0)


@step
def play_patch(web: Web, work: Work, number: int, now: int, temperature: float, capacity: float) -> bool:
    """Its living populations are laid side by side, live through the round, and are put back."""
    rules, species, living, patch = web.rules[0], web.species, work.living, web.patches[number]
    population, optimum, count, density = web.population[number], web.optimum[number], 0, 1 / patch["area"]
    for one in range(len(population)):
        living.id[index(count)] = one
        count += int64(population[one] > 0)
    for k in range(count):
        one = living.id[k]
        living.guild[k], living.population[k], living.optimum[k] = (
            species.guild[one],
            population[one],
            optimum[one],
        )
        living.niche[k], living.best_birth[k] = 1 / species.niche[one], species.birth[one]
        living.base_death[k], living.crowding[k] = species.death[one], species.crowding[one] * density
        living.openness[k], living.intake[k] = species.openness[one], species.intake[one] * density
        living.as_prey[k] = species.openness[one] * species.mass[one] * density
        living.births[k] = living.deaths[k] = living.caught[k] = 0.0
    noise, key = (
        rules["noise"],
        draw(web.keys[draws.GOOD_YEARS], EPOCH + (now - 1) // rules["rounds_per_year"]),
    )
    for k in range(count):
        living.best_birth[k] *= exp(noise * (normal(upper_half(draw(key, living.id[k]))) - noise / 2))
    if (now - 1) % rules["rounds_per_year"] == 0:
        patch["steps"] = 0

    work.task[0]["living"] = count
    if not live(web, work, count, patch, temperature, capacity, key_at(web, draws.DEMOGRAPHY, number, now)):
        return False

    births = deaths = caught = 0.0
    for k in range(count):
        population[living.id[k]], optimum[living.id[k]] = living.population[k], living.optimum[k]
        births, deaths = births + living.births[k], deaths + living.deaths[k]
        caught += living.caught[k] * living.openness[k]
    patch["births"], patch["deaths"], patch["caught"] = births, deaths, caught
    return True
