"""Google's generateContent API."""

import json
from collections.abc import Collection
from typing import Any
from urllib.parse import quote

from benchmark.clients.formats.base import (
    COMMON_ADJUSTMENTS,
    EMPTY_REPLY,
    MAX_CONTINUATIONS,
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
    first_object,
    read_arguments,
)
from benchmark.dialogue import Briefing, Call, Json, Prompt, Receipt, Reply, Usage

MAX_OUTPUT_TOKENS = 32_768
NO_VALIDATION = "no_validated_calls"
# A reply that was continued keeps the counts of its earlier requests under this key.
EARLIER_USAGE = "earlierUsageMetadata"
BARE_TEXT = {"text", "thought"}
CONTINUES = '"finishReason":"CONTINUATION"'


class GeminiJoiner(Joiner):
    def __init__(self) -> None:
        self._top: Json = {}
        self._candidate: Json = {}
        self._parts: list[Json] = []

    def add(self, event: Json) -> None:
        candidate = first_object(event.pop("candidates", None))
        for part in as_objects(as_object(candidate.pop("content", None)).get("parts")):
            if self._parts and _continues(part, self._parts[-1]):
                append_text(self._parts[-1], "text", as_text(part["text"]))
            else:
                self._parts.append(part)
        overlay(self._top, event)
        overlay(self._candidate, candidate)
        self.done |= bool(candidate.get("finishReason") or _block_reason(event))

    def reply(self) -> Json:
        return self._top | {
            "candidates": [self._candidate | {"content": {"role": "model", "parts": self._parts}}]
        }


class Gemini(Format):
    history_key = "contents"
    joiner = GeminiJoiner
    adjustments = {
        NO_VALIDATION: r"VALIDATED|tool_?config",
        NO_SUMMARIES: r"include_?thoughts|thinking_?config|thinking is not (supported|enabled)",
        **COMMON_ADJUSTMENTS,
    }

    def url(self, *, stream: bool) -> str:
        model = quote(self.endpoint.model.removeprefix("models/"), safe="")
        method, query = ("streamGenerateContent", "alt=sse") if stream else ("generateContent", "")
        # Vertex AI has its version in the middle of the path.
        versioned = "/publishers/" not in self.endpoint.base_url
        return self.join_url(
            f"models/{model}:{method}", version="v1beta", always_versioned=versioned, query=query
        )

    def headers(self) -> dict[str, str]:
        return present(**{"x-goog-api-key": self.endpoint.api_key})

    def own_settings(self, briefing: Briefing, adjustments: Collection[str]) -> Json:
        functions = [
            {"name": t.name, "description": t.description, "parametersJsonSchema": t.parameters}
            for t in briefing.tools
        ]
        effort = self.endpoint.reasoning_effort
        thinking = present(thinkingLevel=effort.upper(), includeThoughts=self.wants_summaries(adjustments))
        validated = functions and NO_VALIDATION not in adjustments
        return present(
            systemInstruction={"parts": [{"text": briefing.instructions}]},
            tools=functions and [{"functionDeclarations": functions}],
            toolConfig=validated and {"functionCallingConfig": {"mode": "VALIDATED"}},
            generationConfig=present(
                maxOutputTokens=self.token_cap or MAX_OUTPUT_TOKENS,
                thinkingConfig={"thinkingBudget": 0} if effort == "none" else thinking,
            ),
        )

    def prompt(self, prompt: Prompt) -> list[Json]:
        results = [
            {
                "functionResponse": {
                    **present(id=r.call.id),
                    "name": r.call.name or "unnamed",
                    "response": r.value,
                }
            }
            for r in prompt.results
        ]
        parts = user_parts(
            prompt,
            lambda text: {"text": text},
            lambda jpeg: {"inlineData": {"mimeType": "image/jpeg", "data": jpeg}},
        )
        # A turn that answers calls must hold as many parts as there were calls, so pictures get their own.
        return [{"role": "user", "parts": group} for group in (results, parts) if group]

    def is_reply(self, body: Json) -> bool:
        return bool(first_object(body.get("candidates")) or _block_reason(body))

    def finish_reason(self, body: Json) -> str:
        if blocked := _block_reason(body):
            return "blocked" if blocked == "other" else blocked  # As a finish reason, "other" is a failure.
        return as_text(first_object(body.get("candidates")).get("finishReason")).lower()

    def has_reasoning(self, body: Json) -> bool:
        return any(part.get("thought") for part in _parts(body))

    def continuation(self, body: str) -> Json | None:
        if CONTINUES not in body:  # which spares parsing every other reply
            return None
        token = as_text(first_object(as_object(json.loads(body)).get("candidates")).get("continuationToken"))
        return present(continuationToken=token)

    def continued(self, earlier: Json, later: Json) -> Json:
        content = {"role": "model", "parts": _parts(earlier) + _parts(later)}
        return later | {
            "candidates": [first_object(later.get("candidates")) | {"content": content}],
            EARLIER_USAGE: [as_object(part.get("usageMetadata")) for part in self.billed_parts(earlier)],
        }

    def billed_parts(self, body: Json) -> list[Json]:
        earlier = as_objects(body.get(EARLIER_USAGE))[:MAX_CONTINUATIONS]
        return [*(body | {"usageMetadata": usage} for usage in earlier), body]

    def read(self, body: Json, ids: CallIds) -> tuple[Reply, list[Json]]:
        parts = [
            part
            for part in within_call_limit(_parts(body), _is_call)
            # A summary of the thoughts is for the stream alone. Their signature is what goes back.
            if any(part.values()) and not (part.get("thought") and part.keys() <= BARE_TEXT)
        ]
        calls = []
        for call in (part["functionCall"] for part in filter(_is_call, parts)):
            if call.get("id"):  # Without ids, results are matched to calls by order.
                call["id"] = ids.take(call["id"])
            arguments = _without_reasons(read_arguments(call.get("args")))
            calls.append(Call(as_text(call.get("name")), arguments, as_text(call.get("id"))))
        text = "".join(as_text(part.get("text")) for part in parts if not part.get("thought"))
        return Reply(text, calls), [{"role": "model", "parts": parts or [{"text": EMPTY_REPLY}]}]

    def usage(self, body: Json) -> Usage | None:
        usage = as_object(body.get("usageMetadata"))
        # Counts of zero are left out.
        given, made, thought, cached = (
            as_count(usage.get(f"{kind}TokenCount")) or 0
            for kind in ("prompt", "candidates", "thoughts", "cachedContent")
        )
        return Usage(given, made + thought, cached, thought) if given else None

    def request_tokens(self, receipt: Receipt) -> int:
        """A continued reply is billed for its request several times."""
        first = EARLIER_USAGE in receipt.body and self.usage(self.billed_parts(json.loads(receipt.body))[0])
        return first.input_tokens if first else super().request_tokens(receipt)

    def native_calls(self, echo: list[Json]) -> list[Json]:
        return [part["functionCall"] for part in filter(_is_call, echo[0]["parts"])]


def _parts(body: Json) -> list[Json]:
    return as_objects(as_object(first_object(body.get("candidates")).get("content")).get("parts"))


def _is_call(part: Json) -> bool:
    return isinstance(part.get("functionCall"), dict)


def _continues(part: Json, before: Json) -> bool:
    """Whether a part can be joined to the one before.

    Only bare text can: a signature holds for its own part.
    """
    are_text = all("text" in p and p.keys() <= BARE_TEXT for p in (part, before))
    return are_text and bool(part.get("thought")) == bool(before.get("thought"))


def _block_reason(body: Json) -> str:
    return as_text(as_object(body.get("promptFeedback")).get("blockReason")).lower()


def _without_reasons(value: Any) -> Any:
    """Gemini adds a `reason` that no tool declares. The official harness drops it, at any depth."""
    if isinstance(value, dict):
        return {key: _without_reasons(item) for key, item in value.items() if key != "reason"}
    return [_without_reasons(item) for item in value] if isinstance(value, list) else value
