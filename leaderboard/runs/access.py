"""Who may see what. Every page and route that shows a submission starts from `visible_to`."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest

from benchmark.dialogue import Ending
from leaderboard.models import Episode, Split, Standing, Submission, User
from leaderboard.models.episodes import State
from leaderboard.models.submissions import OPEN, Moderation, Origin, Status
from leaderboard.runs.left_out import SKIPPED
from scenes.base.errors import InputError

SHARE_TOKENS = "share_tokens"  # the session's list of the private links that it has followed
CUT_SHORT = (Ending.CONTEXT_OVERFLOW, Ending.CONTENT_FILTER, Ending.OVER_LIMIT, Ending.ENDPOINT_FAILED)


@dataclass(frozen=True, slots=True)
class Viewer:
    user: User | AnonymousUser
    share_tokens: Collection[str] = ()


def viewer_of(request: HttpRequest) -> Viewer:
    return Viewer(request.user, request.session.get(SHARE_TOKENS, ()))


def own(user: User) -> Q:
    """An account's submissions, and its team's."""
    return Q(owner=user) | Q(team=user.team_id) if user.team_id else Q(owner=user)


def holding_key_of(user: User) -> Q:
    """The submissions that can spend this account's money."""
    return Q(key_owner=user, status__in=OPEN) & ~Q(sealed_secrets="")


def visible_to(viewer: Viewer) -> QuerySet[Submission]:
    """The runs that `viewer` may see, with `episodes_done`, `episodes_cut_short` and any final `scores`."""
    done = Episode.objects.scored().filter(submission=OuterRef("pk"), state=State.DONE)
    standing = Standing.objects.filter(submission=OuterRef("pk"), scoring=OuterRef("split__current_scoring"))
    submissions = Submission.objects.select_related("owner", "team", "split__current_scoring").annotate(
        episodes_done=_count(done.filter(~Q(ending=Ending.MISSING) | Q(**SKIPPED))),
        episodes_cut_short=_count(done.filter(ending__in=CUT_SHORT)),
        scores=Subquery(standing.values("scores")),
    )
    if viewer.user.is_staff:
        return submissions
    offered = (
        Q(public=True, status=Status.DONE)
        | Q(origin=Origin.BASELINE)
        | Q(share_token__in=viewer.share_tokens)
    )
    shown = offered & Q(withdrawn_at=None) & ~Q(moderation=Moderation.HIDDEN)
    return submissions.filter(shown | own(viewer.user) if isinstance(viewer.user, User) else shown)


def run_with_id(run_id: UUID) -> Submission:
    """For the host's commands, which may see every run."""
    if not (run := Submission.objects.select_related("split").filter(pk=run_id).first()):
        raise InputError(f"There is no submission {run_id}.")
    return run


def _count(episodes: QuerySet[Episode]) -> Coalesce:
    return Coalesce(Subquery(episodes.values("submission").annotate(n=Count("id")).values("n")), 0)


def owns(viewer: Viewer, submission: Submission) -> bool:
    user = viewer.user
    if not isinstance(user, User):
        return False
    return submission.owner_id == user.pk or (user.team_id is not None and submission.team_id == user.team_id)


def sees_details(viewer: Viewer, submission: Submission) -> bool:
    """Details are the endpoint's address and messages, the run's settings, and an anonymous run's owner."""
    return viewer.user.is_staff or owns(viewer, submission)


def sees_tasks(viewer: Viewer, split: Split) -> bool:
    """Whether the viewer may see the split's own tasks: their names, pictures and truth."""
    return viewer.user.is_staff or not split.hidden


def sees_episodes(viewer: Viewer, submission: Submission) -> bool:
    """This covers the names of the run's tasks, and any score or count that belongs to one of them."""
    return sees_tasks(viewer, submission.split) or (submission.split.dealt and submission.is_final)


def sees_transcripts(viewer: Viewer, submission: Submission) -> bool:
    """Whether the viewer may see the turns, pictures and truth of a submission that is visible to them."""
    shared = str(submission.share_token) in viewer.share_tokens
    published = submission.public_transcripts or submission.origin == Origin.BASELINE
    allowed = published or shared or sees_details(viewer, submission)
    return allowed and sees_episodes(viewer, submission)
