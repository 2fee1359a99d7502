"""A study as one HTML page and its figures, in memory."""

import base64
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from importlib import resources
from itertools import groupby, takewhile
from typing import Any

import jinja2
import numpy as np
import pandas as pd
import pyarrow as pa
import yaml
from markupsafe import Markup, escape
from matplotlib.artist import setp
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, PngImagePlugin

from evosim.config.errors import ConfigError
from evosim.config.wording import counted
from evosim.experiment.export import csv_chunks
from evosim.experiment.manifest import CHOSEN
from evosim.model_base import LABELS
from evosim.models import find_model
from evosim.report.answers import answer_section
from evosim.report.estimates import differences_table, means_table
from evosim.report.maps import as_base64_png, in_one_palette
from evosim.report.methods import methods_section, scenarios_table
from evosim.report.parts import (
    AnimatedPicture,
    Cell,
    Finding,
    Listing,
    Paragraph,
    Part,
    Picture,
    Section,
    Table,
)
from evosim.report.study import Study
from evosim.report.style import DPI, as_bytes, off_screen
from evosim.report.sweeps import sensitivity_findings, sweep_section
from evosim.report.trends import trend_findings
from evosim.report.words import Measure, as_measure
from evosim.version import __version__

#: The figures' numbers fill the page up to this size, which mail still carries.
_PAGE_BYTES = 4.6e6
_MOST_MEASURES = 6
_LABELLED_SIDES = ("labelleft", "labelright", "labelbottom", "labeltop")


def sections_of(study: Study) -> list[Section]:
    answer = study.sources[0].manifest.answer if len(study.sources) == 1 else None
    lead = [answer_section(study, answer)] if answer else []
    if study.design == CHOSEN:
        if not lead:
            raise ConfigError("a `find` or `fit` has a report only by itself, and once it has finished")
        return [*lead, methods_section(study), _provenance(study)]
    own: Iterable[Section] = [Section("Findings", [Paragraph("No run has finished yet.")])]
    if len(study.summary):
        model = find_model(study.model)
        own = (model and model.sections(study)) or _general_sections(study)
    first, *rest = [section for section in own if section.parts]
    if len(study.summary) and study.measures:
        rest.insert(0, _own_measures(study))
    # After the sentences, and before the first table that names the scenarios.
    said = len(list(takewhile(lambda part: isinstance(part, Finding | Paragraph), first.parts)))
    scenarios = filter(None, [scenarios_table(study)])
    opening = [*_folder_warnings(study), *first.parts[:said], *scenarios, *first.parts[said:]]
    return [*lead, Section(first.title, opening), *rest, methods_section(study), _provenance(study)]


def _general_sections(study: Study) -> Iterator[Section]:
    """For a model that has none of its own, or isn't installed."""
    labels = {*LABELS, *study.axes, *study.measures}
    model = find_model(study.model)
    numbers = [name for name in study.summary.select_dtypes(["number", "bool"]) if name not in labels]
    columns = [name for name in (model and model.headline) or numbers if name in numbers]
    measures = [as_measure(column) for column in columns[:_MOST_MEASURES]]
    if not measures:
        yield Section("Findings", [Paragraph("This model's summary holds no numbers.")])
        return
    tables = [differences_table(study, measures), means_table(study, measures)]
    warnings = [Finding(text, warning=True) for text in (model.warnings(study) if model else ())]
    yield Section("Findings", [*trend_findings(study, measures[:2]), *warnings, *filter(None, tables)])
    yield sweep_section(study, measures)


def _own_measures(study: Study) -> Section:
    """The user's own, for any model. Their names are shown as they were written."""
    parts: list[Part] = []
    for first in range(0, len(study.measures), _MOST_MEASURES):
        measures = [Measure(name, name) for name in study.measures[first : first + _MOST_MEASURES]]
        parts += [*sensitivity_findings(study, measures), *trend_findings(study, measures[:2])]
        parts += filter(None, [differences_table(study, measures), means_table(study, measures)])
        parts += [
            replace(part, name=f"own-{first + 1}-{part.name}") if isinstance(part, Picture) else part
            for part in sweep_section(study, measures).parts
        ]
    return Section("Your own measures", parts)


def _subtitle(study: Study) -> str:
    facts = [f"Model: {study.model}", counted(len(study.summary), "run")]
    facts += [counted(len(study.scenarios), "scenario")] if len(study.scenarios) > 1 else []
    if study.design == CHOSEN:
        return " · ".join(facts)
    facts += [f"{counted(study.points, 'sweep point')} ({study.design})"] if study.axes else []
    return " · ".join([*facts, counted(study.replicates, "replicate")])


def _folder_warnings(study: Study) -> list[Finding]:
    texts = [f"{one.folder} is unfinished. {one.gaps}" for one in study.folders if one.gaps]
    if not study.paired:
        texts += ["The folders have different seeds. Comparisons across seeds are unpaired, and less sharp."]
    if len({one.manifest.model_version for one in study.folders}) > 1:
        texts += ["The folders come from different versions of the model, which may explain a difference."]
    if study.replicates == 1:
        texts += [
            "One replicate gives no intervals, so any difference here may be chance. Raise --replicates."
        ]
    return [Finding(text, warning=True) for text in texts]


def _provenance(study: Study) -> Section:
    parts: list[Part] = []
    as_yaml: Any = partial(
        yaml.safe_dump, sort_keys=False, allow_unicode=True, default_flow_style=None, width=90
    )
    for source in study.sources:
        manifest, of = source.manifest, f" of {source.folder}" if len(study.sources) > 1 else ""
        versions = {f"{manifest.model} model": manifest.model_version, **manifest.versions}
        parts += [
            Listing(f"The command that repeats the runs{of}", source.command),
            Listing(f"Config{of}", as_yaml(manifest.config)),
            Listing(f"Every setting{of}, defaults included", as_yaml(manifest.settings), folded=True),
            Table(f"Versions{of}", list(versions), [list(map(str, versions.values()))], "", len(versions)),
        ]
    return Section("How to repeat this", parts)


def build_report(
    study: Study, folder: str, call_each: Callable[..., list[Any]]
) -> tuple[str, dict[str, bytes]]:
    """The page, and the figures' files for the `folder` beside it. `call_each` is from `sharing_calls`."""
    with off_screen():
        sections = sections_of(study)
        parts = [part for s in sections for part in s.parts if isinstance(part, Picture | AnimatedPicture)]
        drawn = call_each([partial(_draw, part) for part in parts])
    files = {name: content for own, _ in drawn for name, content in own.items()}
    shown = {part.name: text for part, (_, text) in zip(parts, drawn, strict=True)}
    page = _template().render(
        title=study.name,
        subtitle=_subtitle(study),
        sections=sections,
        version=__version__,
        shown=shown,
        numbers=_packed_numbers(files, _PAGE_BYTES - sum(map(len, shown.values()))),
        files=files,
        folder=folder,
    )
    return page, files


@off_screen()
def _draw(part: Picture | AnimatedPicture) -> tuple[dict[str, bytes], str]:
    """Its files, and what the page holds of it."""
    if isinstance(part, AnimatedPicture):
        return {}, part.draw()._repr_html_()
    files, image = render(part)
    return files, as_base64_png(*in_one_palette([np.asarray(image)]))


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


def render(part: Picture) -> tuple[dict[str, bytes], Image.Image]:
    """Its files by name, and its pixels. A plug-in's picture that gives no numbers has no CSV."""
    drawn: Any = part.draw()
    figure = drawn.figure
    figure.set_dpi(DPI)
    canvas = FigureCanvasAgg(figure)
    lay_out(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    files = {
        f"{part.name}.png": _png(image),
        f"{part.name}.svg": as_bytes(figure, "svg", DPI, metadata={"Creator": "evosim", "Date": None}),
    }
    numbers = part.numbers() if part.numbers else getattr(drawn, "evosim_frame", None)
    return files if numbers is None else files | {f"{part.name}.csv": _csv(numbers)}, image


def _csv(numbers: pd.DataFrame | pa.Table) -> bytes:
    if isinstance(numbers, pd.DataFrame):
        # A named index, as from `groupby`, holds labels that the numbers need.
        numbers = numbers.reset_index(drop=not any(numbers.index.names))
        numbers = pa.Table.from_pandas(numbers, preserve_index=False)
    return b"".join(csv_chunks([numbers]))


def lay_out(figure: Any) -> None:
    """Once for both files, and without measuring what can't need room."""
    bare: Any = []
    for panel in (panel for panel in figure.axes if panel.get_adjustable() == "box"):
        panel.spines[:].set_in_layout(False)
        for axis in (panel.xaxis, panel.yaxis):
            if axis.get_visible() and not axis.label.get_text():
                axis.set_label_coords(0.5, 0.5)
                sides = [shown for name, shown in axis.get_tick_params().items() if name in _LABELLED_SIDES]
                bare += [] if any(sides) else [axis]
    setp(bare, visible=False)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    setp(bare, visible=True)


def _png(image: Image.Image) -> bytes:
    """Without transparency and by run lengths, it packs faster than `savefig`'s, and about as small."""
    stream, notes = io.BytesIO(), PngImagePlugin.PngInfo()
    notes.add_text("Software", "evosim")
    image.save(stream, "png", dpi=(DPI, DPI), pnginfo=notes, compress_type=zlib.Z_RLE)
    return stream.getvalue()
