"""Users' text files, in the encodings that editors and spreadsheets save them in."""

from __future__ import annotations

import codecs
import hashlib
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from evosim.config.errors import ConfigError, Place, Problem

MEGABYTE = 2**20
LARGEST_CONFIG = MEGABYTE
LARGEST_INPUT = 50 * MEGABYTE

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@dataclass(frozen=True)
class InputFile:
    """A file's content, held in the settings so that workers and replays never need its path."""

    path: str = field(compare=False)
    text: str = field(repr=False)

    @classmethod
    def read(cls, path: Path, limit: int = LARGEST_INPUT) -> InputFile:
        try:
            with path.open("rb") as stream:
                return cls(str(path), _decode(stream.read(limit + 1), limit))
        except OSError as error:
            message = f"can't be read: {error.strerror or error}"
        except ValueError as error:
            message = str(error)
        raise ConfigError(Problem(message, place=Place(str(path))))

    @property
    def name(self) -> str:
        return Path(self.path).name

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def place(self, line: int | None = None) -> Place:
        return Place(self.path, line, Path(self.path).parent)


def _decode(content: bytes, limit: int) -> str:
    if len(content) > limit:
        raise ValueError(f"is larger than the {limit // MEGABYTE} MB allowed")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError("is a workbook or an archive, not text; save it as CSV or YAML")
    try:
        text = content.decode(_encoding(content))
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    if "\0" in text:
        raise ValueError("is not a text file")
    # A trailing Ctrl-Z is how old Windows programs end a file.
    return re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a"))


def _encoding(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    if content[1:2] == b"\0":
        return "utf-16-le"
    return "utf-16-be" if content[:1] == b"\0" else "utf-8"
