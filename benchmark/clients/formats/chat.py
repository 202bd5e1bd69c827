"""OpenAI's Chat Completions, as many servers speak it."""

from collections.abc import Collection

from msgspec.structs import replace

from benchmark.clients.finishes import FINISHES, Finish
from benchmark.clients.formats.base import (
    AFTER_RESULTS,
    CACHE_MARKER,
    COMMON_ADJUSTMENTS,
    EMPTY_REPLY,
    NO_ECHOED_REASONING,
    NO_STREAM,
    ROLES_MUST_ALTERNATE,
    CallIds,
    Format,
    data_url,
    openai_usage,
    present,
    user_parts,
    within_call_limit,
)
from benchmark.clients.formats.chat_stream import ChatJoiner
from benchmark.clients.loose_json import (
    as_object,
    as_objects,
    as_text,
    dump,
    first_object,
    read_arguments,
    replayable_arguments,
)
from benchmark.dialogue import Briefing, Call, Json, Prompt, Reply, Usage

COMPLETION_TOKENS = "max_completion_tokens"
NO_STREAM_OPTIONS = "no_stream_options"
REASONING_KEYS = ("reasoning", "reasoning_content", "reasoning_details", "thinking_blocks")


class Chat(Format):
    history_key = "messages"
    joiner = ChatJoiner
    # `max_tokens` is tried first: OpenAI refuses it with an error, while Ollama silently ignores the other
    # name.
    adjustments = {
        COMPLETION_TOKENS: r"^(?=.*max_tokens).*(max_completion_tokens|(un|not )supported)",
        NO_STREAM_OPTIONS: "stream_options",
        AFTER_RESULTS: ROLES_MUST_ALTERNATE,
        NO_ECHOED_REASONING: r"^(?=.*reasoning(_content|_details|['\"`])).*(unsupported|not permitted|extra)",
        **COMMON_ADJUSTMENTS,
    }

    def url(self, *, stream: bool) -> str:
        return self.join_url("chat/completions", version="v1")

    def own_settings(self, briefing: Briefing, adjustments: Collection[str]) -> Json:
        stream = NO_STREAM not in adjustments
        return present(
            model=self.endpoint.model,
            tools=function_tools(briefing),
            tool_choice=briefing.tools and "auto",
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

    def adjusted(self, messages: list[Json], adjustments: Collection[str]) -> list[Json]:
        if NO_ECHOED_REASONING in adjustments:
            messages = [{k: v for k, v in message.items() if k not in REASONING_KEYS} for message in messages]
        return super().adjusted(messages, adjustments)

    def is_reply(self, body: Json) -> bool:
        choice = first_object(body.get("choices"))
        return isinstance(choice.get("message"), dict) or bool(self.finish_reason(body))

    def finish_reason(self, body: Json) -> str:
        choice = first_object(body.get("choices"))
        # Gateways turn a provider's reason into "stop" or "error", and keep the true one beside it.
        native = (choice | as_object(choice.get("provider_specific_fields"))).get("native_finish_reason")
        if FINISHES.get(native := as_text(native).lower(), Finish.WHOLE) is not Finish.WHOLE:
            return str(native)
        return as_text(choice.get("finish_reason")).lower()

    def has_reasoning(self, body: Json) -> bool:
        message = as_object(first_object(body.get("choices")).get("message"))
        parts = as_objects(message.get("content"))
        return any(map(message.get, REASONING_KEYS)) or any(part.get("thinking") for part in parts)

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


def function_tools(briefing: Briefing) -> list[Json]:
    functions = [
        {"name": t.name, "description": t.description, "parameters": t.parameters} for t in briefing.tools
    ]
    return [{"type": "function", "function": function} for function in functions]


def read_completion(body: Json, ids: CallIds) -> tuple[Reply, list[Json]]:
    message = as_object(first_object(body.get("choices")).get("message"))
    calls, echoed_calls = [], []
    for call in within_call_limit(message.get("tool_calls")):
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
    return Reply(text, calls), [echo]


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
