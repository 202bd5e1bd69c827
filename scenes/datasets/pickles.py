"""Reads a pickle of plain data and NumPy arrays. It follows the opcodes itself, and runs no code."""

import pickletools
from dataclasses import dataclass
from typing import Any

import numpy as np

from scenes.base.errors import InputError

MAX_OPCODES = 5_000_000
NUMBER_TYPES = {"b1", "f2", "f4", "f8", *(f"{sign}{size}" for sign in "iu" for size in (1, 2, 4, 8))}
DICTS = {"dict", "defaultdict", "OrderedDict", "ScenarioDescription"}
KNOWN = {
    "builtins": {"dict", "set", "frozenset", "list", "int", "long", "float", "bytes"},
    "collections": {"defaultdict", "OrderedDict"},
    "_codecs": {"encode"},
    "numpy": {"ndarray", "dtype"},
    "numpy.core.multiarray": {"_reconstruct", "scalar"},
    "numpy.core.numeric": {"_frombuffer"},
    "metadrive.scenario.scenario_description": {"ScenarioDescription"},
}
LITERALS = ("INT", "LONG", "FLOAT", "UNICODE", "BYTES", "BYTEARRAY")  # in the names of their opcodes
CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}


@dataclass(frozen=True)
class _Name:
    name: str


@dataclass
class _Type:
    code: str
    byte_order: str = "<"


@dataclass
class Array:
    values: np.ndarray[Any, Any] | None = None  # None unless it holds numbers


def read_pickle(data: bytes, *, where: object) -> object:
    """Sets come back as lists, and arrays as `Array`."""
    machine = _Machine(where)
    try:
        for count, (opcode, argument, _) in enumerate(pickletools.genops(data)):
            if count > MAX_OPCODES:
                raise InputError(f"{where} holds more than the limit of {MAX_OPCODES:,} items.")
            machine.run(opcode.name, argument)
        return machine.stack.pop()
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise InputError(f"{where} is cut short, damaged, or not a pickle of plain data.") from error


class _Machine:
    def __init__(self, where: object) -> None:
        self.stack: list[Any] = []
        self._where, self._marks, self._memo = where, list[int](), dict[int, Any]()
        self._encoded: dict[str, bytes] = {}

    def run(self, opcode: str, argument: Any) -> None:
        stack = self.stack
        match opcode:
            case "MEMOIZE" | "BINPUT" | "LONG_BINPUT":
                self._memo[len(self._memo) if argument is None else argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(self._memo[argument])
            case "MARK":
                self._marks.append(len(stack))
            case "EMPTY_DICT" | "EMPTY_LIST" | "EMPTY_SET":
                stack.append({} if opcode == "EMPTY_DICT" else [])
            case "TUPLE" | "FROZENSET" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(self._take(int(opcode[-1]) if opcode[-1].isdigit() else None)))
            case "APPEND" | "APPENDS" | "ADDITEMS":
                items = self._take(1 if opcode == "APPEND" else None)
                stack[-1].extend(items)
            case "SETITEM" | "SETITEMS":
                items = self._take(2 if opcode == "SETITEM" else None)
                pairs = zip(items[::2], items[1::2], strict=True)
                # Hashing a nested key could take any time, and no scenario has one.
                stack[-1].update((str(key), value) for key, value in pairs if isinstance(key, str | int))
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(self._name(*(argument.split(" ") if argument else self._take(2))))
            case "REDUCE" | "NEWOBJ":
                maker, arguments = self._take(2)
                stack.append(self._make(maker.name, arguments))
            case "BUILD":
                state = stack.pop()
                _fill(stack[-1], state)
            case "PROTO" | "FRAME" | "STOP":
                pass
            case _ if opcode in CONSTANTS:
                stack.append(CONSTANTS[opcode])
            case _ if any(word in opcode for word in LITERALS):
                stack.append(argument)
            case _:
                raise ValueError(opcode)

    def _take(self, count: int | None) -> list[Any]:
        """The top of the stack or, with no count, all since the last mark."""
        start = self._marks.pop() if count is None else len(self.stack) - count
        taken, self.stack[start:] = self.stack[start:], []
        return taken

    def _name(self, module: str, name: str) -> _Name:
        module = module.replace("._core", ".core").replace("__builtin__", "builtins")
        if name not in KNOWN.get(module, ()):
            asked = f"{module}.{name}"[:100]
            raise InputError(
                f"{self._where} asks to run {asked!a}, and only plain data is read from a pickle."
            )
        return _Name(name)

    def _make(self, name: str, arguments: tuple[Any, ...]) -> object:
        match name, arguments:
            case "dtype", (str(code), *_):
                return _Type(code)
            case "_reconstruct", _:
                return Array()
            case "_frombuffer", (data, kind, shape, order, *_):
                return Array(_numbers(data, kind, shape, fortran=order == "F"))
            case "scalar", (_Type(code) as kind, bytes(data)):
                if code.startswith("U") and len(data) < 1000:
                    return data.decode("utf-32-le").rstrip("\0")
                return None if (number := _numbers(data, kind, ())) is None else number.item()
            case "encode", (str(text), "latin1"):  # how protocol 2 writes bytes
                if text not in self._encoded:
                    self._encoded[text] = text.encode("latin1")
                return self._encoded[text]
            case "set" | "frozenset", (list(items),):
                return items
            case "bytes", ():
                return b""
            case _ if name in DICTS:
                return {}
        raise ValueError(name)


def _fill(target: object, state: Any) -> None:
    if isinstance(target, _Type):
        target.byte_order = ">" if state[1] == ">" else "<"
    elif isinstance(target, Array):
        _, shape, kind, fortran, data = state
        target.values = _numbers(data, kind, shape, fortran=bool(fortran))


def _numbers(
    data: bytes, kind: _Type, shape: tuple[int, ...], *, fortran: bool = False
) -> np.ndarray[Any, Any] | None:
    if kind.code not in NUMBER_TYPES:
        return None
    return np.frombuffer(data, kind.byte_order + kind.code).reshape(shape, order="F" if fortran else "C")
