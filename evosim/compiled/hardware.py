"""Instructions that numba has no name for. Uncompiled, each is plain Python."""

import operator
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


def polynomial(coefficients: Any, x: float) -> float:
    """The lowest power comes first. Compiled, it is no loop, so that the loop around it can vectorise."""
    return _estrin(list(coefficients), x, operator.add, operator.mul)


def _estrin(terms: list[Any], x: Any, add: Any, multiply: Any) -> Any:
    """Terms are joined in pairs, and then the pairs, so that few sums wait for one another."""
    while len(terms) > 1:
        pairs = [add(low, multiply(high, x)) for low, high in zip(terms[::2], terms[1::2], strict=False)]
        terms, x = pairs + terms[2 * len(pairs) :], multiply(x, x)
    return terms[0]


@type_callable(polynomial)
def _type_polynomial(context: Any) -> Any:
    return lambda coefficients, x: coefficients.dtype(coefficients, coefficients.dtype)


@lower_builtin(polynomial, types.UniTuple, types.Float)
def _polynomial(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _estrin(cgutils.unpack_tuple(builder, arguments[0]), arguments[1], builder.fadd, builder.fmul)
