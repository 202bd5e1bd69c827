import re
from typing import Any, Self

from django.db import models
from django.urls import reverse

from benchmark.scores.metrics import Metric
from benchmark.splits import load_task
from benchmark.track import Track
from benchmark.tracks import TRACKS, can_play, track_at
from leaderboard.base.storage import split_store
from scenes.render import DEFAULT_LOOK

NUMBERED = re.compile(r"(.+)-([0-9]+)")


def playable(prefix: str = "") -> models.Q:
    """The condition that `can_play` tests, on the split that the prefix leads to."""
    name, version = f"{prefix}track_name", f"{prefix}protocol_version__lte"
    each = (models.Q(**{name: track.name, version: track.protocol_version}) for track in TRACKS.values())
    return models.Q(*each, _connector=models.Q.OR)


class SplitQuerySet(models.QuerySet["Split"]):
    def installed(self) -> Self:
        """A split whose track is missing or too old for it is kept, but neither listed nor played."""
        return self.filter(playable())


class Split(models.Model):
    """A split's row in the database, which indexes its manifest."""

    slug = models.SlugField(unique=True)
    track_name = models.CharField(max_length=30)
    protocol_version = models.PositiveIntegerField()
    manifest_digest = models.CharField(max_length=64)
    look = models.CharField(max_length=20, default=DEFAULT_LOOK)
    hidden = models.BooleanField()  # False once a retired split's tasks are published
    generator_version = models.PositiveIntegerField(null=True)  # only if it is dealt
    retired_at = models.DateTimeField(null=True)  # From then on it takes no submissions.
    task_count = models.PositiveIntegerField()
    # Null only inside the transaction that makes the split.
    current_scoring = models.OneToOneField("Scoring", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = SplitQuerySet.as_manager()

    class Meta:
        ordering = (models.F("retired_at").desc(nulls_first=True), "-hidden", "id")

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("board", args=[self.slug])

    @property
    def dealt(self) -> bool:
        """Whether each run gets tasks of its own. The split's `tasks` are then those of its baselines."""
        return self.generator_version is not None

    @property
    def is_secret(self) -> bool:
        """Whether its tasks stay with staff for good, since every run plays the same ones."""
        return self.hidden and not self.dealt

    @property
    def series(self) -> str:
        """The name that its seasons share: hidden, for hidden and hidden-2."""
        return numbered[1] if (numbered := NUMBERED.fullmatch(self.slug)) else self.slug

    @property
    def season(self) -> int:
        return int(numbered[2]) if (numbered := NUMBERED.fullmatch(self.slug)) else 1

    @property
    def track(self) -> Track[Any]:
        """Raises NotInstalledError, which pages answer with a 404 and jobs by waiting."""
        return track_at(self.track_name, self.protocol_version)

    @property
    def headline(self) -> Metric:
        """What its board ranks by now."""
        assert self.current_scoring
        return self.track.metric(self.current_scoring.headline_key)

    @property
    def is_installed(self) -> bool:
        return can_play(self.track_name, self.protocol_version)


class Task(models.Model):
    split = models.ForeignKey(Split, models.CASCADE, null=True, related_name="tasks")  # none if one run's
    name = models.TextField()
    digest = models.CharField(max_length=64)  # empty until it is dealt

    class Meta:
        ordering = ("id",)
        constraints = (models.UniqueConstraint(fields=["split", "name"], name="task_name_in_split"),)

    def __str__(self) -> str:
        return self.name

    def load(self, track: Track[Any]) -> Any:
        return load_task(track, split_store().blobs, self.digest)


class TaskFile(models.Model):
    """A blob that a dealt task needs. No manifest names it, and other tasks may share it."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="files")
    digest = models.CharField(max_length=64)

    class Meta:
        indexes = (models.Index(fields=["digest"], name="task_files_by_digest"),)

    def __str__(self) -> str:
        return self.digest
