"""What the compiled passes need from Numba.

Meshes and textures are shared between scenes, so a frame cannot be one array, and Numba's typed lists compile
anew in every process. The passes therefore reach them by address; `CpuRenderer` keeps them alive meanwhile.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: every operation rounds as IEEE 754 says, whatever the processor. The passes allocate nothing,
# so they go without reference counts (`_nrt`).
OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = OPTIONS | {"no_cpython_wrapper": True}

# Casts. To a type checker their results are any number, as they are to Numba. A constant is passed to a
# compiled function through `i64`, or that function would be compiled again for each value.
f32, f64, i32, i64, u32, u64 = (
    cast(Any, np.dtype(code).type) for code in ("f4", "f8", "i4", "i8", "u4", "u8")
)


def compiled(function: F) -> F:
    """For a function that only other compiled functions call."""
    return cast(F, numba.njit(**_INNER)(function))


def inlined(function: F) -> F:
    """For a small function in a hot loop."""
    return cast(F, numba.njit(forceinline=True, **_INNER)(function))


def _view_at(_: Any, address: Any, dtype: Any) -> Any:
    """`view_at(address, dtype)`: the record at that address, or a pointer to the numbers there."""
    types: Any = numba.types
    kind = dtype.dtype if isinstance(dtype.dtype, types.Record) else types.CPointer(dtype.dtype)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(kind))

    return kind(address, dtype), generate


view_at: Callable[[Any, Any], Any] = cast(Any, intrinsic)(_view_at)


def _prefetch(_: Any, address: Any) -> Any:
    """`prefetch(address)`: start to bring that line into the cache. Any address is safe."""
    types: Any = numba.types

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], signature)
        read, keep, data = word(0), word(3), word(1)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), read, keep, data])

    return types.none(types.intp), generate


prefetch: Callable[[Any], None] = cast(Any, intrinsic)(_prefetch)
