"""Working out each standing's analysis in the background."""

import logging
import math
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from benchmark.analysis import MISSING, UNKNOWN, VERSION, Played, analyse
from benchmark.scores.metrics import Tally
from leaderboard.background.jobs import LAST, WHEN_IDLE, request_job, request_jobs
from leaderboard.models import Analysis, Split, Standing
from leaderboard.models.analyses import ANALYSE
from leaderboard.models.submissions import Origin
from leaderboard.runs.status import lock_submission
from leaderboard.runs.transcripts import outline_of

logger = logging.getLogger(__name__)


class _OtherScoreError(Exception):
    """The stored score came from a scorer, or an answer, that is no longer here."""


def renew_analysis(standing: Standing) -> None:
    """Call in the transaction that saves the standing.

    A preview's rows are analysed once they are on the board.
    """
    Analysis.objects.filter(standing=standing).delete()
    if _current().filter(pk=standing.pk).exists():
        request_job(ANALYSE, standing.pk, priority=WHEN_IDLE)


def request_missing_analyses() -> None:
    """Needed after an upgrade, a re-scoring or a rollback. The best rows go first, but after any new run."""
    made = Analysis.objects.filter(standing=OuterRef("pk"), version__gte=VERSION)
    request_jobs(ANALYSE, _current().filter(~Exists(made)).values_list("id", flat=True), priority=LAST)


def analyse_standing(standing_id: str) -> None:
    if not (
        standing := _current().select_related("scoring", "submission__split").filter(pk=standing_id).first()
    ):
        return
    submission, fields = standing.submission, dict.fromkeys(["summary", "aggregates", "episodes"])
    try:
        if standing.scoring.scorer not in submission.split.track.scorers:
            raise _OtherScoreError
        analyst = submission.split.track.analyst(standing.scoring.scorer, submission.budgets)
        fields = vars(analyse(analyst, _checked(standing, _episodes(standing))))
    except _OtherScoreError:
        logger.warning("No analysis: the score cannot be reproduced.", extra={"submission": submission.pk})
    with transaction.atomic():
        lock_submission(submission.pk)
        if _current().filter(pk=standing.pk).exists():  # A switch may have changed the answers meanwhile.
            Analysis.objects.update_or_create(standing=standing, defaults={"version": VERSION, **fields})


def _current() -> QuerySet[Standing]:
    return Standing.objects.filter(scoring__in=Split.objects.installed().values("current_scoring"))


def _episodes(standing: Standing) -> Iterator[Played[Any]]:
    submission, track = standing.submission, standing.submission.split.track
    episodes = submission.episodes.scored()
    for task in standing.scoring.tasks_of(submission):
        if episode := episodes.filter(task=task).first():  # one at a time, since an answer may be long
            outline = outline_of(episode)
            known = outline.is_whole and (outline.exchanges or submission.origin != Origin.UPLOADED)
            exchanges, ending = outline.exchanges if known else None, episode.ending or UNKNOWN
            yield Played(task.name, task.load(track), ending, episode.answer, exchanges)
        else:
            yield Played(task.name, task.load(track), MISSING, None, None)


def _checked(standing: Standing, episodes: Iterable[Played[Any]]) -> Iterator[Played[Any]]:
    """Passes the episodes on, checking that they give the stored score, so that no figure contradicts it."""
    track, stored = standing.submission.split.track, msgspec.convert(standing.tallies, dict[str, Tally])
    headline = track.metric(standing.scoring.headline_key)
    for played in episodes:
        sums = track.scorers[standing.scoring.scorer].tally(played.task, played.answer).sums
        before = stored[played.name].sums if played.name in stored else {}
        keys = (headline.numerator, headline.denominator)
        if not all(math.isclose(sums[key], before.get(key, math.nan), abs_tol=1e-9) for key in keys):
            raise _OtherScoreError
        yield played
