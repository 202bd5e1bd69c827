"""An episode's answer, rebuilt from its recorded replies. Nothing is drawn, and no model is asked."""

from collections.abc import Sequence
from typing import Any, NoReturn

from benchmark.dialogue import Ending, Json, Prompt, Receipt, Reply
from benchmark.episode import play
from benchmark.faults import EpisodeOverError
from benchmark.track import Budgets, Track
from benchmark.transcript import Exchange
from scenes.blobs import Digest
from scenes.camera import Lens, Pose


def rebuild_answer(track: Track[Any], task: object, budgets: Budgets, exchanges: Sequence[Exchange]) -> Json:
    recording = _Recording(exchanges)
    return play(track.environment(task, _NoRenderer(), budgets), recording, recording).answer


class _Recording:
    """Both the model and the turn log of an episode that ends where its record does."""

    def __init__(self, exchanges: Sequence[Exchange]) -> None:
        self._exchanges, self._replies = exchanges, (exchange.reply for exchange in exchanges)

    def receipts(self) -> Sequence[Receipt]:
        return [exchange.receipt for exchange in self._exchanges]

    def accept(self, receipt: Receipt) -> Reply:
        return next(self._replies)

    def ask(self, turn: int) -> Receipt:
        raise EpisodeOverError(Ending.ENDPOINT_FAILED, "The record ends here.")

    def picture(self, name: str) -> bytes:
        return b"never sent"

    def show(self, prompt: Prompt) -> None:
        pass

    def save_prompt(self, turn: int, prompt: Prompt) -> None:
        pass

    def save_reply(self, turn: int, receipt: Receipt) -> Receipt:
        return receipt


class _NoRenderer:
    name = look = device = "none"

    def draw(self, scene: Digest, pose: Pose, lens: Lens) -> NoReturn:
        raise AssertionError("An environment draws only through its views.")

    object_ids = draw
