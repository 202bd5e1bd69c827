from functools import partial

import pytest

from benchmark.splits import SplitStore
from benchmark.splits.resuming import Resumption
from benchmark.tracks import TRACKS
from scenes.base.errors import InputError
from scenes.datasets.paths import Folder
from scenes.scene import load_scene
from tests.scenes.gltf_files import square
from tests.scenes.tiny_thor import INDEXED, SCENES, STAGES, write_tiny_thor
from tests.support.hub import REPO, serve_hub


@pytest.fixture
def dataset(tmp_path):
    return write_tiny_thor(tmp_path / "dataset")


def stage(number):
    return f"{STAGES}/{SCENES[INDEXED[number]][1]}.glb"


def add(split_store, dataset, slug="thor", progress=iter):
    """The manifest, and how many tasks were reused."""
    folder, track = Folder(dataset), TRACKS["mapping"]
    resumption, source = Resumption(folder, track.name, {}), partial(track.import_tasks, folder, options={})
    return split_store.add(slug, track, source, progress=progress, resumption=resumption), resumption.reused


def files(split_store):
    return sorted(path.relative_to(split_store.blobs.root) for path in split_store.blobs.root.rglob("*"))


def stop_after(count):
    def progress(names):
        yield from names[:count]
        raise KeyboardInterrupt

    return progress


def test_a_mended_dataset_carries_on_and_ends_as_a_clean_import_does(dataset, tmp_path):
    split_store, clean = SplitStore(tmp_path / "home"), SplitStore(tmp_path / "clean")
    (dataset / stage(2)).rename(tmp_path / "aside")
    with pytest.raises(InputError, match=INDEXED[2]):
        add(split_store, dataset)
    assert (split_store.slugs(), list(split_store.blobs.root.glob("??"))) == ([], [])
    next(split_store.blobs.root.glob(".import-*/??")).joinpath(".draft-cut-short").touch()
    (tmp_path / "aside").rename(dataset / stage(2))
    assert add(split_store, dataset) == (add(clean, dataset)[0], 2)
    assert files(split_store) == files(clean)


def test_a_task_whose_file_has_changed_is_made_again(dataset, tmp_path):
    split_store = SplitStore(tmp_path / "home")
    with pytest.raises(KeyboardInterrupt):
        add(split_store, dataset, progress=stop_after(3))
    square().write(dataset / stage(1))
    assert add(split_store, dataset) == (add(SplitStore(tmp_path / "clean"), dataset)[0], 2)


def test_the_same_import_does_not_run_twice_at_once(dataset, tmp_path):
    split_store = SplitStore(tmp_path / "home")

    def meanwhile(names):
        with pytest.raises(InputError, match="already running"):
            add(split_store, dataset)
        return names

    assert tuple(add(split_store, dataset, progress=meanwhile)[0].tasks) == INDEXED


def test_a_taken_name_is_refused_before_any_task_is_made(dataset, tmp_path):
    split_store, track = SplitStore(tmp_path / "home"), TRACKS["mapping"]
    split_store.add(
        "thor", track, partial(track.import_tasks, Folder(dataset), options={"batch": "original_10"})
    )
    with pytest.raises(InputError, match="never changes"):
        add(split_store, dataset, progress=lambda names: pytest.fail("It began."))


@pytest.mark.slow
def test_an_import_killed_in_a_download_repeats_neither_a_file_nor_a_task(service, dataset, tmp_path):
    with serve_hub(dataset) as hub:
        command, environment = ["scenes", "import", REPO, "--split", "thor"], hub.environment(tmp_path / "hf")
        hub.stall_at = stage(2)
        process = service.spawn(*command, **environment)
        service.wait(hub.stalled.is_set)
        process.kill()
        process.wait(30)
        hub.stall_at = None
        assert "had imported 2 of them" in service.run(*command, **environment).stdout
    manifest = service.split_store.manifest("thor")
    assert manifest == add(SplitStore(tmp_path / "clean"), dataset)[0]
    assert len(hub.sent) == len(set(hub.sent))
    for name in INDEXED:
        scene = load_scene(service.split_store.blobs, service.split_store.task(manifest, name).scene)
        assert all(service.split_store.blobs.get(asset) for asset in scene.assets)
