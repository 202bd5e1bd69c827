"""Accepting an uploaded run. Whatever can be refused is refused here, before a submission exists."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

import msgspec
from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.utils import timezone

from benchmark.clients.costs.prices import has_price
from benchmark.clients.loose_json import dump
from benchmark.uploads.files import RunFiles, store_archive
from benchmark.uploads.limits import archive_too_large
from benchmark.uploads.matching import read_run, require_split
from benchmark.uploads.recorded import About
from benchmark.uploads.report import UploadReport
from leaderboard.background.jobs import request_job
from leaderboard.base import disk_space
from leaderboard.base.storage import split_store
from leaderboard.models import Episode, Split, Submission, Task, Upload, User
from leaderboard.models.episodes import State
from leaderboard.models.submissions import Origin, PriceSource
from leaderboard.runs.quota import check_admitted, check_open, check_quota, lock_account, next_attempt
from leaderboard.runs.storing import check_storage_to_start
from leaderboard.runs.submitting import repeat_of
from leaderboard.uploads.replaying import REPLAY_UPLOAD, apply_labels, priced_as
from scenes.base.errors import InputError
from scenes.blobs import digest_of

UNNAMED_MODEL = "unknown"


def submit_upload(
    *,
    owner: User,
    split: Split,
    name: str,
    file: File[bytes],
    model: str = "",
    public: bool = False,
    stated: Mapping[str, str] | None = None,
    idempotency_key: str = "",
) -> Submission:
    """`model` is used if the files do not name their model. `stated` is as in a `RunRequest`."""
    now = timezone.now()
    _check_request(split, name, model, file)
    disk_space.require_space()
    with split_store().blobs.staging() as staged:  # so that a refusal leaves no file
        if not (idempotency_key and owner.submissions.filter(idempotency_key=idempotency_key).exists()):
            check_quota(user=owner, split=split, at=now)  # before the work of reading, and again below
            check_storage_to_start(owner.pk)
        digests = store_archive(
            file, file.name or "", split.track.upload_files, staged, mark=b"%d" % owner.pk
        )
        request = [split.slug, name, public, digests] + [model] * bool(model)
        fingerprint = digest_of(json.dumps(request, sort_keys=True).encode())
        if earlier := repeat_of(owner, idempotency_key, fingerprint):
            return earlier
        public_tasks = _public_tasks(split)
        run = read_run(split.track, RunFiles.stored(staged, digests), public_tasks[split.slug])
        require_split(run, split.slug, public_tasks)
        submission = Submission(
            owner=owner, split=split, name=name, public=public, created_at=now, **stated or {}
        )
        submission.stored_bytes = sum(len(staged.get(digest)) for digest in set(digests.values()))
        _describe(submission, run.about, model)
    tasks = list(split.tasks.all())
    report = UploadReport.before_replay(run, [task.name for task in tasks])
    submission.idempotency_key, submission.request_fingerprint = idempotency_key, fingerprint
    apply_labels(submission, report)
    with transaction.atomic():
        lock_account(owner)
        if earlier := repeat_of(owner, idempotency_key, fingerprint):
            return earlier
        check_admitted(user=owner, split=split)
        check_quota(user=owner, split=split, at=now)
        submission.team_id, submission.attempt = owner.team_id, next_attempt(owner, split)
        submission.save(force_insert=True)
        found = msgspec.to_builtins(report)
        Upload.objects.create(submission=submission, size_bytes=file.size, file_digests=digests, found=found)
        Episode.objects.bulk_create(Episode(submission=submission, task=t, state=State.HELD) for t in tasks)
        request_job(REPLAY_UPLOAD, submission.pk)
    return submission


def _check_request(split: Split, name: str, model: str, file: File[bytes]) -> None:
    if split.hidden:
        raise InputError(
            f"The split {split.slug} is hidden: its scenes never leave this site, so no run of it can be "
            "recorded elsewhere. Submit an endpoint, or upload to a public split."
        )
    check_open(split)
    if not name.isprintable():
        raise InputError("The name must be one line of visible text.")
    if not model.isprintable():
        raise InputError("The model must be one line of visible text.")
    if file.size > settings.SCOUT_MAX_UPLOAD_BYTES:
        raise archive_too_large(settings.SCOUT_MAX_UPLOAD_BYTES)


def _public_tasks(like: Split) -> dict[str, dict[str, Any]]:
    splits: dict[str, dict[str, Any]] = {}
    for task in Task.objects.filter(split__hidden=False, split__track_name=like.track_name).select_related(
        "split"
    ):
        splits.setdefault(str(task.split), {})[task.name] = partial(task.load, like.track)
    return splits


def _describe(submission: Submission, about: About, model: str) -> None:
    if model and about.model not in ("", UNNAMED_MODEL, model):
        raise InputError(f"Its files say that this run is of the model {about.model}. Leave the model out.")
    standard = submission.split.track.budgets
    submission.origin, submission.api = Origin.UPLOADED, about.api
    submission.model = model or about.model or UNNAMED_MODEL
    submission.reasoning_effort, submission.extra_body = about.reasoning_effort, about.extra_body
    if about.budgets != standard:
        submission.own_budgets = dump(msgspec.to_builtins(about.budgets))
    if about.budgets.max_pictures < standard.max_pictures:
        submission.max_pictures = about.budgets.max_pictures
    submission.keep_pictures = about.budgets.keep_pictures
    submission.price_source = PriceSource.LIST if has_price(priced_as(submission), None) else ""
