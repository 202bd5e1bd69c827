"""What a track adds to an episode's page. The turn list, words, calls and results are shared."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple
from urllib.parse import quote

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import json_script

from benchmark.dialogue import Json, Result
from benchmark.turns.transcript import Exchange
from leaderboard.models import Episode


class Verdict(NamedTuple):
    """How an episode or a turn went, in a few words."""

    words: str
    tone: Literal["", "good", "bad"] = ""
    glyph: str = ""  # stands for a turn in the strip of turns


class EpisodeDisplay:
    """The default shows the pictures that were sent, and nothing of the task."""

    template = ""  # for the space beside the transcript
    turn_template = ""  # in place of a turn's pictures, words and calls
    stylesheet = ""
    script = "episode.js"  # A track's own script imports this one, and listens to its events.
    shift_keys = ""  # what its script steps through with Shift and an arrow
    tool_kinds: Mapping[str, str] = {}

    def describe(self, episode: Episode, exchanges: Sequence[Exchange]) -> Json | None:
        """The track's data about an episode, for the template and the API alike."""
        return None

    def embed(self, described: Json | None) -> str:
        """Turns the result of `describe` into cached markup, which the template gets as `described`."""
        return json_script(described, "episode")

    def verdict(self, described: Json) -> Verdict | None:
        """For the heading, from the result of `describe`. That an episode finished is not yet a success."""
        return None

    def turn_verdicts(self, described: Json) -> Sequence[Verdict]:
        """For the strip of turns and its key, from the result of `describe`."""
        return ()

    def describe_turn(self, episode: Episode, exchange: Exchange, number: int) -> Json | None:
        """For `turn_template`. Turns count from 1."""
        return None

    def gist(self, result: Result) -> tuple[str, bool]:
        """Sums up an accepted call's result in a few words, and says whether it warns of something."""
        return "", False

    def redraw(self, request: HttpRequest, episode: Episode, name: str) -> HttpResponse:
        """Draws a picture that was not stored."""
        raise Http404


def pictures_url(episode: Episode) -> str:
    return reverse("replay", args=[episode.submission_id, episode.pk]) + "pictures/"


def picture_url(folder_url: str, name: str) -> str:
    return folder_url + quote(name, safe="")
