"""A model behind an endpoint: the conversation so far, and asking until a reply comes."""

import json
import logging
import random
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from benchmark.brake import Brake
from benchmark.clients.diagnosis import Refusal, diagnose
from benchmark.clients.endpoint import Endpoint, without_secrets
from benchmark.clients.formats import FORMATS
from benchmark.clients.formats.base import NO_CACHE_MARKERS, NO_STREAM, CallIds
from benchmark.clients.history import History
from benchmark.clients.loose_json import dump
from benchmark.clients.receipts import receipt_of
from benchmark.clients.transport import Transport
from benchmark.dialogue import Briefing, Ending, Prompt, Receipt, Reply
from benchmark.faults import EpisodeOverError, NeedsOwnerError
from benchmark.prices import Prices

MAX_HISTORY_BYTES = 16 << 20

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Patience:
    """The defaults ride out about four minutes of failures."""

    attempts: int = 10
    first_wait_s: float = 1.0
    longest_wait_s: float = 60.0
    longest_retry_after_s: float = 900.0

    def wait_s(self, failures: int) -> float:
        return min(self.first_wait_s * 2.0 ** (failures - 1), self.longest_wait_s) * random.uniform(0.8, 1.2)


PATIENT = Patience()


class EndpointModel:
    def __init__(
        self,
        endpoint: Endpoint,
        briefing: Briefing,
        transport: Transport,
        *,
        brake: Brake,
        prices: Prices | None = None,
        patience: Patience = PATIENT,
        adjustments: Collection[str] = (),
        before_retry: Callable[[], None] = lambda: None,
        quote_errors: bool = True,
    ) -> None:
        self._quote_errors = quote_errors
        self._endpoint, self._briefing, self._transport = endpoint, briefing, transport
        self._brake, self._prices, self._patience = brake, prices, patience
        self._adjustments, self._before_retry = set(adjustments), before_retry
        self._format = FORMATS[endpoint.api](endpoint)
        self._history, self._call_ids = History(), CallIds()
        self._openings: dict[frozenset[str], bytes] = {}  # a request up to its messages, by adjustments

    def show(self, prompt: Prompt) -> None:
        if not self._briefing.keeps_history:
            self._history = History()
        if not self._history.size_bytes:
            self._history.extend(self._format.preamble(self._briefing))
        messages = self._format.prompt(prompt)
        marked = self._format.marked(messages[-1]) if self._briefing.keeps_history else None
        self._history.extend(messages, last_marked=marked)

    def accept(self, receipt: Receipt) -> Reply:
        reply, echo = self._format.read(json.loads(receipt.body), self._call_ids)
        self._history.extend(echo)
        self._adjustments.update(receipt.adjustments)
        return reply

    def ask(self, turn: int) -> Receipt:
        if self._history.size_bytes > MAX_HISTORY_BYTES:
            raise EpisodeOverError(Ending.OVER_LIMIT, f"The history passed {MAX_HISTORY_BYTES >> 20} MB.")
        failures = 0
        while True:
            self._brake.check()
            stream = NO_STREAM not in self._adjustments
            answer = self._transport.send(self._request(), turn=turn, stream=stream)
            if receipt := receipt_of(answer, self._endpoint, self._prices, self._adjustments):
                return receipt
            refusal, url = diagnose(answer), without_secrets(self._format.url(stream=stream))
            reason = refusal.explain(url, quote=self._quote_errors)
            # Episodes open alike, so the rest would end the same way. But with no history, each opens with a
            # picture of its own, which a filter would refuse again at every resume.
            of_this_task = refusal.ending is Ending.CONTENT_FILTER and not self._briefing.keeps_history
            if refusal.ending and turn == 0 and not of_this_task:
                raise NeedsOwnerError(reason)
            if refusal.ending:
                raise EpisodeOverError(refusal.ending, reason)
            if self._adjust(refusal, url):
                continue
            failures += 1
            wait_s = self._wait_s(refusal, reason, failures)
            fields = {"event": "retry", "turn": turn, "status": refusal.status, "wait_s": round(wait_s, 1)}
            logger.info("The endpoint failed, and will be asked again.", extra=fields)
            self._brake.wait(wait_s)
            self._before_retry()

    def _request(self) -> list[bytes]:
        if (adjustments := frozenset(self._adjustments)) not in self._openings:
            settings = dump(self._format.settings(self._briefing, adjustments))
            self._openings[adjustments] = f'{settings[:-1]},"{self._format.history_key}":['.encode()
        messages = self._history.pieces(markers=NO_CACHE_MARKERS not in adjustments)
        return [self._openings[adjustments], *messages, b"]}"]

    def _adjust(self, refusal: Refusal, url: str) -> bool:
        """Drop or rename one optional part of the request that the endpoint objects to."""
        if refusal.status not in (400, 404, 422, 501):
            return False
        evidence = url.rpartition("/")[2] if refusal.status == 404 else refusal.said
        for adjustment, objection in self._format.adjustments.items():
            if adjustment not in self._adjustments and re.search(objection, evidence, re.IGNORECASE):
                self._adjustments.add(adjustment)
                return True
        return False

    def _wait_s(self, refusal: Refusal, reason: str, failures: int) -> float:
        if not refusal.transient:
            raise NeedsOwnerError(reason)
        if failures >= self._patience.attempts:
            raise NeedsOwnerError(f"Gave up after {failures} tries. {reason}")
        asked_s = refusal.retry_after_s or 0.0
        if asked_s > self._patience.longest_retry_after_s:
            raise NeedsOwnerError(f"The endpoint asks for a wait of {asked_s / 60:,.0f} minutes. {reason}")
        return max(asked_s, self._patience.wait_s(failures))
