"""A map file that may be too large to hold. The settings hold its digest, and the maps that were cut from it.

Those maps, as a NumPy archive, are its copy in a results folder, so nothing that is stored needs the source
or the libraries that read it.
"""

from __future__ import annotations

import base64
import hashlib
import io
import json
import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from evosim.config.errors import ConfigError, Place
from evosim.config.files import InputFile
from evosim.config.kinds import File
from evosim.inputs.map_formats import NETCDF, TIFF, from_array, opened, said_beside
from evosim.inputs.map_windows import Selection, Source, cut
from evosim.inputs.maps import Map, Placement

NEEDS_GEO = 'install evosim with its `geo` extra, as in pip install ".[geo]"'
_SUFFIX, _INLINE = ".npz", "data:application/x-evosim-map;base64,"


@dataclass(frozen=True, eq=False)
class MapFile(InputFile):
    #: The file or the DataArray, while it is at hand.
    source: Any = field(default=None, repr=False)
    #: The maps cut so far, by their selection as JSON.
    extracts: dict[str, Map] = field(default_factory=dict, repr=False)
    source_digest: str = ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MapFile) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __reduce__(self) -> tuple[Any, ...]:
        return MapFile, (self.path, "", b"", None, self.extracts, self.digest)

    @cached_property
    def digest(self) -> str:
        if isinstance(self.source, Path):
            return _file_digest(self.source)
        return self.source_digest or _array_digest(self.source)

    @property
    def copy_name(self) -> str:
        return self.name + _SUFFIX

    def joined(self, other: InputFile | None) -> MapFile:
        return self._with(getattr(other, "extracts", {}) | self.extracts)

    def _with(self, extracts: dict[str, Map]) -> MapFile:
        return MapFile(self.path, "", extracts=extracts, source_digest=self.digest)

    def extract(self, selection: Selection) -> Map:
        if (key := json.dumps(selection)) not in self.extracts:
            try:
                self.extracts[key] = self._cut(selection)
            except ImportError as error:
                self.refuse(f"takes {error.name} to read: {NEEDS_GEO}")
            except (OSError, RuntimeError) as error:
                self.refuse(f"is cut short or damaged, so download it again ({error.__cause__ or error})")
            except ValueError as error:
                self.refuse(str(error))
        return self.extracts[key]

    def _cut(self, selection: Selection) -> Map:
        if isinstance(self.source, Path):
            with opened(self.source, selection) as source:
                found = cut(source, selection)
            if self.digest != _file_digest(self.source):
                raise ValueError("has changed since it was first read, so start again")
            return found
        if self.source is not None:
            return cut(from_array(self.source, selection), selection)
        if whole := self.extracts.get(json.dumps(Selection(selection.variable, selection.band))):
            return cut(Source.of(whole), selection)
        raise ValueError(
            "is a copy of only the part that was read before. For another, name the original file"
        )

    @property
    def content(self) -> bytes:
        arrays: dict[str, Any] = {}
        maps, stream = {}, io.BytesIO()
        for number, (key, held) in enumerate(sorted(self.extracts.items())):
            own = {name: part for name, part in vars(held).items() if isinstance(part, np.ndarray)}
            arrays |= {f"{number}.{name}": part for name, part in own.items()}
            maps[key] = {name: part for name, part in vars(held).items() if name not in own}
        header = json.dumps({"name": self.name, "sha256": self.digest, "maps": maps})
        np.savez_compressed(stream, allow_pickle=False, evosim_map=np.array(header.encode()), **arrays)
        return stream.getvalue()

    @classmethod
    def from_content(cls, content: bytes, folder: Path = Path()) -> MapFile:
        try:
            with np.load(io.BytesIO(content), allow_pickle=False) as archive:
                header, extracts = json.loads(archive["evosim_map"].item()), {}
                for number, (key, plain) in enumerate(header["maps"].items()):
                    place = plain.pop("placement")
                    own = (name for name in archive if name.startswith(f"{number}."))
                    arrays = {name.partition(".")[2]: archive[name] for name in own}
                    extracts[key] = Map(placement=place and Placement(*place), **plain, **arrays)
            digest = bytes.fromhex(header["sha256"]).hex()
            return cls(str(folder / Path(header["name"]).name), "", extracts=extracts, source_digest=digest)
        except Exception:
            raise ValueError("is not a map that evosim saved, or is damaged") from None

    def inline(self, selection: Selection) -> str:
        """Text that stands in for its path, in a config that needs no file."""
        only = self._with({json.dumps(selection): self.extract(selection)})
        return _INLINE + base64.b64encode(only.content).decode()


class MapPath(File):
    """A file's first bytes say whether it is a map of this kind, or text or a workbook."""

    def read(self, value: Any, place: Place) -> InputFile:
        if is_array(value):
            import xarray

            name = re.sub(r"\W+", "_", str(value.name or "array"))[:60]
            unpacked = xarray.decode_cf(
                value.to_dataset(name=name + "_"), decode_times=False, decode_timedelta=False
            )
            return MapFile(name, "", source=unpacked[name + "_"].rename(name))
        if isinstance(value, str) and value.startswith(_INLINE):
            return MapFile.from_content(base64.b64decode(value.removeprefix(_INLINE)))
        if isinstance(value, str) and re.match(r"\w\w+://|/vsi", value):
            raise ValueError("should be a file on this computer, not a URL. Download it first")
        return super().read(value, place)

    def open(self, path: Path) -> InputFile:
        try:
            if path.suffix == _SUFFIX:
                return MapFile.from_content(path.read_bytes(), path.parent)
            if path.is_file():
                with path.open("rb") as stream:
                    if stream.read(4) in (*TIFF, *NETCDF):
                        return MapFile(str(path), "", source=path)
        except (OSError, ValueError) as error:
            raise ConfigError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
        return super().open(path)


def is_array(value: Any) -> bool:
    return hasattr(value, "dims") and hasattr(value, "to_dataset")


def _file_digest(path: Path) -> str:
    """With what the files beside a GeoTIFF say that its numbers mean."""
    status = path.stat()
    own = _version_digest(path.resolve(), status.st_size, status.st_ctime_ns, status.st_mtime_ns)
    with path.open("rb") as stream:
        beside = said_beside(path) if stream.read(4) in TIFF else ""
    return hashlib.sha256((own + beside).encode()).hexdigest() if beside else own


@lru_cache(maxsize=32)
def _version_digest(path: Path, *_version: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _array_digest(array: Any) -> str:
    coordinates = [(name, held.values.tolist(), held.attrs) for name, held in array.coords.items()]
    digest = hashlib.sha256(repr((array.dims, array.shape, array.attrs.get("units"), coordinates)).encode())
    digest.update(np.ascontiguousarray(array.values, float).data)
    return digest.hexdigest()
