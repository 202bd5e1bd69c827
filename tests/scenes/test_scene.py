from dataclasses import replace

import msgspec
import numpy as np
import pytest

from scenes.base.errors import InputError
from scenes.blobs import Blobs
from scenes.geometry.lighting import Lighting, Sun
from scenes.geometry.shapes import Material, Mesh, Surface
from scenes.geometry.transforms import translation
from scenes.scene import load_scene, load_shape, store_scene
from tests.scenes.gltf_files import png


def random_mesh(seed):
    values = np.random.default_rng(seed).random((4, 3, 3), np.float32)
    return Mesh(values[0], values[1], values[2][:, :2], np.uint32([[0, 1, 2]]), values[3])


def test_a_stored_scene_reads_back(tmp_path):
    blobs, mesh = Blobs(tmp_path), random_mesh(0)
    lighting = Lighting(ambient=0.5, suns=(Sun((0, 0, -1), (1, 1, 1)),))
    surface = Surface(mesh, Material(texture=png([[[1, 2, 3]]])), translation((1, 2, 3)))
    scene = load_scene(blobs, store_scene(blobs, stage=[], objects=[[], [surface]], lighting=lighting))
    [part] = scene.parts
    assert (part.object_id, part.transform[3::4], scene.lighting) == (2, (1, 2, 3), lighting)
    assert blobs.get(part.texture) == surface.material.texture
    for name, values in vars(load_shape(blobs, part.shape)[part.mesh]).items():
        assert np.array_equal(values, getattr(mesh, name))


def test_equal_scenes_have_one_hash_however_their_numbers_are_typed(tmp_path):
    def stored(color):
        stage = [Surface(random_mesh(0), Material(color=color))]
        return store_scene(Blobs(tmp_path), stage=stage, objects=[], lighting=Lighting())

    assert stored((1, 0, 1)) == stored((1.0, 0.0, 1.0)) == stored(tuple(np.float32([1, 0, 1])))
    assert stored((1, 0, 1)) != stored((1, 1, 1))


def test_copies_of_an_object_share_one_shape_and_one_texture(tmp_path):
    blobs, material = Blobs(tmp_path), Material(texture=png([[[1, 2, 3]]]))
    copies = [
        [Surface(random_mesh(n), material, translation((x, 0, 0))) for n in range(20)] for x in range(5)
    ]
    scene = load_scene(blobs, store_scene(blobs, stage=[], objects=copies, lighting=Lighting()))
    assert (len(scene.parts), len(scene.assets)) == (100, 2)


@pytest.mark.parametrize("fault", [{"triangles": np.uint32([[0, 1, 3]])}, {"uvs": np.zeros((2, 2))}])
def test_a_mesh_that_would_be_read_out_of_bounds_is_not_stored(tmp_path, fault):
    stage = [Surface(replace(random_mesh(0), **fault), Material())]
    with pytest.raises(ValueError, match="mesh"):
        store_scene(Blobs(tmp_path), stage=stage, objects=[], lighting=Lighting())


def test_a_scene_of_another_format_is_refused(tmp_path):
    blobs = Blobs(tmp_path)
    with pytest.raises(InputError, match="format 99"):
        load_scene(blobs, blobs.put(msgspec.msgpack.encode({"format": 99})))
