"""The runs that could start another episode now, in the order in which workers serve them."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q
from django.db.models.functions import Now

from leaderboard.models import Episode, Submission
from leaderboard.models.episodes import GOES_FIRST, State
from leaderboard.models.submissions import ACTIVE
from leaderboard.models.suspects import SUSPECT_AFTER_CRASHES


@dataclass(frozen=True, slots=True)
class Waiter:
    """A run, and what is known of its next episode."""

    run_id: UUID
    owner_id: int | None
    running: int
    episode_id: UUID | None = None  # none for whichever is next in the order of play
    is_suspect: bool = False
    trials: int = 0
    return_by: datetime | None = None
    is_due: bool = False  # It has yielded, and must go on soon or lose its prompt cache.
    size_bytes: int = 0


def waiting_line(look: str) -> list[Waiter]:
    running = Episode.objects.filter(state=State.RUNNING).values_list("submission", "submission__owner")
    by_run, by_owner = Counter[UUID](), Counter[int | None]()
    for run_id, owner_id, count in running.annotate(Count("id")):
        by_run[run_id] += count
        by_owner[owner_id] += count
    with_work = Submission.objects.filter(
        Exists(Episode.objects.filter(submission=OuterRef("pk"), state=State.QUEUED)),
        status__in=ACTIVE,
        split__look=look,
    )
    runs = [
        run
        for run in with_work.only("owner", "eased_concurrency", "spent", "max_cost_usd").order_by(
            "created_at"
        )
        if by_run[run.pk] < run.episodes_allowed
        # Baselines wait on nothing but the processor, so they go one at a time.
        if run.owner_id is not None or not by_owner[None]
    ]

    def place(waiter: Waiter) -> tuple[object, ...]:
        held = by_owner[waiter.owner_id]
        return (
            -waiter.trials,  # so that if it kills the worker again, nobody else has paid for a request
            waiter.owner_id is None,
            held > 0,
            not waiter.is_due,
            held,
            waiter.return_by is None,
        )

    return sorted(_waiters(runs, by_run), key=place)


def _waiters(runs: list[Submission], running: Counter[UUID]) -> list[Waiter]:
    """In a run, suspects go first, and then the episodes that have yielded."""
    first = defaultdict(list)
    for run_id, state, *episode in (
        Episode.objects.filter(GOES_FIRST, submission__in=runs)
        .order_by("-crashes", "return_by")
        .values_list(
            *("submission", "state", "id", Q(crashes__gte=SUSPECT_AFTER_CRASHES), "trials"),
            *("return_by", Q(return_by__isnull=False, return_by__lte=Now()), "size_bytes"),
        )
    ):
        if state == State.QUEUED:  # Asked of the database, it would choose an index of all that are queued.
            first[run_id].append(episode)
    return [Waiter(run.pk, run.owner_id, running[run.pk], *next(iter(first[run.pk]), ())) for run in runs]
