"""Which split a run was made for. Generated splits share their tasks' names, so names alone cannot say."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from benchmark.track import TaskT
from benchmark.uploads.recorded import RecordedRun
from scenes.errors import InputError

Tasks: TypeAlias = Mapping[str, Callable[[], TaskT]]  # by name, loaded on demand


def require_split(run: RecordedRun[TaskT], slug: str, public_splits: Mapping[str, Tasks[TaskT]]) -> None:
    """One episode that fits is enough: what is wrong with the others is for the replay to name."""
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
