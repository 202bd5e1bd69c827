"""The job that turns an upload into episodes and turns. Each episode is saved whole, and only once."""

from functools import partial, reduce
from typing import Any
from uuid import UUID

import msgspec
from django.db import transaction
from msgspec.structs import replace

from benchmark.clients.costs.prices import priced_upload
from benchmark.clients.costs.spending import Spending
from benchmark.clients.endpoint import Endpoint
from benchmark.clients.loose_json import dump
from benchmark.dialogue import Ending, Receipt
from benchmark.uploads.matching import read_run
from benchmark.uploads.recorded import RecordedRun, ReplayedEpisode
from benchmark.uploads.report import UploadReport
from leaderboard.boards.scoring import score_if_complete
from leaderboard.models import Episode, Submission, Turn, Upload
from leaderboard.models.episodes import State
from leaderboard.models.submissions import OPEN, Status
from leaderboard.runs.left_out import SKIPPED, left_out_of
from leaderboard.runs.status import fail_by_our_fault, lock_submission, set_status
from leaderboard.runs.storing import count_stored

REPLAY_UPLOAD = "replay_upload"


def replay_upload(subject: str) -> None:
    uploads = Upload.objects.filter(pk=UUID(subject), submission__status__in=OPEN)
    if not (upload := uploads.select_related("submission__split").first()):
        return
    submission = upload.submission
    track, endpoint, run = submission.split.track, priced_as(submission), recorded_run(upload)
    for episode in submission.episodes.filter(state=State.HELD).select_related("task").order_by("task_id"):
        assert episode.task
        name = episode.task.name
        replayed = ReplayedEpisode(Ending.MISSING)
        try:
            if name in run.names:
                replayed = run.replay(name, episode.task.load(track))
        except Exception:
            # A replay is free, so a task that is left out is tried, in case it counts again.
            if name not in left_out_of(submission):
                raise
            Episode.objects.filter(pk=episode.pk, state=State.HELD).update(state=State.DONE, **SKIPPED)
            continue
        receipts = [priced_upload(turn.receipt, endpoint) for turn in replayed.turns]
        if not _save(episode, name, replayed, receipts):
            return
    score_if_complete(submission.pk)


def recorded_run(upload: Upload) -> RecordedRun[Any]:
    split = upload.submission.split
    tasks = {task.name: partial(task.load, split.track) for task in split.tasks.all()}
    return read_run(split.track, upload.files, tasks)


@transaction.atomic
def give_up(subject: str) -> None:
    fail_by_our_fault(lock_submission(UUID(subject)), "The upload could not be replayed.")


def apply_labels(submission: Submission, report: UploadReport) -> None:
    submission.rankable, submission.unranked_reason = not report.unranked, " ".join(report.unranked)


def priced_as(submission: Submission) -> Endpoint:
    """An upload does not say who served its model, so only the maker's list price can apply."""
    model, effort, extra_body = submission.model, submission.reasoning_effort, submission.extra_body
    return Endpoint(submission.api, "http://unknown", model, reasoning_effort=effort, extra_body=extra_body)


@transaction.atomic
def _save(episode: Episode, name: str, replayed: ReplayedEpisode, receipts: list[Receipt]) -> bool:
    """Saves an episode, or returns False if the run has ended.

    The run's labels change in the same transaction, because any worker may then score it.
    """
    submission = lock_submission(episode.submission_id)
    outcome = {"ending": replayed.ending, "reason": replayed.reason, "answer": replayed.answer}
    held = Episode.objects.filter(pk=episode.pk, state=State.HELD)
    if not (submission.is_open and held.update(state=State.DONE, **outcome)):
        return submission.is_open
    turns = [Turn.of(receipt, episode=episode, number=n, played=True) for n, receipt in enumerate(receipts)]
    for turn, recorded in zip(turns, replayed.turns, strict=True):
        turn.results = dump(recorded.results) if recorded.results else ""
    Turn.objects.bulk_create(turns)
    upload = Upload.objects.defer("file_digests").get(pk=submission.pk)
    report = upload.report
    report.add(name, replayed, max_pictures=submission.budgets.max_pictures)
    upload.found = msgspec.to_builtins(report)
    upload.save(update_fields=["found"])
    apply_labels(submission, report)
    spending = reduce(Spending.plus, receipts, submission.spending)
    if replayed.ending is Ending.UNTRACED:  # Its replies are not on record, and they were not free.
        spending = replace(spending, replies_without_cost=spending.replies_without_cost + 1)
    submission.spent = msgspec.to_builtins(spending)
    if any(receipt.cost_reported for receipt in receipts):
        submission.price_source = submission.source_of_reported_prices
    submission.adjustments = sorted({*submission.adjustments}.union(*(r.adjustments for r in receipts)))
    if submission.status == Status.QUEUED:
        set_status(submission, Status.RUNNING)
    submission.save(update_fields=["rankable", "unranked_reason", "spent", "price_source", "adjustments"])
    count_stored(submission, sum(len(turn.body) + len(turn.results) for turn in turns))
    return submission.is_open
