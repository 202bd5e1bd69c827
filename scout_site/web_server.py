"""The web server. It reads a whole request before Django sees it, so the limits on bodies are here."""

import copy
import json
import socket
import threading
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.utilities import RequestEntityTooLarge

from benchmark.uploads.limits import archive_too_large, in_megabytes

THREADS = 8
FORM_FIELDS_BYTES = 1 << 20  # what may come with an archive
RECEIVE_BYTES = 256 << 10
UPLOAD_ROUTES = ("upload", "api-submission-list")


class _TooLarge(RequestEntityTooLarge):
    def to_response(
        self, ident: str | None = None
    ) -> Any:  # The library's stubs say text, and it takes bytes.
        body = json.dumps({"detail": self.body}).encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


class _Parser(HTTPRequestParser):
    """Only an upload may be large, and only it may reach a temporary file: another body may hold a key."""

    is_upload = False
    path: str

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        is_multipart = self.headers.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data")
        if is_multipart and str(self.command) == "POST" and self.path in map(reverse, UPLOAD_ROUTES):
            self.is_upload, self.adj = True, copy.copy(self.adj)
            self.adj.max_request_body_size = settings.SCOUT_MAX_UPLOAD_BYTES + FORM_FIELDS_BYTES

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            limit = (
                f"The body is larger than the limit of {in_megabytes(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)}."
            )
            said = str(archive_too_large(settings.SCOUT_MAX_UPLOAD_BYTES)) if self.is_upload else limit
            self.error, self.expect_continue = _TooLarge(said), False
        return consumed


class _Channel(HTTPChannel):
    parser_class = _Parser


def start_web_server(listener: socket.socket) -> None:
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=THREADS,
        connection_limit=500,
        asyncore_use_poll=True,
        recv_bytes=RECEIVE_BYTES,
        max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        inbuf_overflow=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
    )
    vars(server)["channel_class"] = _Channel
    threading.Thread(target=server.run, name="web", daemon=True).start()
