"""Why a run that is queued or running goes slower than its owner asked."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cache, cached_property
from uuid import UUID

from django.conf import settings
from django.db.models import Count
from django.template.defaultfilters import pluralize

from leaderboard.base import disk_space
from leaderboard.installation.operations import live_workers
from leaderboard.models import Episode, Heartbeat, Job, Submission
from leaderboard.models.episodes import State
from leaderboard.models.oversight import Shortage
from leaderboard.models.submissions import BASELINES_OF, DEAL
from leaderboard.queue.resending import QUIET_AFTER
from leaderboard.queue.waiting_line import waiting_line

WAITS_FOR_SPACE = (
    "The site's storage is full, so this run waits. Nothing more is sent to the model, no reply is lost, "
    "and the run goes on by itself once there is space."
)
WAITS_FOR_TRACK = "The site does not have this run's track installed. The run goes on by itself once it does."
WAITS_FOR_TASKS = "Its tasks are being made, for this run alone. The first episode starts when all are ready."
CAUSES = {
    Shortage.WORKER: "No worker is taking episodes of this split. The run goes on by itself once one is.",
    Shortage.SLOTS: "The site is busy, and shares its workers evenly among accounts.",
    Shortage.MEMORY: "The site's memory for conversations is in use, and is shared evenly among accounts.",
    Shortage.ISOLATION: "A worker crashed, and the work that it held is being restarted one run at a time.",
}


@dataclass(frozen=True, slots=True)
class Wait:
    lacks: Shortage
    place: int  # from 1, for the next episode that any run starts
    runs_waiting: int
    episodes_running: int

    def __str__(self) -> str:
        return (
            f"{CAUSES[self.lacks]} This run is number {self.place} of {self.runs_waiting} in line to "
            f"start an episode, and has {self.episodes_running or 'none'} running."
        )


class Waits:
    """Explains waits for one page or API answer.

    It reads the queue once, however many runs are asked about.
    """

    def __init__(self) -> None:
        self._line = cache(waiting_line)

    @cached_property
    def _workers(self) -> list[Heartbeat]:
        return list(live_workers())

    @cached_property
    def _being_dealt(self) -> set[UUID]:
        subjects = Job.objects.filter(kind=DEAL).exclude(subject__startswith=BASELINES_OF)
        return set(map(UUID, subjects.values_list("subject", flat=True)))

    @cached_property
    def _running(self) -> dict[UUID, int]:
        return dict(
            Episode.objects.filter(state=State.RUNNING).values_list("submission").annotate(Count("id"))
        )

    def reason(self, run: Submission) -> str:
        """Why the run waits, or "".

        Each machine has its own disk, and one worker with free space is enough.
        """
        if not run.is_active:
            return ""
        if not run.split.is_installed:
            return WAITS_FOR_TRACK
        if not disk_space.has_space() or {worker.has_room for worker in self._workers} == {False}:
            return WAITS_FOR_SPACE
        if run.pk in self._being_dealt:
            return WAITS_FOR_TASKS
        return " ".join(filter(None, [self.silence(run), str(self.wait(run) or "")]))

    def silence(self, run: Submission) -> str:
        """Says that the run's endpoint has not answered for a while, or else is ""."""
        is_quiet = run.is_active and run.owner_id and run.quiet_for >= QUIET_AFTER
        if not (is_quiet and (count := self._running.get(run.pk))):
            return ""
        return (
            f"No reply has come for {run.quiet_for // timedelta(minutes=1):,} minutes, and {count} "
            f"episode{pluralize(count, ' waits,s wait')} for the endpoint. A request is given up after "
            f"{settings.SCOUT_REQUEST_DEADLINE_S / 60:.3g} minutes. {run.last_failure}"
        ).strip()

    def wait(self, run: Submission) -> Wait | None:
        """None if the run has all the episodes running that it may, or if a worker is about to start more."""
        if not run.is_active or run.is_upload:
            return None
        able = [w for w in self._workers if w.look == run.split.look and w.has_room]
        lacks = [w.held_back.get(str(run.pk)) for w in able] or [Shortage.WORKER]
        line = self._line(run.split.look) if all(lacks) else []
        for place, waiter in enumerate(line, 1):
            if waiter.run_id == run.pk:
                return Wait(Shortage(lacks[0]), place, len(line), waiter.running)
        return None
