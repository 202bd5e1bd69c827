"""Plays an episode through the real loop, client and folder log."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from benchmark.clients.endpoint import Endpoint
from benchmark.clients.model import EndpointModel, RetryPolicy
from benchmark.clients.stopper import Stopper
from benchmark.clients.transport import HttpTransport
from benchmark.episode import play
from benchmark.mapping.environment import MappingEnvironment
from benchmark.runs.folder_log import FolderLog
from benchmark.track import Budgets

HASTY = RetryPolicy(attempts=3, first_wait_s=0.001)


@dataclass
class Table:
    """Playing again resumes from the same folder."""

    room: object
    renderer: object
    url: str
    folder: Path

    @property
    def log(self):
        return FolderLog(self.folder)

    def play(
        self,
        api="chat",
        *,
        max_turns=100,
        max_pictures=100,
        guard=None,
        deadline_s=20,
        stopper=None,
        adjustments=(),
        max_attempts=3,
        **settings,
    ):
        endpoint = Endpoint(**{"api": api, "base_url": self.url, "model": "mock", **settings})
        environment = MappingEnvironment(self.room, self.renderer, Budgets(max_turns, max_pictures))
        stopper = stopper or Stopper()
        transport = HttpTransport(
            endpoint, episode_id="episode-1", stopper=stopper, guard=guard, deadline_s=deadline_s
        )
        with closing(transport):
            model = EndpointModel(
                endpoint,
                environment.briefing,
                transport,
                stopper=stopper,
                set_aside=self.log.save_reply,
                adjustments=adjustments,
                retries=replace(HASTY, attempts=max_attempts),
            )
            return play(environment, model, self.log)
