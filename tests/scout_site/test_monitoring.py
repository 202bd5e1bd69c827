"""Health, metrics and logs."""

import json
import logging
import re
import threading
from datetime import timedelta
from smtplib import SMTPRecipientsRefused
from uuid import uuid4

import pytest
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.templatetags.static import static
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from leaderboard.background.notices import tell
from leaderboard.models import Episode, Submission
from leaderboard.queue.heartbeats import beat
from scout_site.monitoring import health, logs
from tests.shared_data import ROOT
from tests.support.board import add_rows, add_split
from tests.support.endpoint import PLAN, failure, follow
from tests.support.queueing import claim, lose_leases
from tests.support.site import KEY
from tests.support.waiting import free_port, is_listening
from workers.job_slots import JobSlots

TOKEN = "a-token-for-metrics"


def samples(text):
    return {
        (sample.name, *(value for name, value in sorted(sample.labels.items()) if name != "process")): (
            sample.value
        )
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


@pytest.fixture
def scrape(client, settings):
    settings.SCOUT_METRICS_TOKEN = TOKEN
    return lambda: samples(client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text)


@pytest.fixture
def lines():
    """What a host's log would hold, under the default settings."""
    written, handler = [], logging.Handler()
    handler.emit = lambda record: written.append(json.loads(logs.JsonLine(error_text=False).format(record)))
    logging.root.addHandler(handler)
    yield written
    logging.root.removeHandler(handler)


def failing_checks():
    response = Client().get("/readyz")
    failing = [name for name, passes in response.json()["checks"].items() if not passes]
    assert (response.status_code, response.json()["ready"]) == ((503, False) if failing else (200, True))
    return failing


def test_probes_need_neither_the_host_name_nor_https(client, db, settings):
    settings.SECURE_SSL_REDIRECT = True
    for path in ("/healthz", "/readyz", "/readyz/"):
        assert client.get(path, headers={"Host": "10.0.0.7:8000"}).status_code == 200
    assert client.get("/", headers={"Host": "10.0.0.7:8000"}).status_code in (301, 400)


def test_a_missing_migration_is_not_ready(db):
    assert failing_checks() == []
    MigrationRecorder(connection).migration_qs.filter(app="leaderboard").latest("name").delete()
    assert failing_checks() == ["migrations"]


def test_a_full_disk_is_not_ready(db, monkeypatch):
    monkeypatch.setenv("SCOUT_DISK_RESERVE_MB", "999999999")
    assert failing_checks() == ["disk"]


def test_a_database_that_is_down_is_named_without_its_error_and_logged_once(client, db, scrape, lines):
    def refuse(*arguments):
        raise OperationalError("no route to db.internal")

    with connection.execute_wrapper(refuse):
        answers = [client.get("/readyz") for _ in range(3)]
        assert client.get("/healthz").status_code == 200
        scraped = scrape()
    assert [(a.status_code, "db.internal" in a.text) for a in answers] == [(503, False)] * 3
    assert [line["message"] for line in lines] == ["The database check fails.", "The migrations check fails."]
    assert "db.internal" in lines[0]["error"]
    assert (scraped["scout_ready", "database"], ("scout_workers",) in scraped) == (0, False)


def test_a_check_that_hangs_fails_for_those_who_ask_meanwhile(monkeypatch, lines):
    answering, asked = threading.Event(), threading.Event()
    monkeypatch.setattr(health, "FRESH_FOR_S", 0)
    readiness = health.Readiness(
        {"disk": lambda: True, "database": lambda: asked.set() or answering.wait(60)}
    )
    answering.set()
    assert readiness.passed() == {"disk": True, "database": True}
    answering.clear()
    asked.clear()
    (first := threading.Thread(target=readiness.passed, daemon=True)).start()
    assert asked.wait(60)
    assert readiness.passed() == {"disk": True, "database": True}
    monkeypatch.setattr(health, "HANGS_AFTER_S", 0)
    assert readiness.passed() == readiness.passed() == {"disk": True, "database": False}
    answering.set()
    first.join()
    assert readiness.passed() == {"disk": True, "database": True}
    assert [line["message"] for line in lines] == [
        "The database check hangs.",
        "The database check passes again.",
    ]


@pytest.mark.database
def test_metrics_are_private(client, db, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.SCOUT_METRICS_TOKEN = TOKEN
    for header in ("", "Bearer ", f"Bearer {TOKEN}x", "Bearer é"):
        assert client.get("/metrics", headers={"Authorization": header}).status_code == 401


@pytest.mark.database
def test_metrics_follow_a_run(alice, worker, endpoint, renderer, scrape):
    endpoint.reply = follow(PLAN)
    alice.submit(split="secret")
    Submission.objects.update(status_changed_at=timezone.now() - timedelta(seconds=600))
    before = scrape()
    assert (before["scout_runs", "queued"], before["scout_troubled_runs", "undrawable"]) == (1, 1)
    assert before["scout_episodes", "queued"] == Episode.objects.count()
    assert 600 <= before["scout_queue_age_seconds",] < 660
    worker.drain()
    beat("a worker", renderer, slots=16, busy=5)
    after = scrape()
    assert (after["scout_runs", "queued"], after["scout_runs", "done"]) == (0, 1)
    assert (after["scout_episodes", "queued"], after["scout_queue_age_seconds",]) == (0, 0)
    assert after["scout_replies",] == len(endpoint.requests) > 0
    assert (after["scout_workers",], after["scout_slots", "busy"], after["scout_slots", "free"]) == (1, 5, 11)


def test_requests_are_counted_by_route_and_never_by_path(client, db, scrape):
    for path in ("/", "/", f"/shared/{uuid4()}/", f"/shared/{uuid4()}/", "/no/such/", static("scout.css")):
        client.get(path)
    scraped = scrape()
    assert {key[1:]: value for key, value in scraped.items() if key[0] == "scout_requests_total"} == {
        ("home", "200"): 2,
        ("shared", "404"): 2,
        ("none", "404"): 1,
        ("static", "200"): 1,
    }
    assert scraped["scout_request_seconds_count", "home"] == 2


@pytest.mark.database
def test_the_manual_and_its_alerts_name_the_metrics_that_exist(client, db, scrape):
    client.get("/")
    scraped = {re.sub("_(bucket|count|sum)$", "", key[0]) for key in scrape()}
    assert set(re.findall(r"\bscout_\w+", (ROOT / "docs/monitoring.md").read_text())) == scraped
    assert set() < set(re.findall(r"\bscout_\w+", (ROOT / "docker/alerts.yml").read_text())) <= scraped


def test_a_scrape_makes_no_more_queries_on_a_larger_site(db, scrape, monkeypatch):
    monkeypatch.setattr(health, "FRESH_FOR_S", 0)
    split, counts = add_split("many", tasks=2), []
    for size in (1, 60):
        add_rows(split, [0.5] * size)
        with CaptureQueriesContext(connection) as queries:
            scrape()
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_every_line_of_a_run_has_its_ids_and_none_has_its_contents(alice, worker, endpoint, lines):
    troubles = [failure(401, f"bad key {KEY}"), failure(503, "box_room_0 is too much")]
    endpoint.after_preflight(lambda request: troubles.pop() if troubles else follow(PLAN)(request))
    run = alice.submit(split="secret")
    worker.drain()
    alice.act(run, "resume", api_key=KEY)
    worker.drain()
    events = [line["status"] if line["event"] == "status" else line["event"] for line in lines]
    assert " ".join(events).startswith("running claim end claim retry paused pause queued running claim end")
    assert (events[-1], {line["submission"] for line in lines}) == ("done", {run})
    episodes = {str(pk) for pk in Episode.objects.values_list("pk", flat=True)}
    assert {line["episode"] for line in lines if line["event"] != "status"} == episodes
    assert not any(word in json.dumps(lines) for word in (KEY, "box_room", endpoint.url))


def test_a_crash_is_logged_with_its_frames_and_without_its_words(alice, worker, lines, monkeypatch):
    scene = "the sofa is at 1.5, 2.0"

    def crash(*arguments, **options):
        try:
            raise KeyError(scene)
        except KeyError as error:
            raise ValueError(KEY) from error

    monkeypatch.setattr("workers.player.play", crash)
    run = alice.submit(split="secret")
    worker.drain()
    fault = next(line for line in lines if line["event"] == "fault")
    assert (fault["submission"], fault["episode"]) == (run, str(Episode.objects.get(task=None).pk))
    assert all(word in fault["error"] for word in ("in crash", "KeyError", "ValueError"))
    assert not any(word in json.dumps(lines) for word in (KEY, scene))


@pytest.mark.database
def test_an_expired_lease_is_logged_with_its_ids(alice, lines):
    run, episode = alice.submit(), Episode.objects.filter(task=None)
    claim()
    lines.clear()
    lose_leases()
    assert [(line["event"], line["submission"], line["episode"]) for line in lines] == [
        ("expiry", run, str(episode.get().pk))
    ]


def test_a_failed_request_is_logged_without_its_private_link(db, lines):
    def fail(*arguments):
        raise RuntimeError(token)

    token = str(uuid4())
    with connection.execute_wrapper(fail):
        assert Client(raise_request_exception=False).get(f"/shared/{token}/").status_code == 500
    logging.getLogger("waitress").error(f"Exception while serving /shared/{token}/", exc_info=ValueError())
    assert (lines[0]["route"], lines[0]["status"], len(lines)) == ("shared", 500, 2)
    assert token not in json.dumps(lines)


def test_a_refused_email_is_logged_without_its_address(alice, database, lines, monkeypatch, settings):
    def refuse(email):
        raise SMTPRecipientsRefused({"alice@example.org": (550, b"No such user")})

    monkeypatch.setattr("django.core.mail.EmailMessage.send", refuse)
    settings.SCOUT_SENDS_MAIL, alice.user.email = True, "alice@example.org"
    alice.user.save()
    tell(alice.user, subject="news", body="")
    JobSlots(database).work_while_there_is_work()
    assert lines[0]["message"] == "Could not send an email: SMTPRecipientsRefused"
    assert "alice@" not in json.dumps(lines)


def test_a_terminal_gets_one_readable_line():
    record = logging.makeLogRecord({"msg": "Claimed.", "levelname": "INFO", "submission": "s", "turn": 3})
    assert logs.TextLine(error_text=False).format(record)[9:] == "INFO    Claimed.  submission=s  turn=3"


@pytest.mark.slow
def test_two_web_processes_agree_on_the_site_and_each_counts_its_own_requests(service, endpoint):
    service.environment["SCOUT_METRICS_TOKEN"] = TOKEN
    service.add_boxes()
    service.serve("--no-worker")
    service.spawn("serve", "--port", other := free_port(), "--no-worker", "--no-demo")
    service.sign_in()
    service.submit(endpoint)
    service.wait(lambda: is_listening(other))
    for port in (service.port, other, other):
        assert service.http.get(f"http://127.0.0.1:{port}/").is_success
    pages = [
        service.http.get(
            f"http://127.0.0.1:{port}/metrics", headers={"Authorization": f"Bearer {TOKEN}"}
        ).text
        for port in (service.port, other)
    ]
    assert [samples(page)["scout_runs", "queued"] for page in pages] == [1, 1]
    assert [samples(page)["scout_requests_total", "home", "200"] for page in pages] == [1, 2]
    assert len({*re.findall('process="(.*?)"', "".join(pages))}) == 2
