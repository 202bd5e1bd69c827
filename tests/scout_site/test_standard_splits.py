"""The public splits that every site has, when a release brings a new generator."""

from functools import partial

import pytest

from benchmark.splits import SplitStore, seed_of, task_seeds
from benchmark.splits.standard import home_of, is_standard, splits_repeated
from benchmark.track import Recipe, StandardSplit, TaskSource
from benchmark.tracks import TRACKS
from leaderboard.models import Split
from scout_site import demo

TRACK = TRACKS["mapping"]


@pytest.fixture
def release(split_store, monkeypatch):
    """Installs a version of a generator whose rooms are the three boxes, in an order of its own."""
    boxes = split_store.manifest("boxes")
    rooms = [split_store.task(boxes, name) for name in boxes.tasks]

    def generate_tasks(seeds, blobs, options):
        version = TRACK.generator_version
        for digest in TRACK.files_of(rooms[version % 3], split_store.blobs):
            blobs.put(split_store.blobs.get(digest))
        recipe = Recipe(version, options, list(seeds))
        return TaskSource.generated("room", recipe, lambda *_: rooms[version % 3], scorer="official")

    for track in TRACKS.values():
        monkeypatch.setattr(track, "standard_splits", [StandardSplit("open", 2)] * (track is TRACK))
    monkeypatch.setattr(TRACK, "generate_tasks", generate_tasks)
    return partial(monkeypatch.setattr, TRACK, "generator_version")


def start():
    demo.add_demo()
    return {split.slug: split for split in Split.objects.filter(slug__startswith="open")}


def test_an_upgraded_site_keeps_its_public_splits_and_gains_the_new_ones(site, release, client, monkeypatch):
    release(1)
    [old] = start().values()
    release(3)
    assert start() == (splits := start())
    assert list(splits) == ["open", "open-v3"]
    assert (splits["open"].manifest_digest, splits["open"].retired_at) == (old.manifest_digest, None)
    assert splits["open-v3"].tasks.first().digest != old.tasks.first().digest
    assert [split.submissions.count() for split in splits.values()] == [len(TRACK.baselines)] * 2

    monkeypatch.setattr("leaderboard.tracks.mapping.play.DEFAULT_SPLIT", "open")
    assert "/play/open-v3/1/" in client.get("/play/").context["game"]["view_url"]
    release(4)
    assert list(start()) == ["open", "open-v3", "open-v4"]


def test_a_split_that_the_host_imported_under_a_standard_name_is_not_followed(site, release, monkeypatch):
    monkeypatch.setattr(TRACK, "standard_splits", [StandardSplit("boxes", 2)])
    demo.add_demo()
    assert Split.objects.filter(slug__startswith="boxes").count() == 1


def test_the_copy_that_is_generated_on_demand_follows_the_generator(release, tmp_path, monkeypatch):
    def tasks(slug):
        return SplitStore(home_of(slug)).manifest(slug).tasks

    monkeypatch.setenv("SCOUT_HOME", str(tmp_path))
    release(1)
    old = tasks("open")
    release(2)
    assert old != tasks("open") == tasks("open-v2")
    assert home_of("open-v1") == tmp_path  # which this release cannot make


def test_a_standard_split_is_known_by_any_of_its_names():
    assert all(map(is_standard, ["dev", "dev-v3", "vqa-dev-v2"]))
    assert not any(map(is_standard, ["dev-vqa", "my-dev"]))


def test_a_seed_repeats_only_the_splits_of_its_generator_and_level(release, tmp_path):
    def repeated(slug, seed, count, **options):
        recipe = Recipe(TRACK.generator_version, options, task_seeds(seed_of(seed), count))
        return splits_repeated(store, TRACK, slug, recipe)

    release(1)
    store = SplitStore(tmp_path)
    store.add("mine", TRACK, partial(TRACK.generate_tasks, task_seeds(seed_of("a"), 3), options={}))
    assert repeated("train", "open", 50) == {"open": 2}  # though it is not stored here
    assert repeated("train", "a", 1) == {"mine": 1}
    assert repeated("open", "open", 2) == repeated("open-v1", "open", 2) == repeated("mine", "a", 3) == {}
    assert repeated("train", "b", 3) == repeated("train", "a", 3, level="easy") == {}
    release(2)
    assert repeated("train", "a", 3) == {}
