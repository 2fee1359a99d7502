"""Writing a report and its figures."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evosim.api.run import warn
from evosim.config.errors import ConfigError
from evosim.experiment.atomic import remove_unfinished
from evosim.experiment.comparison import Source
from evosim.experiment.layout import REPORT, figures_of
from evosim.experiment.ownership import NotOurs, OwnFiles
from evosim.experiment.unregistered import adopt_report, own_files
from evosim.report.study import Study


def write_page(study: Study, out: str | os.PathLike[str] | None) -> Path:
    # Here, so that loading results doesn't wait for matplotlib.
    from evosim.report.build import build_report

    results = study.sources
    page = _page_path(results, out)
    homes = [one.folder for one in results if page.resolve().is_relative_to(one.folder.resolve())]
    own = own_files(homes[0] if homes else results[0].folder)
    adopt_report(own, page)
    report = build_report(study, figures_of(page).name)
    try:
        own.write(page, report.html.encode(errors="replace"))
    except NotOurs as error:
        raise ConfigError(f"{error}. Move it, or choose another page with `evosim report --out`") from None
    _replace_figures(own, figures_of(page), report.figures)
    return page


def _page_path(results: Sequence[Source], out: Any) -> Path:
    if out is not None:
        path = Path(out).expanduser()
        return path / REPORT if path.is_dir() else path
    if len(results) == 1:
        return results[0].folder / REPORT
    folders = [one.folder.resolve() for one in results]
    return folders[0].with_name("-vs-".join(folder.name for folder in folders)[:50] + ".html")


def _replace_figures(own: OwnFiles, folder: Path, figures: Mapping[str, bytes]) -> None:
    """Write these and remove an earlier report's others."""
    remove_unfinished(folder)
    for path in folder.glob("*"):
        if path.suffix in (".png", ".svg", ".csv") and path.name not in figures:
            own.remove(path)
    for name, content in figures.items():
        try:
            own.write(folder / name, content)
        except NotOurs as error:
            warn([str(error)])
