"""Claiming a results folder for a job, and keeping its own files in order."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evosim.config.errors import ConfigError
from evosim.experiment import batches
from evosim.experiment.atomic import write_text
from evosim.experiment.layout import CONFIG, FAILURES, REPORT, SUMMARY
from evosim.experiment.locks import PRIVATE_FOLDER, FolderLocks, Shard
from evosim.experiment.manifest import MANIFEST, DamagedManifest, Manifest, differing_keys, make_manifest
from evosim.experiment.ownership import NotOurs, OwnFiles
from evosim.experiment.plan import Plan
from evosim.experiment.unregistered import own_files

_OWN_FILES = (SUMMARY, FAILURES, CONFIG, REPORT, MANIFEST)


def claim_folder(
    folder: Path, plan: Plan, shard: Shard, overwrite: bool, warn: Callable[[str], None]
) -> FolderLocks:
    """Lock the shard's runs and write the manifest, or refuse the folder and change nothing in it."""
    if folder.exists() and not folder.is_dir():
        raise ConfigError(f"{folder} is a file, not a folder for results")
    _check_folder(folder, plan, overwrite)
    try:
        locks = FolderLocks(folder, shard)
    except (NotADirectoryError, FileNotFoundError, FileExistsError, PermissionError) as error:
        raise ConfigError(f"{folder} can't be a results folder: {error.strerror}") from None
    with locks.gate:
        locks.claim()
        try:
            # Again, because another job may have come first.
            _check_folder(folder, plan, overwrite)
            own = own_files(folder)
            if overwrite:
                _remove_own_files(folder, own)
            if not locks.others():
                for path in list(batches.leftovers(folder)):
                    path.unlink(missing_ok=True)
            _write_manifest(folder, plan, own, warn)
        except BaseException:
            locks.own.release()
            raise
    return locks


def runs_to_do(folder: Path, plan: Plan, shard: Shard, say: Callable[[str], None]) -> NDArray[np.int64]:
    """The shard's missing and failed runs. A damaged batch is removed, so its runs count as missing."""
    wanted = np.zeros(plan.runs, dtype=bool)
    wanted[shard.index - 1 :: shard.count] = True
    for record in batches.records(folder):
        batch = batches.read_batch(record)
        runs = batch.summary["run"].to_numpy() if batch else np.zeros(0, np.int64)
        runs = runs[runs < plan.runs]
        if batch is None or (wanted[runs].any() and not batch.is_whole(thorough=True)):
            say(f"The batch {record.stem} is damaged, so its runs will be done again.")
            batches.remove_batch(record)
        elif batch.digest != plan.digest:
            raise ConfigError(f"{record} belongs to another experiment; move it out of the folder")
        else:
            wanted[runs] = False
    return np.flatnonzero(wanted)


def _check_folder(folder: Path, plan: Plan, overwrite: bool) -> None:
    records = batches.records(folder)
    manifest = None
    if (folder / MANIFEST).exists():
        with contextlib.suppress(DamagedManifest):
            manifest = Manifest.read(folder)
    if manifest is None and not records and not (folder / PRIVATE_FOLDER).exists():
        if taken := [name for name in _OWN_FILES if (folder / name).exists()]:
            raise ConfigError(f"{folder} holds a {taken[0]} that evosim didn't write; choose another folder")
        return
    # Every batch names its experiment too, so a lost manifest loses nothing.
    first = None if manifest else next(filter(None, map(batches.read_batch, records)), None)
    stored = manifest or first
    if overwrite or stored is None or stored.digest == plan.digest:
        return
    why = "a different config"
    if manifest and (manifest.model, manifest.model_version) != (plan.model.name, plan.model.version):
        why = f"{manifest.model} version {manifest.model_version}"
        why += f", and this is {plan.model.name} version {plan.model.version}"
    elif manifest and (keys := differing_keys([manifest, make_manifest(plan)[0]])):
        why += f" ({', '.join(keys)})"
    raise ConfigError(
        f"{folder} holds results of {why}. Choose another folder, or replace them with --overwrite"
    )


def _write_manifest(folder: Path, plan: Plan, own: OwnFiles, warn: Callable[[str], None]) -> None:
    manifest, copies = make_manifest(plan)
    with contextlib.suppress(ConfigError):
        earlier = Manifest.read(folder)
        # The versions are those that began the folder.
        manifest.versions = earlier.versions
        if earlier.replicates > manifest.replicates:
            held = max(manifest.replicates, _whole_replicates(folder, plan.cells))
            manifest.replicates = manifest.config["replicates"] = held
    for name, content in {
        CONFIG: manifest.config_text.encode(),
        **{n: f.content for n, f in copies.items()},
    }.items():
        try:
            own.write(folder / name, content)
        except NotOurs as error:
            warn(str(error))
    write_text(folder / MANIFEST, json.dumps(manifest.model_dump(), indent=1, ensure_ascii=False) + "\n")


def _whole_replicates(folder: Path, cells: int) -> int:
    """How many replicates from the first on have all their runs."""
    stored = filter(None, map(batches.read_batch, batches.records(folder)))
    held = [batch.summary["run"].to_numpy() for batch in stored if batch.is_whole(thorough=True)]
    runs = np.unique(np.concatenate([np.zeros(0, np.int64), *held]))
    return int((runs == np.arange(len(runs))).sum()) // cells


def _remove_own_files(folder: Path, own: OwnFiles) -> None:
    for record in batches.records(folder):
        batches.remove_batch(record)
    for path in (listed := own.inside()):
        own.remove(path)
    for path in (*batches.leftovers(folder), folder / MANIFEST):
        path.unlink(missing_ok=True)
    root = folder.resolve()
    folders = {*root.glob("tables/*"), root / "tables", root / "runs"}
    folders |= {parent for path in listed for parent in path.parents if root in parent.parents}
    for path in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            path.rmdir()
