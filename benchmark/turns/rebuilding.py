"""An episode's answer, rebuilt from its recorded replies. Nothing is drawn, and no model is asked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from benchmark.dialogue import Json, Reply
from benchmark.episode import Referee, Stop
from benchmark.track import Budgets, Track
from benchmark.turns.no_renderer import NoRenderer


@dataclass(frozen=True, slots=True)
class Rebuilt:
    answer: Json
    last_results: Sequence[Json]
    stop: Stop | None  # None while the episode could go on


def rebuild(track: Track[Any], task: object, budgets: Budgets, replies: Iterable[Reply]) -> Rebuilt:
    environment = track.environment(task, NoRenderer(), budgets)
    rules, results = Referee(environment), []
    environment.opening()
    for reply in replies:
        played, response = rules.play_turn(reply)
        results = [result.value for result in played]
        if isinstance(response, Stop):
            return Rebuilt(environment.answer(), results, response)
    return Rebuilt(environment.answer(), results, None)


def rebuild_answer(track: Track[Any], task: object, budgets: Budgets, replies: Iterable[Reply]) -> Json:
    return rebuild(track, task, budgets, replies).answer
