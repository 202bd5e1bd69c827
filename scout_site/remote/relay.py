"""Carries a run's requests from a site to an agent, or an endpoint, that only this machine can reach."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from uuid import UUID, uuid4

import msgspec

from benchmark.agents.model import AgentError
from benchmark.clients.answer import Answer
from benchmark.clients.endpoint import Endpoint
from benchmark.clients.patches import Bases
from benchmark.clients.stopper import Stopper
from benchmark.clients.transport import HttpTransport
from benchmark.dialogue import Json
from scenes.base.errors import InputError
from scout_site.remote.agent_endpoint import AgentEndpoint
from scout_site.remote.site_client import SiteBusyError, SiteClient, SiteDownError

RETRY_S = 1.0
MAX_RETRY_AFTER_S = 1e6
TICK_EVERY_S = 2.0
# Quick answers wait a moment for one another, since a poll costs the site more than an answer does.
QUICK_S, GATHER_S, MAX_GATHERED = 0.5, 0.03, 8
MAX_ANSWER_BYTES_IN_A_POLL = 256 << 10  # A poll is also a sign of life, so it must be quick on a slow line.

logger = logging.getLogger(__name__)


class Relay:
    """The site supplies bodies only. Where they go, and with which key, is decided here.

    One thread polls, and each request has a thread of its own. Answers go to the site with the next poll.
    """

    def __init__(self, site: SiteClient, submission_id: str, endpoint: Endpoint | AgentEndpoint) -> None:
        self._site, self._path, self._endpoint = site, f"submissions/{submission_id}/relay/", endpoint
        self._id, self._bases = str(uuid4()), Bases()
        self._holding: set[str] = set()  # until the site has the answer
        self._refused: set[str] = set()  # never fetched again, or each would be paid for over and over
        self._answers = SimpleQueue[tuple[str, Json] | None]()  # None only calls for a poll.
        self._last_complaint = ""
        self._agent_error: AgentError | None = None

    def serve(self, *, stop: threading.Event, hurry: threading.Event, on_tick: Callable[[], object]) -> None:
        """Until the run ends or `stop` is set. Replies on their way are delivered first, unless `hurry`.

        `on_tick` is called soon after the run's status or progress may have changed.
        """
        try:
            self._fetch(stop, on_tick)
        finally:
            if self._holding:
                logger.warning(
                    "Waiting for %d replies on their way. Ctrl-C twice stops now.", len(self._holding)
                )
            while self._holding and not hurry.is_set():
                self._deliver_apart(self._ready_answers(wait_s=0.1))

    def _fetch(self, stop: threading.Event, on_tick: Callable[[], object]) -> None:
        wait_s, ticked_for, ticked_at = 0.0, None, -TICK_EVERY_S
        while True:
            answers = self._ready_answers(wait_s=wait_s)
            if stop.is_set() or self._agent_error:
                self._deliver_apart(answers)
                break
            try:
                offer = self._poll(answers)
                if offer["status"] in ("done", "failed", "cancelled"):
                    break
                wait_s, state = offer["poll_after_s"], (offer["status"], {*offer["running"]})
                if state != ticked_for and time.monotonic() - ticked_at >= TICK_EVERY_S:
                    on_tick()
                    ticked_for, ticked_at = state, time.monotonic()
            except (SiteDownError, SiteBusyError) as error:
                wait_s = self._complain(error)
            except InputError:
                if not answers:  # Otherwise one of them may be the cause, and the next poll will tell.
                    raise
        if self._agent_error:
            raise self._agent_error

    def _poll(self, answers: dict[str, Json]) -> Json:
        poll = {
            "relay": self._id,
            "holding": [*self._holding | self._refused],
            "bases": self._bases.digests,
            "answers": [{"to": request_id, **fields} for request_id, fields in answers.items()],
        }
        try:
            offer: Json = self._site.call("POST", self._path, json=poll)
        except BaseException:
            self._deliver_apart(answers)
            raise
        self._holding.difference_update(answers)
        for request in filter(None, [offer["request"], *offer["more_requests"]]):
            if body := self._bases.whole(request["episode"], request.pop("body"), base=request["base"]):
                self._holding.add(request["id"])
                threading.Thread(target=self._carry, args=[request, body], daemon=True).start()
        self._bases.keep_only(offer["running"])
        return offer

    def _carry(self, request: Json, body: bytes) -> None:
        try:
            answer = self._answer(request, body)
        except AgentError as error:
            self._refused.add(request["id"])
            self._agent_error = error
            self._let_go(request["id"])
        except InputError as error:
            self._refuse(request["id"], f"A request could not be passed on. {error}")
        except BaseException:
            self._holding.discard(request["id"])
            raise
        else:
            fields = {key: value for key, value in msgspec.structs.asdict(answer).items() if key != "id"}
            fields["retry_after_s"] = answer.retry_after_s and min(answer.retry_after_s, MAX_RETRY_AFTER_S)
            self._answers.put((request["id"], fields))

    def _answer(self, request: Json, body: bytes) -> Answer:
        episode_id, turn = request["episode"], request["turn"]
        if isinstance(self._endpoint, AgentEndpoint):
            return self._endpoint.answer(
                body, episode_id=UUID(episode_id), turn=turn, is_preflight=request["preflight"]
            )
        transport = HttpTransport(
            self._endpoint,
            episode_id=episode_id,
            stopper=Stopper(),
            guard=None,
            deadline_s=request["deadline_s"],
        )
        with closing(transport):
            return transport.send([body], turn=turn, stream=request["stream"])

    def _ready_answers(self, *, wait_s: float) -> dict[str, Json]:
        """By request. Waits for the first. Those that would make a poll too large are delivered apart."""
        answers, size_bytes = {}, 0
        with suppress(Empty):
            while True:
                if ready := self._answers.get(timeout=wait_s):
                    request_id, fields = ready
                    if (size_bytes := size_bytes + len(fields["body"])) > MAX_ANSWER_BYTES_IN_A_POLL:
                        self._deliver_apart({request_id: fields})
                    else:
                        answers[request_id] = fields
                all_quick = all(fields["seconds"] < QUICK_S for fields in answers.values())
                may_gather = ready and answers and all_quick and len(answers) < len(self._holding)
                wait_s = GATHER_S if may_gather and len(answers) < MAX_GATHERED else 0
        return answers

    def _deliver_apart(self, answers: dict[str, Json]) -> None:
        for each in answers.items():
            threading.Thread(target=self._deliver, args=each, daemon=True).start()

    def _deliver(self, request_id: str, fields: Json) -> None:
        """Sends an answer again and again until the site has it, since it is paid for."""
        while True:
            try:
                self._site.call("POST", f"{self._path}{request_id}/", json=fields)
            except SiteDownError as error:
                time.sleep(self._complain(error))
            except InputError as error:
                return self._refuse(request_id, f"The site would not take a reply. {error}")
            else:
                return self._let_go(request_id)

    def _refuse(self, request_id: str, why: str) -> None:
        logger.error("%s", why)
        self._refused.add(request_id)
        self._let_go(request_id)

    def _let_go(self, request_id: str) -> None:
        self._holding.discard(request_id)
        self._answers.put(None)

    def _complain(self, error: InputError) -> float:
        """Returns how long to wait."""
        if str(error) != self._last_complaint:
            logger.warning("%s Trying again.", error)
        self._last_complaint = str(error)
        return max(RETRY_S, error.wait_s) if isinstance(error, SiteDownError) else RETRY_S
