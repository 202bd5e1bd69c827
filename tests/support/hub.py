"""A folder, served on the loopback address by the routes of the Hugging Face Hub that its client uses."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote, unquote, urlsplit

REPO = "someone/Scenes"
PAGE = 10


def git_name(data):
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


class Hub(ThreadingHTTPServer):
    """Models are large files, which are listed by SHA-256 and redirected to storage."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.url = folder, f"http://127.0.0.1:{self.server_port}"
        self.sent, self.damaged, self.forbidden = [], set(), set()
        self.stall_at, self.stalled, self.release = None, threading.Event(), threading.Event()

    def environment(self, home):
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "no_proxy": "127.0.0.1",
        }

    def tree(self):
        return [self.entry(path) for path in sorted(self.folder.rglob("*"))]

    def entry(self, path):
        name = path.relative_to(self.folder).as_posix()
        if path.is_dir():
            return {"type": "directory", "path": name, "oid": git_name(name.encode())}
        data = path.read_bytes()
        entry = {"type": "file", "path": name, "size": len(data), "oid": git_name(data)}
        if path.suffix == ".glb":
            lfs = {"oid": hashlib.sha256(data).hexdigest(), "size": len(data), "pointerSize": 130}
            entry |= {"oid": git_name(lfs["oid"].encode()), "lfs": lfs}
        return entry

    def commit(self):
        return git_name(json.dumps(self.tree()).encode())

    def handle_error(self, request, address):
        """A killed client is expected."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, url = self.server, urlsplit(self.path)
        match unquote(url.path).replace(REPO, "REPO").split("/")[1:]:
            case ["api", "datasets", "REPO"] | ["api", "datasets", "REPO", "revision", "main"]:
                self.send(200, json.dumps({"id": REPO, "sha": hub.commit()}).encode())
            case ["api", "datasets", "REPO", "tree", commit] if commit == hub.commit():
                self.list_files(url)
            case ["datasets", "REPO", "resolve", commit, *parts] if commit == hub.commit():
                self.resolve("/".join(parts), commit)
            case ["storage", *parts]:
                self.send_file("/".join(parts))
            case [*parts] if "REPO" in parts:
                self.send(404, headers={"X-Error-Code": "RevisionNotFound"})
            case _:
                self.send(401, headers={"X-Error-Code": "RepoNotFound"})

    do_HEAD = do_GET  # noqa: N815

    def list_files(self, url):
        tree, start = self.server.tree(), int(parse_qs(url.query).get("cursor", [0])[0])
        link = {"Link": f'<{self.server.url}{url.path}?cursor={start + PAGE}>; rel="next"'}
        self.send(200, json.dumps(tree[start : start + PAGE]).encode(), link if tree[start + PAGE :] else {})

    def resolve(self, name, commit):
        entry, headers = self.server.entry(self.server.folder / name), {"X-Repo-Commit": commit}
        if name in self.server.forbidden:
            self.send(403)
        elif lfs := entry.get("lfs"):
            headers |= {"X-Linked-Etag": f'"{lfs["oid"]}"', "X-Linked-Size": lfs["size"]}
            self.send(302, headers=headers | {"Location": f"{self.server.url}/storage/{quote(name)}"})
        else:
            self.send_file(name, headers | {"ETag": f'"{entry["oid"]}"'})

    def send_file(self, name, headers=None):
        hub, data = self.server, (self.server.folder / name).read_bytes()
        headers = headers or {}
        if self.command == "GET" and name == hub.stall_at:
            self.send(200, data[: len(data) // 2], headers | {"Content-Length": len(data)})
            hub.stalled.set()
            hub.release.wait(60)
            return
        if self.command == "GET":
            hub.sent.append(name)
        self.send(200, data[:-1] + b"!" if name in hub.damaged else data, headers)

    def send(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serve_hub(folder):
    with Hub(folder) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.02], daemon=True).start()
        yield hub
        hub.release.set()
        hub.shutdown()
