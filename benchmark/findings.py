"""What checking a split says, whatever its track."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

import msgspec

from benchmark.dialogue import Json

TaskT_contra = TypeVar("TaskT_contra", contravariant=True)


class Finding(msgspec.Struct, frozen=True):
    name: str
    passed: bool | None  # None where the check cannot fail on this split
    summary: str
    faults: Sequence[str] = ()
    figures: Json = {}
    of_one_task: bool = False  # A task that fails it alone is faulty, and not merely unusual.


class Inspection(Protocol[TaskT_contra]):
    """A track's checks of one split. It is shown each task once, and then asked what it found."""

    def examine(self, task: TaskT_contra) -> None: ...

    def findings(self) -> list[Finding]: ...


class NoInspection:
    def examine(self, task: object) -> None:
        pass

    def findings(self) -> list[Finding]:
        return []
