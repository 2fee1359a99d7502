"""Claiming a results folder for a job, and keeping its own files in order."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import NDArray

from evosim.config.errors import ConfigError
from evosim.experiment import batches
from evosim.experiment.atomic import write_text
from evosim.experiment.locks import PRIVATE_FOLDER, FolderLocks, Shard
from evosim.experiment.manifest import MANIFEST, DamagedManifest, Manifest, make_manifest
from evosim.experiment.plan import Plan

SUMMARY, FAILURES, CONFIG, REPORT = "summary.csv", "failures.csv", "resolved-config.yaml", "report.html"
_OWN_FILES = (SUMMARY, FAILURES, CONFIG, REPORT, MANIFEST)
_WRITTEN = f"{PRIVATE_FOLDER}/written.json"


def claim_folder(folder: Path, plan: Plan, shard: Shard, overwrite: bool) -> FolderLocks:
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
            if overwrite:
                _remove_own_files(folder)
            if not locks.others():
                for path in list(batches.leftovers(folder)):
                    path.unlink(missing_ok=True)
            _write_manifest(folder, plan)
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


def note_written(folder: Path, paths: Iterable[Path]) -> None:
    """Remember figures and exports inside the folder as evosim's, for `--overwrite` to remove."""
    root = folder.resolve()
    inside = {
        path.resolve().relative_to(root).as_posix() for path in paths if path.resolve().is_relative_to(root)
    }
    if inside:
        write_text(folder / _WRITTEN, json.dumps(sorted(inside | _written(folder))))


def _written(folder: Path) -> set[str]:
    try:
        return set(json.loads((folder / _WRITTEN).read_bytes()))
    except (OSError, ValueError):
        return set()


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


def flat_config(manifest: Manifest) -> dict[str, object]:
    """What tells one experiment from another, by dotted key."""

    def flatten(value: object, prefix: str) -> dict[str, object]:
        if not isinstance(value, dict) or not value:
            return {prefix[:-1]: value}
        return {k: v for key, held in value.items() for k, v in flatten(held, f"{prefix}{key}.").items()}

    config = {key: value for key, value in manifest.config.items() if key not in ("name", "replicates")}
    sweep = config.pop("sweep", {})
    axes = {f"axis {key}": values for key, values in sweep.get("vary", {}).items()}
    design = {"design": manifest.design, "samples": manifest.samples, "model version": manifest.model_version}
    return flatten(config, "") | axes | design


def differing_keys(manifests: list[Manifest]) -> list[str]:
    configs = [flat_config(manifest) for manifest in manifests]
    keys = dict.fromkeys(key for config in configs for key in config)
    return [key for key in keys if any(config.get(key) != configs[0].get(key) for config in configs)]


def _write_manifest(folder: Path, plan: Plan) -> None:
    manifest, copies = make_manifest(plan)
    with contextlib.suppress(ConfigError):
        earlier = Manifest.read(folder)
        # The versions are those that began the folder.
        manifest.versions = earlier.versions
        if earlier.replicates > manifest.replicates:
            held = max(manifest.replicates, _whole_replicates(folder, plan.cells))
            manifest.replicates = manifest.config["replicates"] = held
    for path, file in copies.items():
        write_text(folder / path, file.text)
    note_written(folder, [folder / path for path in copies])
    write_text(folder / CONFIG, yaml.safe_dump(manifest.config, sort_keys=False, allow_unicode=True))
    write_text(folder / MANIFEST, json.dumps(manifest.model_dump(), indent=1, ensure_ascii=False) + "\n")


def _whole_replicates(folder: Path, cells: int) -> int:
    """How many replicates from the first on have all their runs."""
    stored = filter(None, map(batches.read_batch, batches.records(folder)))
    held = [batch.summary["run"].to_numpy() for batch in stored if batch.is_whole(thorough=True)]
    runs = np.unique(np.concatenate([np.zeros(0, np.int64), *held]))
    return int((runs == np.arange(len(runs))).sum()) // cells


def _remove_own_files(folder: Path) -> None:
    for record in batches.records(folder):
        batches.remove_batch(record)
    root = folder.resolve()
    listed = [folder / name for name in _written(folder) if (folder / name).resolve().is_relative_to(root)]
    for path in (*listed, *batches.leftovers(folder), *(folder / name for name in (_WRITTEN, *_OWN_FILES))):
        path.unlink(missing_ok=True)
    folders = {*folder.glob("tables/*"), folder / "tables", folder / "runs"}
    folders |= {parent for path in listed for parent in path.parents if folder in parent.parents}
    for path in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            path.rmdir()
