"""The one rule for files: evosim replaces or removes only what it wrote and no one changed.

A page or a picture is sealed: it holds the checksum of its own name and content. A CSV file or a copied input
has no room for that, so its checksum goes in a list that lies with it and moves with its folder.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path

from evosim.config.errors import ConfigError
from evosim.experiment.atomic import remove_unfinished, replacing

SUMMARY, FAILURES, CONFIG, REPORT = "summary.csv", "failures.csv", "resolved-config.yaml", "report.html"
PRIVATE_FOLDER = ".evosim"
#: The list of a results folder, and that of any other folder.
_RESULTS_LIST, _OTHER_LIST = f"{PRIVATE_FOLDER}/checksums.jsonl", ".evosim-checksums"
#: In place of the checksum of a file that evosim may have written, and a user may have changed.
_UNKNOWN = "unknown"


def figures_of(page: Path) -> Path:
    """The folder that holds a report's figures."""
    return page.with_name("figures" if page.name == REPORT else f"{page.stem}-figures")


class NotOurs(ConfigError):
    """A user's file stands where evosim would write."""

    def __init__(self, path: Path | str) -> None:
        super().__init__(
            f"{path} was not written by evosim, or has been changed since, so it was left as it is"
        )
        self.args = (path,)


class OwnFiles:
    """The files that evosim wrote, in and around one results folder or none."""

    def __init__(self, folder: Path | None = None) -> None:
        self.root = folder.resolve() if folder else None
        self._lists: dict[Path, dict[str, set[str]]] = {}
        if self.root and not (self.root / _RESULTS_LIST).exists():
            for path in _unlisted_files(self.root):
                self._enter(path, _UNKNOWN)

    def is_free(self, path: Path) -> bool:
        """Whether writing there would lose nothing."""
        empty = not path.exists() or (path.is_file() and not path.stat().st_size)
        return empty or self._owns(path) or self._checksums(path) == {_UNKNOWN}

    def write(self, path: Path, content: bytes | Iterable[bytes]) -> None:
        """Raises NotOurs if a user's file is there, unless that already holds the same."""
        chunks = [content] if isinstance(content, bytes) else content
        sealable = path.suffix.lower() in _SEALS

        def approve(unfinished: Path) -> bool:
            checksum = _checksum(unfinished)
            same = path.is_file() and _checksum(path) == checksum
            if not same:
                if not self.is_free(path):
                    raise NotOurs(path)
                self._set_aside_if_unknown(path)
            # A listed file is entered again, or its first entry would go on saying that it is unknown.
            if not sealable or self._checksums(path) == {_UNKNOWN}:
                self._enter(path, checksum)
            return not same

        remove_unfinished(path.parent, path.name)
        with replacing(path, durable=True, approve=approve) as stream:
            stream.writelines([_sealed(path, b"".join(chunks))] if sealable else chunks)

    def remove(self, path: Path) -> None:
        """Unless it is a user's."""
        if self._owns(path):
            path.unlink(missing_ok=True)
        self._set_aside_if_unknown(path)

    def inside(self) -> list[Path]:
        """Every path in the results folder where a file of evosim's may be."""
        assert self.root is not None
        pages = {self.root / REPORT, *self.root.glob("*.html")}
        paths = [self.root / name for name in self._read(self.root / _RESULTS_LIST)]
        paths += chain(pages, *(figures_of(page).glob("*") for page in pages))
        return [path for path in paths if path.resolve().is_relative_to(self.root)]

    def _owns(self, path: Path) -> bool:
        if not path.is_file() or path.is_symlink():
            return False
        checksums = self._checksums(path)
        return _is_sealed(path) or (bool(checksums) and _checksum(path) in checksums)

    def _set_aside_if_unknown(self, path: Path) -> None:
        if self.root and self._checksums(path) == {_UNKNOWN} and path.is_file():
            places = (self.root / f"earlier-{number}" / self._place(path)[1] for number in count(1))
            aside = next(place for place in places if not place.exists())
            aside.parent.mkdir(parents=True, exist_ok=True)
            path.rename(aside)

    def _checksums(self, path: Path) -> set[str]:
        listing, name = self._place(path)
        return self._read(listing)[name]

    def _enter(self, path: Path, checksum: str) -> None:
        if checksum not in (known := self._checksums(path)):
            known.add(checksum)
            listing, name = self._place(path)
            # An entry that can't be made only makes evosim more careful with that file.
            with contextlib.suppress(OSError):
                listing.parent.mkdir(parents=True, exist_ok=True)
                # Only ever added to, so that jobs need no lock and a kill spoils one line at most.
                with listing.open("a", encoding="ascii") as stream:
                    stream.write("\n" + json.dumps([name, checksum]))

    def _place(self, path: Path) -> tuple[Path, str]:
        """The file's list, and its name there."""
        whole = path.parent.resolve() / path.name
        if self.root and whole.is_relative_to(self.root):
            return self.root / _RESULTS_LIST, whole.relative_to(self.root).as_posix()
        return whole.with_name(_OTHER_LIST), path.name

    def _read(self, listing: Path) -> dict[str, set[str]]:
        if listing not in self._lists:
            entries = self._lists[listing] = defaultdict(set)
            with contextlib.suppress(OSError):
                for line in listing.read_bytes().splitlines():
                    with contextlib.suppress(ValueError, TypeError):
                        name, checksum = json.loads(line)
                        entries[name].add(checksum)
        return self._lists[listing]


def _unlisted_files(folder: Path) -> Iterator[Path]:
    """What evosim seems to have written in a folder without a list, such as one of the first release."""
    yield from filter(Path.is_file, (folder / name for name in (SUMMARY, FAILURES, CONFIG)))
    yield from folder.glob("csv/*.csv")
    for path in (*folder.glob(REPORT), *folder.glob("figures/*.svg")):
        if b"evosim" in path.read_bytes()[:2000]:
            alike = (path.with_suffix(suffix) for suffix in (".html", ".svg", ".png", ".csv"))
            # A seal tells for itself, even if it is broken.
            yield from (one for one in alike if one.is_file() and _SEAL_TEXT not in one.read_bytes()[-120:])


def _checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _png_comment(text: bytes) -> bytes:
    chunk = b"tEXtComment\0" + text
    return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)


_SEAL_TEXT = b"evosim sha256 "
#: How each format holds a comment, and how many of its last bytes must follow that.
_SEALS = {
    ".html": (lambda text: b"\n<!-- %b -->\n" % text, 0),
    ".svg": (lambda text: b"<!-- %b -->\n" % text, 0),
    ".pdf": (lambda text: b"%% %b\n" % text, 0),
    ".png": (_png_comment, 12),
}


def _sealed(path: Path, content: bytes) -> bytes:
    """The name counts, so a copy that a user keeps under another is theirs."""
    comment, last = _SEALS[path.suffix.lower()]
    checksum = hashlib.sha256(path.name.encode(errors="replace") + content).hexdigest()
    end = len(content) - last
    return content[:end] + comment(_SEAL_TEXT + checksum.encode()) + content[end:]


def _is_sealed(path: Path) -> bool:
    if path.suffix.lower() not in _SEALS:
        return False
    content, length = path.read_bytes(), len(_sealed(path, b""))
    end = len(content) - _SEALS[path.suffix.lower()][1]
    return content == _sealed(path, content[: end - length] + content[end:])
