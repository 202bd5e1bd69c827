"""A track as an environment of TRL's `GRPOTrainer`, which takes a class's public methods for its tools."""

import io
from collections.abc import Callable, Iterable
from inspect import Parameter, Signature
from operator import index
from typing import Any, ClassVar, Unpack

from PIL import Image

from benchmark.agents.interface import Action, Observation
from benchmark.clients.loose_json import dump
from benchmark.dialogue import MAX_CALLS_PER_EPISODE, Json
from benchmark.vision.messages import text_part
from scenes.base.errors import InputError
from scoutkit._ablations import Ablations
from scoutkit._environment import Environment, make

# TRL goes on with a rollout only after a tool call, so a track without tools is given this one.
ANSWER = {
    "name": "answer",
    "description": "Give your answer to the latest question. The result is the next question.",
    "parameters": {"properties": {"text": {"type": "string", "description": "Your answer."}}},
}
PYTHON_TYPES = {
    "string": str,
    "number": float,
    "integer": int,
    "boolean": bool,
    "array": list,
    "object": dict,
}
OVER = "The episode is over."


def grpo_environment(
    track: str = "mapping", *, level: str | None = None, **ablations: Unpack[Ablations]
) -> "type[Rollout]":
    """A class to give `GRPOTrainer` as its `environment_factory`, with its `dataset` as `train_dataset`."""
    first, _ = make(track, level=level, **ablations).reset(seed=0)
    if first["tools"]:
        # TRL does not say where a reply ends, so each call is played as one, and TRL limits the replies.
        ablations["max_turns"] = MAX_CALLS_PER_EPISODE
        methods = {tool["name"]: _method(tool, _as_call) for tool in first["tools"]}
    else:
        methods = {"answer": _method(ANSWER, lambda name, arguments: str(arguments.get("text", "")))}
    settings = {
        "_make": staticmethod(lambda: make(track, level=level, **ablations)),
        "_instructions": first["instructions"],
    }
    return type(track.capitalize(), (Rollout,), methods | settings)


class Rollout:
    _make: "staticmethod[[], Environment]"
    _instructions: ClassVar[str]

    def __init__(self) -> None:
        self._environment, self._score, self._is_over = self._make(), 0.0, True

    @classmethod
    def dataset(cls, seeds: Iterable[int]) -> Any:
        """A row for each task. The rollouts of a group are reset with one row, and so play the same task."""
        from datasets import Dataset

        prompt = [{"role": "system", "content": cls._instructions}, {"role": "user", "content": ""}]
        return Dataset.from_list([{"prompt": prompt, "seed": index(seed)} for seed in seeds])

    def reset(self, *, seed: int | None = None, **row: object) -> list[Json]:
        if seed is None:
            raise InputError(
                "A row has no seed, so a group's rollouts would play different tasks. "
                "Give the trainer this class's `dataset(range(COUNT))` as its `train_dataset`."
            )
        observation, _ = self._environment.reset(seed=seed)
        self._score, self._is_over = 0.0, False
        return _parts(observation)

    def get_reward(self) -> float:
        """The task's headline score, for the answer as it stands."""
        return self._score

    def _step(self, action: Action) -> list[Json]:
        if self._is_over:
            return [text_part(dump({"error": OVER}))]
        observation, _, terminated, truncated, info = self._environment.step(action)
        self._score, self._is_over = info["score"], terminated or truncated
        return _parts(observation) or [text_part(OVER)]


def _as_call(name: str, arguments: Json) -> Action:
    return [{"name": name, "arguments": arguments}]


def _method(tool: Json, action_of: Callable[[str, Json], Action]) -> Callable[..., list[Json]]:
    """Transformers reads the schema back from its signature and docstring. The track checks each call."""

    def method(self: Rollout, /, **arguments: Any) -> list[Json]:
        return self._step(action_of(tool["name"], arguments))

    schemas: dict[str, Json] = tool["parameters"].get("properties", {})
    required = tool["parameters"].get("required", schemas)
    hints = {name: PYTHON_TYPES.get(str(schema.get("type")), Any) for name, schema in schemas.items()}
    parameters = [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            annotation=hint,
            default=Parameter.empty if name in required else None,
        )
        for name, hint in hints.items()
    ]
    described = "".join(f"\n    {name}: {_describe(schema)}" for name, schema in schemas.items())
    method.__name__, method.__annotations__ = tool["name"], hints
    method.__doc__ = tool["description"] + (f"\n\nArgs:{described}" if described else "")
    vars(method)["__signature__"] = Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *parameters])
    return method


def _describe(schema: Json) -> str:
    """A type hint cannot name the keys of an object, so what is nested goes into the description."""
    rest = {key: value for key, value in schema.items() if key not in ("type", "description")}
    words = [schema.get("description"), f"Its schema is {dump(rest)}" if rest else None]
    return " ".join(filter(None, words)) or f"Any {schema.get('type', 'value')}."


def _parts(observation: Observation) -> list[Json]:
    parts = [text_part(dump(result)) for result in observation["results"]]
    for name, jpeg in observation["pictures"].items():
        parts += [text_part(name), {"type": "image", "image": Image.open(io.BytesIO(jpeg))}]
    return [*parts, text_part(observation["text"])] if observation["text"] else parts
