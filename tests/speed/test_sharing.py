"""One real worker, when accounts ask for more slots or memory than it has."""

import threading
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from tests.support.endpoint import FINISH
from tests.support.wire import Say

pytestmark = pytest.mark.speed

LIST = ("list_entities", {})
REPLY_S = 5
WATCH_S = 200


def test_ten_accounts_at_concurrency_80_and_an_eleventh(service, endpoint, figures):
    """The episodes would go on for 100 turns, so whatever evens out does so by yielding."""
    asking, asked = Counter(), []

    def reply(request):
        account = request.body["model"]
        asked.append((account, request.episode, request.seen.turn, request.at))
        asking.update([account])
        time.sleep(REPLY_S)
        asking.subtract([account])
        return Say([LIST])

    def submit(number):
        service.http.headers["Authorization"] = tokens[number]
        return service.submit(endpoint, concurrency=80, endpoint={"model": f"m{number}"}), time.monotonic()

    endpoint.reply, endpoint.keeps_bodies, tokens = reply, False, []
    service.add_boxes(count=80)
    for number in range(11):
        service.sign_in(f"account{number}")
        tokens.append(service.http.headers["Authorization"])
    service.serve()
    submit(0)
    service.wait(lambda: asking["m0"] == 80, timeout_s=120)  # The first to come takes all that it may.
    for number in range(1, 10):
        submit(number)
        time.sleep(2)
    time.sleep(4 * REPLY_S)
    _, submitted_at = submit(10)
    first_at = service.wait(lambda: next((at for account, *_, at in asked if account == "m10"), None))
    figures.add("The eleventh's first request, wall time", first_at - submitted_at, "s", limit=10)
    service.wait(lambda: min(asking.values()) >= 9 and max(asking.values()) <= 13, timeout_s=120)
    figures.add("Until each has 9 to 13 requests in flight", time.monotonic() - submitted_at, "s")
    time.sleep(max(0, submitted_at + WATCH_S - time.monotonic()))
    now, last_at, gaps_s = time.monotonic(), {}, []
    for _, episode, turn, at in list(asked):
        gaps_s.append(at - last_at.get(episode, (at,))[0])
        last_at[episode] = at, turn
    gaps_s += [now - at for at, turn in last_at.values() if turn > 1]  # A preflight ends at its second turn.
    figures.add("The longest time between an episode's requests", max(gaps_s), "s", limit=300)
    replies = Counter(account for account, *_, at in list(asked) if at > now - 120)
    figures.add(
        "Most replies to an account beside fewest", max(replies.values()), "", peer=min(replies.values())
    )
    assert set(Counter(request[:3] for request in list(asked)).values()) == {1}


def test_80_histories_of_15_6_mb(service, endpoint, figures):
    """Each waits for the others at its largest, for as long as more keep coming."""
    together, text = threading.Barrier(80), "x" * 3_900_000

    def reply(request):
        if request.seen.turn < 4:
            return Say([LIST], text=text)
        with suppress(threading.BrokenBarrierError):
            together.wait(60)
        return Say([FINISH])

    endpoint.after_preflight(reply)
    endpoint.keeps_bodies = endpoint.streams = False
    service.add_boxes(count=80)
    service.sign_in()
    (worker,) = service.wait(psutil.Process(service.serve().pid).children)
    run, peak_mb, deadline = service.submit(endpoint, concurrency=80), 0, time.monotonic() + 400
    while (state := service.read(run))["status"] in ("queued", "running"):
        assert time.monotonic() < deadline
        for _ in range(20):
            peak_mb = max(peak_mb, worker.memory_info().rss / 1e6)
            time.sleep(0.05)
    figures.add("A worker's peak memory, 80 histories of 15.6 MB", peak_mb, "MB", limit=1_500)
    assert (state["status"], state["usage"]["replies"], len(endpoint.requests)) == ("done", 402, 402)
