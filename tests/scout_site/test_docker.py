"""The files in docker/, checked by the compose client and then run without an engine."""

import json
import os
import re
import socket
import time
from ipaddress import ip_address, ip_network
from pathlib import Path

import pytest
from django.templatetags.static import static
from prometheus_client.parser import text_string_to_metric_families

from benchmark.splits import SplitStore
from tests.support.compose import (
    Deployment,
    Image,
    build_context,
    compose,
    follow_the_manual,
    services_of,
    stages,
    tool,
)
from tests.support.endpoint import PLAN, PLAN_SCORES, follow
from tests.support.proxy import stalled_requests
from tests.support.recordings import as_zip, record_run
from tests.support.rooms import add_box_split
from tests.support.site import KEY, Gate, submission_body

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("docker")]  # They share one site.

PASSWORD = "a long walk to the sea"
METRICS_TOKEN = "for-prometheus-alone"
SECRETS = ("SCOUT_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD")


def seconds(duration):
    units = {"h": 3600, "m": 60, "s": 1}
    return sum(int(count) * units[unit] for count, unit in re.findall(r"([0-9]+)([hms])", duration))


@pytest.mark.parametrize("name", ["SCOUT_DOMAIN", *SECRETS])
def test_nothing_starts_without_a_name_and_each_secret(tmp_path, name):
    done = compose(follow_the_manual(tmp_path, f"{name}=\n"), "config")
    assert done.returncode
    assert f"{name} is missing a value" in done.stderr


def test_only_the_proxy_is_published_and_every_service_is_looked_after(tmp_path):
    folder = follow_the_manual(tmp_path)
    services = services_of(folder)
    assert (folder / ".env").stat().st_mode & 0o077 == 0
    assert [name for name, service in services.items() if service.get("ports")] == ["proxy"]
    for service in services.values():
        assert service["restart"] == "unless-stopped"
        assert service["healthcheck"]["test"]
        assert service["logging"]["options"]["max-size"]
    assert [*services["postgres"]["networks"], *services["redis"]["networks"]] == ["backend"] * 2
    assert not {*SECRETS} & {*services["proxy"]["environment"]}
    trusted = [*map(ip_network, services["web"]["environment"]["SCOUT_TRUSTED_PROXIES"].split(","))]
    for address in ("172.18.0.2", "192.168.16.2"):  # from Docker's two default pools
        assert any(ip_address(address) in network for network in trusted)
    assert dict(stages()[-1])["USER"] not in ("0", "root")
    assert not any(name.startswith((".", "docker/", "tests/")) for name in build_context())


@pytest.mark.parametrize(
    ("setting", "grace_s"),
    [("", 1800), ("SCOUT_REQUEST_DEADLINE_S=3600", 3600), ("SCOUT_STOP_GRACE_S=90", 90)],
)
def test_docker_waits_longer_than_the_worker_waits_for_replies(tmp_path, setting, grace_s):
    worker = services_of(follow_the_manual(tmp_path, setting))["worker"]
    assert int(worker["environment"]["SCOUT_STOP_GRACE_S"]) == grace_s < seconds(worker["stop_grace_period"])


def test_the_nvidia_override_asks_for_graphics(tmp_path):
    services = services_of(follow_the_manual(tmp_path, "COMPOSE_FILE=compose.yaml:compose.nvidia.yaml"))
    (device,) = services["worker"]["deploy"]["resources"]["reservations"]["devices"]
    assert {"gpu", "graphics"} <= {*device["capabilities"]}
    assert {"DATABASE_URL", "SCOUT_RENDERER"} <= {*services["worker"]["environment"]}
    assert "deploy" not in services["web"]


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    for name in ("docker-compose", "caddy"):
        tool(name)
    more = f"SCOUT_ALLOWED_ENDPOINT_HOSTS=127.0.0.1\nSCOUT_METRICS_TOKEN={METRICS_TOKEN}\n"
    more += "POSTGRES_PASSWORD='with/signs:@#$%'\n"
    deployment = Deployment(tmp_path_factory.mktemp("host"), Image(tmp_path_factory.mktemp("image")), more)
    try:
        deployment.split_store = SplitStore(Path(deployment.environment("web")["SCOUT_HOME"]))
        add_box_split(deployment.split_store, "boxes", count=3)
        deployment.up()
        yield deployment
    finally:
        deployment.down()


@pytest.fixture
def visitor(deployment):
    with deployment.browser() as client:
        yield client


@pytest.fixture
def member(deployment, visitor):
    visitor.headers["Authorization"] = f"Bearer {deployment.scout('token', 'alice').strip()}"
    return visitor


def send_form(visitor, path, fields, **options):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', visitor.get(path).text)[1]
    origin = {"Origin": str(visitor.base_url).rstrip("/")}
    return visitor.post(path, data=fields | {"csrfmiddlewaretoken": token}, headers=origin, **options)


def headline(deployment, member, run):
    def ended():
        time.sleep(0.5)
        state = member.get(f"/api/v1/submissions/{run}/").json()
        return state["status"] not in ("queued", "running") and state

    state = deployment.wait(ended, timeout_s=300)
    assert state["status"] == "done", state
    return state["scores"]["all_episodes"]["macro"]


def test_the_settings_pass_the_check_for_deployment(deployment):
    assert "no issues" in deployment.scout("check")


def test_the_first_admin_signs_up_and_in_over_https(deployment, visitor):
    plain = visitor.get(f"http://scout.test:{deployment.ports['80']}/splits/boxes/")
    assert re.fullmatch(r"https://scout\.test(:[0-9]+)?/splits/boxes/", plain.headers["Location"])
    fields = {"username": "root", "password1": PASSWORD, "password2": PASSWORD}
    assert send_form(visitor, "/accounts/signup/", fields).status_code == 302
    deployment.scout("token", "root", "--staff")
    visitor.cookies.clear()
    signed_in = send_form(visitor, "/accounts/login/", {"username": "root", "password": PASSWORD})
    assert signed_in.status_code == 302
    assert {cookie.secure for cookie in visitor.cookies.jar} == {True}
    admin = visitor.get("/admin/")
    assert (admin.status_code, "Strict-Transport-Security" in admin.headers) == (200, True)
    assert visitor.get(static("scout.css")).is_success


def test_an_upload_larger_than_the_proxys_buffer_is_scored(deployment, member):
    archive = as_zip(record_run(deployment.split_store) | {"box_room_0/frame_0000.png": os.urandom(5 << 20)})
    sent = member.post(
        "/api/v1/submissions/", data={"split": "boxes", "name": "Mine"}, files={"file": ("run.zip", archive)}
    )
    assert sent.status_code == 201, sent.text
    assert headline(deployment, member, sent.json()["id"])["all_mean_iou"] == 0.25


def test_a_worker_that_is_stopped_waits_for_its_replies_and_its_log_names_the_run(
    deployment, member, endpoint
):
    endpoint.reply = gate = Gate(follow(PLAN), turn=2)
    run = member.post("/api/v1/submissions/", json=submission_body(endpoint)).json()["id"]
    deployment.wait(lambda: len(gate.waiting) == 3, timeout_s=300)
    compiled = {path: path.stat().st_mtime for path in (deployment.folder / "volumes/cache").rglob("*.nbc")}
    deployment.processes["worker"].terminate()
    deployment.wait(lambda: "Waiting up to 1800 s" in deployment.log("worker"))
    gate.open()
    assert deployment.stop("worker") == 0
    deployment.start("worker")
    assert headline(deployment, member, run) == pytest.approx(PLAN_SCORES)
    assert len(endpoint.requests) == 2 + 3 * len(PLAN)
    assert compiled
    assert compiled == {path: path.stat().st_mtime for path in compiled}
    lines = [json.loads(line) for line in deployment.log("worker").splitlines()]
    events = {line["event"] for line in lines if line.get("submission") == run and "episode" in line}
    assert events == {"claim", "hand_back", "end"}
    secrets = [KEY, *(deployment.environment("web")[name] for name in SECRETS)]
    assert not any(secret in deployment.log(name) for name in deployment.processes for secret in secrets)


def test_stalled_requests_take_none_of_the_sites_connections(deployment, visitor):
    with stalled_requests(
        deployment.ports["443"], deployment.tls(), server_name="scout.test", host=deployment.domain
    ):
        assert visitor.get("/rules/", timeout=20).is_success


def test_the_image_has_all_that_a_backup_needs(deployment, tmp_path):
    deployment.scout("backup", tmp_path / "backups", "--keep", 14)
    deployment.scout("restore", tmp_path / "backups", "--check")


def test_metrics_are_for_the_inside_alone(deployment, visitor):
    headers = {"Authorization": f"Bearer {METRICS_TOKEN}"}
    for path in ("/metrics", "/metrics/", "/%6Detrics", "/%2Fmetrics"):
        assert "scout_" not in visitor.get(path, headers=headers).text
    inside = visitor.get(f"http://web:{deployment.ports['8000']}/metrics", headers=headers)
    families = {family.name: family for family in text_string_to_metric_families(inside.text)}
    assert families["scout_workers"].samples[0].value >= 1


def test_the_health_checks_fail_while_redis_is_down_and_then_pass(deployment):
    deployment.stop("redis")
    for name in ("web", "worker"):
        deployment.wait(lambda name=name: not deployment.is_healthy(name))
        checks = json.loads(deployment.probe(name).stdout)["checks"]
        assert [check for check, passes in checks.items() if not passes] == ["broker"]
    deployment.start("redis")
    deployment.wait(lambda: all(map(deployment.is_healthy, ("redis", "web", "worker"))))
    with socket.create_connection(("127.0.0.1", int(deployment.ports["6379"]))) as stranger:
        stranger.sendall(b"PING\r\n")
        assert stranger.recv(100).startswith(b"-NOAUTH")


def test_the_proxy_logs_no_private_link_and_a_request_waits_out_a_restart(deployment, visitor):
    link = "/shared/0f8c6f1e-54a1-4b0b-9d5e-7e2c3a9b1d44/"
    assert deployment.stop("web") == 0
    assert visitor.get(link, headers={"Referer": link}).status_code == 502
    assert '"status":502' in deployment.log("proxy")
    assert link not in deployment.log("proxy")
    deployment.start("web")
    assert visitor.get("/").status_code == 200
