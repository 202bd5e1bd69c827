import io
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

from scenes.base.errors import InputError
from scenes.geometry.shapes import bounds
from scenes.gltf import load_gltf
from tests.scenes.gltf_files import Gltf, basis, box, ktx2, png, square
from tests.scenes.gltf_pictures import front_view

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
UP = [[0, 0, 1]] * 3
IMAGE = png([[[255, 51, 102]]])
QUARTERS = np.array([[[250, 0, 0, 255], [0, 200, 0, 255]], [[0, 0, 150, 255], [90, 90, 0, 0]]])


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
        ({"extensionsRequired": ["KHR_materials_volume"]}, "KHR_materials_volume"),
        ({"textures": [{"extensions": {"MSFT_texture_dds": {"source": 0}}}]}, "MSFT_texture_dds"),
        ({"materials": [{"extensions": {"KHR_materials_pbrSpecularGlossiness": {}}}]}, "Glossiness"),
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
@pytest.mark.parametrize("packing", ["meshopt", "draco", "quantise"])
def test_a_damaged_file_loads_or_is_refused_but_never_crashes(tmp_path, packing):
    image = IMAGE if packing == "meshopt" else ktx2(QUARTERS)
    path = getattr(square().paint(image), packing)().write(tmp_path / "model.glb")
    whole, random, loaded = path.read_bytes(), np.random.default_rng(0), 0
    for place in random.permutation(len(whole))[:250]:
        path.write_bytes(whole[:place] + bytes([random.choice(list(b"0123456789\xff"))]) + whole[place + 1 :])
        with suppress(InputError):
            loaded += bool(load_gltf(path))
    assert 0 < loaded < 250
    path.write_bytes(whole[:-9])
    with pytest.raises(InputError, match="cut short"):
        load_gltf(path)


def webp(pixels):
    picture = Image.fromarray(np.uint8(pixels).repeat(4, axis=0).repeat(4, axis=1))
    picture.save(file := io.BytesIO(), "WEBP", lossless=True, exact=True)
    return file.getvalue()


@pytest.mark.parametrize(
    ("image", "extension"),
    [
        (ktx2(QUARTERS), "KHR_texture_basisu"),
        (ktx2(QUARTERS[::-1], rows_run_up=True), "KHR_texture_basisu"),
        (basis(QUARTERS), "GOOGLE_texture_basis"),
        (basis(QUARTERS[::-1], rows_run_up=True), "GOOGLE_texture_basis"),
        (webp(QUARTERS), "EXT_texture_webp"),
    ],
    ids=["ktx2", "ktx2 upwards", "basis", "basis upwards", "webp"],
)
def test_a_compressed_texture_is_stored_upright_and_preferred_to_its_placeholder(load, image, extension):
    model = square().paint(IMAGE)
    model.document["images"].append({"bufferView": model.view(image)})
    model.document["textures"][0]["extensions"] = {extension: {"source": 1}}
    model.document["extensionsRequired"] = [extension]
    stored = Image.open(io.BytesIO(load(model)[0].material.texture), formats=["PNG"])
    assert np.array_equal(stored, QUARTERS.repeat(4, axis=0).repeat(4, axis=1))


@pytest.mark.parametrize("packing", ["quantise", "meshopt", "draco"])
def test_a_packed_model_looks_like_the_plain_one(load, tmp_path, packing):
    plain = load(square().paint(ktx2(QUARTERS)))
    packed = load(getattr(square().paint(ktx2(QUARTERS)), packing)())
    pictures = [front_view(surfaces, tmp_path).astype(int) for surfaces in (plain, packed)]
    assert np.allclose(bounds(packed), bounds(plain), atol=1e-3)
    assert np.abs(pictures[0] - pictures[1]).mean() < 0.2
    assert pictures[1][32::64, 32::64].argmax(axis=2).tolist() == [[0, 1], [2, 0]]


def test_morph_targets_take_the_nodes_weights_or_else_the_meshs(load):
    model = Gltf(TRIANGLE)
    model.primitive["targets"] = [{"POSITION": model.accessor(np.float32(UP) * 4)}]
    model.document["meshes"][0]["weights"] = [0.25]
    model.document |= {"nodes": [{"mesh": 0}, {"mesh": 0, "weights": [0.5]}], "scenes": [{"nodes": [0, 1]}]}
    assert bounds(load(model)) == ((0, 0, 1), (1, 1, 2))


def test_a_gap_in_the_texture_coordinates_is_filled_with_the_first_set(load):
    first, second = [[0, 0], [1, 0], [0, 1]], [[5, 5]] * 3
    [surface] = load(Gltf(TRIANGLE, TEXCOORD_2=second, TEXCOORD_1=first).paint(IMAGE))
    assert surface.mesh.uvs.tolist() == first
    with pytest.raises(InputError, match="no TEXCOORD_1"):
        load(Gltf(TRIANGLE, TEXCOORD_0=first).paint(IMAGE, {"texCoord": 1}))


@pytest.mark.parametrize("wrap", [10497, 33071, 33648])
def test_an_emissive_texture_shows_its_picture_and_leaves_no_cracks(load, tmp_path, wrap):
    pattern = np.random.default_rng(1).choice([120, 250], (4, 4, 3)).repeat(64, axis=0).repeat(64, axis=1)
    transform = {"offset": [-0.4, 0.1], "scale": [1.5, 1], "rotation": 0.3}
    use = {"extensions": {"KHR_texture_transform": transform}}
    model = square().paint(png(pattern), use)
    model.document["textures"][0]["sampler"] = 0
    model.document["samplers"] = [{"wrapS": wrap, "wrapT": wrap}]
    lit = front_view(load(model), tmp_path).astype(int)
    model.paint(baseColorFactor=[0, 0, 0, 1])
    model.document["materials"][0] |= {"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0, **use}}
    surfaces = load(model)
    glowing = front_view(surfaces, tmp_path)
    assert np.abs(lit - glowing).mean() < 3
    assert glowing.min() > 100
    assert bounds(surfaces) == ((-1, -1, 0), (1, 1, 0))


def many_nodes(count):
    return {"nodes": [{"mesh": 0}] * count, "scenes": [{"nodes": list(range(count))}]}


def oversized(kind):
    """A few kilobytes that ask for far more."""
    model = square()
    accessors = model.document["accessors"]
    if kind == "triangles":
        accessors[model.primitive["indices"]] = {"componentType": 5125, "type": "SCALAR", "count": 3 << 20}
        model.document |= many_nodes(10)
    elif kind == "parts":
        model.document |= many_nodes(400) | {"meshes": [{"primitives": [model.primitive] * 400}]}
    elif kind == "unpacked":
        accessors[0] = {"componentType": 5126, "type": "VEC3", "count": 1 << 27}
    else:
        Image.new("1", (9000, 9000)).save(file := io.BytesIO(), "PNG")
        model.document["images"] = [{"bufferView": model.view(file.getvalue()[:100])}] * 7
        model.document["textures"] = [{"source": n} for n in range(7)]
        model.document["materials"] = [
            {"pbrMetallicRoughness": {"baseColorTexture": {"index": n}}} for n in range(7)
        ]
        model.document["meshes"] = [{"primitives": [model.primitive | {"material": n} for n in range(7)]}]
    return model


@pytest.mark.parametrize("kind", ["triangles", "parts", "unpacked", "texels"])
def test_a_file_that_asks_for_too_much_is_refused_before_it_is_decoded(load, kind):
    with pytest.raises(InputError, match=rf"model\.glb is too large.*{kind}"):
        load(oversized(kind))


def test_a_huge_file_or_a_git_lfs_pointer_is_named(tmp_path):
    (path := tmp_path / "model.glb").write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(InputError, match=r"model\.glb is a Git LFS pointer"):
        load_gltf(path)
    with path.open("wb") as file:
        file.truncate((1 << 30) + 1)
    with pytest.raises(InputError, match=r"model\.glb is too large"):
        load_gltf(path)
