import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmark.mapping.matching import match
from benchmark.mapping.reconstruction import VIEWS, Reconstructor, view_pose
from benchmark.mapping.scoring import SCORERS
from benchmark.mapping.survey import LENS
from benchmark.mapping.timeline import read_timeline
from scenes.camera import Pose
from tests.support.exchanges import capture_from, record, submit, triangulate
from tests.support.rooms import BOXES

CENTERS = {entity: center for entity, (center, _) in BOXES.items()}
POINTS = st.tuples(*[st.floats(-3, 3)] * 3)
CALLS = st.one_of(
    st.builds(lambda p: capture_from(*p)[0], POINTS),
    st.builds(lambda p: ("rotate_camera", {"yaw_deg": 70 * p[0], "pitch_deg": 40 * p[1]}), POINTS),
    st.builds(lambda p: ("move_camera", {"forward": p[0] / 4, "right": p[1] / 4, "up": p[2] / 4}), POINTS),
    st.builds(submit, st.lists(st.tuples(st.sampled_from([*BOXES, "ghost"]), POINTS), max_size=6)),
    st.sampled_from([("capture_image", {}), ("nonsense", {}), ("triangulate_observations", None)]),
)


@given(st.lists(st.lists(CALLS, max_size=5), min_size=1, max_size=5))
def test_the_timeline_ends_where_the_environment_did(room, plan):
    room = replace(room, start=Pose(1, -2, 1.45, 140, -12))
    exchanges, environment = record(room, plan)
    timeline, survey = read_timeline(room, exchanges), environment.survey
    assert timeline.steps[-1].predictions == survey.predictions
    assert list(timeline.frames) == list(survey.frames)
    ours = [*timeline.frames.values(), timeline.steps[-1].camera]
    for read, true in zip(ours, [*survey.frames.values(), survey.camera], strict=True):
        assert read.position == pytest.approx(true.position, abs=1e-5)
        assert read.rotation == pytest.approx(true.rotation, abs=1e-4)


def test_each_step_holds_its_marks_and_the_predictions_so_far(room):
    marks = {0: (256, 256), 1: (256 + LENS.focal_px / 3, 256)}  # meeting 3 m ahead
    plan = [
        [*capture_from(0, 1, 0), submit({"sofa-0": (1, 0, 0)})],
        [triangulate("sofa-0", marks), triangulate("lamp-3", {0: (900, 1)}), submit({"sofa-0": (3, 0, 0)})],
    ]
    first, second = read_timeline(room, record(room, plan)[0]).steps
    assert first.frames == {"frame_0001.png": Pose(0, 1, 1, 0, 0)}
    assert (first.predictions, second.predictions) == ({"sofa-0": [1, 0, 0]}, {"sofa-0": [3, 0, 0]})
    fixed, refused = second.triangulations
    assert fixed.point_m == pytest.approx([3, 0, 1], abs=1e-3)
    assert (refused.point_m, refused.marks[0].pixel_xy, second.submitted) == (None, (900, 1), [(2, "sofa-0")])


@given(st.dictionaries(st.sampled_from(list(BOXES)), POINTS | st.sampled_from(list(CENTERS.values()))))
def test_matches_add_up_to_the_score_and_stay_within_groups(room, predictions):
    for name, scorer in SCORERS.items():
        matches = match(room, predictions, name)
        total = scorer.tally(room, {"predictions": predictions, "finished": True}).sums["mean_iou"]
        assert sum(m.iou for m in matches) == pytest.approx(total)
        assert len({m.target for m in matches}) == len(predictions)
        assert all(m.id.startswith(room.targets[m.target].group) for m in matches)


def test_a_reconstruction_moves_and_omits_objects_and_stores_nothing(room, split_store, renderer):
    stored, painter = set(split_store.blobs.root.rglob("*")), Reconstructor(split_store.blobs)

    def draw(predictions, scorer="interchangeable", view="start"):
        return painter.draw(room, match(room, predictions, scorer), view_pose(room, view))

    swapped = CENTERS | {"chair-1": CENTERS["chair-2"], "chair-2": CENTERS["chair-1"]}
    for view in VIEWS:
        assert np.array_equal(
            draw(swapped, view=view), renderer.draw(room.scene, view_pose(room, view), LENS)
        )
    assert not np.array_equal(draw(swapped, "official"), draw(swapped))
    above_the_horizon = np.s_[:250]
    assert not draw({"sofa-0": CENTERS["sofa-0"]})[above_the_horizon].any()
    assert draw({"sofa-0": (3, 0, 0.5)})[above_the_horizon].any()
    assert set(split_store.blobs.root.rglob("*")) == stored


def test_the_view_from_above_is_filled_by_the_targets(room, split_store):
    pose, lens = Reconstructor(split_store.blobs).overhead(room)
    pixels = lens.project((np.array([t.center_m for t in room.targets]) - pose.position) @ pose.rotation)
    assert ((pixels > 0) & (pixels < 512)).all()
    assert np.ptp(pixels, axis=0).max() > 380
