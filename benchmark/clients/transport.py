"""One request to an endpoint: bounded in time and size, and with secrets struck out of what comes back."""

import json
import math
import socket
import ssl
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache, partial
from typing import Any, Literal, Protocol
from uuid import uuid4

import httpx2
import msgspec

from benchmark.brake import Brake
from benchmark.clients.addresses import AddressGuard, UnknownHostError
from benchmark.clients.alarm import Alarm
from benchmark.clients.endpoint import EPISODE_HEADER, MIN_SECRET_IN_ERRORS, MIN_SECRET_IN_REPLIES, Endpoint
from benchmark.clients.formats import FORMATS
from benchmark.clients.loose_json import as_object, dump, printable, tidy
from benchmark.faults import StoppedError
from scenes.errors import InputError

DEADLINE_S = 1_800.0
CONNECT_TIMEOUT_S = 15.0
KEEP_ALIVE_S = 2.0  # Many servers hang up after five, and a request sent just then would fail.
LAST_BYTES_S = 0.05  # for a stream to end after its last word
MAX_REPLY_BYTES = 4 << 20
MAX_STREAM_BYTES = 64 << 20  # a stream wraps each token in a few hundred bytes
MAX_ADDRESSES_TRIED = 4
REQUEST_ID_HEADERS = ("x-request-id", "request-id", "apim-request-id", "x-goog-request-id")
STRUCK_OUT = "[secret]"


class Answer(msgspec.Struct, frozen=True):
    """What came back. With a `trouble`, `body` is a sentence about it; otherwise it is JSON."""

    body: str
    status: int = 0
    trouble: Literal["network", "junk", "too_large", "address"] | None = None
    seconds: float = 0.0
    request_id: str = ""
    retry_after_s: float | None = None
    id: str = msgspec.field(default_factory=lambda: uuid4().hex)


TOO_LARGE = Answer(f"The reply was larger than {MAX_REPLY_BYTES >> 20} MB.", trouble="too_large")


class Transport(Protocol):
    def send(self, body: Sequence[bytes], *, turn: int, stream: bool) -> Answer:
        """`body` comes in pieces, so that megabytes of history are not copied for each request."""

    def close(self) -> None: ...


class _TooLargeError(Exception):
    pass


@cache
def _tls(*, trust_env: bool) -> ssl.SSLContext:
    return httpx2.create_ssl_context(trust_env=trust_env)


class HttpTransport:
    """Without a guard this is the user's own machine: any address will do, and their proxy applies."""

    def __init__(
        self,
        endpoint: Endpoint,
        *,
        episode_id: str,
        brake: Brake,
        guard: AddressGuard | None,
        deadline_s: float = DEADLINE_S,
    ) -> None:
        self._format = FORMATS[endpoint.api](endpoint)
        self._brake, self._guard, self._deadline_s = brake, guard, deadline_s
        self._hide_in_reply = partial(endpoint.secret_pattern(MIN_SECRET_IN_REPLIES).sub, STRUCK_OUT)
        self._hide_in_error = partial(endpoint.secret_pattern(MIN_SECRET_IN_ERRORS).sub, STRUCK_OUT)
        self._socket: socket.socket | None = None
        self._socket_lock = threading.Lock()
        self._timed_out = False
        self._urls = {stream: httpx2.URL(self._format.url(stream=stream)) for stream in (True, False)}
        self._client = httpx2.Client(
            trust_env=guard is None,
            verify=_tls(trust_env=guard is None),
            follow_redirects=False,
            # Only the newest socket can be hung up, so none to another of the host's addresses may be kept.
            limits=httpx2.Limits(max_connections=1, keepalive_expiry=KEEP_ALIVE_S),
            timeout=httpx2.Timeout(deadline_s, connect=min(CONNECT_TIMEOUT_S, deadline_s)),
            headers={
                "User-Agent": "scout",
                "Content-Type": "application/json",
                "Accept-Encoding": "identity",
            },
        )
        for headers in (self._format.headers(), endpoint.headers, {EPISODE_HEADER: episode_id}):
            self._client.headers.update(headers)
        self._alarm = Alarm(self._time_out, usual_s=deadline_s)
        brake.on_abort = self._hang_up

    def send(self, body: Sequence[bytes], *, turn: int, stream: bool) -> Answer:
        started, self._timed_out = time.monotonic(), False
        self._alarm.set(self._deadline_s)
        try:
            answer = self._exchange(self._urls[stream], body)
        except (UnknownHostError, httpx2.HTTPError) as error:
            cause = printable(self._hide_in_error(str(error)), 300) or type(error).__name__
            answer = Answer(cause, trouble="network")
        except InputError as error:
            answer = Answer(str(error), trouble="address")
        except _TooLargeError:
            answer = TOO_LARGE
        finally:
            self._alarm.clear()
        seconds = time.monotonic() - started
        if answer.trouble and self._brake.aborted:
            raise StoppedError
        if answer.trouble and seconds >= self._deadline_s:
            answer = Answer(f"No whole reply came within {self._deadline_s:g} s.", trouble="network")
        return msgspec.structs.replace(answer, seconds=seconds)

    def close(self) -> None:
        self._alarm.close()
        self._client.close()
        self._hold(None)

    def _exchange(self, url: httpx2.URL, body: Sequence[bytes]) -> Answer:
        host = url.raw_host.decode()
        *others, last = self._guard.addresses(host)[:MAX_ADDRESSES_TRIED] if self._guard else [host]
        for address in others:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return self._post(url, address, body)
        return self._post(url, last, body)

    def _post(self, url: httpx2.URL, address: str, body: Sequence[bytes]) -> Answer:
        with self._client.stream(
            "POST",
            url if address == url.host else url.copy_with(host=address),
            content=body,
            headers={"Host": url.netloc.decode(), "Content-Length": str(sum(map(len, body)))},
            extensions={
                "trace": self._trace,
                **({"sni_hostname": url.raw_host.decode()} if self._guard else {}),
            },
        ) as response:
            request_id = next(filter(None, map(response.headers.get, REQUEST_ID_HEADERS)), "")
            answer = partial(
                Answer,
                status=response.status_code,
                request_id=printable(self._hide_in_reply(request_id), 200),
                retry_after_s=_retry_after_s(response.headers),
            )
            hide = self._hide_in_reply if response.is_success else self._hide_in_error
            content = b""
            try:
                if response.is_success and "text/event-stream" in response.headers.get("content-type", ""):
                    value = self._join_stream(response)
                else:
                    content = b"".join(_capped(response, MAX_REPLY_BYTES))
                    value = json.loads(content)
                if as_object(value).get("error"):
                    hide = self._hide_in_error
                return answer(dump(tidy(value, hide)))
            except (ValueError, RecursionError) as error:
                said = self._hide_in_error(content.decode(errors="replace") or str(error))
                return answer(printable(said, 300), trouble="junk")

    def _join_stream(self, response: httpx2.Response) -> Any:
        chunks = _capped(response, MAX_STREAM_BYTES)
        capped = httpx2.Response(
            200, headers={"content-type": "text/event-stream"}, content=chunks, request=response.request
        )
        joiner, next_size_check = self._format.joiner(), MAX_REPLY_BYTES
        try:
            for event in httpx2.EventSource(capped, max_event_size=MAX_REPLY_BYTES):
                if event.data.strip() == "[DONE]":
                    joiner.close()
                    self._read_to_the_end(chunks)
                    break
                if event.data:
                    data = as_object(json.loads(event.data))
                    if data.get("error") or "error" in (event.event, data.get("type"), data.get("object")):
                        return {"error": data.get("error") or data}
                    joiner.add(data)
                if response.num_bytes_downloaded > next_size_check:
                    next_size_check += MAX_REPLY_BYTES // 2
                    if len(dump(joiner.reply())) > MAX_REPLY_BYTES:
                        raise _TooLargeError
        except (httpx2.TransportError, ValueError):
            if not joiner.done:  # A connection lost after the last word has still delivered a paid reply.
                raise
        if not joiner.done:
            raise httpx2.ReadError("The stream ended before the reply did.")
        return joiner.reply()

    def _read_to_the_end(self, chunks: Iterator[bytes]) -> None:
        """Only then can the next turn use this connection, and save a TLS handshake."""
        self._alarm.set(LAST_BYTES_S)
        with suppress(httpx2.HTTPError, _TooLargeError):
            for _ in chunks:
                pass

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            # TLS takes over the original, so keep a copy by which another thread can hang up.
            self._hold(details["return_value"].get_extra_info("socket").dup())
            if self._brake.aborted or self._timed_out:
                self._hang_up()

    def _hold(self, connection: socket.socket | None) -> None:
        with self._socket_lock:
            if self._socket:
                self._socket.close()
            self._socket = connection

    def _time_out(self) -> None:
        self._timed_out = True
        self._hang_up()

    def _hang_up(self) -> None:
        with self._socket_lock, suppress(OSError):
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)


def _capped(response: httpx2.Response, limit: int) -> Iterator[bytes]:
    # Raw bytes are never decompressed, so a small reply cannot unpack into a huge one.
    for chunk in response.iter_raw():
        if response.num_bytes_downloaded > limit:
            raise _TooLargeError
        yield chunk


def _retry_after_s(headers: httpx2.Headers) -> float | None:
    for name, seconds_per_unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(headers.get(name, "")) * seconds_per_unit):
                return max(seconds, 0.0)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0.0)
    return None
