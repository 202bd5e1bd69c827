"""An agent behind the `chat` format. Its model sees only the last few pictures, and a notebook.

Usage: python agent.py PORT MODEL_URL, then submit http://HOST:PORT/v1 as the base URL.
"""

import json
import sys
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

PICTURES_KEPT = 4
# By episode, then by turn: Scout may repeat a request after a crash, and the note must not double.
notebooks: dict[str, dict[int, str]] = defaultdict(dict)


def ask_model(request: dict[str, Any], notebook: dict[int, str], headers: dict[str, str]) -> Any:
    messages = request["messages"]
    parts = [part for m in messages if m["role"] == "user" for part in m["content"]]
    for old in [part for part in parts if part["type"] == "image_url"][:-PICTURES_KEPT]:
        del old["image_url"]
        old.update(type="text", text="(put away)")
    messages[0]["content"] += "\nSay what you see, since old pictures are put away. Your notes:\n"
    messages[0]["content"] += "\n".join(notebook.values())
    request.pop("stream_options", None)
    body = json.dumps(request | {"stream": False}).encode()  # Scout takes a plain reply to any request.
    with urlopen(Request(f"{sys.argv[2]}/chat/completions", body, headers), timeout=1800) as response:
        reply = json.load(response)
    turn = sum(message["role"] == "assistant" for message in messages)
    notebook[turn] = reply["choices"][0]["message"].get("content") or ""
    return reply


class Agent(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        passed_on = ("Content-Type", "Authorization", "X-Scout-Episode")
        headers = {name: self.headers[name] for name in passed_on if name in self.headers}
        try:
            reply = ask_model(request, notebooks[headers["X-Scout-Episode"]], headers)
            status, body, wait_s = 200, json.dumps(reply).encode(), "0"
        except HTTPError as error:  # Passed on whole, so that Scout can tell whose fault it is.
            status, body, wait_s = error.code, error.read(), error.headers.get("Retry-After", "0")
        self.send_response(status)
        self.send_header("Retry-After", wait_s)
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Agent).serve_forever()
