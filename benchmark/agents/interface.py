"""What an agent is handed and what it returns, and how both map to prompts and replies."""

import json
import pickle
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypedDict

from benchmark.clients.answer import require_small
from benchmark.clients.loose_json import JsonLimitError, count_values, dump, require_few_values
from benchmark.clients.scripted import completion
from benchmark.dialogue import Briefing, Json, Prompt, Reply

ACTION_SHAPE = 'An action is a string, or a list of calls like {"name": "TOOL", "arguments": {}}'


class Observation(TypedDict):
    """What a model would be sent. Each one is new, so an agent may keep or change it."""

    instructions: str
    tools: list[Json]  # each with its `name`, `description` and `parameters`, which is a JSON schema
    text: str
    results: list[Json]  # one for each call of the last action; a refused call's is {"error": why}
    pictures: dict[str, bytes]  # JPEGs by name


Action: TypeAlias = Sequence[Mapping[str, Any]] | str
Agent: TypeAlias = Callable[[Observation], Action]
AgentFactory: TypeAlias = Callable[[], Agent]
"""Usually a class. It is called once for each episode."""


class ActionError(ValueError):
    """The value is no action at all. A well-formed call that is wrong gets an error as its result instead."""


class Observer:
    """Turns an episode's prompts into observations."""

    def __init__(self, briefing: Briefing) -> None:
        self._instructions = briefing.instructions
        tools = [
            {"name": t.name, "description": t.description, "parameters": t.parameters} for t in briefing.tools
        ]
        self._tools = pickle.dumps(tools)  # Unpickling is the quickest deep copy.

    def observe(self, prompt: Prompt) -> Observation:
        return Observation(
            instructions=self._instructions,
            tools=pickle.loads(self._tools),
            text=prompt.text,
            # Through JSON, so that they are as an endpoint gets them and share nothing with the environment.
            results=json.loads(dump([result.value for result in prompt.results])),
            pictures=dict(prompt.pictures),
        )


def completion_of(action: Action) -> str:
    """The action as the body of a chat completion, which is how it is recorded and sent."""
    if not isinstance(action, str | list | tuple):
        raise ActionError(f"{ACTION_SHAPE}, not {action!r:.200}.")
    body = completion(action if isinstance(action, str) else [_function(call) for call in action])
    try:
        require_small(len(body))
        require_few_values(count_values(body))
    except JsonLimitError as error:
        raise ActionError(f"The action is {error}, which is more than a reply may be.") from None
    return body


def action_of(reply: Reply) -> Action:
    calls = [{"name": call.name, "arguments": call.arguments} for call in reply.calls]
    return calls or reply.text


def _function(call: object) -> Json:
    if not isinstance(call, Mapping) or not isinstance(call.get("name"), str) or call.keys() - _CALL_KEYS:
        raise ActionError(f"{ACTION_SHAPE}, and {call!r:.200} is not such a call.")
    arguments = call.get("arguments", {})
    try:  # Text is what a model wrote, and is read as any model's arguments are.
        written = arguments if isinstance(arguments, str) else _ARGUMENTS.encode(arguments)
    except (TypeError, ValueError, RecursionError) as error:
        raise ActionError(f"The arguments of {call['name']!r:.100} are not JSON: {error}.") from None
    return {"name": call["name"], "arguments": written}


def _plain(value: Any) -> Any:
    """Arrays, tensors and their scalars become lists and numbers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"they hold a {type(value).__name__}")


_CALL_KEYS = {"name", "arguments", "id"}
_ARGUMENTS = json.JSONEncoder(separators=(",", ":"), default=_plain)
