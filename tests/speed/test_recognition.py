"""How often OWL-ViT names a target, in generated rooms and in the real apartments. See docs/rooms.md."""

import os
import secrets

import pytest

from benchmark.splits import seed_of, task_seeds
from benchmark.tracks import TRACKS
from scenes.blobs import Blobs
from scenes.datasets.paths import Folder
from scenes.render import open_renderer
from tests.shared_data import shared
from tests.speed.recognition.crops import crops_of
from tests.speed.recognition.naming import Naming
from tests.support.furniture import real_libraries

MAPPING = TRACKS["mapping"]
ROOMS = int(os.environ.get("RECOGNITION_ROOMS", 20))

pytestmark = pytest.mark.speed


@pytest.fixture(scope="module")
def blobs(tmp_path_factory):
    return Blobs(tmp_path_factory.mktemp("blobs"))


@pytest.fixture(scope="module")
def name_targets(blobs, pytestconfig):
    for package in ("torch", "transformers"):
        pytest.importorskip(package, reason="needs `uv sync --inexact --extra vision`")
    from tests.speed.recognition.owl import Owl

    owl, renderer = Owl(pytestconfig.cache.mkdir("owl")), open_renderer("cpu", blobs)

    def name_targets(title, source):
        crops = [crop for name in source.names for crop in crops_of(source.load(name), renderer)]
        naming = Naming(crops, owl.scores(crops))
        print(f"\n{title}: {naming.summary()}", *naming.confusions(12), sep="\n  ")
        return naming

    return name_targets


@pytest.fixture(scope="module")
def real(blobs, name_targets):
    return name_targets(
        "Real apartments", MAPPING.import_tasks(Folder(shared("data/official-sample")), blobs, {})
    )


@pytest.mark.parametrize("furniture", [False, True], ids=["built_in", "libraries"])
def test_generated_targets_are_named_at_least_as_often_as_real_ones(
    blobs, name_targets, real, furniture, figures
):
    seed = os.environ.get("RECOGNITION_SEED") or secrets.token_hex(4)
    options = {"furniture": real_libraries()} if furniture else {}
    source = MAPPING.generate_tasks(task_seeds(seed_of(seed), ROOMS), blobs, options)
    generated = name_targets(f"{ROOMS} rooms from seed {seed} {options}", source)
    what = f"Targets named right{' with libraries' * furniture}, beside real ones"
    figures.add(what, 100 * generated.by_target, "%", peer=100 * real.by_target, floor=75)
    assert generated.by_target >= real.by_target
    assert generated.by_category >= real.by_category
