"""/healthz and /readyz for a worker, which has no site to answer them."""

import socket
import threading

from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpRequest, HttpResponse
from waitress.server import create_server

from leaderboard.selectors.operations import live_workers
from leaderboard.services.heartbeats import process_name
from scout_site.monitoring.health import CHECKS, Readiness
from scout_site.monitoring.routes import answer, probes


def _heartbeat() -> bool:
    """It takes the path that replies take, so a worker that is stuck there fails."""
    return live_workers().filter(name=process_name()).exists()


class _Probes(WSGIHandler):
    def __init__(self) -> None:
        self._routes = probes(Readiness({**CHECKS, "heartbeat": _heartbeat}))

    def get_response(self, request: HttpRequest) -> HttpResponse:
        return answer(request, self._routes) or HttpResponse(status=404)


def start_probes(listener: socket.socket) -> None:
    # Two threads, so that /healthz answers while /readyz waits for a service.
    server = create_server(
        _Probes(), sockets=[listener], threads=2, max_request_body_size=1024, asyncore_use_poll=True
    )
    threading.Thread(target=server.run, name="probes", daemon=True).start()
