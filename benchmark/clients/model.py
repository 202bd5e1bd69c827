"""A model behind an endpoint: the conversation so far, and asking until a reply comes."""

import json
import logging
import random
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from uuid import uuid4

from msgspec.structs import replace

from benchmark.clients import picture_window
from benchmark.clients.caveats import INPUT_STOPPED_GROWING
from benchmark.clients.costs.prices import Prices
from benchmark.clients.diagnosis import Refusal
from benchmark.clients.endpoint import Endpoint, without_secrets
from benchmark.clients.formats import FORMATS
from benchmark.clients.formats.base import NO_CACHE_MARKERS, NO_STREAM, OF_MESSAGES, CallIds
from benchmark.clients.history import History
from benchmark.clients.input_growth import InputGrowth
from benchmark.clients.loose_json import dump
from benchmark.clients.receipts import judge
from benchmark.clients.stopper import Stopper
from benchmark.clients.transport import Transport
from benchmark.dialogue import Briefing, Ending, Flaw, Json, Prompt, Receipt, Reply, Usage
from benchmark.faults import EpisodeOverError, NeedsOwnerError

MAX_HISTORY_BYTES = 16 << 20

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class RetryPolicy:
    """The defaults ride out about four minutes of failures."""

    attempts: int = 10
    costly_attempts: int = 3  # how many of the attempts may have been billed
    first_wait_s: float = 1.0
    longest_wait_s: float = 60.0
    longest_retry_after_s: float = 900.0

    def wait_s(self, failures: int) -> float:
        return min(self.first_wait_s * 2.0 ** (failures - 1), self.longest_wait_s) * random.uniform(0.8, 1.2)


DEFAULT_RETRIES = RetryPolicy()


class EndpointModel:
    """`set_aside` is given each paid reply that is not played, and `on_retry` a sentence on each new try.

    `on_failure` is given the cause of each failure that will be tried again, which obeys `quote_errors`.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        briefing: Briefing,
        transport: Transport,
        *,
        stopper: Stopper,
        set_aside: Callable[[int, Receipt], object],
        prices: Prices | None = None,
        retries: RetryPolicy = DEFAULT_RETRIES,
        adjustments: Collection[str] = (),
        before_retry: Callable[[], None] = lambda: None,
        on_retry: Callable[[str], None] = lambda why: None,
        on_failure: Callable[[str], None] = lambda why: None,
        quote_errors: bool = True,
    ) -> None:
        self._endpoint, self._briefing, self._transport = endpoint, briefing, transport
        self._stopper, self._prices, self._retries = stopper, prices, retries
        self._set_aside, self._before_retry, self._on_retry = set_aside, before_retry, on_retry
        self._on_failure = on_failure
        self._adjustments, self._quote_errors = frozenset(adjustments), quote_errors
        self._format, self._tools = FORMATS[endpoint.api](endpoint), [tool.name for tool in briefing.tools]
        self._history, self._call_ids, self._growth = History(), CallIds(), InputGrowth()
        self._openings: dict[frozenset[str], bytes] = {}  # a request up to its messages, by adjustments
        self._pictures_shown = 0

    @property
    def history_bytes(self) -> int:
        return self._history.size_bytes

    def show(self, prompt: Prompt) -> None:
        if not self._briefing.keeps_history:
            self._history, self._growth = History(), InputGrowth()
        if not self._history.size_bytes:
            self._history.extend(self._format.preamble(self._briefing))
        self._extend(self._format.adjusted(self._format.prompt(prompt), self._adjustments))
        self._pictures_shown += len(prompt.pictures)
        surplus = max(self._pictures_shown - (self._briefing.keep_pictures or self._pictures_shown), 0)
        self._growth.show(prompt, dropped_pictures=surplus)
        if surplus:
            self._drop_pictures(surplus)

    def accept(self, receipt: Receipt) -> Reply:
        self._adopt(receipt.adjustments)
        reply, echo = self._format.read_receipt(receipt, self._call_ids)
        self._history.extend(self._format.adjusted(echo, self._adjustments))
        if receipt.usage:
            self._growth.count(self._format.request_tokens(receipt))
        return reply

    def ask(self, turn: int) -> Receipt:
        if self._history.size_bytes > MAX_HISTORY_BYTES:
            raise EpisodeOverError(Ending.OVER_LIMIT, f"The history passed {MAX_HISTORY_BYTES >> 20} MB.")
        self._check_growth()
        failures: list[Refusal] = []
        while True:
            self._stopper.check()
            stream = NO_STREAM not in self._adjustments
            answer = self._transport.send(self._request(), turn=turn, stream=stream)
            receipt, refusal = judge(
                answer, self._endpoint, self._prices, tools=self._tools, adjustments=self._adjustments
            )
            if not refusal:
                assert receipt
                return receipt
            url = without_secrets(self._format.url(stream=stream))
            reason = refusal.explain(url, quote=self._quote_errors)
            if adjustment := self._adjustment_for(url.rpartition("/")[2], refusal):
                self._adopt([adjustment])
            # Recorded with the adjustment, which would otherwise be found and paid for again after a pause.
            if receipt:
                self._set_aside(turn, replace(receipt, adjustments=tuple(sorted(self._adjustments))))
            if adjustment:
                self._on_retry(f"{refusal.said.rstrip('.')}. Asking again, with the change {adjustment}.")
                if receipt:  # The unplayed reply may have used up the cost cap.
                    self._before_retry()
            elif refusal.ending:
                return self._in_place_of_a_reply(turn, refusal.ending, reason)
            else:
                failures.append(refusal)
                self._wait(turn, failures, reason)

    def _extend(self, messages: list[Json]) -> None:
        marked = self._format.marked(messages[-1]) if self._briefing.keeps_history else None
        self._history.extend(messages, last_marked=marked)

    def _drop_pictures(self, count: int) -> None:
        """Cache markers go where the history has stopped changing: any later entry would never be read."""
        messages, self._history, done = self._messages(), History(), 0
        before = picture_window.settled(messages)
        picture_window.drop_oldest(messages, count)
        for end in (before, picture_window.settled(messages)):
            if end > done:
                self._extend(messages[done:end])
                done = end
        self._history.extend(messages[done:])
        self._pictures_shown -= count

    def _messages(self) -> list[Json]:
        messages: list[Json] = json.loads(b"".join([b"[", *self._history.pieces(markers=False), b"]"]))
        return messages

    def _request(self) -> list[bytes]:
        if (adjustments := self._adjustments) not in self._openings:
            settings = dump(self._format.settings(self._briefing, adjustments))
            self._openings[adjustments] = f'{settings[:-1]},"{self._format.history_key}":['.encode()
        messages = self._history.pieces(markers=NO_CACHE_MARKERS not in adjustments)
        return [self._openings[adjustments], *messages, b"]}"]

    def _check_growth(self) -> None:
        if not (finding := self._growth.finding) or finding in self._adjustments:
            return
        if finding == INPUT_STOPPED_GROWING:
            raise NeedsOwnerError(
                f"The endpoint's count of input tokens stopped growing at about {self._growth.tokens:,}, "
                f"while {self._growth.pictures} pictures were added. The server probably drops earlier turns "
                "that do not fit its context, so give it a longer one (in Ollama, OLLAMA_CONTEXT_LENGTH). "
                "If you resume this run, it goes on either way and is marked. A new run is not.",
                waiver=finding,
            )
        self._adopt([finding])

    def _adjustment_for(self, route: str, refusal: Refusal) -> str | None:
        """An optional part of the request that the endpoint objects to, and that can still be changed."""
        evidence = route if refusal.status == 404 else refusal.objection
        for adjustment, objection in self._format.adjustments.items():
            is_named = adjustment not in self._adjustments and re.search(objection, evidence, re.IGNORECASE)
            if is_named and self._changes_request(adjustment):
                return adjustment
        return None

    def _changes_request(self, adjustment: str) -> bool:
        if adjustment in OF_MESSAGES:
            messages = self._messages()
            return self._format.adjusted(messages, [adjustment]) != messages
        now, then = (
            self._format.settings(self._briefing, self._adjustments | more) for more in (set(), {adjustment})
        )
        return now != then or adjustment in (NO_STREAM, NO_CACHE_MARKERS)

    def _adopt(self, adjustments: Collection[str]) -> None:
        new, self._adjustments = {*adjustments} - self._adjustments, self._adjustments.union(adjustments)
        if new & OF_MESSAGES:
            messages, self._history = self._messages(), History()
            self._extend(self._format.adjusted(messages, self._adjustments))

    def _in_place_of_a_reply(self, turn: int, ending: Ending, reason: str) -> Receipt:
        """With no history, a filter's refusal costs this one prompt. Anything else stops the episode."""
        has_history = self._briefing.keeps_history
        if ending is Ending.CONTENT_FILTER and not has_history:
            body = dump({"error": reason})
            return Receipt(uuid4().hex, body, 0.0, usage=Usage(0, 0), cost_usd=0.0, flaw=Flaw.FILTERED)
        if turn == 0 or not has_history:  # Such requests are all alike, so every episode would end this way.
            raise NeedsOwnerError(reason)
        raise EpisodeOverError(ending, reason)

    def _wait(self, turn: int, failures: list[Refusal], reason: str) -> None:
        refusal, retries = failures[-1], self._retries
        if not refusal.transient:
            raise NeedsOwnerError(reason, waiver=refusal.waiver)
        if len(failures) >= retries.attempts or sum(f.costly for f in failures) >= retries.costly_attempts:
            raise NeedsOwnerError(f"Gave up after {len(failures)} tries. {reason}", outage=True)
        asked_s = refusal.retry_after_s or 0.0
        if asked_s > retries.longest_retry_after_s:
            raise NeedsOwnerError(
                f"The endpoint asks for a wait of {asked_s / 60:,.0f} minutes. {reason}", outage=True
            )
        wait_s = max(asked_s, retries.wait_s(len(failures)))
        fields = {"event": "retry", "turn": turn, "status": refusal.status, "wait_s": round(wait_s, 1)}
        logger.info("The endpoint failed, and will be asked again.", extra=fields)
        self._on_failure(reason)
        self._on_retry(f"{reason} Trying again in {wait_s:.0f} s (try {len(failures) + 1}).")
        self._stopper.wait(wait_s)
        self._before_retry()
