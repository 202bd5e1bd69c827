"""An episode that its player drives, one reply at a time, under the same `Referee` as any other."""

import pickle
from collections.abc import Callable, Iterable
from typing import Any

from benchmark.agents.interface import Observation, Observer
from benchmark.clients.formats.base import CallIds
from benchmark.clients.scripted import reply_in
from benchmark.dialogue import Cue, Json, Prompt, Reply, Result, View
from benchmark.episode import Referee, Stop
from benchmark.scores.metrics import Tally, summarize
from benchmark.track import Budgets, Track
from scoutkit._tasks import OpenTask


class Episode:
    """`replies` are those played so far, as chat completions. Replaying them draws nothing."""

    def __init__(
        self, track: Track[Any], opened: OpenTask, budgets: Budgets, replies: Iterable[str] = ()
    ) -> None:
        self._track, self.opened = track, opened
        budgets = budgets.changed(split_prompts=opened.prompts)
        self._environment = track.environment(opened.task, opened.renderer, budgets)
        self.briefing, self._with_pictures = budgets.told(self._environment.briefing), budgets.with_pictures
        self._rules, self._observer = Referee(self._environment), Observer(self.briefing)
        self._call_ids = CallIds()
        self._results: list[Result] = []
        self._next: Cue | Stop = self._environment.opening()
        self._scored: tuple[bytes, Tally] | None = None
        for completion in replies:
            self.play(completion)

    @property
    def stop(self) -> Stop | None:
        return self._next if isinstance(self._next, Stop) else None

    def play(self, completion: str) -> None:
        self.play_reply(reply_in(completion, self._call_ids))

    def play_reply(self, reply: Reply) -> None:
        self._results, self._next = self._rules.play_turn(reply)

    def prompt(self, picture_of: Callable[[View], bytes] = lambda view: view.draw()) -> Prompt:
        cue = self._next if isinstance(self._next, Cue) else Cue()
        pictures = {view.name: picture_of(view) for view in cue.views if self._with_pictures}
        return Prompt(self._results, cue.text, pictures)

    def observation(self) -> Observation:
        return self._observer.observe(self.prompt())

    def score(self) -> float:
        """The headline metric, if the episode ended now."""
        return self._track.metric(self.opened.ranking.headline).pooled([self._tally()], "micro") or 0.0

    def metrics(self) -> Json:
        """Those that apply to this task."""
        values = summarize(self._track.metrics, [self._tally()])["all_episodes"]["micro"]
        return {key: value for key, value in values.items() if value is not None}

    def _tally(self) -> Tally:
        """Most turns leave the answer as it was, and scoring takes longer than playing them."""
        snapshot = pickle.dumps(answer := self._environment.answer())
        if not self._scored or self._scored[0] != snapshot:
            self._scored = snapshot, self._track.scorers[self.opened.scorer].tally(self.opened.task, answer)
        return self._scored[1]
