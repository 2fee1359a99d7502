"""What was done, in words: what each scenario changes, and the methods for a paper."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

from evosim.config.layers import dotted
from evosim.config.schema import Shape, leaves_of, shape_of
from evosim.config.wording import counted
from evosim.experiment.definition import Header
from evosim.experiment.manifest import CHOSEN
from evosim.experiment.stored_settings import restored
from evosim.models import find_model, get_model
from evosim.report.answers import answer_methods
from evosim.report.estimates import MOST_ROWS
from evosim.report.parts import Cell, Paragraph, Section, Table
from evosim.report.study import Study
from evosim.report.words import as_words, listed, quoted, setting_name

_DESIGNS = {
    "latin_hypercube": "a Latin hypercube",
    "sobol": "a Sobol sequence",
    "sensitivity": "Saltelli's, for Sobol indices",
}
_LIBRARIES = {"python": "Python", "numpy": "NumPy", "numba": "Numba", "scipy": "SciPy"}


def scenarios_table(study: Study) -> Table | None:
    if len(study.scenarios) < 2:
        return None
    base, rows = _baseline(study), []
    for name in study.scenarios[:MOST_ROWS]:
        changes = [f"{text[0].upper()}{text[1:]}." for text in _changes(study, name, base, explained=True)]
        told = "The baseline." if name == base else " ".join(changes) or "Nothing."
        rows.append([Cell(name, colour=study.colour(name)), Cell(told)])
    return Table("What each scenario changes", ["Scenario", f"Against {base}"], rows, labels=2)


def methods_section(study: Study) -> Section:
    paragraphs = (_model(study), _design(study), _runs(study))
    return Section("Methods", [Paragraph(text) for own in paragraphs if (text := " ".join(own))])


def given_settings(study: Study, told: Collection[str] = ()) -> Iterator[str]:
    """The settings that the config gives to all cases alike, but for the keys `told` and those under them."""
    first, *others = study.scenarios
    varied = [*study.axes, *(key for other in others for key in _differences(study, first, other))]
    given = [
        _phrase(study, key, value)
        + " (but for what was varied)" * any(_within(axis, [key]) for axis in varied)
        for key, value in _written(study, first).items()
        if not _within(key, [*told, *varied])
    ]
    if given:
        yield f"In all runs, {'; '.join(given)}."
    yield "Settings that are not named here had that version's defaults."


def _by_key(stored: dict[str, Any]) -> dict[str, Any]:
    return {dotted(path): value for path, value in leaves_of(stored).items() if value != {}}


def _within(key: str, sections: Iterable[str]) -> bool:
    return any(f"{key}.".startswith(f"{section}.") for section in sections)


def _baseline(study: Study) -> str:
    return str(study.baseline.get("scenario", study.scenarios[0]))


def _written(study: Study, scenario: str) -> dict[str, Any]:
    source, name = study.origins[scenario]
    config, frame = source.manifest.config, (*Header.model_fields, "scenarios", "sweep")
    shared = {key: value for key, value in config.items() if key not in frame}
    return _by_key(shared) | _by_key(config.get("scenarios", {}).get(name, {}))


def _differences(study: Study, scenario: str, other: str) -> dict[str, tuple[Any, Any]]:
    """Both values of each key that differs. Of a section that `other` lacks, the keys that were written."""
    origins = study.origins[scenario], study.origins[other]
    ours, theirs = (_by_key(source.manifest.settings[name]) for source, name in origins)
    written = [*_written(study, scenario), *_written(study, other)]
    return {
        key: (ours.get(key), theirs.get(key))
        for key in ours | theirs
        if ours.get(key) != theirs.get(key)
        and key not in study.axes
        and ((key in ours and key in theirs) or _within(key, written))
    }


def _changes(study: Study, scenario: str, base: str, explained: bool = False) -> Iterator[str]:
    for key, (ours, theirs) in _differences(study, scenario, base).items():
        if words := _in_words(study, key, ours):
            replaces = isinstance(theirs, list) and bool(theirs)
            yield words + f", in place of the baseline's {setting_name(key)}" * replaces
        elif explained:
            other = "" if theirs is None else f", not {as_words(theirs)}"
            yield _phrase(study, key, ours) + other + _meaning(study, key)
        else:
            yield _phrase(study, key, ours)


def _shape(study: Study, key: str) -> Shape | None:
    """None if the model isn't installed, or no longer has this setting."""
    with suppress(KeyError):
        if section := getattr(find_model(study.model), "settings", None):
            return shape_of(section).at(key.split("."))
    return None


def _in_words(study: Study, key: str, value: Any) -> str:
    shape = _shape(study, key)
    return _within_a_sentence((shape and get_model(study.model).in_words(key, restored(shape, value))) or "")


def _phrase(study: Study, key: str, value: Any) -> str:
    return _in_words(study, key, value) or f"{setting_name(key)} is {as_words(value)}"


def _within_a_sentence(text: str) -> str:
    return re.sub(r"^[A-Z](?![A-Z])", lambda initial: initial[0].lower(), text)


def _meaning(study: Study, key: str) -> str:
    """The first clause of the setting's help, without the symbol that may lead it."""
    text = shape.description if (shape := _shape(study, key)) else ""
    clause = re.split(r"[;.:] ", re.sub(r"^\w[,:] |`|\.$", "", text))[0]
    return f" ({_within_a_sentence(clause)})" if clause else ""


def _model(study: Study) -> Iterator[str]:
    manifests, model = [source.manifest for source in study.sources], find_model(study.model)
    versions = (f"{m.versions['evosim']} ({m.model} model, version {m.model_version})" for m in manifests)
    yield f"Simulations were run with evosim {listed(dict.fromkeys(versions))}."
    if model and len(study.summary) and (own := model.methods(study)) is not None:
        yield from own
        return
    rules = list(model.rules_in_force(manifests[0].settings[manifests[0].scenarios[0]])) if model else []
    if rules and len(study.scenarios) * study.points > 1:
        yield "The first case was as follows, and the others differed from it as the next paragraph says."
    yield from (*rules, *given_settings(study))


def _design(study: Study) -> Iterator[str]:
    if len(study.scenarios) > 1:
        base = _baseline(study)
        others = [name for name in study.scenarios if name != base]
        varied = {key: own for name in others for key, (own, _) in _differences(study, base, name).items()}
        phrases = [_phrase(study, key, value) for key, value in varied.items() if value not in (None, [])]
        own = "; ".join(phrases)
        yield f"We compared {len(study.scenarios)} scenarios."
        yield f"The baseline was {quoted(base)}" + f", where {own}" * bool(own) + "."
        for name in others[:MOST_ROWS]:
            changes = "; ".join(_changes(study, name, base)) or "the settings are the baseline's"
            yield f"In {quoted(name)}, {changes}."
        if len(others) > MOST_ROWS:
            yield f"The config gives the other {len(others) - MOST_ROWS:,}."
    if (vary := study.vary) and study.design != CHOSEN:
        ranges = "; ".join(f"{setting_name(key)}{_meaning(study, key)} {_values(vary[key])}" for key in vary)
        design = _DESIGNS.get(study.design, "a full grid")
        where = "In each scenario we" if len(study.scenarios) > 1 else "We"
        yield f"{where} varied {ranges}. The design was {design}, with {counted(study.points, 'point')}."
    for source in study.sources:
        if source.manifest.answer:
            yield from answer_methods(study, source.manifest.answer)


def _values(written: Any) -> str:
    if isinstance(written, list):
        values = (f"({as_words(one)})" if isinstance(one, list) else as_words(one) for one in written)
        return f"over {listed(values, MOST_ROWS)}"
    how = f" in steps of {as_words(written['step'])}" if "step" in written else ""
    how += " on a logarithmic scale" * written.get("log", False)
    return f"from {as_words(written['from'])} to {as_words(written['to'])}{how}"


def _runs(study: Study) -> Iterable[str]:
    seeds = listed(dict.fromkeys(map(str, study.seeds)))
    cases, runs = len(study.scenarios) * study.points, len(study.summary)
    if study.design == CHOSEN or cases == 1:
        yield f"We made {counted(runs, 'independent run')}, with seed {seeds}."
    else:
        each = "up to " * (runs < cases * study.replicates) + counted(study.replicates, "replicate")
        yield f"Each of the {cases:,} cases had {each} ({counted(runs, 'run')} in all), with seed {seeds}."
        if study.paired:
            yield "A replicate shared its random draws across cases, and differences were taken within it."
    if study.design != CHOSEN and study.replicates > 1:
        welch = "" if study.paired else ", Welch's for differences across seeds"
        yield (
            "The replicate was the unit of analysis. Intervals are 95% Student's t intervals for means and "
            f"differences{welch}, and Wilson's for shares, and are not widened for multiple comparisons."
        )
    versions = study.sources[0].manifest.versions
    software = (f"{name} {versions[key]}" for key, name in _LIBRARIES.items() if key in versions)
    yield f"The software was {listed(software)}."
