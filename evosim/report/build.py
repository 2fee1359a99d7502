"""A study as one HTML page and its figures, in memory."""

from __future__ import annotations

import base64
import gzip
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib import resources
from itertools import groupby, takewhile
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup, escape
from PIL import Image

from evosim.config.errors import ConfigError
from evosim.experiment.manifest import CHOSEN
from evosim.models import find_model
from evosim.report import general
from evosim.report.animation import as_base64_png, in_one_palette
from evosim.report.answers import answer_section
from evosim.report.methods import methods_section, scenarios_table
from evosim.report.parts import AnimatedPicture, Cell, Finding, Paragraph, Picture, Section
from evosim.report.provenance import folder_warnings, provenance, subtitle
from evosim.report.render import render
from evosim.report.study import Study
from evosim.report.style import off_screen
from evosim.version import __version__

#: The figures' numbers fill the page up to this size, which mail still carries.
_PAGE_BYTES = 4.6e6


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
        *folder_warnings(study),
        *first.parts[:said],
        *filter(None, [scenarios_table(study)]),
        *first.parts[said:],
    ]
    return [*lead, Section(first.title, opening), *rest, methods_section(study), provenance(study)]


def build_report(study: Study, folder: str, call_each: Callable[..., list[Any]]) -> Report:
    """`folder` is where the figures will be, beside the page. `call_each` is from `sharing_calls`."""
    with off_screen():
        sections = sections_of(study)
        parts = [part for s in sections for part in s.parts if isinstance(part, Picture | AnimatedPicture)]
        drawn = call_each([partial(_draw, part) for part in parts])
    files = {name: content for own, _ in drawn for name, content in own.items()}
    shown = {part.name: text for part, (_, text) in zip(parts, drawn, strict=True)}
    page = _template().render(
        title=study.name,
        subtitle=subtitle(study),
        sections=sections,
        version=__version__,
        shown=shown,
        numbers=_packed_numbers(files, _PAGE_BYTES - sum(map(len, shown.values()))),
        files=files,
        folder=folder,
    )
    return Report(page, files)


@off_screen()
def _draw(part: Picture | AnimatedPicture) -> tuple[dict[str, bytes], str]:
    """Its files, and what the page holds of it."""
    if isinstance(part, AnimatedPicture):
        return {}, part.draw()._repr_html_()
    files = render(part)
    (image,) = in_one_palette([np.asarray(Image.open(io.BytesIO(files[f"{part.name}.png"])))])
    return files, as_base64_png(image)


def _packed_numbers(files: dict[str, bytes], room: float) -> dict[str, str]:
    """The CSV files that fit, smallest first, by their figures' names."""
    packed = {}
    for name in sorted((name for name in files if name.endswith(".csv")), key=lambda name: len(files[name])):
        text = base64.b64encode(gzip.compress(files[name], 6, mtime=0)).decode()
        if (room := room - len(text)) < 0:
            break
        packed[name.removesuffix(".csv")] = text
    return packed


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "anchor": lambda title: re.sub(r"\W+", "-", title.lower()).strip("-"),
        "by_kind": lambda parts: [(kind.__name__, list(run)) for kind, run in groupby(parts, type)],
        "cell": lambda cell: cell if isinstance(cell, Cell) else Cell(cell),
        "prose": lambda text: Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text)))),
    }
    return environment.from_string((resources.files("evosim.report") / "page.html").read_text("utf-8"))
