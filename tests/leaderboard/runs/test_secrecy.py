"""Nothing of a hidden room reaches a stranger or the submitter, by any page or route."""

from uuid import uuid4

import pytest
from django.test import Client
from msgspec.structs import replace

from benchmark.track import TaskSource
from benchmark.tracks import TRACKS
from leaderboard.models import Episode, Submission
from leaderboard.moderation import seasons
from leaderboard.splits.indexing import index_split
from tests.support.endpoint import FINISH, LOOK, failure
from tests.support.rooms import box_room
from tests.support.site import KEY
from tests.support.walking import leaks, urls_about
from tests.support.wire import Say

NAMES = [f"walled_garden_{index}" for index in range(6)]
# In the first room alone, the sofa is an aquarium, and it is missed by 0.137 m: an IoU of 0.863 / 1.137.
SECRETS = {
    "a task's name": NAMES,
    "an object": ["aquarium"],
    "the model's words": ["I spy"],
    "an answer": ["3.137"],
    "one room's score": ["0.18975", "18.98", "19.0%"],
}


def room(name, blobs):
    plain = box_room(name, blobs)
    odd = replace(plain.targets[0], category="aquarium", group="aquarium")
    return replace(plain, targets=(odd, *plain.targets[1:])) if name == NAMES[0] else plain


def reply(request):
    first = Episode.objects.filter(pk=request.episode, task__name=NAMES[0]).exists()
    submit = (
        "submit_positions",
        {"predictions": [{"id": "sofa-0", "xyz_m": [3.137 if first else 3, 0, -0.5]}]},
    )
    return Say([[("list_entities", {}), *LOOK], [submit], [FINISH]][request.seen.turn], text="I spy")


@pytest.fixture
def garden(alice, worker, endpoint, split_store):
    """Two runs that have ended and are shown as widely as can be, and one that stopped midway."""
    source = lambda blobs: TaskSource(NAMES, lambda name: room(name, blobs), scorer="official")  # noqa: E731
    split = index_split(split_store.add("garden", TRACKS["mapping"], source, hidden=True))
    endpoint.reply = reply
    ended = [alice.submit(split="garden", public=True) for _ in range(2)]
    worker.drain()
    endpoint.reply = lambda r: failure(422, f"Cannot read {r.raw[-900:]}") if r.seen.turn == 2 else reply(r)
    paused = alice.submit(split="garden", public=True)
    worker.drain()
    assert [alice.read(run)["status"] for run in (*ended, paused)] == ["done", "done", "paused"]
    for run in (*ended, paused):
        Submission.objects.filter(pk=run).update(public_transcripts=True, share_token=uuid4())
    return split, list(Submission.objects.order_by("created_at"))


def test_no_route_shows_a_hidden_room_until_it_is_published(garden, alice, endpoint):
    split, runs = garden
    digests = [task.digest for task in split.tasks.all()] + [split.tasks.first().load(split.track).scene]
    secrets, urls = SECRETS | {"a file's hash": digests, "the key": [KEY]}, list(urls_about(split, runs))
    submitter = Client(headers={"Authorization": f"Bearer {alice.token}"})
    submitter.force_login(alice.user)
    type(split).objects.exclude(pk=split.pk).update(hidden=True)  # so that any picture at all is a leak
    assert leaks(Client(), urls, secrets | {"the endpoint": [endpoint.url]}) == {}
    assert leaks(submitter, urls, secrets) == {}

    # The same walk must be able to find each of them.
    alice.act(runs[2].pk, "cancel")
    seasons.retire_split(split, actor=None)
    seasons.publish_split(split, actor=None)
    assert leaks(submitter, urls, secrets).keys() == {*secrets, "a picture", "a file"} - {"the key"}
