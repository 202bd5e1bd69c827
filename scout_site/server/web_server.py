"""The web server, and the only module that uses Waitress's internals: its parser, channel and dispatcher.

Waitress reads a whole request before Django sees it, and its settings give one size limit and one pool of
threads to all routes. It has no public hook for what Scout needs: a limit for each route, refusing a large
body from its headers, separate threads for slow routes, and no thread waiting on a slow reader.
"""

import copy
import json
import logging
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from django.utils.html import format_html
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.utilities import Error, RequestEntityTooLarge

from benchmark.uploads.limits import archive_too_large, in_megabytes
from leaderboard.base.rate_limits import network_of
from scout_site.server.proxy import client_address
from scout_site.server.spooling import FREE_BYTES, RETRY_AFTER_S, RefusedRequestError, Spool
from scout_site.server.thread_pools import POOLS, PoolThreads, pool_of

PAGE_THREADS, CONNECTIONS = 8, 500
# A page gives up the GIL at each row that it reads, and then waits this long for a thread that computes.
SWITCH_INTERVAL_S = 0.0002
RECEIVE_BYTES = 256 << 10
LINGER_S = 5.0
UPLOAD_ROUTES = ("upload", "api-submission-list")
HEADERS_OF_STATUS = {
    401: [("WWW-Authenticate", "Bearer")],
    **{status: [("Retry-After", str(RETRY_AFTER_S))] for status in (429, 503)},
}

logger = logging.getLogger(__name__)


class _RefusalError(Error):
    def __init__(self, status: int, detail: str, *, as_page: bool) -> None:
        super().__init__(detail)
        self.code, self.reason, self._as_page = status, HTTPStatus(status).phrase, as_page

    def to_response(self, ident: str | None = None) -> Any:  # The stubs say text, and it takes bytes.
        kind, body = "application/json", json.dumps({"detail": self.body})
        if self._as_page:
            page = '<!doctype html><html lang="en"><title>{}</title><div id="refusals"><p>{}</p></div>'
            kind, body = "text/html; charset=utf-8", format_html(page, self.reason, self.body)
        headers = [("Content-Type", kind), *HEADERS_OF_STATUS.get(self.code, [])]
        return f"{self.code} {self.reason}", headers, body.encode()


class _Parser(HTTPRequestParser):
    """Only an upload may be large, and only it may reach a temporary file: another body may hold a key."""

    is_upload = False
    awaits_leave = False  # The client has sent "Expect: 100-continue", and is not to be told yet.
    release: Callable[[], None] | None = None
    path: str
    headers: dict[str, str]

    @property
    def is_large(self) -> bool:
        return max(self.content_length, self.body_bytes_received) > FREE_BYTES

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.chunked:
            self.headers.pop("CONTENT_LENGTH", None)
        is_multipart = self.headers.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data")
        if is_multipart and str(self.command) == "POST" and self.path in map(reverse, UPLOAD_ROUTES):
            self.is_upload, self.adj = True, copy.copy(self.adj)
            self.adj.max_request_body_size = settings.SCOUT_MAX_UPLOAD_BYTES + FREE_BYTES
        if self.is_large:
            self.awaits_leave, self.expect_continue = self.expect_continue, False

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            limit = (
                f"The body is larger than the limit of {in_megabytes(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)}."
            )
            self.refuse(
                413, str(archive_too_large(settings.SCOUT_MAX_UPLOAD_BYTES)) if self.is_upload else limit
            )
        return consumed

    def refuse(self, status: int, detail: str) -> None:
        as_page = "text/html" in self.headers.get("ACCEPT", "") and not self.path.startswith("/api/")
        self.error = _RefusalError(status, detail, as_page=as_page)
        self.completed, self.expect_continue = True, False

    def close(self) -> None:
        super().close()
        self.release_space()

    def release_space(self) -> None:
        if release := vars(self).pop("release", None):  # One of two threads gets it.
            release()


class _Admission:
    """Decides whether a large body may be sent.

    It is a task, so that the socket thread never waits on a query.
    """

    def __init__(self, channel: Any, request: _Parser) -> None:
        self._channel, self._request = channel, request

    def service(self) -> None:
        channel, request = self._channel, self._request
        try:
            request.release = channel.spool.reserve(
                peer=channel.addr[0],
                headers=request.headers,
                size_bytes=request.content_length or request.adj.max_request_body_size,
                is_upload=request.is_upload,
            )
        except RefusedRequestError as refusal:
            request.refuse(refusal.status, str(refusal))
        except Exception:
            logger.exception("Could not tell who sends a large body")
            request.refuse(503, "The site cannot take this now. Try again in a minute.")
        channel.server.trigger.pull_trigger(self._answer)

    def _answer(self) -> None:
        """Runs on the thread that reads all sockets, which alone may write to an idle one."""
        channel, request = self._channel, self._request
        with channel.requests_lock:
            if not channel.connected:
                request.close()
            elif request.error:
                channel.request, channel.lingers = None, True
                channel.requests.append(request)
                if len(channel.requests) == 1:
                    channel.server.add_task(channel)
            elif request.awaits_leave:
                request.expect_continue = True
                if not channel.requests:  # or else Waitress sends it after their answers
                    channel.send_continue()
            channel.admitting = False

    def cancel(self) -> None:
        """The server is stopping."""


class _Channel(HTTPChannel):
    parser_class = _Parser
    spool = Spool()
    admitting = lingers = False
    _linger_until = 0.0
    request: Any
    requests: Any
    requests_lock: Any
    server: Any

    def received(self, data: bytes) -> bool:
        if self._linger_until:
            return False
        taken, request = super().received(data), self.request
        if request and request.is_large and not request.release:
            self.admitting = True
            self.server.add_task(_Admission(self, request))
        self.lingers = self.lingers or any(isinstance(each.error, _RefusalError) for each in self.requests[:])
        return taken

    def service(self) -> None:
        if self.total_outbufs_len <= self.adj.outbuf_high_watermark:
            super().service()
            return
        with self.requests_lock:  # The client asks for more than it reads, and the answers would pile up.
            self.close_when_flushed = True
            while self.requests:
                self.requests.pop().close()
        self.server.pull_trigger()

    def _flush_outbufs_below_high_watermark(self) -> None:
        """Waitress would make the thread wait for a slow reader. What is unread waits in a file instead."""

    def write_soon(self, data: bytes) -> int:
        for request in self.requests[:1]:  # before the client can hear, and send the next
            request.release_space()
        return super().write_soon(data)

    def readable(self) -> bool:
        return bool(self._linger_until) or (not self.admitting and super().readable())

    def writable(self) -> bool:
        return time.monotonic() > self._linger_until if self._linger_until else super().writable()

    def handle_close(self) -> None:
        # Closing on a client that is still sending resets the connection, and the refusal is lost.
        if self.lingers and self.connected and self.socket and not self._linger_until:
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                self._linger_until = time.monotonic() + LINGER_S
                return
        super().handle_close()
        if self.request:
            self.request.close()


class _Dispatcher:
    """Hands each request to its pool's threads, and all other tasks to Waitress's own."""

    def __init__(self, add_quick_task: Callable[[Any], None]) -> None:
        self._add_quick_task = add_quick_task
        self._pools = {pool: PoolThreads(pool) for pool in POOLS}

    def add_task(self, task: _Channel | _Admission) -> None:
        if not (isinstance(task, _Channel) and self._joins_a_pool(task)):
            self._add_quick_task(task)

    def _joins_a_pool(self, channel: _Channel) -> bool:
        request = channel.requests[0]
        if request.error or not (pool := pool_of(request.command, request.path, is_upload=request.is_upload)):
            return False
        sender = client_address(channel.addr[0], request.headers.get("X_FORWARDED_FOR", ""))
        try:
            self._pools[pool].add(network_of(sender), channel.service)
        except RefusedRequestError as refusal:
            request.refuse(refusal.status, str(refusal))
            return False
        return True


def start_web_server(listener: socket.socket) -> None:
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=PAGE_THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        recv_bytes=RECEIVE_BYTES,
        max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        inbuf_overflow=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        # Scout_site.server.proxy clears them, and can trust whole networks.
        clear_untrusted_proxy_headers=False,
    )
    vars(server).update(
        channel_class=_Channel, add_task=_Dispatcher(server.task_dispatcher.add_task).add_task
    )
    threading.Thread(target=server.run, name="web", daemon=True).start()
