"""A real worker meets a step of the clock, a file that hangs, and a run that kills it."""

import threading
import time
from contextlib import suppress

import psutil
import pytest

from tests.support.endpoint import PLAN, PLAN_SCORES, follow
from tests.support.hanging import hanging
from tests.support.site import Gate

pytestmark = pytest.mark.slow


def test_steps_of_the_clock_make_nobody_pay_twice(service, endpoint):
    service.add_boxes()
    endpoint.reply = gate = Gate(follow(PLAN), turn=2)
    service.serve()
    service.sign_in()
    run = service.submit(endpoint)
    service.wait(lambda: len(gate.waiting) == 3)
    for _ in range(100):  # so often that a sweep must come between a step and a renewal
        service.expire_leases()
        time.sleep(0.1)
    gate.open()
    service.wait_for(run, "done")
    assert len(endpoint.requests) == 2 + 3 * 4


def test_a_file_that_hangs_in_scoring_loses_no_reply_and_is_not_ready(service, endpoint):
    service.add_boxes(count=1)
    gates = {model: Gate(follow(PLAN), turn=2) for model in ("first", "second")}
    endpoint.reply = lambda request: gates[request.body["model"]](request)
    service.serve()
    service.sign_in()
    first, second = (service.submit(endpoint, endpoint={"model": model}) for model in gates)
    service.wait(lambda: all(gate.waiting for gate in gates.values()))
    service.wait(lambda: service.http.get("/readyz").is_success)
    (digest,) = service.split_store.manifest("boxes").tasks.values()
    with hanging(service.split_store.blobs, digest):
        gates["first"].open()
        service.wait(lambda: service.read(first)["progress"]["done"])
        service.wait(lambda: service.http.get("/readyz").status_code == 503, timeout_s=30)
        gates["second"].open()
        service.wait(lambda: service.read(second)["usage"]["replies"] == 2 + 4, timeout_s=20)
    for run in (first, second):
        service.wait_for(run, "done")
    service.wait(lambda: service.http.get("/readyz").is_success)


def test_a_real_worker_is_killed_by_one_run_until_that_is_set_aside(service, endpoint):
    service.add_boxes()
    service.environment["SCOUT_LEASE_S"] = "3"
    over, site = threading.Event(), psutil.Process(service.serve().pid)

    def reply(request):
        if request.seen.turn == 2 and request.body["model"] == "deadly":
            for child in site.children():
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            service.expire_leases()
        elif request.seen.turn == 2:
            over.wait(400)
        return follow(PLAN)(request)

    endpoint.reply = reply
    service.sign_in()
    slow = service.submit(endpoint)
    service.wait(lambda: sum(request.seen.turn == 2 for request in endpoint.requests) == 3)
    deadly = service.submit(endpoint, concurrency=1, endpoint={"model": "deadly"})
    assert "set aside" in service.wait_for(deadly, "failed", timeout_s=300)["reason"]
    over.set()
    assert service.wait_for(slow, "done")["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    asked = [r for r in endpoint.requests if r.seen.turn == 2 and r.body["model"] != "deadly"]
    assert len(asked) <= 3 * 4  # They sit out the last crashes.
