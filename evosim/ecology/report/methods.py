"""The methods' sentences on the climate, the landscape, changes and own species, true of all cases."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from evosim.config.files import InputFile
from evosim.config.layers import dotted
from evosim.config.schema import label, to_plain
from evosim.config.wording import counted
from evosim.ecology.report.reading import changes_in, has_cycle
from evosim.environment.changes import Change
from evosim.experiment.stored_settings import if_readable
from evosim.inputs.series_source import several
from evosim.report.methods import given_settings
from evosim.report.study import Study
from evosim.report.words import as_words, listed, quoted, setting_name, setting_text, spaced

_MOST_VALUES = 4
#: What the sentences here cover. Any other setting that a config gives is listed by name.
_TOLD = (
    *("rounds", "landscape", "measures", "record", "species.file"),
    *(f"climate.{key}" for key in ("mean", "amplitude", "sd", "period", "terms", "decay")),
    *(f"climate.{key}" for key in ("trend", "noise", "shocks")),
    *(f"climate.series.{key}" for key in ("file", "column", "values", "scale", "offset", "rounds_per_row")),
)
_REMOVED = {"body_size": "of size {}", "trait": "with {}", "name": "introduced as “{}”", "mass": "of {} kg"}


@dataclass(frozen=True)
class Cases:
    """The settings of some of a study's cases, by number. Indexing by a key gives its values in words."""

    settings: dict[int, Any]
    #: Words for a statement that holds for these cases, but not for all that they were taken from.
    some: str = ""

    def __bool__(self) -> bool:
        return bool(self.settings)

    def __getitem__(self, key: str) -> str:
        return self.each(partial(_value_at, key))

    def each(self, value: Callable[[Any], Any]) -> str:
        return _either([to_plain(value(own), label) for own in self.settings.values()])

    def having(self, test: str | Callable[[Any], Any]) -> Cases:
        """Those that pass the test, or in which this key is ever on."""
        passes = test if callable(test) else lambda own: any(_value_at(test, one) for one in own.stages)
        found = {case: own for case, own in self.settings.items() if passes(own)}
        return Cases(found, " in some cases" * (len(found) < len(self.settings)))


def _value_at(key: str, settings: Any) -> Any:
    """None if a section on the way is off."""
    return reduce(lambda section, name: section and getattr(section, name), key.split("."), settings)


def _either(values: list[Any]) -> str:
    """`1, 2 or 3`, or the range of many."""
    numbers = all(isinstance(value, int | float) for value in values)
    if numbers and len(set(values)) > _MOST_VALUES:
        return " to ".join(
            as_words(round(x) if abs(x) >= 100 else float(f"{x:.3g}")) for x in (min(values), max(values))
        )
    return listed(dict.fromkeys(map(as_words, sorted(values) if numbers else values)), word="or")


def climate_sentence(cases: Cases, scale: str = "below 0 is cold", time: str = "round") -> str:
    """`scale` says how to read the climate, and `time` is the unit of its period and trend."""
    changed = cases.having(lambda own: any(change.set.climate for change in changes_in(own)))
    terms = list(_climate(cases, time)) or ["0" + " until it was changed" * bool(changed)]
    return f"The climate ({scale}) was {'the sum of ' * (len(terms) > 1)}{listed(terms, 9)}."


def _climate(cases: Cases, time: str) -> Iterator[str]:
    if cases["climate.mean"] != "0":
        yield f"a constant of {cases['climate.mean']}"
    if cycle := cases.having(has_cycle):
        by_sd = cases.having(lambda own: own.climate.sd is not None)
        by_amplitude = cases.having(lambda own: own.climate.sd is None)
        sizes = [f"standard deviation {by_sd['climate.sd']}"] if by_sd else []
        sizes += [f"amplitude {by_amplitude['climate.amplitude']}"] if by_amplitude else []
        yield (
            f"a random Fourier series ({' or '.join(sizes)}; period {cycle['climate.period']} {time}s; "
            f"{cycle['climate.terms']} terms; decay {cycle['climate.decay']})"
        )
    if cases.having("climate.trend"):
        yield f"a trend of {cases['climate.trend']} a {time}"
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


def _series(settings: Any) -> str:
    if not (series := settings.climate.series).file:
        return f"{len(series.values):,} values given in the config"
    return f"{listed(several(series.column), 12)} in {series.file.name}"


def landscape_sentences(study: Study, cases: Cases) -> Iterator[str]:
    """For `cases` that have one."""
    if all(terrains := [if_readable(own.landscape, "terrain") for own in cases.settings.values()]):
        grids = _either(["{:,} rows by {:,} columns".format(*one.shift.shape) for one in terrains])
        size = f"{_either([one.patches for one in terrains])} patches on a grid of {grids}"
    else:
        size = "patches on a map"
    yield f"The landscape{cases.some} had {size}, with {cases['landscape.edges']} edges."
    if cases.having("landscape.gradient"):
        yield f"A gradient of {cases['landscape.gradient']} warmed the last row and cooled the first."
    for key, effect in (
        ("climate", "was added to the climate"),
        ("habitat", "multiplied the size of each patch"),
    ):
        yield from (f"The map {text} {effect}{where}." for text, where in _maps(study, cases, key))
    if cases.having("climate.noise.sd"):
        yield f"The climate's noise had a correlation of {cases['landscape.synchrony']} between patches."
    if cases["landscape.loss"] != "0":
        yield f"A random share of {cases['landscape.loss']} of the patches was lost from the start."


def _maps(study: Study, cases: Cases, key: str) -> Iterator[tuple[str, str]]:
    """Each file of this kind in words, and the scenarios that have it."""
    users: dict[InputFile, list[int]] = {}
    for case, own in cases.having(f"landscape.{key}").settings.items():
        users.setdefault(own.landscape.maps[key].file, []).append(case)
    for file, numbers in users.items():
        some = Cases({case: cases.settings[case].landscape.maps[key] for case in numbers})
        facts = [f"scale {some['scale']}"] * (some["scale"] != "1")
        facts += [f"offset {some['offset']}"] * (some["offset"] != "0")
        facts += [f"in blocks of {some['coarsen']}"] * (some["coarsen"] != "1")
        if if_readable(landscape := cases.settings[numbers[0]].landscape, "terrain"):
            values = landscape.values(key)
            facts += [landscape.read(key).account] * (not landscape.maps[key].is_plain)
            ends = dict.fromkeys(as_words(float(f"{end(values):z.3g}")) for end in (np.nanmin, np.nanmax))
            facts += [f"values of {' to '.join(ends)}"]
        names = dict.fromkeys(quoted(study.scenarios[case // study.points]) for case in numbers)
        where = f" in {listed(names)}" * (len(names) < len(study.scenarios))
        yield file.name + f" ({'; '.join(facts)})" * bool(facts), where


def own_species_sentences(cases: Cases) -> Iterator[str]:
    if own := cases.having("species.file"):
        named = own.each(lambda one: _species_file(one.species))
        yield f"The community had {named}{own.some}, as founders unless the file gave their round."


def _species_file(species: Any) -> str:
    rows = if_readable(species, "listed")
    count = f"{sum(getattr(one, 'count', 1) for one, _ in rows):,} " if rows else ""
    return f"the {count}designed species of {species.file.name}"


def closing_sentences(study: Study, cases: Cases, told: Collection[str]) -> Iterator[str]:
    """Any settings that neither this module nor the model has `told` of, and how runs were summarised."""
    yield from given_settings(study, [*_TOLD, *told])
    if cases.having("record.burn_in"):
        yield f"The first {cases['record.burn_in']} rounds were left out of the summaries."
    if cases["record.collapse_below"] != "1":
        yield f"A round with fewer than {cases['record.collapse_below']} species counted as a collapse."
    for name in study.measures:
        yield f"The measure “{name}” was {cases.each(partial(_definition, name))}."


def _definition(name: str, settings: Any) -> str:
    if not (given := settings.measures.get(name)):
        return "given by a Python function"
    which = as_words({"where": given.where, "from": given.first, "to": given.to})
    text = f"{given.column} in the {given.table} table, as its {given.statistic} over the rounds"
    return text + f" ({which})" * bool(which)


def shared_in_words(key: str, value: Any, design: Callable[[Any], str]) -> str | None:
    """`Model.in_words` for the shared sections. `design` says what one of the user's own species is like."""
    match key.split(".") if value else None:
        case ["changes"]:
            told = (f"we {deeds_of(c)} {'from' if c.over > 1 else 'in'} round {c.round:,}" for c in value)
            return listed(told, 12)
        case ["introductions"]:
            return listed((_arrival(one, design(one)) for one in value), 12)
        case ["climate", "events"]:
            return listed(map(_event, value), 12)
        case ["landscape", kind, "file"]:
            return f"there is a {kind} map of its own ({value.name})"
        case ["climate", "series", "values"]:
            return f"there is a measured series of its own, with {len(value):,} values"
    return None


def deeds_of(change: Change) -> str:
    deeds = []
    if change.values:
        new = (f"{setting_name(dotted(path))} to {_text(value)}" for path, value in change.values.items())
        values, ramp = listed(new, most=20), counted(change.over, "round")
        deeds.append(f"move {values} over {ramp}" if change.over > 1 else f"set {values}")
    if change.remove:
        chosen = {key: value for key, value in to_plain(change.remove, label).items() if value is not None}
        share = chosen.pop("share")
        words = ["all" if share == 1 else f"{100 * share:g}% of", chosen.pop("diet", ""), "species"]
        for key, value in chosen.items():
            phrase = _REMOVED.get(key, f"of {spaced(key)} {{}}")
            text = " to ".join(map(as_words, value.values() if isinstance(value, dict) else [value]))
            words.append(phrase.format(spaced(value) if key == "trait" else text))
        deeds.append(f"remove {' '.join(filter(None, words))}")
    return ", and ".join(deeds)


def _text(value: Any) -> str:
    return f"[{', '.join(map(setting_text, value))}]" if isinstance(value, tuple) else setting_text(value)


def _arrival(entry: Any, likeness: str) -> str:
    patch = " in row {}, column {}".format(*entry.patch) if entry.patch else ""
    return f"“{entry.name}” ({likeness}) arrives{patch} in round {entry.round:,}"


def _event(event: Any) -> str:
    rounds = counted(event.duration, "round")
    return f"an event adds {as_words(event.shift)} to the climate for {rounds} from round {event.round:,}"
