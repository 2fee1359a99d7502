"""Claiming a results folder for a job, and keeping its own files in order."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from evosim.config.errors import ConfigError, DamagedFile
from evosim.config.files import InputFile
from evosim.experiment import batches
from evosim.experiment.manifest import MANIFEST, Manifest, changed_defaults, differing_keys, make_manifest
from evosim.experiment.numbering import Numbering, Shard, Stage
from evosim.experiment.ownership import CONFIG, FAILURES, PRIVATE_FOLDER, REPORT, SUMMARY, NotOurs, OwnFiles
from evosim.experiment.plan import Plan

_OWN_FILES = (SUMMARY, FAILURES, CONFIG, REPORT, MANIFEST)


class FolderLocks:
    """A lock for each shard at work, and a gate that is held while jobs look at one another.

    The system releases a killed job's lock by itself.
    """

    def __init__(self, folder: Path, shard: Shard) -> None:
        self.private = folder / PRIVATE_FOLDER
        self.private.mkdir(parents=True, exist_ok=True)
        self.shard = shard
        self.gate = FileLock(self.private / "gate.lock")
        self.own = FileLock(self.private / f"shard-{shard.index}-{shard.count}.lock")

    def claim(self) -> None:
        """Take this shard's lock. Hold the gate."""
        if any(self.shard.overlaps(other) for other in self.others()):
            raise ConfigError(
                f"another evosim job is doing these runs in {self.private.parent}; let it finish"
            )
        self.own.acquire()

    def others(self) -> list[Shard]:
        """The other shards that are alive. Hold the gate."""
        alive = []
        for path in self.private.glob("shard-*.lock"):
            # A copy, such as a syncing program leaves, is no one's lock.
            if not (name := re.fullmatch(r"shard-([0-9]+)-([0-9]+)", path.stem)):
                continue
            shard = Shard(int(name[1]), int(name[2]))
            if shard != self.shard or not self.own.is_locked:
                try:
                    with FileLock(path, blocking=False):
                        pass
                except Timeout:
                    alive.append(shard)
        return alive


def claim_folder(
    folder: Path,
    plan: Plan,
    shard: Shard,
    warn: Callable[[str], None],
    *,
    overwrite: bool,
    grow: bool,
    check: Callable[[Numbering, list[batches.Batch]], None] | None = None,
) -> tuple[FolderLocks, Manifest]:
    """Lock the shard's runs and write the manifest, or refuse the folder and change nothing in it.

    `check` sees the stored batches, and may refuse the folder too.
    """
    if folder.exists() and not folder.is_dir():
        raise ConfigError(f"{folder} is a file, not a folder for results")
    _check_folder(folder, plan, overwrite, grow)
    try:
        locks = FolderLocks(folder, shard)
    except (NotADirectoryError, FileNotFoundError, FileExistsError, PermissionError) as error:
        raise ConfigError(f"{folder} can't be a results folder: {error.strerror}") from None
    with locks.gate:
        locks.claim()
        try:
            # Again, because another job may have come first.
            _check_folder(folder, plan, overwrite, grow)
            own = OwnFiles(folder)
            if overwrite:
                _remove_own_files(folder, own)
            manifest, copies = _next_manifest(folder, plan)
            if check:
                check(manifest.numbering, [one for one in _batches(folder) if one.digest in manifest.digests])
            if not locks.others():
                for path in list(batches.leftovers(folder)):
                    path.unlink(missing_ok=True)
            files = {CONFIG: manifest.config_text.encode()} | {name: f.content for name, f in copies.items()}
            for name, content in files.items():
                try:
                    own.write(folder / name, content)
                except NotOurs as error:
                    warn(str(error))
            manifest.write(folder)
            return locks, manifest
        except BaseException:
            locks.own.release()
            raise


def runs_to_do(
    folder: Path,
    plan: Plan,
    digests: Collection[str],
    shard: Shard,
    say: Callable[[str], None],
    settled: int = 0,
) -> NDArray[np.int64]:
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
        elif batch.digest not in digests:
            raise ConfigError(f"{record} belongs to another experiment; move it out of the folder")
        else:
            wanted[runs] = False
            wanted[[failure["run"] for failure in batch.failures if failure["run"] < settled]] = False
    return np.flatnonzero(wanted)


def _check_folder(folder: Path, plan: Plan, overwrite: bool, grow: bool) -> None:
    records = batches.records(folder)
    manifest = None
    if (folder / MANIFEST).exists():
        with contextlib.suppress(DamagedFile):
            manifest = Manifest.read(folder)
    if manifest is None and not records and not (folder / PRIVATE_FOLDER).exists():
        if taken := [name for name in _OWN_FILES if (folder / name).exists()]:
            raise ConfigError(f"{folder} holds a {taken[0]} that evosim didn't write; choose another folder")
        return
    # Every batch names its experiment too, so a lost manifest loses nothing.
    if overwrite or (stored := manifest or _latest_batch(folder)) is None:
        return
    grown = manifest is not None and _has_grown(plan, manifest)
    if stored.digest == plan.digest or (grown and grow):
        if manifest and (keys := changed_defaults(manifest, plan)):
            raise ConfigError(
                f"{folder} was made with other defaults for {', '.join(keys)}. Choose another folder, or "
                "replace its results with --overwrite"
            )
        stages = [_next_stage(folder, manifest)] if manifest and grown else stored.stages
        if stages and plan.definition.replicates < (fewest := stages[-1].replicates):
            raise ConfigError(f"{folder} grows from {fewest} replicates, so it needs at least as many")
        return
    if grown:
        raise ConfigError(
            f"{folder} holds results of a different config, with only the first of these scenarios. Add the "
            "others with --grow, or choose another folder"
        )
    why = "a different config"
    if manifest and (manifest.model, manifest.model_version) != (plan.model.name, plan.model.version):
        why = f"{manifest.model} version {manifest.model_version}"
        why += f", and this is {plan.model.name} version {plan.model.version}"
    elif manifest and (keys := differing_keys([manifest, make_manifest(plan)[0]])):
        why += f" ({', '.join(keys)})"
    raise ConfigError(
        f"{folder} holds results of {why}. Choose another folder, or replace them with --overwrite"
    )


def _has_grown(plan: Plan, manifest: Manifest) -> bool:
    """Whether the plan is the stored one with more scenarios at its end."""
    stored = len(manifest.scenarios)
    return (
        plan.chosen is None
        and stored < len(plan.scenarios)
        and plan.digest_of_first(stored) == manifest.digest
    )


def _next_stage(folder: Path, manifest: Manifest) -> Stage:
    cases = manifest.numbering.cases
    # Later replicates than the manifest's may be stored, and keep their numbers too.
    replicates = max(manifest.replicates, int(_stored_runs(folder).max(initial=0)) // cases + 1)
    return Stage(digest=manifest.digest, cases=cases, replicates=replicates)


def _next_manifest(folder: Path, plan: Plan) -> tuple[Manifest, dict[str, InputFile]]:
    """As `make_manifest`, with what the folder has been through."""
    manifest, copies = make_manifest(plan)
    try:
        earlier = Manifest.read(folder)
    except ConfigError:
        manifest.stages = batch.stages if (batch := _latest_batch(folder)) else []
    else:
        # The versions are those that began the folder.
        manifest.versions, manifest.stages = earlier.versions, earlier.stages
        if earlier.digest != manifest.digest:
            manifest.stages = [*earlier.stages, _next_stage(folder, earlier)]
        else:
            # A folder keeps the columns that it began with.
            manifest.tables |= earlier.tables
        manifest.points = max(manifest.points, earlier.points)
        if earlier.replicates > manifest.replicates:
            held = max(manifest.replicates, _whole_replicates(folder, plan.cases))
            manifest.replicates = manifest.config["replicates"] = held
    return manifest, copies


def _whole_replicates(folder: Path, cases: int) -> int:
    """How many replicates from the first on have all their runs."""
    runs = _stored_runs(folder)
    return int((runs == np.arange(len(runs))).sum()) // cases


def _batches(folder: Path) -> Iterator[batches.Batch]:
    return filter(None, map(batches.read_batch, batches.records(folder)))


def _latest_batch(folder: Path) -> batches.Batch | None:
    return max(_batches(folder), key=lambda batch: len(batch.stages), default=None)


def _stored_runs(folder: Path) -> NDArray[np.int64]:
    held = [batch.summary["run"].to_numpy() for batch in _batches(folder) if batch.is_whole(thorough=True)]
    return np.unique(np.concatenate([np.zeros(0, np.int64), *held]))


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
