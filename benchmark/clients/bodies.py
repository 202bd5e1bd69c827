"""Reads a response by what it holds, since servers label streams as JSON and JSON as streams."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from json import JSONDecodeError
from typing import Any

import httpx2

from benchmark.clients.answer import MAX_REPLY_BYTES, require_small
from benchmark.clients.formats.base import Format
from benchmark.clients.loose_json import MAX_VALUES, as_objects, count_values, dump, parse, require_few_values
from benchmark.dialogue import Json

MAX_STREAM_BYTES = 64 << 20  # a stream wraps each token in a few hundred bytes
END_OF_STREAM = "[DONE]"
PADDING = b" \t\r\n\xef\xbb\xbf"  # Gateways send white space while they wait, and some a byte order mark.
STREAM_OPENINGS = (b"data:", b"event", b"id:", b"retry", b":")
# No JSON value has one object straight after another, or a line break inside a string.
BETWEEN_OBJECTS = re.compile(r"(?<=\})[ \t\r]*\n\s*(?=\{)")


class NotJsonError(Exception):
    """The error's text is what came in place of JSON."""


def chunks_of(response: httpx2.Response) -> Iterator[bytes]:
    # One layer of compression is undone a piece at a time. Several could unpack to nothing for hours.
    layered, size_bytes = "," in response.headers.get("content-encoding", ""), 0
    for chunk in response.iter_raw() if layered else response.iter_bytes():
        size_bytes += len(chunk)
        require_small(max(size_bytes, response.num_bytes_downloaded), limit=MAX_STREAM_BYTES)
        yield chunk


def read_body(chunks: Iterator[bytes], api: Format) -> Any:
    """The reply as the API gives it without a stream. A stream is read only as far as its final event."""
    opening = b""
    for chunk in chunks:
        if len(opening := (opening + chunk).lstrip(PADDING)) >= len(STREAM_OPENINGS[0]):
            break
    if opening.startswith(STREAM_OPENINGS):
        return _joined(_event_texts(chain([opening], chunks)), api)
    content = bytearray(opening)
    for chunk in chunks:
        require_small(len(content) + len(chunk))
        content += chunk
    text = content.decode(errors="replace")
    if BETWEEN_OBJECTS.search(text) or text.rstrip().endswith(END_OF_STREAM):
        return _joined([text], api)
    value = _parsed(text)
    if isinstance(value, list) and any(map(api.is_reply, as_objects(value))):  # Google's stream without SSE
        return _joined(map(dump, value), api)
    return value


def _event_texts(chunks: Iterable[bytes]) -> Iterator[str]:
    stream = httpx2.Response(
        200,
        headers={"content-type": "text/event-stream"},
        content=chain(chunks, [b"\n\n"]),  # Some servers leave the blank line off their last event.
        request=httpx2.Request("POST", "/"),
    )
    try:
        for event in httpx2.EventSource(stream, max_event_size=MAX_REPLY_BYTES):
            yield _as_error(event.data) if event.event == "error" else event.data
    except httpx2.SSEError:
        require_small(MAX_REPLY_BYTES + 1)


def _as_error(data: str) -> str:
    error = _parsed(data) if data.lstrip().startswith("{") else {"message": data}
    return dump(error | {"error": error.get("error") or error})


def _joined(texts: Iterable[str], api: Format) -> Json:
    joiner, unchecked_bytes, unchecked_values = api.joiner(), 0, 0
    try:
        for text in texts:
            if ends := (text := text.strip()).endswith(END_OF_STREAM):
                text = text.removesuffix(END_OF_STREAM).rstrip().removesuffix("data:")
            require_few_values(values := count_values(text))
            # Anything but an object is a sign of life, such as "ping".
            for event in map(_parsed, BETWEEN_OBJECTS.split(text) if text.startswith("{") else ()):
                if error := _error_in(event):
                    return joiner.reply() if joiner.done else error
                joiner.add(event)
            if ends:
                joiner.close()
                break
            unchecked_bytes, unchecked_values = unchecked_bytes + len(text), unchecked_values + values
            if unchecked_bytes > MAX_REPLY_BYTES // 2 or unchecked_values > MAX_VALUES // 2:
                so_far, unchecked_bytes, unchecked_values = dump(joiner.reply()), 0, 0
                require_small(len(so_far))
                require_few_values(count_values(so_far))
    except (httpx2.RequestError, NotJsonError):
        # A connection that is lost after the final event has still delivered a paid reply.
        if not joiner.done:
            raise
    if not joiner.done:
        raise httpx2.ReadError("The stream ended before the reply did.")
    return joiner.reply()


def _error_in(event: Json) -> Json | None:
    if event.get("error"):
        return event
    return {"error": event} if "error" in (event.get("type"), event.get("object")) else None


def _parsed(text: str) -> Any:
    try:
        return parse(text)
    except JSONDecodeError:
        raise NotJsonError(text) from None
