"""Turning a run whose episodes have all ended into a standing."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any
from uuid import UUID

from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from benchmark.dialogue import Json
from benchmark.scores.metrics import Tally
from leaderboard.background.jobs import request_job
from leaderboard.base import wakeups
from leaderboard.base.errors import ConflictError
from leaderboard.boards.standings import save_standing
from leaderboard.models import Episode, Job, Scoring, Split, Submission
from leaderboard.models.episodes import State
from leaderboard.models.submissions import OPEN, Status
from leaderboard.runs.left_out import SKIPPED
from leaderboard.runs.status import fail_by_our_fault, lock_split, lock_submission, set_status
from scenes.base.errors import StorageError

SCORE = "score"
MAX_SCORING_FAULTS = 3
UNSCORED = "The run could not be scored."
ANSWERS_AT_ONCE = 4
AWAITS_RESCORING = (
    "Every episode has ended and is kept. The scorer has been updated, so this run gets its score once staff "
    "have re-scored the whole board with it."
)

logger = logging.getLogger(__name__)


@contextmanager
def naming_task(name: str) -> Iterator[None]:
    """Notes on any error which task it came from. Only staff may be shown that."""
    try:
        yield
    except Exception as error:
        error.add_note(f"on the task {name}")
        raise


class Marker:
    """Scores any number of runs under one scoring, and loads each task once."""

    def __init__(self, scoring: Scoring) -> None:
        self.scoring = scoring
        self._deal: object = None  # the split or the run whose tasks are loaded
        self._tasks: dict[int, tuple[str, Any]] = {}

    def tasks_of(self, submission: Submission) -> dict[int, tuple[str, Any]]:
        """The name and content of each task that counts, by id."""
        split = self.scoring.split
        if (deal := (submission.pk, submission.task_count) if split.dealt else split.pk) != self._deal:
            loaded = {}
            for task in self.scoring.tasks_of(submission):
                with naming_task(task.name):
                    loaded[task.pk] = (task.name, task.load(split.track))
            self._tasks, self._deal = loaded, deal
        return self._tasks

    def tallies(self, submission: Submission, rebuilt: Mapping[int | None, Json] = {}) -> dict[str, Tally]:
        """`rebuilt` answers, by their tasks' ids, replace stored ones. A task with neither is missing."""
        if not (scorer := self.scoring.code):
            raise ConflictError(f"This release of Scout does not have the scorer {self.scoring}.")
        tasks = self.tasks_of(submission)  # first, so that no cursor is open while a file is slow

        def tally(task_id: int, answer: Json | None) -> Tally:
            name, task = tasks[task_id]
            with naming_task(name):
                return scorer.tally(task, answer)

        with _answers_of(submission) as answers:
            made = {pk: tally(pk, rebuilt.get(pk, own)) for pk, own in answers if pk in tasks}
        return {name: made.get(pk) or tally(pk, None) for pk, (name, _) in tasks.items()}


@contextmanager
def _answers_of(submission: Submission) -> Iterator[Iterable[tuple[int, Json | None]]]:
    """A run's answers with their tasks' ids, a few at a time, since one may hold all its replies' text."""
    answers = submission.episodes.scored().values_list("task", "answer")
    # If a scorer crashes, the cursor must close here, and not later in whichever thread collects it.
    with closing(answer for answer in answers.iterator(ANSWERS_AT_ONCE)) as rows:
        yield rows


def awaiting_scores() -> QuerySet[Submission]:
    states = [state for state in State if state != State.DONE]  # named, so that the index finds them
    unfinished = Episode.objects.filter(submission=OuterRef("pk"), state__in=states)
    return Submission.objects.filter(~Exists(unfinished), status__in=OPEN)


def request_scoring(*, only: UUID | None = None) -> None:
    """Requests a job for each ended run that has none, unless the run is known to wait for another scorer."""
    ended = awaiting_scores().filter(pk=only) if only else awaiting_scores()
    for submission_id, reason in list(ended.values_list("id", "reason")):
        if reason == AWAITS_RESCORING:
            split = Split.objects.get(submissions=submission_id)
            if not (split.is_installed and split.current_scoring and split.current_scoring.code):
                continue
        if not Job.objects.filter(kind=SCORE, subject=str(submission_id), failed=False).exists():
            request_job(SCORE, submission_id)


def score_run(subject: str) -> None:
    score_if_complete(UUID(subject))


@transaction.atomic
def give_up_scoring(subject: str) -> None:
    if submission := Submission.objects.select_for_update(no_key=True).filter(pk=UUID(subject)).first():
        fail_by_our_fault(submission, UNSCORED)


def score_if_complete(submission_id: UUID) -> None:
    """Scores the run if all its episodes have ended. That reads every task, which may take minutes."""
    waiting = awaiting_scores().filter(pk=submission_id)
    while submission := waiting.select_related("split__current_scoring").first():
        scoring = submission.split.current_scoring
        assert scoring
        scoring.split = submission.split
        if not scoring.code:
            if submission.reason != AWAITS_RESCORING:
                waiting.filter(status__in=OPEN).update(reason=AWAITS_RESCORING, sealed_secrets="")
            return
        try:
            tallies = Marker(scoring).tallies(submission)
        except (DatabaseError, StorageError):
            raise
        except Exception:
            logger.exception("Scoring failed.", extra={"event": "fault", "submission": submission_id})
            tallies = None
        if _settle(submission, scoring, tallies):
            return


@transaction.atomic
def _settle(as_read: Submission, scoring: Scoring, tallies: Mapping[str, Tally] | None) -> bool:
    """Saves the scores, or returns False if the board was switched or the run reopened in the meantime."""
    submission = lock_submission(as_read.pk)
    switched = lock_split(submission.split_id).current_scoring_id != scoring.pk
    steady = awaiting_scores().filter(pk=as_read.pk, status_changed_at=as_read.status_changed_at)
    if switched or not steady.exists():
        return False
    owed = submission.episodes.filter(**SKIPPED).exclude(task__name__in=scoring.excluded)  # They count again.
    if submission.is_upload and owed.exists():
        fail_by_our_fault(submission, UNSCORED)
    elif owed.update(state=State.QUEUED, ending="", reason=""):
        wakeups.wake_on_commit(wakeups.PLAY)
    elif tallies:
        save_standing(scoring, submission, tallies)
        set_status(submission, Status.DONE)
    else:
        submission.scoring_faults += 1
        submission.save(update_fields=["scoring_faults"])
        if submission.scoring_faults >= MAX_SCORING_FAULTS:
            fail_by_our_fault(submission, UNSCORED)
    return True
