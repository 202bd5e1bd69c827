"""What staff watch over: readers' reports, reopened runs and workers."""

from uuid import uuid4

from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models.accounts import User
from leaderboard.models.submissions import Submission

MAX_REPORT_LENGTH = 2_000


class Report(models.Model):
    """A reader's doubt about a run. Its id is the secret part of the link that shows the answer."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="reports")
    reporter = models.ForeignKey(User, models.SET_NULL, null=True, related_name="reports")
    text = models.TextField(max_length=MAX_REPORT_LENGTH)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    answer = models.TextField(blank=True)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ("-created_at",)

    def __str__(self) -> str:
        return f"Report on {self.submission}"

    def get_absolute_url(self) -> str:
        return reverse("report-answer", args=[self.id])


class Reopening(models.Model):
    """Marks a run whose score was removed to retry some episodes.

    If the retry is abandoned, it is scored again.
    """

    submission = models.OneToOneField(Submission, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return str(self.submission)


class Shortage(models.TextChoices):
    """What a run waits for."""

    WORKER = "worker"
    SLOTS = "slots"
    MEMORY = "memory"
    ISOLATION = "isolation"  # its turn, while work is restarted after a crash


class Heartbeat(models.Model):
    """A worker's latest sign of life, shown to staff and owners. Only leases decide who holds work."""

    name = models.CharField(max_length=300, primary_key=True)  # host and process id
    renderer = models.CharField(max_length=20)
    look = models.CharField(max_length=20)
    device = models.TextField()
    slots = models.PositiveIntegerField()
    busy = models.PositiveIntegerField()
    has_room = models.BooleanField(default=True)  # free space on its disk and in the storage
    stalled = models.BooleanField(default=False)  # Its storage hangs or is down.
    held_back = models.JSONField(default=dict)  # a `Shortage` for each waiting run that it cannot start
    seen_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "operations"  # the admin site's page that shows them

    def __str__(self) -> str:
        return self.name
