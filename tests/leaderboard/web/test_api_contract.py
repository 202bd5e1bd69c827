"""Schemathesis holds the API to its OpenAPI description, over HTTP, on a site that has some of everything."""

import json
import os
import re
import socket
import subprocess
import sys
from collections import Counter
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
import tomli_w
from django.utils import timezone

from leaderboard.models import AuditEntry, Episode, Report, Scoring, Split, Submission, Task
from leaderboard.models.submissions import OPEN
from leaderboard.moderation import moderating
from leaderboard.rescoring import previews, switching
from leaderboard.runs.submitting import submit_baseline
from leaderboard.splits.indexing import index_split
from leaderboard.web.figures.comparison import FIGURES
from leaderboard.web.track_pages import charts_of
from tests.leaderboard.moderation.test_leaving_out import spoil
from tests.leaderboard.uploads.test_uploads import try_upload
from tests.support.dealing import play_all
from tests.support.endpoint import PLAN, follow
from tests.support.recordings import record_run
from tests.support.traffic import add_short_split, always

pytestmark = pytest.mark.slow

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]
FOR_STAFF = ["--include-path-regex", "/staff/|/episodes/|/analysis/"]
# These go first, before other requests have ended or changed what they act on.
NEED_A_STATE = ["--include-path-regex", "/(resend|resume|leave-out|apply|rollback)/|/staff/.*/pause/"]
DESTRUCTIVE = "staff_.*(destroy|delete)"  # These go last.
EXAMPLES, SEED = os.environ.get("FUZZ_EXAMPLES", "25"), os.environ.get("FUZZ_SEED", "1")


def add_runs_to_rescue(alice, bob):
    """Each is named for the act that it waits for."""
    hung = [account.submit(name="resend") for account in (alice, bob)]
    an_hour_ago = timezone.now() - timedelta(hours=1)
    Submission.objects.filter(pk__in=hung).update(status="running", quiet_since=an_hour_ago)
    Episode.objects.filter(submission__in=hung).update(state="running")
    bob.submit(name="pause")
    Submission.objects.filter(pk=bob.submit(name="resume")).update(status="paused", cause="outage")


@pytest.fixture
def furnished(alice, bob, staff, worker, endpoint, split_store, quiz_site, fresh):
    alice.submit(split="quiz", public=True)
    worker.drain()
    endpoint.reply = always("A")
    alice.submit(split=index_split(add_short_split(split_store, "short")).slug, public=True)
    worker.drain()
    endpoint.reply = follow(PLAN)
    runs = [alice.submit(split=slug, public=True) for slug in ("boxes", "boxes", "secret")]
    faulty = alice.submit(split="fresh", name="leave-out")
    play_all(worker)
    spoil(faulty, "room_001", split_store)
    bob.submit()
    assert try_upload(alice, record_run(split_store), public=True).status_code == 201
    boxes = Split.objects.get(slug="boxes")
    submit_baseline(split=boxes, name="random")
    previews.start_preview(actor=staff.user, split=boxes, scorer="interchangeable")
    shorter = previews.start_preview(
        actor=None, split=Split.objects.get(slug="short"), excluded=["clear_road"]
    )
    worker.drain()
    shorter.refresh_from_db()
    switching.make_switch(switching.plan_apply(actor=None, scoring=shorter, reason="Too easy."))
    Submission.objects.update(public_transcripts=True)
    Episode.objects.filter(submission__owner=bob.user).update(ending="endpoint_failed")
    assert set(Submission.objects.values_list("status", flat=True)) == {"done"}
    for _ in range(4):
        alice.act(alice.submit(), "pause")
        alice.submit(relay=True, endpoint={"api_key": None})
    add_runs_to_rescue(alice, bob)
    Report.objects.create(submission_id=runs[0], reporter=bob.user, text="Too good.")
    moderating.moderate(actor=staff.user, submission_id=runs[1], verdict="verified", reason="Run again.")
    return runs


@pytest.fixture
def no_lookups(monkeypatch):
    """The site looks up the endpoints that it is given, and made-up names must not leave the machine."""
    look_up = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host not in ("127.0.0.1", "localhost"):
            raise socket.gaierror
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)


def real_values(runs, endpoint):
    """Mixed into the random ones, so that requests get past the 404s."""

    def column(model, field="pk", **filters):
        return list(model.objects.filter(**filters).values_list(field, flat=True))

    def bind(name, values):
        dictionaries[name] = {"values": [v if isinstance(v, int) else str(v) for v in values]}
        return {"dictionary": name, "probability": 0.85}

    dictionaries, splits = {}, Split.objects.all()
    shared = {
        "path.id": column(Submission),
        "path.slug": column(Split, "slug"),
        "path.track": column(Split, "track_name"),
        "path.digest": column(Task, "digest"),
        "path.name": [*FIGURES, "scores", "cost", "metrics"],
        "path.figure": [name for split in splits for name in charts_of(split)],
        "path.username": ["alice", "bob"],
        "query.page": [1],
        "query.base_url": [endpoint.url],
        "body.split": column(Split, "slug"),
        "body.endpoint.base_url": [endpoint.url],
    }
    particular = {
        "/staff/scorings/$": {"body.scorer": ["official"], "body.split": ["boxes"]},
        "/staff/scorings/.": {"path.id": column(Scoring)},
        "/retry/": {"path.id": column(Submission, owner__username="bob", status="done")},
        "/staff/reports/": {"path.id": column(Report)},
        "/staff/audit/": {"path.id": column(AuditEntry)},
        "/leave-out/": {"path.id": column(Submission, name="leave-out"), "body.task": ["room_001"]},
        "/resend/": {"path.id": column(Submission, name="resend")},
        "/staff/.*/pause/": {"path.id": column(Submission, name="pause")},
        "/staff/.*/resume/": {"path.id": column(Submission, name="resume")},
        "/v1/submissions/.*/resume/": {"path.id": column(Submission, status="paused")},
        "/v1/submissions/.*/(pause|cancel|relay)/": {"path.id": column(Submission, status__in=OPEN)},
        "/episodes/.": {"path.id": runs[:1], "path.episode_id": column(Episode, submission=runs[0])},
    }
    operations = [
        {"include-path-regex": path, "parameters": {key: bind(path + key, v) for key, v in values.items()}}
        for path, values in particular.items()
    ]
    pair = {"query.run": runs[:2], "query.metric": "all_gt50"}
    return {
        "parameters": {key: bind(key, values) for key, values in shared.items()},
        "operations": [*operations, {"include-path-regex": "/compare/", "parameters": pair}],
        "dictionaries": dictionaries,
    }


def fuzz(url, folder, token, *options):
    """Returns each request's method, path and status."""
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/api/v1/schema/", *options]
    command += ["--checks", ",".join(CHECKS), "--max-examples", EXAMPLES, "--seed", SEED, "--no-shrink"]
    command += ["--suppress-health-check", "all", "--report-har-path", "sent.har", "--continue-on-failure"]
    command += ["--header", f"Authorization: Bearer {token}"] if token else []
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return [
        (entry["request"]["method"], urlsplit(entry["request"]["url"]).path, entry["response"]["status"])
        for entry in json.loads((folder / "sent.har").read_text())["log"]["entries"]
    ]


def never_served(client, sent):
    served = {f"{method.lower()} {path}" for method, path, status in sent if status < 300}
    paths = client.get("/api/v1/schema/").json()["paths"]
    operations = {f"{method} {path}" for path, methods in paths.items() for method in methods}
    return {o for o in operations if not any(map(re.compile(re.sub("{.*?}", "[^/]+", o)).fullmatch, served))}


def test_no_request_gets_a_5xx_or_an_answer_that_breaks_the_schema(
    furnished, alice, staff, endpoint, client, live_server, no_lookups, tmp_path
):
    (tmp_path / "schemathesis.toml").write_text(tomli_w.dumps(real_values(furnished, endpoint)))
    sent = [
        *fuzz(live_server.url, tmp_path, None),
        *fuzz(live_server.url, tmp_path, alice.token, *NEED_A_STATE),
        *fuzz(live_server.url, tmp_path, staff.token, *NEED_A_STATE),
        *fuzz(live_server.url, tmp_path, alice.token, "--exclude-path-regex", "/staff/(?!operations)"),
        *fuzz(
            live_server.url, tmp_path, staff.token, *FOR_STAFF, "--exclude-operation-id-regex", DESTRUCTIVE
        ),
        *fuzz(live_server.url, tmp_path, staff.token, "--include-operation-id-regex", DESTRUCTIVE),
    ]
    print(f"\n{len(sent)} requests:", dict(Counter(status for _, _, status in sent)))
    assert never_served(client, sent) == set()
