"""OpenAI's Responses API, used without state: every output item is sent back."""

from collections.abc import Collection

from benchmark.clients.formats.base import (
    COMMON_ADJUSTMENTS,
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
    as_object,
    as_objects,
    as_text,
    dump,
    read_arguments,
    replayable_arguments,
)
from benchmark.dialogue import Briefing, Call, Ending, Json, Prompt, Reply, Usage

NO_INCLUDE = "no_include"


class ResponsesJoiner(Joiner):
    def __init__(self) -> None:
        self._items: list[Json] = []
        self._response: Json = {}

    def add(self, event: Json) -> None:
        match event.get("type"):
            case "response.output_item.done":
                self._items.append(as_object(event.get("item")))
            case "response.completed" | "response.incomplete" | "response.failed":
                self._response, self.done = as_object(event.get("response")), True

    def reply(self) -> Json:
        # Some gateways leave the output out of the closing event.
        return self._response | {"output": self._response.get("output") or self._items}


class Responses(Format):
    history_key = "input"
    joiner = ResponsesJoiner
    adjustments = {NO_INCLUDE: r"encrypted.content is not supported|['\"`]include", **COMMON_ADJUSTMENTS}

    def url(self, *, stream: bool) -> str:
        return self.join_url("responses", version="v1")

    def own_settings(self, briefing: Briefing, adjustments: Collection[str]) -> Json:
        # Strict mode, the default here, would constrain calls as no other format does.
        function = {"type": "function", "strict": False}
        tools = [
            function | {"name": t.name, "description": t.description, "parameters": t.parameters}
            for t in briefing.tools
        ]
        return {"store": False} | present(
            model=self.endpoint.model,
            instructions=briefing.instructions,
            tools=tools,
            tool_choice=tools and "auto",
            reasoning=present(effort=self.endpoint.reasoning_effort),
            include=NO_INCLUDE not in adjustments and ["reasoning.encrypted_content"],
            max_output_tokens=self.token_cap,
            stream=NO_STREAM not in adjustments,
        )

    def prompt(self, prompt: Prompt) -> list[Json]:
        items: list[Json] = [
            {"type": "function_call_output", "call_id": r.call.id, "output": dump(r.value)}
            for r in prompt.results
        ]
        parts = user_parts(
            prompt,
            lambda text: {"type": "input_text", "text": text},
            lambda jpeg: {"type": "input_image", "image_url": data_url(jpeg), "detail": "auto"},
        )
        return [*items, {"type": "message", "role": "user", "content": parts}] if parts else items

    def is_reply(self, body: Json) -> bool:
        unfinished = body.get("status") in ("failed", "cancelled", "queued", "in_progress")
        return isinstance(body.get("output"), list) and not unfinished

    def read(self, body: Json, ids: CallIds) -> tuple[Reply, list[Json]]:
        calls, texts, echo = [], [], []
        for item in as_objects(body.get("output")):
            if item.get("type") == "function_call":
                name, written = as_text(item.get("name")), item.get("arguments")
                call_id, cut_off = ids.take(item.get("call_id")), item.get("status") == "incomplete"
                arguments = read_arguments(written)
                calls.append(Call(name, None if cut_off else arguments, call_id))
                item = item | {
                    "call_id": call_id,
                    "name": name or "unnamed",
                    "arguments": replayable_arguments(written, arguments),
                }
            elif item.get("type") == "message":
                texts += [as_text(part.get("text")) for part in as_objects(item.get("content"))]
            echo.append(item)
        # The API refuses reasoning that leads to nothing, as when it used up the token limit.
        while echo and echo[-1].get("type") == "reasoning":
            echo.pop()
        filtered = as_object(body.get("incomplete_details")).get("reason") == "content_filter"
        return Reply("".join(texts), calls, Ending.CONTENT_FILTER if filtered else None), echo

    def usage(self, body: Json) -> Usage | None:
        return openai_usage(as_object(body.get("usage")), given="input", made="output")

    def native_calls(self, echo: list[Json]) -> list[Json]:
        return [item for item in echo if item.get("type") == "function_call"]
