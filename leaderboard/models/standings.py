from django.db import models

from leaderboard.models.scorings import Scoring
from leaderboard.models.submissions import Submission


class Standing(models.Model):
    """A leaderboard row. Its rank is derived on read, so publishing a run touches no other row."""

    scoring = models.ForeignKey(Scoring, models.CASCADE, related_name="standings", db_index=False)
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="standings")
    # Copied from the submission, so that one index serves the board.
    public = models.BooleanField()
    ranked = models.BooleanField()
    submitted_at = models.DateTimeField()

    sort_key = models.FloatField()  # the unrounded headline, signed so that the best is lowest
    cost_per_task_usd = models.FloatField(null=True)
    scores = models.JSONField()
    tallies = models.JSONField()  # by task name

    class Meta:
        ordering = ("sort_key", "submitted_at", "id")
        constraints = (models.UniqueConstraint(fields=["scoring", "submission"], name="one_standing_each"),)
        indexes = (
            models.Index(
                fields=["scoring", "sort_key", "submitted_at", "id", "ranked", "public"],
                condition=models.Q(public=True),
                name="board_order",
            ),
        )

    def __str__(self) -> str:
        return str(self.submission)
