"""A relay is sent only what is new, and its endpoint still gets the bytes of a direct run."""

import json
import threading
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection

from benchmark.clients.endpoint import Endpoint
from leaderboard.models import RelayRequest
from scenes.base.errors import InputError
from scout_site.remote.relay import Relay
from scout_site.remote.site_client import SiteBusyError, SiteDownError
from tests.support.endpoint import FINISH, LOOK, failure, follow
from tests.support.site import Gate
from tests.support.waiting import join, wait_until
from tests.support.wire import Say

TOUR = [LOOK, LOOK, LOOK, [FINISH]]
PRICES = {"input": 2, "output": 8}
ERRORS = {400: InputError, 409: SiteBusyError}


class Line:
    """A relay's way to the site in this process. `tamper` may change or lose each poll's offer."""

    def __init__(self, account):
        self._account, self.offered, self.tamper = account, [], lambda poll, offer: None

    def call(self, method, path, *, json):
        try:
            response = self._account.post(path, json)
        finally:
            connection.close()
        if response.status_code >= 400:
            raise ERRORS[response.status_code](response.text)
        if response.status_code == 204:
            return None
        offer = response.json()
        self.offered += [dict(each) for each in [offer["request"], *offer["more_requests"]] if each]
        self.tamper(json, offer)
        return offer


class Runs:
    """The same run twice: first direct, then relayed."""

    def __init__(self, account, worker, endpoint):
        self._account, self._worker, self._endpoint, self.line = account, worker, endpoint, Line(account)

    def start(self, reply=None, *, api="chat", split="boxes"):
        self._endpoint.reply, self._api = reply or follow(TOUR), api
        fields = {"split": split, "endpoint": {"api": api, "api_key": "", "prices": PRICES}}
        self._direct = self._account.submit(**fields)
        self._worker.drain()
        self.direct_bodies = Counter(request.raw for request in self._endpoint.requests)
        self._endpoint.requests.clear()
        self.run = self._account.submit(relay=True, **fields)

    @contextmanager
    def relay(self):
        relay = Relay(self.line, self.run, Endpoint(self._api, self._endpoint.url, "mock"))
        options = {"stop": (stop := threading.Event()), "hurry": threading.Event(), "on_tick": lambda: None}
        (serving := threading.Thread(target=relay.serve, kwargs=options)).start()
        try:
            yield relay
        finally:
            stop.set()
            serving.join()

    def finish(self, worker=None):
        with self.relay():
            (worker or self._worker).drain()
        self.assert_alike()

    def assert_alike(self):
        direct, relayed = map(self._account.read, (self._direct, self.run))
        assert (relayed["status"], relayed["scores"]) == ("done", direct["scores"])
        for total in ("replies", "cost_usd"):
            assert relayed["usage"][total] == pytest.approx(direct["usage"][total]) != 0
        assert Counter(request.raw for request in self._endpoint.requests) == self.direct_bodies

    def leave_a_patch_waiting(self):
        """A relay has come and gone, and the worker's next request is a patch to what that relay kept."""
        reply = self._endpoint.reply
        self._endpoint.reply = gate = Gate(reply, turn=2)
        playing = self._worker.start()
        with self.relay():
            wait_until(lambda: gate.waiting)
            # Once it has stopped polling, it delivers the reply apart and takes no other request.
            self.line.tamper = lambda poll, offer: offer.update(status="done") or gate.open()
            wait_until(RelayRequest.objects.filter(turn=3).exclude(base="").exists)
        self.line.tamper = lambda poll, offer: None
        return playing


@pytest.fixture
def runs(alice, worker, endpoint, monkeypatch):
    monkeypatch.setattr("leaderboard.queue.relaying.TAKEOVER_AFTER", timedelta(0))
    return Runs(alice, worker, endpoint)


@pytest.mark.parametrize("api", ["chat", "anthropic"])
def test_only_the_first_request_of_an_episode_is_sent_whole(runs, api):
    runs.start(api=api)
    runs.finish()
    assert all(bool(request["base"]) == (request["turn"] > 0) for request in runs.line.offered)
    assert max(request["body"].count("/9j/4") for request in runs.line.offered[2:]) == 1
    assert not RelayRequest.objects.exists()


def test_an_adjustment_that_rewrites_the_history(runs, endpoint):
    def reply(request):
        turn = request.raw.count(b'"role":"tool"') // len(LOOK)
        if turn == 2 and b"I have the results." not in request.raw:
            return failure(400, "Unexpected role 'user' after role 'tool'")
        return Say(TOUR[turn])

    endpoint.signed = False
    runs.start(reply)
    assert any(body.count(b"I have the results.") == 2 for body in runs.direct_bodies)
    runs.finish()


@pytest.mark.slow
def test_a_track_without_history(runs, quiz_site, endpoint):
    runs.start(endpoint.reply, split="quiz")
    runs.finish()
    assert any(request["base"] and "/9j/4" not in request["body"] for request in runs.line.offered)


def test_another_relay_takes_over_from_one_that_kept_the_base(runs):
    runs.start()
    playing = runs.leave_a_patch_waiting()
    with runs.relay():
        join(playing)
    runs.finish()
    assert [request["turn"] for request in runs.line.offered if not request["base"]].count(3) == 1


@pytest.mark.parametrize("pauses", [False, True], ids=["stopped", "paused"])
def test_a_patch_outlives_both_its_worker_and_its_relay(runs, alice, worker, new_worker, pauses):
    runs.start()
    playing = runs.leave_a_patch_waiting()
    if pauses:
        alice.act(runs.run, "pause")
        worker.slots.renew_leases()
        join(playing)
        alice.act(runs.run, "resume")
    worker.close()
    assert RelayRequest.objects.exclude(base="").exists()
    runs.finish(new_worker())


def test_offers_that_are_lost_or_damaged_on_the_way_are_made_again(runs, monkeypatch):
    monkeypatch.setattr("scout_site.remote.relay.RETRY_S", 0.01)
    mishaps = ["damaged", "lost"]

    def tamper(poll, offer):
        if mishaps and (request := offer["request"]) and request["base"]:
            if mishaps.pop() == "lost":
                raise SiteDownError("Lost.")
            request["body"] = request["body"].replace("role", "rule")

    runs.start()
    runs.line.tamper = tamper
    runs.finish()
    assert not mishaps


def test_a_picture_that_the_storage_has_lost_is_sent_by_the_worker(runs, monkeypatch):
    def lost(draft, blobs):
        raise FileNotFoundError

    runs.start()
    monkeypatch.setattr("leaderboard.queue.relaying.filled_in", lost)
    runs.finish()
    assert not any(request["base"] for request in runs.line.offered)


def test_answers_too_large_for_a_poll_are_delivered_apart(runs, monkeypatch):
    monkeypatch.setattr("scout_site.remote.relay.MAX_ANSWER_BYTES_IN_A_POLL", 10)
    polls = []
    runs.start()
    runs.line.tamper = lambda poll, offer: polls.append(poll)
    runs.finish()
    assert not any(poll["answers"] for poll in polls)


def test_a_relay_keeps_one_request_for_each_running_episode(runs):
    kept = []
    runs.start()
    runs.line.tamper = lambda poll, offer: kept.append(len(poll["bases"]))
    runs.finish()
    assert max(kept) == 1  # The worker has one thread.


def test_a_relay_that_keeps_nothing_is_sent_each_request_whole(runs, alice, worker, endpoint):
    """As the relay of 0.2.0 polls and answers."""
    runs.start()
    playing, relay = runs.leave_a_patch_waiting(), str(uuid4())
    passing_on = Relay(None, runs.run, Endpoint("chat", endpoint.url, "mock"))

    def serve():
        if request := alice.act(runs.run, "relay", relay=relay, holding=[]).json()["request"]:
            answer = passing_on._answer(request, request["body"].encode())
            facts = {"status": 200, "trouble": None, "seconds": 1, "request_id": "", "retry_after_s": None}
            alice.act(runs.run, f"relay/{request['id']}", body=answer.body, **facts)
        return playing[0].done()

    wait_until(serve)
    runs.assert_alike()


def test_a_reply_that_rides_on_a_refused_poll_still_counts(alice, worker):
    run, first = alice.submit(relay=True, endpoint={"api_key": ""}), str(uuid4())
    worker.start()
    request = wait_until(lambda: alice.act(run, "relay", relay=first, holding=[]).json()["request"])
    facts = {"status": 200, "trouble": None, "seconds": 1, "request_id": "", "retry_after_s": None}
    answer = {"to": request["id"], "body": json.dumps({"choices": [{"message": {"content": "Hi"}}]}), **facts}
    refusal = alice.act(run, "relay", relay=str(uuid4()), holding=[], bases=[], answers=[answer])
    assert (refusal.status_code, alice.read(run)["usage"]["replies"]) == (409, 1)
