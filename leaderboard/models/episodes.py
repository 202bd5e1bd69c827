from typing import Any, Self
from uuid import uuid4

import msgspec
from django.db import models
from django.utils import timezone

from benchmark.dialogue import Flaw, Receipt, Usage
from leaderboard.models.crashes import ISOLATE_AFTER_CRASHES, MayCrash
from leaderboard.models.splits import Task
from leaderboard.models.submissions import Submission

GOES_FIRST = models.Q(return_by__isnull=False) | models.Q(crashes__gte=ISOLATE_AFTER_CRASHES)
RECEIPT_FIELDS = (
    *("receipt_id", "body", "seconds", "request_id", "model"),
    *("usage", "cost_usd", "adjustments", "action", "flaw"),
)


class State(models.TextChoices):
    HELD = "held"  # until the preflight has passed, and the run has its tasks
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"


class SetAside(models.TextChoices):
    """Why an episode does not count. Its turns are kept, since they were paid for."""

    FAULTY = "faulty"  # Its task fails `scenes check`.
    REPLACED = "replaced"  # by a new deal, after a restore
    CONTROL = "control"  # Release 0.2 mixed these into hidden runs.


class EpisodeQuerySet(models.QuerySet["Episode"]):
    def scored(self) -> Self:
        """The episodes that count, so neither the preflight nor any that was set aside."""
        return self.filter(task__isnull=False, set_aside="")

    def dealt(self) -> Self:
        """Without those whose task has yet to be made."""
        return self.exclude(task__digest="")


class Episode(MayCrash):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)  # also sent to the endpoint
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="episodes")
    task = models.ForeignKey(Task, models.PROTECT, null=True)  # none for the preflight
    set_aside = models.CharField(max_length=10, choices=SetAside, blank=True, default="")
    position = models.PositiveIntegerField(default=0)  # in the order of play; equals go by task
    state = models.CharField(max_length=10, choices=State)
    lease_token = models.UUIDField(null=True)
    lease_expires_at = models.DateTimeField(null=True)
    # For an episode that has yielded its slot: when it must go on to keep its prompt cache, and the memory
    # that it needs.
    return_by = models.DateTimeField(null=True)
    size_bytes = models.PositiveIntegerField(default=0)
    faults = models.PositiveIntegerField(default=0)  # the site's own faults, since the last new reply
    stuck = models.BooleanField(default=False)  # The endpoint refused its latest request.
    renderer = models.CharField(max_length=20, blank=True)
    ending = models.CharField(max_length=20, blank=True)
    reason = models.TextField(blank=True)
    answer = models.JSONField(null=True)

    objects = EpisodeQuerySet.as_manager()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["submission", "task"], name="one_episode_per_task"),)
        indexes = (
            models.Index(fields=["state", "submission"]),
            models.Index(fields=["submission"], condition=GOES_FIRST, name="episodes_that_go_first"),
        )

    def __str__(self) -> str:
        return str(self.id)

    @property
    def is_preflight(self) -> bool:
        return self.task_id is None


class Turn(models.Model):
    """One paid reply. JSON from a model is kept as ASCII text, since JSON columns refuse some of it."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="turns")
    number = models.PositiveIntegerField()
    played = models.BooleanField()  # False for a server's fault, or when another reply to the turn came first
    receipt_id = models.CharField(max_length=32)
    received_at = models.DateTimeField(default=timezone.now)
    seconds = models.FloatField()
    cost_usd = models.FloatField(null=True)
    usage = models.JSONField(null=True)
    request_id = models.CharField(max_length=200, blank=True)
    model = models.CharField(max_length=200, blank=True)
    adjustments = models.JSONField(default=list)
    body = models.TextField()
    flaw = models.CharField(max_length=20, blank=True)
    results = models.TextField(blank=True)
    action = models.TextField(null=True)  # noqa: DJ001  Empty and null differ: see `Receipt.action`.

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["episode", "number"],
                condition=models.Q(played=True),
                name="one_played_reply_per_turn",
            ),
            models.UniqueConstraint(fields=["episode", "receipt_id"], name="each_reply_saved_once"),
        )

    def __str__(self) -> str:
        return f"turn {self.number}"

    @classmethod
    def of(cls, receipt: Receipt, *, episode: Episode, number: int, played: bool) -> Self:
        fields = msgspec.to_builtins(receipt) | {"flaw": str(receipt.flaw or "")}
        del fields["cost_reported"]  # kept for the whole run, as its `price_source`
        return cls(episode=episode, number=number, played=played, receipt_id=fields.pop("id"), **fields)

    @property
    def receipt(self) -> Receipt:
        return receipt_of(self)


def receipt_of(turn: Any) -> Receipt:
    """Of a `Turn`, or of a named row with its `RECEIPT_FIELDS`, which is much cheaper to read."""
    return Receipt(
        id=turn.receipt_id,
        body=turn.body,
        seconds=turn.seconds,
        request_id=turn.request_id,
        model=turn.model,
        usage=Usage(**turn.usage) if turn.usage else None,
        cost_usd=turn.cost_usd,
        adjustments=tuple(turn.adjustments),
        action=turn.action,
        flaw=Flaw(turn.flaw) if turn.flaw else None,
    )


class Picture(models.Model):
    """A JPEG exactly as it was first sent, with the request for `turn`."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="pictures", db_index=False)
    name = models.CharField(max_length=100)
    turn = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)

    class Meta:
        indexes = (models.Index(fields=["digest"], name="pictures_by_digest"),)
        constraints = (models.UniqueConstraint(fields=["episode", "name"], name="one_picture_per_name"),)

    def __str__(self) -> str:
        return self.name


class Discard(models.Model):
    """A picture or task file of an erased run, which is to be deleted unless something else needs it."""

    digest = models.CharField(max_length=64, primary_key=True)
    copy = models.BinaryField(null=True)  # while the file is being deleted

    def __str__(self) -> str:
        return self.digest


class RelayRequest(models.Model):
    """A request on its way to a relay, or its answer on the way back. It outlives the worker that made it."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    episode = models.ForeignKey(Episode, models.CASCADE, related_name="relay_requests", db_index=False)
    turn = models.PositiveIntegerField()
    stream = models.BooleanField()
    tools = models.JSONField(default=list)  # the tools' names, which are needed to judge the answer
    taken = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    answer = models.JSONField(null=True)
    # If there is a base, `body` is the draft of a patch to the request with that digest: see `patches.py`.
    base = models.CharField(max_length=64, blank=True, default="")
    wants_whole = models.BooleanField(default=False)  # The relay lacks the base, or keeps none.
    body = models.BinaryField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["episode", "turn"], name="one_relay_request_per_turn"),
        )

    def __str__(self) -> str:
        return str(self.id)
