import time

import pytest

from benchmark.metavqa.parsing import parse_choice
from benchmark.metavqa.vehicle import ACTIONS

BAND = {"A": "very close", "B": "close", "C": "medium", "D": "far"}
SIDE = {"A": "left-front", "B": "front", "C": "right-front"}
YES_NO = {"A": "Yes", "B": "No"}
NUMBER = {"A": "12", "B": "1", "C": "7", "D": "30"}
DRIVE = {letter: action.name for letter, action in ACTIONS.items()}


@pytest.mark.parametrize(
    ("options", "reply", "choice"),
    [
        (BAND, "B", "B"),
        (BAND, "c", "C"),
        (BAND, "(c)", "C"),
        (BAND, "D.", "D"),
        (BAND, "Answer: C", "C"),
        (BAND, "ASSISTANT: C", "C"),
        (BAND, "medium", "C"),
        (BAND, "", None),
        (BAND, "I do not know", None),
        (BAND, "(A) very close", "A"),
        (BAND, "very close", "A"),
        (BAND, "(B) Close (2-10m)", "B"),
        (BAND, "B)", "B"),
        (BAND, "b.", "B"),
        (BAND, "Far", "D"),
        (BAND, "(C), since it is not far", "C"),
        (BAND, "B. Driving on, we stop soon.", "B"),
        (BAND, "Cannot tell.", None),
        (BAND, "A or B", None),
        (BAND, "Z", None),
        (SIDE, "(A) left-front", "A"),
        (YES_NO, "yes", "A"),
        (NUMBER, "(A) 12", "A"),
        (NUMBER, "7", "C"),
        (DRIVE, "BRAKE", "D"),
        (DRIVE, "(D) BRAKE rather than SPEED_UP", "D"),
        # As chat models write.
        (BAND, "**B**\n", "B"),
        (BAND, "It is 20 m off.\n\n**Answer:** C", "C"),
        (BAND, "The answer is C.", "C"),
        (BAND, "medium (10-30 m)", "C"),
        (BAND, "Very close (0-2m).", "A"),
        (BAND, "far (or medium)", None),
        (BAND, "Answer: a car is near", None),
        (BAND, "Answer: A or B", None),
        (BAND, "(A) or (B)", None),
        (DRIVE, "e.g. it depends", None),
        (DRIVE, "SPEED_UP.", "F"),
    ],
)
def test_a_reply_is_read_as_one_choice_or_none(options, reply, choice):
    assert parse_choice(reply, options) == choice


@pytest.mark.parametrize("piece", ["answer: ", " ", "(", "assistant "])
def test_a_huge_reply_is_read_quickly(piece):
    started = time.process_time()
    assert parse_choice("assistant" + piece * 100_000 + "?", BAND) is None
    assert time.process_time() - started < 1
