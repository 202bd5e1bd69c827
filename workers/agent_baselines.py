"""Baselines that need an extra and weights. A worker without them leaves their episodes to other workers."""

import logging

from benchmark.dialogue import Briefing, Prompt, Receipt, Reply
from benchmark.episode import Model
from benchmark.faults import StoppedError
from benchmark.track import AgentBaseline
from scenes.base.errors import InputError
from workers.slot import Slot

logger = logging.getLogger(__name__)

_failed_to_load: set[AgentBaseline] = set()


def can_play(baseline: AgentBaseline) -> bool:
    return baseline not in _failed_to_load and baseline.is_installed()


def load(baseline: AgentBaseline, briefing: Briefing, slot: Slot) -> Model:
    """Raises StoppedError if it cannot be loaded, which hands the episode back unharmed."""
    try:
        return _YieldingAgent(baseline.load(briefing), slot)
    except InputError as error:
        _failed_to_load.add(baseline)
        logger.error("Until it restarts, this worker does not play %r. %s", baseline.title, error)
        raise StoppedError from None


class _YieldingAgent:
    """Offers its slot before every turn, even a recorded one, which costs it as much as a new one."""

    def __init__(self, model: Model, slot: Slot) -> None:
        self._model, self._slot = model, slot

    def show(self, prompt: Prompt) -> None:
        self._slot.stopper.check()
        self._slot.offer(self._slot)
        self._model.show(prompt)

    def ask(self, turn: int) -> Receipt:
        return self._model.ask(turn)

    def accept(self, receipt: Receipt) -> Reply:
        return self._model.accept(receipt)
