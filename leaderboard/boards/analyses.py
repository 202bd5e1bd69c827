"""Stored analyses, as much of them as a viewer may see."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from django.db.models import CharField, Exists, OuterRef
from django.db.models.functions import Cast

from benchmark.dialogue import Json
from leaderboard.models import Analysis, Job, Split, Standing, Submission
from leaderboard.models.analyses import ANALYSE
from leaderboard.runs.access import Viewer, sees_episodes, sees_tasks

State: TypeAlias = Literal["unscored", "pending", "ready", "unavailable"]


@dataclass(frozen=True, slots=True)
class Analysed:
    submission: Submission
    state: State
    aggregates_only: bool
    summary: Json | None = None

    @property
    def of_track(self) -> Json:
        """The track's own part of the analysis.

        Empty until it is ready, or if too few hidden tasks are behind it.
        """
        return (self.summary or {}).get("track") or {}


def analyses_of(viewer: Viewer, split: Split, submissions: Sequence[Submission]) -> list[Analysed]:
    """The analyses of submissions to this split. The caller has checked that the viewer may see each."""
    blind = split.is_secret and not sees_tasks(viewer, split)
    failed = Job.objects.filter(kind=ANALYSE, subject=Cast(OuterRef("pk"), CharField()), failed=True)
    standings = Standing.objects.filter(
        scoring=split.current_scoring_id, submission__in=submissions
    ).order_by()
    rows = standings.annotate(failed=Exists(failed)).values_list(
        "submission", "failed", "analysis__version", "analysis__aggregates" if blind else "analysis__summary"
    )
    found: dict[object, tuple[State, Json | None]] = {
        submission_id: ("ready" if summary else "unavailable" if version or gave_up else "pending", summary)
        for submission_id, gave_up, version, summary in rows
    }
    states = [found.get(submission.pk, ("unscored", None)) for submission in submissions]
    return [
        Analysed(run, state, blind, summary)
        for run, (state, summary) in zip(submissions, states, strict=True)
    ]


def analysed_episodes(viewer: Viewer, submission: Submission) -> list[Json] | None:
    if not sees_episodes(viewer, submission):
        return None
    current = Analysis.objects.filter(
        standing__submission=submission, standing__scoring=submission.split.current_scoring_id
    )
    return current.values_list("episodes", flat=True).first()
