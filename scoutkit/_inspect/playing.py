"""One sample: `scout run` on one task, in a thread, with Inspect's model in its server's place."""

import json
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import anyio
from inspect_ai.model import get_model
from inspect_ai.solver import TaskState
from inspect_ai.util import LimitExceededError

from benchmark.clients.answer import Answer
from benchmark.clients.stopper import Stopper
from benchmark.dialogue import Json
from benchmark.faults import StoppedError
from benchmark.home import home_split_store
from benchmark.runs.inspect_logs import STORE_KEY
from benchmark.runs.local import LocalRun
from benchmark.runs.scoring import open_run, score_folder
from benchmark.runs.settings import FILE_NAME
from benchmark.splits.standard import home_of
from benchmark.tracks import TRACKS
from scenes.base.errors import InputError
from scenes.render.proof import open_proved_renderer
from scoutkit._ablations import budgets_under
from scoutkit._inspect.messages import answer_of, messages_in, tools_in
from scoutkit._inspect.scoring import store_tally


class _Bridge:
    """Hands an episode's requests to the sample's own task, where Inspect's limits and transcript apply."""

    api = "inspect"

    def __init__(self, name: str) -> None:
        self.name, self.extra_body = name, Json()
        self.requests = SimpleQueue[Json | None]()  # None when the episode is over
        self.answers = SimpleQueue[Answer | None]()  # None when the sample is

    def transport(self, stopper: Stopper) -> "_Bridge":
        return self

    def send(self, body: Sequence[bytes], *, turn: int, stream: bool) -> Answer:
        self.requests.put(json.loads(b"".join(body)))
        if (answer := self.answers.get()) is None:
            raise StoppedError
        return answer

    def close(self) -> None:
        pass


class Game:
    """A split under one set of budgets."""

    def __init__(
        self, track: str, split: str | None, renderer: str, keep: int | None, ablations: Any
    ) -> None:
        public = (standard.slug for standard in TRACKS[track].standard_splits if not standard.hidden)
        if not (slug := split or next(public, None)):
            raise InputError(f"The {track} track has no standard split. Give -T split=NAME.")
        self._store = home_split_store(home_of(slug := str(slug)))
        self.manifest = self._store.manifest_with_tasks(slug)
        if self.manifest.track != track:
            raise InputError(f"The split {slug!r} is of the {self.manifest.track} track, not of {track}.")
        if keep is not None and not (isinstance(keep, int) and keep > 0):
            raise InputError(f"keep_pictures is {keep!r}, and must be a whole number from 1.")
        self._budgets = budgets_under(self.manifest.rules, ablations).keeping(keep)
        self._renderer = open_proved_renderer(renderer, self._store.blobs)
        self._run(_Bridge("unused"), Path()).require_playable()

    async def play(self, state: TaskState, folder: Path) -> None:
        """The folder outlasts a failure, so that a retry pays for no turn again."""
        run, is_over = self._run(bridge := _Bridge(get_model().name), folder), True
        try:
            with ThreadPoolExecutor(1) as pool:
                playing = pool.submit(run.play, self._renderer, tasks=[str(state.sample_id)], concurrency=1)
                playing.add_done_callback(lambda _: bridge.requests.put(None))
                try:
                    await _serve(bridge, state)
                finally:
                    run.stop()
                    bridge.answers.put(None)
            playing.result()
        except BaseException as error:  # Inspect scores the sample as it stands.
            is_over = isinstance(error, LimitExceededError)
            raise
        finally:
            if (folder / FILE_NAME).exists():
                _keep(folder, state)
            if is_over:
                shutil.rmtree(folder)

    def _run(self, bridge: _Bridge, folder: Path) -> LocalRun:
        return LocalRun(self._store, self.manifest, bridge, folder, budgets=self._budgets, stream=False)


async def _serve(bridge: _Bridge, state: TaskState) -> None:
    own_thread = anyio.CapacityLimiter(1)  # The shared pool holds 40, which waiting samples would use up.
    while request := await anyio.to_thread.run_sync(
        bridge.requests.get, abandon_on_cancel=True, limiter=own_thread
    ):
        messages = messages_in(request)
        state.output = output = await get_model().generate(messages, tools_in(request))
        bridge.answers.put(answer_of(output))
        state.messages = [*messages, *(choice.message for choice in output.choices[:1])]


def _keep(folder: Path, state: TaskState) -> None:
    files, root = open_run(folder), folder.resolve()
    texts = {str(path.relative_to(root)): files.text(path).read() for path in files.paths()}
    state.store.set(STORE_KEY, texts)
    store_tally(state, score_folder(folder))
