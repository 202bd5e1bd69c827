from collections.abc import Sequence
from uuid import uuid4

from benchmark.clients.formats.base import CallIds
from benchmark.clients.formats.chat import read_completion
from benchmark.clients.loose_json import dump, load
from benchmark.dialogue import Call, Json, Prompt, Receipt, Reply, Usage
from benchmark.track import Script


class ScriptedModel:
    """A baseline in a model's place. Its replies are recorded as chat completions, and cost nothing."""

    def __init__(self, script: Script) -> None:
        self._script, self._call_ids = script, CallIds()
        self._next: Sequence[Call] | str | None = None

    def show(self, prompt: Prompt) -> None:
        self._next = next(self._script) if self._next is None else self._script.send(prompt)

    def ask(self, turn: int) -> Receipt:
        if isinstance(reply := self._next or "", str):
            body = completion(reply)
        else:
            body = completion([{"name": call.name, "arguments": dump(call.arguments)} for call in reply])
        return Receipt(id=uuid4().hex, body=body, seconds=0.0, usage=Usage(0, 0), cost_usd=0.0)

    def accept(self, receipt: Receipt) -> Reply:
        return reply_in(receipt.body, self._call_ids)


def completion(reply: str | list[Json]) -> str:
    """The body of a chat completion that says this text, or calls these functions."""
    message: Json = {"role": "assistant", "content": reply}
    if not isinstance(reply, str):
        message |= {"content": None, "tool_calls": [{"function": function} for function in reply]}
    return dump({"choices": [{"message": message}]})


def reply_in(body: str, ids: CallIds) -> Reply:
    return read_completion(load(body), ids)[0]
