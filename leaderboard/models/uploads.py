import msgspec
from django.db import models

from benchmark.uploads.files import RunFiles
from benchmark.uploads.report import UploadReport
from leaderboard.base.storage import split_store
from leaderboard.models.submissions import Submission


class Upload(models.Model):
    """What was sent, without its pictures, and what its replay found."""

    submission = models.OneToOneField(Submission, models.CASCADE, primary_key=True, related_name="upload")
    size_bytes = models.PositiveBigIntegerField()
    file_digests = models.JSONField()  # by path; for staff alone, since a trace may quote a key
    found = models.JSONField()

    def __str__(self) -> str:
        return str(self.submission)

    @property
    def files(self) -> RunFiles:
        return RunFiles.stored(split_store().blobs, self.file_digests)

    @property
    def report(self) -> UploadReport:
        return msgspec.convert(self.found, UploadReport)
