"""Reads agent_trace.jsonl: a line for each reply, in its API's own shape, then one for each call's result."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from benchmark.clients.caveats import caveats_in
from benchmark.clients.costs.billing import as_dollars
from benchmark.clients.loose_json import as_count, as_object, as_objects, as_text, dump, printable
from benchmark.dialogue import Flaw, Json, Receipt, Reply, Usage
from benchmark.uploads.files import RunFiles
from scenes.base.errors import InputError

TRACE_FILE = "agent_trace.jsonl"
MAX_REPLY_SECONDS = 1e6
PLAYED_FLAWS = {*Flaw} - {Flaw.SERVER_FAULT}


@dataclass(frozen=True, slots=True)
class ReplyLine:
    line: int
    fields: Json

    @property
    def api(self) -> str | None:
        """None for a reply without calls, which three of the formats write alike."""
        if "assistant" in self.fields:
            return "chat"
        for call in self._calls[:1]:
            if call.get("type") == "function_call" or "arguments" in call:
                return "responses"
            return "anthropic" if call.get("type") == "tool_use" or "input" in call else "gemini"
        return None

    def body(self, api: str) -> str:
        """As much of the API's answer as the line holds."""
        calls, content = self._calls, self._message.get("content")
        text = as_text(content) or "".join(as_text(part.get("text")) for part in as_objects(content))
        body: Json
        if api == "chat":
            body = {"choices": [{"message": {"role": "assistant", "content": text, "tool_calls": calls}}]}
        elif api == "responses":
            message = {"type": "message", "content": [{"type": "output_text", "text": text}]}
            body = {"output": [message, *(call | {"type": "function_call"} for call in calls)]}
        elif api == "anthropic":
            body = {"content": [{"type": "text", "text": text}, *(c | {"type": "tool_use"} for c in calls)]}
        else:
            parts = [{"text": text}, *({"functionCall": call} for call in calls)]
            body = {"candidates": [{"content": {"parts": parts}}]}
        return dump(body)

    def as_chat(self, reply: Reply) -> "ReplyLine":
        calls = [{"id": c.id, "function": {"name": c.name, "arguments": c.arguments}} for c in reply.calls]
        return ReplyLine(self.line, self.fields | {"assistant": {"content": reply.text, "tool_calls": calls}})

    def receipt(self, api: str) -> Receipt:
        seconds = self.fields.get("api_seconds")
        return Receipt(
            id=f"line{self.line}",
            body=self.body(api),
            seconds=seconds if isinstance(seconds, int | float) and 0 < seconds < MAX_REPLY_SECONDS else 0.0,
            request_id=printable(as_text(self.fields.get("response_id")), 200),
            usage=_usage(as_object(self.fields.get("usage"))),
            cost_usd=as_dollars(self.fields.get("cost_usd")),
            cost_reported="cost_usd" in self.fields,
            adjustments=tuple(caveats_in(dump(self.fields.get("caveats")))),
            flaw=next((flaw for flaw in PLAYED_FLAWS if flaw == self.fields.get("flaw")), None),
        )

    @property
    def _message(self) -> Json:
        return as_object(self.fields.get("assistant", self.fields))

    @property
    def _calls(self) -> list[Json]:
        return as_objects(self._message.get("tool_calls"))


@dataclass(frozen=True, slots=True)
class ResultLine:
    line: int
    tool: str
    value: Json


@dataclass(frozen=True, slots=True)
class FailureLine:
    line: int
    status: str  # The endpoint's own words are not kept, since they may quote a key.


def read_trace(files: RunFiles, path: PurePosixPath) -> Iterator[ReplyLine | ResultLine | FailureLine]:
    for line, entry in files.json_lines(path):
        match entry:
            case {"tool": tool, "result": dict(value)}:
                yield ResultLine(line, as_text(tool), value)
            case {"turn": _, "error": said}:
                status = re.search(r"HTTP \d{3}\b", as_text(said))
                yield FailureLine(line, status[0] if status else "")
            case {"turn": _}:
                yield ReplyLine(line, entry)
            case _:
                raise InputError(
                    f'Line {line} of {path} is neither a reply, with "turn", nor a result, with "tool" and '
                    '"result". A trace has one JSON object on each line.'
                )


def _usage(counts: dict[str, Any]) -> Usage | None:
    given, made, cached, reasoning, written, for_an_hour = (
        as_count(counts.get(f"{kind}_tokens"))
        for kind in (
            *("input", "output", "cached_input", "reasoning_output"),
            *("cache_creation_input", "cache_creation_1h_input"),
        )
    )
    if not given or made is None:  # Servers that do not count report zeros.
        return None
    # Some providers leave reasoning out of the output count, but not out of the total or the bill.
    made = max(made, (as_count(counts.get("total_tokens")) or 0) - given)
    return Usage(given, made, cached, reasoning, written or 0, for_an_hour or 0)
