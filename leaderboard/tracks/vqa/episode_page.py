"""On an episode's page, each reply beside its question and its picture."""

import re
from collections.abc import Sequence
from itertools import islice

from django.http import Http404, HttpRequest, HttpResponse

from benchmark.dialogue import Json
from benchmark.turns.transcript import Exchange
from benchmark.vqa.environment import picture_name
from benchmark.vqa.frame import QuestionFrame
from benchmark.vqa.scoring import mark
from leaderboard.models import Episode
from leaderboard.runs.transcripts import exchanges_of
from leaderboard.tracks.vqa.browser import picture_response
from leaderboard.tracks.vqa.cards import card_of
from leaderboard.web.episode_display import EpisodeDisplay, Verdict, picture_url, pictures_url

RIGHT = Verdict("right", "good", "✓")
WRONG = Verdict("wrong", "bad", "✗")
NO_CHOICE = Verdict("no choice", "bad", "?")


class VqaDisplay(EpisodeDisplay):
    stylesheet = "vqa/questions.css"
    turn_template = "vqa/_turn.html"

    def describe(self, episode: Episode, exchanges: Sequence[Exchange]) -> Json:
        frame, answer = _frame_of(episode), episode.answer
        if not episode.ending:  # There is no answer yet, and `exchanges` lack their text.
            replied = zip(islice(exchanges_of(episode), len(exchanges)), frame.questions, strict=False)
            answer = {"replies": {question.id: exchange.reply.text for exchange, question in replied}}
        return {
            "questions": [
                {"id": m.question.id, "type": m.question.type, "choice": m.choice, "correct": m.correct}
                for m in mark(frame, answer)
            ]
        }

    def verdict(self, described: Json) -> Verdict:
        questions = described["questions"]
        return Verdict(f"{sum(each['correct'] for each in questions)} of {len(questions)} right")

    def turn_verdicts(self, described: Json) -> list[Verdict]:
        return [
            RIGHT if q["correct"] else WRONG if q["choice"] else NO_CHOICE for q in described["questions"]
        ]

    def describe_turn(self, episode: Episode, exchange: Exchange, number: int) -> Json:
        frame = _frame_of(episode)
        question = frame.questions[number - 1]
        [marked] = mark(QuestionFrame([question]), {"replies": {question.id: exchange.reply.text}})
        picture = picture_url(pictures_url(episode), picture_name(frame, question))
        return {"card": card_of(marked) | {"reply": ""}, "picture": picture}

    def redraw(self, request: HttpRequest, episode: Episode, name: str) -> HttpResponse:
        if not (number := re.fullmatch(r"picture_(\d{1,3})", name)):
            raise Http404
        return picture_response(request, _frame_of(episode), int(number[1]))


def _frame_of(episode: Episode) -> QuestionFrame:
    assert episode.task
    frame: QuestionFrame = episode.task.load(episode.submission.split.track)
    return frame
