"""Resuming, `scout run`, the other tracks and the baselines."""

import json
import secrets
import statistics
import time
from functools import partial
from itertools import pairwise

import pytest

from benchmark.clients.endpoint import Endpoint
from benchmark.clients.transport import HttpTransport
from benchmark.faults import StoppedError
from benchmark.runs.folder_log import FolderLog
from benchmark.runs.local import LocalRun
from benchmark.tracks import TRACKS
from leaderboard.models import Turn
from leaderboard.runs.submitting import submit_baselines
from leaderboard.splits.indexing import index_split
from tests.speed.measuring import cpu_ms
from tests.speed.sightseer import MODELS, settings, sightseer
from tests.support.site import Account

pytestmark = pytest.mark.speed


def add_fresh(split_store, track_name, count):
    track, seeds = TRACKS[track_name], [secrets.token_bytes(32) for _ in range(count)]
    source = partial(track.generate_tasks, seeds, options={})
    return split_store.add(f"fresh-{secrets.token_hex(4)}", track, source, hidden=False)


def test_resuming_at_turn_100(split_store, worker, figures, monkeypatch):
    """From the claim until the hundredth request is ready again."""
    slug, send, resumes_ms, started = (
        index_split(add_fresh(split_store, "mapping", 1)).slug,
        HttpTransport.send,
        [],
        [],
    )

    def stop_at_the_last(transport, body, *, turn, stream):
        if turn == 99 and len(resumes_ms) < 5:
            resumes_ms.extend(1e3 * (time.process_time() - at) for at in started[-1:])
            started.append(time.process_time())
            raise StoppedError
        return send(transport, body, turn=turn, stream=stream)

    monkeypatch.setattr(HttpTransport, "send", stop_at_the_last)
    with sightseer() as endpoint:
        owner = Account("owner", endpoint)
        run = owner.submit(split=slug, endpoint=settings("anthropic"))
        worker.start()[0].result()
    assert (owner.read(run)["status"], owner.read(run)["usage"]["replies"]) == ("done", 102)
    figures.add("Handing back and resuming an episode at turn 100", statistics.median(resumes_ms), "ms")


def test_scout_run_at_turns_100_and_1000(split_store, renderer, figures, monkeypatch, tmp_path):
    """Just after turn 100, when the pictures are used up, so that neither draws."""
    manifest, save, marks = add_fresh(split_store, "mapping", 1), FolderLog.save_reply, []
    monkeypatch.setattr(
        FolderLog, "save_reply", lambda *given: (marks.append(time.process_time()), save(*given))[1]
    )
    budgets = TRACKS["mapping"].budgets.changed(max_turns=1_000)
    with sightseer(turns=1_000) as endpoint:
        run = LocalRun(
            split_store, manifest, Endpoint("chat", endpoint.url, MODELS["chat"]), tmp_path, budgets=budgets
        )
        run.play(renderer, tasks=list(manifest.tasks), concurrency=1)
    closing_ms = 1e3 * (time.process_time() - marks[-1])
    turns_ms = [1e3 * (later - earlier) for earlier, later in pairwise(marks)]
    (trace,) = tmp_path.glob("*/agent_trace.jsonl")
    assert sum("turn" in json.loads(line) for line in trace.read_text().splitlines()) == 1_000
    late, early = statistics.median(turns_ms[-30:]), statistics.median(turns_ms[100:130])
    figures.add("scout run, turn 1,000 beside turn 100", late, "ms", peer=early)
    figures.add("scout run, the trace and scores after 1,000 turns", closing_ms, "ms")


@pytest.mark.parametrize("track", ["vqa", "driving"])
def test_a_turn_of_a_track_without_tools(track, split_store, worker, figures):
    slug = index_split(add_fresh(split_store, track, 6)).slug
    with sightseer() as endpoint:
        owner = Account("owner", endpoint)
        for _ in range(2):  # The first loads the code.
            run = owner.submit(split=slug, endpoint=settings("chat"))
            run_ms = cpu_ms(worker.drain)
    state = owner.read(run)
    assert state["status"] == "done"
    figures.add(f"A turn of {track} in a worker, all counted", run_ms / state["usage"]["replies"], "ms")


@pytest.mark.parametrize("track", TRACKS)
def test_the_baselines(track, split_store, worker, figures):
    split = index_split(add_fresh(split_store, track, 4))
    submit_baselines(split)
    all_ms = cpu_ms(worker.drain)
    assert [run.status for run in split.submissions.all()] == ["done"] * len(split.track.baselines)
    figures.add(f"All baselines of {track} on a task, {Turn.objects.count() // 4} turns", all_ms / 4e3, "s")
