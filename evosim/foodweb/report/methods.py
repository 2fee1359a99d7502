"""The food web's part of the methods."""

from collections.abc import Iterator
from typing import Any

from evosim.config.schema import label, to_plain
from evosim.ecology.report.methods import (
    Cases,
    climate_sentence,
    closing_sentences,
    landscape_sentences,
    own_species_sentences,
    shared_in_words,
)
from evosim.report.study import Study
from evosim.report.words import as_words

_TOLD = (
    *("rounds_per_year", "spin_up", "area", "temperature", "evolution", "dispersal"),
    *("plants.capacity", "plants.regrowth", "species.pool", "species.carnivore_share", "species.mass"),
    *("species.optimum_margin", "species.breadth", "species.immigration", "species.immigration_cap"),
)


def methods(study: Study) -> Iterator[str]:
    cases = Cases(study.settings)
    yield (
        "The model is a food web of plants, herbivores and carnivores, in which individuals give birth and "
        "die by chance in continuous time, at rates that scale with body mass."
    )
    yield (
        f"A run lasted {cases['rounds']} rounds, at {cases['rounds_per_year']} a year, after an unrecorded "
        f"spin-up of {cases['spin_up']} years."
    )
    area = cases.each(lambda own: own.area or "its cell's area in")
    yield (
        f"A patch had {area} km², and its plants grew back at a rate of "
        f"{cases['plants.regrowth']} a year towards {cases['plants.capacity']} kg/km²."
    )
    if mapped := cases.having("landscape"):
        yield from landscape_sentences(study, mapped)
        yield f"An individual made {mapped['dispersal.rate']} moves a year to a neighbouring patch."
    yield from _community(cases)
    if cases["temperature"] == "0":
        yield "The climate gave the temperature, with no baseline added."
    else:
        yield f"The temperature was a baseline of {cases['temperature']} °C plus the climate."
    yield climate_sentence(cases, "in °C", "year")
    yield from closing_sentences(study, cases, _TOLD)


def _community(cases: Cases) -> Iterator[str]:
    if pooled := cases.having("species.pool"):
        yield (
            f"The pool had {cases['species.pool']} random species of {pooled['species.mass.from']} to "
            f"{pooled['species.mass.to']} kg, each a carnivore with chance "
            f"{pooled['species.carnivore_share']}. Their thermal optima reached "
            f"{pooled['species.optimum_margin']} °C beyond the starting temperatures."
        )
    if reached := pooled.having("species.immigration"):
        yield (
            f"Each immigrated to each patch at {pooled['species.immigration']} individuals a year, but at "
            f"most {reached['species.immigration_cap']} times its starting number."
        )
    elif pooled:
        yield "None of them immigrated."
    yield from own_species_sentences(cases)
    yield f"A thermal niche had a standard deviation of {cases['species.breadth']} °C."
    if cases.having("evolution.variance"):
        yield f"The optimum's heritable variance began at {cases['evolution.variance']} °C²."
    else:
        yield "Optima did not evolve."


def in_words(key: str, value: Any) -> str | None:
    return shared_in_words(key, value, _design)


def _design(entry: Any) -> str:
    told = ("name", "diet", "mass", "round", "patch", "details")
    own = {key: value for key, value in to_plain(entry, label, defaults=False).items() if key not in told}
    return f"{entry.diet} of {as_words(entry.mass)} kg" + f"; {as_words(own)}" * bool(own)
