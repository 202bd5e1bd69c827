"""A scripted model behind a real HTTP server on the loopback address."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.wire import WIRES, BadRequestError, Say, Seen

ROUTES = {
    "/chat/completions": "chat",
    "/responses": "responses",
    "/messages": "anthropic",
    "ontent": "gemini",
}

# On the box rooms: the sofa exactly, the lamp a quarter of its height too high (IoU 0.6), and no chairs.
SUBMIT = (
    "submit_positions",
    {"predictions": [{"id": "sofa-0", "xyz_m": [3, 0, -0.5]}, {"id": "lamp-3", "xyz_m": [-2, 0, 0.5]}]},
)
LOOK = [("rotate_camera", {"yaw_deg": 30, "pitch_deg": 0}), ("capture_image", {})]
FINISH = ("finish_mapping", {})
PLAN = [[("list_entities", {})], LOOK, [SUBMIT], [FINISH]]
PLAN_SCORES = {
    "all_mean_iou": 1.6 / 4,
    "all_gt0": 2 / 4,
    "all_gt50": 2 / 4,
    "all_gt90": 1 / 4,
    "submitted_mean_iou": 1.6 / 2,
    "submitted_gt0": 1.0,
    "submitted_gt50": 1.0,
    "submitted_gt90": 1 / 2,
}


def follow(plan):
    return lambda request: Say(plan[request.seen.turn])


@dataclass
class Raw:
    """Exactly this. The body is JSON, bytes, or an iterator of bytes."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def failure(status, message, **fields):
    return Raw({"error": {"message": message, **fields}}, status)


def stream(events):
    lines = (
        f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode() for event in events
    )
    return Raw(lines, headers={"Content-Type": "text/event-stream"})


@dataclass
class Request:
    path: str
    headers: dict
    raw: bytes
    body: dict
    api: str
    at: float
    seen: Seen = None

    @property
    def episode(self):
        return self.headers["x-scout-episode"]

    @property
    def streams(self):
        return bool(self.body.get("stream")) or ":stream" in self.path


class MockEndpoint:
    """`reply` maps a Request to a Say or a Raw. The first episode to call can be given to `preflight`."""

    def __init__(self, tls=None):
        self.reply = follow(PLAN)
        self.preflight = None
        self.streams = True
        self.signed = True
        self.keeps_bodies = True
        self.requests = []
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def after_preflight(self, reply):
        self.preflight, self.reply = follow(PLAN), reply

    def played(self):
        """Requests other than the first episode's, which on a site is the preflight."""
        return [request for request in self.requests if request.episode != self.requests[0].episode]

    def hang(self, request):
        self.closing.wait(120)
        return failure(500, "closing")

    def answer(self, request):
        wire = WIRES[request.api]
        try:
            request.seen = wire.read(request.body, signed=self.signed)
        except (BadRequestError, KeyError) as error:
            return failure(400, f"The mock refuses this history: {error!r}")
        finally:
            self.requests.append(request)
        is_preflight = self.preflight and request.episode == self.requests[0].episode
        answer = (self.preflight if is_preflight else self.reply)(request)
        if isinstance(answer, Say):
            body = wire.write(answer, request.seen.turn)
            answer = stream(wire.events(body)) if self.streams and request.streams else Raw(body)
        if not self.keeps_bodies:
            request.raw, request.body, request.seen.pictures = b"", {}, []
        return answer


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        with suppress(ConnectionError):  # Clients are killed on purpose.
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(raw := self.rfile.read(length)) < length:
            raise ConnectionError
        api = next(api for route, api in ROUTES.items() if self.path.partition("?")[0].endswith(route))
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.mock.answer(
            Request(self.path, headers, raw, json.loads(raw), api, time.monotonic())
        )
        body = json.dumps(answer.body).encode() if isinstance(answer.body, dict | list) else answer.body
        self.send_response(answer.status)
        for name, value in (
            {"Content-Type": "application/json", "X-Request-Id": "req_1"} | answer.headers
        ).items():
            self.send_header(name, value)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in filter(None, [body] if isinstance(body, bytes) else body):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *arguments):
        pass
