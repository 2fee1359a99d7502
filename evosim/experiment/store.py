"""Claiming a results folder for a job, if it holds the same experiment, and keeping its files in order."""

from __future__ import annotations

import contextlib
import hashlib
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from evosim.config.errors import ConfigError, DamagedFile
from evosim.config.files import InputFile
from evosim.config.fingerprints import Fingerprint
from evosim.config.schema import to_plain
from evosim.config.wording import counted
from evosim.experiment import batches
from evosim.experiment.atomic import write_text
from evosim.experiment.export import write_overview
from evosim.experiment.manifest import MANIFEST, Manifest, changed_defaults, differing_keys, make_manifest
from evosim.experiment.numbering import Shard, Stage
from evosim.experiment.ownership import CONFIG, FAILURES, PRIVATE_FOLDER, REPORT, SUMMARY, NotOurs, OwnFiles
from evosim.experiment.plan import Plan
from evosim.experiment.reader import StoredRuns
from evosim.experiment.tasks import TaskResult, join

_OWN_FILES = (SUMMARY, FAILURES, CONFIG, REPORT, MANIFEST)
_WAYS_OUT = "Choose another folder, or replace its results with --overwrite"
#: How many runs are made again while the code looks unchanged.
_SAMPLE = 4
_LAST_CODE = f"{PRIVATE_FOLDER}/own-code.sha256"


class StaleResults(ConfigError):
    """The folder was filled by code that gave other numbers."""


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

    def claim(self, overwrite: bool, grow: bool, make: Callable[..., None] | None) -> None:
        """Lock the shard's runs and write the manifest, or refuse the folder and change nothing in it.

        `make(runs, receive)` makes stored runs again, if the user's own code is to be checked.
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
            if make:
                _check_own_code(self, make)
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


def _check_own_code(store: Store, make: Callable[..., None]) -> None:
    """Raises StaleResults unless the stored runs come out the same when `make` makes them again.

    No fingerprint sees all that a user's measures and bots depend on, such as a file that they read. Code
    that decides for itself when it has changed isn't checked.
    """
    plan, record = store.plan, store.folder / _LAST_CODE
    functions = plan.functions.digests if plan.functions else {}
    measures = {name: thorough for name, code in functions.items() if (thorough := _thorough(code))}
    if not (bots := _code_in_settings(plan)) and not measures:
        return

    def refuse(why: str) -> NoReturn:
        raise StaleResults(
            f"{store.folder} holds results that your own code no longer gives: {why}. Choose another folder, "
            "or replace them with --overwrite. If the code draws random numbers, seed them"
        )

    def compare(summary: pa.Table, result: TaskResult) -> None:
        for failure in result.failures:
            refuse(f"run {failure['run']} now fails ({failure['error']})")
        stored_runs = summary["run"].to_numpy()
        for row in result.tables["summary"].to_pylist():
            (stored,) = summary.slice(np.argmax(stored_runs == row["run"]), 1).to_pylist()
            for name in stored if bots else measures:
                if not _agree(then := stored.get(name), now := row.get(name, then)):
                    refuse(f"{name} of run {row['run']} was {then} and is now {now}")

    digest = hashlib.sha256(repr([sorted(measures.items()), bots]).encode()).hexdigest()
    last = record.read_text(errors="replace") if record.is_file() else None
    summaries = [batch.summary for batch in store.read_batches() if batch.digest in store.manifest.digests]
    runs = sorted({run for summary in summaries for run in summary["run"].to_pylist()})
    if runs and plan.chosen is not None:
        # A question's later runs are not yet chosen, so only its first can be made again.
        if last not in (None, digest):
            refuse("it has been changed since")
        runs = [run for run in runs if run < plan.runs]
    if last == digest:
        runs = runs[:: max(1, math.ceil(len(runs) / _SAMPLE))]
    elif runs:
        store.say(f"Your code may have changed, so {counted(len(runs), 'stored run')} will be checked.")
    if runs:
        make(runs, partial(compare, join(summaries)))
    write_text(record, digest)


def _agree(then: Any, now: Any) -> bool:
    """The last digits may differ between processors."""
    if isinstance(then, float) and isinstance(now, float):
        return math.isclose(then, now, rel_tol=1e-9, abs_tol=1e-300) or (math.isnan(then) and math.isnan(now))
    return bool(then == now)


def _code_in_settings(plan: Plan) -> list[str]:
    digests: list[Any] = []
    layers = [*plan.definition.base, *plan.definition.scenarios.values()]
    written = [*(layer.values for layer in layers), *(axis.written for axis in plan.sweep.axes)]
    to_plain(written, lambda value: digests.append(getattr(value, "digest", None)))
    return sorted(set(filter(None, map(_thorough, digests))))


def _thorough(digest: object) -> str | None:
    return digest.thorough if isinstance(digest, Fingerprint) else None
