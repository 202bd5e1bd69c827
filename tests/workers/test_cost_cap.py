"""Cost caps on the site: across workers, and through the relay."""

import time
from uuid import uuid4

import pytest

from benchmark.clients.loose_json import dump
from leaderboard.models import RelayRequest, Submission
from leaderboard.splits.indexing import index_split
from tests.benchmark.clients.test_finishes import stopped
from tests.scout_site.test_relay import answer
from tests.support.endpoint import PLAN, follow
from tests.support.rooms import add_box_split
from tests.support.site import Gate
from tests.support.waiting import join, wait_until
from tests.support.wire import WIRES, Say
from tests.workers.test_owner_acts import assert_done_as_planned, repeats

A_CENT_A_TOKEN = {"prices": {"input": 0, "output": 10_000}}


def costing(cents, *, seconds=0.0):
    def reply(request):
        time.sleep(seconds)
        return Say(PLAN[request.seen.turn], tokens=(1000, cents, 600))

    return reply


def work_until(condition, workers):
    """In the broker's place, this wakes the workers."""
    threads = []

    def wake_and_look():
        threads.extend(thread for worker in workers for thread in worker.start(4))
        return condition()

    wait_until(wake_and_look)
    return threads


@pytest.fixture
def eighty_rooms(site, split_store):
    return index_split(add_box_split(split_store, "eighty", count=80)).slug


def test_eighty_at_once_on_three_workers_stay_within_the_cap(alice, new_worker, endpoint, eighty_rooms):
    endpoint.preflight, endpoint.reply = costing(1), costing(150, seconds=0.1)
    run = alice.submit(split=eighty_rooms, endpoint=A_CENT_A_TOKEN, concurrency=80, max_cost_usd=20)
    workers = [new_worker(slots=64) for _ in range(3)]

    def paused():
        join(work_until(lambda: alice.read(run)["status"] == "paused", workers))
        return alice.read(run)

    state = paused()
    assert (len(endpoint.played()), state["usage"]["cost_usd"]) == (13, pytest.approx(19.52))
    assert state["reason"].startswith("The run has cost $19.52, and its cap of $20.00 does not allow")
    assert "above $21.02" in alice.act(run, "resume", max_cost_usd=20.52).json()["detail"]
    alice.act(run, "resume", max_cost_usd=30)
    assert (paused()["usage"]["cost_usd"], repeats(endpoint)) == (pytest.approx(28.52), 0)


def test_a_run_far_from_its_cap_has_its_full_concurrency_after_one_reply(alice, worker, endpoint):
    second = Gate(follow(PLAN), turn=1)
    endpoint.after_preflight(first := Gate(second, turn=0))
    run = alice.submit(endpoint=A_CENT_A_TOKEN, max_cost_usd=100)
    threads = worker.start()
    wait_until(lambda: first.waiting)
    worker.drain()  # It returns, having found nothing that it may claim.
    assert len(first.waiting) == 1
    first.open()
    threads += work_until(lambda: len(second.waiting) == 3, [worker])
    second.open()
    join(threads)
    assert_done_as_planned(alice.read(run))


def test_a_run_may_spend_its_cap_to_the_last_cent(alice, worker, endpoint):
    run = alice.submit(endpoint=A_CENT_A_TOKEN, max_cost_usd=7)
    worker.drain(3)
    assert (alice.read(run)["status"], len(endpoint.requests)) == ("paused", 7)
    alice.act(run, "resume", max_cost_usd=14)
    worker.drain(3)
    assert_done_as_planned(alice.read(run))
    assert repeats(endpoint) == 0


def test_a_paid_failure_is_not_tried_again_past_the_cap(alice, worker, endpoint):
    endpoint.reply = lambda request: stopped("chat", "abort", Say(tokens=(1000, 600, 0)))
    run = alice.submit(endpoint=A_CENT_A_TOKEN, max_cost_usd=7)
    worker.drain()
    assert ("does not allow" in alice.read(run)["reason"], len(endpoint.requests)) == (True, 1)


def test_a_cap_that_cannot_be_kept_pauses_the_run(alice, worker, endpoint):
    endpoint.reply = lambda request: Say(PLAN[request.seen.turn], tokens=None)
    run = alice.submit(endpoint=A_CENT_A_TOKEN, max_cost_usd=7)
    worker.drain()
    assert ("without token counts" in alice.read(run)["reason"], len(endpoint.requests)) == (True, 1)
    alice.act(run, "resume", max_cost_usd=None)
    worker.drain()
    assert_done_as_planned(alice.read(run))


def test_a_relay_is_given_no_waiting_request_that_a_new_cap_has_no_room_for(alice, worker):
    run, relay = alice.submit(relay=True, endpoint=A_CENT_A_TOKEN | {"api_key": None}), str(uuid4())

    def poll(*holding):
        return alice.act(run, "relay", relay=relay, holding=[r["id"] for r in holding]).json()["request"]

    def reply_to(request):
        answer(alice, run, request, dump(WIRES["chat"].write(Say(PLAN[request["turn"]]), request["turn"])))

    worker.start()
    for _ in range(2):  # the preflight, for $2
        reply_to(wait_until(poll))
    work_until(lambda: RelayRequest.objects.filter(episode__task__isnull=False).count() == 3, [worker])
    alice.act(run, "pause")
    alice.act(run, "resume", max_cost_usd=3.5)
    first = poll()
    assert poll(first) is None
    reply_to(first)
    assert (poll(), alice.read(run)["status"]) == (None, "paused")
    assert "has cost $3.00" in alice.read(run)["reason"]

    reply_to({"id": RelayRequest.objects.filter(answer__isnull=True, turn=0).first().pk, "turn": 0})
    assert "has cost $4.00" in Submission.objects.get().reason


@pytest.mark.slow
@pytest.mark.parametrize("way", [[], ["--relay"]], ids=["direct", "relay"])
def test_worker_processes_share_one_cap(service, endpoint, way):
    service.add_boxes(count=80)
    endpoint.preflight, endpoint.reply = costing(1), costing(150, seconds=0.5)
    service.serve()
    service.spawn("worker")
    service.sign_in()
    command = ["submit", *way, "--split", "boxes", "--name", "Capped", "--max-pictures", 3, "--api", "chat"]
    command += ["--base-url", endpoint.url, "--model", "m", "--input-price", 0, "--output-price", 10_000]
    command += ["--concurrency", 80, "--max-cost-usd", 20]
    service.spawn(*command, SCOUT_URL=service.url, SCOUT_TOKEN=service.token)
    (run,) = service.wait(lambda: service.http.get("/api/v1/submissions/").json()["results"])
    assert "has cost $19.52" in service.wait_for(run["id"], "paused")["reason"]
    assert len(endpoint.played()) == 13
