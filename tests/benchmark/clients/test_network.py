"""On a user's machine, the proxy settings that their other tools honour."""

import select
import socket
import socketserver
import threading

import pytest

from benchmark.dialogue import Ending
from scenes.base.errors import InputError
from scout_site.remote.site_client import SiteClient
from tests.support.endpoint import PLAN


class _Socks(socketserver.BaseRequestHandler):
    """SOCKS 5 without a password. Every connection goes to the mock."""

    def handle(self):
        self.request.recv(256)
        self.request.sendall(b"\5\0")
        self.server.asked_for.append(self.request.recv(256))
        with socket.create_connection(("127.0.0.1", self.server.mock_port)) as mock:
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            while data := (source := select.select([self.request, mock], [], [])[0][0]).recv(1 << 16):
                (mock if source is self.request else self.request).sendall(data)


@pytest.fixture
def socks(endpoint, monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Socks) as server:
        server.daemon_threads, server.asked_for, server.mock_port = True, [], endpoint.port
        server.place = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_carries_the_requests(table, endpoint, socks, monkeypatch, scheme):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://{socks.place}")
    assert table.play().turns == len(PLAN)
    assert socks.asked_for[0].endswith(endpoint.port.to_bytes(2))


@pytest.mark.parametrize("exempt", ["127.0.0.1", "localhost, 127.0.0.0/8", "*"])
@pytest.mark.parametrize("scheme", ["socks5", "gopher"])
def test_a_host_that_is_exempt_never_meets_the_proxy(table, socks, monkeypatch, scheme, exempt):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://{socks.place}")
    monkeypatch.setenv("NO_PROXY", exempt)
    assert (table.play().ending, socks.asked_for) == (Ending.FINISHED, [])


@pytest.mark.parametrize("proxy", ["socks4://me:hunter2@{}", "http://me:hunter2/x@{}"])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(socks, monkeypatch, proxy):
    monkeypatch.setenv("ALL_PROXY", proxy.format(socks.place))
    with pytest.raises(InputError, match="must look like") as refused:
        SiteClient("http://127.0.0.1", "")
    assert "hunter2" not in str(refused.value)


def test_a_missing_bundle_of_certificates_is_named(table, monkeypatch, tmp_path):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "gone.pem"))
    with pytest.raises(InputError, match=r"REQUESTS_CA_BUNDLE names .*gone\.pem"):
        table.play()
