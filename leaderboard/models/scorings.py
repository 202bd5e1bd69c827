from typing import Any

from django.db import models

from benchmark.scores.metrics import Metric, Ranking
from benchmark.track import Scorer
from leaderboard.models.episodes import Episode
from leaderboard.models.splits import Split, Task
from leaderboard.models.submissions import Submission


class ScoringStage(models.TextChoices):
    BUILDING = "building"
    READY = "ready"
    USED = "used"  # It is the board, or once was.


class Scoring(models.Model):
    """One scorer version's results for a split. Until the split points at it, it is a preview."""

    split = models.ForeignKey(Split, models.CASCADE, related_name="scorings")
    scorer = models.CharField(max_length=30)
    version = models.PositiveIntegerField()
    # The two keys of its `Ranking`.
    headline_key = models.CharField(max_length=60, blank=True, default="")
    tie_break_key = models.CharField(max_length=60, blank=True, default="")
    excluded = models.JSONField(default=list)  # names of tasks that count for nobody; as secret as the tasks
    # The runs whose answers are rebuilt from turns.
    replayed = models.ManyToManyField(Submission, related_name="+")
    based_on = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")  # what it replaces
    stage = models.CharField(max_length=10, choices=ScoringStage, default=ScoringStage.USED)
    error = models.TextField(blank=True)  # why work on it stopped; for staff alone
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.scorer} v{self.version}"

    @property
    def citation(self) -> str:
        """Names the scorer and its version, for exports and citations, which lack the board's history."""
        if not self.excluded:
            return str(self)
        return f"{self} with {len(self.excluded)} of {self.split.task_count} tasks left out"

    @property
    def ranking(self) -> Ranking:
        return Ranking(self.headline_key, self.tie_break_key)

    @property
    def headline(self) -> Metric:
        return self.split.track.metric(self.headline_key)

    @property
    def tie_break(self) -> Metric | None:
        return self.split.track.metric(self.tie_break_key) if self.tie_break_key else None

    def tasks_of(self, submission: Submission) -> models.QuerySet[Task]:
        """The run's tasks, less the excluded ones."""
        return submission.tasks().exclude(name__in=self.excluded)

    @property
    def code(self) -> Scorer[Any] | None:
        """The scorer, or None if this release of the site lacks it or has another version of it."""
        scorer = self.split.track.scorers.get(self.scorer)
        return scorer if scorer and scorer.version == self.version else None

    @property
    def is_preview(self) -> bool:
        return self.stage != ScoringStage.USED

    @property
    def is_current(self) -> bool:
        return self.split.current_scoring_id == self.pk


class RebuiltAnswer(models.Model):
    """An answer that replay changed. A switch writes `after` to the episode, and its rollback `before`."""

    scoring = models.ForeignKey(Scoring, models.CASCADE, related_name="rebuilt_answers")
    episode = models.ForeignKey(Episode, models.CASCADE, related_name="+")
    before = models.JSONField(null=True)
    after = models.JSONField()

    def __str__(self) -> str:
        return str(self.episode_id)


class Switch(models.Model):
    """A board's move from one scoring to another. Those that have happened are its public history."""

    split = models.ForeignKey(Split, models.CASCADE, related_name="switches")
    old = models.ForeignKey(Scoring, models.CASCADE, related_name="+")
    new = models.ForeignKey(Scoring, models.CASCADE, related_name="+")
    reason = models.TextField(blank=True)  # public
    actor = models.ForeignKey("User", models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(null=True)  # none while it waits for a worker

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["split"], condition=models.Q(at=None), name="one_waiting_switch"),
        )

    def __str__(self) -> str:
        return f"{self.old} to {self.new}"

    @property
    def is_rollback(self) -> bool:
        return self.old.based_on_id == self.new_id
