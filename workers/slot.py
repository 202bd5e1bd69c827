"""An episode's hold on a worker's slot and memory, which it may give up between turns."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from benchmark.clients.model import EndpointModel
from benchmark.clients.stopper import Stopper
from benchmark.dialogue import Briefing, Prompt, Receipt, Reply
from leaderboard.queue.leases import Lease

# The shortest lifetimes that OpenAI and Anthropic state for a cached prompt: the usual one, and Claude's
# longer option.
CACHE_LIFE_S, LONG_CACHE_LIFE_S = 300.0, 3_600.0
RESUMING_S = 30.0  # allowed for replaying an episode that has yielded
COPIES_OF_A_REPLY = 3  # while it is read and stored


@dataclass
class Slot:
    lease: Lease
    offer: Callable[["Slot"], None]  # Raises StoppedError if the slot is taken.
    stopper: Stopper = field(default_factory=Stopper)
    size_bytes: int = 0
    cache_life_s: float | None = None  # none while there is no cache to lose
    asked_at: float = field(default_factory=time.monotonic)
    last_turn_s: float | None = None  # none until it has had a new reply

    @property
    def owner_id(self) -> int | None:
        return self.lease.submission.owner_id

    @property
    def turn_s(self) -> float:
        return max(self.last_turn_s or 0.0, time.monotonic() - self.asked_at)

    @property
    def cache_left_s(self) -> float | None:
        """Time until the prompt cache may expire, counted from when the last request was sent."""
        if self.cache_life_s is None:
            return None
        return self.cache_life_s - RESUMING_S - (time.monotonic() - self.asked_at)


class YieldingModel:
    """Wraps a model, to update its slot's figures and offer the slot to others before each turn."""

    def __init__(self, model: EndpointModel, briefing: Briefing, slot: Slot) -> None:
        self._model, self._briefing, self._slot = model, briefing, slot
        self._reply_bytes = 0

    def show(self, prompt: Prompt) -> None:
        self._model.show(prompt)
        size_bytes = self._model.history_bytes + COPIES_OF_A_REPLY * self._reply_bytes
        # While an episode replays, its history is still growing back to the size that it had when it yielded.
        replaying = self._slot.last_turn_s is None
        self._slot.size_bytes = max(size_bytes, self._slot.size_bytes if replaying else 0)

    def ask(self, turn: int) -> Receipt:
        self._slot.offer(self._slot)
        self._slot.asked_at = time.monotonic()
        receipt = self._model.ask(turn)
        self._slot.last_turn_s = time.monotonic() - self._slot.asked_at
        return receipt

    def accept(self, receipt: Receipt) -> Reply:
        slot, self._reply_bytes = self._slot, len(receipt.body)
        if self._briefing.keeps_history:
            is_long = receipt.usage and receipt.usage.cache_write_1h_tokens
            slot.cache_life_s = LONG_CACHE_LIFE_S if is_long else CACHE_LIFE_S
        if slot.last_turn_s is None:
            slot.offer(slot)
        return self._model.accept(receipt)
