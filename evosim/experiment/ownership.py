"""The one rule for files: evosim replaces or removes only what it wrote and no one changed.

Each file that it writes is entered with its checksum in a register. That of a results folder lists the files
inside it, and moves with it. Files written elsewhere go in a register in the user's cache.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_cache_path

from evosim.config.errors import ConfigError
from evosim.experiment.atomic import remove_unfinished, replacing
from evosim.experiment.locks import PRIVATE_FOLDER

_REGISTER = "checksums.jsonl"


class NotOurs(ConfigError):
    """A user's file stands where evosim would write."""

    def __init__(self, path: Path | str) -> None:
        super().__init__(
            f"{path} was not written by evosim, or has been changed since, so it was left as it is"
        )
        self.args = (path,)


class OwnFiles:
    """The files that evosim wrote, as seen from one results folder or from none."""

    def __init__(self, folder: Path | None = None) -> None:
        self.root = folder.resolve() if folder else None
        self.shared = user_cache_path("evosim", appauthor=False) / _REGISTER
        self.local = self.root / PRIVATE_FOLDER / _REGISTER if self.root else None
        self._entries: dict[Path, dict[str, set[str]]] = {}

    def knows(self, path: Path) -> bool:
        """Whether evosim ever wrote there."""
        register, name = self._place(path)
        return name in self._read(register)

    def owns(self, path: Path) -> bool:
        register, name = self._place(path)
        checksums = self._read(register).get(name)
        return bool(checksums and path.is_file() and not path.is_symlink() and _checksum(path) in checksums)

    def is_free(self, path: Path) -> bool:
        """Whether writing there would lose nothing."""
        return not path.exists() or self.owns(path) or (path.is_file() and not path.stat().st_size)

    @contextmanager
    def replacing(self, path: Path) -> Iterator[BinaryIO]:
        """Raises NotOurs at the end if a user's file is there, unless that already holds the same."""
        remove_unfinished(path.parent, path.name)
        with replacing(path, durable=True, approve=partial(self._approve, path)) as stream:
            yield stream

    def write(self, path: Path, content: bytes) -> None:
        with self.replacing(path) as stream:
            stream.write(content)

    def remove(self, path: Path) -> None:
        """Unless it is a user's."""
        if self.owns(path):
            path.unlink(missing_ok=True)

    def inside(self) -> list[Path]:
        """Every path in the results folder that was ever written."""
        if self.root is None or self.local is None:
            return []
        paths = [self.root / name for name in self._read(self.local)]
        return [path for path in paths if path.resolve().is_relative_to(self.root)]

    def enter(self, path: Path, checksum: str | None = None) -> None:
        """Take this content, or what the file holds now, for evosim's own."""
        (register, name), checksum = self._place(path), checksum or _checksum(path)
        if checksum not in (known := self._read(register)[name]):
            known.add(checksum)
            # An entry that can't be made only makes evosim more careful with that file.
            with contextlib.suppress(OSError):
                register.parent.mkdir(parents=True, exist_ok=True)
                # Only ever added to, so that jobs need no lock and a kill spoils one line at most.
                with register.open("a", encoding="ascii") as stream:
                    stream.write("\n" + json.dumps([name, checksum]))

    def _approve(self, path: Path, unfinished: Path) -> bool:
        checksum = _checksum(unfinished)
        same = path.is_file() and _checksum(path) == checksum
        if not same and not self.is_free(path):
            raise NotOurs(path)
        self.enter(path, checksum)
        return not same

    def _place(self, path: Path) -> tuple[Path, str]:
        whole = path.parent.resolve() / path.name
        if self.root and self.local and whole.is_relative_to(self.root):
            return self.local, whole.relative_to(self.root).as_posix()
        return self.shared, str(whole)

    def _read(self, register: Path) -> dict[str, set[str]]:
        if register not in self._entries:
            entries = self._entries[register] = defaultdict(set)
            with contextlib.suppress(OSError):
                for line in register.read_bytes().splitlines():
                    with contextlib.suppress(ValueError, TypeError):
                        name, checksum = json.loads(line)
                        entries[name].add(checksum)
        return self._entries[register]


def _checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
