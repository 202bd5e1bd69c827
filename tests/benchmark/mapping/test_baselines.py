import pytest

from benchmark.clients.scripted import ScriptedModel
from benchmark.dialogue import Ending
from benchmark.episode import play
from benchmark.runs.folder_log import FolderLog
from benchmark.tracks import TRACKS
from tests.support.rooms import box_room

TRACK = TRACKS["mapping"]


@pytest.fixture
def play_baseline(renderer, tmp_path):
    def go(name, room):
        model = ScriptedModel(TRACK.baselines[name].script(room, renderer))
        return play(TRACK.environment(room, renderer, TRACK.budgets), model, FolderLog(tmp_path / name))

    return go


def test_scores_fall_as_marks_get_worse(play_baseline, room):
    outcomes = [play_baseline(name, room) for name in ("marker-1px", "marker-4px", "marker-16px", "random")]
    assert {outcome.ending for outcome in outcomes} == {Ending.FINISHED}
    ious = [TRACK.scorers["official"].tally(room, o.answer).sums["mean_iou"] / 4 for o in outcomes]
    assert 1 > ious[0] > 0.85
    assert ious[0] > ious[1] > ious[2] > ious[3]


def test_the_marker_leaves_out_what_it_cannot_see(play_baseline, shelf):
    room = box_room("walled", shelf.blobs, walled_in=["lamp-3"])
    assert play_baseline("marker-1px", room).answer["predictions"].keys() == {"sofa-0", "chair-1", "chair-2"}


def test_a_resumed_baseline_ends_with_the_same_answer(play_baseline, room, tmp_path):
    whole = play_baseline("marker-4px", room)
    (tmp_path / "marker-4px/turns/003.reply.json").unlink()
    assert play_baseline("marker-4px", room).answer == whole.answer
