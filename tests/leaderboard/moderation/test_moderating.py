import json
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from leaderboard.models import AuditEntry, Report, Submission, Turn, User
from leaderboard.moderation import reports
from leaderboard.queue.sweeping import sweep
from leaderboard.runs.submitting import submit_baseline
from tests.support.endpoint import PLAN, failure, follow
from tests.support.site import KEY, Gate
from tests.support.staff import CENTERS, SOFA, add_scored, shown
from tests.support.waiting import join, wait_until


def rule(staff, run, act, **fields):
    return staff.post(f"staff/submissions/{run}/{act}/", {"reason": "We looked.", **fields})


def acts():
    return list(AuditEntry.objects.order_by("id").values_list("act", flat=True))


def test_verdicts_change_the_board_and_are_logged(client, site, staff, alice):
    run = add_scored(site["boxes"], "best", CENTERS, owner=alice.user).pk
    add_scored(site["boxes"], "sofa", SOFA)
    untouched = shown(client)
    rule(staff, run, "moderate", verdict="disqualified")
    assert shown(client) == [(None, "best", 1), (1, "sofa", 0.25)]
    rule(staff, run, "moderate", verdict="hidden")
    alice.act(run, "publish")
    assert shown(client) == [(1, "sofa", 0.25)]
    assert [reader.get(f"/submissions/{run}/").status_code for reader in (client, alice.pages)] == [404, 200]
    assert rule(staff, run, "moderate", verdict="verified").json()["moderation_reason"] == "We looked."
    assert rule(staff, run, "moderate", verdict="").json()["moderation_reason"] == ""
    assert rule(staff, run, "moderate", verdict="hidden", reason="  ").status_code == 400
    assert (shown(client), acts()) == (untouched, ["disqualify", "hide", "verify", "lift verdict"])


def test_a_grant_lets_one_more_run_in(staff, alice, settings):
    settings.SCOUT_HIDDEN_RUNS_PER_MONTH = 0
    assert alice.try_submit(split="secret").status_code == 429
    staff.post("staff/accounts/alice/grant/", {"split": "secret", "runs": 1, "reason": "A rebuttal."})
    assert [alice.try_submit(split="secret").status_code for _ in range(2)] == [201, 429]
    assert acts() == ["grant quota"]


def test_a_ban_locks_the_account_out_and_keeps_the_reply_on_its_way(staff, alice, worker, endpoint):
    alice.user.set_password("three red sofas")
    alice.user.save()
    alice.pages.force_login(alice.user)
    endpoint.after_preflight(gate := Gate(follow(PLAN), turn=1))
    run, playing = alice.submit(concurrency=1), worker.start()
    wait_until(lambda: gate.waiting)
    assert staff.post("staff/accounts/alice/ban/", {"reason": "Spam."}).json()["is_active"] is False
    worker.slots.renew_leases()
    gate.open()
    join(playing)
    stored = Submission.objects.get()
    assert (stored.status, stored.sealed_secrets, len(endpoint.played())) == ("paused", "", 2)
    assert Turn.objects.count() == len(endpoint.requests)
    assert alice.api.get("/api/v1/submissions/").status_code == 401
    assert (
        Client().get("/account/", headers={"Cookie": alice.pages.cookies.output(header="")}).status_code
        == 302
    )
    assert not Client().login(username="alice", password="three red sofas")

    staff.post("staff/accounts/alice/lift-ban/", {"reason": "A mistake."})
    alice.act(run, "resume", api_key=KEY)
    worker.drain()
    assert (alice.read(run)["status"], len(endpoint.played())) == ("done", 3 * len(PLAN))
    assert acts() == ["ban", "lift ban"]


def test_a_run_that_slipped_past_a_ban_is_stopped_and_a_teammate_cannot_resume_it(alice, bob):
    from leaderboard.models import Team

    User.objects.update(team=Team.objects.create(name="lab", invitation="x"))
    run = alice.submit()
    User.objects.filter(username="alice").update(is_active=False)
    sweep()
    refusal = bob.act(run, "resume", api_key=KEY)
    assert (bob.read(run)["status"], refusal.status_code, "banned" in refusal.text) == ("paused", 409, True)


@pytest.fixture
def maimed(alice, worker, endpoint):
    """A finished run whose owner gave one episode up before it had submitted anything."""

    def refuse_the_first(request):
        first = request.episode == endpoint.played()[0].episode
        return failure(402, "Pay up") if first and request.seen.turn == 2 else follow(PLAN)(request)

    endpoint.after_preflight(refuse_the_first)
    run = alice.submit(public=True, concurrency=1)
    worker.drain()
    alice.act(run, "resume", end_stuck_episodes=True)
    worker.drain()
    endpoint.reply = follow(PLAN)
    return run


MAIMED = [(1, "Mock run", round(0.8 / 3, 9))]


def test_a_retry_waits_for_the_key_and_pays_only_for_the_missing_turns(
    client, maimed, staff, alice, worker, endpoint
):
    assert shown(client) == MAIMED
    requests = len(endpoint.requests)
    assert rule(staff, maimed, "retry").json()["status"] == "paused"
    worker.drain()
    assert (shown(client), alice.read(maimed)["scores"], len(endpoint.requests)) == ([], None, requests)
    assert "no longer stored" in alice.act(maimed, "resume").text
    alice.act(maimed, "resume", api_key=KEY)
    worker.drain()
    assert (shown(client), len(endpoint.requests) - requests) == ([(1, "Mock run", 0.4)], 2)
    assert Submission.objects.get().sealed_secrets == ""
    assert "no failed episodes" in rule(staff, maimed, "retry").text


@pytest.mark.parametrize("how", ["cancelled", "forgotten"])
def test_an_abandoned_retry_gives_the_run_its_score_back(client, maimed, staff, alice, worker, how):
    rule(staff, maimed, "retry")
    if how == "cancelled":
        alice.act(maimed, "cancel")
    else:
        Submission.objects.update(status_changed_at=timezone.now() - timedelta(days=8))
        sweep()
    sweep()
    worker.do_jobs()
    assert (alice.read(maimed)["status"], shown(client)) == ("done", MAIMED)


def test_a_rollback_scores_a_retried_run_afresh(client, maimed, staff, alice, worker):
    scoring = staff.post("staff/scorings/", {"split": "boxes", "scorer": "interchangeable"}).json()["id"]
    worker.do_jobs()
    staff.post(f"staff/scorings/{scoring}/apply/", {"reason": "Fairer."})
    worker.do_jobs()
    rule(staff, maimed, "retry")
    alice.act(maimed, "resume", api_key=KEY)
    worker.drain()
    assert staff.post(f"staff/scorings/{scoring}/rollback/", {"reason": "No."}).status_code == 202
    worker.do_jobs()
    assert shown(client) == [(1, "Mock run", 0.4)]


def test_staff_restart_what_we_failed_unless_it_needs_a_key(site, staff, alice, worker):
    baseline = submit_baseline(split=site["boxes"], name=next(iter(site["boxes"].track.baselines)))
    run = alice.submit()
    Submission.objects.update(status="failed", cause="ours", sealed_secrets="")
    assert "owner can resume" in rule(staff, run, "retry").text
    rule(staff, baseline.pk, "retry")
    worker.drain()
    assert [alice.read(pk)["status"] for pk in (baseline.pk, run)] == ["done", "failed"]


def test_evidence_holds_every_turn_and_no_secret(staff, alice, worker, endpoint):
    secrets = {
        "headers": {"X-Token": "header-secret-123"},
        "base_url": f"{endpoint.url}?code=query-secret-456",
    }
    run = alice.submit(split="secret", endpoint=secrets)
    sealed = Submission.objects.get().sealed_secrets
    while_open = b"".join(rule(staff, run, "evidence").streaming_content).decode()
    worker.drain()
    text = b"".join(rule(staff, run, "evidence").streaming_content).decode()
    records = [json.loads(line) for line in text.splitlines()]
    bodies = [record["body"] for record in records if record["record"] == "turn"]
    assert sorted(bodies) == sorted(Turn.objects.values_list("body", flat=True))
    assert records[-1] == {"record": "end", "turns": len(endpoint.requests)}
    assert {record["record"] for record in records} >= {"submission", "standing", "audit", "episode"}
    assert [
        word for word in (KEY, "header-secret", "query-secret", sealed) if word in while_open + text
    ] == []


def test_a_reporter_sees_the_answer_and_nobody_else_finds_it(client, site, staff, bob):
    run = add_scored(site["boxes"], "best", CENTERS).pk
    link = bob.pages.post(f"/submissions/{run}/report/", {"text": "<b>Too good.</b>"}).url
    assert "have not answered" in client.get(link).text
    (report,) = staff.api.get("/api/v1/staff/reports/?open=true").json()["results"]
    staff.post(f"staff/reports/{report['id']}/answer/", {"answer": "It read the <truth>."})
    rule(staff, run, "moderate", verdict="hidden")
    page = bob.pages.get(link).text
    assert all(
        words in page for words in ("&lt;b&gt;Too good.", "It read the &lt;truth&gt;.", "no longer shown")
    )
    assert (report["reporter"], acts()) == ("bob", ["answer report", "hide"])
    assert staff.api.get("/api/v1/staff/reports/?open=true").json()["count"] == 0
    rule(staff, run, "moderate", verdict="")
    assert [link in reader.get(f"/submissions/{run}/report/").text for reader in (bob.pages, client)] == [
        True,
        False,
    ]


@pytest.mark.database
def test_reports_are_limited_in_size_and_rate(client, site, bob, monkeypatch):
    monkeypatch.setattr(reports, "UNSIGNED_PER_SITE", 4)
    one, other = (f"/submissions/{add_scored(site['boxes'], 'run', SOFA).pk}/report/" for _ in range(2))

    def send(reader, route, count=1, text="Odd."):
        return [reader.post(route, {"text": text}).status_code for _ in range(count)]

    assert [send(client, one, text=text) for text in ("", "\0", "x" * 2_001)] == [[400]] * 3
    assert send(client, one, text="x\r\n" * 1_000) + send(client, one, 3) == [302, 302, 302, 429]
    assert send(client, other, 2) == [302, 429]
    assert send(bob.pages, one, 11) == [302] * 10 + [429]
    assert "The next is allowed at" in bob.pages.post(one, {"text": "Odd."}).text
    Report.objects.update(created_at=timezone.now() - timedelta(hours=25))
    assert send(client, one) + send(bob.pages, one) == [302, 302]


def test_a_private_run_cannot_be_reported(client, site, bob):
    route = f"/submissions/{add_scored(site['boxes'], 'run', SOFA, public=False).pk}/report/"
    asked = [
        ask(route, {"text": "Odd."}) for reader in (client, bob.pages) for ask in (reader.get, reader.post)
    ]
    assert ({response.status_code for response in asked}, Report.objects.count()) == ({404}, 0)
