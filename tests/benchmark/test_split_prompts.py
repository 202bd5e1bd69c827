"""A split is played in its own words, and only by a release that knows its protocol."""

import hashlib
import json

import pytest
from msgspec import UNSET
from msgspec.structs import replace

import scoutkit
from benchmark.splits import Manifest
from benchmark.tracks import TRACKS
from tests.support.rooms import add_box_split
from tests.support.traffic import add_short_split, always

OWN = {"instructions": "Words of this split alone.", "decision": "Head $direction."}


def copy_of(split_store, slug, **changes):
    split_store.put_manifest(copy := replace(add_short_split(split_store, "short"), slug=slug, **changes))
    return copy


def sent_own_words(endpoint):
    bodies = [json.dumps(request.body) for request in endpoint.requests]
    return len(bodies) > 2 and all(OWN["instructions"] in body and "Head " in body for body in bodies)


def test_a_new_split_stores_its_tracks_prompts(split_store):
    assert split_store.manifest("boxes").pinned_prompts == TRACKS["mapping"].prompts != {}


@pytest.mark.parametrize(
    ("track", "digest"), [("mapping", "83032a02204d"), ("vqa", "db4dff62e49d"), ("driving", "df93074948ca")]
)
def test_a_split_without_prompts_has_those_of_the_first_release(track, digest):
    prompts = Manifest("old", track, 1, "any", False, {}).prompts
    assert hashlib.sha256(json.dumps(prompts).encode()).hexdigest()[:12] == digest
    assert prompts.keys() <= TRACKS[track].prompts.keys()


def test_a_split_that_is_added_again_keeps_its_words_and_its_version(split_store):
    old = copy_of(split_store, "wordless", pinned_prompts=UNSET, protocol_version=1)
    assert add_short_split(split_store, "wordless").digest == old.digest


def test_a_local_run_is_sent_the_splits_words_and_is_no_variant(split_store, run, endpoint, tmp_path):
    copy_of(split_store, "worded", pinned_prompts=OWN)
    endpoint.reply = always("E")
    run("--split", "worded")
    assert sent_own_words(endpoint)
    assert json.loads((tmp_path / "run" / "clear_road" / "run_info.json").read_text())["variant"] == []


def test_a_run_on_a_site_is_sent_the_splits_words(split_store, alice, worker, endpoint):
    from leaderboard.splits.indexing import index_split

    index_split(copy_of(split_store, "worded", pinned_prompts=OWN))
    endpoint.reply = always("E")
    run = alice.submit(split="worded")
    worker.drain()
    assert (alice.read(run)["status"], sent_own_words(endpoint)) == ("done", True)


def test_an_ablation_overrides_the_splits_words_one_by_one(split_store):
    copy_of(split_store, "worded", pinned_prompts=OWN)
    seen, _ = scoutkit.make("driving", split="worded", prompts={"decision": "Go."}).reset(seed=0)
    assert (seen["instructions"], seen["text"]) == (OWN["instructions"], "Go.")


def test_a_missing_tool_is_still_announced_in_a_splits_own_words(split_store):
    boxes = add_box_split(split_store, "one-box", count=1)
    split_store.put_manifest(replace(boxes, slug="worded-box", pinned_prompts={"instructions": "Map it."}))
    seen, _ = scoutkit.make(split="worded-box", without_tools=["move_camera"]).reset(seed=0)
    assert seen["instructions"] == "Map it.\n\nThis time you do not have: move_camera."


def test_a_later_protocol_is_neither_played_nor_checked_nor_scored(split_store, scout, tmp_path):
    copy_of(split_store, "later", protocol_version=99)
    play = ("run", "--baseline", "straight", "--out", folder := tmp_path / "run", "--split")
    outputs = [scout(*play, "later", status=1), scout("scenes", "check", "--split", "later", status=1)]
    assert not folder.exists()
    scout(*play, "short")
    settings = json.loads((path := folder / "scout_run.json").read_text())
    path.write_text(json.dumps(settings | {"protocol_version": 99}))
    for refusal in (*outputs, scout("score", folder, status=1)):
        assert "version 99 of the driving track's protocol" in refusal.output


def test_a_site_neither_lists_nor_plays_a_later_protocol(site, alice, worker, endpoint):
    from leaderboard.models import Split

    run = alice.submit()
    Split.objects.filter(slug="boxes").update(protocol_version=99)
    worker.drain()
    assert (alice.read(run)["status"], endpoint.requests) == ("queued", [])
    assert [split["slug"] for split in alice.api.get("/api/v1/splits/").json()["results"]] == ["secret"]
    refusal = alice.try_submit()
    assert (refusal.status_code, "later version" in refusal.json()["detail"]) == (404, True)
