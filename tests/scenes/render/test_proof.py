from contextlib import nullcontext

import msgspec
import numpy as np
import pytest
from msgspec import structs

from scenes.blobs import Blobs
from scenes.lighting import Lighting
from scenes.render import RendererError, proof
from scenes.render.cpu.renderer import CpuRenderer
from scenes.render.proof import check_renderer, open_proved_renderer, prove
from scenes.scene import load_scene
from tests.scenes.render.studio import need_gl


class Faulty(CpuRenderer):
    """The real renderer, with something done to its scene, its lens or its results."""

    name = "faulty"

    def __init__(self, blobs, *, rgb=None, ids=None, part=None, scene=None, lens=None):
        super().__init__(blobs)
        self.blobs, self.part, self.scene, self.lens = blobs, part or {}, scene or {}, lens or {}
        self.rgb, self.ids = rgb or np.asarray, ids or np.asarray

    def draw(self, scene, pose, lens):
        stored = load_scene(self.blobs, scene)
        parts = tuple(structs.replace(part, **self.part) for part in stored.parts)
        changed = self.blobs.put(msgspec.msgpack.encode(structs.replace(stored, parts=parts, **self.scene)))
        return self.rgb(super().draw(changed, pose, structs.replace(lens, **self.lens))).astype(np.uint8)

    def object_ids(self, scene, pose, lens):
        return self.ids(super().object_ids(scene, pose, lens))


SHAPE_FAULTS = {
    "black": ({"rgb": np.zeros_like}, "is black"),
    "upside down": ({"rgb": np.flipud}, "wrong colour"),
    "mirrored": ({"rgb": np.fliplr}, "wrong colour"),
    "blue for red": ({"rgb": lambda rgb: rgb[..., ::-1]}, "wrong colour"),
    "untextured": ({"part": {"texture": None}}, "wrong colour"),
    "backs drawn": ({"part": {"double_sided": True}}, "wrong colour"),
    "another field of view": ({"lens": {"horizontal_fov_rad": 1.1}}, "wrong colour"),
    "another size": ({"lens": {"height": 192}}, "shapes"),
    "no ids": ({"ids": np.zeros_like}, "wrong object id"),
    "ids upside down": ({"ids": np.flipud}, "wrong object id"),
    "a crash": ({"ids": lambda ids: 1 / 0}, "ZeroDivisionError"),
}
TONE_FAULTS = {
    "no gamma": ({"rgb": lambda rgb: 255 * (rgb / 255) ** 2.2}, "wrong colour"),
    "gamma 2": ({"rgb": lambda rgb: 255 * (rgb / 255) ** 1.1}, "wrong colour"),
    "gamma twice": ({"rgb": lambda rgb: 255 * (rgb / 255) ** (1 / 2.2)}, "wrong colour"),
    "no lamp": ({"scene": {"lighting": Lighting()}}, "wrong colour"),
}


@pytest.fixture(scope="module")
def blobs(tmp_path_factory):
    return Blobs(tmp_path_factory.mktemp("blobs"))


@pytest.mark.parametrize("name", ["cpu", "gl"])
def test_a_sound_renderer_passes(blobs, name):
    if name == "gl":
        need_gl()
    assert check_renderer(name, blobs).startswith(f"The {name} renderer, on ")


@pytest.mark.parametrize("fault", SHAPE_FAULTS | TONE_FAULTS)
def test_a_wrong_picture_fails_and_says_how(blobs, fault):
    options, words = (SHAPE_FAULTS | TONE_FAULTS)[fault]
    prove(Faulty(blobs), blobs)
    with pytest.raises(RendererError, match=f"faulty renderer.*{words}"):
        prove(Faulty(blobs, **options), blobs)


@pytest.mark.parametrize("fault", SHAPE_FAULTS | TONE_FAULTS)
def test_another_look_may_have_its_own_tones_but_not_its_own_shapes(blobs, fault):
    renderer = Faulty(blobs, **(SHAPE_FAULTS | TONE_FAULTS)[fault][0])
    renderer.look = "other"
    with pytest.raises(RendererError) if fault in SHAPE_FAULTS else nullcontext():
        prove(renderer, blobs)


def test_only_auto_gives_way_to_the_cpu_and_it_says_so(blobs, monkeypatch, caplog):
    def open_with_a_broken_gpu(name, blobs):
        return CpuRenderer(blobs) if name == "cpu" else Faulty(blobs, rgb=np.zeros_like)

    monkeypatch.setattr(proof, "open_renderer", open_with_a_broken_gpu)
    assert open_proved_renderer("auto", blobs).name == "cpu"
    assert "is black. Drawing on the CPU instead" in caplog.text
    with pytest.raises(RendererError, match="is black"):
        open_proved_renderer("gl", blobs)
