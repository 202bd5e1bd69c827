"""Plays a split into a folder, with the loop that workers use. Running it again resumes it."""

import csv
import io
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from uuid import uuid5

from benchmark.agents.loading import NamedAgent
from benchmark.agents.model import AgentModel
from benchmark.clients.costs.cap import CostCap
from benchmark.clients.costs.prices import Prices
from benchmark.clients.costs.spending import Spending
from benchmark.clients.endpoint import Endpoint
from benchmark.clients.formats import FORMATS
from benchmark.clients.formats.base import NO_STREAM
from benchmark.clients.loose_json import dump
from benchmark.clients.scripted import ScriptedModel
from benchmark.clients.stopper import Stopper
from benchmark.dialogue import Ending, Json, Receipt
from benchmark.episode import Model, play
from benchmark.faults import NeedsOwnerError, StoppedError
from benchmark.runs.episode_files import write_episode_files
from benchmark.runs.folder_log import FolderLog
from benchmark.runs.local_endpoint import PREFLIGHTS, InProcess, LocalEndpoint
from benchmark.runs.scoring import FolderScores, score_folder
from benchmark.runs.settings import (
    RunSettings,
    record_adjustment,
    record_settings,
    recorded_settings,
    require_empty,
)
from benchmark.scores.metrics import POOLINGS, summarize
from benchmark.splits import Manifest, SplitStore
from benchmark.track import AgentBaseline, Baseline, Budgets
from benchmark.tracks import baseline_named, choose
from benchmark.turns.no_renderer import NoRenderer
from scenes.base.disk import patiently, require_space, waiting_for_space
from scenes.base.drafts import holding_or_refusing, remove_drafts
from scenes.base.errors import InputError
from scenes.base.files import read_json, write_atomically, write_json
from scenes.render import Renderer, require_look


class LocalRun:
    """As a string, `player` names a baseline. `say` is told of retries and warnings."""

    def __init__(
        self,
        split_store: SplitStore,
        manifest: Manifest,
        player: Endpoint | InProcess | NamedAgent | str,
        out: Path,
        *,
        budgets: Budgets,
        prices: Prices | None = None,
        stream: bool = True,
        say: Callable[[str], None] = lambda text: None,
    ) -> None:
        self._split_store, self._manifest, self.out, self._budgets = split_store, manifest, out, budgets
        self._track, self._as_played = manifest.rules, budgets.changed(split_prompts=manifest.prompts)
        self._baseline = baseline_named(self._track, player) if isinstance(player, str) else None
        if self._baseline and (budgets.without_tools or budgets.ablations or budgets.keep_pictures):
            raise InputError("A baseline is a fixed script, and needs its own tools and pictures.")
        self._agent = player if isinstance(player, NamedAgent) else None
        self._api, self._endpoint = _as_recorded(player)
        choose(FORMATS, self._endpoint.api, kind="API format")
        self._local_endpoint = LocalEndpoint(
            self._endpoint,
            out,
            budgets=budgets,
            prices=prices,
            adjustments=() if stream else [NO_STREAM],
            say=say,
            in_process=player if isinstance(player, InProcess) else None,
        )
        self._stoppers = {name: Stopper() for name in [*manifest.tasks, PREFLIGHTS]}
        self._aborted = threading.Event()

    def play(
        self,
        renderer: Renderer,
        *,
        tasks: Sequence[str],
        concurrency: int,
        end_stuck_episodes: bool = False,
        preflight: bool = False,
        cap: CostCap | None = None,
        on_episode: Callable[[str, Json], None] = lambda name, info: None,
        on_reply: Callable[[], None] = lambda: None,
    ) -> FolderScores:
        """Raises NeedsOwnerError or StoppedError if the run has to be resumed later."""
        require_look(renderer, self._manifest.look)
        self._cap, self._on_reply = cap or CostCap(), on_reply
        self.require_playable()
        with (
            waiting_for_space(self._aborted),
            _locked(self.out),
            self._explaining_stops(),
            ThreadPoolExecutor(concurrency) as pool,
        ):
            # Before the settings are recorded, so that they can still be mended.
            if preflight and self._api in FORMATS and not recorded_settings(self.out):
                require_empty(self.out)
                pool.submit(self._preflight, renderer).result()
            settings = self._settings(tasks, concurrency)
            self._recorded = record_settings(self.out, settings, self._track.upgrade_run)
            remove_drafts(self.out, older_than_s=0)
            # With every task's truth in place from the start, one that was never played still counts as 0.
            for name in tasks:
                self._track.write_episode(self.out / name, self._split_store.task(self._manifest, name), None)
                if end_stuck_episodes and (info := self._info(name)).get("stuck"):
                    ended = info | {"ending": Ending.ENDPOINT_FAILED, "stuck": False}
                    write_json(self.out / name / "run_info.json", ended)
            futures = {pool.submit(self._play_or_stop_all, name, renderer): name for name in tasks}
            try:
                for future in as_completed(futures):
                    if not isinstance(future.exception(), StoppedError):
                        on_episode(futures[future], future.result())
            except BaseException:
                self.stop()
                raise
            for future in futures:
                future.result()
            return self._write_summary({n: info for n in self._manifest.tasks if (info := self._info(n))})

    def require_playable(self) -> None:
        """Refuses what cannot be played, before the folder records it."""
        first = self._split_store.task(self._manifest, next(iter(self._manifest.tasks)))
        briefing = self._track.environment(first, NoRenderer(), self._as_played).briefing
        if isinstance(self._baseline, AgentBaseline):
            self._baseline.load(briefing)

    def has_ended(self, task: str) -> bool:
        return bool(self._info(task).get("ending"))

    def stop(self, *, abort: bool = False) -> None:
        """Replies on their way are waited for and kept, unless `abort`."""
        if abort:
            self._aborted.set()
        for stopper in self._stoppers.values():
            stopper.abort() if abort else stopper.stop()

    def spending(self) -> Spending:
        return Spending.of(self.paid())

    def paid(self) -> Iterator[Receipt]:
        folders = [*self.out.glob(f"{PREFLIGHTS}/*"), *(self.out / name for name in self._manifest.tasks)]
        return (receipt for folder in folders for receipt in FolderLog(folder).paid())

    @contextmanager
    def _explaining_stops(self) -> Iterator[None]:
        try:
            yield
        except NeedsOwnerError as fault:
            if fault.waiver:  # Its owner is about to read the reason, and accepts it by resuming.
                record_adjustment(self.out, fault.waiver)
            raise
        except StoppedError:
            if self._cap.refusal:
                raise NeedsOwnerError(self._cap.refusal) from None
            raise

    def _preflight(self, renderer: Renderer) -> None:
        practice = self._track.preflight(self._split_store.blobs, renderer, self._as_played)
        stopper = self._stoppers[PREFLIGHTS]
        self._local_endpoint.check(practice, partial(self._open_log, stopper), stopper)
        self._cap.leave(stopper)
        self._cap.restart()

    def _open_log(self, stopper: Stopper, folder: Path) -> FolderLog:
        def count(receipt: Receipt) -> None:
            self._cap.count(receipt)
            self._local_endpoint.learn(receipt)
            self._on_reply()

        return FolderLog(folder, before_asking=partial(self._wait_for_space, stopper), on_paid=count)

    def _settings(self, tasks: Sequence[str], concurrency: int) -> RunSettings:
        manifest, endpoint = self._manifest, self._endpoint
        return RunSettings(
            split=manifest.slug,
            split_digest=manifest.digest,
            track=manifest.track,
            protocol_version=self._track.protocol_version,
            scorer=manifest.scorer,
            budgets=self._budgets,
            model=endpoint.model,
            api=self._api,
            reasoning_effort=endpoint.reasoning_effort,
            extra_body=endpoint.extra_body,
            ranking=manifest.ranking,
            tasks=list(tasks),
            concurrency=concurrency,
        )

    def _info(self, name: str) -> Json:
        path = self.out / name / "run_info.json"
        return read_json(path, Json) if path.exists() else {}

    def _play_or_stop_all(self, name: str, renderer: Renderer) -> Json:
        try:
            if not self.has_ended(name):
                self._stoppers[name].check()
                self._play_episode(name, renderer)
            return self._info(name)
        except Exception:
            self.stop()
            raise

    def _play_episode(self, name: str, renderer: Renderer) -> None:
        task, stopper = self._split_store.task(self._manifest, name), self._stoppers[name]
        log = self._open_log(stopper, self.out / name)
        environment = self._track.environment(task, renderer, self._as_played)
        with ExitStack() as stack:
            stack.callback(self._cap.leave, stopper)
            model: Model
            if isinstance(self._baseline, AgentBaseline):
                model = self._baseline.load(environment.briefing)
            elif self._baseline:
                model = ScriptedModel(self._baseline.script(task, renderer))
            elif self._agent:
                model = AgentModel(self._agent.make, self._budgets.told(environment.briefing))
            else:
                episode_id = str(uuid5(self._recorded.id, name))
                model = stack.enter_context(
                    self._local_endpoint.model(
                        name, environment.briefing, log, episode_id=episode_id, stopper=stopper
                    )
                )
            try:
                looks = not isinstance(self._baseline, Baseline) or self._baseline.looks
                outcome = play(environment, model, log, with_pictures=looks and self._budgets.with_pictures)
            except Exception as error:
                if (stuck := isinstance(error, NeedsOwnerError)) or log.receipts():
                    self._write_episode(
                        name, renderer, environment.answer(), None, str(error) or "Stopped.", stuck=stuck
                    )
                raise
        log.save_results(outcome.turns - 1, outcome.last_results)
        self._write_episode(name, renderer, outcome.answer, outcome.ending, outcome.reason)

    def _wait_for_space(self, stopper: Stopper) -> None:
        """Waits until another request is allowed, both by the free disk space and by the cost cap."""

        def check() -> None:
            stopper.check()
            require_space(self.out)

        patiently(check)
        self._cap.admit(stopper)

    def _write_episode(
        self,
        name: str,
        renderer: Renderer,
        answer: Json,
        ending: Ending | None,
        reason: str,
        *,
        stuck: bool = False,
    ) -> None:
        log = FolderLog(self.out / name)
        write_episode_files(
            self.out / name,
            self._recorded,
            self._split_store.task(self._manifest, name),
            answer=answer,
            turns=lambda: ((receipt, dump(log.results(n))) for n, receipt in enumerate(log.receipts())),
            ending=ending,
            reason=reason,
            renderer=renderer.name,
            stuck=stuck,
        )

    def _write_summary(self, infos: dict[str, Json]) -> FolderScores:
        result, stem = score_folder(self.out), self._track.scores_file_stem
        write_json(self.out / "batch_summary.json", {"usage": self.spending().report(), "episodes": infos})
        write_json(self.out / f"{stem}.json", result.scores)
        for name in infos:  # An earlier release's scorer may have written some.
            path, tally = self.out / name / "metrics.json", result.tallies[name]
            metrics = summarize(self._track.metrics, [tally])["all_episodes"]["micro"]
            if path.exists() and read_json(path, Json) != metrics:
                write_json(path, metrics)
        table = io.StringIO()
        csv.writer(table).writerows(
            [
                ["scope", "pooling", "episodes", *(metric.key for metric in self._track.metrics)],
                *(
                    [scope, pooling, summary["episodes"], *summary[pooling].values()]
                    for scope, summary in result.scores.items()
                    for pooling in POOLINGS
                ),
            ]
        )
        write_atomically(self.out / f"{stem}.csv", table.getvalue().encode())
        return result


def _as_recorded(player: Endpoint | InProcess | NamedAgent | str) -> tuple[str, Endpoint]:
    """The run's `api`, and the rest of its settings. A player with no server replies in the chat format."""
    serverless = partial(Endpoint, "chat", "http://unused")
    match player:
        case Endpoint():
            return player.api, player
        case InProcess():
            return player.api, serverless(player.name, extra_body=player.extra_body)
        case NamedAgent():
            return "agent", serverless(player.name)
    return "baseline", serverless(player)


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    """Locks the run folder, since two runs in one folder would pay for every turn twice."""
    patiently(partial(out.mkdir, parents=True, exist_ok=True))
    with holding_or_refusing(out, f"Another run is writing to {out}."):
        yield
