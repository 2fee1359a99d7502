"""Named tuples of arrays go from function to function by their address.

numba would pass every field of every array: 490 words for a `State`. That is slow to compile.
"""

from typing import Any, TypeVar

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
)

T = TypeVar("T")


def by_address(arrays: T) -> T:
    """The same named tuple, to use and to pass on. It lasts until its caller returns or comes here again."""
    return arrays


class _Address(types.Type):
    def __init__(self, arrays: Any) -> None:
        self.arrays = arrays
        super().__init__(f"address of {arrays}")

    @property
    def mangling_args(self) -> Any:
        return self.arrays.instance_class.__name__, (self._code,)

    def field(self, name: str) -> tuple[int, Any]:
        """Its position, and its type. A named tuple inside is an address too."""
        position = self.arrays.fields.index(name)
        kind = self.arrays[position]
        return position, _Address(kind) if isinstance(kind, types.BaseNamedTuple) else kind


@register_model(_Address)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, address: _Address) -> None:
        super().__init__(manager, address, manager.lookup(address.arrays).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Address

    def generic_resolve(self, address: _Address, name: str) -> Any:
        return address.field(name)[1] if name in address.arrays.fields else None


@lower_getattr_generic(_Address)
def _read_field(context: Any, builder: Any, address: _Address, pointer: Any, name: str) -> Any:
    position, kind = address.field(name)
    place = cgutils.gep_inbounds(builder, pointer, 0, position)
    return place if isinstance(kind, _Address) else builder.load(place)


@type_callable(by_address)
def _type_address(context: Any) -> Any:
    def typer(arrays):  # type: ignore[no-untyped-def]  # numba reads the signature
        kinds = [kind.arrays if isinstance(kind, _Address) else kind for kind in arrays]
        return _Address(types.BaseTuple.from_types(kinds, arrays.instance_class))

    return typer


@lower_builtin(by_address, types.BaseNamedTuple)
def _put_on_stack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer = cgutils.alloca_once(builder, context.get_value_type(signature.return_type.arrays))
    for position, field in enumerate(cgutils.unpack_tuple(builder, arguments[0])):
        value = builder.load(field) if isinstance(signature.args[0][position], _Address) else field
        builder.store(value, cgutils.gep_inbounds(builder, pointer, 0, position))
    return pointer
