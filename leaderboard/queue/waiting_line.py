"""The runs that could start another episode now, in the order in which workers serve them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import Count, Exists, F, OuterRef
from django.db.models.functions import Now

from benchmark.track import AgentBaseline
from benchmark.tracks import TRACKS
from leaderboard.models import Episode, Submission
from leaderboard.models.episodes import GOES_FIRST, State
from leaderboard.models.splits import playable
from leaderboard.models.submissions import ACTIVE, Origin


@dataclass(frozen=True, slots=True)
class WaitingRun:
    """A run, and what is known of its next episode."""

    run_id: UUID
    owner_id: int | None
    running: int
    episode_id: UUID | None = None  # none for whichever is next in the order of play
    needs_isolation: bool = False
    isolations: int = 0
    has_yielded: bool = False
    is_due: bool = False  # It has yielded, and must go on soon or lose its prompt cache.
    size_bytes: int = 0
    agent_baseline: AgentBaseline | None = None  # Not every worker can play one.


def waiting_line(look: str) -> list[WaitingRun]:
    running = Episode.objects.filter(state=State.RUNNING).values_list("submission", "submission__owner")
    by_run, by_owner = Counter[UUID](), Counter[int | None]()
    for run_id, owner_id, count in running.annotate(Count("id")):
        by_run[run_id] += count
        by_owner[owner_id] += count
    with_work = Submission.objects.filter(
        Exists(Episode.objects.filter(submission=OuterRef("pk"), state=State.QUEUED)),
        playable("split__"),
        status__in=ACTIVE,
        split__look=look,
    )
    fields = ("owner", "origin", "model", "eased_concurrency", "spent", "max_cost_usd")
    runs = [
        run
        for run in with_work.only(*fields).annotate(track_name=F("split__track_name")).order_by("created_at")
        if by_run[run.pk] < run.episodes_allowed
        # Baselines wait on nothing but the processor, so they go one at a time.
        if run.owner_id is not None or not by_owner[None]
    ]

    def place(waiter: WaitingRun) -> tuple[object, ...]:
        held = by_owner[waiter.owner_id]
        return (
            # First, so that if it kills the worker again, nobody else has paid for a request.
            -waiter.isolations,
            waiter.owner_id is None,
            held > 0,
            not waiter.is_due,
            held,
            not waiter.has_yielded,
        )

    return sorted(_waiters(runs, by_run), key=place)


def _waiters(runs: Sequence[Submission], running: Counter[UUID]) -> list[WaitingRun]:
    """Within a run, episodes that need isolation go first, and then those that have yielded."""
    ahead = Episode.objects.filter(GOES_FIRST, submission__in=runs).order_by("-crashes", "return_by")
    fields = ("submission", "state", "crashes", "isolations", "return_by", "size_bytes")
    first: dict[UUID, WaitingRun] = {}
    owners = {run.pk: run.owner_id for run in runs}
    for episode in ahead.only(*fields).annotate(now=Now()):
        # The state is checked in Python, or the database would choose its index of all queued episodes.
        if episode.state == State.QUEUED and (run_id := episode.submission_id) not in first:
            first[run_id] = WaitingRun(
                run_id,
                owners[run_id],
                running[run_id],
                episode.pk,
                needs_isolation=episode.needs_isolation,
                isolations=episode.isolations,
                has_yielded=episode.return_by is not None,
                is_due=episode.return_by is not None and episode.return_by <= vars(episode)["now"],
                size_bytes=episode.size_bytes,
            )
    return [
        _with_baseline(first.get(run.pk) or WaitingRun(run.pk, run.owner_id, running[run.pk]), run)
        for run in runs
    ]


def _with_baseline(waiter: WaitingRun, run: Submission) -> WaitingRun:
    if run.origin != Origin.BASELINE:
        return waiter
    return replace(waiter, agent_baseline=TRACKS[vars(run)["track_name"]].agent_baselines.get(run.model))
