"""Compiled code on disk, in place of numba's own cache.

That one watches a single source file, shares one index between processors without a lock, and aborts on a
damaged file. Here a file's name stands for all that decides its content, so it is never stale or shared.
"""

from __future__ import annotations

import hashlib
import os
import pickle
import secrets
import sys
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import binding
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

_SOURCES = Path(__file__).parent
#: numba's settings that change the code that it makes.
_SWITCHES = (
    *("BOUNDSCHECK", "OPT", "DEBUGINFO_DEFAULT", "EXTEND_VARIABLE_LIFETIMES", "ENABLE_PROFILING"),
    *("LOOP_VECTORIZE", "SLP_VECTORIZE", "USING_SVML", "CPU_NAME", "CPU_FEATURES", "ENABLE_AVX"),
)


class MachineCode(NullCache):
    """One function's cache. A file holds a SHA-256, and then the code that it vouches for."""

    def __init__(self, function: Any) -> None:
        # Now, while the sources on disk are those that were imported.
        self.stem = f"{function.__name__}-{_digest(Path(function.__code__.co_filename).parent)}"

    @property
    def cache_path(self) -> str:
        return str(_folders()[0])

    def is_filled(self) -> bool:
        files = (path for folder in _folders() for path in folder.glob(f"{self.stem}-*.nbc"))
        return any(map(_whole, files))

    def load_overload(self, signature: Any, context: Any) -> Any:
        for folder in _folders():
            if code := _whole(folder / self._name(signature)):
                # Not `context.refresh()`, which takes half a second to import what only compiling needs.
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        code, failures = serialize.dumps(compiled._reduce()), []
        for folder in _folders():
            unfinished = folder / f"{secrets.token_hex(8)}.tmp"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                unfinished.write_bytes(hashlib.sha256(code).digest() + code)
                unfinished.replace(folder / self._name(signature))
                return
            except OSError as error:
                failures.append(f"{folder} ({error.strerror})")
                if os.path.exists(unfinished):  # noqa: PTH110 - never raises
                    unfinished.unlink()
        warnings.warn(
            f"the compiled kernel can't be cached in {' or '.join(failures)}, so it will be compiled "
            "again next time. Set NUMBA_CACHE_DIR to a folder with room",
            stacklevel=1,
        )

    def _name(self, signature: Any) -> str:
        return f"{self.stem}-{hashlib.sha256(str(signature).encode()).hexdigest()[:8]}.nbc"


def _folders() -> list[Path]:
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR) / "evosim"]
    return [user_cache_path("evosim", appauthor=False), _SOURCES / "__pycache__"]


@cache
def _digest(kernel: Path) -> str:
    """Of the sources in this folder and in the kernel's, the compiler and the processor."""
    processor = (
        binding.get_process_triple(),
        binding.get_host_cpu_name(),
        binding.get_host_cpu_features().flatten(),
    )
    switches = [getattr(numba.config, name, None) for name in _SWITCHES]
    versions = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
    digest = hashlib.sha256(repr((versions, processor, switches)).encode())
    for source in [*sorted(_SOURCES.glob("*.py")), *sorted(kernel.glob("*.py"))]:
        digest.update(source.name.encode() + source.read_bytes())
    return digest.hexdigest()[:16]


def _whole(path: Path) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    return content[32:] if hashlib.sha256(content[32:]).digest() == content[:32] else None
