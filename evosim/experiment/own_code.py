"""Whether a user's measures and bots still give the numbers that a folder holds.

No fingerprint sees all that code depends on, such as a file that it reads, so some runs are made again.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa

from evosim.config.errors import ConfigError
from evosim.config.fingerprints import Fingerprint
from evosim.config.schema import to_plain
from evosim.config.wording import counted
from evosim.experiment.atomic import write_text
from evosim.experiment.ownership import PRIVATE_FOLDER
from evosim.experiment.plan import Plan
from evosim.experiment.store import Store
from evosim.experiment.tasks import TaskResult, join

#: How many runs are made again while the code looks unchanged.
_SAMPLE = 4
_LAST_CODE = f"{PRIVATE_FOLDER}/own-code.sha256"


class StaleResults(ConfigError):
    """The folder was filled by code that gave other numbers."""


def check_own_code(store: Store, make: Callable[..., None]) -> None:
    """Raises StaleResults unless the stored runs come out the same when `make` makes them again.

    Code that decides for itself when it has changed isn't checked.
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
