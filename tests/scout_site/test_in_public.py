"""Real processes with a public address, behind a real proxy."""

import re
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx2
import pytest

from tests.support.proxy import HOST, Nginx, stalled_requests
from tests.support.servers import Redis, missing_servers
from tests.support.waiting import free_port

pytestmark = pytest.mark.slow
SPLITS, PASSWORD = "/api/v1/splits/", "a long phrase 1"


@pytest.fixture
def behind_nginx(service):
    proxies = []

    def start(*more_ports, **environment):
        proxies.append(proxy := Nginx(service.folder, [service.port, *more_ports]))
        service.environment |= {"SCOUT_PUBLIC_URL": proxy.public_url, **environment}
        for port in (service.port, *more_ports):
            service.spawn("serve", "--port", port, "--no-demo", "--no-worker")
            service.wait(lambda port=port: f"127.0.0.1:{port}/" in service.log)
        return proxy

    yield start
    for proxy in proxies:
        proxy.stop()


def post_form(visitor, path, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', visitor.get(path).text)[1]
    return visitor.post(path, data={"csrfmiddlewaretoken": token, **fields})


def test_visitors_are_told_apart_and_cannot_name_themselves(behind_nginx):
    proxy = behind_nginx(SCOUT_RATE_LIMITS="api=3/hour,sign-in=2/hour")
    for address in ("127.0.0.2", "127.0.0.3", "127.0.0.1"):
        visitor = proxy.visitor(address)
        claims = [
            {
                "X-Forwarded-For": f"203.0.113.{n}",
                "X-Real-IP": f"203.0.113.{n}",
                "Forwarded": f"for=192.0.2.{n}",
            }
            for n in range(5)
        ]
        answers = [visitor.get(SPLITS, headers=headers) for headers in claims]
        assert [answer.status_code for answer in answers] == [200, 200, 200, 429, 429], address
        assert 3500 < int(answers[-1].headers["Retry-After"]) <= 3601
        paths = ["/accounts/login/", "/admin/login/", "/accounts/login/"]
        tries = [post_form(visitor, path, username=address, password="wrong") for path in paths]
        assert [answer.status_code for answer in tries] == [200, 200, 429]
    assert {visitor.get("/healthz").status_code for _ in range(5)} == {200}


def test_one_visitors_stalled_requests_leave_connections_for_others(behind_nginx):
    proxy = behind_nginx()
    with stalled_requests(proxy.port, proxy.tls(), server_name="127.0.0.1", host=HOST):
        assert proxy.visitor("127.0.0.2").get("/rules/", timeout=20).is_success


def test_the_site_works_through_tls_whatever_the_proxy_passes_on(behind_nginx, service):
    proxy = behind_nginx(SCOUT_PUBLIC_URL=f"https://{HOST}:443/")
    visitor = proxy.visitor()
    made = post_form(visitor, "/accounts/signup/", username="ann", password1=PASSWORD, password2=PASSWORD)
    assert (made.status_code, made.headers["Strict-Transport-Security"]) == (302, "max-age=31536000")
    assert all("Secure" in cookie for cookie in made.headers.get_list("Set-Cookie"))
    assert "Your runs" in visitor.get("/account/").text
    plain = visitor.get(f"http://127.0.0.1:{proxy.plain_port}/rules/", headers={"X-Forwarded-Proto": "https"})
    assert (plain.status_code, plain.headers["Location"]) == (301, f"https://{HOST}/rules/")
    assert "X-Forwarded-For" not in service.log

    bare = proxy.visitor()
    assert post_form(bare, "/bare/accounts/login/", username="ann", password=PASSWORD).status_code == 302
    assert "without X-Forwarded-For" in service.log
    assert service.http.get(SPLITS).status_code == 200  # the host's own scripts

    with httpx2.Client(
        transport=httpx2.HTTPTransport(local_address="127.0.0.9"), base_url=service.url
    ) as stranger:
        assert stranger.get("/rules/").headers["Location"] == f"https://{HOST}/rules/"
        assert "SCOUT_TRUSTED_PROXIES" in stranger.get("/", headers={"X-Forwarded-Proto": "https"}).text
        assert stranger.get("/healthz").status_code == 200


def test_web_processes_share_their_counts_and_outlive_redis(behind_nginx, service):
    if "redis-server" in missing_servers():
        pytest.skip("Redis is not installed")
    (redis := Redis()).start()
    try:
        proxy = behind_nginx(free_port(), REDIS_URL=redis.url, SCOUT_RATE_LIMITS="api=4/hour")

        def let_in(address):
            statuses = [proxy.visitor(address).get(SPLITS).status_code for _ in range(12)]
            assert set(statuses) == {200, 429}
            return statuses.count(200)

        assert let_in("127.0.0.2") == 4
        redis.stop()
        assert let_in("127.0.0.3") == 8
        assert service.log.count("Redis is not answering") == 2
        redis.start()
        addresses = (f"127.0.1.{number}" for number in range(1, 250))
        service.wait(lambda: let_in(next(addresses)) == 4)
    finally:
        redis.stop()


def test_our_clients_wait_as_long_as_they_are_asked_to(service, endpoint):
    service.add_boxes(count=2)
    limits = "split-files=3/second,api-account=2/second,relay=5/second,uploads=1/30 seconds"
    service.environment |= {"SCOUT_PUBLIC_URL": f"https://{HOST}", "SCOUT_RATE_LIMITS": limits}
    service.serve()
    service.sign_in()
    remote = {
        "SCOUT_URL": service.url,
        "SCOUT_TOKEN": service.token,
        "SCOUT_HOME": str(service.folder / "far"),
    }
    service.run("scenes", "pull", "boxes", **remote)
    model = ["--api", "chat", "--base-url", endpoint.url, "--model", "mock", "--max-pictures", 3]
    run = service.run(
        "submit", "--split", "boxes", "--name", "slow", "--relay", *model, **remote
    ).stdout.strip()
    assert service.run("status", "--watch", *[run] * 5, **remote).stdout.count("done, 2 of 2") == 5
    asked = [(request.episode, request.seen.turn) for request in endpoint.played()]
    assert len(asked) == len(set(asked))

    service.wait(
        lambda: (
            (got := service.http.get(f"/api/v1/submissions/{run}/download/")).is_success
            and (service.folder / "run.zip").write_bytes(got.content)
        )
    )
    upload = ["submit", "run.zip", "--split", "boxes", "--name", "copy", "--no-wait"]
    service.run(*upload, **remote)
    assert "Too many uploads" in service.run(*upload, **remote).stderr


def begin_upload(service, size_bytes, token, *, source="127.0.0.1"):
    """Sends the headers alone. Returns the connection, and what the site answered to them."""
    connection = socket.create_connection(("127.0.0.1", service.port), 30, (source, 0))
    length = f"Content-Length: {size_bytes}" if size_bytes else "Transfer-Encoding: chunked"
    head = ["POST /api/v1/submissions/ HTTP/1.1", "Host: localhost", length, "Expect: 100-continue"]
    head += ["Content-Type: multipart/form-data; boundary=x", f"Authorization: Bearer {token}", "", ""]
    connection.sendall("\r\n".join(head).encode())
    return connection, connection.recv(10_000).decode()


def test_a_large_body_needs_an_account_and_room_before_it_is_read(service):
    service.environment["SCOUT_MAX_UPLOAD_MB"] = "50"
    service.serve("--no-worker")
    ann, ben, cat = (service.run("token", name).stdout.strip() for name in ("ann", "ben", "cat"))
    size, held = 40 << 20, []

    def status(token, **options):
        connection, answer = begin_upload(service, size, token, **options)
        held.append(connection)
        assert ("Retry-After: 10" in answer) == (" 429 " in answer)
        return int(answer.split()[1])

    assert [status(token) for token in ("wrong", ann, ann, ben, cat)] == [401, 100, 429, 100, 429]
    assert status(cat, source="127.0.0.2") == 100
    while held:
        held.pop().close()
    service.wait(lambda: status(ann) == 100)

    connection, answer = begin_upload(service, None, "wrong")
    with closing(connection):
        assert " 100 " in answer  # It may yet be small.
        connection.sendall(b"%x\r\n" % size + bytes(2 << 20))
        assert b" 401 " in connection.recv(10_000)
    for path in ("/accounts/login/", "/submit/upload/"):
        answer = service.http.post(path, files={"file": bytes(9 << 20)})
        assert (answer.status_code, "Sign in" in answer.json()["detail"]) == (401, True)
    for _ in range(3):  # One that has arrived gives its room back.
        answer = service.http.post(
            "/api/v1/submissions/", files={"file": bytes(size)}, headers={"Authorization": f"Bearer {ben}"}
        )
        assert "split" in answer.json()
    assert "Traceback" not in service.log


def test_a_refusal_of_a_large_body_gets_through_the_proxy(behind_nginx):
    visitor = behind_nginx().visitor()
    for _ in range(3):
        assert visitor.post("/api/v1/submissions/", files={"file": bytes(30 << 20)}).status_code == 401


def test_the_deployment_check_is_clean_with_a_public_address(service):
    public = {"SCOUT_PUBLIC_URL": f"https://{HOST}"}
    assert "no issues (2 silenced)" in service.run("check", "--deploy", **public).stdout
    manage = [sys.executable, Path(__file__).parents[2] / "manage.py", "check", "--deploy"]
    environment = service.environment | public | {"DJANGO_SETTINGS_MODULE": "scout_site.settings"}
    subprocess.run([*manage, "--fail-level", "WARNING"], env=environment, check=True)
    assert "SCOUT_PUBLIC_URL names no public address" in service.run("check", status=1).stderr


def test_nothing_starts_with_unsafe_settings(service):
    unsafe = {"SCOUT_PUBLIC_URL": f"http://{HOST}", "SCOUT_DEBUG": "1", "SCOUT_SECRET_KEY": "secret"}
    for command in (["serve", "--port", 0], ["worker"]):
        said = service.run(*command, status=1, **unsafe).stderr
        assert all(words in said for words in ("SCOUT_DEBUG is on", "plain http", "secret key is weak"))
    assert not (service.home / "scout.sqlite3").exists()
    said = service.run("serve", "--host", "0.0.0.0", "--port", 0, status=1).stderr
    assert "names no public address" in said
