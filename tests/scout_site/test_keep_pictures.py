"""A run that sends only its latest pictures."""

import json
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from tests.support.endpoint import FINISH, LOOK, follow
from tests.support.waiting import wait_until
from tests.support.wire import Say

SMALL = ("--tasks", "box_room_0", "--image-size", 32)
TAKEN = [1, 3, 0, 1, 5, 1, 1, 1]  # pictures in each reply
PLAN = [LOOK * count or [("list_entities", {})] for count in TAKEN] + [[FINISH]]


@pytest.mark.parametrize("api", ["chat", "responses", "anthropic", "gemini"])
def test_each_request_holds_the_latest_pictures_and_names_the_rest(run, endpoint, tmp_path, api):
    endpoint.reply = follow(PLAN)
    run(*SMALL, "--keep-pictures", 3, api=api)
    frames = [b64encode(path.read_bytes()).decode() for path in sorted(tmp_path.glob("run/*/frame_*.jpg"))]
    for turn, request in enumerate(endpoint.requests):
        taken = 1 + sum(TAKEN[:turn])
        assert request.seen.pictures == frames[:taken][-3:]
        assert request.raw.count(b".png is no longer shown.") == max(taken - 3, 0)
    assert (turn, "only your latest 3 pictures" in request.seen.instructions) == (len(TAKEN), True)


def test_claude_writes_to_its_cache_only_what_the_next_request_repeats(run, endpoint):
    endpoint.reply = follow([LOOK] * 8 + [[FINISH]])
    run(*SMALL, "--keep-pictures", 2, api="anthropic")

    def marked_prefixes(request):
        messages = request.body["messages"]
        ends = [i + 1 for i, m in enumerate(messages) if m["content"][-1].pop("cache_control", None)]
        return [messages[:end] for end in ends]

    prefixes = [marked_prefixes(request) for request in endpoint.requests[3:]]
    assert [now[0] == before[-1] != now[-1] for before, now in pairwise(prefixes)] == [True] * 5


def test_input_that_stops_growing_is_not_blamed_on_the_server(run, endpoint):
    def reply(request):
        tokens = (3000 + 200 * len(request.seen.pictures), 10, 0)
        return Say(LOOK if request.seen.turn < 15 else [FINISH], tokens=tokens)

    endpoint.reply = reply
    said = run(*SMALL, "--keep-pictures", 2, preflight=True).stderr
    assert ("finished after 16 replies" in said, "server" in said) == (True, False)
    assert max(len(request.seen.pictures) for request in endpoint.requests) == 2


def test_it_is_recorded_and_is_no_variant(run, tmp_path):
    run("--tasks", "box_room_0", "--keep-pictures", 2)
    assert json.loads((tmp_path / "run/box_room_0/run_info.json").read_text())["variant"] == []
    assert "keep_pictures is 2, not None" in run(status=1).stderr


def test_a_limit_takes_the_first_tasks(run, tmp_path):
    run("--limit", 2)
    assert json.loads((tmp_path / "run/scout_run.json").read_text())["tasks"] == ["box_room_0", "box_room_1"]


def rows(client):
    return client.get("/api/v1/splits/boxes/leaderboard/").json()["results"]


@pytest.mark.parametrize("relay", [[], ["--relay"]])
def test_on_a_site_it_is_ranked_and_shown_on_the_row(alice, worker, scout, live_server, endpoint, relay):
    endpoint.reply = follow([*PLAN[:4], [FINISH]])
    run = ["--split", "boxes", "--name", "Small", "--public", "--keep-pictures", 2, "--max-pictures", 9]
    model = ["--api", "chat", "--base-url", endpoint.url, "--model", "m", *relay]
    with ThreadPoolExecutor() as pool:
        played = pool.submit(wait_until, lambda: worker.drain() or rows(alice.api))
        scout("submit", *run, *model, SCOUT_URL=live_server.url, SCOUT_TOKEN=alice.token)
        (row,) = played.result()
    assert (row["rank"], row["keep_pictures"]) == (1, 2)
    assert max(len(request.seen.pictures) for request in endpoint.requests) == 2
    assert endpoint.requests[-1].raw.count(b"is no longer shown.") == 4
    assert "keeps 2 pictures" in alice.pages.get("/splits/boxes/").text


def test_an_upload_is_ranked_and_keeps_the_setting(alice, worker, run, scout, live_server, tmp_path):
    run("--keep-pictures", 1)
    site = {"SCOUT_URL": live_server.url, "SCOUT_TOKEN": alice.token}
    scout("submit", tmp_path / "run", "--split", "boxes", "--name", "Small", "--public", "--no-wait", **site)
    worker.drain()
    assert [(row["rank"], row["keep_pictures"]) for row in rows(alice.api)] == [(1, 1)]


def test_keeping_every_picture_is_no_setting(alice):
    run = alice.submit(endpoint={"max_pictures": 3, "keep_pictures": 3})
    assert alice.read(run)["endpoint"]["keep_pictures"] is None


def test_the_estimate_counts_fewer_tokens_and_less_of_them_cached(client, site):
    query = {
        "base_url": "https://h",
        "model": "m",
        "input_price": 1,
        "output_price": 1,
        "cached_input_price": 0,
    }
    whole, kept = (
        client.get("/api/v1/splits/boxes/estimate/", query | more).json()
        for more in ({}, {"keep_pictures": 20})
    )
    assert kept["uncached_usd"] == pytest.approx((kept["input_tokens"] + kept["output_tokens"]) / 1e6)
    assert kept["uncached_usd"] < whole["uncached_usd"]
    assert kept["cached_usd"] > 5 * whole["cached_usd"]
