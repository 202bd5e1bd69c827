import copy
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmark.dialogue import Call
from benchmark.mapping.environment import MappingEnvironment
from benchmark.mapping.tools import TOOLS
from benchmark.track import Budgets
from scenes.camera import Pose

FOCAL_PX = 256 / math.tan(0.5)


class Camera:
    def __init__(self, room, max_pictures=100):
        self.environment = MappingEnvironment(room, None, Budgets(100, max_pictures))

    def __getattr__(self, tool):
        return lambda **arguments: self.environment.execute(Call(tool, arguments))

    def state(self):
        survey = self.environment.survey
        return copy.deepcopy((survey.camera, survey.frames, survey.predictions))


def marks(*pixels):
    return [
        {"frame": f"frame_{index:04d}.png", "pixel_xy": list(pixel)} for index, pixel in enumerate(pixels)
    ]


def two_frames(room, right=1.0):
    camera = Camera(room)
    camera.move_camera(forward=0, right=right, up=0)
    camera.capture_image()
    return camera


def test_the_task_frame_shares_the_starts_tilt(room):
    camera = Camera(replace(room, start=Pose(1, 2, 1.45, 90, -12)))
    tilt = math.radians(12)
    moved = camera.move_camera(forward=1, right=0, up=0)
    assert moved["xyz_m"] == pytest.approx([math.cos(tilt), 0, math.sin(tilt)], abs=1e-6)
    assert moved["camera_to_task_rotation"] == np.eye(3).tolist()


def test_pitch_stops_at_85_degrees(room):
    rotation = Camera(room).rotate_camera(yaw_deg=0, pitch_deg=170)["camera_to_task_rotation"]
    assert rotation[2][0] == pytest.approx(math.sin(math.radians(85)), abs=1e-6)


def test_two_marks_meet_at_their_point(room):
    fix = two_frames(room).triangulate_observations(
        id="sofa-0", observations=marks((256, 256), (256 - FOCAL_PX / 3, 256))
    )
    assert fix["xyz_m"] == [3, 0, 0]
    assert fix["max_parallax_deg"] == round(math.degrees(math.atan(1 / 3)), 3)
    assert (fix["ray_rms_m"], fix["caution"]) == (0, None)


@pytest.mark.parametrize(("right", "distance", "word"), [(1.0, 9, "farther"), (0.1, 3, "parallel")])
def test_a_doubtful_point_comes_with_a_caution(room, right, distance, word):
    observations = marks((256, 256), (256 - FOCAL_PX * right / distance, 256))
    assert (
        word
        in two_frames(room, right).triangulate_observations(id="sofa-0", observations=observations)["caution"]
    )


@pytest.mark.parametrize(
    ("tool", "arguments", "why"),
    [
        ("get_depth", {}, "no such tool"),
        ("capture_image", {"zoom": 2}, "unknown field"),
        ("move_camera", {"forward": 1}, "missing"),
        ("move_camera", {"forward": True, "right": 0, "up": 0}, "bool"),
        ("move_camera", {"forward": "1", "right": 0, "up": 0}, "str"),
        ("move_camera", {"forward": math.nan, "right": 0, "up": 0}, "forward"),
        ("move_camera", {"forward": 10**400, "right": 0, "up": 0}, "forward"),
        ("move_camera", {"forward": 0.8, "right": 0.8, "up": 0}, "at most 1 m"),
        ("rotate_camera", {"yaw_deg": -181, "pitch_deg": 0}, "180"),
        ("set_camera_position", {"x": 0, "y": 0, "z": 14.01}, "outside the world"),
        ("triangulate_observations", {"id": "ghost", "observations": marks((1, 1), (2, 2))}, "not in list"),
        ("triangulate_observations", {"id": "sofa-0", "observations": marks((1, 1))}, "from 2 to 256"),
        ("triangulate_observations", {"id": "sofa-0", "observations": marks((1, 1)) * 257}, "from 2 to 256"),
        ("triangulate_observations", {"id": "sofa-0", "observations": marks((1, 1)) * 2}, "5 cm"),
        ("triangulate_observations", {"id": "sofa-0", "observations": marks(*[(1, 1)] * 3)}, "Unknown frame"),
        ("triangulate_observations", {"id": "sofa-0", "observations": marks((512, 1), (1, 1))}, "outside"),
        ("triangulate_observations", {"id": "sofa-0", "observations": marks((9, 9), (9, 9))}, "parallel"),
        ("triangulate_observations", {"id": "sofa-0", "observations": marks((9, 9), (400, 9))}, "behind"),
        ("submit_positions", {"predictions": [{"id": "sofa-0", "xyz_m": [1, 0, 0]}, {"id": "x"}]}, "missing"),
    ],
)
def test_a_refused_call_says_why_and_changes_nothing(room, tool, arguments, why):
    camera = two_frames(room)
    before = camera.state()
    assert why in getattr(camera, tool)(**arguments)["error"]
    assert camera.state() == before


def test_submitting_replaces_and_keeps_the_good_part_of_a_batch(room):
    camera = Camera(room)
    camera.submit_positions(predictions=[{"id": "sofa-0", "xyz_m": [1, 0, 0]}])
    batch = {"sofa-0": [2, 0, 0], "ghost": [0, 0, 0], "lamp-3": [room.target_radius_m + 0.51, 0, 0]}
    result = camera.submit_positions(predictions=[{"id": i, "xyz_m": point} for i, point in batch.items()])
    assert (result["rejected_unknown_ids"], result["rejected_outside_radius"]) == (["ghost"], ["lamp-3"])
    assert camera.environment.answer()["predictions"] == {"sofa-0": [2, 0, 0]}


def test_the_first_picture_counts_against_the_budget(room):
    camera = Camera(room, max_pictures=2)
    assert camera.capture_image()["path"] == "frame_0001.png"
    assert "All 2 pictures" in camera.capture_image()["error"]


def test_schemas_are_plain_enough_for_any_server():
    assert len(TOOLS) == 10
    assert not any(
        word in json.dumps([tool.parameters for tool in TOOLS]) for word in ("$ref", "prefixItems")
    )
    assert all(tool.parameters["additionalProperties"] is False and tool.description for tool in TOOLS)


NAMES = ["x", "y", "z", "id", "xyz_m", "predictions", "observations", "frame", "pixel_xy", "\ud800"]
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["sofa-0", "\ud800", "\0"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=3),
)


@given(st.dictionaries(st.sampled_from(NAMES), ANY_JSON, max_size=3))
def test_any_arguments_get_a_result_that_is_valid_json(room, arguments):
    for tool in TOOLS:
        assert json.dumps(Camera(room).environment.execute(Call(tool.name, arguments)), allow_nan=False)
