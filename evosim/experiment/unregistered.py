"""Telling evosim's files from a user's where there is no register: the first release kept none."""

from __future__ import annotations

import contextlib
import hashlib
import json
import shutil
import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path

from evosim.config.errors import ConfigError
from evosim.experiment.export import csv_chunks, failure_table, table_chunks
from evosim.experiment.layout import CONFIG, FAILURES, REPORT, SUMMARY, figures_of
from evosim.experiment.locks import PRIVATE_FOLDER
from evosim.experiment.ownership import OwnFiles
from evosim.experiment.reader import StoredRuns

_OLD_LIST = f"{PRIVATE_FOLDER}/written.json"
_OLD_PAGE = b'<meta name="generator" content="evosim'
_MARK_WITHIN_BYTES = 2000
_WRITING_SECONDS = 1


def own_files(folder: Path) -> OwnFiles:
    """Those of a results folder. Without a register, they are the ones that hold what evosim would write."""
    own = OwnFiles(folder)
    if own.local and not own.local.exists():
        with contextlib.suppress(ConfigError):
            for path, chunks in _expected(StoredRuns(folder)):
                if path.is_file():
                    own.enter(path, _checksum(chunks))
        adopt_report(own, folder / REPORT)
    return own


def adopt_report(own: OwnFiles, page: Path) -> None:
    """An old report bears marks, and its page was written right after its figures. What is newer was changed.

    Times prove less than a checksum, so a copy of the page is kept beside the register.
    """
    if own.local is None or own.knows(page) or not _starts_with(page, _OLD_PAGE):
        return
    written = page.stat().st_mtime
    figures = {
        figure: figure.stat().st_mtime
        for figure in figures_of(page).glob("*.[ps][nv]g")
        if _starts_with(figure, f"evosim report figure ({figure.stem})".encode())
    }
    ended = min(written, statistics.median(figures.values() or [written]) + _WRITING_SECONDS)
    for figure in (figure for figure, time in figures.items() if time <= ended):
        own.enter(figure)
    if written <= ended:
        with contextlib.suppress(OSError):
            own.local.parent.mkdir(exist_ok=True)
            shutil.copyfile(page, own.local.with_name(f"{_checksum([page.read_bytes()])[:8]}-{page.name}"))
            own.enter(page)


def _expected(stored: StoredRuns) -> Iterator[tuple[Path, Iterable[bytes]]]:
    folder, manifest = stored.folder, stored.manifest
    yield folder / CONFIG, [manifest.config_text.encode()]
    yield folder / SUMMARY, table_chunks(stored, "summary")
    yield folder / FAILURES, csv_chunks([failure_table(stored)])
    for name, digest in manifest.inputs.items():
        if (folder / name).is_file() and _checksum(content := [(folder / name).read_bytes()]) == digest:
            yield folder / name, content
    with contextlib.suppress(OSError, ValueError):
        for path in map(folder.joinpath, json.loads((folder / _OLD_LIST).read_bytes())):
            if path.suffix == ".csv" and path.stem in manifest.tables:
                yield path, table_chunks(stored, path.stem)


def _checksum(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


def _starts_with(path: Path, mark: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return mark in stream.read(_MARK_WITHIN_BYTES)
