import sys
from contextlib import nullcontext
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
from msgspec import structs

from scenes.blobs import Blobs
from scenes.geometry.lighting import Lighting
from scenes.render import RendererError, open_renderer, proof, race
from scenes.render.cpu.renderer import CpuRenderer
from scenes.render.proof import check_renderer, open_proved_renderer, prove
from scenes.render.room_proof import room_fault
from scenes.scene import load_scene
from tests.scenes.render.studio import need_gl, real_rooms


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
def test_a_sound_renderer_passes_and_writes_nothing(tmp_path, name):
    if name == "gl":
        need_gl()
    assert check_renderer(name, Blobs(tmp_path)).startswith(f"The {name} renderer, on ")
    assert open_proved_renderer(name, Blobs(tmp_path)).name == name
    assert not any(tmp_path.iterdir())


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


@pytest.mark.parametrize(("delayed", "chosen"), [("gl", "cpu"), ("cpu", "gl")])
def test_auto_takes_the_renderer_that_is_faster_here(blobs, monkeypatch, delayed, chosen):
    """Mesa stands in for a GPU, and a clock that jumps at each frame for a slow device."""
    need_gl()
    clock = SimpleNamespace(now=0, perf_counter=lambda: clock.now)

    def open_timed(name, blobs):
        renderer = open_renderer("gl" if name == "auto" else name, blobs)
        draw = renderer.draw

        def timed(*view):
            clock.now += 5 if renderer.name == delayed else 1
            return draw(*view)

        renderer.draw = timed
        return renderer

    monkeypatch.setattr(proof, "open_renderer", open_timed)
    monkeypatch.setattr(race, "time", clock)
    assert open_proved_renderer("auto", blobs, callers=2).name == chosen


@pytest.fixture(scope="module")
def furnished(blobs):
    return real_rooms("generated", blobs, count=1)[0][0]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rgb": np.zeros_like}, "does not show"),
        ({"rgb": np.flipud}, "does not show"),
        ({"rgb": np.fliplr, "ids": np.fliplr}, "outside its box"),
        ({"ids": lambda ids: ids + 1}, "outside its box"),
        ({"ids": np.zeros_like}, "only 0"),
    ],
)
def test_a_rooms_boxes_are_enough_to_catch_a_wrong_camera(blobs, furnished, options, words):
    assert words in room_fault(Faulty(blobs, **options), furnished)


def test_a_rooms_boxes_pass_a_right_camera(blobs, furnished):
    assert room_fault(CpuRenderer(blobs), furnished) is None


def test_a_simulators_name_is_barred_until_a_check_passes_on_this_machine(tmp_path, monkeypatch):
    """Of the bar alone: `cpu` does the drawing here."""
    blobs, faults = Blobs(tmp_path), {"rgb": np.zeros_like}
    monkeypatch.setattr(proof, "open_renderer", lambda _, store: Faulty(store, **faults))

    def assert_barred():
        with pytest.raises(RendererError, match="until `scout scenes check --renderer"):
            open_proved_renderer("habitat", blobs)

    with pytest.raises(RendererError, match="is black"):
        check_renderer("habitat", blobs)
    faults.clear()
    assert_barred()
    check_renderer("habitat", blobs)
    assert open_proved_renderer("habitat", blobs).name == "faulty"
    for changed, name, value in [
        (Faulty, "device", "a new version"),
        (proof.platform, "node", lambda: "other"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(changed, name, value)
            assert_barred()


def test_a_simulator_that_is_absent_says_what_is_missing(blobs, monkeypatch):
    for package in ("habitat_sim", "ai2thor.controller"):
        monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delenv("SCOUT_AI2THOR_BUILD", raising=False)
    with pytest.raises(RendererError, match="needs habitat-sim"):
        check_renderer("habitat", blobs)
    with pytest.raises(RendererError, match="SCOUT_AI2THOR_BUILD"):
        check_renderer("ai2thor", blobs)
    monkeypatch.setenv("SCOUT_AI2THOR_BUILD", sys.executable)
    with pytest.raises(RendererError, match="ai2thor extra"):
        check_renderer("ai2thor", blobs)


def test_ai2thor_names_the_tools_that_a_numbered_gpu_needs(blobs, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "ai2thor.controller", SimpleNamespace(Controller=None))
    settings = {"SCOUT_AI2THOR_BUILD": sys.executable, "CUDA_VISIBLE_DEVICES": "1", "PATH": str(tmp_path)}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(RendererError, match="needs vulkaninfo and nvidia-smi"):
        check_renderer("ai2thor", blobs)
