from django.db import models

from leaderboard.models.splits import Split, Task


class Scoring(models.Model):
    """One scorer version's results for a split."""

    split = models.ForeignKey(Split, models.CASCADE, related_name="scorings")
    scorer = models.CharField(max_length=30)
    version = models.PositiveIntegerField()
    excluded = models.JSONField(default=list)  # names of tasks that count for nobody; as secret as the tasks
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.scorer} v{self.version}"

    def tasks(self) -> models.QuerySet[Task]:
        """Those that count."""
        return Task.objects.filter(split=self.split_id).exclude(name__in=self.excluded)
