"""Slow routes wait for each other, and pages wait for none of them."""

import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from queue import SimpleQueue
from urllib.parse import urlsplit

import pytest
from django.urls import get_resolver

from leaderboard.models import Submission
from leaderboard.web.pages import plotly
from scenes.blobs import key_of
from scout_site.server.spooling import RefusedRequestError
from scout_site.server.thread_pools import ACTS, POOL_OF_ROUTE, TRANSFERS, PoolThreads, ThreadPool, pool_of
from tests.support.walking import urls_about, walk


def test_addresses_take_turns_and_none_holds_every_thread():
    pool, started, finish = PoolThreads(ThreadPool("tests", 2, 1)), SimpleQueue(), {}

    def work(name):
        started.put(name)
        finish[name].wait(60)

    for name in ("a1", "a2", "a3", "b1", "b2", "c1"):
        finish[name] = threading.Event()
        pool.add(name[0], partial(work, name))
    assert {started.get(timeout=60), started.get(timeout=60)} == {"a1", "b1"}
    for ended, following in [("a1", "a2"), ("a2", "c1"), ("b1", "b2"), ("c1", "a3")]:
        finish[ended].set()
        assert started.get(timeout=60) == following
    finish["a3"].set(), finish["b2"].set()


def test_only_so_many_wait_and_a_newcomer_always_may():
    pool, finish = PoolThreads(ThreadPool("tests", 1, 1, waiting=3, waiting_per_address=2)), threading.Event()

    def status(address):
        try:
            return pool.add(address, partial(finish.wait, 60))
        except RefusedRequestError as refusal:
            return refusal.status

    assert [status(address) for address in "aaaabbc"] == [None, None, None, 429, None, 503, None]
    finish.set()


def test_whatever_is_streamed_or_drawn_has_a_pool(alice, worker):
    run = alice.submit()
    worker.drain()
    run = Submission.objects.get(pk=run)
    urls = [url for url in urls_about(run.split, [run]) if not url.startswith("/admin/")]
    slow = [
        urlsplit(url).path
        for url, response, _ in walk(alice.pages, urls)
        if response.streaming or response.get("Content-Type") == "image/jpeg"
    ]
    assert len(slow) > 8
    assert [path for path in slow if not pool_of("GET", path)] == []
    assert POOL_OF_ROUTE.keys() <= get_resolver().reverse_dict.keys()
    assert pool_of("GET", f"///submissions/{run.pk}/download/") is TRANSFERS
    assert (pool_of("GET", "/accounts/login/"), pool_of("POST", "/accounts/login/")) == (None, ACTS)


@pytest.mark.slow
def test_pages_are_answered_while_downloads_hang_and_clients_do_not_read(service, endpoint):
    service.add_boxes(count=1)
    service.serve()
    service.sign_in()
    service.wait_for(run := service.submit(endpoint, public=True), "done")
    service.wait(lambda: service.http.get(f"/api/v1/submissions/{run}/analysis/").json()["summary"])
    task = service.home / key_of(service.split_store.manifest("boxes").tasks["box_room_0"])
    kept, pipe = task.rename(service.folder / "task"), service.folder / "pipe"
    os.mkfifo(pipe)
    task.hardlink_to(pipe)  # Whoever reads the task now waits.
    with ThreadPoolExecutor(30) as pool, ExitStack() as stack:
        downloads = [pool.submit(service.http.get, f"/api/v1/submissions/{run}/download/") for _ in range(30)]
        for _ in range(10):
            deaf = stack.enter_context(socket.create_connection(("127.0.0.1", service.port)))
            deaf.sendall(f"GET /{plotly.ROUTE} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode() * 12)
        with pipe.open("wb") as reader_waits:
            for path in ("/splits/boxes/", "/healthz") * 10:
                assert service.http.get(path, timeout=20).is_success
            assert not any(each.done() for each in downloads)
            content = kept.read_bytes()
            kept.replace(task)
            reader_waits.write(content)
    assert [each.result().status_code for each in downloads] == [200] * 30
