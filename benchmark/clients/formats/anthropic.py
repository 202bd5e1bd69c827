"""Anthropic's Messages API."""

from collections.abc import Collection

from benchmark.clients.caveats import DEFAULT_THINKING
from benchmark.clients.formats.base import (
    CACHE_MARKER,
    COMMON_ADJUSTMENTS,
    EMPTY_REPLY,
    NO_STREAM,
    NO_SUMMARIES,
    CallIds,
    Format,
    Joiner,
    overlay,
    present,
    user_parts,
    within_call_limit,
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
from benchmark.dialogue import Briefing, Call, Json, Prompt, Reply, Usage

MAX_TOKENS = 16_384
# Thinking counts towards the token limit. Anthropic advises this much from high effort up, which is most
# models' default.
ROOMY_MAX_TOKENS = 64_000
LOW_EFFORTS = ("none", "minimal", "low", "medium")
# For the models that take a budget of thinking and no effort.
THINKING_BUDGETS = {"minimal": 1_024, "low": 4_096, "medium": 10_000, "high": 16_000}
LARGEST_THINKING_BUDGET = 32_000
SMALL_CAP = "smaller_token_cap"
THINKING_BUDGET = "thinking_budget"
BETWEEN_TOOLS = "thinking_between_tools"
NO_EFFORT = "budget_in_place_of_effort"
THINKING_TYPES = ("thinking", "redacted_thinking")
# A streamed call keeps the text of its input under this key, so that a call cut short is seen to be.
STREAMED_INPUT = "partial_json"
BLOCK_OF_DELTA = {"thinking": "thinking", "signature": "thinking", "text": "text", STREAMED_INPUT: "tool_use"}


class AnthropicJoiner(Joiner):
    def __init__(self) -> None:
        self._message: Json = {}
        self._blocks: list[Json] = []
        self._open: dict[int | None, Json] = {}

    def add(self, event: Json) -> None:
        delta, index = as_object(event.get("delta")), as_count(event.get("index"))
        match event.get("type"):
            case "message_start":
                overlay(self._message, as_object(event.get("message")))
            case "content_block_start":
                self._start(index, as_object(event.get("content_block")))
            case "content_block_delta":
                for key in filter(delta.get, BLOCK_OF_DELTA):
                    # Some gateways start no block for text, or put thinking and text under one index.
                    if key != STREAMED_INPUT and self._open.get(index, {}).get("type") != BLOCK_OF_DELTA[key]:
                        self._start(index, {"type": BLOCK_OF_DELTA[key]})
                    append_text(self._open.get(index, {}), key, as_text(delta[key]))
            case "message_delta":
                overlay(self._message, delta | {"usage": as_object(event.get("usage"))})
                self.done |= bool(delta.get("stop_reason"))
            case "message_stop":
                self.done = True
            case "message":  # the whole reply, as one event
                self._message, self.done = event, True

    def reply(self) -> Json:
        return self._message | {"content": self._blocks or as_objects(self._message.get("content"))}

    def _start(self, index: int | None, block: Json) -> None:
        self._open[index] = block
        self._blocks.append(block)


class Anthropic(Format):
    history_key = "messages"
    joiner = AnthropicJoiner
    adjustments = {
        BETWEEN_TOOLS: r"send .*between_tools",
        THINKING_BUDGET: r"adaptive.{0,20} not supported|tag 'adaptive'",
        NO_EFFORT: r"not support the effort parameter|output_config: Extra",
        NO_SUMMARIES: r"\bdisplay\b",
        SMALL_CAP: r"max_(completion_)?tokens|max_new_tokens",
        **COMMON_ADJUSTMENTS,
    }

    def url(self, *, stream: bool) -> str:
        return self.join_url("messages", version="v1", always_versioned=True)

    def headers(self) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01", **present(**{"x-api-key": self.endpoint.api_key})}

    def own_settings(self, briefing: Briefing, adjustments: Collection[str]) -> Json:
        effort = self.endpoint.reasoning_effort
        roomy = self.endpoint.is_claude and effort not in LOW_EFFORTS and SMALL_CAP not in adjustments
        cap = self.token_cap or (ROOMY_MAX_TOKENS if roomy else MAX_TOKENS)
        return present(
            model=self.endpoint.model,
            max_tokens=cap,
            system=briefing.instructions,
            tools=[
                {"name": t.name, "description": t.description, "input_schema": t.parameters}
                for t in briefing.tools
            ],
            output_config=present(effort=effort != "none" and NO_EFFORT not in adjustments and effort),
            thinking=self._thinking(adjustments, cap=as_count(cap) or MAX_TOKENS),
            stream=NO_STREAM not in adjustments,
        )

    def _thinking(self, adjustments: Collection[str], *, cap: int) -> Json | None:
        """The request's thinking options.

        Some models do not think on an effort alone, and others think without one.
        """
        effort = self.endpoint.reasoning_effort
        if not effort or "thinking" in self.endpoint.extra_body or DEFAULT_THINKING in adjustments:
            return None
        if effort == "none":
            return {"type": "between_tools" if BETWEEN_TOOLS in adjustments else "disabled"}
        if THINKING_BUDGET in adjustments or NO_EFFORT in adjustments:
            budget = min(THINKING_BUDGETS.get(effort, LARGEST_THINKING_BUDGET), cap * 3 // 4)
            return {"type": "enabled", "budget_tokens": budget}
        return present(type="adaptive", display=self.wants_summaries(adjustments) and "summarized")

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

    def finish_reason(self, body: Json) -> str:
        return as_text(body.get("stop_reason")).lower()

    def has_reasoning(self, body: Json) -> bool:
        return any(block.get("type") in THINKING_TYPES for block in as_objects(body.get("content")))

    def read(self, body: Json, ids: CallIds) -> tuple[Reply, list[Json]]:
        blocks, stop_reason = within_call_limit(body.get("content"), _is_call), self.finish_reason(body)
        calls, texts, echo = [], [], []
        for block in blocks:
            if _is_call(block):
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
        if not echo or echo[-1].get("type") in THINKING_TYPES:
            echo.append({"type": "text", "text": EMPTY_REPLY})
        return Reply("".join(texts), calls), [{"role": "assistant", "content": echo}]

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
        return list(filter(_is_call, echo[0]["content"]))


def _is_call(block: Json) -> bool:
    return block.get("type") == "tool_use"
