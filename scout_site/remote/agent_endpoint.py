"""An agent that answers a relay's requests, as an endpoint in the chat format would."""

import logging
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import UUID

from cachetools import LRUCache

from benchmark.agents.chat_requests import Conversation
from benchmark.agents.interface import AgentFactory, action_of, completion_of
from benchmark.agents.model import AgentInPlay
from benchmark.clients.answer import Answer
from benchmark.clients.formats.base import CallIds
from benchmark.clients.scripted import reply_in
from scenes.base.files import write_atomically

logger = logging.getLogger(__name__)


class AgentEndpoint:
    """`notes` is a folder for the turns that a later request will not repeat, in case of a restart."""

    def __init__(self, make: AgentFactory, *, concurrency: int, notes: Path) -> None:
        self._make, self._notes = make, notes
        # The site does not say when an episode ends. An agent that is dropped too soon is rebuilt.
        self._episodes: LRUCache[UUID, _Episode] = LRUCache(2 * concurrency)
        self._lock = threading.Lock()

    def answer(self, body: bytes, *, episode_id: UUID, turn: int, is_preflight: bool) -> Answer:
        """Raises AgentError if the agent does."""
        started = time.monotonic()
        if is_preflight:
            reply = _pass_preflight(Conversation(body))
        else:
            with self._lock:
                if (episode := self._episodes.get(episode_id)) is None:
                    episode = self._episodes[episode_id] = _Episode(self._make, self._notes / str(episode_id))
            reply = episode.thread.submit(episode.reply, body, turn).result()
        return Answer(reply, status=200, seconds=time.monotonic() - started)

    def remove_notes(self) -> None:
        shutil.rmtree(self._notes, ignore_errors=True)


def _pass_preflight(conversation: Conversation) -> str:
    """It tests a server's limits with pictures that nobody asked for, which an agent need not expect."""
    return completion_of([{"name": tool.name} for tool in conversation.tools[:1]] or "A")


class _Episode:
    def __init__(self, make: AgentFactory, notes: Path) -> None:
        self._agent, self._notes = AgentInPlay(make), notes
        self._turns_seen, self._last_reply = 0, ""
        self.thread = ThreadPoolExecutor(1)  # An agent lives in one thread, as it does in a local run.

    def reply(self, body: bytes, turn: int) -> str:
        if turn >= self._turns_seen:  # If not, the site is repeating its last request.
            conversation = Conversation(body)
            for missed in range(self._turns_seen, turn):
                self._replay(missed, conversation)
            self._last_reply, self._turns_seen = self._agent.act(conversation.observation()), turn + 1
            if not conversation.earlier_turns:
                write_atomically(self._notes / str(turn), self._last_reply.encode() + b"\n" + body)
        return self._last_reply

    def _replay(self, turn: int, conversation: Conversation) -> None:
        if conversation.earlier_turns:
            self._agent.replay(conversation.observation(turn), conversation.action(turn))
        elif (note := self._notes / str(turn)).exists():
            reply, _, body = note.read_bytes().partition(b"\n")
            self._agent.replay(
                Conversation(body).observation(), action_of(reply_in(reply.decode(), CallIds()))
            )
        else:
            logger.warning("The agent is not shown turn %d again, since %s is missing.", turn, note)
