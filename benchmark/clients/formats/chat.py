"""OpenAI's Chat Completions, as many servers speak it."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from benchmark.clients.formats.base import (
    CACHE_MARKER,
    COMMON_ADJUSTMENTS,
    EMPTY_REPLY,
    NO_STREAM,
    CallIds,
    Format,
    Joiner,
    data_url,
    openai_usage,
    present,
    user_parts,
)
from benchmark.clients.loose_json import (
    append_text,
    as_count,
    as_object,
    as_objects,
    as_text,
    dump,
    first_object,
    read_arguments,
    replayable_arguments,
)
from benchmark.dialogue import Briefing, Call, Ending, Json, Prompt, Reply, Usage

COMPLETION_TOKENS = "max_completion_tokens"
NO_STREAM_OPTIONS = "no_stream_options"
SERVER_FAILURES = ("error", "abort", "aborted", "insufficient_system_resource")
# These arrive in pieces. Any other text, such as an id or a signature, arrives whole and may be repeated.
STREAMED_TEXT = {"content", "refusal", "reasoning", "reasoning_content", "arguments", "text", "summary"}


class ChatJoiner(Joiner):
    def __init__(self) -> None:
        self._top: Json = {}
        self._choice: Json = {}
        self._message: Json = {"role": "assistant", "content": None}
        self._open_items: dict[tuple[str, Any, str], Json] = {}
        self._open_braces = Counter[object]()

    def add(self, event: Json) -> None:
        choice = first_object(event.pop("choices", None))
        self._merge(self._message, as_object(choice.pop("delta", None)))
        self._top |= present(**event)
        self._choice |= present(**choice)
        self.done |= bool(choice.get("finish_reason"))

    def close(self) -> None:
        # Some servers give no finish reason.
        said_something = dump(self._message["content"]) not in ("null", '""')
        self.done |= said_something or bool(self._message.get("tool_calls"))

    def reply(self) -> Json:
        return self._top | {"choices": [self._choice | {"message": self._message}]}

    def _merge(self, into: Json, delta: Json) -> None:
        for key, value in delta.items():
            if isinstance(value, str) and key in STREAMED_TEXT:
                if value or into.get(key) is None:
                    append_text(into, key, value)
            elif key == "arguments" and value:  # an object, which comes whole
                into[key] = value
            elif isinstance(value, dict):
                into[key] = as_object(into.get(key))
                self._merge(into[key], value)
            elif isinstance(value, list):
                if not isinstance(into.get(key), list):
                    into[key] = []
                for item in as_objects(value):
                    self._merge(self._item(key, item, into[key]), item)
            elif value or (value is not None and key not in into):
                into[key] = value

    def _item(self, key: str, piece: Json, items: list[Json]) -> Json:
        """The call or reasoning block that a piece continues, or a new one."""
        if key == "tool_calls":
            slot = (key, as_count(piece.pop("index", None)), "")
            current, function = self._open_items.get(slot, {}), as_object(piece.get("function"))
            # Google gives every call the same index, or none, and sometimes no id. Others repeat a call's
            # name in each of its pieces.
            named_twice = function.get("name") and as_object(current.get("function")).get("name")
            arguments_whole = self._open_braces.get(slot) == 0
            another = piece["id"] != current.get("id") if piece.get("id") else arguments_whole
            is_new = bool(named_twice and another)
            if written := function.get("arguments"):
                self._open_braces[slot] += as_text(written).count("{") - as_text(written).count("}")
        else:
            slot = (key, as_count(piece.get("index")), as_text(piece.get("type")))
            is_new = "data" in piece  # Encrypted reasoning arrives whole.
        if is_new or slot not in self._open_items:
            self._open_items[slot] = {}
            items.append(self._open_items[slot])
        return self._open_items[slot]


class Chat(Format):
    history_key = "messages"
    joiner = ChatJoiner
    # `max_tokens` goes first because OpenAI objects to it aloud, while Ollama ignores the other in silence.
    adjustments = {
        COMPLETION_TOKENS: r"^(?=.*max_tokens).*(max_completion_tokens|(un|not )supported)",
        NO_STREAM_OPTIONS: "stream_options",
        **COMMON_ADJUSTMENTS,
    }

    def url(self, *, stream: bool) -> str:
        return self.join_url("chat/completions", version="v1")

    def own_settings(self, briefing: Briefing, adjustments: Collection[str]) -> Json:
        stream = NO_STREAM not in adjustments
        functions = [
            {"name": t.name, "description": t.description, "parameters": t.parameters} for t in briefing.tools
        ]
        return present(
            model=self.endpoint.model,
            tools=[{"type": "function", "function": function} for function in functions],
            tool_choice=functions and "auto",
            reasoning_effort=self.endpoint.reasoning_effort,
            stream=stream,
            stream_options=stream and NO_STREAM_OPTIONS not in adjustments and {"include_usage": True},
            **{COMPLETION_TOKENS if COMPLETION_TOKENS in adjustments else "max_tokens": self.token_cap},
        )

    def preamble(self, briefing: Briefing) -> list[Json]:
        return [{"role": "system", "content": briefing.instructions}]

    def prompt(self, prompt: Prompt) -> list[Json]:
        def content(value: Json) -> str | list[Json]:
            return [_text(dump(value))] if self.endpoint.is_claude else dump(value)

        messages: list[Json] = [
            {"role": "tool", "tool_call_id": r.call.id, "content": content(r.value)} for r in prompt.results
        ]
        parts = user_parts(
            prompt, _text, lambda jpeg: {"type": "image_url", "image_url": {"url": data_url(jpeg)}}
        )
        return [*messages, {"role": "user", "content": parts}] if parts else messages

    def marked(self, message: Json) -> Json | None:
        if not self.endpoint.is_claude:
            return None
        parts = list(message["content"])
        last_text = max(index for index, part in enumerate(parts) if part["type"] == "text")
        parts[last_text] = parts[last_text] | CACHE_MARKER
        return message | {"content": parts}

    def is_reply(self, body: Json) -> bool:
        choice = first_object(body.get("choices"))
        finish = choice.get("finish_reason")
        return finish == "content_filter" or (
            isinstance(choice.get("message"), dict) and finish not in SERVER_FAILURES
        )

    def read(self, body: Json, ids: CallIds) -> tuple[Reply, list[Json]]:
        return read_completion(body, ids)

    def usage(self, body: Json) -> Usage | None:
        reported = body.get("usage") or first_object(body.get("choices")).get("usage")
        usage = openai_usage(as_object(reported), given="prompt", made="completion")
        if usage and self.endpoint.is_claude:
            return replace(usage, cache_write_1h_tokens=usage.cache_write_tokens)
        return usage

    def trace_fields(self, echo: list[Json], reply: Reply) -> Json:
        return {"assistant": {"content": reply.text or None, "tool_calls": echo[0].get("tool_calls", [])}}


def read_completion(body: Json, ids: CallIds) -> tuple[Reply, list[Json]]:
    choice = first_object(body.get("choices"))
    message = as_object(choice.get("message"))
    calls, echoed_calls = [], []
    for call in as_objects(message.get("tool_calls")):
        function = as_object(call.get("function"))
        name, written = as_text(function.get("name")), function.get("arguments")
        arguments, call_id = read_arguments(written), ids.take(call.get("id"))
        calls.append(Call(name, arguments, call_id))
        replayed = function | {
            "name": name or "unnamed",
            "arguments": replayable_arguments(written, arguments),
        }
        echoed_calls.append(call | {"id": call_id, "type": "function", "function": replayed})
    content = message.get("content")
    # Reasoning and signatures go back untouched. Empty fields do not, since strict servers refuse them.
    echo = {k: v for k, v in (message | {"tool_calls": echoed_calls}).items() if v is not None and v != []}
    echo |= {"role": "assistant", "content": content if calls else content or EMPTY_REPLY}
    text = as_text(content) or "".join(as_text(part.get("text")) for part in as_objects(content))
    ending = Ending.CONTENT_FILTER if choice.get("finish_reason") == "content_filter" else None
    return Reply(text, calls, ending), [echo]


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
