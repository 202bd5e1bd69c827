"""Uploads the runs to the viewer's own site, and does the jobs that a worker would."""

from collections.abc import Sequence
from tempfile import TemporaryFile

from django.core.files import File
from django.urls import reverse
from django.utils.http import urlencode

from leaderboard.accounts.tokens import ensure_account
from leaderboard.background import jobs
from leaderboard.boards.comparison import LETTERS
from leaderboard.boards.publishing import publish_run
from leaderboard.models import Split, Submission
from leaderboard.uploads.uploading import submit_upload
from scenes.base.errors import InputError
from scout_site.viewer.gathering import ViewedRun
from workers.job_kinds import JOB_KINDS

OWNER = "local"


def add_run(run: ViewedRun) -> Submission:
    owner, split = ensure_account(name=OWNER, staff=False), Split.objects.get(slug=run.split)
    with TemporaryFile() as packed:
        run.files.pack(packed)
        packed.seek(0)
        try:
            added = submit_upload(owner=owner, split=split, name=run.name, file=File(packed, "run.zip"))
        except InputError as error:
            raise InputError(f"Cannot show {run.name}. {error}") from error
    publish_run(actor=owner, submission_id=added.pk, transcripts=True)
    while job := jobs.claim_job(JOB_KINDS):
        JOB_KINDS[job.kind].do(job.subject)
        jobs.finish_job(job)
    return added


def first_page(runs: Sequence[Submission]) -> str:
    """The run, or the runs side by side, or as many of them as one page can list."""
    if len(runs) == 1:
        return runs[0].get_absolute_url()
    if len({run.split_id for run in runs}) > 1 or len(runs) > len(LETTERS):
        return runs[0].split.get_absolute_url()
    return f"{reverse('compare')}?{urlencode({'run': [str(run.pk) for run in runs]}, doseq=True)}"
