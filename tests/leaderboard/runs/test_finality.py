"""No route gives away a dealt run that could still go on. Once it is final and published, they all may."""

from uuid import uuid4

import msgspec
import pytest
from django.test import Client

from leaderboard.models import Episode, Split, Submission
from leaderboard.runs.status import fail_by_our_fault
from tests.support.dealing import ALL_TRACKS, WORDS, add_dealt, guesser, indexed, play_all
from tests.support.endpoint import failure
from tests.support.site import KEY
from tests.support.walking import leaks, urls_about

pytestmark = pytest.mark.slow
TRUTHS = {
    "mapping": lambda room: [target.id for target in room.targets],
    "vqa": lambda frame: [question.explanation for question in frame.questions if question.explanation],
    "driving": lambda scenario: [msgspec.to_builtins(scenario.ego)["packed"][:40]],
}


@pytest.mark.parametrize("track", ALL_TRACKS)
def test_no_route_shows_a_run_until_it_is_final(track, alice, worker, endpoint, split_store):
    def stopping(request):
        """One episode ends, and the other is stopped by an error that quotes its request."""
        is_second = Episode.objects.scored().filter(state="done").exists()
        return failure(402, f"Out of credit at {request.raw[-900:]}") if is_second else guesser(request)

    split, endpoint.reply = indexed(add_dealt(split_store, track)), stopping
    run_id = alice.submit(split=split.slug, concurrency=1)
    alice.act(run_id, "publish", transcripts=True)
    Submission.objects.update(share_token=uuid4())
    play_all(worker)
    run, state = Submission.objects.get(), alice.read(run_id)
    assert (state["status"], state["progress"]["done"]) == ("paused", 1)

    tasks = list(run.tasks())
    secrets = {
        "a task's name": [task.name for task in tasks],
        "a file's hash": [task.digest for task in tasks],
        "the truth": [fact for task in tasks for fact in TRUTHS[track](task.load(split.track))],
        "the model's words": [WORDS],
        "a score": ['"all_episodes":{"episodes":'],
    }
    owner = Client(headers={"Authorization": f"Bearer {alice.token}"})
    owner.force_login(alice.user)
    Split.objects.update(hidden=True)  # so that any picture at all is a leak
    urls = list(urls_about(split, [run]))
    assert leaks(Client(), urls, secrets) == leaks(owner, urls, secrets) == {}
    fail_by_our_fault(run, "It broke.")
    assert leaks(Client(), urls, secrets) == leaks(owner, urls, secrets) == {}

    endpoint.reply = guesser
    assert alice.act(run_id, "resume", api_key=KEY).status_code == 200
    worker.drain()
    never = {"the key": [KEY], "the endpoint": [endpoint.url]}
    assert leaks(Client(), urls, secrets | never).keys() == {*secrets, "a picture", "a file"}
