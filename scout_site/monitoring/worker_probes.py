"""/healthz and /readyz for a worker, which has no site to answer them."""

import socket
import threading

from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpRequest, HttpResponse
from waitress.server import create_server

from scout_site.monitoring.health import CHECKS, HANGS_AFTER_S, Readiness, worker_is_well
from scout_site.monitoring.routes import answer, probes
from workers.database import Database


class _Probes(WSGIHandler):
    def __init__(self, database: Database) -> None:
        checks = {"heartbeat": worker_is_well, "replies": lambda: database.calls.longest_s() < HANGS_AFTER_S}
        self._routes = probes(Readiness({**CHECKS, **checks}))

    def get_response(self, request: HttpRequest) -> HttpResponse:
        return answer(request, self._routes) or HttpResponse(status=404)


def start_probes(listener: socket.socket, database: Database) -> None:
    # Two threads, so that /healthz answers while /readyz waits for a service.
    server = create_server(
        _Probes(database), sockets=[listener], threads=2, max_request_body_size=1024, asyncore_use_poll=True
    )
    threading.Thread(target=server.run, name="probes", daemon=True).start()
