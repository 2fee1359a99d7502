"""The ecosystem's part of the methods: every rule that was in force in some case, with all its values."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from evosim.config.errors import ConfigError
from evosim.config.wording import counted
from evosim.ecology.terrains import resolved, terrain_of
from evosim.ecosystem.settings import SpeciesSettings
from evosim.environment.landscape import LandscapeSettings
from evosim.experiment.stored_settings import setting_at
from evosim.report.methods import given_settings
from evosim.report.plans import Stored, changes_in, describe, ever, has_cycle
from evosim.report.study import Study
from evosim.report.words import as_words, listed, quoted, spaced

_MOST_VALUES = 4
#: What the sentences here cover. Any other setting that a config gives is listed by name.
_TOLD = (
    *("rounds", "scale", "energy", "descent", "landscape", "dispersal", "measures", "record"),
    *("species.initial", "species.arrivals", "species.file", "watering_hole.size"),
    *(
        f"climate.{key}"
        for key in ("mean", "amplitude", "sd", "period", "terms", "decay", "trend", "noise", "shocks")
    ),
    *(f"climate.series.{key}" for key in ("file", "column", "values", "scale", "offset", "rounds_per_row")),
)


@dataclass(frozen=True)
class _Cases:
    """Some of a study's cases, by number. Indexing by a key gives its values in words."""

    settings: dict[int, Stored]
    #: Words for a statement that holds for these cases, but not for all that they were taken from.
    some: str = ""

    def __bool__(self) -> bool:
        return bool(self.settings)

    def __getitem__(self, key: str) -> str:
        return self.each(lambda own: setting_at(own, key))

    def each(self, value: Callable[[Stored], Any]) -> str:
        return _either([value(own) for own in self.settings.values()])

    def having(self, test: str | Callable[[Stored], Any]) -> _Cases:
        """Those that pass the test, or in which this key is ever on."""
        passes = test if callable(test) else lambda own: any(ever(own, test))
        found = {case: own for case, own in self.settings.items() if passes(own)}
        return _Cases(found, " in some cases" * (len(found) < len(self.settings)))


def _either(values: list[Any]) -> str:
    """`1, 2 or 3`, or the range of many."""
    numbers = all(isinstance(value, int | float) for value in values)
    if numbers and len(set(values)) > _MOST_VALUES:
        return " to ".join(
            as_words(round(x) if abs(x) >= 100 else float(f"{x:.3g}")) for x in (min(values), max(values))
        )
    return listed(dict.fromkeys(map(as_words, sorted(values) if numbers else values)), word="or")


def methods(study: Study) -> Iterator[str]:
    # Before any run has finished, each scenario's first case stands for it.
    firsts = (source.manifest.settings[name] for source, name in study.homes.values())
    cases = _Cases(study.settings or {place * study.points: own for place, own in enumerate(firsts)})
    yield "The model is a stylised community in which species graze, hunt, grow and die."
    yield f"A run lasted {cases['rounds']} rounds."
    if mapped := cases.having("landscape"):
        yield from _landscape(study, mapped)
    yield from _community(study, cases)
    terms = list(_climate(cases)) or ["0" + " until it was changed" * bool(cases.having(_changes_climate))]
    yield f"The climate (below 0 is cold) was {'the sum of ' * (len(terms) > 1)}{listed(terms, 9)}."
    yield from given_settings(study, _TOLD)
    if cases.having("record.burn_in"):
        yield f"The first {cases['record.burn_in']} rounds were left out of the summaries."
    if cases["record.collapse_below"] not in ("1", "none"):
        yield f"A round with fewer than {cases['record.collapse_below']} species counted as a collapse."
    for name in study.measures:
        yield f"The measure “{name}” was {cases.each(partial(_definition, name))}."


def _changes_climate(settings: Stored) -> bool:
    return any(key.startswith("climate.") for change in changes_in(settings) for key in change["set"])


def _definition(name: str, settings: Stored) -> str:
    given = settings.get("measures", {}).get(name)
    if not isinstance(given, dict):
        return "given by a Python function"
    which = as_words({key: given.get(key) for key in ("where", "from", "to")})
    text = f"{given['column']} in the {given['table']} table, as its {given['statistic']} over the rounds"
    return text + f" ({which})" * bool(which)


def _community(study: Study, cases: _Cases) -> Iterator[str]:
    each = " in each patch" if cases.having("landscape") else ""
    founders, arrivals = (
        cases.each(lambda own, key=key: int(own["species"][key] * own["scale"] + 0.5))  # type: ignore[misc]
        for key in ("initial", "arrivals")
    )
    if founders != "0":
        yield f"The community began with {founders} random species{each}."
    if own := cases.having("species.file"):
        files = {one["species"]["file"]: case for case, one in own.settings.items()}
        named = listed((_species_file(study, *file) for file in files.items()), word="or")
        yield f"The community had {named}{own.some}, as founders unless the file gave their round."
    yield f"In a round, {'no' if arrivals == '0' else arrivals} random species arrived{each}."
    food = cases.each(lambda own: own["watering_hole"]["size"] * own["scale"])
    yield f"At a climate of 0, plants gave a mean of {food} food a round{each}."
    if cases["scale"] != "1":
        yield f"These numbers include a scale of {cases['scale']}, which values of them below leave out."
    if descent := cases.having("descent.share"):
        yield (
            f"An arrival was a living species' daughter with chance {cases['descent.share']}. A daughter "
            f"mutated in a trait with chance {descent['descent.trait_mutation']}, in size with "
            f"{descent['descent.size_mutation']} and in diet with {descent['descent.diet_mutation']}."
        )
    if conserved := cases.having(lambda own: own.get("energy") == "conserved"):
        yield f"Energy was conserved{conserved.some}: all food was plants or arrivals, and births cost food."
    if free := cases.having(lambda own: own.get("energy") != "conserved"):
        yield f"Energy was not conserved{free.some}: some traits made food, and births were free."


def _species_file(study: Study, path: str, case: int) -> str:
    try:
        listed = resolved(study, case, "species", SpeciesSettings).listed
        return f"the {sum(one.count for one, _ in listed):,} designed species of {as_words(path)}"
    except ConfigError:
        return f"the designed species of {as_words(path)}"


def _climate(cases: _Cases) -> Iterator[str]:
    if cases["climate.mean"] != "0":
        yield f"a constant of {cases['climate.mean']}"
    if cycle := cases.having(has_cycle):
        by_sd = cases.having(lambda own: own["climate"].get("sd") is not None)
        by_amplitude = cases.having(lambda own: own["climate"].get("sd") is None)
        sizes = [f"standard deviation {by_sd['climate.sd']}"] if by_sd else []
        sizes += [f"amplitude {by_amplitude['climate.amplitude']}"] if by_amplitude else []
        yield (
            f"a random Fourier series ({' or '.join(sizes)}; period {cycle['climate.period']} rounds; "
            f"{cycle['climate.terms']} terms; decay {cycle['climate.decay']})"
        )
    if cases.having("climate.trend"):
        yield f"a trend of {cases['climate.trend']} a round"
    if noisy := cases.having("climate.noise.sd"):
        yield (
            f"AR(1) noise (standard deviation {cases['climate.noise.sd']}; autocorrelation "
            f"{noisy['climate.noise.autocorrelation']})"
        )
    if shocked := cases.having("climate.shocks.chance"):
        yield (
            f"random shocks (chance {cases['climate.shocks.chance']} a round; size "
            f"±{shocked['climate.shocks.strength']}; duration {shocked['climate.shocks.duration']})"
        )
    if planned := cases.having("climate.events"):
        yield f"planned events{planned.some}"
    if series := cases.having("climate.series"):
        yield (
            f"a measured series{series.some} ({series.each(_series)}; "
            f"scale {series['climate.series.scale']}; offset {series['climate.series.offset']}; "
            f"rounds to a value {series['climate.series.rounds_per_row']})"
        )
    if cases.having("landscape.gradient") or cases.having("landscape.climate"):
        yield "what the landscape added in each patch"


def _series(settings: Stored) -> str:
    if not (series := settings["climate"]["series"]).get("file"):
        return f"{len(series['values']):,} values given in the config"
    columns = series["column"] if isinstance(series["column"], list) else [series["column"]]
    return f"{listed(columns, 12)} in {as_words(series['file'])}"


def _landscape(study: Study, cases: _Cases) -> Iterator[str]:
    distinct = {repr(own["landscape"] | {"loss": 0}): case for case, own in cases.settings.items()}
    try:
        terrains = [terrain_of(study, case) for case in distinct.values()]
        grids = _either(["{:,} rows by {:,} columns".format(*one.shift.shape) for one in terrains])
        size = f"{_either([one.patches for one in terrains])} patches on a grid of {grids}"
    except ConfigError:
        size = "patches on a map"
    yield f"The landscape{cases.some} had {size}, with {cases['landscape.edges']} edges."
    if cases.having("landscape.gradient"):
        yield f"A gradient of {cases['landscape.gradient']} warmed the last row and cooled the first."
    for key, effect in (("climate", "was added to the climate"), ("habitat", "multiplied the plants")):
        yield from (f"The map {text} {effect}{where}." for text, where in _maps(study, cases, key))
    if cases.having("climate.noise.sd"):
        yield f"The climate's noise had a correlation of {cases['landscape.synchrony']} between patches."
    if cases["landscape.loss"] != "0":
        yield f"A random share of {cases['landscape.loss']} of the patches was lost from the start."
    if moving := cases.having("dispersal.chance"):
        yield (
            f"In a round, a colony of two or more sent out one individual with chance "
            f"{cases['dispersal.chance']}, on a random walk of length {moving['dispersal.steps']}."
        )
    else:
        yield "There was no dispersal."


def _maps(study: Study, cases: _Cases, key: str) -> Iterator[tuple[str, str]]:
    """Each file of this kind in words, and the scenarios that have it."""
    users: dict[str, list[int]] = {}
    for case, own in cases.having(f"landscape.{key}").settings.items():
        users.setdefault(own["landscape"][key]["file"], []).append(case)
    for path, numbers in users.items():
        some = _Cases({case: cases.settings[case]["landscape"][key] for case in numbers})
        facts = [f"scale {some['scale']}"] * (some["scale"] != "1")
        facts += [f"offset {some['offset']}"] * (some["offset"] != "0")
        with suppress(ConfigError):
            values = study.once(resolved, numbers[0], "landscape", LandscapeSettings).maps[key].values
            ends = dict.fromkeys(as_words(float(f"{end(values):z.3g}")) for end in (np.nanmin, np.nanmax))
            facts += [f"values of {' to '.join(ends)}"]
        names = dict.fromkeys(quoted(study.scenarios[case // study.points]) for case in numbers)
        where = f" in {listed(names)}" * (len(names) < len(study.scenarios))
        yield as_words(path) + f" ({'; '.join(facts)})" * bool(facts), where


def in_words(key: str, value: Any) -> str | None:
    tell = {"changes": _change, "introductions": _introduction, "climate.events": _event}.get(key)
    if tell and value:
        return listed(map(tell, value), 12)
    match key.split("."):
        case ["landscape", kind, "file"] if value:
            return f"there is a {kind} map of its own ({as_words(value)})"
        case ["traits", trait, "countered_by"]:
            return f"the trait {spaced(trait)} is countered by {spaced(value or 'nothing')}"
        case ["traits", trait, number]:
            return f"the trait {spaced(trait)} has {spaced(number)} {as_words(value)}"
        case ["climate", "series", "values"] if value:
            return f"there is a measured series of its own, with {len(value):,} values"
    return None


def _change(change: Stored) -> str:
    (change,) = changes_in({"changes": [change], "rounds": change["round"]})
    when, _, deed = describe(change).partition(": ")
    return f"we {deed} {'from' if change['over'] > 1 else 'in'} {when}"


def _introduction(entry: Stored) -> str:
    traits = f", with {listed(map(spaced, entry['traits']), 30)}" if entry.get("traits") else ""
    patch = " in row {}, column {}".format(*entry["patch"]) if entry.get("patch") else ""
    return (
        f"“{entry['name']}” ({entry.get('count', 1):,} species of {entry.get('population', 1)} each; "
        f"{entry['diet']} of size {entry['body_size']}{traits}) arrives{patch} "
        f"in round {entry.get('round', 1):,}"
    )


def _event(event: Stored) -> str:
    rounds = counted(event.get("duration", 1), "round")
    return (
        f"an event adds {as_words(event['shift'])} to the climate for {rounds} from round {event['round']:,}"
    )
