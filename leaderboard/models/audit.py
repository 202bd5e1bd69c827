from django.db import models
from django.utils import timezone


class AuditEntry(models.Model):
    """One act of staff. Triggers in the database refuse to change or delete a row."""

    at = models.DateTimeField(default=timezone.now)
    # No foreign keys, and names as they were at the time: an entry outlives whatever it is about.
    actor_id = models.BigIntegerField(null=True)  # none for the command line and the site itself
    actor_name = models.CharField(max_length=150, blank=True)
    act = models.CharField(max_length=40)
    subject_kind = models.CharField(max_length=40)
    subject_id = models.CharField(max_length=64)
    subject_name = models.TextField()
    reason = models.TextField(blank=True)
    details = models.JSONField(default=dict)

    class Meta:
        ordering = ("-id",)
        verbose_name_plural = "audit log"
        indexes = (models.Index(fields=["subject_kind", "subject_id"]),)

    def __str__(self) -> str:
        return f"{self.act} {self.subject_name}"
