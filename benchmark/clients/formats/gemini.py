"""Google's generateContent API."""

from collections.abc import Collection
from typing import Any
from urllib.parse import quote

from benchmark.clients.formats.base import EMPTY_REPLY, CallIds, Format, Joiner, present, user_parts
from benchmark.clients.loose_json import (
    append_text,
    as_count,
    as_object,
    as_objects,
    as_text,
    first_object,
    read_arguments,
)
from benchmark.dialogue import Briefing, Call, Ending, Json, Prompt, Reply, Usage

MAX_OUTPUT_TOKENS = 32_768
FILTER_REASONS = (
    *("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR"),
    *("IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT"),
)


class GeminiJoiner(Joiner):
    def __init__(self) -> None:
        self._top: Json = {}
        self._candidate: Json = {}
        self._parts: list[Json] = []

    def add(self, event: Json) -> None:
        candidate = first_object(event.pop("candidates", None))
        for part in as_objects(as_object(candidate.pop("content", None)).get("parts")):
            # Only bare text may be joined: a signature is valid on its own part alone.
            if self._parts and part.keys() == self._parts[-1].keys() == {"text"}:
                append_text(self._parts[-1], "text", as_text(part["text"]))
            else:
                self._parts.append(part)
        self._top |= event
        self._candidate |= candidate
        self.done |= bool(candidate.get("finishReason")) or _prompt_blocked(event)

    def reply(self) -> Json:
        return self._top | {
            "candidates": [self._candidate | {"content": {"role": "model", "parts": self._parts}}]
        }


class Gemini(Format):
    history_key = "contents"
    joiner = GeminiJoiner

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
        thinking = {"thinkingBudget": 0} if effort == "none" else present(thinkingLevel=effort.upper())
        return present(
            systemInstruction={"parts": [{"text": briefing.instructions}]},
            tools=functions and [{"functionDeclarations": functions}],
            generationConfig=present(
                maxOutputTokens=self.token_cap or MAX_OUTPUT_TOKENS, thinkingConfig=thinking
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
        return bool(first_object(body.get("candidates"))) or _prompt_blocked(body)

    def read(self, body: Json, ids: CallIds) -> tuple[Reply, list[Json]]:
        candidate = first_object(body.get("candidates"))
        parts = [p for p in as_objects(as_object(candidate.get("content")).get("parts")) if any(p.values())]
        calls = []
        for call in (part["functionCall"] for part in parts if isinstance(part.get("functionCall"), dict)):
            if call.get("id"):  # Without ids, results are matched to calls by order.
                call["id"] = ids.take(call["id"])
            arguments = _without_reasons(read_arguments(call.get("args")))
            calls.append(Call(as_text(call.get("name")), arguments, as_text(call.get("id"))))
        text = "".join(as_text(part.get("text")) for part in parts if not part.get("thought"))
        filtered = candidate.get("finishReason") in FILTER_REASONS or _prompt_blocked(body)
        echo = {"role": "model", "parts": parts or [{"text": EMPTY_REPLY}]}
        return Reply(text, calls, Ending.CONTENT_FILTER if filtered else None), [echo]

    def usage(self, body: Json) -> Usage | None:
        usage = as_object(body.get("usageMetadata"))
        # Counts of zero are left out.
        given, made, thought, cached = (
            as_count(usage.get(f"{kind}TokenCount")) or 0
            for kind in ("prompt", "candidates", "thoughts", "cachedContent")
        )
        return Usage(given, made + thought, cached, thought) if given else None

    def native_calls(self, echo: list[Json]) -> list[Json]:
        return [
            part["functionCall"] for part in echo[0]["parts"] if isinstance(part.get("functionCall"), dict)
        ]


def _prompt_blocked(body: Json) -> bool:
    return bool(as_object(body.get("promptFeedback")).get("blockReason"))


def _without_reasons(value: Any) -> Any:
    """Gemini adds a `reason` that no tool declares. The reference drops it, at any depth."""
    if isinstance(value, dict):
        return {key: _without_reasons(item) for key, item in value.items() if key != "reason"}
    return [_without_reasons(item) for item in value] if isinstance(value, list) else value
