"""Writing a report and its figures."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from evosim.api.run import warn
from evosim.config.errors import ConfigError
from evosim.experiment.atomic import remove_unfinished
from evosim.experiment.job import worker_count
from evosim.experiment.ownership import REPORT, NotOurs, OwnFiles, figures_of
from evosim.machine import runs_at_once
from evosim.models import find_model
from evosim.processes import sharing_calls
from evosim.report.study import Study

#: A figure may read this much of a table at a time.
_BYTES_TO_DRAW = 700e6
#: More would spend longer starting than drawing.
_MOST_WORKERS = 8


def write_page(study: Study, out: str | os.PathLike[str] | None, workers: int | None = None) -> Path:
    results = study.sources
    page = _page_path(results, out)
    around = (one.folder for one in results if page.resolve().is_relative_to(one.folder.resolve()))
    own = OwnFiles(next(around, None))
    workers = runs_at_once(_BYTES_TO_DRAW, min(worker_count(workers), _MOST_WORKERS))
    with sharing_calls(workers, partial(_load_libraries, study.model)) as call_each:
        # Here, so that loading results doesn't wait for matplotlib.
        from evosim.report.build import build_report

        html, figures = build_report(study, figures_of(page).name, call_each)
    try:
        own.write(page, html.encode(errors="replace"))
    except NotOurs as error:
        raise ConfigError(f"{error}. Move it, or choose another page with `evosim report --out`") from None
    _replace_figures(own, figures_of(page), figures)
    return page


def _load_libraries(model: str) -> None:
    import_module("evosim.report.build")
    find_model(model)


def _page_path(results: Sequence[Any], out: Any) -> Path:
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
