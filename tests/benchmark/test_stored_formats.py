"""Stored files name their format. Older ones keep their hashes, and newer ones are refused."""

import json
import tomllib
from functools import partial

import msgspec
import pytest

from benchmark.splits import SplitStore, load_task, seed_of, task_seeds
from benchmark.splits.checking import check_split
from benchmark.tracks import TRACKS
from scenes.base.formats import NewerFormatError
from scout_site.remote.pulling import pull_split
from tests.support.questions import import_questions, write_question_file
from tests.support.recordings import read_folder
from tests.support.rooms import add_box_split
from tests.support.traffic import add_short_split


def add_quiz(split_store, slug):
    return import_questions(split_store, slug, write_question_file(split_store.blobs.root.parent / "data"))


def add_generated_drive(split_store, slug):
    seeds, track = task_seeds(seed_of("formats"), 1), TRACKS["driving"]
    return split_store.add(slug, track, partial(track.generate_tasks, seeds, options={}))


def without_format(split_store, manifest):
    """The same split under the name `old`, as it was stored before its track's files named their format."""
    files = {name: split_store.blobs.get(digest) for name, digest in manifest.tasks.items()}
    tasks = {name: split_store.blobs.put(data.replace(b',"format":1', b"")) for name, data in files.items()}
    assert not set(tasks.values()) & set(manifest.tasks.values())
    split_store.put_manifest(old := msgspec.structs.replace(manifest, slug="old", tasks=tasks))
    return old


@pytest.mark.parametrize("add", [partial(add_box_split, count=1), add_quiz, add_short_split])
def test_a_task_names_its_format_and_a_newer_one_is_refused(tmp_path, add):
    manifest = add(split_store := SplitStore(tmp_path), "new")
    task = json.loads(split_store.blobs.get(next(iter(manifest.tasks.values()))))
    assert task["format"] == json.loads(split_store.manifest_bytes("new"))["format"] == 1
    with pytest.raises(NewerFormatError, match="format 2"):
        load_task(
            TRACKS[manifest.track], split_store.blobs, split_store.blobs.put(b'{"format":2,"shape":"any"}')
        )


@pytest.mark.parametrize("add", [add_quiz, add_generated_drive])
def test_an_older_split_is_read_and_added_again_unchanged(tmp_path, add):
    new = add(split_store := SplitStore(tmp_path), "new")
    old = without_format(split_store, new)
    assert [split_store.task(old, name) for name in old.tasks] == [
        split_store.task(new, name) for name in new.tasks
    ]
    assert add(split_store, "old").digest == old.digest


def test_an_older_split_still_comes_out_of_its_seeds(tmp_path, renderer):
    old = without_format(split_store := SplitStore(tmp_path), add_generated_drive(split_store, "new"))
    assert check_split(split_store, old, renderer)[-1].passed


def test_an_older_split_is_pulled_with_its_hash(tmp_path, live_server, transactional_db, settings):
    from leaderboard.splits.indexing import index_split
    from scout_site.remote.site_client import SiteClient

    settings.SCOUT_HOME = tmp_path / "site"
    old = without_format(split_store := SplitStore(settings.SCOUT_HOME), add_short_split(split_store, "new"))
    index_split(old)
    pulled = pull_split(SiteClient(live_server.url, ""), "old", SplitStore(tmp_path / "mine"), progress=iter)
    assert pulled.digest == old.digest


def test_a_newer_manifest_is_refused(tmp_path):
    (tmp_path / "splits").mkdir()
    (tmp_path / "splits" / "next.json").write_text('{"format": 2, "tasks": []}')
    with pytest.raises(NewerFormatError, match=r"next\.json comes from a newer release"):
        SplitStore(tmp_path).manifest("next")


def test_a_newer_run_folder_is_neither_resumed_nor_scored(run, scout, endpoint, tmp_path):
    run("--tasks", "box_room_0")
    settings = json.loads((path := tmp_path / "run" / "scout_run.json").read_text())
    assert settings["format"] == 2
    path.write_text(json.dumps(settings | {"format": 3, "budgets": "of another shape"}))
    before, paid = read_folder(path.parent), len(endpoint.requests)
    assert "newer release of Scout" in run(status=1).output
    assert "newer release of Scout" in scout("score", path.parent, status=1).output
    assert (read_folder(path.parent), len(endpoint.requests)) == (before, paid)


def test_an_export_of_questions_names_its_format(scout, quiz, tmp_path):
    scout("vqa", "export", "--split", "quiz", "--out", tmp_path / "out")
    assert tomllib.loads((tmp_path / "out" / "scout_export.toml").read_text()) == {
        "format": 1,
        "questions": 10,
    }
