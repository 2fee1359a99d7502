"""Writing a report and its figures."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evosim.api.results import Baseline, Results, open_results
from evosim.api.run import warn
from evosim.config.errors import ConfigError
from evosim.experiment.atomic import replacing
from evosim.experiment.store import REPORT, note_written
from evosim.models import MODELS
from evosim.report.build import PAGE_MARK, build_report, figure_mark
from evosim.report.study import Study

Folder = Results | str | os.PathLike[str]

_MARK_WITHIN_BYTES = 2000


def write_report(
    folders: Folder | Sequence[Folder],
    baseline: Baseline = None,
    out: str | os.PathLike[str] | None = None,
) -> Path:
    """Write the report on one results folder, or on several compared as scenarios, and return its path.

    One folder's goes to its `report.html` and `figures/`. Any other page NAME.html has `NAME-figures/` beside
    it; that of several folders goes next to the first.
    """
    several = folders if isinstance(folders, Sequence) and not isinstance(folders, str) else [folders]
    results = [one if isinstance(one, Results) else open_results(one) for one in several]
    study = Study(results, results[0].as_baseline(baseline) if results else None)
    page = _page_path(results, out)
    if page.is_file() and page.stat().st_size and not _starts_with(page, PAGE_MARK):
        raise ConfigError(f"{page} is not a report that evosim wrote; move it, or choose another with --out")
    report = build_report(study, MODELS.get(study.model, ""))
    figures = page.with_name("figures" if page.name == REPORT else f"{page.stem}-figures")
    written = _replace_figures(figures, report.figures)
    write_bytes(page, report.html.encode(errors="replace"))
    for one in results:
        note_written(one.folder, [*written, page])
    return page


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


def _page_path(results: Sequence[Results], out: Any) -> Path:
    if out is not None:
        path = Path(out).expanduser()
        return path / REPORT if path.is_dir() else path
    if len(results) == 1:
        return results[0].folder / REPORT
    folders = [one.folder.resolve() for one in results]
    return folders[0].with_name("-vs-".join(folder.name for folder in folders)[:50] + ".html")


def _replace_figures(folder: Path, figures: Mapping[str, bytes]) -> list[Path]:
    """Write these and remove an earlier report's others. A user's own files are left as they are."""
    present = {path for kind in ("png", "svg") for path in folder.glob(f"*.{kind}")}
    own = {path for path in present if path.is_file() and _starts_with(path, figure_mark(path.stem).encode())}
    wanted = {folder / name: content for name, content in figures.items()}
    for path in own - wanted.keys():
        path.unlink(missing_ok=True)
    for path in sorted(wanted.keys() & present - own):
        warn([f"{path} is not a figure that evosim wrote, so it was left as it is"])
        del wanted[path]
    for path, content in wanted.items():
        write_bytes(path, content)
    return list(wanted)


def _starts_with(path: Path, mark: bytes) -> bool:
    with path.open("rb") as stream:
        return mark in stream.read(_MARK_WITHIN_BYTES)
