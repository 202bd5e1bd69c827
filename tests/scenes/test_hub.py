import pytest
from huggingface_hub import constants

from scenes.base.errors import InputError
from scenes.blobs import Blobs
from scenes.hub import open_folder
from scenes.official import open_dataset
from tests.scenes.gltf_files import box
from tests.scenes.tiny_dataset import NAMES, write_tiny_dataset
from tests.scenes.tiny_thor import INDEXED, OBJECTS, write_tiny_thor
from tests.support.hub import REPO, serve_hub
from tests.support.questions import VQA, write_question_file

APPLE = f"{OBJECTS}/Apple_3.glb"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with serve_hub(write_tiny_thor(tmp_path / "served")) as hub:
        # The client reads its variables once, when it is imported.
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield hub


@pytest.fixture
def load(tmp_path):
    def load(source=REPO, name=INDEXED[0]):
        folder = open_folder(str(source), downloads=tmp_path / "downloads")
        return open_dataset(folder).load_room(name, Blobs(tmp_path / "blobs"))

    return load


def test_a_room_from_the_hub_is_the_one_from_a_folder_and_takes_only_its_own_files(hub, load):
    assert load() == load(hub.folder)
    assert sorted(name.rpartition("/")[2] for name in hub.sent) == [
        *[
            "Apple_3.glb",
            "Bookcase_4.glb",
            "FloorPlan2_physics.glb",
            "FloorPlan2_physics.scene_instance.json",
        ],
        *["Painting_5.glb", "Table_1.glb", "ground_truth.json", "prepared_80_index.json"],
    ]


@pytest.mark.parametrize(("under", "pattern"), [("", "*.*"), ("", "*.json"), ("benchmark", "*.json")])
def test_the_hub_finds_the_files_that_a_folder_does(hub, tmp_path, under, pattern):
    (hub.folder / "benchmark.json").write_text("{}")
    folders = [open_folder(str(source), downloads=tmp_path / "downloads") for source in (REPO, hub.folder)]
    remote, local = ([folder.name_of(path) for path in folder.find(under, pattern)] for folder in folders)
    assert remote == local != []


def test_a_question_file_imports_from_the_hub(hub, tmp_path):
    hub.folder = write_question_file(tmp_path / "questions")

    def frames(source):
        folder = open_folder(str(source), downloads=tmp_path / "downloads")
        tasks = VQA.import_tasks(folder, Blobs(tmp_path / "blobs"), {})
        return [tasks.load(name) for name in tasks.names]

    assert frames(REPO) == frames(hub.folder) != []


def test_files_that_configs_and_urdfs_name_are_fetched_too(hub, load):
    write_tiny_dataset(hub.folder)
    assert load(name=NAMES[0]) == load(hub.folder, NAMES[0])


def test_only_files_that_changed_there_or_were_damaged_here_are_fetched_again(hub, load, tmp_path):
    before = load()
    box(0.1).paint(baseColorFactor=[0, 1, 0, 1]).write(hub.folder / APPLE)
    (tmp_path / "downloads" / REPO / OBJECTS / "Table_1.glb").write_bytes(b"")
    hub.sent.clear()
    assert before != load(f"hf://datasets/{REPO}@main") == load(hub.folder)
    assert sorted(hub.sent) == [APPLE, f"{OBJECTS}/Table_1.glb"]


@pytest.mark.parametrize(("fault", "cause"), [("damaged", "arrived damaged"), ("forbidden", "at http")])
def test_a_failed_download_is_named_and_can_be_tried_again(hub, load, fault, cause):
    getattr(hub, fault).add(APPLE)
    with pytest.raises(InputError, match=rf"ithor_kitchen_2: .*Apple_3\.glb.*{cause}"):
        load()
    getattr(hub, fault).clear()
    assert load() == load(hub.folder)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("someone/Other", "no folder someone/Other, and no such dataset"),
        (f"{REPO}@v9", "no such revision"),
        ("../missing", "neither a folder nor"),
        ("missing", "neither a folder nor"),
    ],
)
def test_a_wrong_name_is_explained(hub, load, source, cause):
    with pytest.raises(InputError, match=cause):
        load(source)


def test_a_file_that_the_dataset_lacks_is_named(hub, load):
    (hub.folder / APPLE).unlink()
    with pytest.raises(InputError, match=f"has no file {APPLE}"):
        load()
