"""Writing a file so that it is either whole or not there."""

from __future__ import annotations

import glob
import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

#: The leading dot makes Parquet readers pass over a file that a kill left behind.
UNFINISHED = re.compile(r"\..+\.evosim-[0-9a-f]{8}\.tmp")


@contextmanager
def replacing(
    path: Path, *, durable: bool = False, approve: Callable[[Path], bool] = lambda unfinished: True
) -> Iterator[BinaryIO]:
    """`durable` waits for the disk. Files that carry a checksum needn't: damage is found and redone.

    `approve` sees the whole new file under its temporary name, and says whether it takes the path.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name[:50]}.evosim-{secrets.token_hex(4)}.tmp")
    try:
        with unfinished.open("wb") as stream:
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        if approve(unfinished):
            unfinished.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        unfinished.unlink(missing_ok=True)


def remove_unfinished(folder: Path, name: str = "*") -> None:
    """What kills left in this folder, while they were writing a file of this name."""
    for path in folder.glob(f".{name if name == '*' else glob.escape(name[:50])}.evosim-*.tmp"):
        if UNFINISHED.fullmatch(path.name):
            path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Leaves a file that already says this untouched."""
    content = text.encode()
    if not path.is_file() or path.read_bytes() != content:
        with replacing(path, durable=True) as stream:
            stream.write(content)
