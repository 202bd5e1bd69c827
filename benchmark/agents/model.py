"""An agent in a model's place in the episode loop."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from benchmark.agents.interface import (
    Action,
    Agent,
    AgentFactory,
    Observation,
    Observer,
    action_of,
    completion_of,
)
from benchmark.clients.formats.base import CallIds
from benchmark.clients.scripted import reply_in
from benchmark.dialogue import Briefing, Prompt, Receipt, Reply, Usage


class AgentError(Exception):
    """Carries an agent's exception, so that no handler mistakes it for one of Scout's."""

    def __init__(self, raised: BaseException) -> None:
        # Only the type: these words go into files that are uploaded, and the message could hold a key.
        super().__init__(f"The agent stopped with {type(raised).__name__}.")
        self.raised = raised


@contextmanager
def as_the_agents_fault() -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise AgentError(error) from error


class AgentInPlay:
    """One episode's agent, which is made when it is first needed."""

    def __init__(self, make: AgentFactory) -> None:
        self._make = make
        self._made: Agent | None = None

    @property
    def _agent(self) -> Agent:
        if self._made is None:
            self._made = self._make()
        return self._made

    def act(self, observation: Observation) -> str:
        """Its action, as a chat completion."""
        with as_the_agents_fault():
            return completion_of(self._agent(observation))

    def replay(self, observation: Observation, action: Action) -> None:
        """Shows it a turn that is recorded already. The recorded action stands, whatever it returns now."""
        with as_the_agents_fault():
            if on_replay := getattr(self._agent, "on_replay", None):
                on_replay(observation, action)
            else:
                self._agent(observation)


class AgentModel:
    """Unless the agent is known to be `free`, its cost is recorded as unknown: it may call a paid model."""

    def __init__(self, make: AgentFactory, briefing: Briefing, *, free: bool = False) -> None:
        self._agent, self._observer, self._free = AgentInPlay(make), Observer(briefing), free
        self._call_ids = CallIds()
        self._unseen: list[Observation] = []  # the last prompt, until the agent has had it

    def show(self, prompt: Prompt) -> None:
        self._unseen = [self._observer.observe(prompt)]

    def ask(self, turn: int) -> Receipt:
        started = time.monotonic()
        body = self._agent.act(self._unseen.pop())
        usage, cost_usd = (Usage(0, 0), 0.0) if self._free else (None, None)
        return Receipt(uuid4().hex, body, time.monotonic() - started, usage=usage, cost_usd=cost_usd)

    def accept(self, receipt: Receipt) -> Reply:
        if self._unseen:  # Its own copy of the reply, since it may change the arguments.
            self._agent.replay(self._unseen.pop(), action_of(reply_in(receipt.body, CallIds())))
        return reply_in(receipt.body, self._call_ids)
