"""A study as one HTML page and its figures, in memory."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import resources
from itertools import groupby
from typing import Any

import jinja2

from evosim.config.errors import ConfigError
from evosim.experiment.manifest import CHOSEN
from evosim.models import find_model
from evosim.report import general
from evosim.report.answers import answer_section
from evosim.report.parts import Cell, Paragraph, Picture, Section
from evosim.report.provenance import cautions, provenance, subtitle
from evosim.report.study import Study
from evosim.report.style import DPI, as_bytes, off_screen
from evosim.version import __version__


@dataclass(frozen=True)
class Report:
    html: str
    #: Each figure's PNG and SVG, by file name.
    figures: dict[str, bytes]


def sections_of(study: Study) -> list[Section]:
    answer = study.sources[0].manifest.answer if len(study.sources) == 1 else None
    lead = [answer_section(study, answer)] if answer else []
    if study.design == CHOSEN:
        if not lead:
            raise ConfigError("a `find` or `fit` has a report only by itself, and once it has finished")
        return [*lead, provenance(study)]
    own: Iterable[Section] = [Section("Findings", [Paragraph("No run has finished yet.")])]
    if len(study.summary):
        model = find_model(study.model)
        own = (model and model.sections(study)) or general.sections(study)
    first, *rest = [section for section in own if section.parts]
    if len(study.summary) and study.measures:
        rest.insert(0, general.own_measures(study))
    return [*lead, Section(first.title, [*cautions(study), *first.parts]), *rest, provenance(study)]


def build_report(study: Study) -> Report:
    with off_screen():
        sections = sections_of(study)
        figures: dict[str, bytes] = {}
        for part in (part for section in sections for part in section.parts):
            if isinstance(part, Picture):
                figures |= _render(part)
    return Report(_page(study, sections, figures), figures)


def _render(picture: Picture) -> dict[str, bytes]:
    figure: Any = picture.draw().figure
    # Lay it out once for both files.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    return {
        f"{picture.name}.png": as_bytes(figure, "png", metadata={"Software": "evosim"}),
        f"{picture.name}.svg": as_bytes(figure, "svg", DPI, metadata={"Creator": "evosim", "Date": None}),
    }


def _page(study: Study, sections: list[Section], figures: dict[str, bytes]) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "anchor": lambda title: re.sub(r"\W+", "-", title.lower()).strip("-"),
        "by_kind": lambda parts: [(kind.__name__, list(run)) for kind, run in groupby(parts, type)],
        "cell": lambda cell: cell if isinstance(cell, Cell) else Cell(cell),
        "png": lambda name: base64.b64encode(figures[f"{name}.png"]).decode(),
        "gif": lambda film: base64.b64encode(film.draw().gif).decode(),
    }
    template = environment.from_string((resources.files("evosim.report") / "page.html").read_text("utf-8"))
    return template.render(title=study.name, subtitle=subtitle(study), sections=sections, version=__version__)
