"""One request to an endpoint: bounded in time and size, and with secrets struck out of what comes back."""

import json
import math
import socket
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, Protocol

import httpx2
from msgspec.structs import replace

from benchmark.clients.addresses import AddressGuard, UnknownHostError
from benchmark.clients.alarm import Alarm
from benchmark.clients.answer import SILENCE_S, Answer, past_limit, stored_form
from benchmark.clients.bodies import NotJsonError, chunks_of, read_body
from benchmark.clients.diagnosis import diagnose, embedded_error
from benchmark.clients.endpoint import EPISODE_HEADER, MIN_SECRET_IN_ERRORS, MIN_SECRET_IN_REPLIES, Endpoint
from benchmark.clients.formats import FORMATS
from benchmark.clients.formats.base import MAX_CONTINUATIONS
from benchmark.clients.loose_json import JsonLimitError, as_object, dump, printable
from benchmark.clients.network import direct_route, keep_alive, users_route
from benchmark.clients.stopper import Stopper
from benchmark.faults import NeedsOwnerError, StoppedError
from scenes.base.errors import InputError

DEADLINE_S = 1_800.0
CONNECT_TIMEOUT_S = 15.0
KEEP_ALIVE_S = 2.0  # Many servers hang up after five, and a request sent just then would fail.
LAST_BYTES_S = 0.05  # how long to wait for a stream to end after its final event
CONTINUATION_WAIT_S = 2.0
MAX_ADDRESSES_TRIED = 4
REQUEST_ID_HEADERS = ("x-request-id", "request-id", "apim-request-id", "x-goog-request-id")
STRUCK_OUT = "[secret]"


class Transport(Protocol):
    def send(self, body: Sequence[bytes], *, turn: int, stream: bool) -> Answer:
        """`body` comes in pieces, so that megabytes of history are not copied for each request."""

    def close(self) -> None: ...


class HttpTransport:
    """Without a guard, this is the user's own machine: any address will do, and their proxy applies."""

    def __init__(
        self,
        endpoint: Endpoint,
        *,
        episode_id: str,
        stopper: Stopper,
        guard: AddressGuard | None,
        deadline_s: float = DEADLINE_S,
    ) -> None:
        self._format = FORMATS[endpoint.api](endpoint)
        self._stopper, self._guard, self._deadline_s = stopper, guard, deadline_s
        self._hide_in_reply = partial(endpoint.secret_pattern(MIN_SECRET_IN_REPLIES).sub, STRUCK_OUT)
        self._hide_in_error = partial(endpoint.secret_pattern(MIN_SECRET_IN_ERRORS).sub, STRUCK_OUT)
        self._socket: socket.socket | None = None
        self._socket_lock = threading.Lock()
        self._timed_out, self._heard_at = False, 0.0
        self._urls = {stream: httpx2.URL(self._format.url(stream=stream)) for stream in (True, False)}
        self._client = httpx2.Client(
            **(direct_route() if guard else users_route(endpoint.base_url)),
            follow_redirects=False,
            # Only the newest socket can be shut from another thread, so no connection to another of the
            # host's addresses is kept.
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
        stopper.on_abort = self._hang_up

    def send(self, body: Sequence[bytes], *, turn: int, stream: bool) -> Answer:
        started, self._timed_out = time.monotonic(), False
        answer = self._send_once(self._urls[stream], body, started)
        # A reply that the API hands over in several requests is one reply to all callers.
        for _ in range(MAX_CONTINUATIONS):
            if answer.trouble or not (settings := self._format.continuation(answer.body)):
                break
            continued = [f"{dump(settings)[:-1]},".encode(), body[0][1:], *body[1:]]
            try:
                answer = self._continued(answer, self._send_once(self._urls[stream], continued, started))
            except (StoppedError, NeedsOwnerError):  # The part that has come is paid for.
                break
        return replace(answer, seconds=time.monotonic() - started)

    def close(self) -> None:
        self._alarm.close()
        self._client.close()
        self._hold(None)

    def _send_once(self, url: httpx2.URL, body: Sequence[bytes], started: float) -> Answer:
        self._heard_at, ends_at = time.monotonic(), started + self._deadline_s
        self._alarm.set(ends_at - self._heard_at)
        try:
            answer = self._exchange(url, body)
        except (UnknownHostError, httpx2.HTTPError) as error:
            cause = printable(self._hide_in_error(str(error)), 300) or type(error).__name__
            was_cut = isinstance(error, httpx2.ReadError | httpx2.RemoteProtocolError)
            silent = was_cut and time.monotonic() - self._heard_at >= SILENCE_S
            answer = Answer(cause, trouble="silence" if silent else "network")
        except InputError as error:
            answer = Answer(str(error), trouble="address")
        finally:
            self._alarm.clear()
        if answer.trouble and answer.trouble != "too_large":
            if self._stopper.aborted:
                raise StoppedError
            if time.monotonic() >= ends_at:
                return Answer(f"No whole reply came within {self._deadline_s:g} s.", trouble="network")
        return answer

    def _continued(self, so_far: Answer, rest: Answer) -> Answer:
        """If the rest did not come, what has come stands, and the rest is asked for again."""
        if rest.trouble == "too_large":
            return rest
        if rest.trouble or not self._format.is_reply(later := as_object(json.loads(rest.body))):
            if not (refusal := diagnose(rest)).transient:
                raise NeedsOwnerError(refusal.said)
            self._stopper.wait(min(rest.retry_after_s or CONTINUATION_WAIT_S, SILENCE_S))
            return so_far
        try:
            return replace(rest, body=stored_form(self._format.continued(json.loads(so_far.body), later)))
        except JsonLimitError as error:
            return past_limit(error, status=rest.status)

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
            return replace(
                self._read(response),
                request_id=printable(self._hide_in_reply(request_id), 200),
                retry_after_s=_retry_after_s(response.headers),
            )

    def _read(self, response: httpx2.Response) -> Answer:
        chunks, status = self._timed(chunks_of(response)), response.status_code
        try:
            value = read_body(chunks, self._format)
            fields = as_object(value)
            is_reply = response.is_success and self._format.is_reply(fields) and not embedded_error(fields)
            body = stored_form(value, self._hide_in_reply if is_reply else self._hide_in_error)
        except JsonLimitError as error:
            return past_limit(error, status=status)
        except NotJsonError as junk:
            return Answer(printable(self._hide_in_error(str(junk)), 300), status, "junk")
        if not response.is_closed:
            # Only once a stream has ended can the next turn use this connection, and save a TLS handshake.
            self._alarm.set(LAST_BYTES_S)
            with suppress(httpx2.HTTPError, JsonLimitError):
                deque(chunks, maxlen=0)
        return Answer(body, status)

    def _timed(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self._heard_at = time.monotonic()
            yield chunk

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(".connect_tcp.complete"):
            # TLS takes over the original, so keep a copy by which another thread can hang up.
            self._hold(connection := details["return_value"].get_extra_info("socket").dup())
            keep_alive(connection)
            if self._stopper.aborted or self._timed_out:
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


def _retry_after_s(headers: httpx2.Headers) -> float | None:
    for name, seconds_per_unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(headers.get(name, "")) * seconds_per_unit):
                return max(seconds, 0.0)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0.0)
    return None
