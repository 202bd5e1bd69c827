"""Between Chat Completions' messages and those that a Transformers chat template takes.

A model whose tokenizer cannot parse its own tool calls is told of the tools in text, in the Hermes
convention, which Qwen and many other open models are trained on.
"""

import re
from collections.abc import Sequence

from benchmark.clients.loose_json import as_object, as_text, dump, parse, read_arguments
from benchmark.dialogue import Json

TOOLS_IN_TEXT = """

These are your tools:
<tools>
{tools}
</tools>

Write each call as a JSON object inside tags of its own:
<tool_call>
{{"name": "the tool's name", "arguments": {{...}}}}
</tool_call>"""
CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)


def for_template(messages: Sequence[Json]) -> list[Json]:
    """Every content becomes a list of parts, and a call's arguments become an object."""
    converted = []
    for message in messages:
        content = message.get("content") or ""
        parts = [text_part(content)] if isinstance(content, str) else list(map(_part, content))
        converted.append(message | {"content": parts})
        if calls := message.get("tool_calls"):
            converted[-1]["tool_calls"] = [call | {"function": _function(call)} for call in calls]
    return converted


def with_tools_in_text(messages: Sequence[Json], tools: Sequence[Json]) -> list[Json]:
    """Takes messages from `for_template`. Results join the user's turn, so that the roles alternate."""
    turns: list[Json] = []
    for message in messages:
        role, parts = message["role"], list(message["content"])
        if role == "system":
            parts.append(text_part(TOOLS_IN_TEXT.format(tools="\n".join(map(dump, tools)))))
        elif role == "tool":
            role, parts = "user", [_tagged("tool_response", parts[0]["text"])]
        parts += [_tagged("tool_call", dump(call["function"])) for call in message.get("tool_calls", [])]
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += parts
        else:
            turns.append({"role": role, "content": parts})
    return turns


def read_calls_in_text(text: str) -> Json:
    """The reply as a message. A broken call is kept without arguments, so that the model is told of it."""
    thoughts, mark, said = text.rpartition("</think>")  # A model may plan calls in its reasoning.
    said, opening, unfinished_thoughts = said.partition("<think>")
    calls = []
    for written in CALL.findall(said):
        try:
            call = as_object(parse(written))
        except ValueError:
            call = {"arguments": written}
        function = {"name": as_text(call.get("name")), "arguments": call.get("arguments", {})}
        calls.append({"type": "function", "function": function})
    content = thoughts + mark + CALL.sub("", said) + opening + unfinished_thoughts
    return {"role": "assistant", "content": content.strip(), "tool_calls": calls}


def _function(call: Json) -> Json:
    return {**call["function"], "arguments": read_arguments(call["function"]["arguments"]) or {}}


def _part(part: Json) -> Json:
    return {"type": "image", "url": part["image_url"]["url"]} if part["type"] == "image_url" else part


def _tagged(tag: str, text: str) -> Json:
    return text_part(f"<{tag}>\n{text}\n</{tag}>\n")


def text_part(text: str) -> Json:
    return {"type": "text", "text": text}
