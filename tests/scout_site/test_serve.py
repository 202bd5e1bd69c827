"""`scout serve` as a user runs it: real processes, a real broker and a real worker."""

import fcntl
import os
import signal
import socket
import subprocess
import sys

import psutil
import pytest
from django.templatetags.static import static

from tests.shared_data import ROOT
from tests.support.endpoint import PLAN, PLAN_SCORES, failure, follow
from tests.support.sample import DESERVED, import_sample, sample_player
from tests.support.service import ON_SQLITE
from tests.support.site import KEY, Gate
from tests.support.wire import Say


def alive(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.slow
def test_a_fresh_site_gets_dev_and_its_baselines(service):
    service.serve(demo=True)
    board = service.wait(
        lambda: (
            (found := service.http.get("/api/v1/splits/dev/leaderboard/").json()).get("count") == 5 and found
        ),
        timeout_s=300,
    )
    assert [(row["model"], row["rank"]) for row in board["results"]] == [
        ("marker-1px", None),
        ("marker-4px", None),
        ("marker-16px", None),
        ("blind", 1),
        ("random", 2),
    ]
    assert {row["scores"]["finished_only"]["episodes"] for row in board["results"]} == {10}
    assert service.http.get(static("scout.css")).status_code == 200
    assert "URLconf" not in service.http.get("/nothing/").text  # as it would be with DEBUG on
    assert (service.home / "secret_key").stat().st_mode & 0o077 == 0
    assert "Traceback" not in service.log


@pytest.mark.slow
def test_a_scripted_endpoint_gets_what_it_deserves_on_the_real_apartments(service, endpoint):
    import_sample(service)
    endpoint.reply = sample_player()
    service.serve()
    service.sign_in()
    run = service.submit(endpoint, split="sample", endpoint={"max_pictures": None})
    scores = service.wait_for(run, "done")["scores"]
    assert scores["all_episodes"]["macro"] == pytest.approx(DESERVED, abs=1e-9)
    assert scores["finished_only"]["micro"] == pytest.approx(DESERVED, abs=1e-9)


@pytest.mark.parametrize("how", ["ctrl-c", "sigterm"])
def test_stopping_keeps_the_reply_in_flight_and_leaves_no_process(service, endpoint, how):
    service.add_boxes(count=1)
    endpoint.reply = gate = Gate(follow(PLAN), turn=2)
    process = service.serve()
    service.sign_in()
    run = service.submit(endpoint)
    service.wait(lambda: gate.waiting)
    children = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT) if how == "ctrl-c" else process.terminate()
    service.wait(lambda: "Waiting up to" in service.log)
    gate.open()
    assert (process.wait(30), bool(children), alive(children)) == (0, True, [])
    service.serve()
    assert service.wait_for(run, "done")["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert (len(endpoint.requests), "Traceback" in service.log) == (2 + 4, False)


def test_children_do_not_outlive_a_killed_parent(service):
    process = service.serve(demo=True)
    children = service.wait(lambda: len(found := psutil.Process(process.pid).children()) == 2 and found)
    process.kill()
    service.wait(lambda: not alive(children), timeout_s=30)


def test_a_port_in_use_is_named_and_nothing_is_made(service):
    with socket.create_server(("127.0.0.1", service.port)):
        error = service.run("serve", "--port", service.port, status=1).stderr
    assert f"port {service.port}: Address already in use" in error
    assert not service.home.exists()


def test_secrets_are_never_on_disk_in_logs_or_in_replies(service, endpoint):
    secrets = [KEY, "header-secret-123", "query-secret-4567", "sk-second-key-000111"]
    leaks, quoted = set(), " ".join(secrets[:3])

    def look_everywhere():
        texts = [service.http.get(f"/api/v1/submissions/{tail}").content for tail in ("", f"{run}/turns/")]
        for path in service.folder.rglob("*"):
            try:
                texts.append(path.read_bytes())
            except OSError:  # a folder, or a message that has just been taken
                continue
        leaks.update(secret for secret in secrets for text in texts if secret.encode() in text)
        return service.read(run)["status"] in ("paused", "done")

    service.add_boxes()
    endpoint.after_preflight(lambda r: failure(422, quoted) if r.seen.turn else Say(PLAN[0], text=quoted))
    service.serve()
    service.sign_in()
    settings = {"headers": {"X-Gate": secrets[1]}, "base_url": f"{endpoint.url}?code={secrets[2]}"}
    run = service.submit(endpoint, endpoint=settings)
    service.wait(look_everywhere)
    assert "[secret] [secret] [secret]" in service.read(run)["reason"]
    endpoint.reply = follow(PLAN)
    service.http.post(f"/api/v1/submissions/{run}/resume/", json={"api_key": secrets[3]})
    service.wait(lambda: look_everywhere() and service.read(run)["status"] == "done")
    assert leaks == set()


def test_submit_sends_an_endpoint_and_the_owner_gets_an_email(service, endpoint):
    service.add_boxes()
    service.environment["SCOUT_EMAIL_URL"] = f"filemail:///{service.folder}/mail"
    service.serve()
    service.sign_in()
    give_address = "from leaderboard.models import User; User.objects.update(email='alice@example.org')"
    environment = service.environment | {"DJANGO_SETTINGS_MODULE": "scout_site.settings"}
    subprocess.run(
        [sys.executable, ROOT / "manage.py", "shell", "-c", give_address], env=environment, check=True
    )
    options = f"--split boxes --name CLI --base-url {endpoint.url} --model m --max-pictures 3".split()
    run = service.run(
        "submit", *options, SCOUT_URL=service.url, SCOUT_TOKEN=service.token, VLM_API_KEY=KEY
    ).stdout
    service.wait_for(run.strip(), "done")
    assert (endpoint.requests[0].api, endpoint.requests[0].headers["authorization"]) == (
        "responses",
        f"Bearer {KEY}",
    )

    def mail():
        return "".join(path.read_text() for path in service.folder.glob("mail/*"))

    service.wait(lambda: "Subject: Scout: CLI on boxes: done" in mail())
    assert f"{service.url}/account/runs/{run.strip()}/" in mail()


@pytest.mark.slow
def test_a_site_that_waits_for_a_restore_can_be_stopped(service):
    service.environment |= ON_SQLITE
    service.home.mkdir()
    with (path := service.home / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = service.spawn("serve", "--port", 0, "--no-demo")
        service.wait(lambda: str(path) in [file.path for file in psutil.Process(process.pid).open_files()])
        process.terminate()
        process.wait(10)
    assert "Traceback" not in service.log
