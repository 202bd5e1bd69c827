from uuid import uuid4

import pytest

from tests.support.endpoint import PLAN, PLAN_SCORES, failure, follow
from tests.support.site import KEY, Gate
from tests.support.waiting import wait_until


def test_a_relayed_run_pauses_without_its_relay_and_the_key_stays_at_home(service, endpoint):
    service.add_boxes(count=2)
    service.environment |= {"SCOUT_ALLOWED_ENDPOINT_HOSTS": "", "SCOUT_RELAY_SILENCE_S": "3"}
    hiccups = iter([failure(503, f"Busy, {KEY}")])
    endpoint.reply = gate = Gate(lambda request: next(hiccups, None) or follow(PLAN)(request), turn=2)
    service.serve()
    service.sign_in()
    command = ["submit", "--relay", "--split", "boxes", "--name", "Home", "--public", "--max-pictures", 3]
    command += ["--api", "anthropic", "--base-url", endpoint.url, "--model", "m"]
    variables = {"SCOUT_URL": service.url, "SCOUT_TOKEN": service.token, "VLM_API_KEY": KEY}
    relay = service.spawn(*command, **variables)
    service.wait(lambda: len(gate.waiting) == 2)
    service.kill(relay)
    gate.open()
    (run,) = [run["id"] for run in service.http.get("/api/v1/submissions/").json()["results"]]
    assert "relay has stopped" in service.wait_for(run, "paused")["reason"]

    assert service.run(*command, **variables).stdout.strip() == run
    (row,) = service.http.get("/api/v1/splits/boxes/leaderboard/").json()["results"]
    assert (row["provider"], row["scores"]["all_episodes"]["macro"]) == (
        "self-hosted",
        pytest.approx(PLAN_SCORES),
    )
    assert (
        len(endpoint.requests) == 1 + 2 + 2 * 4 + 2
    )  # the hiccup, the preflight, the turns, and those in flight
    assert {request.headers["x-api-key"] for request in endpoint.requests} == {KEY}
    assert not any(KEY.encode() in path.read_bytes() for path in service.folder.rglob("*") if path.is_file())


def answer(account, run, request, body='{"choices": [{"message": {"content": "Hi"}}]}'):
    facts = {"status": 200, "trouble": None, "seconds": 1, "request_id": "", "retry_after_s": None}
    return account.act(run, f"relay/{request['id']}", body=body, **facts)


@pytest.fixture
def relayed(alice):
    run, relay = alice.submit(relay=True, endpoint={"api_key": None}), str(uuid4())
    return run, lambda *holding: alice.act(run, "relay", relay=relay, holding=list(holding)).json()["request"]


def test_a_reply_that_comes_while_no_worker_waits_is_counted_and_played(alice, new_worker, relayed):
    run, poll = relayed
    first = new_worker()
    first.start()
    request = wait_until(poll)
    assert (poll(request["id"]), poll()) == (None, request)
    first.close()
    assert answer(alice, run, request, body="{").status_code == 400
    assert [answer(alice, run, request).status_code for _ in range(2)] == [204, 204]
    assert alice.read(run)["usage"]["replies"] == 1
    new_worker().start()
    assert wait_until(poll)["turn"] == 1
    assert alice.read(run)["usage"]["replies"] == 1


def test_a_reply_that_comes_after_a_cancel_is_still_on_the_bill(alice, worker, relayed):
    run, poll = relayed
    worker.start()
    request = wait_until(poll)
    alice.act(run, "cancel")
    answer(alice, run, request)
    assert (alice.read(run)["usage"]["replies"], poll()) == (1, None)


def test_a_relay_that_returns_resumes_its_run(alice, relayed, worker, settings):
    run, poll = relayed
    settings.SCOUT_RELAY_SILENCE_S = 0
    worker.timers._sweep()
    assert alice.read(run)["status"] == "paused"
    poll()
    assert alice.read(run)["status"] == "queued"


def test_only_the_owners_one_relay_gets_requests(alice, bob, relayed):
    run, poll = relayed
    poll()
    assert "Another relay" in alice.act(run, "relay", relay=str(uuid4()), holding=[]).text
    assert bob.act(run, "relay", relay=str(uuid4()), holding=[]).status_code == 404
