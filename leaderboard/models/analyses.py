from django.db import models

from leaderboard.models.standings import Standing

ANALYSE = "analyse"  # the kind of job that makes one


class Analysis(models.Model):
    """What a run did, under one scoring, stored so that no page reads turns. See `benchmark.analysis`."""

    standing = models.OneToOneField(Standing, models.CASCADE, primary_key=True, related_name="analysis")
    version = models.PositiveIntegerField()
    # All null where this release cannot reproduce the standing's score.
    summary = models.JSONField(null=True)
    aggregates = models.JSONField(null=True)
    episodes = models.JSONField(null=True)

    class Meta:
        verbose_name_plural = "analyses"
        indexes = (models.Index(fields=["standing", "version"]),)  # Finding gaps reads no JSON.

    def __str__(self) -> str:
        return str(self.standing)
