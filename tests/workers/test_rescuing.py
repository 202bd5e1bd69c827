"""A run whose endpoint hangs or fails: what its owner and staff are told, and what they can do."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from leaderboard.models import AuditEntry, Episode, Submission, Turn
from leaderboard.runs.status import fail_by_our_fault
from tests.support.browser import assert_accessible, screenshots, sign_in
from tests.support.endpoint import PLAN, failure, follow
from tests.support.site import KEY, Gate
from tests.support.waiting import join, wait_until
from tests.workers.test_cost_cap import A_CENT_A_TOKEN, costing, work_until
from tests.workers.test_owner_acts import assert_done_as_planned, repeats

pytestmark = pytest.mark.database
OPERATIONS = "/admin/leaderboard/heartbeat/"


def half_an_hour_passes():
    then = timezone.now() - timedelta(minutes=30)
    Submission.objects.update(status_changed_at=then, quiet_since=then)
    Turn.objects.update(received_at=then)


def rule(staff, run, act, **fields):
    return staff.post(f"staff/submissions/{run}/{act}/", {"reason": "It hung.", **fields})


@pytest.fixture
def hang(alice, worker, endpoint):
    """Starts a run at $1 a turn. Its three requests of turn 2 hang, though the endpoint is then back."""
    gate = Gate(costing(100), turn=2)

    def start(**fields):
        endpoint.preflight, endpoint.reply = costing(1), gate
        run = alice.submit(endpoint=A_CENT_A_TOKEN, **fields)
        gate.threads = work_until(lambda: len(gate.waiting) == 3, [worker])
        wait_until(lambda: sum(not thread.done() for thread in gate.threads) == 3)  # No spare one plays on.
        endpoint.reply = costing(100)
        return run, gate

    yield start
    gate.open()


@pytest.mark.parametrize("first_to_arrive", ["the first", "the second"])
def test_requests_are_sent_again_and_both_replies_are_kept_and_counted(
    hang, alice, worker, endpoint, first_to_arrive
):
    run, gate = hang()
    assert "only after 2 minutes" in alice.act(run, "resend").text
    half_an_hour_passes()
    assert "No reply has come for 30 minutes, and 3 episodes wait" in alice.read(run)["reason"]
    endpoint.reply = again = Gate(costing(100), turn=2)
    assert [alice.act(run, "resend").status_code for _ in range(2)] == [200, 409]
    worker.slots.renew_leases()
    again.threads = work_until(lambda: len(again.waiting) == 3, [worker])
    for each in (gate, again) if first_to_arrive == "the first" else (again, gate):
        each.open()
        join(each.threads)
    worker.drain()
    assert_done_as_planned(state := alice.read(run))
    assert (repeats(endpoint), Turn.objects.count()) == (3, len(endpoint.requests))
    assert state["usage"]["cost_usd"] == pytest.approx(0.02 + 3 * len(PLAN) + 3)
    assert Submission.objects.get().spending.held_usd == {}


def test_the_cap_holds_money_for_the_first_requests_until_they_end(hang, alice, worker):
    run, gate = hang(max_cost_usd=100)
    half_an_hour_passes()
    Submission.objects.update(max_cost_usd=12)  # $6.02 is spent, and $6 must be held.
    assert "might not cover them twice" in alice.act(run, "resend").text
    Submission.objects.update(max_cost_usd=14.5)
    assert alice.act(run, "resend").status_code == 200
    worker.drain()
    assert "$6.00 is held for requests that were sent again" in alice.read(run)["reason"]
    gate.open()
    join(gate.threads)
    assert alice.read(run)["usage"]["cost_usd"] == pytest.approx(6.02 + 2 + 3)
    assert alice.act(run, "resume").status_code == 200  # What was held and not billed is free again.
    worker.drain()
    assert alice.read(run)["usage"]["cost_usd"] <= 14.5


def test_a_long_wait_for_a_slot_is_not_taken_for_the_endpoints_silence(alice, worker, endpoint):
    endpoint.preflight = gate = Gate(costing(1), turn=0)
    run = alice.submit()
    half_an_hour_passes()
    work_until(lambda: gate.waiting, [worker])
    said, refusal = alice.read(run)["reason"], alice.act(run, "resend").text
    gate.open()
    assert ("No reply" in said, "only after 2 minutes" in refusal) == (False, True)


def test_cancelling_cuts_off_the_first_requests_too(hang, alice, worker):
    run, gate = hang()
    half_an_hour_passes()
    alice.act(run, "resend")
    alice.act(run, "cancel")
    worker.slots.renew_leases()
    wait_until(lambda: all(thread.done() for thread in gate.threads), timeout_s=30)


def test_only_its_owner_resends_and_a_relayed_run_is_sent_to_its_relay(alice, bob, worker):
    run = alice.submit(public=True, relay=True, endpoint={"api_key": ""})
    assert bob.act(run, "resend").status_code == 404
    assert "Restart the relay" in alice.act(run, "resend").text


def test_staff_see_why_and_send_the_requests_again_to_the_same_address(hang, alice, staff, worker, endpoint):
    run, _ = hang()
    half_an_hour_passes()
    (stuck,) = staff.api.get("/api/v1/staff/operations/").json()["stuck"]["oldest"]
    assert "3 episodes wait for the endpoint" in stuck["reason"]
    assert "send its waiting requests again" in rule(staff, run, "retry").text
    assert rule(staff, run, "resend", base_url=f"{endpoint.url}/other").status_code == 400
    assert rule(staff, run, "resend").status_code == 200
    worker.drain()
    assert_done_as_planned(alice.read(run))
    assert {(r.path, r.headers["authorization"]) for r in endpoint.requests} == {
        ("/v1/chat/completions", f"Bearer {KEY}")
    }
    assert AuditEntry.objects.get().details == {"requests": 3}


def test_a_time_out_is_named_and_staff_resume_once_the_endpoint_is_back(
    alice, staff, worker, endpoint, settings
):
    def hang_at_turn_2(request):
        if request.seen.turn != 2:
            return follow(PLAN)(request)
        return endpoint.hang(request)

    settings.SCOUT_REQUEST_DEADLINE_S = 1
    endpoint.after_preflight(hang_at_turn_2)
    run, playing = alice.submit(concurrency=2), worker.start()
    wait_until(lambda: "Requests failed" in alice.pages.get(f"/submissions/{run}/progress/").text)
    assert "No whole reply came within 1 s" in alice.pages.get(f"/submissions/{run}/progress/").text
    join(playing)
    assert "No whole reply came" in staff.pages.get(OPERATIONS).text
    settings.SCOUT_REQUEST_DEADLINE_S, endpoint.reply = 60, follow(PLAN)
    for change in ({"api_key": "sk-staff"}, {"base_url": endpoint.url}, {"max_cost_usd": None}):
        assert rule(staff, run, "resume", **change).status_code == 400
    assert rule(staff, run, "resume").json()["status"] == "queued"
    worker.drain()
    assert_done_as_planned(alice.read(run))


def test_staff_end_only_their_own_pauses_and_outages(alice, staff, worker, endpoint):
    run = alice.submit()
    rule(staff, run, "pause")
    assert alice.read(run)["reason"] == "Paused by staff. It hung."
    assert rule(staff, run, "resume").status_code == 200
    rule(staff, run, "pause")
    alice.act(run, "pause")
    assert "for its owner to end" in rule(staff, run, "resume").text
    alice.act(run, "resume")
    endpoint.after_preflight(lambda request: failure(402, "Pay up"))
    worker.drain()
    assert (alice.read(run)["status"], rule(staff, run, "resume").status_code) == ("paused", 409)


def test_operations_lists_runs_that_failed_by_our_fault_with_their_task(alice, staff):
    alice.submit(name="Unlucky")
    Episode.objects.filter(task__name="box_room_1").update(faults=8)
    fail_by_our_fault(Submission.objects.get(), "An episode crashed.")
    assert "On the task box_room_1: An episode crashed." in staff.pages.get(OPERATIONS).text
    (failed,) = staff.api.get("/api/v1/staff/operations/").json()["failed"]["oldest"]
    assert (failed["name"], failed["failed_on"]) == ("Unlucky", "box_room_1")


@pytest.mark.slow
def test_an_owner_sends_the_requests_again_from_the_page(page, live_server, hang, alice, staff, worker):
    run, _ = hang()
    half_an_hour_passes()
    sign_in(page, live_server, staff)
    page.goto(live_server.url + OPERATIONS)
    screenshots(page, "operations-stuck")
    page.get_by_role("link", name="Mock run").last.click()
    expect(page.get_by_role("button", name="Send waiting requests again")).to_be_visible()
    sign_in(page, live_server, alice)
    page.goto(f"{live_server.url}/submissions/{run}/")
    assert_accessible(page)
    screenshots(page, "hung")
    page.get_by_role("button", name="Send the waiting requests again").click()
    expect(page.locator("#losses")).to_contain_text("may bill each waiting request twice")
    page.get_by_role("button", name="Send them again").click()
    expect(page.get_by_role("alert")).to_contain_text("being sent again")
    worker.drain()
    expect(page.locator(".status")).to_have_text("done", timeout=60_000)
