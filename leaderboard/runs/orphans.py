"""What becomes of each run when its owner's account is deleted."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from leaderboard.models import Reopening, Submission, User
from leaderboard.models.submissions import OPEN, Status
from leaderboard.runs.access import holding_key_of

# A run that staff have reopened gets its score back if the retry goes no further.
_FINISHED = Q(status=Status.DONE) | Q(pk__in=Reopening.objects.values("submission"))
PUBLISHED = Q(_FINISHED, public=True, withdrawn_at=None)  # Papers may cite these.


@dataclass(frozen=True, slots=True)
class OrphanedRuns:
    published: int
    teams: int
    erased: int
    open: int


def orphaned_runs_of(user: User) -> OrphanedRuns:
    runs = user.submissions.all()
    unpublished = runs.exclude(PUBLISHED)
    teams = unpublished.filter(Exists(_members().exclude(pk=user.pk))).count()
    return OrphanedRuns(
        runs.filter(PUBLISHED).count(),
        teams,
        unpublished.count() - teams,
        Submission.objects.filter(
            holding_key_of(user) | Q(owner=user, key_owner=None, status__in=OPEN)
        ).count(),
    )


def team_keeps(submission: Submission) -> bool:
    return bool(submission.team_id) and User.objects.filter(team=submission.team_id).exists()


def abandoned_runs() -> QuerySet[Submission]:
    """Private runs of deleted accounts, which no team can read either."""
    deleted = User.objects.filter(deleted_at__isnull=False)
    return Submission.objects.filter(owner__in=deleted).exclude(PUBLISHED).filter(~Exists(_members()))


def _members() -> QuerySet[User]:
    return User.objects.filter(team=OuterRef("team"))
