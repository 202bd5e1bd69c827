"""Names are answered by an injected resolver, and nothing but the mock is ever connected to."""

import socket
import ssl
import subprocess

import pytest

from benchmark.clients.addresses import AddressGuard
from benchmark.dialogue import Ending
from benchmark.faults import NeedsOwnerError
from scenes.base.errors import InputError
from tests.support.endpoint import MockEndpoint

PUBLIC = "93.184.216.34"


@pytest.fixture
def dialled(monkeypatch):
    """Records where the client would connect, and connects nowhere."""
    addresses = []

    def refuse(address, *args, **options):
        addresses.append(address[0])
        raise ConnectionRefusedError

    monkeypatch.setattr(socket, "create_connection", refuse)
    return addresses


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "127.8.8.8", "0.0.0.0", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.0.7"),
        *(
            "100.64.0.1",
            "224.0.0.1",
            "255.255.255.255",
            "::",
            "::1",
            "fe80::1",
            "fd00::1",
            "fec0::1",
            "ff02::1",
        ),
        *("::ffff:127.0.0.1", f"::ffff:{PUBLIC}", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "2001::1"),
    ],
)
def test_addresses_that_are_not_public_are_refused_even_beside_a_public_one(address):
    with pytest.raises(InputError, match="SCOUT_ALLOWED_ENDPOINT_HOSTS"):
        AddressGuard(resolver=lambda host: [PUBLIC, address]).addresses("model.test")


def test_public_addresses_and_allowed_hosts_pass():
    assert AddressGuard(resolver=lambda host: [PUBLIC, "2606:4700::1"]).addresses("model.test")[0] == PUBLIC
    guard = AddressGuard([" Lab.Test "], resolver=lambda host: ["10.0.0.1"])
    assert guard.addresses("lab.test") == ["10.0.0.1"]
    with pytest.raises(InputError):
        guard.addresses("other.lab.test")


def test_a_name_that_changes_its_answer_is_dialled_only_where_it_was_checked(table, dialled):
    answers = iter([[PUBLIC], ["10.0.0.1"]])
    with pytest.raises(NeedsOwnerError, match="private or loopback"):
        table.play(base_url="https://model.test", guard=AddressGuard(resolver=lambda host: next(answers)))
    assert dialled == [PUBLIC]


def test_each_checked_address_is_tried(table, dialled):
    with pytest.raises(NeedsOwnerError, match="Gave up"):
        table.play(
            base_url="https://model.test", guard=AddressGuard(resolver=lambda host: ["2606:4700::1", PUBLIC])
        )
    assert dialled[:2] == ["2606:4700::1", PUBLIC]


def test_tls_checks_the_name_although_the_address_is_dialled(table, tmp_path, monkeypatch):
    pem = tmp_path / "model.pem"
    request = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=model.test -addext subjectAltName=DNS:model.test"
    )
    subprocess.run([*request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    server_tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server_tls.load_cert_chain(pem)
    monkeypatch.setattr("benchmark.clients.network._tls", lambda _: ssl.create_default_context(cafile=pem))
    guard = AddressGuard(["model.test", "other.test"], resolver=lambda host: ["127.0.0.1"])
    with MockEndpoint(tls=server_tls) as mock:
        with pytest.raises(NeedsOwnerError, match="mismatch"):
            table.play(base_url=f"https://other.test:{mock.port}", guard=guard)
        assert table.play(base_url=f"https://model.test:{mock.port}", guard=guard).ending == Ending.FINISHED
        assert {request.headers["host"] for request in mock.requests} == {f"model.test:{mock.port}"}
