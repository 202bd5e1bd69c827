from django.db import models

from leaderboard.models.scorings import Scoring
from leaderboard.models.submissions import Kind, Submission, Training

BEST_FIRST = ("value", "tiebreak", "tie_key", "submitted_at", "standing")
FILTERED_BY = ("origin", "open_weights", "kind", "trained_on_generators")  # of a run, and of its listings
SEARCHED = ("owner_id", "team_id", "words", "labels")


class Standing(models.Model):
    """A leaderboard row. Its rank is derived on read, so publishing a run touches no other row."""

    scoring = models.ForeignKey(Scoring, models.CASCADE, related_name="standings", db_index=False)
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="standings")
    # Copied from the submission, so that one index serves the board.
    public = models.BooleanField()
    ranked = models.BooleanField()
    submitted_at = models.DateTimeField()

    sort_key = models.FloatField()  # the unrounded headline, signed so that the best is lowest
    tie_key = models.FloatField(default=0)  # the same of the scoring's tie-break, if it has one
    cost_per_task_usd = models.FloatField(null=True)
    seconds_per_task = models.FloatField(null=True)  # waiting for the model
    tokens_per_task = models.FloatField(null=True)
    scores = models.JSONField()
    intervals = models.JSONField(default=dict)  # the headline's [low, high] or null, by scope and pooling
    measures = models.JSONField(default=dict)
    tallies = models.JSONField()  # by task name

    class Meta:
        ordering = ("sort_key", "tie_key", "submitted_at", "id")
        constraints = (models.UniqueConstraint(fields=["scoring", "submission"], name="one_standing_each"),)
        indexes = (
            models.Index(
                fields=["scoring", "sort_key", "tie_key", "submitted_at", "id", "ranked", "public"],
                condition=models.Q(public=True),
                name="board_order",
            ),
        )

    def __str__(self) -> str:
        return str(self.submission)


class SortKey(models.Model):
    """A standing's value in one column, so that one index serves every order of every track's board."""

    standing = models.ForeignKey(Standing, models.CASCADE, related_name="sort_keys")
    scoring = models.ForeignKey(Scoring, models.CASCADE, related_name="+", db_index=False)
    column = models.CharField(max_length=80)
    value = models.FloatField()  # signed so that the best is lowest; what is unknown goes last
    # Copied from the standing.
    tiebreak = models.FloatField()  # the standing's `sort_key`
    tie_key = models.FloatField(default=0)
    submitted_at = models.DateTimeField()
    public = models.BooleanField()

    class Meta:
        indexes = (
            models.Index(
                fields=["scoring", "column", *BEST_FIRST, "public"],
                condition=models.Q(public=True),
                name="column_order",
            ),
        )

    def __str__(self) -> str:
        return self.column


class Listing(models.Model):
    """The values by which a published standing is filtered, for one order of the headline.

    None is displayed.
    """

    standing = models.ForeignKey(Standing, models.CASCADE, related_name="listings")
    scoring = models.ForeignKey(Scoring, models.CASCADE, related_name="+", db_index=False)
    # The same as in the standing's `SortKey`.
    column = models.CharField(max_length=80)
    value = models.FloatField()
    tiebreak = models.FloatField()  # the standing's `sort_key`
    tie_key = models.FloatField(default=0)
    submitted_at = models.DateTimeField()
    # Copied from the standing.
    ranked = models.BooleanField()
    cost_per_task_usd = models.FloatField(null=True)
    seconds_per_task = models.FloatField(null=True)
    tokens_per_task = models.FloatField(null=True)
    # From the submission.
    entrant = models.BigIntegerField()  # alike for the runs of one owner or team and one model
    origin = models.CharField(max_length=10)
    open_weights = models.BooleanField()
    kind = models.CharField(max_length=10, default=Kind.NOT_STATED)
    trained_on_generators = models.CharField(max_length=10, default=Training.NOT_STATED)
    owner_id = models.BigIntegerField(null=True)  # Of these two, only one that the byline names is set.
    team_id = models.BigIntegerField(null=True)
    words = models.TextField()  # its name, model and provider, folded for searching
    labels = models.TextField(default="")  # the rest of what its row says, likewise

    class Meta:
        indexes = (
            models.Index(
                fields=[
                    *("scoring", "column", *BEST_FIRST, "ranked"),
                    *("cost_per_task_usd", "seconds_per_task", "tokens_per_task"),
                    *("entrant", *FILTERED_BY, *SEARCHED),
                ],
                name="listing_order",
            ),
            models.Index(
                fields=[
                    *("scoring", "column", "entrant", "-ranked"),
                    *BEST_FIRST,
                    *(*FILTERED_BY, *SEARCHED),
                ],
                name="listing_entrants",
            ),
        )

    def __str__(self) -> str:
        return self.column


class RankRanges(models.Model):
    """Paired comparisons at the top of a board. They hold only while `contenders` still matches that top."""

    scoring = models.OneToOneField(Scoring, models.CASCADE, primary_key=True, related_name="+")
    contenders = models.JSONField()  # [id, sort key] of each standing, best first
    ranges = models.JSONField()  # [best, worst] of each; the worst is null where it may lie past them all
    lead = models.JSONField(null=True)  # [value, low, high] of the first's headline less the second's

    def __str__(self) -> str:
        return str(self.scoring)
