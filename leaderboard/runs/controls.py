"""Controls: fresh tasks mixed into a hidden run.

Whoever controls an endpoint can keep hidden tasks and solve them offline. Such a run scores worse on
controls.
"""

from collections.abc import Iterator
from statistics import fmean

import msgspec
from django.db.models import QuerySet

from benchmark.clients.providers import SELF_HOSTED
from benchmark.scores.controls import FLAG_ABOVE, excess
from benchmark.splits import secret_task_seeds
from benchmark.track import Recipe
from leaderboard.base.storage import split_store
from leaderboard.models import Episode, Split, Submission
from scenes.blobs import Digest

CHECK_CONTROLS = "check_controls"


def control_count(split: Split, *, provider: str) -> int:
    return split.track.control_count if control_recipe(split, provider=provider) else 0


def control_recipe(split: Split, *, provider: str) -> Recipe | None:
    """The recipe for a run's controls, or None if it gets none, as when its split records no recipe."""
    if split.hidden and provider == SELF_HOSTED:
        return split_store().manifest(split.slug).recipe or None
    return None


def generate_controls(submission: Submission) -> Iterator[Digest]:
    """Stores each control task as it is made, and touches no table. The seed is never kept."""
    split, blobs = submission.split, split_store().blobs
    count = split.track.control_count
    if count and (recipe := control_recipe(split, provider=submission.provider)):
        source = split.track.generate_tasks(secret_task_seeds(count), blobs, recipe.options)
        for name in source.names:
            yield blobs.put(msgspec.json.encode(source.load(name)))


def check_controls(submission_id: str) -> None:
    submission = Submission.objects.select_related("split__current_scoring").get(pk=submission_id)
    track, scoring = submission.split.track, submission.split.current_scoring
    assert scoring
    metric, tally = submission.split.headline, track.scorers[scoring.scorer].tally

    def scores(episodes: QuerySet[Episode]) -> list[float]:
        tallies = (tally(e.task.load(track), e.answer) for e in episodes.select_related("task") if e.task)
        return [metric.pooled([one], "macro") or 0.0 for one in tallies]

    hidden = scores(submission.episodes.filter(task__in=scoring.tasks()))
    control = scores(submission.episodes.filter(control=True))
    errors = excess(hidden, control) * (1 if metric.higher_is_better else -1)
    if errors > FLAG_ABOVE:
        flag = (
            f"{metric.label} is {metric.display(fmean(hidden))} on the split but "
            f"{metric.display(fmean(control))} on {len(control)} control tasks, {errors:.1f} standard errors "
            "apart. The endpoint may have seen the split before."
        )
        Submission.objects.filter(pk=submission_id).update(flag=flag)
