"""Other people's files, from ../shared/data/gltf."""

import io
import json
import struct

import numpy as np
import pytest
from PIL import Image

from scenes.base.errors import InputError
from scenes.geometry.shapes import bounds
from scenes.geometry.transforms import scaling
from scenes.gltf import load_gltf
from scenes.official.urdf import load_urdf
from tests.scenes.gltf_files import square
from tests.scenes.gltf_pictures import front_view
from tests.shared_data import shared

REFUSED = {
    "skinned_prism.glb": "uses a skinned mesh, which Scout cannot draw.",
    "MeshPrimitiveModes.gltf": "uses points or lines, which Scout cannot draw.",
    "image-basis-embedded.glb": "is broken: its scene has no meshes.",
}


def sample(name):
    [path] = shared("data/gltf").rglob(name)
    return path


def picture_of(name, folder, side_px=128):
    return front_view(load_gltf(sample(name)), folder, side_px).astype(int)


def test_every_model_is_drawn_but_for_three_that_are_refused_by_name(tmp_path):
    refused, drawn = {}, 0
    for path in shared("data/gltf").rglob("*"):
        if path.suffix not in {".glb", ".gltf", ".urdf"}:
            continue
        try:
            surfaces = load_urdf(path) if path.suffix == ".urdf" else load_gltf(path)
        except InputError as error:
            refused[path.name] = str(error).removeprefix(f"{path} ")
            continue
        fit = scaling(*[1 / np.ptp(bounds(surfaces), axis=0).max()] * 3)
        views = [fit, fit[[0, 2, 1, 3]] * [[1], [-1], [1], [1]]]  # from the front and from above
        assert any(front_view([s.moved(view) for s in surfaces], tmp_path, 32).any() for view in views), path
        drawn += 1
    assert refused == REFUSED
    assert drawn >= 49


@pytest.mark.parametrize("name", ["quantized.glb", "quantized_ktx2.glb", "meshopt.glb"])
def test_each_packing_of_one_model_looks_like_the_original(tmp_path, name):
    original, packed = (picture_of(each, tmp_path, 512) for each in ("reference.glb", name))
    assert np.abs(original - packed)[original.any(axis=2)].mean() < 3  # over the model alone


def test_a_draco_box_is_the_plain_box(tmp_path):
    assert np.abs(picture_of("Box.gltf", tmp_path) - picture_of("BoxInterleaved.glb", tmp_path)).mean() < 1


def test_a_draco_mesh_is_morphed_vertex_by_vertex():
    x, y, z = np.vstack([s.mesh.positions for s in load_gltf(sample("MorphPrimitivesTest.gltf"))]).T
    assert y.max() == pytest.approx(0.1, abs=1e-3)
    assert np.abs(y[np.maximum(abs(x), abs(z)) > 0.49]).max() < 0.06 < y[np.hypot(x, z) < 0.01].min()


def test_the_offset_panels_show_their_ticks_on_green_blue_and_cyan(tmp_path):
    panels = picture_of("TextureTransformTest.gltf", tmp_path)[27, [4, 48, 92]]
    assert (panels > 100).tolist() == [[False, True, False], [False, False, True], [False, True, True]]


def test_every_basis_image_is_its_original(tmp_path):
    # These two are stored bottom row first and do not say so.
    unmarked = {"rgba.ktx2", "rgba-uastc.ktx2"}
    paths = [
        path for path in shared("data/gltf/magnum-basis").iterdir() if path.suffix in {".basis", ".ktx2"}
    ]
    assert len(paths) == 8
    for path in paths:
        [surface] = load_gltf(square().paint(path.read_bytes()).write(tmp_path / "model.glb"))
        ours = np.array(Image.open(io.BytesIO(surface.material.texture)).convert("RGBA"), int)
        original = Image.open(sample("rgba-63x27.png" if "rgba" in path.name else "rgb-63x27.png"))
        assert np.abs(ours[:: -1 if path.name in unmarked else 1] - original.convert("RGBA")).mean() < 9, path


def test_an_embedded_basis_image_is_the_png_beside_it(tmp_path):
    data = sample("image-basis-embedded.glb").read_bytes()
    theirs = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    model, pictures = square().paint(b"unused"), []
    for textures in (theirs["textures"], [{"source": 0}]):
        model.document |= theirs | {"textures": textures}
        [surface] = load_gltf(model.write(tmp_path / "model.glb"))
        pictures.append(np.array(Image.open(io.BytesIO(surface.material.texture)).convert("RGB"), int))
    assert np.abs(pictures[0] - pictures[1]).mean() < np.abs(pictures[0][::-1] - pictures[1]).mean()
