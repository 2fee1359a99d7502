"""Users' files: text in the encodings that editors and spreadsheets save it in, and workbooks."""

from __future__ import annotations

import contextlib
import csv
import hashlib
import io
import re
import zipfile
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NoReturn

from evosim.config.errors import ConfigError, Place, Problem

MEGABYTE = 2**20
LARGEST_CONFIG = MEGABYTE
LARGEST_INPUT = 50 * MEGABYTE

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252"]
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class InputFile:
    """A file's content, held in the settings so that workers and replays never need its path."""

    path: str = field(compare=False)
    text: str = field(repr=False)
    #: In place of text.
    workbook: bytes = field(default=b"", repr=False)

    @classmethod
    def read(cls, path: Path, limit: int = LARGEST_INPUT, *, workbooks: bool = True) -> InputFile:
        try:
            with path.open("rb") as stream:
                content = stream.read(limit + 1)
            if len(content) > limit:
                raise ValueError(f"is larger than the {limit // MEGABYTE} MB allowed")
            if workbooks and content.startswith(_ZIP) and path.suffix.lower() in (".xlsx", ".xlsm"):
                return cls(str(path), "", content)
            return cls(str(path), _as_text(content))
        except OSError as error:
            message = f"can't be read: {error.strerror or error}"
        except ValueError as error:
            message = str(error)
        raise ConfigError(Problem(message, place=Place(str(path))))

    @property
    def name(self) -> str:
        return Path(self.path).name

    @property
    def copy_name(self) -> str:
        return self.name

    def joined(self, other: InputFile | None) -> InputFile:
        """One copy that serves for this and for another mention of the same file."""
        return self

    @property
    def content(self) -> bytes:
        """What a copy of it holds."""
        return self.workbook or self.text.encode()

    @cached_property
    def digest(self) -> str:
        """Releases up to 0.2.0 took other values from two kinds of file, whose runs must not be reused."""
        misread = self.row_names is not None or self._starts_hidden
        return hashlib.sha256(self.content + b"\0" * misread).hexdigest()

    @property
    def was_misread(self) -> bool:
        """Whether it is a results folder's copy from such a release, which filed it under the bare digest."""
        folder = Path(self.path).parent.name
        return folder != self.digest[:12] and folder == hashlib.sha256(self.content).hexdigest()[:12]

    @property
    def row_names(self) -> str | None:
        """The separator, if R's `write.table` wrote it with row names, over which the header has no name."""
        start = re.match(r'("[^"\n]*"(?:[ \t,;]"[^"\n]*")*)\n("[^"\n]*"([ \t,;]).*)', self.text)
        if start is None:
            return None
        names, cells = (len(next(csv.reader([line], delimiter=start[3]))) for line in start.group(1, 2))
        # A title in quotes above a header has that shape too, but no bare value such as a number.
        return start[3] if cells == names + 1 and start[2].count('"') < 2 * cells else None

    @property
    def _starts_hidden(self) -> bool:
        with (
            contextlib.suppress(zipfile.BadZipFile, KeyError),
            zipfile.ZipFile(io.BytesIO(self.workbook)) as book,
        ):
            first = re.search(rb"<(\w+:)?sheet\s[^>]*", book.read("xl/workbook.xml"))
            return bool(first and re.search(rb"state=.(hidden|veryHidden)", first[0]))
        return False

    def place(self, line: int | None = None) -> Place:
        return Place(self.path, line, Path(self.path).parent)

    def refuse(self, message: str, line: int | None = None, key: str = "") -> NoReturn:
        raise ConfigError(Problem(message, key, self.place(line))) from None


def _as_text(content: bytes) -> str:
    from charset_normalizer import from_bytes

    if content.startswith((_ZIP, _OLD_OFFICE)):
        raise ValueError(
            "is a workbook or an archive, not text; save a table as CSV or .xlsx, a config as YAML"
        )
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0)
    # They come best first, but by that ranking UTF-8's minus sign is three letters of Windows-1252.
    match = max(matches, key=lambda one: one.encoding == "utf_8" and "\0" not in str(one), default=None)
    if match is None or "\0" in str(match):
        raise ValueError("is not a text file in UTF-8, UTF-16 or Windows-1252")
    # A trailing Ctrl-Z is how old Windows programs end a file.
    return re.sub(r"\r(\r*\n)?", "\n", str(match).lstrip("\ufeff").rstrip("\x1a"))
