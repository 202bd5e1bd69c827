"""An episode as rows of a dataset: the conversation that the `chat` format would have had."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmark.clients.formats.base import EMPTY_REPLY, user_parts
from benchmark.clients.formats.chat import function_tools
from benchmark.clients.loose_json import dump
from benchmark.dialogue import Briefing, Json, Prompt, Reply
from benchmark.vision.messages import text_part, with_tools_in_text


@dataclass(frozen=True, slots=True)
class Row:
    messages: list[Json]  # with a placeholder for each picture
    tools: list[Json]
    jpegs: list[bytes]


def rows_of(briefing: Briefing, turns: Sequence[tuple[Prompt, Reply]], *, tools_in_text: bool) -> list[Row]:
    """On a track that keeps no history, each sound reply is a row of its own."""
    conversations = [turns] if briefing.keeps_history else [[turn] for turn in turns if not turn[1].flaw]
    return [_row(briefing, each, tools_in_text) for each in conversations if each]


def _row(briefing: Briefing, turns: Sequence[tuple[Prompt, Reply]], tools_in_text: bool) -> Row:
    messages: list[Json] = [{"role": "system", "content": [text_part(briefing.instructions)]}]
    for prompt, reply in turns:
        messages += [*_prompt(prompt), _reply(reply)]
    if (tools := function_tools(briefing)) and tools_in_text:
        messages, tools = with_tools_in_text(messages, tools), []
    return Row(messages, tools, [jpeg for prompt, _ in turns for jpeg in prompt.pictures.values()])


def _prompt(prompt: Prompt) -> Iterator[Json]:
    for result in prompt.results:
        call, content = result.call, [text_part(dump(result.value))]
        yield {"role": "tool", "tool_call_id": call.id, "name": call.name, "content": content}
    if parts := user_parts(prompt, text_part, lambda jpeg: {"type": "image"}):
        yield {"role": "user", "content": parts}


def _reply(reply: Reply) -> Json:
    calls = [
        {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments or {}}}
        for c in reply.calls
    ]
    message = {"role": "assistant", "content": [text_part(reply.text or ("" if calls else EMPTY_REPLY))]}
    return message | {"tool_calls": calls} if calls else message
