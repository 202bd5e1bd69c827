import re
from contextlib import suppress

import numpy as np
import pytest

from scenes.blobs import Blobs
from scenes.camera import Lens, Pose
from scenes.errors import InputError
from scenes.geometry import bounds
from scenes.gltf import load_gltf
from scenes.lighting import Lighting
from scenes.render import open_renderer
from scenes.scene import store_scene
from tests.scenes.gltf_files import Gltf, box, png
from tests.shared_data import shared

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
UP = [[0, 0, 1]] * 3
IMAGE = png([[[255, 51, 102]]])


@pytest.fixture
def load(tmp_path):
    return lambda model, name="model.glb": load_gltf(model.write(tmp_path / name))


@pytest.mark.parametrize("name", ["model.glb", "model.gltf"])
def test_nodes_place_their_children(load, name):
    model = box((2, 2, 2))
    model.document["nodes"] = [
        {"children": [1], "translation": [10, 0, 0], "rotation": [0, 0, 1, 1], "scale": [3, 1, 1]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 5, 1]},
        {"mesh": 0},  # in no scene
    ]
    assert np.allclose(bounds(load(model, name)), [(9, 0, 4), (11, 6, 6)])


def test_vertices_that_no_triangle_uses_do_not_widen_the_box(load):
    model = Gltf([[9, 9, 9], *TRIANGLE], [1, 2, 3], NORMAL=[*UP, UP[0]])
    assert bounds(load(model)) == ((0, 0, 0), (1, 1, 0))


@pytest.mark.parametrize(("mode", "indices"), [(4, [0, 1, 2, 0, 2, 3]), (5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_lists_strips_and_fans_all_face_forwards(load, mode, indices):
    model = Gltf([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], indices)
    model.primitive["mode"] = mode
    assert load(model)[0].mesh.normals.tolist() == UP * 2


def test_quantised_interleaved_and_sparse_accessors_are_decoded(load):
    model = Gltf(TRIANGLE, NORMAL=UP)
    rows = np.int16([[0, 0, 0, 7], [32767, 0, 0, 7], [0, -32768, 0, 7]])
    model.document["accessors"][0] |= {
        "bufferView": model.view(rows.tobytes(), byteStride=8),
        "componentType": 5122,
        "normalized": True,
        "sparse": {
            "count": 1,
            "indices": {"bufferView": model.view(b"\0"), "componentType": 5121},
            "values": {"bufferView": model.view(np.int16([0, 0, 32767]).tobytes())},
        },
    }
    assert load(model)[0].mesh.positions.tolist() == [[0, 0, 1], [1, 0, 0], [0, -1, 0]]


def test_a_texture_uses_its_own_coordinates_and_transform(load):
    transform = {"offset": [0, 1], "rotation": np.pi / 2, "scale": [2, 3]}
    model = Gltf(TRIANGLE, TEXCOORD_1=[[0, 0], [1, 0], [0, 1]])
    model.paint(IMAGE, {"texCoord": 1, "extensions": {"KHR_texture_transform": transform}})
    assert np.allclose(load(model)[0].mesh.uvs, [[0, 1], [0, -1], [3, 1]], atol=1e-6)


def test_a_material_carries_over(load):
    model = box(1).paint(IMAGE, metallicFactor=0.5, metallicRoughnessTexture={"index": 0})
    model.document["materials"][0] |= {"doubleSided": True, "emissiveFactor": [0, 0.5, 0]}
    model.document |= {"textures": [{"source": 0, "sampler": 0}], "samplers": [{"wrapT": 33071}]}
    material = load(model)[0].material
    assert (material.texture, material.wrap, material.double_sided) == (IMAGE, ("repeat", "clamp"), True)
    assert (material.roughness, material.metallic, *material.emission) == pytest.approx((0.2, 0.2, 0, 0.5, 0))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "KHR_draco_mesh_compression"),
        ({"textures": [{"extensions": {"KHR_texture_basisu": {"source": 0}}}]}, "KHR_texture_basisu"),
        ({"materials": [{"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}]}, "emissive texture"),
        ({"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 1}]}]}, "points or lines"),
        ({"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]}, "8 corners"),
        ({"nodes": [{"mesh": 0, "skin": 0}]}, "skinned"),
        ({"nodes": [{"mesh": 0, "weights": [0.5]}]}, "morph targets"),
        ({"nodes": [{"children": [0]}]}, "node 0 is in its scene twice"),
        ({"nodes": [{"mesh": 3}]}, "mesh 3"),
        ({"nodes": [{}]}, "no meshes"),
        ({"images": [{"bufferView": 0}]}, "image 0 is not"),
        ({"images": [{"uri": "../secret.png"}]}, "outside"),
        ({"buffers": [{"uri": "%2Fsecret.bin"}]}, "outside"),
        ({"buffers": [{"uri": "data:;base64,AAAA"}]}, "past the end"),
        ({"asset": {"version": "1.0"}}, "not a glTF 2.0"),
    ],
)
def test_what_cannot_be_drawn_is_refused_by_name(load, change, cause):
    model = box(1).paint(IMAGE)
    model.document |= change
    with pytest.raises(InputError, match=rf"model\.glb.*{cause}"):
        load(model)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_damaged_file_loads_or_is_refused_but_never_crashes(tmp_path):
    path = box(1).paint(IMAGE).write(tmp_path / "model.glb")
    whole, random, loaded = path.read_bytes(), np.random.default_rng(0), 0
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([random.choice(list(b"0123456789\xff"))]) + whole[place + 1 :])
        with suppress(InputError):
            loaded += bool(load_gltf(path))
    assert 0 < loaded < len(whole)
    path.write_bytes(whole[:-9])
    with pytest.raises(InputError, match="cut short"):
        load_gltf(path)


def test_every_sample_loads_or_is_refused_for_a_named_feature():
    paths = [path for path in shared("data/gltf").rglob("*") if path.suffix in {".glb", ".gltf"}]
    refusals = []
    for path in (path for path in paths if path.stat().st_size):  # Habitat has empty stand-ins.
        try:
            assert np.isfinite(bounds(load_gltf(path))).all()
        except InputError as error:
            refusals.append(str(error))
    assert [refusal for refusal in refusals if not re.search("uses .*, which Scout cannot", refusal)] == []


def test_a_quantised_model_looks_like_its_original(tmp_path):
    blobs, pictures = Blobs(tmp_path), []
    for name in ("reference", "quantized"):
        surfaces = load_gltf(shared(f"data/gltf/gltfpack/{name}.glb"))
        low, high = np.array(bounds(surfaces))
        pose = Pose(*(low + high) / 2 + [0, 0, 1.5 * (high - low).max()], 90, -90)
        scene = store_scene(blobs, stage=surfaces, objects=[], lighting=Lighting(ambient=1))
        pictures.append(open_renderer("cpu", blobs).draw(scene, pose, Lens(128, 128)).astype(int))
    assert np.abs(pictures[0] - pictures[1]).mean() < pictures[0].mean() / 50
