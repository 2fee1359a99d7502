"""What was done, in words: what each scenario changes, and a paragraph for a paper."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from evosim.config.schema import shape_of
from evosim.config.wording import counted
from evosim.experiment.axes import as_text
from evosim.experiment.manifest import CHOSEN
from evosim.experiment.stored_settings import flattened
from evosim.models import find_model
from evosim.report.estimates import MOST_ROWS
from evosim.report.parts import Cell, Paragraph, Section, Table
from evosim.report.study import Study
from evosim.report.words import listed, quoted, setting_text

_DESIGNS = {
    "latin_hypercube": "a Latin hypercube",
    "sobol": "a Sobol sequence",
    "sensitivity": "Saltelli's design for Sobol indices",
}
_QUESTIONS = {
    "until": (
        "Replicates were added until the 95% intervals were as narrow as asked (Chow and Robbins's rule)."
    ),
    "find": (
        "The threshold was estimated by isotonic regression on sequentially "
        "chosen runs, with a likelihood-ratio interval."
    ),
    "fit": (
        "Settings were fitted by sequential approximate Bayesian computation "
        "with regression adjustment, under uniform priors."
    ),
}


def scenarios_table(study: Study) -> Table | None:
    if len(study.scenarios) < 2:
        return None
    base = study.baseline.get("scenario", study.scenarios[0])
    rows: list[list[Cell | str]] = [
        [
            Cell(name, colour=study.colour(name)),
            "The baseline." if name == base else " ".join(_changes(study, name, base)) or "Nothing.",
        ]
        for name in study.scenarios[:MOST_ROWS]
    ]
    return Table("What each scenario changes", ["Scenario", f"Against {base}"], rows, labels=2)


def _settings(study: Study, scenario: str) -> dict[str, Any]:
    source, name = study.homes[scenario]
    return flattened(source.manifest.settings[name])


def _changes(study: Study, scenario: str, base: str) -> Iterator[str]:
    ours, theirs, model = _settings(study, scenario), _settings(study, base), find_model(study.model)
    for key in {**ours, **theirs}:
        # An older folder lacks the newer settings, which are then off.
        if ours.get(key) != theirs.get(key) and key not in study.axes and (key in ours or theirs[key]):
            words = model.in_words(key, ours.get(key)) if model else None
            change = f"{key} is {_text(ours.get(key))}, not {_text(theirs.get(key))}"
            yield f"{words}." if words else f"{change}{_meaning(model, key)}."


def _text(value: Any) -> str:
    return (
        as_text(value) if isinstance(value, list) and value else setting_text(None if value == [] else value)
    )


def _meaning(model: Any, key: str) -> str:
    """The first clause of the setting's help, without the symbol that may lead it."""
    try:
        text = shape_of(model.settings).at(key.split(".")).description
    except (AttributeError, KeyError):
        return ""
    symbol, comma, rest = text.partition(", ")
    clause = (
        (rest if comma and len(symbol) == 1 else text)
        .split("; ")[0]
        .split(". ")[0]
        .rstrip(".")
        .replace("`", "")
    )
    return f" ({clause[0].lower()}{clause[1:]})" if clause else ""


def methods_section(study: Study) -> Section:
    return Section("Methods", [Paragraph(" ".join(_methods(study)))])


def _methods(study: Study) -> Iterator[str]:
    manifests, model = [source.manifest for source in study.sources], find_model(study.model)
    first = manifests[0]
    versions = listed(
        dict.fromkeys(
            f"{m.versions['evosim']} ({m.model} model, version {m.model_version})" for m in manifests
        )
    )
    yield f"Simulations were run with evosim {versions}."
    if model:
        yield from model.rules_in_force(first.settings[first.scenarios[0]])
    if len(study.scenarios) > 1:
        yield f"{len(study.scenarios)} scenarios were compared: {listed(map(quoted, study.scenarios), 12)}."
    if study.axes:
        ranges = listed((f"{key} {_values(first.config['sweep']['vary'][key])}" for key in study.axes), 12)
        design = {"grid": " on a full grid", CHOSEN: ""}.get(
            study.design, f" by {_DESIGNS.get(study.design)} of {study.points:,} points"
        )
        yield f"We varied {ranges}{design}."
    seeds = listed(dict.fromkeys(str(manifest.seed) for manifest in manifests))
    if study.design == CHOSEN:
        yield f"There were {counted(len(study.summary), 'independent run')}, with seed {seeds}."
    else:
        yield (
            f"Each case had {counted(study.replicates, 'replicate')} "
            f"({counted(len(study.summary), 'run')} in all), with seed {seeds}."
        )
        if study.paired and len(study.scenarios) * study.points > 1:
            yield (
                "A replicate shared its random draws across cases, and "
                "differences were taken within replicates."
            )
        if study.replicates > 1:
            yield (
                "The replicate was the unit of analysis. Intervals are 95% "
                "Student's t intervals for means and "
                "differences, and Wilson's for shares, without correction for multiple comparisons."
            )
    if first.answer:
        yield _QUESTIONS[first.answer.question]
    libraries = (
        f"{name} {version}"
        for name, version in first.versions.items()
        if name in ("python", "numpy", "numba", "scipy")
    )
    yield f"The software was {listed(libraries)}."


def _values(written: Any) -> str:
    if isinstance(written, list):
        return f"over {listed(map(_text, written), 12)}"
    steps = (
        f" in steps of {_text(written['step'])}"
        if "step" in written
        else " on a logarithmic scale" * written["log"]
    )
    return f"from {_text(written['from'])} to {_text(written['to'])}{steps}"
