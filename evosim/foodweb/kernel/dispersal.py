"""Individuals move to neighbouring patches. Species don't meet on the way, so threads share them out."""

import math

from evosim.compiled import draws
from evosim.compiled.addresses import by_address
from evosim.compiled.casts import int64
from evosim.compiled.draws import EPOCH, Bits, draw
from evosim.compiled.jit import entry, rule, step
from evosim.foodweb.kernel.sampling import draw_counts
from evosim.foodweb.kernel.state import BATCH, NOWHERE, SPECIES_AT_ONCE, Web, Work

SIDES = 4


@entry
def disperse(web: Web, work: Work, now: int) -> None:
    web, work = by_address(web), by_address(work)
    task, counts, key = work.task[0], work.counts[0], draw(web.keys[draws.DISPERSAL], EPOCH + now)
    for first in range(task["first_species"], task["end_species"], SPECIES_AT_ONCE):
        end, passes = min(first + SPECIES_AT_ONCE, task["end_species"]), 0
        for species in range(first, end):
            passes = max(passes, passes_of(web, species))
        for number in range(passes):
            length = 0
            for patch in range(len(web.patches)):
                for species in range(first, end):
                    counts.source[length], counts.species[length] = patch, species
                    length += int64(web.population[patch, species] > 0)
                if length > BATCH - SPECIES_AT_ONCE or patch == len(web.patches) - 1:
                    counts.length, length = length, 0
                    leave(web, work, number, draw(key, number))
                    choose_sides(web, work, first)
            arrive(web, work, first, end)


@rule
def passes_of(web: Web, species: int) -> int:
    """So many that an individual's chance to leave in one is a half at most."""
    return math.ceil(2 * web.species.dispersal[species] / web.rules[0]["rounds_per_year"])


@step
def leave(web: Web, work: Work, number: int, key: Bits) -> None:
    """In the pass of this `number`. Of the populations that are listed, those that nobody leaves drop out."""
    counts, rounds_per_year, length = work.counts[0], web.rules[0]["rounds_per_year"], 0
    for k in range(counts.length):
        patch, species = counts.source[k], counts.species[k]
        passes = passes_of(web, species)
        chance = web.species.dispersal[species] / (passes * rounds_per_year) if number < passes else 0.0
        counts.expected[k] = web.population[patch, species] * chance
        counts.dispersion[k] = chance / (chance - 1)
        counts.bits[k] = draw(draw(key, web.patches[patch]["cell"]), species)
    draw_counts(counts)
    for k in range(counts.length):
        patch, species, leaving = counts.source[k], counts.species[k], counts.count[k]
        web.population[patch, species] -= leaving
        counts.source[length], counts.species[length], counts.leaving[length] = patch, species, leaving
        counts.bits[length] = counts.bits[k]
        length += int64(leaving > 0)
    counts.length = length


@step
def choose_sides(web: Web, work: Work, first: int) -> None:
    counts = work.counts[0]
    for side in range(SIDES):
        others = SIDES - 1 - side
        if others > 0:
            for k in range(counts.length):
                counts.expected[k], counts.dispersion[k] = counts.leaving[k] / (others + 1), -1 / others
                counts.bits[k] = draw(counts.bits[k], side)
            draw_counts(counts)
        for k in range(counts.length):
            source, species = counts.source[k], counts.species[k]
            moving = counts.count[k] if others > 0 else counts.leaving[k]
            end = web.neighbours[source, side]
            counts.leaving[k] -= moving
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
