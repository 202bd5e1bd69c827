"""What a track makes of an upload. Only the track knows what the upload's files look like."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self, TypeVar

import msgspec

from benchmark.budgets import Budgets
from benchmark.dialogue import Ending, Json, Receipt

TaskT_contra = TypeVar("TaskT_contra", contravariant=True)


class Discrepancy(msgspec.Struct, frozen=True):
    """Something in an upload that its replay does not bear out."""

    scene: str
    file: str
    line: int | None
    reason: str

    def __str__(self) -> str:
        return f"{self.scene}/{self.file}{f', line {self.line}' if self.line else ''}: {self.reason}"


@dataclass(frozen=True)
class About:
    """What a run says of itself. None of it can be checked."""

    api: str  # the shape of every reply that `replay` gives
    budgets: Budgets
    model: str = ""
    reasoning_effort: str = ""
    extra_body: Json = field(default_factory=dict)
    unranked: Sequence[str] = ()  # sentences, each a reason


@dataclass(frozen=True, slots=True)
class ReplayedTurn:
    receipt: Receipt  # with a cost only if the run recorded one
    results: Sequence[Json]  # as `Result.record` writes them


@dataclass(frozen=True)
class ReplayedEpisode:
    ending: Ending
    answer: Json | None = None
    reason: str = ""
    turns: Sequence[ReplayedTurn] = ()
    discrepancies: Sequence[Discrepancy] = ()
    pictures: int = 0

    def with_discrepancies(self, *more: Discrepancy) -> Self:
        return replace(self, discrepancies=[*self.discrepancies, *more])


class RecordedRun(Protocol[TaskT_contra]):
    """An uploaded run.

    The constructor reads every file, so that only a run that can be replayed is accepted.
    """

    @property
    def about(self) -> About: ...

    @property
    def names(self) -> Collection[str]:
        """The tasks for which it has anything to score."""

    def fits(self, name: str, task: TaskT_contra) -> bool:
        """Whether the episode was played on this task, and not on another split's of the same name."""

    def replay(self, name: str, task: TaskT_contra) -> ReplayedEpisode: ...
