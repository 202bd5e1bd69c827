"""Plays one claimed episode, and then records it as ended, paused, requeued or failed."""

import logging
import time
from contextlib import ExitStack, closing

from django.conf import settings

from benchmark.clients.costs.prices import Prices
from benchmark.clients.model import DEFAULT_RETRIES, EndpointModel
from benchmark.clients.preflight import PREFLIGHT_RETRIES
from benchmark.clients.scripted import ScriptedModel
from benchmark.clients.transport import HttpTransport, Transport
from benchmark.dialogue import Briefing, Json
from benchmark.episode import Model, Outcome, play
from benchmark.faults import NeedsOwnerError, StoppedError
from benchmark.track import AgentBaseline
from benchmark.tracks import baseline_named
from leaderboard.base import disk_space, storage_outage
from leaderboard.base.storage import split_store
from leaderboard.boards import scoring
from leaderboard.models.submissions import Origin
from leaderboard.queue import endings, pacing, resending
from leaderboard.runs.left_out import left_out_of
from leaderboard.runs.submitting import address_guard
from leaderboard.splits.files import prompts_of
from scenes.base.errors import StorageError
from scenes.render import DEFAULT_LOOK, Renderer
from workers import agent_baselines, secret_key
from workers.database import Database
from workers.log_context import logging_about
from workers.relay_transport import RelayTransport
from workers.slot import Slot, YieldingModel
from workers.turn_log import DatabaseLog

PAUSE_AFTER_OUR_FAULT_S = 1.0

logger = logging.getLogger(__name__)


class Player:
    def __init__(self, database: Database, renderer: Renderer, slot: Slot) -> None:
        self._database, self._renderer, self._slot = database, renderer, slot
        self._lease, self._stopper = slot.lease, slot.stopper
        self._answer_so_far: Json | None = None

    def run(self) -> None:
        with logging_about(submission=self._lease.submission.pk, episode=self._lease.episode.pk):
            self._say(
                "claim",
                "Claimed the preflight." if self._lease.episode.is_preflight else "Claimed an episode.",
            )
            task = self._lease.episode.task
            if task and task.name in left_out_of(self._lease.submission):
                self._database(endings.skip_episode, self._lease)
                self._database(scoring.request_scoring, only=self._lease.submission.pk)
            else:
                self._play_and_let_go()
                self._database(resending.end_hold, self._lease)

    def _say(self, event: str, message: str, **fields: object) -> None:
        level = logging.DEBUG if self._lease.submission.origin == Origin.BASELINE else logging.INFO
        logger.log(level, message, extra={"event": event, **fields})

    def _play_and_let_go(self) -> None:
        database, lease = self._database, self._lease
        try:
            outcome = self._play()
            database(endings.end_episode, lease, outcome)
            self._say("end", "The episode ended.", ending=outcome.ending.value, turns=outcome.turns)
        except StoppedError:
            self._hand_back()
        except StorageError as error:
            storage_outage.hold_work_back(error)
            self._hand_back()
        except NeedsOwnerError as fault:
            if secret_key.is_outdated(database):
                self._hand_back()
                return
            database(endings.wait_for_owner, lease, fault, answer=self._answer_so_far)
            self._say("pause", "The episode needs the run's owner.")
        except Exception as error:
            # No fault of the run's. A worker with free space takes it up.
            if disk_space.blame_the_disk(error):
                database(endings.hand_back, lease)
                self._say("hand_back", "Handed the episode back, because the storage is full.")
                return
            logger.exception("The episode crashed.", extra={"event": "fault"})
            time.sleep(PAUSE_AFTER_OUR_FAULT_S)
            # The owner is not given the error's own words: they could describe a hidden scene.
            database(endings.count_our_fault, lease.submission.pk, lease.held(), what="An episode crashed")
        else:
            database(scoring.request_scoring, only=lease.submission.pk)

    def _hand_back(self) -> None:
        self._database(endings.hand_back, self._lease)
        self._say("hand_back", "Handed the episode back.")

    def _play(self) -> Outcome:
        submission, blobs = self._lease.submission, split_store().blobs
        track, indexed = submission.split.track, self._lease.episode.task
        task = indexed.load(track) if indexed else None
        budgets = submission.budgets.changed(split_prompts=prompts_of(submission.split))
        if indexed:
            environment = track.environment(task, self._renderer, budgets)
        else:
            environment = track.preflight(blobs, self._renderer, budgets)
        with ExitStack() as stack:
            log = DatabaseLog(self._database, blobs, self._lease)
            model: Model
            briefing, looks = budgets.told(environment.briefing), True
            if submission.origin != Origin.BASELINE:
                model = YieldingModel(self._endpoint_model(briefing, log, stack), briefing, self._slot)
            elif isinstance(baseline := baseline_named(track, submission.model), AgentBaseline):
                model = agent_baselines.load(baseline, briefing, self._slot)
            else:
                model = ScriptedModel(baseline.script(task, self._renderer))
                # A baseline that reads the truth needs no pictures, and its episode page can redraw the
                # default look.
                looks = baseline.looks and not (baseline.reads_truth and self._renderer.look == DEFAULT_LOOK)
            try:
                return play(environment, model, log, with_pictures=looks)
            finally:
                self._answer_so_far = environment.answer()

    def _endpoint_model(self, briefing: Briefing, log: DatabaseLog, stack: ExitStack) -> EndpointModel:
        submission, episode = self._lease.submission, self._lease.episode
        endpoint, deadline_s = submission.endpoint(with_secrets=True), settings.SCOUT_REQUEST_DEADLINE_S
        transport: Transport
        if submission.relay:
            transport = RelayTransport(
                self._database,
                self._lease,
                self._stopper,
                deadline_s=deadline_s,
                tools=[tool.name for tool in briefing.tools],
            )
        else:
            transport = HttpTransport(
                endpoint,
                episode_id=str(episode.pk),
                stopper=self._stopper,
                guard=address_guard(),
                deadline_s=deadline_s,
            )
        return EndpointModel(
            endpoint,
            briefing,
            stack.enter_context(closing(transport)),
            stopper=self._stopper,
            set_aside=log.save_reply,
            # The web process has priced and recorded a relayed reply already, and the price list is slow.
            prices=Prices(0, 0) if submission.relay else submission.prices,
            retries=PREFLIGHT_RETRIES if episode.is_preflight else DEFAULT_RETRIES,
            adjustments=submission.adjustments,
            before_retry=self._ease_off,
            on_failure=lambda why: self._database(pacing.note_failure, self._lease, why),
            quote_errors=episode.is_preflight or not submission.split.hidden,
        )

    def _ease_off(self) -> None:
        disk_space.require_space()
        if not self._database(pacing.ease_off, self._lease):
            raise StoppedError
