"""Doing the same to every field of a record, or of a named tuple of arrays, so that none is listed twice.

numba can't loop over fields. Each function here says in Python what it does, and then the same to LLVM.
In a named tuple, which must come `by_address`, an empty array is a field that isn't in use.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from evosim.compiled.casts import Record

T = TypeVar("T", bound=Any)


def record_of(whole: str, real: str = "") -> np.dtype[Any]:
    """The type of a record with these whole and real numbers, whose names are separated by spaces."""
    return np.dtype([(name, np.int64) for name in whole.split()] + [(name, float) for name in real.split()])


def allocate(arrays: type[T], length: int) -> T:
    """A named tuple of arrays of zeros. Each field is declared as `Annotated[Array, its elements' type]`."""
    return arrays(*(np.zeros(length, hint.__metadata__[0]) for hint in arrays.__annotations__.values()))


def copier(names: Iterable[str]) -> Callable[[Any, int, Any, int], None]:
    """A function that copies these fields of one element, from one named tuple to another."""
    names = tuple(names)

    def copy(target: Any, place: int, source: Any, origin: int) -> None:
        for name in names:
            if len(getattr(target, name)) and len(getattr(source, name)):
                getattr(target, name)[place] = getattr(source, name)[origin]

    @_compiled_as(
        copy, lambda target, place, source, origin: types.void(target, types.intp, source, types.intp)
    )
    def _copy(context: Any, builder: Any, kinds: Any, values: Any) -> None:
        for name in names:
            new_type, target = _array(context, builder, kinds[0], values[0], name)
            old_type, source = _array(context, builder, kinds[2], values[2], name)
            with builder.if_then(builder.and_(_in_use(builder, target), _in_use(builder, source))):
                value = builder.load(builder.gep(source.data, [values[3]]))
                value = context.cast(builder, value, old_type, new_type)
                builder.store(value, builder.gep(target.data, [values[1]]))

    return copy


def clear_elements(arrays: Any, first: int, count: int) -> None:
    for array in arrays:
        array[first : first + count] = 0


def stretch_of(arrays: T, first: int, count: int) -> T:
    """A view of `count` elements of each array."""
    return type(arrays)(*(array[first : first + count] for array in arrays))


def clear_record(record: Record) -> None:
    for name in record.dtype.names:
        record[name] = 0


def add_record(total: Record, part: Record) -> None:
    """Both are of one type, which `record_of` made."""
    for name in total.dtype.names:
        total[name] += part[name]


def _compiled_as(function: Any, signature: Any) -> Callable[[Any], None]:
    def register(emit: Any) -> None:
        def lower(context: Any, builder: Any, called: Any, values: Any) -> Any:
            return emit(context, builder, called.args, values) or context.get_dummy_value()

        type_callable(function)(lambda context: signature)
        lower_builtin(function, types.VarArg(types.Any))(lower)

    return register


def _array(context: Any, builder: Any, address: Any, pointer: Any, name: str) -> tuple[Any, Any]:
    """The type of a field's elements, and the parts of its array."""
    position, kind = address.field(name)
    array = builder.load(cgutils.gep_inbounds(builder, pointer, 0, position))
    return kind.dtype, context.make_array(kind)(context, builder, array)


def _in_use(builder: Any, array: Any) -> Any:
    return cgutils.is_not_null(builder, array.nitems)


@_compiled_as(clear_elements, lambda arrays, first, count: types.void(arrays, types.intp, types.intp))
def _clear_elements(context: Any, builder: Any, kinds: Any, values: Any) -> None:
    for name in kinds[0].arrays.fields:
        kind, array = _array(context, builder, kinds[0], values[0], name)
        with builder.if_then(_in_use(builder, array)):
            size = builder.mul(values[2], cgutils.intp_t(kind.bitwidth // 8))
            cgutils.memset(builder, builder.gep(array.data, [values[1]]), size, 0)


@_compiled_as(stretch_of, lambda arrays, first, count: arrays.arrays(arrays, types.intp, types.intp))
def _stretch_of(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    views = []
    for name in kinds[0].arrays.fields:
        _, array = _array(context, builder, kinds[0], values[0], name)
        array.nitems = builder.select(_in_use(builder, array), values[2], array.nitems)
        array.data, array.shape = (
            builder.gep(array.data, [values[1]]),
            cgutils.pack_array(builder, [array.nitems]),
        )
        views.append(array._getvalue())
    return context.make_tuple(builder, kinds[0].arrays, views)


@_compiled_as(clear_record, lambda record: types.void(record))
def _clear_record(context: Any, builder: Any, kinds: Any, values: Any) -> None:
    cgutils.memset(builder, values[0], cgutils.intp_t(kinds[0].size), 0)


@_compiled_as(add_record, lambda total, part: types.void(total, total))
def _add_record(context: Any, builder: Any, kinds: Any, values: Any) -> None:
    for name, kind in kinds[0].members:
        total, part = (
            cgutils.get_record_member(builder, record, kinds[0].offset(name), context.get_data_type(kind))
            for record in values
        )
        add = builder.fadd if isinstance(kind, types.Float) else builder.add
        builder.store(add(builder.load(total), builder.load(part)), total)
