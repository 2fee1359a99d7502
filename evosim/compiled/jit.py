"""The ways that kernel code is compiled."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from evosim.compiled.cache import MachineCode
from evosim.compiled.linking import AsPart, AsProgram

F = TypeVar("F", bound=Callable[..., Any])

# Without numba's runtime, passing an array costs no atomic reference count.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_MACHINE_CODE: dict[Any, Any] = {}


def rule(function: F) -> F:
    """Inlined where it is called, as a rule about one species is into the loops that apply it."""
    return _part(function, forceinline=True)


def step(function: F) -> F:
    """A loop over species. Only compiled code can call it."""
    return _part(function, forceinline=False)


def _part(function: F, forceinline: bool) -> F:
    part = numba.njit(
        function, forceinline=forceinline, no_cpython_wrapper=True, pipeline_class=AsPart, **_OPTIONS
    )
    if typed := getattr(part, "get_call_template", None):
        # numba would compile it again for each constant that it is given.
        part.get_call_template = lambda kinds, named: typed(tuple(map(numba.types.unliteral, kinds)), named)
    return cast(F, part)


def entry(function: F) -> F:
    """A function that Python calls: free of the GIL, and cached with all that it calls."""
    compiled = numba.njit(function, nogil=True, pipeline_class=AsProgram, **_OPTIONS)
    compiled._cache = MachineCode(function)
    return cast(F, compiled)


def unchecked(function: F) -> F:
    """An entry's machine code, once it has any. Checking types takes as long as a whole round."""
    if function not in _MACHINE_CODE and (overloads := getattr(function, "overloads", None)):
        _MACHINE_CODE[function] = next(iter(overloads.values())).entry_point
    return _MACHINE_CODE.get(function, function)


def is_loaded(function: Any) -> bool:
    """Whether this entry is ready to be called in this process."""
    return bool(numba.config.DISABLE_JIT or function.signatures)


def is_cold(function: Any) -> bool:
    """Whether calling this entry would compile it."""
    return not (is_loaded(function) or function._cache.is_filled())
