"""An endpoint in a process of its own, so that none of its CPU is counted. It looks around until time is up.

It counts an episode's requests instead of parsing them, which would cost more than all that is measured.
"""

import json
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from tests.support.endpoint import FINISH, ROUTES, stream
from tests.support.wire import WIRES, Say

CAPTURE = ("capture_image", {})
MAX_PICTURES = 100
JPEG_START = b"/9j/4AAQSkZJRg"  # in base 64
MODELS = {
    "responses": "gpt-5",
    "chat": "gpt-5",
    "anthropic": "claude-sonnet-4-5",
    "gemini": "gemini-2.5-pro",
}


@contextmanager
def sightseer(*, turns=100, together=1, reply_s=0):
    """No episode gets its last reply until `together` of them wait for it."""
    command = [sys.executable, "-m", __name__, str(turns), str(together), str(reply_s)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield SimpleNamespace(url=process.stdout.readline().strip())
        finally:
            process.kill()


def settings(api):
    """Each model has a list price, so that working out costs is counted."""
    return {"api": api, "model": MODELS[api], "max_pictures": None}


def calls(turn, turns):
    if turn == 0:
        return [("list_entities", {}), CAPTURE]
    # No two pictures are alike, so each has to be stored.
    step = {"forward": random.uniform(-0.05, 0.05), "right": random.uniform(-0.05, 0.05), "up": 0}
    look = [("move_camera", step), ("rotate_camera", {"yaw_deg": random.uniform(20, 40), "pitch_deg": 0})]
    return [*look, CAPTURE] if turn < turns - 1 else [FINISH]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw, server = self.rfile.read(int(self.headers["Content-Length"])), self.server
        api = next(api for route, api in ROUTES.items() if self.path.partition("?")[0].endswith(route))
        episode = self.headers["X-Scout-Episode"]
        turn = server.requests[episode] if episode else 1
        server.requests[episode] += 1
        has_tools = b"capture_image" in raw
        if has_tools and turn == server.turns - 1:
            assert raw.count(JPEG_START) == min(server.turns, MAX_PICTURES)
            server.gathering.wait()
        time.sleep(server.reply_s)
        tokens = (2_000 + 500 * turn, 100, 500 * turn)
        say = Say(calls(turn, server.turns), tokens=tokens) if has_tools else Say(text="E")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in stream(WIRES[api].events(WIRES[api].write(say, turn))).body:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, turns, together, reply_s):
        super().__init__(("127.0.0.1", 0), Handler)
        self.turns, self.gathering, self.requests = turns, threading.Barrier(together), Counter()
        self.reply_s = reply_s

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


if __name__ == "__main__":
    server = Server(*map(json.loads, sys.argv[1:]))
    print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
    server.serve_forever()
