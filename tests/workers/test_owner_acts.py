"""Pausing, resuming and cancelling."""

from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from leaderboard.models import Episode, Submission
from leaderboard.queue.sweeping import sweep
from tests.support.endpoint import PLAN, PLAN_SCORES, failure, follow
from tests.support.site import KEY, Gate
from tests.support.waiting import wait_until

pytestmark = pytest.mark.database


def assert_done_as_planned(state):
    assert state["status"] == "done", state["reason"]
    assert state["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)


def repeats(endpoint):
    return sum(n - 1 for n in Counter((r.episode, r.seen.turn) for r in endpoint.requests).values())


def test_a_key_that_stops_working_pauses_the_run_and_a_new_one_resumes_the_same_turn(alice, worker, endpoint):
    def expiring(request):
        expired = request.seen.turn == 2 and KEY in request.headers["authorization"]
        return failure(401, "Expired") if expired else follow(PLAN)(request)

    endpoint.reply = expiring
    run = alice.submit()
    worker.drain()
    state = alice.read(run)
    assert (state["status"], "Expired" in state["reason"], state["scores"]) == ("paused", True, None)
    assert alice.pages.post(f"/submissions/{run}/resume/", {"api_key": "sk-new"}).status_code == 302
    worker.drain()
    assert_done_as_planned(alice.read(run))
    assert repeats(endpoint) == 1


def test_a_late_refusal_of_the_old_key_does_not_pause_a_resumed_run(alice, worker, endpoint):
    gate = Gate(lambda r: failure(401, "Expired") if r in gate.waiting else follow(PLAN)(r), turn=2)
    endpoint.reply, run = gate, alice.submit()
    (thread,) = worker.start()
    wait_until(lambda: gate.waiting)
    alice.act(run, "pause")
    alice.act(run, "resume", api_key="sk-new")
    gate.open()
    thread.result(60)
    assert_done_as_planned(alice.read(run))
    assert endpoint.requests[-1].headers["authorization"] == "Bearer sk-new"


def test_a_pause_keeps_the_replies_in_flight_and_frees_the_slots(alice, worker, endpoint):
    endpoint.reply = gate = Gate(follow(PLAN), turn=2)
    run = alice.submit()
    worker.start()
    wait_until(lambda: gate.waiting)
    worker.start(2)
    wait_until(lambda: len(gate.waiting) == 3)
    assert alice.act(run, "pause").json()["status"] == "paused"
    worker.slots.renew_leases()
    gate.open()
    wait_until(lambda: not worker.slots.busy)
    assert alice.read(run)["usage"]["replies"] == len(endpoint.requests) == 2 + 3 * 3
    alice.act(run, "resume")
    worker.drain()
    assert_done_as_planned(alice.read(run))
    assert repeats(endpoint) == 0


def test_a_cancel_cuts_off_requests_and_erases_the_key_but_the_attempt_counts(alice, worker, endpoint):
    endpoint.after_preflight(endpoint.hang)
    run = alice.submit()
    worker.start()
    wait_until(endpoint.played)
    assert alice.act(run, "cancel").json()["status"] == "cancelled"
    worker.slots.renew_leases()
    wait_until(lambda: not worker.slots.busy, timeout_s=20)
    assert list(Submission.objects.values_list("sealed_secrets", "uses_quota")) == [("", True)]
    assert [alice.act(run, action).status_code for action in ("resume", "pause", "publish")] == [409] * 3


def test_a_run_cancelled_before_any_task_was_shown_gives_its_quota_back(alice, worker, endpoint, settings):
    settings.SCOUT_HIDDEN_RUNS_PER_MONTH = 1
    alice.act(alice.submit(split="secret"), "cancel")
    worker.drain()
    assert (endpoint.requests, alice.try_submit(split="secret").status_code) == ([], 201)


def test_an_episode_that_the_endpoint_keeps_refusing_can_be_given_up(alice, worker, endpoint):
    def picky(request):
        refuses = request.seen.turn == 3 and request.episode == endpoint.played()[0].episode
        return failure(400, "I would rather not") if refuses else follow(PLAN)(request)

    endpoint.reply = picky
    run = alice.submit()
    worker.drain()
    alice.act(run, "resume", end_stuck_episodes=True)
    worker.drain()
    assert_done_as_planned(alice.read(run))
    assert alice.read(run)["scores"]["finished_only"]["episodes"] == 2


def test_a_stored_key_does_not_follow_the_run_to_another_host(alice, settings):
    settings.SCOUT_ALLOWED_ENDPOINT_HOSTS = ["127.0.0.1", "localhost"]
    run = alice.submit(endpoint={"headers": {"X-Gate": "gate"}})
    alice.act(run, "pause")
    assert "never sent to another address" in alice.act(run, "resume", base_url="http://localhost:9").text
    alice.act(run, "resume", base_url="http://localhost:9", api_key="other")
    moved = Submission.objects.get().endpoint(with_secrets=True)
    assert (moved.host, moved.api_key, moved.headers) == ("localhost", "other", {})


def test_a_run_left_paused_for_seven_days_is_cancelled_and_its_key_erased(alice):
    run = alice.submit()
    alice.act(run, "pause")
    for days, status in ((6.9, "paused"), (7.1, "cancelled")):
        Submission.objects.update(status_changed_at=timezone.now() - timedelta(days=days))
        sweep()
        assert alice.read(run)["status"] == status
    assert Submission.objects.get().sealed_secrets == ""


def test_a_changed_site_key_pauses_the_run_instead_of_losing_it(alice, worker, endpoint, settings):
    endpoint.after_preflight(
        lambda request: failure(402, "Pay up") if request.seen.turn == 3 else follow(PLAN)(request)
    )
    run = alice.submit()
    worker.drain()
    alice.act(run, "resume")
    settings.SECRET_KEY, settings.SCOUT_SECRET_KEY_FILE, endpoint.reply = "another", None, follow(PLAN)
    worker.drain()
    assert "can no longer be read" in alice.read(run)["reason"]
    assert Episode.objects.filter(answer__isnull=False, task__isnull=False).exists()
    alice.act(run, "resume", api_key=KEY)
    worker.drain()
    assert_done_as_planned(alice.read(run))
