"""One turn without drawing, beside serialising and sending its request plainly."""

import json
import secrets
import statistics
import time
from functools import partial

import httpx2
import pytest

from benchmark.clients.transport import HttpTransport
from benchmark.mapping import environment
from benchmark.tracks import TRACKS
from leaderboard.models import Picture
from leaderboard.splits.indexing import index_split
from tests.speed.measuring import cpu_ms
from tests.speed.sightseer import settings, sightseer
from tests.support.site import Account
from tests.support.wire import WIRES

pytestmark = pytest.mark.speed

EPISODES = 3
LAST_TURNS = range(89, 99)  # The hundredth itself takes no picture, and ends the episode.


class Stopwatch:
    """Each turn draws one picture, so a whole turn lies between two. The peer runs while it is stopped."""

    def __init__(self, monkeypatch):
        self.ours, self.plain, self._sent, self._client = [], [], None, httpx2.Client(trust_env=False)
        self._started = time.process_time()
        draw, send = environment.draw_frame, HttpTransport.send

        def note_and_send(transport, body, *, turn, stream):
            self._sent = transport._format.url(stream=stream), body, turn
            return send(transport, body, turn=turn, stream=stream)

        def stop_and_draw(*arguments, **options):
            elapsed_ms = 1e3 * (time.process_time() - self._started)
            if self._sent and self._sent[2] in LAST_TURNS:
                self.ours.append(elapsed_ms)
                self.plain.append(self._send_plainly(*self._sent[:2]))
            self._sent, jpeg = None, draw(*arguments, **options)
            self._started = time.process_time()
            return jpeg

        monkeypatch.setattr(HttpTransport, "send", note_and_send)
        monkeypatch.setattr(environment, "draw_frame", stop_and_draw)

    def _send_plainly(self, url, body):
        request = json.loads(b"".join(body))
        return cpu_ms(lambda: self._client.post(url, content=json.dumps(request)).raise_for_status())


@pytest.fixture(scope="module")
def rooms(split_store):
    track, seeds = TRACKS["mapping"], [secrets.token_bytes(32) for _ in range(EPISODES)]
    return split_store.add("turns", track, partial(track.generate_tasks, seeds, options={}), hidden=False)


@pytest.mark.parametrize("api", WIRES)
def test_a_turn_near_the_hundredth(api, rooms, worker, figures, monkeypatch):
    index_split(rooms)
    watch = Stopwatch(monkeypatch)
    with sightseer() as endpoint:
        owner = Account("owner", endpoint)
        run = owner.submit(split="turns", endpoint=settings(api))
        worker.start()[0].result()
    state = owner.read(run)
    assert (state["status"], state["usage"]["replies"]) == ("done", 100 * EPISODES + 2)
    assert state["usage"]["cost_usd"] > 0
    assert Picture.objects.filter(episode__task__isnull=False).count() == 100 * EPISODES
    assert len(watch.ours) == len(LAST_TURNS) * EPISODES
    ours, plain = statistics.median(watch.ours), statistics.median(watch.plain)
    figures.add(f"Turn 100 without drawing, {api}", ours, "ms", peer=plain, at_most=1)
