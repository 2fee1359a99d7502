"""Individuals move to neighbouring patches. Species don't meet on the way, so threads share them out."""

import math

from evosim.compiled.casts import int64
from evosim.compiled.draws import Bits, draw
from evosim.compiled.jit import rule, step
from evosim.foodweb.kernel.sampling import draw_counts
from evosim.foodweb.kernel.state import BATCH, NOWHERE, SPECIES_AT_ONCE, Web, Work

SIDES = 4


@step
def disperse(web: Web, work: Work, key: Bits) -> None:
    task, batch = work.task[0], work.batch
    for first in range(task["first_species"], task["end_species"], SPECIES_AT_ONCE):
        end, passes = min(first + SPECIES_AT_ONCE, task["end_species"]), 0
        for species in range(first, end):
            passes = max(passes, passes_of(web, species))
        for number in range(passes):
            size = 0
            for patch in range(len(web.patches)):
                for species in range(first, end):
                    batch.source[size], batch.species[size] = patch, species
                    size += int64(web.population[patch, species] > 0)
                if size > BATCH - SPECIES_AT_ONCE or patch == len(web.patches) - 1:
                    set_out(web, work, size, first, number, draw(key, number))
                    size = 0
            arrive(web, work, first, end)


@rule
def passes_of(web: Web, species: int) -> int:
    """So many that an individual's chance to leave in one is a half at most."""
    return math.ceil(2 * web.species.dispersal[species] / web.rules[0]["rounds_per_year"])


@step
def set_out(web: Web, work: Work, size: int, first: int, number: int, key: Bits) -> None:
    """For the populations that the batch lists, in the pass of this `number`."""
    batch = work.batch
    for k in range(size):
        patch, species = batch.source[k], batch.species[k]
        passes = passes_of(web, species)
        chance = (
            web.species.dispersal[species] / (passes * web.rules[0]["rounds_per_year"])
            if number < passes
            else 0.0
        )
        batch.mean[k], batch.shape[k] = web.population[patch, species] * chance, -chance / (1 - chance)
        batch.bits[k] = draw(draw(key, web.patches[patch]["cell"]), species)
    draw_counts(batch, size)
    for k in range(size):
        batch.leaving[k] = batch.count[k]
        web.population[batch.source[k], batch.species[k]] -= batch.count[k]
    for side in range(SIDES):
        others = int64(SIDES - 1 - side)
        if others:
            for k in range(size):
                batch.mean[k], batch.shape[k] = batch.leaving[k] / (others + 1), -1 / others
                batch.bits[k] = draw(batch.bits[k], side)
            draw_counts(batch, size)
        for k in range(size):
            moving = batch.count[k] if others else batch.leaving[k]
            source, species = batch.source[k], batch.species[k]
            batch.leaving[k] -= moving
            end = web.neighbours[source, side]
            if end != NOWHERE and web.patches[end]["intact"]:
                work.arrivals[end, species - first] += moving
                difference = web.optimum[source, species] - web.optimum[end, species]
                work.arrived_optima[end, species - first] += moving * difference


@step
def arrive(web: Web, work: Work, first: int, end: int) -> None:
    for patch in range(len(web.patches)):
        population, optimum = web.population[patch, first:end], web.optimum[patch, first:end]
        arrivals, differences = work.arrivals[patch], work.arrived_optima[patch]
        for k in range(end - first):
            population[k] += arrivals[k]
            optimum[k] += differences[k] / max(population[k], 1.0)
            arrivals[k] = differences[k] = 0.0
