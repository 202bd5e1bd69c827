"""What the proxy's headers and a rate limit add to each request."""

import itertools
import time

import pytest
from django.http import HttpResponse
from django.urls import resolve

from leaderboard.base.rate_counters import counters
from leaderboard.web.throttling.middleware import Throttle
from scout_site.server.proxy import behind_proxy
from tests.speed.measuring import in_turns
from tests.support.servers import Redis

pytestmark = pytest.mark.speed
REQUESTS, PATH = 500, "/api/v1/splits/boxes/leaderboard/"


@pytest.mark.parametrize("store", ["the process", "Redis"])
def test_a_limit_costs_little(figures, settings, rf, store):
    (redis := Redis()).start()
    settings.SCOUT_IS_PUBLIC, settings.SCOUT_REDIS_URL = True, redis.url if store == "Redis" else ""
    numbers, match, answer = itertools.count(time.time_ns() % 2**20), resolve(PATH), HttpResponse()
    throttle = Throttle(lambda request: throttle.process_view(request) or answer)
    guarded = behind_proxy(throttle)

    def ask(view, number):
        address = f"11.{number >> 16}.{number >> 8 & 255}.{number & 255}"
        request = rf.get(PATH, headers={"X-Forwarded-For": address})
        request.resolver_match = match
        return view(request).status_code

    def crowd(view):  # Each visitor asks 20 times, and so is reported to Redis twice.
        return lambda: [ask(view, next(numbers) // 20) for _ in range(REQUESTS)]

    try:
        with_limit, without = in_turns([crowd(guarded), crowd(lambda request: answer)])
        settings.SCOUT_RATE_LIMITS = {"api": "2/hour"}
        assert [ask(guarded, 0) for _ in range(3)] == [200, 200, 429]
        assert (counters()._shared is not None, counters()._retry_at) == (store == "Redis", 0)
    finally:
        redis.stop()
    figures.add(
        f"A request's rate limit, counted in {store}", (with_limit - without) / REQUESTS, "ms", limit=0.5
    )
