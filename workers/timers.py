"""A worker's clocks: the heartbeat that keeps its leases, the sweep, and its sign of life for staff."""

import logging
import threading
import time
from collections.abc import Callable
from uuid import UUID

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore

from leaderboard.accounts.erasing import request_missed_erasure
from leaderboard.base import disk_space, storage_outage, wakeups
from leaderboard.boards.analysing import request_missing_analyses
from leaderboard.installation.operations import HEARTBEAT_EVERY
from leaderboard.queue import crashes, sweeping
from leaderboard.queue.heartbeats import beat, process_name
from scenes.base.drafts import remove_drafts
from workers.database import Database, apart
from workers.job_slots import JobSlots
from workers.silence_timer import SilenceTimer
from workers.slots import Slots

BEAT_S = 1.0
MINUTE_S = 60.0
HOUR_S = 3_600.0
TIDY_EVERY_S = 6 * 3600.0

logger = logging.getLogger(__name__)


class Timers:
    def __init__(self, database: Database, slots: Slots, job_slots: JobSlots) -> None:
        self._database, self._slots, self._job_slots = database, slots, job_slots
        self._reported: dict[str, object] = {}
        self._leases, self._relays = (
            SilenceTimer[UUID](longest_gap_s=1.5 * BEAT_S, write=self._report) for _ in range(2)
        )

    def start(self) -> None:
        # Each timer has its own thread, so that a slow one cannot hold up the heartbeat.
        clocks = {
            self._renew_leases: BEAT_S,
            self._sweep: BEAT_S,
            self._report: HEARTBEAT_EVERY.total_seconds(),
            self._find_missed_erasure: MINUTE_S,
            self._find_missing_analyses: HOUR_S,
            self._tidy: TIDY_EVERY_S,
        }
        for duty, every_s in clocks.items():
            threading.Thread(target=_repeat, args=[duty, every_s], name=duty.__name__, daemon=True).start()

    def _report(self) -> None:
        slots, self._reported = self._slots, self._troubles()
        self._database(
            beat, process_name(), slots.renderer, slots=slots.count, busy=slots.busy, **self._reported
        )

    def _troubles(self) -> dict[str, object]:
        held_back = {str(run): lack for run, lack in self._slots.held_back.items()}
        return {
            "has_room": disk_space.has_space(),
            "stalled": storage_outage.storage_is_stalled(),
            "held_back": held_back,
        }

    def _find_missing_analyses(self) -> None:
        """Runs at the start, for an upgrade, and later in case a process died just after a re-scoring."""
        apart(request_missing_analyses)

    def _find_missed_erasure(self) -> None:
        self._database(request_missed_erasure)

    def _tidy(self) -> None:
        remove_drafts(settings.SCOUT_HOME)
        apart(SessionStore.clear_expired)

    def _renew_leases(self) -> None:
        self._slots.renew_leases()
        self._job_slots.renew_leases()

    def _sweep(self) -> None:
        if not disk_space.has_space():  # Owners cannot resume nor relays report, so nothing may time out.
            return
        self._take_back_lost_leases()
        self._pause_runs_of_silent_relays()
        self._database(sweeping.sweep)
        if self._slots.could_claim():
            wakeups.wake(wakeups.PLAY)
        if self._job_slots.could_claim():
            wakeups.wake(wakeups.WORK)
        if self._troubles() != self._reported:
            self._report()

    def _take_back_lost_leases(self) -> None:
        """An expired lease is taken only after it is seen to go unrenewed for a third of its length."""
        own, lease_s = {*self._slots.tokens, *self._job_slots.tokens}, settings.SCOUT_LEASE_S
        others = [held for held in self._database(crashes.holdings) if held.token not in own]
        silent_s = self._leases.silent_s({held.token: held.ends_at for held in others})
        for held in others:
            if silent_s[held.token] >= (lease_s / 3 if held.has_ended else lease_s):
                self._database(crashes.take_back, held)

    def _pause_runs_of_silent_relays(self) -> None:
        last_seen = self._database(sweeping.relays_last_seen)
        for run, silent_s in self._relays.silent_s(last_seen).items():
            if silent_s >= settings.SCOUT_RELAY_SILENCE_S:
                self._database(sweeping.pause_for_silent_relay, run, last_seen[run])


def _repeat(duty: Callable[[], None], every_s: float) -> None:
    while True:
        try:
            duty()
        except Exception:
            logger.exception("%s failed, and will be tried again", duty.__name__)
        time.sleep(every_s)
