"""The ways that kernel code is compiled, and a cache that can't go stale."""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

_SOURCES = Path(__file__).parent

# Without numba's runtime, passing an array costs no atomic reference count.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def rule(function: F) -> F:
    """A small rule about one species, inlined into the loops that apply it."""
    return cast(F, numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS))


def step(function: F) -> F:
    """A loop over species. Only compiled code can call it."""
    return cast(F, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def inlined(function: F) -> F:
    """Pasted into its caller: compiled apart, the large steps that it calls would be optimised again."""
    return cast(F, numba.njit(function, inline="always", **_OPTIONS))


def entry(function: F) -> F:
    """A function that Python calls: free of the GIL, and cached with all that it calls."""
    folder = cache_folder()
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder or "")
    try:
        return cast(F, numba.njit(function, nogil=True, cache=folder is not None, **_OPTIONS))
    finally:
        numba.config.CACHE_DIR = usual


def is_cold(function: Any) -> bool:
    """Whether calling this entry would compile it."""
    if numba.config.DISABLE_JIT or function.signatures:
        return False
    folder = cache_folder()
    return folder is None or not any(folder.rglob(f"*.{function.__name__}-*.nbc"))


def cache_folder() -> Path | None:
    """A writable folder named after all that decides the machine code, or None if there is none.

    numba's own check looks at one file only, so an edited rule in another would run stale.
    """
    switches = (numba.__version__, numba.config.BOUNDSCHECK, numba.config.OPT, numba.config.LOOP_VECTORIZE)
    digest = hashlib.sha256(repr(switches).encode())
    for source in sorted(_SOURCES.glob("*.py")):
        digest.update(source.name.encode() + source.read_bytes())
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 - never raises
    for root in filter(None, (numba.config.CACHE_DIR, _SOURCES / "__pycache__", user_cache)):
        folder = Path(root) / f"evosim-{digest.hexdigest()[:16]}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None
