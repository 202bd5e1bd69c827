"""Which split a run was made for. Generated splits share their tasks' names, so names alone cannot say."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeAlias, runtime_checkable

from benchmark.track import TaskT, Track
from benchmark.uploads.files import RunFiles
from benchmark.uploads.recorded import RecordedRun
from scenes.base.errors import InputError

Tasks: TypeAlias = Mapping[str, Callable[[], TaskT]]  # by name, loaded on demand


@runtime_checkable
class Unsorted(Protocol):
    """A run whose files do not say which task a reply belongs to. It has no `names` until it is sorted."""

    def sort_into(self, tasks: Tasks[Any]) -> None: ...


def read_run(track: Track[TaskT], files: RunFiles, tasks: Tasks[TaskT]) -> RecordedRun[TaskT]:
    """`tasks` are those of the split that it was sent to."""
    run = track.read_upload(files)
    if isinstance(run, Unsorted):
        run.sort_into(tasks)
    return run


def require_split(run: RecordedRun[TaskT], slug: str, public_splits: Mapping[str, Tasks[TaskT]]) -> None:
    """One episode that fits the split is enough. The replay will report what is wrong with the others."""
    if not run.names:
        raise InputError(
            "This holds no episode. A run has a folder for each scene, with a trace or predictions."
        )
    if any(run.fits(name, load()) for name, load in public_splits[slug].items() if name in run.names):
        return
    fitting = {
        other: sum(run.fits(name, tasks[name]()) for name in run.names if name in tasks)
        for other, tasks in public_splits.items()
    }
    best = max(fitting, key=fitting.__getitem__)
    if fitting[best]:
        raise InputError(
            f"This run was not made for {slug}. It looks like {best}, which has {fitting[best]} of its "
            f"{len(run.names)} scenes. Submit it there."
        )
    if shared := sorted(set(run.names).intersection(public_splits[slug])):
        evidence = f"Its {shared[0]} is another scene than the {shared[0]} here."
    else:
        evidence = f"It has scenes such as {min(run.names)}, and {slug} has {min(public_splits[slug])}."
    raise InputError(f"This run was not made for {slug}, nor for any other public split here. {evidence}")
