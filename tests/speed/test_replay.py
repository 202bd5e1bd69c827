"""What the replay and the game cost the web process, on the longest episode that the budgets allow."""

import time

import pytest
from django.test import Client

from benchmark.splits import seed_of, task_seeds
from benchmark.tracks import TRACKS
from leaderboard.pages import replay
from leaderboard.services.splits import index_split
from tests.leaderboard.test_uploads import try_upload
from tests.support.long_episode import long_plan
from tests.support.recordings import record_episode
from tests.support.replays import address_of

GZIP = {"Accept-Encoding": "gzip"}
pytestmark = pytest.mark.speed


@pytest.fixture
def furnished(site, shelf, settings):
    track, seeds = TRACKS["mapping"], task_seeds(seed_of("replay"), 1)
    manifest = shelf.add("furnished", track, lambda blobs: track.generate_tasks(seeds, blobs, {}))
    index_split(manifest)
    yield shelf.task(manifest, "room_000")
    (settings.SCOUT_HOME / "splits/furnished.json").unlink()


def cpu_ms(ask, times=5):
    """The median, after a first request that loads what is slow to load."""
    spent = []
    for number in range(times + 1):
        began = time.process_time()
        response = ask(number + 1)
        spent.append(1000 * (time.process_time() - began))
        assert response.status_code == 200
    return sorted(spent[1:])[times // 2], len(response.content)


def test_the_longest_episode(alice, worker, furnished, capsys):
    plan = long_plan(furnished)
    run = try_upload(alice, record_episode(furnished, plan), split="furnished").json()["id"]
    worker.do_jobs()
    address, get = address_of(run), alice.pages.get
    game = [[{"name": name, "arguments": given} for name, given in [turn[0], *turn[-3:]]] for turn in plan]
    pose = dict(zip("xyz", furnished.start.position, strict=True)) | {"pitch_deg": -12}
    costs = {
        "replay page, first": cpu_ms(lambda n: replay._overview.cache_clear() or get(address, headers=GZIP)),
        "replay page, again": cpu_ms(lambda n: get(address, headers=GZIP)),
        "one turn": cpu_ms(lambda n: get(f"{address}turns/{50 + n}/panel/")),
        "redrawn picture": cpu_ms(lambda n: get(f"{address}pictures/frame_{n:04d}.png")),
        "reconstruction": cpu_ms(lambda n: get(f"{address}rebuilt.jpg", {"turn": 50 + n})),
        "API": cpu_ms(lambda n: get(f"/api/v1{address}")),
        "game view": cpu_ms(lambda n: get("/play/furnished/1/view.jpg", pose | {"yaw_deg": 50 * n})),
        "game's 100th reply": cpu_ms(
            lambda n: Client().post("/play/furnished/1/calls/", {"replies": game}, "application/json")
        ),
    }
    with capsys.disabled():
        print(f"\n{len(plan)} turns, {sum(map(len, plan)):,} calls")
        for name, (ms, size) in costs.items():
            print(f"{name:20} {ms:6.0f} ms of CPU {size / 1000:8,.0f} kB")
    assert costs["one turn"][0] < costs["replay page, first"][0] / 4
