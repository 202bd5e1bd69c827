"""Eight numbers as one value, which LLVM keeps in vector registers on any processor.

LLVM's own vectoriser handles long plain loops. A triangle's share of a row is often two or three pixels, and
there its checks and remainders cost more than the work.

Operators act lane by lane and round as they do on single numbers. A single number beside lanes takes their
type. `array[lanes_from(i)]` reads or writes eight neighbours, and `array[lanes]` reads from eight places.
`wide_from` gives sixteen, for arithmetic alone. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba.core.cgutils
import numba.extending
from llvmlite import ir

from scenes.render.cpu.native import declare_types
from scenes.render.cpu.records import LANES, WIDE

types: Any = numba.types
extending: Any = numba.extending
cgutils: Any = numba.core.cgutils
_WORD = ir.IntType(32)


class Lanes(numba.types.Type):
    def __init__(self, dtype: Any, count: int = LANES) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


class _Neighbours(numba.types.Type):
    """An index that stands for several."""

    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Neighbours({count})")


def _lanes_model(models: Any, kind: Lanes) -> Any:
    element = models.lookup(kind.dtype).get_value_type()
    return extending.models.PrimitiveModel(models, kind, ir.VectorType(element, kind.count))


def _neighbours_model(models: Any, kind: Any) -> Any:
    return extending.models.PrimitiveModel(models, kind, cgutils.intp_t)


extending.register_model(Lanes)(_lanes_model)
extending.register_model(_Neighbours)(_neighbours_model)


class _Call:
    """A call that is being turned into LLVM's instructions."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values, self.kinds = context, builder, values, signature.args
        self.result = signature.return_type

    def number(self, place: int, dtype: Any) -> Any:
        return self.context.cast(self.builder, self.values[place], self.kinds[place], dtype)

    def lanes(self, place: int, kind: Lanes) -> Any:
        if isinstance(self.kinds[place], Lanes):
            return self.values[place]
        first = self.joined([self.number(place, kind.dtype)])
        return self.builder.shuffle_vector(first, first, ir.VectorType(_WORD, kind.count)(None))

    def joined(self, numbers: list[Any]) -> Any:
        vector = ir.VectorType(numbers[0].type, len(numbers))(None)
        for lane, number in enumerate(numbers):
            vector = self.builder.insert_element(vector, number, _WORD(lane))
        return vector

    def address(self, index: Any, kind: Any) -> Any:
        """A pointer to a `kind` at element `index` of the call's first argument, an array or a pointer."""
        start = self.values[0]
        if isinstance(self.kinds[0], types.Array):
            start = self.context.make_array(self.kinds[0])(self.context, self.builder, start).data
        return self.builder.bitcast(self.builder.gep(start, [index]), kind.as_pointer())

    def rows(self, width: int) -> list[Any]:
        """For each lane of the second argument, the `width` elements of the first that start there."""
        row = ir.VectorType(self.context.get_value_type(self.kinds[0].dtype), width)
        places = [self.builder.extract_element(self.values[1], _WORD(lane)) for lane in range(LANES)]
        addresses = [self.address(self.builder.zext(place, cgutils.intp_t), row) for place in places]
        return [self.builder.load(address, align=1) for address in addresses]

    def paired(self, vectors: list[Any], places: Any) -> list[Any]:
        """Shuffles each pair of vectors into one, which has their elements at `places`."""
        mask = ir.VectorType(_WORD, len(places))(list(places))
        return [self.builder.shuffle_vector(*vectors[at : at + 2], mask) for at in range(0, len(vectors), 2)]

    def columns(self, width: int) -> list[Any]:
        """`rows`, transposed. No shuffle crosses the middle of a register, since those are slow."""
        rows, step = self.rows(width), 4 // width
        registers = []
        for first in range(0, 4, step):
            pieces = rows[first : first + step] + rows[first + 4 : first + 4 + step]
            while len(pieces) > 1:
                pieces = self.paired(pieces, range(2 * pieces[0].type.count))
            registers += pieces
        return self.unzipped(registers)

    def unzipped(self, registers: list[Any]) -> list[Any]:
        if len(registers) == 1:
            return registers
        evens = self.unzipped(self.paired(registers, [0, 2, 8, 10, 4, 6, 12, 14]))
        odds = self.unzipped(self.paired(registers, [1, 3, 9, 11, 5, 7, 13, 15]))
        return [column for pair in zip(evens, odds, strict=True) for column in pair]

    def llvm(self, name: str) -> Any:
        """Calls one of LLVM's intrinsics on the call's first argument."""
        dtype, value = self.kinds[0].dtype, self.values[0]
        name = f"llvm.{name}.v{value.type.count}{'f' if dtype in types.real_domain else 'i'}{dtype.bitwidth}"
        signature = ir.FunctionType(self.context.get_value_type(self.result), [value.type])
        return self.builder.call(
            cgutils.get_or_insert_function(self.builder.module, signature, name), [value]
        )


def _define(function: Any, result: Callable[..., Any], emit: Callable[[_Call], Any], *forms: Any) -> Any:
    """`result` gives the type of a call whose arguments fit one of the `forms`."""

    def typer(*kinds: Any) -> Any:
        fitting = (len(form) == len(kinds) and all(map(isinstance, kinds, form)) for form in forms)
        return result(*kinds) if any(fitting) else None

    declare_types(function, typer)
    for form in forms:
        extending.lower_builtin(function, *form)(lambda *call: emit(_Call(*call)))
    return function


def _function(result: Callable[..., Any], emit: Callable[[_Call], Any], *forms: Any) -> Callable[..., Any]:
    def only_compiled(*_: Any) -> Any:
        raise NotImplementedError("Only compiled code has lanes.")

    _define(only_compiled, result, emit, *forms)
    return only_compiled


def _shared(*kinds: Any) -> Any:
    """The `Lanes` type among the arguments' types, or None if they have several."""
    found = {kind for kind in kinds if isinstance(kind, Lanes)}
    return found.pop() if len(found) == 1 else None


_PAIRS = [(Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)]
_MEMORY = [types.Array, types.CPointer]


def _mask(*kinds: Any) -> Any:
    return (kind := _shared(*kinds)) and Lanes(types.boolean, kind.count)


def _operator(name: str, of_floats: str, of_integers: str, *sign: str) -> None:
    def emit(call: _Call) -> Any:
        kind = _shared(*call.kinds)
        instruction = getattr(call.builder, of_floats if kind.dtype in types.real_domain else of_integers)
        return instruction(*sign, call.lanes(0, kind), call.lanes(1, kind))

    if sign:
        _define(getattr(operator, name), _mask, emit, *_PAIRS)
    else:
        for each in (f"__{name}__", f"__i{name}__"):
            _define(getattr(operator, each), _shared, emit, *_PAIRS)


for _name in ("add", "sub", "mul"):
    _operator(_name, f"f{_name}", _name)
_operator("truediv", "fdiv", "")
for _name, _instruction in {"and": "and_", "or": "or_", "lshift": "shl", "rshift": "lshr"}.items():
    _operator(_name, "", _instruction)
for _name, _sign in {"lt": "<", "le": "<=", "eq": "==", "ge": ">=", "gt": ">"}.items():
    _operator(_name, "fcmp_ordered", "icmp_signed", _sign)
_define(operator.invert, _shared, lambda call: call.builder.not_(call.values[0]), (Lanes,))
_define(abs, _shared, lambda call: call.llvm("fabs"), (Lanes,))


def _store(call: _Call) -> None:
    lanes = call.lanes(2, Lanes(call.kinds[0].dtype, call.kinds[1].count))
    call.builder.store(lanes, call.address(call.values[1], lanes.type), align=1)


def _convert(call: _Call) -> Any:
    old, new = call.kinds[0].dtype, call.result.dtype
    grows = new.bitwidth > old.bitwidth
    instruction = {
        (True, True): "fpext" if grows else "fptrunc",
        (True, False): "fptosi",
        (False, True): "sitofp",
        (False, False): "zext" if grows else "trunc",
    }[old in types.real_domain, new in types.real_domain]
    return getattr(call.builder, instruction)(call.values[0], call.context.get_value_type(call.result))


_define(
    operator.getitem,
    lambda lanes, _: lanes.dtype,
    lambda call: call.builder.extract_element(*call.values),
    (Lanes, types.Integer),
)
_define(
    operator.getitem,
    lambda array, at: Lanes(array.dtype, at.count),
    lambda call: call.builder.load(
        call.address(call.values[1], call.context.get_value_type(call.result)), align=1
    ),
    *((memory, _Neighbours) for memory in _MEMORY),
)
_define(
    operator.getitem,
    lambda array, _: Lanes(array.dtype),
    lambda call: call.columns(1)[0],
    *((m, Lanes) for m in _MEMORY),
)
_define(
    operator.setitem,
    lambda *_: types.none,
    _store,
    *((memory, _Neighbours, value) for memory in _MEMORY for value in (Lanes, types.Number)),
)


def _from(count: int) -> Callable[..., Any]:
    return _function(lambda _: _Neighbours(count), lambda call: call.number(0, types.intp), (types.Integer,))


def _numbers(count: int) -> Callable[..., Any]:
    """0, 1, 2 and so on, as 32-bit integers."""
    return _function(
        lambda: Lanes(types.int32, count), lambda call: call.joined([*map(_WORD, range(count))]), ()
    )


lanes_from, lane_numbers = _from(LANES), _numbers(LANES)
wide_from, wide_numbers = _from(WIDE), _numbers(WIDE)
# `convert(lanes, f64)`. Floats become integers by dropping their fractions, and must fit.
convert = _function(lambda lanes, to: Lanes(to.dtype, lanes.count), _convert, (Lanes, types.NumberClass))


def _rows(width: int, *, read: int) -> Callable[..., Any]:
    return _function(
        lambda pointer, _: types.UniTuple(Lanes(pointer.dtype), width),
        lambda call: call.context.make_tuple(call.builder, call.result, call.columns(read)[:width]),
        (types.CPointer, Lanes),
    )


# `pairs_at(pointer, lanes)` is `pointer[lanes], pointer[lanes + 1]`, in fewer reads. A triple needs one
# more element after it.
pairs_at, triples_at, quads_at = _rows(2, read=2), _rows(3, read=4), _rows(4, read=4)
# `reinterpret(lanes, i32)`: the same bits, as another type of that size.
reinterpret = _function(
    lambda lanes, to: Lanes(to.dtype, lanes.count),
    lambda call: call.builder.bitcast(call.values[0], call.context.get_value_type(call.result)),
    (Lanes, types.NumberClass),
)
where = _function(
    lambda _, *choices: _shared(*choices) if isinstance(choices[0], Lanes) else Lanes(choices[0]),
    lambda call: call.builder.select(call.values[0], call.lanes(1, call.result), call.lanes(2, call.result)),
    *((Lanes, *pair) for pair in [*_PAIRS[:2], (types.Number, types.Number)]),
)
# An integer with a bit set for each lane that is true.
true_lanes = _function(
    lambda _: types.intp,
    lambda call: call.builder.zext(call.builder.bitcast(call.values[0], ir.IntType(LANES)), cgutils.intp_t),
    (Lanes,),
)
ALL_LANES = (1 << LANES) - 1
# The place of an integer's lowest set bit.
first_lane = _function(
    lambda _: types.intp, lambda call: call.builder.cttz(call.values[0], cgutils.true_bit), (types.Integer,)
)
sqrt = _function(_shared, lambda call: call.llvm("sqrt"), (Lanes,))
floor = _function(_shared, lambda call: call.llvm("floor"), (Lanes,))
ceil = _function(_shared, lambda call: call.llvm("ceil"), (Lanes,))
# The smallest and the largest lane, for integers only.
least = _function(lambda lanes: lanes.dtype, lambda call: call.llvm("vector.reduce.smin"), (Lanes,))
most = _function(lambda lanes: lanes.dtype, lambda call: call.llvm("vector.reduce.smax"), (Lanes,))


def _bound(sign: str) -> Callable[..., Any]:
    def emit(call: _Call) -> Any:
        value, limit = call.values[0], call.lanes(1, call.result)
        compare = (
            call.builder.fcmp_ordered if call.result.dtype in types.real_domain else call.builder.icmp_signed
        )
        return call.builder.select(compare(sign, value, limit), value, limit)

    return _function(_shared, emit, *_PAIRS[:2])


# `at_least(lanes, limit)`. NaN gives the limit.
at_least, at_most = _bound(">"), _bound("<")
