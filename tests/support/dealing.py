"""Dealt splits: of the real generators, and of box rooms, whose scores are known."""

import json

import pytest

from benchmark.splits.dealing import new_dealt_split
from benchmark.track import Recipe, TaskSource
from benchmark.tracks import TRACKS
from tests.support.endpoint import FINISH, LOOK
from tests.support.rooms import box_room
from tests.support.wire import Say

ALL_TRACKS = ("mapping", "vqa", "driving")
WORDS = "I spy"


def add_dealt(split_store, track, *, slug="", count=2):
    manifest = new_dealt_split(slug or f"fresh_{track}", TRACKS[track], count, {})
    split_store.put_manifest(manifest)
    return manifest


def indexed(manifest):
    from leaderboard.splits.indexing import index_split

    return index_split(manifest)


def guesser(request):
    """Plays any track. In a room it puts the first object of the list just in front of the camera."""
    if not request.body.get("tools"):
        return Say(text=f"{WORDS}. The answer is (B).")
    if request.seen.turn != 1:
        return Say([FINISH] if request.seen.turn else [("list_entities", {}), *LOOK], text=WORDS)
    listing = next(message for message in request.body["messages"] if message["role"] == "tool")
    guess = {"id": json.loads(listing["content"])["entities"][0]["id"], "xyz_m": [0.137, 0, 0]}
    return Say([("submit_positions", {"predictions": [guess]})], text=WORDS)


def play_all(worker):
    """The preflights and the deals, and then the episodes."""
    worker.drain()
    worker.drain()


@pytest.fixture
def box_generator(monkeypatch):
    """The mapping track makes box rooms, each a little unlike any other. Returns the names made so far."""
    made = []

    def generate_tasks(seeds, blobs, options):
        def make(seed, name, index):
            made.append(name)
            return box_room(name, blobs, shade=int.from_bytes(seed[:4]) / 2**32)

        recipe = Recipe(TRACKS["mapping"].generator_version, options, list(seeds))
        return TaskSource.generated("room", recipe, make, scorer="official")

    monkeypatch.setattr(TRACKS["mapping"], "generate_tasks", generate_tasks)
    return made


@pytest.fixture
def fresh(site, split_store, box_generator):
    """A split that deals three box rooms."""
    return indexed(add_dealt(split_store, "mapping", slug="fresh", count=3))
