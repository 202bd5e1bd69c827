from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse

from benchmark.analysis import MISSING
from benchmark.clients.caveats import CAVEATS
from benchmark.clients.costs.prices import has_history
from benchmark.dialogue import Json
from benchmark.scores.metrics import Tally
from leaderboard.models import Episode, Standing, Submission, Turn
from leaderboard.models.episodes import SetAside
from leaderboard.models.submissions import Origin
from leaderboard.runs.access import Viewer, sees_transcripts

# Nothing can be cached for an episode's first request, and some providers need a moment after it.
TURNS_BEFORE_CACHE_WARNING = 4


def episodes_of(
    submission: Submission, tallies: Mapping[str, Tally], analysed: Sequence[Json] | None
) -> list[Json]:
    """A row for each of the run's tasks. Check `sees_episodes` first."""
    episodes: QuerySet[Any, Any] = (
        submission.episodes.scored().dealt().values("id", "task", "state", "ending", "reason")
    )
    if analysed is None and submission.origin != Origin.UPLOADED:
        episodes = episodes.annotate(turns_played=Count("turns", filter=Q(turns__played=True)))
    by_task, notes = {row["task"]: row for row in episodes}, {row["task"]: row for row in analysed or ()}
    headline, rows = submission.split.headline, []
    for task in submission.tasks().exclude(digest=""):
        episode: Json = dict(by_task.get(task.pk, {"ending": MISSING}))
        counted = [tallies[task.name]] if task.name in tallies else []
        rows.append({
            **episode,
            "turns": episode.get("turns_played"),
            **notes.get(task.name, {}),
            "name": task.name,
            "score": headline.pooled(counted, "macro"),
            "excluded": bool(tallies) and not counted,
        })  # fmt: skip
    return rows


def faulty_episodes(viewer: Viewer, submission: Submission) -> list[Episode]:
    """Each has its task's faults as its `reason`, which may tell of the truth."""
    if not (submission.tasks_left_out and sees_transcripts(viewer, submission)):
        return []
    return list(submission.episodes.filter(set_aside=SetAside.FAULTY).only("submission", "reason"))


def best_rival(standing: Standing) -> UUID | None:
    """The first ranked run on its board, other than itself."""
    ranked = Standing.objects.filter(scoring=standing.scoring_id, public=True, ranked=True)
    return ranked.exclude(pk=standing.pk).values_list("submission", flat=True).first()


def share_url(request: HttpRequest, submission: Submission) -> str | None:
    token = submission.share_token
    return request.build_absolute_uri(reverse("shared", args=[token])) if token else None


def bill_of(submission: Submission) -> QuerySet[Turn]:
    """Lists every paid reply, without saying which task an episode was on."""
    return Turn.objects.filter(episode__submission=submission).defer("body", "results").order_by("id")


def warnings_of(submission: Submission) -> list[str]:
    """Warnings for the run's page. `submission` must come from `visible_to`."""
    cut_short = vars(submission)["episodes_cut_short"]
    endings = f"Episodes cut short by a full context, a content filter, a limit or a refusal: {cut_short}."
    warnings = [
        submission.preflight_warning,
        *(CAVEATS[name].explanation for name in submission.caveats),
        submission.spending.flaws_warning,
        cache_warning(submission),
        cut_short and endings,
    ]
    return list(filter(None, warnings))


def cache_warning(submission: Submission) -> str:
    spending = submission.spending
    if spending.known_tokens.get("cached_input_tokens") != 0:  # first, since it runs for every reply
        return ""
    split = submission.split
    at_once = min(submission.concurrency, split.task_count)
    if spending.replies <= TURNS_BEFORE_CACHE_WARNING * (at_once + 1):
        return ""
    if not (split.is_installed and has_history(split.track.typical_usage(submission.budgets))):
        return ""
    return (
        "The endpoint reports no cache reads, so each request pays in full for its whole history. "
        "If a gateway stands in front of the model, check that it passes prompt caching on."
    )
