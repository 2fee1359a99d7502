"""Keeping two jobs off the same runs. The system releases a killed job's lock by itself."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from evosim.config.errors import ConfigError
from evosim.experiment.layout import PRIVATE_FOLDER


@dataclass(frozen=True)
class Shard:
    """Every `count`-th run, starting with the `index`-th, counted from 1."""

    index: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str | None) -> Shard:
        if text is None:
            return cls()
        match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", str(text))
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise ConfigError(f"shard {text!r} should be I/N with I from 1 to N, as in 3/8")
        return cls(int(match[1]), int(match[2]))

    def runs(self, total: int) -> range:
        return range(self.index - 1, total, self.count)

    def overlaps(self, other: Shard) -> bool:
        return (self.index - other.index) % math.gcd(self.count, other.count) == 0


class FolderLocks:
    """A lock for each shard at work, and a gate that is held while jobs look at one another."""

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
