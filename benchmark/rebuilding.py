"""An episode's answer, rebuilt from its recorded replies. Nothing is drawn, and no model is asked."""

from collections.abc import Iterable
from typing import Any, NoReturn

from benchmark.dialogue import Json, Reply
from benchmark.episode import Referee, Stop
from benchmark.track import Budgets, Track
from scenes.blobs import Digest
from scenes.camera import Lens, Pose


def rebuild_answer(track: Track[Any], task: object, budgets: Budgets, replies: Iterable[Reply]) -> Json:
    environment = track.environment(task, _NoRenderer(), budgets)
    referee = Referee(environment)
    environment.opening()
    for reply in replies:
        for index, call in enumerate(referee.calls_to_run(reply)):
            referee.execute(call, index)
        if isinstance(referee.close_turn(reply), Stop):
            break
    return environment.answer()


class _NoRenderer:
    name = look = device = "none"

    def draw(self, scene: Digest, pose: Pose, lens: Lens) -> NoReturn:
        raise AssertionError("An environment draws only when a view is asked for.")

    object_ids = draw
