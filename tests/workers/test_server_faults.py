"""On a site, a server's fault is never the model's score, whether its requests go direct or by a relay."""

import threading
from contextlib import contextmanager, nullcontext

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmark.clients.endpoint import Endpoint
from leaderboard.models import Submission, Turn
from leaderboard.runs.counting_flaws import count_flaws
from scout_site.remote.relay import Relay
from scout_site.remote.site_client import SiteClient
from tests.support.endpoint import FINISH, LOOK, PLAN, PLAN_SCORES, SUBMIT, Raw, follow
from tests.support.wire import WIRES, Say

PRICED = {"prices": {"input": 1, "output": 1}}


@pytest.fixture(params=["direct", "relayed"])
def start(request, alice, worker, endpoint):
    """Submits a run. Returns its id, and a function that plays it until it ends or pauses."""
    url = request.getfixturevalue("live_server").url if request.param == "relayed" else None

    @contextmanager
    def relaying(run, api):
        stop, relay = (
            threading.Event(),
            Relay(SiteClient(url, alice.token), run, Endpoint(api, endpoint.url, "mock")),
        )
        options = {"stop": stop, "hurry": threading.Event(), "on_tick": lambda: None}
        (serving := threading.Thread(target=relay.serve, kwargs=options)).start()
        try:
            yield
        finally:
            stop.set()
            serving.join()

    def submit(api="chat", settings=(), **fields):
        no_key = {"api_key": ""} if url else {}
        run = alice.submit(endpoint={"api": api, **no_key, **dict(settings)}, relay=bool(url), **fields)

        def play():
            with relaying(run, api) if url else nullcontext():
                worker.drain()
            return alice.read(run)

        return run, play

    return submit


def stopped(request, reason, say):
    body = WIRES[request.api].write(say, request.seen.turn)
    choice = body["candidates" if request.api == "gemini" else "choices"][0]
    choice["finishReason" if request.api == "gemini" else "finish_reason"] = reason
    return Raw(body)


def uploaded_again(account, worker, run):
    archive = b"".join(account.api.get(f"/api/v1/submissions/{run}/download/").streaming_content)
    fields = {"split": "boxes", "name": "Again", "file": SimpleUploadedFile("run.zip", archive)}
    again = account.api.post("/api/v1/submissions/", fields).json()["id"]
    worker.drain()
    return account.read(again)


def is_right(run):
    return run["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)


def test_a_disabled_account_pauses_and_its_reply_is_billed_but_not_played(start, alice, endpoint):
    endpoint.after_preflight(lambda request: stopped(request, "PUP_LIMITED_DISABLED", Say()))
    run, play = start("gemini", PRICED)
    paused = play()
    assert (paused["status"], "disabled this account" in paused["reason"]) == ("paused", True)
    assert paused["usage"]["cost_usd"] == pytest.approx(3 * 0.0011)
    endpoint.reply = follow(PLAN)
    alice.act(run, "resume")
    done = play()
    assert (is_right(done), done["usage"]["flawed_replies"]) == (True, {"server_fault": 1})


def test_an_unknown_finish_reason_pauses_once_even_in_the_check(start, alice, endpoint):
    endpoint.reply = lambda request: stopped(request, "fine", Say(PLAN[request.seen.turn]))
    run, play = start()
    assert play()["status"] == "paused"
    alice.act(run, "resume", end_stuck_episodes=True)
    assert is_right(play())


def test_calls_that_come_as_text_in_a_stream_are_asked_for_again(start, endpoint):
    leaked = Say(text='<tool_call>{"name": "list_entities", "arguments": {}}</tool_call>')
    endpoint.reply = lambda request: leaked if request.streams else follow(PLAN)(request)
    done = start()[1]()
    assert (is_right(done), done["endpoint"]["adjustments"]) == (True, ["no_stream"])
    assert sum(request.streams for request in endpoint.requests) == 1


def test_asking_again_without_a_stream_keeps_within_the_cap(start, endpoint):
    leaked = Say(text='<tool_call>{"name": "list_entities"}</tool_call>', tokens=(1_500_000, 0, 0))
    endpoint.after_preflight(lambda request: leaked)
    paused = start(settings=PRICED, max_cost_usd=2)[1]()
    assert (paused["status"], len(endpoint.played())) == ("paused", 1)
    assert paused["endpoint"]["adjustments"] == ["no_stream"]


def test_a_reply_too_large_to_take_makes_the_cost_unknown_and_trips_the_cap(start, endpoint):
    endpoint.after_preflight(lambda request: Say(text="x" * 5_000_000))
    endpoint.streams = False
    paused = start(settings=PRICED, max_cost_usd=2)[1]()
    assert (paused["status"], paused["usage"]["cost_usd"], len(endpoint.played())) == ("paused", None, 1)


def test_a_run_that_goes_on_past_a_ceiling_is_marked_for_every_reader(alice, worker, endpoint, client):
    def ollama(request):
        turn = request.seen.turn
        return Say(LOOK * 5 if turn < 4 else [SUBMIT, FINISH], tokens=(2_050 if turn else 1_000, 10, 0))

    endpoint.after_preflight(ollama)
    run = alice.submit(public=True, endpoint={"max_pictures": 21})
    worker.drain()
    assert "stopped growing at about 2,050" in alice.read(run)["reason"]
    alice.act(run, "resume")
    worker.drain()
    (row,) = client.get("/api/v1/splits/boxes/leaderboard/").json()["results"]
    assert row["caveats"] == ["input_stopped_growing"]
    assert b"input stopped growing" in client.get("/splits/boxes/").content
    assert b"may not have seen its earlier turns" in client.get(f"/submissions/{run}/").content
    assert uploaded_again(alice, worker, run)["caveats"] == ["input_stopped_growing"]


@pytest.fixture
def cut_off_run(alice, worker, endpoint):
    def reply(request):
        says = [stopped(request, "length", Say(text="So")), Say(), Say([FINISH])]
        return says[request.seen.turn]

    endpoint.after_preflight(reply)
    run = alice.submit(public=True)
    worker.drain()
    return run


def test_flawed_replies_show_in_the_api_on_the_page_and_in_an_upload(cut_off_run, alice, worker, client):
    counts = {"cut_off": 3, "only_reasoning": 3}
    assert alice.read(cut_off_run)["usage"]["flawed_replies"] == counts
    assert (
        b"3 cut off at the token cap, 3 only reasoning" in client.get(f"/submissions/{cut_off_run}/").content
    )
    assert "raise max_tokens" in " ".join(alice.read(cut_off_run)["warnings"])
    again = uploaded_again(alice, worker, cut_off_run)
    assert again["usage"]["flawed_replies"] == counts


def test_flaws_are_counted_for_turns_that_were_recorded_without_them(cut_off_run, alice):
    before = alice.read(cut_off_run)["usage"]
    Turn.objects.filter(number=0).update(flaw="")
    stored = Submission.objects.filter(pk=cut_off_run)
    stored.update(spent=stored.get().spent | {"flaws": {}})
    for _ in range(2):
        count_flaws(cut_off_run)
        assert alice.read(cut_off_run)["usage"] == before


def test_an_owner_can_turn_streams_off_and_on(alice, worker, endpoint):
    run = alice.submit(endpoint={"stream": False})
    alice.act(run, "pause")
    assert alice.read(run)["endpoint"]["adjustments"] == ["no_stream"]
    assert alice.act(run, "resume", stream=True).json()["endpoint"]["adjustments"] == []
    alice.act(run, "pause")
    alice.act(run, "resume", stream=False)
    worker.drain()
    assert {request.streams for request in endpoint.requests} == {False}


def test_a_run_that_could_swap_its_model_is_refused(alice):
    refused = alice.try_submit(endpoint={"extra_body": {"fallbacks": "default"}})
    assert (refused.status_code, b"another model" in refused.content) == (400, True)
