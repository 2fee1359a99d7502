"""Instructions that numba has no name for. Uncompiled, each is plain Python."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable


def lowest_bit(bits: int) -> int:
    """The number of the lowest bit that is set. One must be."""
    return (int(bits) & -int(bits)).bit_length() - 1


@type_callable(lowest_bit)
def _type_lowest_bit(context: Any) -> Any:
    return lambda bits: types.unliteral(bits)


@lower_builtin(lowest_bit, types.Integer)
def _lowest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], cgutils.false_bit)


def prefetch(array: Any, position: int) -> None:
    """Start loading an element that will soon be needed. It changes no result."""


@type_callable(prefetch)
def _type_prefetch(context: Any) -> Any:
    return lambda array, position: types.void(array, types.uintp)


@lower_builtin(prefetch, types.Array, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
    # For reading, into the nearest cache, as data.
    hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *(hint.type for hint in hints)])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *hints])
    return context.get_dummy_value()
