"""The ways that kernel code is compiled."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from evosim.ecosystem.kernel.cache import MachineCode
from evosim.ecosystem.kernel.linking import AsPart, AsProgram

F = TypeVar("F", bound=Callable[..., Any])

# Without numba's runtime, passing an array costs no atomic reference count.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_PART = {**_OPTIONS, "no_cpython_wrapper": True, "pipeline_class": AsPart}
_MACHINE_CODE: dict[Any, Any] = {}


def rule(function: F) -> F:
    """A small rule about one species, inlined into the loops that apply it."""
    return cast(F, numba.njit(function, forceinline=True, **_PART))


def step(function: F) -> F:
    """A loop over species. Only compiled code can call it."""
    return cast(F, numba.njit(function, forceinline=False, **_PART))


def inlined(function: F) -> F:
    """Pasted into its caller: compiled apart, the large steps that it calls would be optimised again."""
    return cast(F, numba.njit(function, inline="always", **_OPTIONS))


def entry(function: F) -> F:
    """A function that Python calls: free of the GIL, and cached with all that it calls."""
    compiled = numba.njit(function, nogil=True, pipeline_class=AsProgram, **_OPTIONS)
    compiled._cache = MachineCode(function.__name__)
    return cast(F, compiled)


def unchecked(function: F) -> F:
    """An entry's machine code, once it has any. Checking a world's types takes as long as a whole round."""
    if function not in _MACHINE_CODE and (overloads := getattr(function, "overloads", None)):
        _MACHINE_CODE[function] = next(iter(overloads.values())).entry_point
    return _MACHINE_CODE.get(function, function)


def is_cold(function: Any) -> bool:
    """Whether calling this entry would compile it."""
    return not (numba.config.DISABLE_JIT or function.signatures or function._cache.is_filled())
