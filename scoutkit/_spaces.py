"""Observations and actions as Gymnasium spaces. Neither has a fixed size, so a batch of them is a tuple."""

import pickle
import shutil
import tempfile
from collections.abc import Sequence
from multiprocessing.util import Finalize
from pathlib import Path
from string import ascii_uppercase
from typing import Any, TypeVar

from gymnasium import Space
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

from benchmark.agents.interface import Action, ActionError, Observation, completion_of
from benchmark.dialogue import Json, Tool

T = TypeVar("T")


class Observations(Space[Observation]):
    is_np_flattenable = False

    def sample(self, mask: Any = None, probability: Any = None) -> Observation:
        return Observation(instructions="", tools=[], text="", results=[], pictures={})

    def contains(self, x: Any) -> bool:
        kinds = {key: type(value) for key, value in self.sample().items()}
        return isinstance(x, dict) and {key: type(value) for key, value in x.items()} == kinds

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Observations)

    def __repr__(self) -> str:
        return "Observations()"


class Actions(Space[Action]):
    is_np_flattenable = False

    def __init__(self, tools: Sequence[Tool]) -> None:
        super().__init__()
        self.tools = list(tools)

    def sample(self, mask: Any = None, probability: Any = None) -> Action:
        """One call whose arguments fit its schema or, where there are no tools, an option's letter."""
        if not self.tools:
            return self._one_of(ascii_uppercase[:8])
        tool = self._one_of(self.tools)
        return [{"name": tool.name, "arguments": self._value(tool.parameters)}]

    def contains(self, x: Any) -> bool:
        try:
            completion_of(x)
        except ActionError:
            return False
        return True

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Actions) and self.tools == other.tools

    def __repr__(self) -> str:
        return f"Actions({', '.join(tool.name for tool in self.tools) or 'text'})"

    def _one_of(self, options: Sequence[T]) -> T:
        return options[int(self.np_random.integers(len(options)))]

    def _value(self, schema: Json) -> Any:
        if "enum" in schema:
            return self._one_of(schema["enum"])
        match schema.get("type"):
            case "object":
                return {key: self._value(part) for key, part in schema.get("properties", {}).items()}
            case "array":
                return [self._value(schema.get("items", {})) for _ in range(schema.get("minItems", 1))]
            case "number":
                return self.np_random.uniform(schema.get("minimum", -1), schema.get("maximum", 1))
            case "integer":
                return schema.get("minimum", 0)
            case "boolean":
                return self._one_of([False, True])
        return ""


class _Batch(Sequence[Observation]):
    """The latest observation of each process of an `AsyncVectorEnv`.

    By default that passes observations through shared memory of a fixed size. Ours have none, and use files.
    """

    def __init__(self, count: int) -> None:
        folder = tempfile.mkdtemp(prefix="scoutkit-")
        self.files = [Path(folder, str(place)) for place in range(count)]
        Finalize(self, shutil.rmtree, [folder], exitpriority=0)  # It runs only in this process.

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, place: Any) -> Any:
        return pickle.loads(self.files[place].read_bytes())

    def __deepcopy__(self, memo: object) -> tuple[Observation, ...]:
        """`AsyncVectorEnv` returns a deep copy from each step."""
        return tuple(self)


@create_shared_memory.register(Observations)
def _create(space: Observations, n: int = 1, ctx: Any = None) -> Any:
    return _Batch(n)


@read_from_shared_memory.register(Observations)
def _read(space: Observations, shared_memory: _Batch, n: int = 1) -> Any:
    return shared_memory


@write_to_shared_memory.register(Observations)
def _write(space: Observations, index: int, value: Observation, shared_memory: _Batch) -> None:
    shared_memory.files[index].write_bytes(pickle.dumps(value))
