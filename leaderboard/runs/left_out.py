"""A task that its board leaves out is not played, since it may be broken and would be paid for in vain."""

from collections.abc import Collection

from django.db.models import QuerySet

from benchmark.dialogue import Ending
from leaderboard.base.errors import ConflictError
from leaderboard.models import Episode, Scoring, Submission
from leaderboard.models.submissions import Status

SKIPPED = {"ending": Ending.MISSING, "reason": "Staff had left this task out, so it was not played."}


def left_out_of(submission: Submission) -> list[str]:
    assert submission.split.current_scoring
    return list(submission.split.current_scoring.excluded)


def check_played(current: Scoring, excluded: Collection[str], *, only: Submission | None = None) -> None:
    """A task counts again only if every scored run has played it. The others would get the worst score."""
    if not (returning := set(current.excluded) - set(excluded)):
        return
    episodes: QuerySet[Episode] = only.episodes.all() if only else Episode.objects.all()
    skipped = episodes.filter(
        task__split=current.split_id, task__name__in=returning, submission__status=Status.DONE, **SKIPPED
    )
    if found := skipped.values_list("task__name", "submission").first():
        raise ConflictError(
            f"The task {found[0]} cannot count again: runs have been scored without playing it, such as "
            f"{found[1]}. Preview a re-scoring that still leaves it out."
        )
