"""Claiming a results folder for a job, and keeping its own files in order."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from evosim.config.errors import ConfigError, DamagedFile
from evosim.config.files import InputFile
from evosim.experiment import batches
from evosim.experiment.export import write_overview
from evosim.experiment.manifest import MANIFEST, Manifest, changed_defaults, differing_keys, make_manifest
from evosim.experiment.numbering import Shard, Stage
from evosim.experiment.ownership import CONFIG, FAILURES, PRIVATE_FOLDER, REPORT, SUMMARY, NotOurs, OwnFiles
from evosim.experiment.plan import Plan
from evosim.experiment.reader import StoredRuns

_OWN_FILES = (SUMMARY, FAILURES, CONFIG, REPORT, MANIFEST)
_WAYS_OUT = "Choose another folder, or replace its results with --overwrite"


class FolderLocks:
    """A lock for each shard at work, and a gate that is held while jobs look at one another.

    The system releases a killed job's lock by itself.
    """

    def __init__(self, folder: Path, shard: Shard) -> None:
        self.private = folder / PRIVATE_FOLDER
        try:
            self.private.mkdir(parents=True, exist_ok=True)
        except (NotADirectoryError, FileNotFoundError, FileExistsError, PermissionError) as error:
            raise ConfigError(f"{folder} can't be a results folder: {error.strerror}") from None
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


@dataclass
class Store:
    """A folder as one job sees it, which does its `shard` of the `plan`."""

    folder: Path
    plan: Plan
    shard: Shard
    say: Callable[[str], None]
    warn: Callable[[str], None]

    def claim(self, overwrite: bool, grow: bool, check: Callable[[], None]) -> None:
        """Lock the shard's runs and write the manifest, or refuse the folder and change nothing in it.

        `check` is called once `manifest` is known, and may refuse the folder too.
        """
        self._past(overwrite, grow)
        self.locks = FolderLocks(self.folder, self.shard)
        with self.locks.gate, contextlib.ExitStack() as on_failure:
            self.locks.claim()
            on_failure.callback(self.locks.own.release)
            # Again, because another job may have come first.
            past, own = self._past(overwrite, grow), OwnFiles(self.folder)
            if overwrite:
                _remove_own_files(self.folder, own)
            copies = self._continue(*past)
            check()
            if not self.locks.others():
                for path in list(batches.leftovers(self.folder)):
                    path.unlink(missing_ok=True)
            files = {name: file.content for name, file in copies.items()}
            for name, content in ({CONFIG: self.manifest.config_text.encode()} | files).items():
                try:
                    own.write(self.folder / name, content)
                except NotOurs as error:
                    self.warn(str(error))
            self.manifest.write(self.folder)
            on_failure.pop_all()

    def runs_to_do(self, settled: int) -> NDArray[np.int64]:
        """The shard's missing and failed runs. A damaged batch is removed, so its runs count as missing."""
        wanted = np.zeros(self.plan.runs, dtype=bool)
        wanted[self.shard.index - 1 :: self.shard.count] = True
        for record in batches.records(self.folder):
            batch = batches.read_batch(record)
            runs = batch.summary["run"].to_numpy() if batch else np.zeros(0, np.int64)
            runs = runs[runs < self.plan.runs]
            if batch is None or (wanted[runs].any() and not batch.is_whole(thorough=True)):
                self.say(f"The batch {record.stem} is damaged, so its runs will be done again.")
                batches.remove_batch(record)
            elif batch.digest not in self.manifest.digests:
                raise ConfigError(f"{record} belongs to another experiment; move it out of the folder")
            else:
                wanted[runs] = False
                wanted[[failure["run"] for failure in batch.failures if failure["run"] < settled]] = False
        return np.flatnonzero(wanted)

    def finish(self) -> tuple[StoredRuns, bool]:
        """Jobs leave one at a time, so exactly one of those at work finds itself alone."""
        with self.locks.gate:
            self.locks.own.release()
            if not self.locks.others():
                stored = StoredRuns(self.folder)
                if stored.missing == 0:
                    write_overview(stored, self.warn)
                return stored, stored.missing == 0
        return StoredRuns(self.folder), False

    def read_batches(self) -> Iterator[batches.Batch]:
        return filter(None, map(batches.read_batch, batches.records(self.folder)))

    def _past(self, overwrite: bool, grow: bool) -> tuple[Manifest | None, list[Stage]]:
        """The folder's manifest, and the stages that the plan follows. Raises if it can't go on there."""
        folder, plan, manifest = self.folder, self.plan, None
        if folder.exists() and not folder.is_dir():
            raise ConfigError(f"{folder} is a file, not a folder for results")
        if (folder / MANIFEST).exists():
            with contextlib.suppress(DamagedFile):
                manifest = Manifest.read(folder)
        unused = manifest is None and not batches.records(folder) and not (folder / PRIVATE_FOLDER).exists()
        if unused and (taken := [name for name in _OWN_FILES if (folder / name).exists()]):
            raise ConfigError(f"{folder} holds a {taken[0]} that evosim didn't write; choose another folder")
        if overwrite:
            return None, []
        # Every batch names its experiment too, so a lost manifest loses nothing.
        stored = manifest or max(self.read_batches(), key=lambda batch: len(batch.stages), default=None)
        if stored is None:
            return None, []
        stages = stored.stages
        if stored.digest != plan.digest:
            if manifest is None or not _has_grown(plan, manifest):
                raise ConfigError(f"{folder} holds results of {_difference(manifest, plan)}. {_WAYS_OUT}")
            if not grow:
                raise ConfigError(
                    f"{folder} holds results of a different config, with only the first of these scenarios. "
                    "Add the others with --grow, or choose another folder"
                )
            cases = manifest.numbering.cases
            # Later replicates than the manifest's may be stored, and keep their numbers too.
            replicates = max(manifest.replicates, int(self._stored_runs().max(initial=0)) // cases + 1)
            stages = [*stages, Stage(digest=manifest.digest, cases=cases, replicates=replicates)]
        if manifest and (keys := changed_defaults(manifest, plan)):
            raise ConfigError(f"{folder} was made with other defaults for {', '.join(keys)}. {_WAYS_OUT}")
        if stages and plan.definition.replicates < (fewest := stages[-1].replicates):
            raise ConfigError(f"{folder} grows from {fewest} replicates, so it needs at least as many")
        return manifest, stages

    def _continue(self, earlier: Manifest | None, stages: list[Stage]) -> dict[str, InputFile]:
        """Set `manifest` to the plan's, with what the folder has been through. Gives the files to copy."""
        manifest, copies = make_manifest(self.plan)
        self.manifest, manifest.stages = manifest, stages
        if earlier:
            # A folder keeps the versions and the columns that it began with.
            manifest.versions, manifest.points = earlier.versions, max(manifest.points, earlier.points)
            if earlier.digest == manifest.digest:
                manifest.tables |= earlier.tables
            if earlier.replicates > manifest.replicates:
                runs = self._stored_runs()
                whole_replicates = int((runs == np.arange(len(runs))).sum()) // self.plan.cases
                manifest.replicates = max(manifest.replicates, whole_replicates)
                manifest.config["replicates"] = manifest.resolved["replicates"] = manifest.replicates
        return copies

    def _stored_runs(self) -> NDArray[np.int64]:
        held = [one.summary["run"].to_numpy() for one in self.read_batches() if one.is_whole(thorough=True)]
        return np.unique(np.concatenate([np.zeros(0, np.int64), *held]))


def _has_grown(plan: Plan, manifest: Manifest) -> bool:
    """Whether the plan is the stored one with more scenarios at its end."""
    if plan.chosen is not None or len(manifest.scenarios) >= len(plan.scenarios):
        return False
    first = dict(islice(plan.definition.scenarios.items(), len(manifest.scenarios)))
    return Plan(replace(plan.definition, scenarios=first), plan.functions).digest == manifest.digest


def _difference(manifest: Manifest | None, plan: Plan) -> str:
    name, version = plan.model.name, plan.model.version
    if manifest and (manifest.model, manifest.model_version) != (name, version):
        return f"{manifest.model} version {manifest.model_version}, and this is {name} version {version}"
    keys = differing_keys([manifest, make_manifest(plan)[0]]) if manifest else []
    return f"a different config ({', '.join(keys)})" if keys else "a different config"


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
