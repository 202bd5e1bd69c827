"""Control rooms, attempt numbers, and what a hidden run's errors may say."""

import pytest

from benchmark.splits import SplitStore, task_seeds
from benchmark.track import Recipe, TaskSource
from benchmark.tracks import TRACKS
from leaderboard.models import Episode, Submission, Task
from leaderboard.splits.indexing import index_split
from tests.support.endpoint import FINISH, PLAN, PLAN_SCORES, SUBMIT, failure, follow
from tests.support.rooms import box_room
from tests.support.wire import Say


@pytest.fixture
def season(site, split_store: SplitStore, monkeypatch):
    """A generated hidden split. Its generator makes box rooms, whose scores are known."""

    def generate(seeds, blobs, options):
        names = [f"room_{seed.hex()[:8]}" for seed in seeds]
        recipe = Recipe(1, options, list(seeds))
        return TaskSource(names, lambda name: box_room(name, blobs), scorer="official", recipe=recipe)

    track = TRACKS["mapping"]
    monkeypatch.setattr(track, "generate_tasks", generate)
    source = lambda blobs: generate(task_seeds(b"season", 4), blobs, {})  # noqa: E731
    return index_split(split_store.add("season", track, source, hidden=True))


def is_control(request):
    return Episode.objects.filter(pk=request.episode, control=True).exists()


def test_a_self_hosted_run_plays_eight_rooms_of_its_own_outside_its_score(
    season, alice, bob, worker, endpoint
):
    prices = {"prices": {"input": 1, "output": 1}}
    runs = [account.submit(split="season", endpoint=prices) for account in (alice, bob)]
    worker.drain()
    controls = [
        {*Task.objects.filter(split=None, episode__submission=run).values_list("digest")} for run in runs
    ]
    assert ([len(rooms) for rooms in controls], controls[0] & controls[1]) == ([8, 8], set())
    state = alice.read(runs[0])
    assert (state["progress"], state["usage"]["replies"]) == ({"done": 4, "total": 4}, 2 + 12 * len(PLAN))
    assert state["scores"]["all_episodes"]["episodes"] == 4
    assert state["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert list(Submission.objects.values_list("flag", flat=True)) == ["", ""]
    run = Submission.objects.get(pk=runs[0])
    one_episode = sum(turn.cost_usd for turn in run.episodes.scored()[0].turns.all())
    assert run.standings.get().cost_per_task_usd == pytest.approx(one_episode)


def test_controls_are_mixed_in_at_random(season, alice, worker, endpoint):
    endpoint.after_preflight(lambda request: Say([FINISH]))
    for _ in range(3):
        alice.submit(split="season", concurrency=1)
    worker.drain()
    controls = dict(Episode.objects.filter(task__isnull=False).values_list("id", "control"))
    by_id = {str(episode): control for episode, control in controls.items()}
    played = [by_id[request.episode] for request in endpoint.requests if request.episode in by_id]
    orders = {tuple(played[start : start + 12]) for start in (0, 12, 24)}
    assert (len(played), len(orders) > 1) == (36, True)  # Three alike would be 1 in 245,025.


def test_a_run_that_knows_only_the_hidden_rooms_is_flagged_for_staff_alone(season, alice, worker, endpoint):
    endpoint.after_preflight(lambda request: Say([FINISH] if is_control(request) else [SUBMIT, FINISH]))
    run = alice.submit(split="season")
    worker.drain()
    assert "40.00% on the split but 0.00% on 8 control tasks" in Submission.objects.get().flag
    assert "control" not in alice.api.get(f"/api/v1/submissions/{run}/").text
    assert "standard errors" not in alice.pages.get(f"/submissions/{run}/").text


def test_known_providers_and_public_splits_get_no_controls(season, alice, worker):
    Submission.objects.filter(pk=alice.submit(split="season")).update(provider="OpenAI")
    alice.submit(split="boxes")
    worker.drain()
    assert (
        Submission.objects.filter(status="done").count(),
        Episode.objects.filter(control=True).count(),
    ) == (2, 0)


def test_the_estimate_counts_the_controls(season, alice):
    def tokens(base_url):
        query = {"base_url": base_url, "model": "m"}
        return alice.api.get("/api/v1/splits/season/estimate/", query).json()["input_tokens"]

    assert tokens("https://lab.example.org/v1") == 3 * tokens("https://api.openai.com/v1")


def test_an_attempt_is_any_run_that_got_past_its_preflight(alice, bob, worker, endpoint):
    def attempt(account, reply, **fields):
        endpoint.reply = reply
        run = account.submit(**{"split": "secret"} | fields)
        worker.drain()
        return account.read(run)["attempt"], run

    assert attempt(alice, lambda request: failure(401, "bad key"))[0] is None
    number, paused = attempt(
        alice, lambda r: failure(401, "bad key") if r.seen.turn == 2 else follow(PLAN)(r)
    )
    assert (number, alice.act(paused, "cancel").json()["attempt"]) == (1, 1)
    assert attempt(alice, follow(PLAN))[0] == 2
    assert (attempt(bob, follow(PLAN))[0], attempt(alice, follow(PLAN), split="boxes")[0]) == (1, 1)


@pytest.mark.parametrize(("split", "quoted"), [("boxes", True), ("secret", False)])
def test_an_error_that_quotes_a_hidden_room_is_not_shown(alice, worker, endpoint, split, quoted):
    endpoint.after_preflight(
        lambda r: failure(402, "Out of credit near sofa-0") if r.seen.turn else Say(PLAN[0])
    )
    run = alice.submit(split=split)
    worker.drain()
    reason = alice.read(run)["reason"]
    assert ("sofa-0" in reason, "HTTP 402" in reason, "no credit left" in reason) == (quoted, True, True)
