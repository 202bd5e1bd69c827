import gzip
import threading
import time
from email.utils import formatdate
from itertools import repeat

import pytest

from benchmark.clients.costs.spending import Spending
from benchmark.clients.stopper import Stopper
from benchmark.dialogue import Ending
from benchmark.faults import NeedsOwnerError, StoppedError
from tests.support.endpoint import FINISH, SUBMIT, MockEndpoint, Raw, failure, stream
from tests.support.wire import Say

SSE = {"Content-Type": "text/event-stream"}


@pytest.mark.parametrize("status", [408, 429, 500, 503, 529])
def test_a_transient_failure_is_retried(table, endpoint, status):
    replies = iter([failure(status, "Later"), Raw(b"<html>Bad gateway</html>", 502), Say([FINISH])])
    endpoint.reply = lambda request: next(replies)
    assert table.play().ending == Ending.FINISHED


@pytest.mark.parametrize(
    "refusal",
    [
        lambda: Raw({}, 429, {"Retry-After": "0.4"}),
        lambda: Raw({}, 429, {"retry-after-ms": "400"}),
        lambda: Raw({}, 503, {"Retry-After": formatdate(time.time() + 1.5, usegmt=True)}),
        lambda: Raw([{"error": {"details": [{"retryDelay": "0.4s"}]}}], 429),
    ],
)
def test_a_requested_wait_is_honoured(table, endpoint, refusal):
    endpoint.reply = lambda request: refusal() if len(endpoint.requests) == 1 else Say([FINISH])
    table.play()
    assert endpoint.requests[1].at - endpoint.requests[0].at >= 0.4


@pytest.mark.parametrize(
    ("reply", "requests", "reason"),
    [
        (failure(401, "Wrong key"), 1, "HTTP 401: Wrong key. Check the API key"),
        (failure(400, "API key not valid."), 1, "Check the API key"),
        (failure(402, "Pay up"), 1, "no credit"),
        (failure(429, "You exceeded your quota", code="insufficient_quota"), 1, "no credit"),
        (failure(400, "Your credit balance is too low"), 1, "no credit"),
        (Raw({"error": {"code": 401, "message": "No auth"}}), 1, "Check the API key"),
        (Raw(b"Not Found", 404), 1, r"/v1/chat/completions answered HTTP 404.*ends in /v1"),
        (failure(400, "At most 1 image(s) may be provided in one request."), 1, "keep_pictures"),
        (failure(400, "Something new"), 1, "Something new"),
        (Raw({}, 429, {"Retry-After": "86400"}), 1, "1,440 minutes"),
        (failure(500, "Down"), 3, "Gave up after 3 tries.*Down"),
        (Raw(b"\xff\xfe junk"), 3, "not a reply in this API format"),
        (Raw({"hello": "world"}), 3, "not a reply in this API format"),
    ],
)
def test_what_only_the_owner_can_mend_stops_with_the_cause(table, endpoint, reply, requests, reason):
    endpoint.reply = lambda request: reply
    with pytest.raises(NeedsOwnerError, match=reason):
        table.play()
    assert (len(endpoint.requests), table.log.receipts()) == (requests, [])


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        (failure(400, "Too long", code="context_length_exceeded"), Ending.CONTEXT_OVERFLOW),
        (failure(400, "prompt is too long: 200001 tokens > 200000 maximum"), Ending.CONTEXT_OVERFLOW),
        (failure(400, "the request exceeds the available context size"), Ending.CONTEXT_OVERFLOW),
        (stream([{"type": "error", "code": "context_length_exceeded"}]), Ending.CONTEXT_OVERFLOW),
        (failure(403, "Your input was flagged", metadata={"flagged_input": "a"}), Ending.CONTENT_FILTER),
        (failure(400, "The prompt triggered a filter", code="content_filter"), Ending.CONTENT_FILTER),
    ],
)
def test_an_episodes_own_trouble_ends_it_and_keeps_its_answer(table, endpoint, reply, ending):
    endpoint.reply = lambda request: reply if request.seen.turn else Say([SUBMIT])
    outcome = table.play()
    assert (outcome.ending, len(outcome.answer["predictions"]), len(endpoint.requests)) == (ending, 2, 2)


@pytest.mark.parametrize(
    ("reply", "tries"),
    [
        (failure(403, "Your resource has been blocked: it may violate our content policy"), 1),
        (failure(400, "Your account has been flagged"), 1),
        (failure(503, "The content filter is down"), 3),
        (failure(500, "Context size has been exceeded."), 3),
        (failure(413, "Request too large on tokens per minute", code="rate_limit_exceeded"), 3),
        (failure(429, "Allocated quota exceeded", code="insufficient_quota"), 3),
    ],
)
def test_trouble_that_only_sounds_like_an_episodes_own_ends_nothing(table, endpoint, reply, tries):
    endpoint.reply = lambda request: reply if request.seen.turn else Say([SUBMIT])
    with pytest.raises(NeedsOwnerError):
        table.play()
    assert len(endpoint.requests) == 1 + tries


def with_more(text):
    return Raw(b'{"choices":[{"message":{"content":"Hi","more":%s}}]}' % text)


@pytest.mark.parametrize(
    "reply",
    [
        lambda: Raw(repeat(b" " * 65_536)),
        lambda: Raw(repeat(b": keep-alive" + b" " * 65_536 + b"\n\n"), headers=SSE),
        lambda: stream(repeat({"choices": [{"delta": {"content": "x" * 10_000}}]})),
        lambda: stream([{"choices": [{"delta": {"content": "x" * 5_000_000}}]}]),
        lambda: stream(repeat({"choices": [{"delta": {"more": [{}] * 1_000}}]})),
        lambda: Raw(gzip.compress(bytes(50_000_000)), headers={"Content-Encoding": "gzip"}),
        lambda: with_more(b"9" * 5_000),
        lambda: with_more(b"[" * 500 + b"]" * 500),
        lambda: with_more(b"[" * 100_000),
        lambda: with_more(b"[%s{}]" % (b"{}," * 1_390_000)),
        lambda: with_more(('"%s"' % ("\u00e9" * 1_000_000)).encode()),  # which grows when it is escaped
    ],
)
def test_a_reply_past_a_limit_is_paid_for_once_at_an_unknown_cost(table, endpoint, reply):
    endpoint.reply = lambda request: reply() if request.seen.turn else Say([SUBMIT])
    outcome = table.play(model="gpt-4o")
    assert (outcome.ending, len(outcome.answer["predictions"])) == (Ending.OVER_LIMIT, 2)
    spending = Spending.of(table.log.paid())
    assert (spending.replies, len(endpoint.requests), spending.flaws) == (2, 2, {"too_large": 1})
    assert (spending.cost_usd, spending.known_cost_usd > 0) == (None, True)


def test_an_overflow_at_the_first_turn_is_the_owners_to_mend(table, endpoint):
    endpoint.reply = lambda request: failure(400, "maximum context length is 2048")
    with pytest.raises(NeedsOwnerError, match=r"context length is 2048\. Give the model a longer"):
        table.play(api_key="text")


def test_a_redirect_is_not_followed(table, endpoint):
    with MockEndpoint() as elsewhere:
        endpoint.reply = lambda request: Raw(b"", 307, {"Location": f"{elsewhere.url}/chat/completions"})
        with pytest.raises(NeedsOwnerError, match="Redirects are not followed"):
            table.play()
        assert elsewhere.requests == []


@pytest.mark.parametrize("drips", [False, True])
def test_the_deadline_covers_the_whole_request(table, endpoint, drips):
    def drip(request):
        return Raw(b" " for _ in iter(lambda: endpoint.closing.wait(0.02), True))

    endpoint.reply = drip if drips else endpoint.hang
    with pytest.raises(NeedsOwnerError, match=r"No whole reply came within 0\.2 s"):
        table.play(deadline_s=0.2)


def test_an_abort_cuts_off_a_request_in_flight(table, endpoint):
    stopper = Stopper()
    endpoint.reply = lambda request: threading.Timer(0.05, stopper.abort).start() or endpoint.hang(request)
    started = time.monotonic()
    with pytest.raises(StoppedError):
        table.play(stopper=stopper, deadline_s=60)
    assert time.monotonic() - started < 30


def test_a_gentle_stop_keeps_the_reply_in_flight(table, endpoint):
    stopper = Stopper()
    endpoint.reply = lambda request: stopper.stop() or Say([SUBMIT])
    with pytest.raises(StoppedError):
        table.play(stopper=stopper)
    assert len(table.log.receipts()) == len(endpoint.requests) == 1
