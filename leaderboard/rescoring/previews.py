"""Building a scoring beside the current one. Readers see none of it, so the work may stop at any point."""

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

import msgspec
from django.db import Error as DatabaseError
from django.db import transaction

from benchmark.clients.loose_json import JsonLimitError
from benchmark.dialogue import Json
from benchmark.scores.metrics import Ranking, Tally
from benchmark.tracks import choose
from benchmark.turns.rebuilding import rebuild_answer
from benchmark.uploads.limits import TooLargeError
from benchmark.uploads.recorded import RecordedRun
from leaderboard.audit import record
from leaderboard.background.jobs import request_job
from leaderboard.base.errors import ConflictError
from leaderboard.boards.columns import spending_of
from leaderboard.boards.scoring import Marker, naming_task
from leaderboard.boards.standings import save_standing
from leaderboard.models import Episode, RebuiltAnswer, Scoring, Split, Submission, Upload, User
from leaderboard.models.scorings import ScoringStage
from leaderboard.rescoring.history import unscored
from leaderboard.runs.left_out import check_played
from leaderboard.runs.status import lock_split, lock_submission
from leaderboard.runs.transcripts import exchanges_of
from leaderboard.uploads.replaying import recorded_run
from scenes.base.errors import InputError, NotInstalledError, StorageError

PREVIEW = "preview"  # a kind of job

Progress = Callable[[Sequence[UUID]], Iterable[UUID]]

logger = logging.getLogger(__name__)


@transaction.atomic
def start_preview(
    *,
    actor: User | None,
    split: Split,
    scorer: str | None = None,
    excluded: Collection[str] | None = None,
    ranking: Ranking | None = None,
    replayed: Collection[UUID] = (),
    in_background: bool = True,
) -> Scoring:
    """Options that are not given stay as on the board.

    Asking for the same again continues the same preview.
    """
    split = lock_split(split.pk)
    current = split.current_scoring
    assert current
    scorer, ranking, chosen = scorer or current.scorer, ranking or current.ranking, set(replayed)
    recipe: Json = {
        "scorer": scorer,
        "version": choose(split.track.scorers, scorer, kind="scorer").version,
        "headline_key": ranking.headline,
        "tie_break_key": ranking.tie_break,
        "excluded": _checked_exclusions(split, current.excluded if excluded is None else excluded),
    }
    _check_scored(current, chosen)
    check_played(current, recipe["excluded"])
    alike = split.scorings.filter(based_on=current, **recipe).exclude(stage=ScoringStage.USED)
    if chosen:  # Environments have no version, so a finished replay may be out of date.
        alike = alike.filter(stage=ScoringStage.BUILDING)
    scoring = next((s for s in alike if set(s.replayed.values_list("id", flat=True)) == chosen), None)
    if scoring:
        scoring.error = ""
        scoring.save(update_fields=["error"])
    else:
        scoring = split.scorings.create(based_on=current, stage=ScoringStage.BUILDING, **recipe)
        scoring.replayed.set(Submission.objects.only("id").in_bulk(chosen).values())
        record(actor=actor, act="preview", subject=split, scoring=scoring.pk, replayed=len(chosen), **recipe)
    if in_background:
        request_job(PREVIEW, scoring.pk)
    return scoring


def _checked_exclusions(split: Split, excluded: Collection[str]) -> list[str]:
    if excluded and split.dealt:
        raise InputError(
            f"No two runs on {split} share a task, so none can be left out for everyone. "
            "`scout leave-out RUN TASK` leaves a faulty one out of its run."
        )
    names = set(split.tasks.values_list("name", flat=True))
    if unknown := sorted(set(excluded) - names):
        raise InputError(f"The split {split} has no task named {unknown[0]!r}.")
    if names <= set(excluded):
        raise InputError("At least one task must still count.")
    return sorted(set(excluded))


def _check_scored(current: Scoring, chosen: set[UUID]) -> None:
    if chosen and (missing := chosen - set(current.standings.values_list("submission", flat=True))):
        raise InputError(
            f"The submission {min(missing)} has no score on {current.split} to be worked out again."
        )


@transaction.atomic
def discard_preview(*, actor: User | None, scoring: Scoring) -> None:
    split = lock_split(scoring.split_id)
    if not split.scorings.filter(pk=scoring.pk).exclude(stage=ScoringStage.USED).delete()[0]:
        raise ConflictError("Only a preview can be discarded. A scoring that has been used is history.")
    record(actor=actor, act="discard preview", subject=split, scoring=scoring.pk)


def complete(scoring: Scoring, *, progress: Progress = iter) -> None:
    """Gives the scoring a standing for each run on the board that it lacks."""
    marker = Marker(scoring)
    replayed = set(scoring.replayed.values_list("id", flat=True)) if scoring.is_preview else set()
    # If only some runs are replayed, all other rows stay as they are, unless the scoring's rules change too.
    carries_over = bool(replayed) and _rules(scoring) == _rules(scoring.based_on)
    while waiting := list(unscored(scoring).values_list("submission", flat=True)):
        for submission_id in progress(waiting):
            try:
                _add_standing(marker, submission_id, replay=submission_id in replayed, copy=carries_over)
            except (DatabaseError, ConflictError, NotInstalledError, StorageError):
                raise
            except Exception as error:
                if not unscored(scoring).filter(submission=submission_id).exists():
                    continue  # It was erased or reopened meanwhile.
                logger.exception("Re-scoring failed.", extra={"event": "fault", "submission": submission_id})
                run, where = Submission.objects.get(pk=submission_id), getattr(error, "__notes__", [])
                what = " ".join([f"The run “{run}” ({run.pk}) could not be scored", *where])
                raise ConflictError(f"{what}: {error!r}") from error
    Scoring.objects.filter(pk=scoring.pk, stage=ScoringStage.BUILDING).update(stage=ScoringStage.READY)
    try:
        scoring.refresh_from_db(fields=["stage"])
    except Scoring.DoesNotExist:
        raise ConflictError("This preview was discarded, or the board was switched to another.") from None


def _rules(scoring: Scoring | None) -> object:
    return scoring and (scoring.scorer, scoring.version, scoring.excluded)


def _add_standing(marker: Marker, submission_id: UUID, *, replay: bool, copy: bool) -> None:
    scoring = marker.scoring
    lacking = unscored(scoring).filter(submission=submission_id)
    if not (row := lacking.select_related("submission", "scoring").defer("tallies").first()):
        return
    submission, changed = row.submission, []
    submission.split = scoring.split
    check_played(row.scoring, scoring.excluded, only=submission)  # It may have ended since the preview began.
    if copy and not replay:
        tallies = msgspec.convert(row.tallies, dict[str, Tally])
    else:
        changed = _replay(marker, submission) if replay else []
        tallies = marker.tallies(submission, {each.episode.task_id: each.after for each in changed})
    spent = spending_of(row) if row.scoring.excluded == scoring.excluded else None
    with transaction.atomic():
        submission = lock_submission(submission_id)
        # The lock keeps the preview from being discarded, or the board switched, under this write.
        lock_split(scoring.split_id)
        # A run that is reopened loses its row, and gets a new one when it ends again.
        if lacking.filter(pk=row.pk).exists():
            save_standing(scoring, submission, tallies, spent=spent)
            RebuiltAnswer.objects.bulk_create(changed)


def _replay(marker: Marker, submission: Submission) -> list[RebuiltAnswer]:
    """The rebuilt answers that differ. Where the record is too large to read, the stored answer stands."""
    upload, changed = Upload.objects.filter(submission=submission).first(), []
    try:
        uploaded = recorded_run(upload) if upload else None
    except TooLargeError:
        return []
    tasks = marker.tasks_of(submission)
    for episode in submission.episodes.scored().filter(task__in=list(tasks)).iterator(1):
        assert episode.task_id
        with suppress(JsonLimitError), naming_task(tasks[episode.task_id][0]):
            after = msgspec.json.decode(msgspec.json.encode(_rebuilt_answer(marker, episode, uploaded)))
            if after not in (episode.answer, None):
                changed.append(
                    RebuiltAnswer(scoring=marker.scoring, episode=episode, before=episode.answer, after=after)
                )
    return changed


def _rebuilt_answer(marker: Marker, episode: Episode, uploaded: RecordedRun[Any] | None) -> Json | None:
    assert episode.task_id
    name, task = marker.tasks_of(submission := episode.submission)[episode.task_id]
    # An upload's replay follows its recorded results wherever an honest run may differ from ours.
    if uploaded and not episode.turns.filter(action__isnull=False).exists():  # Recorded actions stand.
        return uploaded.replay(name, task).answer if name in uploaded.names else None
    if not episode.turns.exists():
        return None
    replies = (exchange.reply for exchange in exchanges_of(episode))
    return rebuild_answer(submission.split.track, task, submission.budgets, replies)


def build_preview(scoring_id: str) -> None:
    if scoring := Scoring.objects.filter(pk=scoring_id).exclude(stage=ScoringStage.USED).first():
        try:
            complete(scoring)
        except InputError as error:
            Scoring.objects.filter(pk=scoring_id).update(error=str(error))


def give_up_preview(scoring_id: str) -> None:
    Scoring.objects.filter(pk=scoring_id).update(error="Workers stopped on it too often. Their logs say why.")
