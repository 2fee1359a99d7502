"""A study as one HTML page and its figures, in memory."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module, resources
from importlib.util import find_spec
from itertools import groupby
from typing import Any

import jinja2

from evosim.report import general
from evosim.report.parts import Cell, Paragraph, Picture, Section
from evosim.report.provenance import cautions, provenance, subtitle
from evosim.report.study import Study
from evosim.report.style import DPI, off_screen
from evosim.version import __version__


@dataclass(frozen=True)
class Report:
    html: str
    #: Each figure's PNG and SVG, by file name.
    figures: dict[str, bytes]


def find_sections(model_module: str) -> Callable[[Study], Iterable[Section]]:
    """The `sections` nearest to the model's place in the package, mirrored under `evosim.report`."""
    found, name = general.sections, "evosim.report"
    for folder in model_module.split(".")[1:-1]:
        name += f".{folder}"
        if find_spec(name) is None:
            break
        module = import_module(name)
        found = getattr(module, "sections", found)
        if not hasattr(module, "__path__"):
            break
    return found


def sections_of(study: Study, model_module: str) -> list[Section]:
    own: Iterable[Section] = [Section("Findings", [Paragraph("No run has finished yet.")])]
    if len(study.summary):
        own = find_sections(model_module)(study)
    first, *rest = [section for section in own if section.parts]
    return [Section(first.title, [*cautions(study), *first.parts]), *rest, provenance(study)]


def build_report(study: Study, model_module: str) -> Report:
    with off_screen():
        sections = sections_of(study, model_module)
        figures: dict[str, bytes] = {}
        for part in (part for section in sections for part in section.parts):
            if isinstance(part, Picture):
                figures |= _render(part)
    return Report(_page(study, sections, figures), figures)


def _render(picture: Picture) -> dict[str, bytes]:
    figure: Any = picture.draw().figure
    # Lay it out once for both files.
    figure.get_layout_engine().execute(figure)
    figure.set_layout_engine(None)
    return {
        f"{picture.name}.png": figure.as_bytes("png", metadata={"Software": "evosim"}),
        f"{picture.name}.svg": figure.as_bytes("svg", DPI, metadata={"Creator": "evosim", "Date": None}),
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
    }
    template = environment.from_string((resources.files("evosim.report") / "page.html").read_text("utf-8"))
    return template.render(title=study.name, subtitle=subtitle(study), sections=sections, version=__version__)
