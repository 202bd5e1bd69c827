"""The guesser that never looks. tests/speed/test_blind_questions.py tries it on generated frames."""

import math

import pytest

from benchmark.vqa.blind import guesses, stored_fit
from benchmark.vqa.blind_fitting import fit, trial, unseen_questions
from benchmark.vqa.frame import Question
from benchmark.vqa.graph import Node
from benchmark.vqa.kinds import TEXT_ALONE
from scenes.rooms.dice import Dice
from tests.support.questions import VQA


def with_a_tell(dice, second_picture):
    """The object whose colour was asked is always the nearest."""
    numbers, answer = dice.shuffled(range(4)), dice.randrange(4)
    options = {letter: f"<{number}>" for letter, number in zip("ABCD", numbers, strict=True)}
    color = f"What colour is <{numbers[answer]}>?"
    return [
        Question("0", "identify_color", "sim", color, {"A": "red"}, "A", "first"),
        Question(
            "1", "identify_closest", "sim", "Which is nearest?", options, "ABCD"[answer], second_picture
        ),
    ]


@pytest.mark.parametrize("second_picture", ["first", "another with the same numbers"])
def test_the_guesser_remembers_a_frames_numbers(second_picture):
    dice = Dice(b"tell")
    frames = [with_a_tell(dice, second_picture) for _ in range(100)]
    assert trial(fit(frames[:50]), frames[50:]).accuracy == 1


def test_the_stored_fit_is_of_this_generator_and_answers_what_text_alone_can():
    assert stored_fit().generator_version == VQA.generator_version, (
        "Run python -m benchmark.vqa.blind_fitting"
    )
    questions = unseen_questions([], Dice(b"empty road"))
    assert {question.type for question in questions} == set(TEXT_ALONE)
    assert list(guesses(questions, stored_fit().weights)) == [question.answer for question in questions]


def lopsided(dice):
    """Mostly white cars that are parked on the right, as no generator of ours would have it."""
    parked = [
        Node("sedan", "white", x + dice.within(2), -4 + dice.within(1), 0.0, 4.5, 1.8)
        for x in range(15, 60, 8)
    ]
    odd = Node("truck", "red", 8, dice.choice([0, 5]), math.pi, 5.0, 2.2)
    return dice.shuffled([*parked, odd, Node("pedestrian", "blue", 20, 9, 0.0, 0.7, 0.7)])


def test_no_two_questions_that_name_numbers_share_a_picture():
    questions = unseen_questions(lopsided(dice := Dice(b"one")), dice)
    pictures = [question.picture for question in questions if question.type not in TEXT_ALONE]
    assert len(set(pictures)) == len(pictures) > 20


@pytest.mark.slow
def test_words_tell_nothing_even_where_every_frame_is_alike():
    dice = Dice(b"lopsided")
    frames = [unseen_questions(lopsided(dice), dice) for _ in range(250)]
    result = trial(fit(frames[:125]), frames[125:])
    assert result.accuracy == pytest.approx(result.chance, abs=0.03)
