"""Carries a run's requests from a site to an agent, or an endpoint, that only this machine can reach."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing
from uuid import UUID, uuid4

import msgspec

from benchmark.agents.model import AgentError
from benchmark.clients.answer import Answer
from benchmark.clients.endpoint import Endpoint
from benchmark.clients.stopper import Stopper
from benchmark.clients.transport import HttpTransport
from benchmark.dialogue import Json
from scenes.base.errors import InputError
from scout_site.remote.agent_endpoint import AgentEndpoint
from scout_site.remote.site_client import SiteBusyError, SiteClient, SiteDownError

IDLE_POLL_S = 0.2
RETRY_S = 1.0
MAX_RETRY_AFTER_S = 1e6

logger = logging.getLogger(__name__)


class Relay:
    """The site supplies bodies only. Where they go, and with which key, is decided here."""

    def __init__(self, site: SiteClient, submission_id: str, endpoint: Endpoint | AgentEndpoint) -> None:
        self._site, self._path, self._endpoint = site, f"submissions/{submission_id}/relay/", endpoint
        self._id = str(uuid4())
        self._holding: set[str] = set()
        self._refused: set[str] = set()  # never fetched again, or each would be paid for over and over
        self._last_complaint = ""
        self._agent_error: AgentError | None = None

    def serve(self, *, stop: threading.Event, hurry: threading.Event, on_tick: Callable[[], object]) -> None:
        """Until the run ends or `stop` is set. Replies on their way are delivered first, unless `hurry`."""
        try:
            self._fetch(stop, on_tick)
        finally:
            if self._holding:
                logger.warning(
                    "Waiting for %d replies on their way. Ctrl-C twice stops now.", len(self._holding)
                )
            while self._holding and not hurry.is_set():
                time.sleep(0.1)

    def _fetch(self, stop: threading.Event, on_tick: Callable[[], object]) -> None:
        while not stop.is_set():
            if self._agent_error:
                raise self._agent_error
            try:
                offer = self._site.call(
                    "POST", self._path, json={"relay": self._id, "holding": [*self._holding | self._refused]}
                )
                if request := offer["request"]:
                    self._holding.add(request["id"])
                    threading.Thread(target=self._carry, args=[request], daemon=True).start()
                elif offer["status"] in ("done", "failed", "cancelled"):
                    return
                else:
                    on_tick()
                    time.sleep(IDLE_POLL_S)
            except (SiteDownError, SiteBusyError) as error:
                self._wait_after(error)

    def _carry(self, request: Json) -> None:
        try:
            self._deliver(request["id"], self._answer(request, request["body"].encode()))
        except AgentError as error:
            self._refused.add(request["id"])
            self._agent_error = error
        except InputError as error:
            self._refused.add(request["id"])
            logger.error("The site would not take a reply. %s", error)
        finally:
            self._holding.discard(request["id"])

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

    def _deliver(self, request_id: str, answer: Answer) -> None:
        """A paid reply is offered until the site has it."""
        fields = {key: value for key, value in msgspec.structs.asdict(answer).items() if key != "id"}
        fields["retry_after_s"] = answer.retry_after_s and min(answer.retry_after_s, MAX_RETRY_AFTER_S)
        while True:
            try:
                self._site.call("POST", f"{self._path}{request_id}/", json=fields)
            except SiteDownError as error:
                self._wait_after(error)
            else:
                return

    def _wait_after(self, error: InputError) -> None:
        if str(error) != self._last_complaint:
            logger.warning("%s Trying again.", error)
        self._last_complaint = str(error)
        time.sleep(max(RETRY_S, error.wait_s) if isinstance(error, SiteDownError) else RETRY_S)
