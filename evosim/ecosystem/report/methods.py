"""The ecosystem's part of the methods: every rule that was in force in some case, with all its values."""

from collections.abc import Iterator
from typing import Any

from evosim.ecology.report.methods import (
    Cases,
    climate_sentence,
    closing_sentences,
    landscape_sentences,
    own_species_sentences,
    shared_in_words,
)
from evosim.report.study import Study
from evosim.report.words import as_words, listed, spaced

_TOLD = (
    "scale",
    "energy",
    "descent",
    "dispersal",
    "species.initial",
    "species.arrivals",
    "watering_hole.size",
)


def methods(study: Study) -> Iterator[str]:
    cases = Cases(study.settings)
    yield "The model is a stylised community in which species graze, hunt, grow and die."
    yield f"A run lasted {cases['rounds']} rounds."
    if mapped := cases.having("landscape"):
        yield from landscape_sentences(study, mapped)
        if moving := mapped.having("dispersal.chance"):
            yield (
                f"In a round, a colony of two or more sent out one individual with chance "
                f"{mapped['dispersal.chance']}, on a random walk of length {moving['dispersal.steps']}."
            )
        else:
            yield "There was no dispersal."
    yield from _community(cases)
    yield climate_sentence(cases)
    yield from closing_sentences(study, cases, _TOLD)


def _community(cases: Cases) -> Iterator[str]:
    each = " in each patch" if cases.having("landscape") else ""
    founders, arrivals = cases["initial_species"], cases["arriving_species"]
    if founders != "0":
        yield f"The community began with {founders} random species{each}."
    yield from own_species_sentences(cases)
    yield f"In a round, {'no' if arrivals == '0' else arrivals} random species arrived{each}."
    food = cases.each(lambda own: own.watering_hole.size * own.scale)
    yield f"At a climate of 0, plants gave a mean of {food} food a round{each}."
    if cases["scale"] != "1":
        yield f"These numbers include a scale of {cases['scale']}; settings quoted below are unscaled."
    if descent := cases.having("descent.share"):
        yield (
            f"An arrival was a living species' daughter with chance {cases['descent.share']}. A daughter "
            f"mutated in a trait with chance {descent['descent.trait_mutation']}, in size with "
            f"{descent['descent.size_mutation']} and in diet with {descent['descent.diet_mutation']}."
        )
    if conserved := cases.having("conserves_energy"):
        yield f"Energy was conserved{conserved.some}: all food was plants or arrivals, and births cost food."
    if free := cases.having(lambda own: not own.conserves_energy):
        yield f"Energy was not conserved{free.some}: some traits made food, and births were free."


def in_words(key: str, value: Any) -> str | None:
    match key.split("."):
        case ["traits", trait, "countered_by"]:
            return f"the trait {spaced(trait)} is countered by {spaced(value or 'nothing')}"
        case ["traits", trait, number]:
            return f"the trait {spaced(trait)} has {spaced(number)} {as_words(value)}"
    return shared_in_words(key, value, _design)


def _design(entry: Any) -> str:
    traits = f", with {listed(map(spaced, entry.traits), 30)}" if entry.traits else ""
    return (
        f"{entry.count:,} species of {entry.population} each; {entry.diet} of size {entry.body_size}{traits}"
    )
