"""Instructions that numba has no name for. Uncompiled, each is plain Python."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, overload


def lowest_bit(bits: int) -> int:
    """The number of the lowest bit that is set. One must be."""
    return (int(bits) & -int(bits)).bit_length() - 1


@overload(lowest_bit, inline="always")
def _compiled_lowest_bit(bits):  # type: ignore[no-untyped-def]  # numba compares the signatures
    return lambda bits: trailing_zeros(bits)


def prefetch(array: Any, position: int) -> None:
    """Start loading an element that will soon be needed. It changes no result."""


@intrinsic
def _prefetch(typing_context: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        # For reading, into the nearest cache, as data.
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *(hint.type for hint in hints)])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *hints]
        )

    return types.void(array, types.uintp), generate


@overload(prefetch, inline="always")
def _compiled_prefetch(array, position):  # type: ignore[no-untyped-def]  # numba compares the signatures
    return lambda array, position: _prefetch(array, position)
