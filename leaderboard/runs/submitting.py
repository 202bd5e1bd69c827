"""Making submissions."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

import msgspec
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from benchmark.clients.addresses import AddressGuard
from benchmark.clients.costs.cap import NO_PRICE
from benchmark.clients.costs.prices import Prices, can_be_capped, has_price
from benchmark.clients.endpoint import Endpoint, without_secrets
from benchmark.clients.formats.base import NO_STREAM
from benchmark.clients.providers import SELF_HOSTED, provider_name
from benchmark.tracks import baseline_named
from leaderboard import audit
from leaderboard.base import disk_space, vault, wakeups
from leaderboard.base.errors import ConflictError
from leaderboard.models import Episode, Split, Submission, Task, User
from leaderboard.models.episodes import State
from leaderboard.models.installation import sites_key
from leaderboard.models.submissions import (
    DEFAULT_CONCURRENCY,
    MAX_EFFORT_LENGTH,
    MAX_MODEL_LENGTH,
    OPEN,
    Origin,
    PriceSource,
)
from leaderboard.runs.quota import check_admitted, check_open, check_quota, lock_account
from leaderboard.runs.status import request_deal
from leaderboard.runs.storing import check_storage_to_start
from scenes.base.errors import InputError


@dataclass(frozen=True)
class RunRequest:
    name: str
    endpoint: Endpoint
    public: bool = False
    concurrency: int = DEFAULT_CONCURRENCY
    max_cost_usd: float | None = None
    max_pictures: int | None = None
    keep_pictures: int | None = None
    prices: Prices | None = None
    relay: bool = False
    stream: bool = True
    stated: Mapping[str, str] = field(default_factory=dict)  # `kind` and `trained_on_generators`, if given


def address_guard() -> AddressGuard:
    return AddressGuard(settings.SCOUT_ALLOWED_ENDPOINT_HOSTS)


def check_endpoint(endpoint: Endpoint, *, relay: bool) -> None:
    if relay:
        if endpoint.secrets:
            raise InputError("A relayed run keeps its key, headers and URL query at home. Leave them out.")
        return
    guard = address_guard()
    guard.addresses(endpoint.host)
    if endpoint.secrets and endpoint.base_url.lower().startswith("http:") and not guard.allows(endpoint.host):
        raise InputError(
            "Over http:// the key would travel unencrypted. Use https:// or `scout submit --relay`."
        )


def check_cap(max_cost_usd: float | None, *, price_source: str) -> None:
    if max_cost_usd is not None and not price_source:
        raise InputError(f"{NO_PRICE} Give its prices, or leave max_cost_usd out.")


def submit_endpoint(
    *, owner: User, split: Split, request: RunRequest, idempotency_key: str = ""
) -> Submission:
    request.endpoint.check_labels()
    # A repeat that differs only in how replies are sent, or in what its owner says of it, is the same run.
    asked = {name: value for name, value in asdict(request).items() if name not in ("stream", "stated")}
    name = split.series if split.hidden else split.slug  # A season may open between a request and its repeat.
    fingerprint = salted_hmac("scout.idempotency", repr((name, asked)), algorithm="sha256")
    if earlier := repeat_of(owner, idempotency_key, fingerprint.hexdigest()):
        return earlier
    submission = _checked_submission(owner, split, request)
    if idempotency_key:
        submission.idempotency_key, submission.request_fingerprint = idempotency_key, fingerprint.hexdigest()
    with transaction.atomic():
        lock_account(owner)
        if earlier := repeat_of(owner, idempotency_key, fingerprint.hexdigest()):
            return earlier
        check_admitted(user=owner, split=split)
        check_quota(user=owner, split=split, at=submission.created_at)
        check_storage_to_start(owner.pk)
        submission.team_id = owner.team_id
        _queue(submission)
    return submission


def submit_reference(*, owner: User, splits: Sequence[Split], request: RunRequest) -> list[Submission]:
    """Queues the host's own runs of one model, all or none. A run that is under way is not started again."""
    checked = [_checked_submission(owner, split, request) for split in splits]
    runs = []
    with transaction.atomic():
        lock_account(owner)
        for submission in checked:
            same = {"split": submission.split, "name": submission.name, "model": submission.model}
            if not (run := Submission.objects.filter(reference=True, status__in=OPEN, **same).first()):
                run, submission.reference, submission.uses_quota = submission, True, False
                _queue(run)
                audit.record(actor=owner, act="start reference run", subject=run)
            runs.append(run)
    return runs


@transaction.atomic
def submit_reference_baseline(*, splits: Sequence[Split], name: str) -> list[Submission]:
    """On all of the splits or on none. A split that has this baseline already keeps its run."""
    for split in splits:
        check_open(split)
    return [submit_baseline(split=split, name=name) for split in splits]


def submit_baselines(split: Split) -> None:
    for name in split.track.baselines:
        submit_baseline(split=split, name=name)


@transaction.atomic
def submit_baseline(*, split: Split, name: str) -> Submission:
    baseline, reads_truth = baseline_named(split.track, name), split.track.reads_truth(name)
    submission, created = Submission.objects.get_or_create(
        split=split,
        origin=Origin.BASELINE,
        model=name,
        defaults={
            "name": baseline.title,
            "public": True,
            "public_transcripts": True,
            "rankable": not reads_truth,
            "unranked_reason": "It reads the true answers." if reads_truth else "",
        },
    )
    if created:
        _add_episodes(submission, State.HELD if split.dealt else State.QUEUED)
        request_deal(submission)
    return submission


def repeat_of(owner: User, idempotency_key: str, fingerprint: str) -> Submission | None:
    earlier = owner.submissions.filter(idempotency_key=idempotency_key).first() if idempotency_key else None
    if earlier and earlier.request_fingerprint != fingerprint:
        raise ConflictError("This Idempotency-Key was used for a different submission. Use a new one.")
    return earlier


def _checked_submission(owner: User, split: Split, request: RunRequest) -> Submission:
    endpoint, budgets = request.endpoint, split.track.budgets
    budget = budgets.max_pictures
    check_open(split)
    disk_space.require_space()
    if not (request.name + endpoint.model + endpoint.reasoning_effort).isprintable():
        raise InputError("The name, the model and the effort must each be one line of visible text.")
    if len(endpoint.model) > MAX_MODEL_LENGTH or len(endpoint.reasoning_effort) > MAX_EFFORT_LENGTH:
        raise InputError(
            f"A model has up to {MAX_MODEL_LENGTH} characters, and an effort {MAX_EFFORT_LENGTH}."
        )
    if (request.max_pictures or 0) > budget > 1:  # One picture at a time suits any provider's limit.
        raise InputError(f"max_pictures can only lower this track's budget of {budget}.")
    max_pictures = request.max_pictures if (request.max_pictures or budget) < budget else None
    check_endpoint(endpoint, relay=request.relay)
    price_source = _price_source(request)
    check_cap(request.max_cost_usd, price_source=price_source)
    return Submission(
        owner=owner,
        split=split,
        name=request.name,
        public=request.public,
        origin=Origin.RUN_HERE,
        created_at=timezone.now(),
        api=endpoint.api,
        base_url=without_secrets(endpoint.base_url),
        model=endpoint.model,
        provider=SELF_HOSTED if request.relay else provider_name(endpoint),
        reasoning_effort=endpoint.reasoning_effort,
        extra_body=endpoint.extra_body,
        adjustments=[] if request.stream else [NO_STREAM],
        max_pictures=max_pictures,
        keep_pictures=budgets.changed(max_pictures=max_pictures).keeping(request.keep_pictures).keep_pictures,
        sealed_secrets=vault.seal(endpoint, sites_key()),
        key_owner=owner,
        concurrency=request.concurrency,
        eased_concurrency=request.concurrency,
        own_prices=msgspec.to_builtins(request.prices),
        price_source=price_source,
        max_cost_usd=request.max_cost_usd,
        relay=request.relay,
        relay_seen_at=timezone.now() if request.relay else None,
        **request.stated,
    )


def _price_source(request: RunRequest) -> str:
    """Where the run's prices come from, as far as is known before any reply."""
    if has_price(request.endpoint, request.prices):
        return PriceSource.SUBMITTER if request.prices else PriceSource.LIST
    if can_be_capped(request.endpoint, None):
        return PriceSource.REPORTED if request.relay else PriceSource.PROVIDER
    return ""


def _queue(submission: Submission) -> None:
    submission.save(force_insert=True)
    Episode.objects.create(submission=submission, task=None, state=State.QUEUED)
    _add_episodes(submission, State.HELD)


def _add_episodes(submission: Submission, state: State) -> None:
    tasks = list(submission.split.tasks.all())
    if submission.split.dealt and submission.owner_id:
        tasks = Task.objects.bulk_create(Task(name=place.name) for place in tasks)
    Episode.objects.bulk_create(Episode(submission=submission, task=task, state=state) for task in tasks)
    wakeups.wake_on_commit(wakeups.PLAY)
