"""Whole runs through the API, the database and a worker's slots."""

import json

import pytest
from django.core import mail

from leaderboard.models import Episode, Picture, Submission, Turn
from leaderboard.runs.submitting import submit_baseline
from leaderboard.web.episode_display import pictures_url
from tests.support.endpoint import FINISH, PLAN, PLAN_SCORES, SUBMIT, failure, follow
from tests.support.site import KEY
from tests.support.waiting import free_port
from tests.support.wire import WIRES, Say

PRICED = {"prices": {"input": 10, "output": 100, "cached_input": 1}}
REPLY_USD = (400 * 10 + 600 * 1 + 100 * 100) / 1e6


@pytest.mark.parametrize("api", WIRES)
def test_a_run_gets_the_score_that_it_deserves_and_its_key_is_erased(alice, worker, api):
    run = alice.submit(endpoint={"api": api})
    assert KEY not in str(list(Submission.objects.values()))
    worker.drain(threads=2)
    state = alice.read(run)
    assert (state["status"], state["progress"]) == ("done", {"done": 3, "total": 3})
    for summary in state["scores"].values():
        assert summary == {
            "episodes": 3,
            "macro": pytest.approx(PLAN_SCORES),
            "micro": pytest.approx(PLAN_SCORES),
        }
    assert Submission.objects.get().sealed_secrets == ""


def test_each_turn_is_recorded_with_its_results_and_pictures(alice, worker, split_store, endpoint):
    alice.submit()
    worker.drain()
    episode = endpoint.requests[-1].episode
    turns = Turn.objects.filter(episode=episode).order_by("number")
    assert [[r["tool"] for r in json.loads(t.results)] for t in turns] == [
        [n for n, _ in calls] for calls in PLAN
    ]
    pictures = Picture.objects.filter(episode=episode).order_by("name")
    assert [(p.name, p.turn, split_store.blobs.get(p.digest)[:2]) for p in pictures] == [
        ("frame_0000.png", 0, b"\xff\xd8"),
        ("frame_0001.png", 2, b"\xff\xd8"),
    ]


def test_the_bill_counts_the_preflight_and_the_cost_per_task_does_not(alice, worker):
    run = alice.submit(endpoint=PRICED, public=True)
    worker.drain()
    state, bill = alice.read(run), alice.api.get(f"/api/v1/submissions/{run}/turns/").json()["results"]
    assert (state["usage"]["input_tokens"], state["price_source"]) == (14 * 1000, "submitter")
    assert (
        state["usage"]["cost_usd"] == pytest.approx(14 * REPLY_USD) == sum(turn["cost_usd"] for turn in bill)
    )
    assert {(turn["request_id"], turn["model"]) for turn in bill} == {("req_1", "mock-2027")}
    (row,) = alice.api.get("/api/v1/splits/boxes/leaderboard/").json()["results"]
    assert row["cost_per_task_usd"] == pytest.approx(4 * REPLY_USD)


def test_unknown_cost_is_never_shown_as_zero(alice, worker, endpoint):
    endpoint.reply = lambda request: Say(PLAN[request.seen.turn], tokens=None)
    run = alice.submit(endpoint=PRICED, public=True)
    worker.drain()
    usage = alice.read(run)["usage"]
    assert usage["cost_usd"] is usage["cost_usd_at_least"] is usage["input_tokens"] is None
    page, board = (alice.pages.get(route).text for route in (f"/submissions/{run}/", "/splits/boxes/"))
    assert ("unknown" in page, "Mock run" in board, "$0" in page + board) == (True, True, False)


@pytest.mark.database
def test_text_that_databases_dislike_is_stored_all_the_same(alice, worker, endpoint):
    nasty = "\0 \ud800"
    calls = [(nasty, {}), ("submit_positions", {"predictions": [{"id": nasty, "xyz_m": [0, 0, 0]}]})]
    endpoint.after_preflight(
        lambda r: failure(400, f"context length {nasty}") if r.seen.turn else Say(calls, nasty)
    )
    run = alice.submit()
    worker.drain()
    assert (alice.read(run)["status"], alice.pages.get(f"/submissions/{run}/").status_code) == ("done", 200)


def test_the_preflight_sends_the_whole_picture_budget_from_a_room_of_its_own(alice, worker, endpoint, room):
    alice.submit(endpoint={"max_pictures": None})
    worker.drain()
    first, second, third = endpoint.requests[:3]
    assert [len(request.seen.pictures) for request in (first, second, third)] == [1, 100, 1]
    assert first.episode == second.episode != third.episode
    assert second.seen.results[0]["count"] > len(room.targets)


def one_image_only(request):
    return (
        failure(400, "At most 1 image(s) per request.")
        if len(request.seen.pictures) > 1
        else follow(PLAN)(request)
    )


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (
            lambda request: failure(401, f"Wrong key {KEY}"),
            ["1 picture.", "Wrong key [secret]", "Check the API key"],
        ),
        (lambda request: failure(404, "No route"), ["/v1/chat/completions", "ends in /v1"]),
        (one_image_only, ["3 pictures", "--limit-mm-per-prompt", "keep_pictures"]),
        (lambda request: failure(400, "maximum context length is 4096"), ["longer context"]),
        (lambda request: Say(text="Hello!"), ["without calling a tool"]),
        (None, ["Gave up", "refused"]),
    ],
)
def test_a_failed_preflight_says_what_to_change_and_costs_no_quota(
    alice, worker, endpoint, settings, reply, words
):
    settings.SCOUT_HIDDEN_RUNS_PER_MONTH, endpoint.reply = 1, reply
    run = alice.submit(
        split="secret", endpoint={} if reply else {"base_url": f"http://127.0.0.1:{free_port()}"}
    )
    worker.drain()
    state = alice.read(run)
    assert (state["status"], [word for word in words if word not in state["reason"]]) == ("failed", [])
    assert (endpoint.played(), Submission.objects.get().sealed_secrets) == ([], "")
    assert alice.try_submit(split="secret").status_code == 201


def test_what_the_preflight_learns_about_an_endpoint_holds_for_the_run(alice, worker, endpoint):
    refusal = failure(400, "Unsupported parameter: 'max_tokens'")
    endpoint.reply = lambda request: refusal if "max_tokens" in request.body else follow(PLAN)(request)
    run = alice.submit(endpoint={"extra_body": {"max_tokens": 50}})
    worker.drain()
    assert [request.body["max_completion_tokens"] for request in endpoint.played()] == [50] * 12
    assert alice.read(run)["endpoint"]["adjustments"] == ["max_completion_tokens"]


def test_an_episode_that_overflows_counts_but_not_as_finished(alice, worker, endpoint):
    last = iter([failure(400, "prompt is too long"), Say([FINISH]), Say([FINISH])])
    endpoint.after_preflight(lambda request: next(last) if request.seen.turn else Say([SUBMIT]))
    run = alice.submit()
    worker.drain()
    scores = alice.read(run)["scores"]
    assert scores["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert scores["finished_only"]["episodes"] == 2
    assert alice.read(run)["warnings"][-1].endswith("a refusal: 1.")


@pytest.mark.parametrize(("context", "warned"), [(1_020, True), (100_000, False)])
def test_a_server_that_drops_pictures_in_silence_is_pointed_out(alice, worker, endpoint, context, warned):
    endpoint.reply = lambda r: Say(
        PLAN[r.seen.turn], tokens=(min(800 + 200 * len(r.seen.pictures), context), 9, 1)
    )
    run = alice.submit()
    worker.drain()
    assert ["may be dropping" in warning for warning in alice.read(run)["warnings"]] == [True] * warned


def test_baselines_play_and_only_the_blind_one_is_ranked(client, site, worker):
    for name in ("random", "marker-4px", "random"):
        submit_baseline(split=site["boxes"], name=name)
    worker.drain()
    rows = client.get("/api/v1/splits/boxes/leaderboard/").json()["results"]
    assert [(row["model"], row["rank"], row["origin"]) for row in rows] == [
        ("marker-4px", None, "baseline"),
        ("random", 1, "baseline"),
    ]
    episode = Episode.objects.filter(submission__model="marker-4px").first()
    redrawn = client.get(pictures_url(episode) + "frame_0009.png")
    assert (Picture.objects.filter(episode=episode).count(), redrawn["Content-Type"]) == (0, "image/jpeg")


def test_a_second_preflight_sends_the_same_pictures_without_drawing_them(
    alice, worker, endpoint, monkeypatch
):
    endpoint.reply = lambda request: failure(401, "No.") if request.seen.turn else Say(PLAN[0])
    for _ in range(2):
        alice.submit()
        worker.drain()
        monkeypatch.setattr(worker.slots.renderer, "draw", None)
    first, second = (request.seen.pictures for request in endpoint.requests if request.seen.turn)
    assert (first, len(set(first))) == (second, 3)


@pytest.mark.parametrize("configured", [True, False])
def test_the_owner_hears_of_a_pause_an_idle_cache_and_the_end(alice, worker, endpoint, settings, configured):
    settings.SCOUT_SENDS_MAIL, alice.user.email = configured, "alice@example.org"
    alice.user.save()
    endpoint.after_preflight(lambda request: failure(402, "Pay up"))
    endpoint.preflight = uncached = lambda r: Say(PLAN[r.seen.turn], tokens=(1000 * (r.seen.turn + 1), 9, 0))
    run = alice.submit(concurrency=1)
    worker.drain()
    assert alice.read(run)["warnings"] == []
    endpoint.reply = uncached
    alice.act(run, "resume")
    worker.drain()
    assert "no cache reads" in alice.read(run)["warnings"][0]
    headlines = [message.subject.rpartition(": ")[2] for message in mail.outbox]
    assert headlines == ["paused", "no cache reads", "done"] * configured
