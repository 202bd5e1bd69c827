import threading

import pytest

from tests.support.traffic import add_short_split
from tests.support.wire import Say

pytestmark = pytest.mark.slow


def test_a_killed_drive_asks_again_only_for_the_decision_that_was_in_flight(service, endpoint):
    add_short_split(service.split_store, "roads")
    service.environment["SCOUT_LEASE_S"] = "3"
    killed = threading.Event()

    def reply(request):
        if len(endpoint.played()) == 12:  # half way through the second scenario
            killed.wait(120)
        return Say(text="E")

    endpoint.reply = reply
    process = service.serve()
    service.sign_in()
    run = service.submit(endpoint, split="roads", concurrency=1)
    service.wait(lambda: len(endpoint.played()) == 12, timeout_s=120)
    service.kill(process)
    service.expire_leases()
    killed.set()
    service.serve()
    scores = service.wait_for(run, "done", timeout_s=120)["scores"]["all_episodes"]["macro"]
    assert (scores["safe_arrival"], scores["collision_rate"]) == (0.5, 0.5)
    sent = [request.raw for request in endpoint.played()]
    assert (len(sent), sent[11]) == (2 * 8 + 1, sent[12])
