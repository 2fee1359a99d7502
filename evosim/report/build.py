"""A study as one HTML page and its figures, in memory."""

from __future__ import annotations

import base64
import re
from collections import ChainMap
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from importlib import resources
from itertools import groupby, takewhile
from urllib.parse import quote

import jinja2

from evosim.config.errors import ConfigError
from evosim.experiment.manifest import CHOSEN
from evosim.machine import runs_at_once, usable_cpus
from evosim.models import find_model
from evosim.processes import call_each
from evosim.report import general
from evosim.report.answers import answer_section
from evosim.report.methods import methods_section, scenarios_table
from evosim.report.parts import Cell, Film, Finding, Paragraph, Picture, Section
from evosim.report.provenance import cautions, provenance, subtitle
from evosim.report.render import render
from evosim.report.study import Study
from evosim.report.style import off_screen
from evosim.version import __version__

#: A figure may read this much of a table at a time.
_BYTES_TO_DRAW = 700e6


@dataclass(frozen=True)
class Report:
    html: str
    #: Each figure's PNG, SVG and CSV, by file name.
    figures: dict[str, bytes]


def sections_of(study: Study) -> list[Section]:
    answer = study.sources[0].manifest.answer if len(study.sources) == 1 else None
    lead = [answer_section(study, answer)] if answer else []
    if study.design == CHOSEN:
        if not lead:
            raise ConfigError("a `find` or `fit` has a report only by itself, and once it has finished")
        return [*lead, methods_section(study), provenance(study)]
    own: Iterable[Section] = [Section("Findings", [Paragraph("No run has finished yet.")])]
    if len(study.summary):
        model = find_model(study.model)
        own = (model and model.sections(study)) or general.sections(study)
    first, *rest = [section for section in own if section.parts]
    if len(study.summary) and study.measures:
        rest.insert(0, general.own_measures(study))
    # After the sentences, and before the first table that names the scenarios.
    said = len(list(takewhile(lambda part: isinstance(part, Finding | Paragraph), first.parts)))
    opening = [
        *cautions(study),
        *first.parts[:said],
        *filter(None, [scenarios_table(study)]),
        *first.parts[said:],
    ]
    return [*lead, Section(first.title, opening), *rest, methods_section(study), provenance(study)]


def build_report(study: Study, folder: str) -> Report:
    """`folder` is where the figures will be, beside the page."""
    with off_screen():
        sections = sections_of(study)
        parts = [part for section in sections for part in section.parts if isinstance(part, Picture | Film)]
        workers = runs_at_once(_BYTES_TO_DRAW, usable_cpus())
        files = dict(ChainMap(*call_each([partial(render, part) for part in parts], workers)))
    figures = {name: content for name, content in files.items() if not name.endswith(".gif")}
    return Report(_page(study, sections, files, folder), figures)


def _page(study: Study, sections: list[Section], files: dict[str, bytes], folder: str) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "anchor": lambda title: re.sub(r"\W+", "-", title.lower()).strip("-"),
        "by_kind": lambda parts: [(kind.__name__, list(run)) for kind, run in groupby(parts, type)],
        "cell": lambda cell: cell if isinstance(cell, Cell) else Cell(cell),
        "embedded": lambda name: base64.b64encode(files[name]).decode(),
        "file": lambda name: quote(f"{folder}/{name}"),
    }
    template = environment.from_string((resources.files("evosim.report") / "page.html").read_text("utf-8"))
    return template.render(title=study.name, subtitle=subtitle(study), sections=sections, version=__version__)
