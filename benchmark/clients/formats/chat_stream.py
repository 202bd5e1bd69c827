"""Joins a stream of Chat Completions chunks. No two servers cut a reply up alike."""

import re
from dataclasses import dataclass
from io import StringIO
from typing import Any

from benchmark.clients.formats.base import Joiner, overlay
from benchmark.clients.loose_json import as_count, as_object, as_text, first_object
from benchmark.dialogue import Json

PROSE = {"content", "refusal", "reasoning", "reasoning_content", "thinking", "arguments", "text", "summary"}
# These fields come whole, and the last value stands. Any other text may come in pieces, or whole in every
# chunk.
LABELS = {"role", "type", "id", "format", "channel", "status", "signature"}
NO_REASON = (None, "", "null")
JSON_MARKS = re.compile(r'["\\{}]')


class _Pieces(StringIO):
    """Text that came in pieces. A few servers send all of it so far each time."""

    def __init__(self, first: str, *, is_prose: bool) -> None:
        super().__init__(newline="")
        self.write(first)
        self._is_prose, self._first_length, self._last = is_prose, len(first), first
        self._count, self._each_extends_the_last = 1, True

    def add(self, piece: str) -> None:
        if self._repeats and (len(self._last) > 100 or not self._is_prose):
            self.seek(0)
            self.truncate(self.write(self._last))
        self.write(piece)
        self._each_extends_the_last &= piece.startswith(self._last)
        self._last, self._count = piece, self._count + 1

    def getvalue(self) -> str:
        return self._last if self._repeats else super().getvalue()

    @property
    def _repeats(self) -> bool:
        """Whether each piece repeats the text so far.

        Prose needs three pieces to show it, as "a", "and" may be honest.
        """
        grew = self._count >= 3 and len(self._last) > self._first_length
        return self._each_extends_the_last and (grew or not self._is_prose)


@dataclass(slots=True)
class _OpenCall:
    """A call that is being streamed, and how much of its arguments has come."""

    fields: Json
    begun: bool = False
    depth: int = 0
    in_string: bool = False
    escaped_at: int = -1

    @property
    def is_whole(self) -> bool:
        return self.begun and self.depth <= 0

    def follow(self, arguments: Any) -> None:
        text = as_text(arguments)
        self.begun |= isinstance(arguments, dict) or bool(text.strip())
        for mark in JSON_MARKS.finditer(text):
            if mark.start() == self.escaped_at:
                continue
            if mark[0] == "\\":
                self.escaped_at = mark.end()
            elif mark[0] == '"':
                self.in_string = not self.in_string
            elif not self.in_string:
                self.depth += 1 if mark[0] == "{" else -1
        self.escaped_at -= len(text)


class ChatJoiner(Joiner):
    def __init__(self) -> None:
        self._top: Json = {}
        self._choice: Json = {}
        self._message: Json = {"role": "assistant", "content": None}
        self._had_deltas = False
        self._calls: dict[int | str | None, _OpenCall] = {}  # by index and by id; None is the latest
        self._blocks: dict[tuple[int, int, str], Json] = {}  # by their list, index and type

    def add(self, event: Json) -> None:
        choice = first_object(event.pop("choices", None))
        delta, message = (as_object(choice.pop(key, None)) for key in ("delta", "message"))
        self._had_deltas |= any(value for key, value in delta.items() if key not in LABELS)
        # A `message` beside deltas only repeats them. Without deltas, it takes their place.
        self._merge(self._message, delta if self._had_deltas else delta | message)
        if choice.get("finish_reason") in NO_REASON:
            choice.pop("finish_reason", None)
        overlay(self._top, event)
        overlay(self._choice, choice)
        self.done |= "finish_reason" in choice
        if event.get("usage") and not choice and not delta:  # A chunk with only token counts comes last.
            self.close()

    def close(self) -> None:
        # Some servers give no finish reason.
        self.done |= bool(self._message["content"] or self._message.get("tool_calls"))

    def reply(self) -> Json:
        return self._top | {"choices": [self._choice | {"message": self._message}]}

    def _merge(self, into: Json, delta: Json) -> None:
        for key, value in delta.items():
            held = into.get(key)
            if not value:
                if held is None and value is not None:
                    into[key] = value
            elif isinstance(value, list) or (isinstance(held, list) and key == "content"):
                # Mistral's content is sometimes a list of parts and sometimes text.
                items = into[key] = held if isinstance(held, list) else []
                for item in [*(_as_parts(held) if held is not items else ()), *_as_parts(value)]:
                    self._add_call(items, item) if key == "tool_calls" else self._add_block(items, item)
            elif isinstance(value, dict):
                into[key] = as_object(held)
                self._merge(into[key], value)
            elif isinstance(value, str) and isinstance(held, str | _Pieces) and held and key not in LABELS:
                into[key] = held if isinstance(held, _Pieces) else _Pieces(held, is_prose=key in PROSE)
                into[key].add(value)
            else:
                into[key] = value

    def _add_call(self, calls: list[Json], piece: Any) -> None:
        if not isinstance(piece, dict):
            return
        index, call_id = as_count(piece.pop("index", None)), as_text(piece.get("id"))
        name, arguments = map(as_object(piece.get("function")).get, ("name", "arguments"))
        call = self._calls.get(index) if name else self._continued_call(index, call_id, arguments)
        # Google gives every call the same index, or none, and sometimes no id. Others repeat a call's name
        # in each of its pieces, or change its id in each.
        if call and name and as_object(call.fields.get("function")).get("name"):
            is_another = call_id != call.fields.get("id") if call_id else call.is_whole
            begins = isinstance(arguments, dict) or as_text(arguments).lstrip().startswith("{")
            call = None if is_another or (call.is_whole and begins) else call
        if call is None:
            calls.append((call := _OpenCall({})).fields)
        elif call.is_whole and as_text(arguments).startswith("{"):  # after "{}", or sent again whole
            as_object(call.fields.get("function")).pop("arguments", None)
        call.follow(arguments)
        self._merge(call.fields, piece)
        self._calls |= dict.fromkeys((index, call_id or None, None), call)

    def _continued_call(self, index: int | None, call_id: str, arguments: Any) -> _OpenCall | None:
        """The call that a piece without a name belongs to.

        Some servers change the index in the middle of a call.
        """
        if index is not None and index in self._calls:
            return self._calls[index]
        return self._calls.get(call_id) or (self._calls.get(None) if arguments or not call_id else None)

    def _add_block(self, blocks: list[Any], piece: Any) -> None:
        """Reasoning and content come as blocks in pieces. Whatever else is in a list comes whole."""
        if not isinstance(piece, dict) or not piece.keys() & {*PROSE, "signature"}:
            blocks.append(piece)
            return
        index, kind = as_count(piece.get("index")), piece.get("type")
        place = (id(blocks), -1 if index is None else index, as_text(kind))
        block = self._blocks.get(place)
        if block is None or (index is None and block is not blocks[-1]) or _begins_another(piece, block):
            blocks.append(block := {})
            self._blocks[place] = block
        for key in PROSE & block.keys() if piece.get("signature") and not block.get("signature") else ():
            # LiteLLM sends the whole text again with its signature.
            if (so_far := _text_of(block[key])) and as_text(piece.get(key)).startswith(so_far):
                del block[key]
        self._merge(block, piece)


def _begins_another(piece: Json, block: Json) -> bool:
    """Whether a piece starts a new block. A signature closes the block that it is in."""
    if piece.get("id") and block.get("id") not in (None, "", piece["id"]):
        return True
    return (
        bool(block.get("signature"))
        and piece.get("signature") != block["signature"]
        and ("index" not in piece or bool(piece.get("signature")))
    )


def _as_parts(content: Any) -> list[Any]:
    if isinstance(content, list):
        return content
    return [{"type": "text", "text": text}] if (text := _text_of(content)) else []


def _text_of(value: Any) -> str:
    return value.getvalue() if isinstance(value, _Pieces) else as_text(value)
