"""On an episode's page, each reply beside its question and its picture."""

import re

from django.http import Http404, HttpRequest, HttpResponse

from benchmark.dialogue import Json
from benchmark.turns.transcript import Exchange
from benchmark.vqa.environment import picture_name
from benchmark.vqa.frame import QuestionFrame
from benchmark.vqa.scoring import mark
from leaderboard.models import Episode
from leaderboard.tracks.vqa.browser import picture_response
from leaderboard.tracks.vqa.cards import card_of
from leaderboard.web.episode_display import EpisodeDisplay, picture_url, pictures_url


class VqaDisplay(EpisodeDisplay):
    stylesheet = "vqa/questions.css"
    turn_template = "vqa/_turn.html"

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
