"""obstore's error text is not a public API, so these fail if a new release words it differently."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from scenes.base.errors import StorageError
from scenes.blobs.bucket import Address, Bucket


class Refuser(BaseHTTPRequestHandler):
    """Answers a request for the key `STATUS/CODE` with that status and that S3 error code."""

    def do_GET(self):
        status, code = self.path.split("/")[-2:]
        body = f"<Error><Code>{code}</Code></Error>".encode()
        self.send_response(int(status))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture(scope="module")
def bucket():
    with ThreadingHTTPServer(("127.0.0.1", 0), Refuser) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield Bucket(Address.parse(f"http://id:secret@127.0.0.1:{server.server_port}/scout"))
        server.shutdown()


@pytest.mark.parametrize(
    ("key", "kind", "words"),
    [
        ("404/NoSuchKey", FileNotFoundError, "lacks a file"),
        ("404/NoSuchBucket", StorageError, "answers 404 NoSuchBucket"),
        ("403/AccessDenied", StorageError, "answers 403 AccessDenied"),
        ("301/PermanentRedirect", StorageError, "answers 301"),
    ],
)
def test_the_status_and_the_code_of_a_refusal_are_read(bucket, key, kind, words):
    with pytest.raises(kind, match=words):
        bucket.get(key)
