"""A run's download and an episode's transcript, through all middleware. Nothing of either is cached."""

import io
import json
import statistics
import zipfile

import pytest

from leaderboard.splits.indexing import index_split
from tests.speed import sightseer
from tests.speed.measuring import cpu_ms
from tests.speed.samples import USUAL_TASKS, fresh_tasks
from tests.support import populated
from tests.support.long_episode import long_plan
from tests.support.site import Account

pytestmark = pytest.mark.speed

TURNS = 100
PLANS = {
    "3 calls a reply": lambda room: [sightseer.calls(turn, TURNS) for turn in range(TURNS)],
    "5 calls a reply": lambda room: long_plan(room, marks_per_turn=1),
    "33 calls a reply": long_plan,
}


@pytest.fixture(scope="module")
def rooms(split_store):
    return fresh_tasks("mapping", 4, split_store.blobs)


@pytest.fixture
def played(db, split_store, renderer, rooms, monkeypatch):
    """The owner's client, and a run that plays one plan in each room."""

    def play(plan, count):
        monkeypatch.setattr(populated, "plan_of", lambda room, turns: PLANS[plan](room))
        monkeypatch.setattr(populated, "USUAL_TURNS", TURNS)
        owner, slug = Account("olive", None), f"read-{count}-{plan.split()[0]}"
        split = index_split(populated.add_repeats(split_store, slug, "mapping", rooms, count))
        return owner.api, populated.add_played_run(split, owner.user, len(rooms), TURNS, renderer)

    return play


def fetched(client, path):
    """The body, and the median of the CPU seconds that it takes."""

    def get():
        return b"".join(client.get(path).streaming_content)

    return get(), statistics.median(cpu_ms(get) for _ in range(5)) / 1e3


@pytest.mark.parametrize("plan", list(PLANS)[:2])
def test_a_download_of_80_rooms_of_100_turns(played, figures, plan):
    client, run = played(plan, USUAL_TASKS["mapping"])
    body, cpu_s = fetched(client, f"/api/v1/submissions/{run.pk}/download/")
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        traces = [archive.read(name) for name in archive.namelist() if name.endswith(".jsonl")]
    assert [trace.count(b'"api_seconds"') for trace in traces] == [TURNS] * USUAL_TASKS["mapping"]
    figures.add(f"A download of 80 rooms of 100 turns, {plan}", cpu_s, "s", limit=0.4)


@pytest.mark.parametrize("plan", list(PLANS)[1:])
def test_a_transcript_of_100_turns(played, figures, rooms, plan):
    """The mean over a few rooms, since the cost grows with a room's objects."""
    client, run = played(plan, len(rooms))
    each = [fetched(client, f"/api/v1/submissions/{run.pk}/episodes/{e.pk}/") for e in run.episodes.all()]
    assert {len(json.loads(body)["turns"]) for body, _ in each} == {TURNS}
    figures.add(f"A transcript of 100 turns, {plan}", statistics.fmean(s for _, s in each), "s", limit=0.15)
