"""What the compiled passes need from Numba. This is the only module that uses Numba's private API.

- `_nrt=False` turns off reference counting, for which there is no public option.
- `cache=True` imports all that Numba can compile, SciPy included, before it loads compiled code. That is half
  of a worker's start-up time, so `_QuickCache` skips it.
- `type_callable` cannot drop literal types from a signature, so `declare_types` registers a typing template.

Meshes and textures are shared between scenes, so a frame cannot be one array, and Numba's typed lists compile
anew in every process. The passes therefore reach them by address; `CpuRenderer` keeps them alive meanwhile.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

logger = logging.getLogger(__name__)

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: every operation rounds as IEEE 754 says, whatever the processor. The passes allocate nothing,
# so they go without reference counts (`_nrt`).
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}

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


class _QuickCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        return cast(Any, self)._load_overload(sig, target_context)


def compile_cached(function: F, signature: tuple[Any, ...]) -> F:
    """Compiles a function that Python calls, or loads it from Numba's cache."""
    kernel: Any = numba.njit(**_OPTIONS)(function)
    try:
        kernel._cache = cast(Any, _QuickCache)(function)
    except RuntimeError:  # Numba can write neither beside the package nor in the user's cache folder.
        logger.warning("The renderer is compiled at every start. Set NUMBA_CACHE_DIR to a writable folder.")
    kernel.compile(signature)
    kernel.disable_compile()  # Arguments of any other type are refused, so nothing compiles during a run.
    return cast(F, kernel)


def declare_types(function: Any, result_of: Callable[..., Any]) -> None:
    """`result_of` maps the types of a call's arguments to the type of its result, or to None if none fits."""
    types: Any = numba.types
    templates: Any = numba.core.typing.templates

    def generic(_: Any, kinds: Any, __: Any) -> Any:
        return (result := result_of(*kinds)) and result(*map(types.unliteral, kinds))

    template = type("Template", (templates.AbstractTemplate,), {"key": function, "generic": generic})
    templates.infer_global(function, types.Function(template))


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
