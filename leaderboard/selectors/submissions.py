from django.contrib.auth.models import AnonymousUser
from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from benchmark.dialogue import Ending, Json
from leaderboard.models import Episode, Standing, Submission, Turn, User
from leaderboard.models.episodes import State
from leaderboard.models.submissions import Origin, Status

Viewer = User | AnonymousUser
# Nothing can be cached for an episode's first request, and some providers need a moment after it.
TURNS_BEFORE_CACHE_WARNING = 4
CUT_SHORT = (Ending.CONTEXT_OVERFLOW, Ending.CONTENT_FILTER, Ending.OVER_LIMIT, Ending.ENDPOINT_FAILED)


def visible_to(viewer: Viewer) -> QuerySet[Submission]:
    """Each with `episodes_done` and `episodes_cut_short`, and with `scores` once the run has ended."""
    done = Episode.objects.filter(submission=OuterRef("pk"), task__isnull=False, state=State.DONE)
    standing = Standing.objects.filter(submission=OuterRef("pk"), scoring=OuterRef("split__current_scoring"))
    submissions = Submission.objects.select_related("owner", "split__current_scoring").annotate(
        episodes_done=_count(done),
        episodes_cut_short=_count(done.filter(ending__in=CUT_SHORT)),
        scores=Subquery(standing.values("scores")),
    )
    if viewer.is_staff:
        return submissions
    published = Q(public=True, status=Status.DONE) | Q(origin=Origin.BASELINE)
    return submissions.filter(published | Q(owner=viewer) if viewer.is_authenticated else published)


def _count(episodes: QuerySet[Episode]) -> Coalesce:
    return Coalesce(Subquery(episodes.values("submission").annotate(n=Count("id")).values("n")), 0)


def owns(viewer: Viewer, submission: Submission) -> bool:
    return viewer.is_authenticated and submission.owner_id == viewer.pk


def sees_details(viewer: Viewer, submission: Submission) -> bool:
    """The endpoint's address and words, and the run's settings."""
    return viewer.is_staff or owns(viewer, submission)


def sees_episodes(viewer: Viewer, submission: Submission) -> bool:
    return viewer.is_staff or not submission.split.hidden


def episodes_of(submission: Submission) -> list[Json]:
    episodes = submission.episodes.filter(task__isnull=False).order_by("task_id")
    named = episodes.values("state", "ending", "reason", name=F("task__name"))
    return [dict(row) for row in named.annotate(turn_count=Count("turns", filter=Q(turns__played=True)))]


def bill_of(submission: Submission) -> QuerySet[Turn]:
    """Every paid reply. Nothing in it says which task an episode was."""
    return Turn.objects.filter(episode__submission=submission).defer("body", "results").order_by("id")


def warnings_of(submission: Submission) -> list[str]:
    """For a submission from `visible_to`."""
    cut_short = vars(submission)["episodes_cut_short"]
    endings = f"Episodes cut short by a full context, a content filter, a limit or a refusal: {cut_short}."
    return list(
        filter(None, [submission.preflight_warning, cache_warning(submission), cut_short and endings])
    )


def cache_warning(submission: Submission) -> str:
    spending = submission.spending
    if spending.known_tokens.get("cached_input_tokens") != 0:  # first, since it runs for every reply
        return ""
    at_once = min(submission.concurrency, submission.split.task_count)
    if spending.replies <= TURNS_BEFORE_CACHE_WARNING * (at_once + 1):
        return ""
    return (
        "The endpoint reports no cache reads, so each request pays in full for its whole history. "
        "If a gateway stands in front of the model, check that it passes prompt caching on."
    )
