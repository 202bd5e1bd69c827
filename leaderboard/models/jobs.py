from django.db import models
from django.utils import timezone

from leaderboard.models.crashes import MayCrash


class Job(MayCrash):
    """Background work other than an episode. Its row is deleted when it is done."""

    kind = models.CharField(max_length=30)
    subject = models.CharField(max_length=64)  # the id of what it works on
    priority = models.PositiveSmallIntegerField()  # the lowest goes first
    # A request that comes while the job runs makes it run again.
    requests = models.PositiveIntegerField(default=1)
    due_at = models.DateTimeField(default=timezone.now)  # While it runs, this is the end of its lease.
    lease_token = models.UUIDField(null=True)
    tries = models.PositiveIntegerField(default=0)
    failed = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["kind", "subject"], name="one_job_per_subject"),)

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"
