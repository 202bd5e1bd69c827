import numpy as np
import pytest
from msgspec.structs import replace

from benchmark.clients.scripted import ScriptedModel
from benchmark.dialogue import Ending
from benchmark.episode import play
from benchmark.mapping import blind
from benchmark.runs.folder_log import FolderLog
from benchmark.tracks import TRACKS
from scenes.camera import Pose
from scenes.rooms import GENERATOR_VERSION
from scenes.rooms.catalogue import CATALOGUE
from tests.support.rooms import BOXES, box_room

TRACK = TRACKS["mapping"]


@pytest.fixture
def play_baseline(renderer, tmp_path):
    def go(name, room, folder=None):
        model = ScriptedModel(TRACK.baselines[name].script(room, renderer))
        return play(
            TRACK.environment(room, renderer, TRACK.budgets), model, FolderLog(tmp_path / (folder or name))
        )

    return go


def test_scores_fall_as_marks_get_worse(play_baseline, room):
    outcomes = [play_baseline(name, room) for name in ("marker-1px", "marker-4px", "marker-16px", "random")]
    assert {outcome.ending for outcome in outcomes} == {Ending.FINISHED}
    ious = [TRACK.scorers["official"].tally(room, o.answer).sums["mean_iou"] / 4 for o in outcomes]
    assert 1 > ious[0] > 0.85
    assert ious[0] > ious[1] > ious[2] > ious[3]


def test_the_marker_leaves_out_what_it_cannot_see(play_baseline, split_store):
    room = box_room("walled", split_store.blobs, walled_in=["lamp-3"])
    assert play_baseline("marker-1px", room).answer["predictions"].keys() == {"sofa-0", "chair-1", "chair-2"}


def test_a_resumed_baseline_ends_with_the_same_answer(play_baseline, room, tmp_path):
    whole = play_baseline("marker-4px", room)
    (tmp_path / "marker-4px/turns/003.reply.json").unlink()
    assert play_baseline("marker-4px", room).answer == whole.answer


def test_the_blind_guesser_answers_from_the_list_alone(play_baseline, room):
    moved = replace(room, start=Pose(1.0, 0.5, 1.0, 70.0, 0.0), target_radius_m=20)
    answers = [
        play_baseline("blind", replace(room, target_radius_m=20)),
        play_baseline("blind", moved, "moved"),
    ]
    assert answers[0].answer == answers[1].answer
    assert len(answers[0].answer["predictions"]) == len(BOXES)


def test_a_blind_fit_finds_where_each_group_usually_is(room):
    turned = [replace(room, start=Pose(0.0, 0.0, 1.0, yaw_deg, 0.0)) for yaw_deg in (90, 200)]
    guesses = blind.fit([*turned, room, room, room])
    assert guesses["sofa"][0] == BOXES["sofa-0"][0]
    assert set(guesses["chair"][:2]) == {BOXES["chair-1"][0], BOXES["chair-2"][0]}


def test_the_stored_fit_is_of_this_generator():
    stored = blind.stored_fit()
    assert stored.generator_version == GENERATOR_VERSION, "Run `python -m benchmark.mapping.blind`."
    assert len(stored.guesses.keys() & CATALOGUE.keys()) > 100
    assert np.linalg.norm(stored.guesses["bed"][0]) < 8
