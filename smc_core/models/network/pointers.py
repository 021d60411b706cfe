"""Bare pointers, for kernels that work on a dozen small arrays at once.

numba passes an array as seven words and counts its references at every call. For one removal that
cost more than the removal, and most of the time spent compiling. A pointer is indexed like an
array, but has no length and does not keep its array alive: point only into a kernel's arguments.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic

Pointer = Any


@intrinsic
def pointer(context: Any, array: Any, start: Any, dtype: Any) -> Any:
    """A contiguous `array` from its flat index `start` on, read as numbers of type `dtype`."""
    target = types.CPointer(dtype.instance_type)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.bitcast(builder.gep(data, [arguments[1]]), context.get_value_type(target))

    return target(array, types.intp, dtype), generate
