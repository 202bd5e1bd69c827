import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmark.splits import SplitStore, task_seeds
from benchmark.tracks import TRACKS
from scenes.base.errors import InputError
from scenes.blobs import Blobs
from scenes.contact import intersect, world_triangles
from scenes.rooms import shapes
from scenes.rooms.catalogue import CATALOGUE
from scenes.rooms.kinds import KINDS
from scenes.rooms.ledges import open_ledges
from scenes.rooms.library_categories import ADDED, TOPS
from scenes.rooms.model import Use
from scenes.rooms.stocked import catalogue_for
from scenes.scene import load_scene
from scenes.sweethome.labels import labels
from scenes.sweethome.library import FOLDER_VARIABLE
from tests.support.furniture import real_libraries, write_library, write_stand_in

MAPPING = TRACKS["mapping"]
SEEDS = task_seeds(bytes(32), 5)
TOUCH_M = 0.001


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    return tmp_path


def highest_m(triangles_m, x_m, y_m):
    """Where a drop of water would land, or -1."""
    a, b, c = (triangles_m - (x_m, y_m, 0)).transpose(1, 0, 2)
    weights = np.column_stack([np.cross(b, c)[:, 2], np.cross(c, a)[:, 2], np.cross(a, b)[:, 2]])
    upright = np.abs(weights.sum(axis=1)) < 1e-12
    weights = weights[~upright] / weights[~upright].sum(axis=1, keepdims=True)
    return (weights * triangles_m[~upright, :, 2]).sum(axis=1)[(weights > -1e-9).all(axis=1)].max(initial=-1)


def assert_is_bare_surface(ledge, triangles_m):
    (x_m, y_m, z_m), (width_m, depth_m, _) = ledge.center_m, ledge.size_m
    for across, along in itertools.product(np.linspace(-0.5, 0.5, 7), repeat=2):
        landing_m = highest_m(triangles_m, x_m + across * width_m, y_m + along * depth_m)
        assert landing_m == pytest.approx(z_m, abs=TOUCH_M / 2)


def block(width_m, depth_m, height_m, x_m=0, y_m=0):
    mesh = shapes.box((width_m, depth_m, height_m))
    return mesh.positions[mesh.triangles] + np.array([x_m, y_m, 0])


def test_a_ledge_is_nearly_all_of_a_plain_top():
    (ledge,) = open_ledges(block(1.2, 0.6, 0.75), Use.DESK)
    assert ledge.size_m[:2] == pytest.approx((1.18, 0.58), abs=0.006)
    assert ledge.center_m == pytest.approx((0, 0, 0.75), abs=0.003)


def test_a_sloping_top_has_no_ledge():
    assert open_ledges(block(1, 1, 0.75) @ np.array([[1, 0, 0.01], [0, 1, 0], [0, 0, 1]]), Use.DESK) == ()


@settings(max_examples=25)
@given(st.lists(st.tuples(*[st.floats(0.02, 0.9)] * 3, *[st.floats(-0.5, 0.5)] * 2), min_size=1, max_size=5))
def test_ledges_are_bare_surface_on_any_heap_of_blocks(blocks):
    triangles_m = np.concatenate([block(*numbers) for numbers in blocks])
    for ledge in open_ledges(triangles_m, Use.SIDE):
        assert_is_bare_surface(ledge, triangles_m)


def test_every_label_has_a_place_in_some_room():
    assert {label.category for label in labels()} - set(CATALOGUE) == set(ADDED)
    assert {kind for kinds, _ in ADDED.values() for kind in kinds} <= {kind.name for kind in KINDS}


@pytest.mark.slow
def test_nothing_floats_or_intersects_on_models_whose_box_is_not_all_surface(folder, monkeypatch):
    monkeypatch.setattr("scenes.rooms.stocked._DESIGN_WEIGHT", 0)
    for name in ("Scopia", "BlendSwap-CC-0"):
        write_stand_in(folder, name)
    blobs = Blobs(folder / "blobs")
    source = MAPPING.generate_tasks(task_seeds(bytes(32), 10), blobs, {"furniture": True})
    on_library_models = 0
    rooms = [source.load(name) for name in source.names]
    for room in rooms:
        stage, *objects = world_triangles(blobs, room)
        drawn_targets = objects[: len(room.targets)]
        parts = load_scene(blobs, room.scene).parts
        stocked = {part.object_id - 1 for part in parts if part.object_id and part.color == (1, 0, 0)}
        shrunk = [
            target.center_m + (drawn - target.center_m) * (1 - TOUCH_M / target.size_m)
            for target, drawn in zip(room.targets, drawn_targets, strict=True)
        ]
        for (index, drawn), target in zip(enumerate(drawn_targets), room.targets, strict=True):
            assert not any(intersect(shrunk[index], shrunk[other]) for other in stocked - {index}), target.id
            lowered = drawn - (0, 0, TOUCH_M)
            hosts = {
                number
                for number, other in enumerate(objects)
                if number != index and intersect(lowered, other)
            }
            nudged = [lowered, *(drawn + TOUCH_M * way for way in (*np.eye(3)[:2], *-np.eye(3)[:2]))]
            assert hosts or any(intersect(moved, stage) for moved in nudged), target.id
            on_library_models += bool(hosts & stocked)
    assert on_library_models >= 5
    assert {target.category for room in rooms for target in room.targets} & set(ADDED)


def test_a_recipe_names_its_libraries_and_is_unmoved_by_more_being_installed(folder):
    write_stand_in(folder, "KatorLegaz")
    split_store = SplitStore(folder / "home")
    manifest = split_store.add(
        "one", MAPPING, lambda blobs: MAPPING.generate_tasks(SEEDS[:1], blobs, {"furniture": True})
    )
    assert manifest.recipe.options == {"furniture": ["KatorLegaz"]}
    write_stand_in(folder, "Scopia")
    again = MAPPING.generate_tasks(manifest.recipe.seeds, split_store.blobs, manifest.recipe.options)
    assert again.load("room_000") == split_store.task(manifest, "room_000")


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        (True, "no furniture library in .* Install Debian's sweethome3d-furniture"),
        (["Scopia"], r"Scopia\.sh3f, which is missing\. Install Debian's sweethome3d-furniture"),
        (["../other"], "no furniture library named '../other'"),
    ],
)
def test_a_missing_library_is_refused_before_any_room_is_made(folder, wanted, cause):
    with pytest.raises(InputError, match=cause):
        MAPPING.generate_tasks(SEEDS, Blobs(folder), {"furniture": wanted})


def test_a_library_that_lacks_a_model_is_refused(folder):
    write_library(folder / "Scopia.sh3f", {})
    with pytest.raises(InputError, match=r"Scopia\.sh3f has no model 'Scopia#"):
        catalogue_for({"furniture": True})


@pytest.mark.slow
def test_every_installed_model_loads_and_its_ledges_are_bare_surface():
    libraries = real_libraries()
    catalogue, _ = catalogue_for({"furniture": libraries})
    for label in (label for label in labels() if label.library in libraries):
        model = catalogue.model(label)
        assert 0.005 < min(model.size_m) <= max(model.size_m) < 3, label
        assert all(np.isfinite(surface.mesh.normals).all() for surface in model.surfaces), label
        assert bool(model.ledges) == (label.category in TOPS), label
        for ledge in model.ledges:
            assert_is_bare_surface(
                ledge, np.concatenate([s.mesh.positions[s.mesh.triangles] for s in model.surfaces])
            )
