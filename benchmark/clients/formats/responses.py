"""OpenAI's Responses API, used without state: every output item is sent back."""

from collections.abc import Collection

from benchmark.clients.formats.base import (
    AFTER_RESULTS,
    COMMON_ADJUSTMENTS,
    NO_STREAM,
    NO_SUMMARIES,
    ROLES_MUST_ALTERNATE,
    CallIds,
    Format,
    Joiner,
    data_url,
    openai_usage,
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
    first_object,
    read_arguments,
    replayable_arguments,
)
from benchmark.dialogue import Briefing, Call, Json, Prompt, Reply, Usage

NO_INCLUDE = "no_include"


class ResponsesJoiner(Joiner):
    def __init__(self) -> None:
        self._response: Json = {}
        self._items: list[Json] = []
        self._open: dict[int | None, int] = {}  # the place of each unfinished item, by its index

    def add(self, event: Json) -> None:
        index, delta = as_count(event.get("output_index")), as_text(event.get("delta"))
        match kind := as_text(event.get("type")).removeprefix("response."):
            case "output_item.added":
                self._open.pop(index, None)
                self._items[self._place(index)] = as_object(event.get("item"))
            case "output_item.done":
                self._items[self._place(index)] = as_object(event.get("item"))
                del self._open[index]
            case "function_call_arguments.delta":
                append_text(self._items[self._place(index)], "arguments", delta)
            case "output_text.delta":
                message = self._items[self._place(index)]
                if not first_object(message.get("content")):
                    message |= {"type": "message", "role": "assistant", "content": [{"type": "output_text"}]}
                append_text(first_object(message["content"]), "text", delta)
            case "created" | "in_progress":
                self._response = as_object(event.get("response"))
            case "completed" | "done" | "incomplete" | "failed":
                self._response, self.done = as_object(event.get("response")), True
                if self._response.get("status") in (None, "in_progress"):
                    self._response["status"] = "completed" if kind == "done" else kind
            case "" if "output" in event:  # the whole reply, as one event
                self._response, self.done = event, True

    def close(self) -> None:
        # Some gateways send no closing event.
        if not self.done and not self._open and any(i.get("type") != "reasoning" for i in self._items):
            self._response["status"], self.done = "completed", True

    def reply(self) -> Json:
        # Some gateways leave the output out of the closing event.
        return self._response | {"output": self._response.get("output") or self._items}

    def _place(self, index: int | None) -> int:
        if index not in self._open:
            self._open[index] = len(self._items)
            self._items.append({})
        return self._open[index]


class Responses(Format):
    history_key = "input"
    joiner = ResponsesJoiner
    adjustments = {
        NO_INCLUDE: r"encrypted.content is not supported|['\"`]include",
        NO_SUMMARIES: r"summar(y|ies)|\breasoning\b(?!\.effort)|support thinking",
        AFTER_RESULTS: ROLES_MUST_ALTERNATE,
        **COMMON_ADJUSTMENTS,
    }

    def url(self, *, stream: bool) -> str:
        return self.join_url("responses", version="v1")

    def own_settings(self, briefing: Briefing, adjustments: Collection[str]) -> Json:
        # Strict mode, the default here, would constrain calls as no other format does.
        function = {"type": "function", "strict": False}
        tools = [
            function | {"name": t.name, "description": t.description, "parameters": t.parameters}
            for t in briefing.tools
        ]
        effort = self.endpoint.reasoning_effort
        return {"store": False} | present(
            model=self.endpoint.model,
            instructions=briefing.instructions,
            tools=tools,
            tool_choice=tools and "auto",
            reasoning=present(effort=effort, summary=self.wants_summaries(adjustments) and "auto"),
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
        return isinstance(body.get("output"), list)

    def finish_reason(self, body: Json) -> str:
        return as_text(as_object(body.get("incomplete_details")).get("reason") or body.get("status")).lower()

    def has_reasoning(self, body: Json) -> bool:
        return any(item.get("type") == "reasoning" for item in as_objects(body.get("output")))

    def read(self, body: Json, ids: CallIds) -> tuple[Reply, list[Json]]:
        calls, texts, echo = [], [], []
        for item in within_call_limit(body.get("output"), _is_call):
            if _is_call(item):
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
        return Reply("".join(texts), calls), echo

    def usage(self, body: Json) -> Usage | None:
        return openai_usage(as_object(body.get("usage")), given="input", made="output")

    def native_calls(self, echo: list[Json]) -> list[Json]:
        return list(filter(_is_call, echo))


def _is_call(item: Json) -> bool:
    return item.get("type") == "function_call"
