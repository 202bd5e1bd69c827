import base64
import io

import pytest
from PIL import Image

from benchmark.dialogue import Ending
from benchmark.faults import NeedsOwnerError
from tests.support.endpoint import FINISH, LOOK, PLAN, SUBMIT, failure, follow
from tests.support.wire import WIRES, Say

POSE = ("get_camera_pose", {})


def test_pictures_arrive_at_384_px_after_their_names(table, endpoint):
    assert table.play().ending == Ending.FINISHED
    seen = endpoint.requests[-1].seen
    assert [text for text in seen.texts if text.endswith(".png")] == ["frame_0000.png", "frame_0001.png"]
    pictures = [Image.open(io.BytesIO(base64.b64decode(picture))) for picture in seen.pictures]
    assert [(picture.format, picture.size) for picture in pictures] == [("JPEG", (384, 384))] * 2
    assert seen.pictures[0] != seen.pictures[1]


def test_three_idle_replies_in_a_row_end_the_episode_and_keep_its_answer(table, endpoint):
    endpoint.reply = follow([[], [], [SUBMIT], [], [], []])
    outcome = table.play()
    assert (outcome.ending, outcome.turns, len(outcome.answer["predictions"])) == (Ending.IDLE, 6, 2)
    nudges = [text for text in endpoint.requests[-1].seen.texts if "called no tool" in text]
    assert ["0 of 4" in nudge for nudge in nudges] == [True, True, False, False]
    assert "2 of 4" in nudges[-1]


def test_reminders_come_at_ten_and_three_replies_left(table, endpoint):
    endpoint.reply = lambda request: Say([POSE])
    outcome = table.play(max_turns=12)
    assert (outcome.ending, len(endpoint.requests), outcome.answer["finished"]) == (
        Ending.OUT_OF_TURNS,
        12,
        False,
    )
    reminders = [sum("replies left" in text for text in r.seen.texts) for r in endpoint.requests]
    assert reminders == [0] * 2 + [1] * 7 + [2] * 3


def test_calls_after_finishing_still_run_in_that_turn(table, endpoint):
    endpoint.reply = follow([[FINISH, SUBMIT]])
    outcome = table.play()
    assert (outcome.ending, len(outcome.answer["predictions"])) == (Ending.FINISHED, 2)


@pytest.mark.parametrize("api", WIRES)
def test_a_resume_sends_the_very_same_request_and_repeats_no_other(table, endpoint, api):
    endpoint.reply = lambda request: failure(401, "No.") if request.seen.turn == 2 else follow(PLAN)(request)
    with pytest.raises(NeedsOwnerError):
        table.play(api)
    endpoint.reply = follow(PLAN)
    table.renderer = None  # The pictures come from the log.
    assert table.play(api).ending == Ending.FINISHED
    assert [request.seen.turn for request in endpoint.requests] == [0, 1, 2, 2, 3]
    assert endpoint.requests[2].raw == endpoint.requests[3].raw


def test_a_reply_is_saved_before_its_tools_run(table, endpoint, monkeypatch):
    monkeypatch.setattr("benchmark.mapping.survey.Survey.run", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        table.play()
    assert len(table.log.receipts()) == 1


def test_a_picture_is_stored_before_it_is_sent(table, endpoint):
    stored = []
    endpoint.reply = lambda request: stored.append(table.log.picture("frame_0000.png")) or Say([FINISH])
    table.play()
    assert stored == [base64.b64decode(endpoint.requests[0].seen.pictures[0])]


def test_calls_past_512_in_a_reply_are_refused(table, endpoint):
    endpoint.reply = follow([[POSE] * 512 + [SUBMIT], [FINISH]])
    assert table.play().answer["predictions"] == {}
    results = endpoint.requests[1].seen.results
    assert ["error" in result for result in results] == [False] * 512 + [True]


def test_an_episode_past_5000_calls_ends_and_keeps_its_answer(table, endpoint):
    endpoint.streams, endpoint.reply = False, follow([[SUBMIT], [POSE] * 9_000])
    outcome = table.play()
    assert (outcome.ending, len(outcome.answer["predictions"])) == (Ending.OVER_LIMIT, 2)
    assert len(outcome.last_results) == 4_999


def test_an_episode_past_16_mb_of_history_ends(table, endpoint):
    endpoint.streams, endpoint.reply = False, lambda request: Say(LOOK, text="x" * 3_500_000)
    outcome = table.play()
    assert (outcome.ending, outcome.turns) == (Ending.OVER_LIMIT, 5)
