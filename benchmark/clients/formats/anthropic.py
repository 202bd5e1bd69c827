"""Anthropic's Messages API."""

from collections.abc import Collection

from benchmark.clients.formats.base import (
    CACHE_MARKER,
    EMPTY_REPLY,
    NO_STREAM,
    CallIds,
    Format,
    Joiner,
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
    read_arguments,
)
from benchmark.dialogue import Briefing, Call, Ending, Json, Prompt, Reply, Usage

MAX_TOKENS = 16_384
ENDINGS = {"refusal": Ending.CONTENT_FILTER, "model_context_window_exceeded": Ending.CONTEXT_OVERFLOW}
# A streamed call keeps the text of its input under this key, so that a call cut short is seen to be.
STREAMED_INPUT = "partial_json"


class AnthropicJoiner(Joiner):
    def __init__(self) -> None:
        self._message: Json = {}
        self._blocks: dict[int | None, Json] = {}

    def add(self, event: Json) -> None:
        delta, index = as_object(event.get("delta")), as_count(event.get("index"))
        match event.get("type"):
            case "message_start":
                self._message = as_object(event.get("message"))
            case "content_block_start":
                self._blocks[index] = as_object(event.get("content_block"))
            case "content_block_delta" if index in self._blocks:
                for key in delta.keys() & {"text", "thinking", "signature", STREAMED_INPUT}:
                    append_text(self._blocks[index], key, as_text(delta[key]))
            case "message_delta":
                counts = {k: v for k, v in as_object(event.get("usage")).items() if v}
                self._message |= delta | {"usage": as_object(self._message.get("usage")) | counts}
                self.done |= bool(delta.get("stop_reason"))
            case "message_stop":
                self.done = True

    def reply(self) -> Json:
        return self._message | {"content": list(self._blocks.values())}


class Anthropic(Format):
    history_key = "messages"
    joiner = AnthropicJoiner

    def url(self, *, stream: bool) -> str:
        return self.join_url("messages", version="v1", always_versioned=True)

    def headers(self) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01", **present(**{"x-api-key": self.endpoint.api_key})}

    def own_settings(self, briefing: Briefing, adjustments: Collection[str]) -> Json:
        effort = self.endpoint.reasoning_effort
        return present(
            model=self.endpoint.model,
            max_tokens=self.token_cap or MAX_TOKENS,
            system=briefing.instructions,
            tools=[
                {"name": t.name, "description": t.description, "input_schema": t.parameters}
                for t in briefing.tools
            ],
            output_config=present(effort=effort != "none" and effort),
            stream=NO_STREAM not in adjustments,
        )

    def prompt(self, prompt: Prompt) -> list[Json]:
        results = [
            {
                "type": "tool_result",
                "tool_use_id": r.call.id,
                "content": dump(r.value),
                **present(is_error=r.refused),
            }
            for r in prompt.results
        ]
        parts = user_parts(
            prompt,
            lambda text: {"type": "text", "text": text},
            lambda jpeg: {
                "type": "image",
                "source": {"type": "base64", "media_type": "image/jpeg", "data": jpeg},
            },
        )
        return [{"role": "user", "content": results + parts}]

    def marked(self, message: Json) -> Json:
        *earlier, last = message["content"]
        return message | {"content": [*earlier, last | CACHE_MARKER]}

    def is_reply(self, body: Json) -> bool:
        return isinstance(body.get("content"), list)

    def read(self, body: Json, ids: CallIds) -> tuple[Reply, list[Json]]:
        blocks, stop_reason = as_objects(body.get("content")), as_text(body.get("stop_reason"))
        calls, texts, echo = [], [], []
        for block in blocks:
            if block.get("type") == "tool_use":
                streamed = block.pop(STREAMED_INPUT, None)
                # Without the streamed text, a call cut short cannot be told from a whole one.
                cut_off = not streamed and stop_reason == "max_tokens" and block is blocks[-1]
                arguments = None if cut_off else read_arguments(streamed or block.get("input"))
                call = Call(as_text(block.get("name")), arguments, ids.take(block.get("id")))
                calls.append(call)
                block |= {"id": call.id, "name": call.name or "unnamed", "input": arguments or {}}
            elif block.get("type") == "text":
                texts.append(as_text(block.get("text")))
                if not texts[-1].strip():  # The API writes blank text blocks, and refuses to read them.
                    continue
            elif block is blocks[-1] and stop_reason == "max_tokens" and not block.get("signature"):
                continue  # Thinking that was cut short has no signature, and would be refused.
            echo.append(block)
        if not echo or echo[-1].get("type") in ("thinking", "redacted_thinking"):
            echo.append({"type": "text", "text": EMPTY_REPLY})
        return Reply("".join(texts), calls, ENDINGS.get(stop_reason)), [
            {"role": "assistant", "content": echo}
        ]

    def usage(self, body: Json) -> Usage | None:
        usage = as_object(body.get("usage"))
        fresh, output, cached, written = (
            as_count(usage.get(f"{kind}_tokens"))
            for kind in ("input", "output", "cache_read_input", "cache_creation_input")
        )
        total = (fresh or 0) + (cached or 0) + (written or 0)
        if not total or output is None:
            return None
        for_minutes = as_count(as_object(usage.get("cache_creation")).get("ephemeral_5m_input_tokens"))
        return Usage(
            input_tokens=total,
            output_tokens=output,
            cached_input_tokens=cached,
            reasoning_output_tokens=as_count(
                as_object(usage.get("output_tokens_details")).get("thinking_tokens")
            ),
            cache_write_tokens=written or 0,
            cache_write_1h_tokens=max((written or 0) - (for_minutes or 0), 0),
        )

    def native_calls(self, echo: list[Json]) -> list[Json]:
        return [block for block in echo[0]["content"] if block.get("type") == "tool_use"]
