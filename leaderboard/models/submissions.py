import json
from datetime import timedelta
from typing import Any
from uuid import uuid4

import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from benchmark.clients.caveats import caveats_in
from benchmark.clients.costs.cap import requests_allowed
from benchmark.clients.costs.prices import Prices
from benchmark.clients.costs.spending import Spending
from benchmark.clients.endpoint import Endpoint
from benchmark.clients.providers import SELF_HOSTED
from benchmark.track import Budgets
from leaderboard.base import vault
from leaderboard.models.accounts import Team, User
from leaderboard.models.splits import Split, Task

MAX_NAME_LENGTH = 100
MAX_DESCRIPTION_LENGTH = 2_000
MAX_MODEL_LENGTH = 200
MAX_URL_LENGTH = 2_000
MAX_EFFORT_LENGTH = 20
DEFAULT_CONCURRENCY = 8
MAX_CONCURRENCY = 80
DEAL = "deal"  # the kind of job that makes a run's tasks
BASELINES_OF = "baselines of "  # with a split's id, the subject of the deal that they share
MAX_PAUSE = timedelta(days=7)


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Cause(models.TextChoices):
    """Why a run is paused or has ended early."""

    OWNER = "owner"
    STAFF = "staff"
    ENDPOINT = "endpoint"
    OUTAGE = "outage"  # of the endpoint, for longer than requests are tried
    COST = "cost"
    STORAGE = "storage"  # Its owner has stored all that an account may.
    RELAY = "relay"
    PREFLIGHT = "preflight"
    OURS = "ours"
    BAN = "ban"
    RETRY = "retry"  # Staff reopened failed episodes, and the key is gone.
    SEASON = "season"  # An upgrade replaced the generator before the run had its tasks.
    RESTORED = "restored"  # from a backup, after which more of its replies may have been paid for


class Origin(models.TextChoices):
    RUN_HERE = "run_here", "run here"
    UPLOADED = "uploaded", "uploaded"
    BASELINE = "baseline", "baseline"


ORIGINS = dict(Origin.choices)  # the words for each


class Kind(models.TextChoices):
    """What played, in its owner's word."""

    NOT_STATED = "not_stated", "not stated"
    BARE_MODEL = "bare_model", "bare model"
    AGENT = "agent", "agent with its own tools"


class Training(models.TextChoices):
    """Whether it was trained on tasks from Scout's generators, in its owner's word."""

    NOT_STATED = "not_stated", "not stated"
    NO = "no", "not trained on Scout's generators"
    YES = "yes", "trained on Scout's generators"


class Moderation(models.TextChoices):
    HIDDEN = "hidden"  # off the board, and seen by its owner and staff alone
    DISQUALIFIED = "disqualified"  # on the board with the reason, and without a rank
    VERIFIED = "verified"


class PriceSource(models.TextChoices):
    LIST = "list", "list prices"
    SUBMITTER = "submitter", "the submitter's prices"
    PROVIDER = "provider", "the provider's prices"
    REPORTED = "reported", "prices that its own endpoint or files report"


# Sources that the site cannot vouch for, which a board marks.
OWN_PRICE_SOURCES = (PriceSource.SUBMITTER, PriceSource.REPORTED)


ACTIVE = (Status.QUEUED, Status.RUNNING)
OPEN = (*ACTIVE, Status.PAUSED)
STAFF_MAY_RESUME = (Cause.STAFF, Cause.OUTAGE)  # These pauses leave the owner nothing to decide.


class RunLabels:
    """What follows from a run's fields, for a Submission and for the plain values in a board's row."""

    id: Any
    owner_id: Any
    owner: Any
    team: Any
    anonymous: Any
    rankable: Any
    unranked_reason: Any
    moderation: Any
    moderation_reason: Any
    adjustments: Any

    def get_absolute_url(self) -> str:
        return reverse("submission", args=[self.id])

    @property
    def byline(self) -> str | None:
        """The only name of the run's makers that readers may be shown. Baselines have none."""
        if self.owner_id is None:
            return None
        return "Anonymous" if self.anonymous else str(self.team or self.owner)

    @property
    def is_ranked(self) -> bool:
        return bool(self.rankable) and self.moderation != Moderation.DISQUALIFIED

    @property
    def caveats(self) -> list[str]:
        return caveats_in(self.adjustments)

    @property
    def why_unranked(self) -> str:
        if self.moderation == Moderation.DISQUALIFIED:
            return self.moderation_reason or "Staff disqualified it."
        return "" if self.rankable else self.unranked_reason or "It reads the true answers."


class Submission(RunLabels, models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    owner = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="submissions"
    )  # none for baselines
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="submissions")
    split = models.ForeignKey(Split, models.PROTECT, related_name="submissions")
    origin = models.CharField(max_length=10, choices=Origin)
    attempt = models.PositiveIntegerField(null=True)  # none for baselines, and until it has been sent a task
    rankable = models.BooleanField(default=True)
    unranked_reason = models.TextField(blank=True)  # public
    created_at = models.DateTimeField(default=timezone.now)

    # What its owner says of it, and whom they show it to.
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    description = models.TextField(max_length=MAX_DESCRIPTION_LENGTH, blank=True)
    paper_url = models.URLField(max_length=MAX_URL_LENGTH, blank=True)
    code_url = models.URLField(max_length=MAX_URL_LENGTH, blank=True)
    open_weights = models.BooleanField(default=False)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.NOT_STATED)
    trained_on_generators = models.CharField(max_length=10, choices=Training, default=Training.NOT_STATED)
    public = models.BooleanField(default=False)
    public_transcripts = models.BooleanField(default=False)
    anonymous = models.BooleanField(default=False)
    share_token = models.UUIDField(null=True, unique=True)  # the secret part of its private link
    withdrawn_at = models.DateTimeField(null=True)

    # What staff say of it.
    moderation = models.CharField(max_length=12, choices=Moderation, blank=True)
    moderation_reason = models.TextField(blank=True)
    tasks_left_out = models.PositiveIntegerField(default=0)  # of those dealt to it, for being faulty

    # The model that plays. For a baseline, `model` is the baseline's name in its track.
    api = models.CharField(max_length=10, blank=True)
    base_url = models.CharField(max_length=MAX_URL_LENGTH, blank=True)  # no secrets; never public
    model = models.CharField(max_length=MAX_MODEL_LENGTH)
    provider = models.CharField(max_length=40, blank=True)
    reasoning_effort = models.CharField(max_length=MAX_EFFORT_LENGTH, blank=True)
    extra_body = models.JSONField(default=dict)
    max_pictures = models.PositiveIntegerField(null=True)  # only when below the track's budget
    keep_pictures = models.PositiveIntegerField(null=True)  # only when below the run's budget
    own_budgets = models.TextField(blank=True)  # an uploaded variant's, as JSON
    adjustments = models.JSONField(default=list)
    sealed_secrets = models.TextField(blank=True)
    # Who gave the sealed secrets, or whose relay holds the key.
    key_owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    cause = models.CharField(max_length=10, choices=Cause, blank=True)
    reason = models.TextField(blank=True)
    status_changed_at = models.DateTimeField(default=timezone.now)
    preflight_warning = models.TextField(blank=True)
    scoring_faults = models.PositiveIntegerField(default=0)

    concurrency = models.PositiveIntegerField(default=DEFAULT_CONCURRENCY)
    eased_concurrency = models.PositiveIntegerField(
        default=DEFAULT_CONCURRENCY
    )  # how many requests at once the endpoint can take now
    eased_at = models.DateTimeField(null=True)
    # Its last reply, or when an episode started while no other was running.
    quiet_since = models.DateTimeField(default=timezone.now)
    last_failure = models.TextField(blank=True)  # of a request that was tried again; never public

    own_prices = models.JSONField(null=True)
    price_source = models.CharField(max_length=10, choices=PriceSource, blank=True)
    max_cost_usd = models.FloatField(null=True)
    spent = models.JSONField(default=dict)
    stored_bytes = models.PositiveBigIntegerField(default=0)  # Shared pictures count for each run.

    relay = models.BooleanField(default=False)
    relay_id = models.UUIDField(null=True)
    relay_seen_at = models.DateTimeField(null=True)

    reference = models.BooleanField(default=False)  # run by the host, outside all quotas
    uses_quota = models.BooleanField(default=True)
    idempotency_key = models.CharField(max_length=255, blank=True)
    request_fingerprint = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ("-created_at",)
        indexes = (models.Index(fields=["created_at", "id"]),)
        constraints = (
            models.UniqueConstraint(
                fields=["owner", "idempotency_key"],
                condition=~models.Q(idempotency_key=""),
                name="one_submission_per_idempotency_key",
            ),
            models.UniqueConstraint(
                fields=["split", "model"],
                condition=models.Q(origin=Origin.BASELINE),
                name="one_run_per_baseline",
            ),
        )

    def __str__(self) -> str:
        return self.name

    @property
    def is_listed(self) -> bool:
        return self.public and not self.withdrawn_at and self.moderation != Moderation.HIDDEN

    @property
    def is_publicly_disqualified(self) -> bool:
        return self.moderation == Moderation.DISQUALIFIED and self.is_listed and self.may_be_scored

    @property
    def may_be_scored(self) -> bool:
        """Whether it has a score, or can still get one."""
        return self.status == Status.DONE or self.is_open or self.is_resumable

    @property
    def visibility(self) -> str:
        """Whether readers see it, in words for its owner."""
        if self.moderation == Moderation.HIDDEN:
            return "hidden by staff"
        if self.withdrawn_at:
            return "withdrawn"
        if not (self.public and self.may_be_scored):
            return "private"
        return "public" if self.status == Status.DONE else "public once scored"

    @property
    def is_upload(self) -> bool:
        return self.origin == Origin.UPLOADED

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def is_resumable(self) -> bool:
        """Our own failure must not strand replies that the owner has paid for."""
        if self.is_upload:
            return False
        return self.status == Status.PAUSED or (self.status == Status.FAILED and self.cause == Cause.OURS)

    @property
    def quiet_for(self) -> timedelta:
        return timezone.now() - self.quiet_since

    @property
    def lapse_warning(self) -> str:
        if self.status != Status.PAUSED:
            return ""
        fate = "scored as it stands" if self.cause == Cause.RETRY else "cancelled"
        deadline = self.status_changed_at + MAX_PAUSE
        return f"Unless it is resumed by {deadline:%Y-%m-%d %H:%M} UTC, the run is {fate}."

    @property
    def is_final(self) -> bool:
        """On a dealt split, its truth may now be shown, so it can never go on."""
        return not (self.is_open or self.is_resumable)

    @property
    def can_be_cancelled(self) -> bool:
        """A failed run on a dealt split shows its tasks only once its owner has given it up."""
        return self.is_open or (self.is_resumable and self.split.dealt)

    @property
    def awaits_deal(self) -> bool:
        """Whether it has passed its preflight, and its episodes are still held for their tasks."""
        return (
            self.split.dealt
            and self.episodes.filter(state="held").exists()
            and not self.episodes.filter(task=None).exclude(state="done").exists()
        )

    @property
    def task_count(self) -> int:
        return self.split.task_count - self.tasks_left_out

    def tasks(self) -> models.QuerySet[Task]:
        if self.split.dealt:
            return Task.objects.filter(episode__submission=self, episode__set_aside="")
        return Task.objects.filter(split=self.split_id)

    @property
    def spending(self) -> Spending:
        return msgspec.convert(self.spent, Spending)

    @property
    def prices(self) -> Prices | None:
        return Prices(**self.own_prices) if self.own_prices else None

    @property
    def source_of_reported_prices(self) -> PriceSource:
        """The `price_source` that applies once a cost is taken from the reply itself."""
        return PriceSource.REPORTED if self.provider in ("", SELF_HOSTED) else PriceSource.PROVIDER

    @property
    def episodes_allowed(self) -> int:
        """How many episodes may run at once. At the cost cap one is still claimed, and it pauses the run."""
        return min(self.eased_concurrency, max(1, requests_allowed(self.spending, self.max_cost_usd)))

    @property
    def budgets(self) -> Budgets:
        if self.own_budgets:
            return msgspec.convert(json.loads(self.own_budgets), Budgets)
        return self.split.track.budgets.changed(max_pictures=self.max_pictures).keeping(self.keep_pictures)

    def endpoint(self, *, with_secrets: bool) -> Endpoint:
        secrets = vault.unseal(self.sealed_secrets) if with_secrets else {"base_url": self.base_url}
        return Endpoint(
            api=self.api,
            model=self.model,
            reasoning_effort=self.reasoning_effort,
            extra_body=self.extra_body,
            **secrets,
        )
