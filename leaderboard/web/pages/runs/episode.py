"""An episode, turn by turn. Turns count from 1 in addresses and on the page."""

import json
import threading
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice, zip_longest
from typing import NamedTuple
from uuid import UUID

from cachetools import LRUCache, cached
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.cache import never_cache

from benchmark.clients.loose_json import JsonLimitError, printable
from benchmark.dialogue import Call, Json, Result
from benchmark.episode import MAX_CALLS_PER_REPLY
from benchmark.turns.transcript import Exchange
from leaderboard.boards.colours import NEUTRAL
from leaderboard.models import Episode
from leaderboard.models.episodes import State
from leaderboard.runs import access
from leaderboard.runs.episodes import (
    neighbours_of,
    revision_of,
    score_of,
    title_of,
    watchable_episode,
    watchable_episodes,
)
from leaderboard.runs.transcripts import exchanges_of, outline_of
from leaderboard.web.episode_display import EpisodeDisplay, Verdict, picture_url, pictures_url
from leaderboard.web.figures.behaviour import KIND_COLOURS
from leaderboard.web.pages import drawing
from leaderboard.web.track_pages import display_of
from scenes.render import DEFAULT_LOOK

# How much of a reply's text a page shows. The API has the rest.
MAX_WORDS_CHARS = 20_000
MAX_JSON_CHARS = 6_000
MAX_GIST_CHARS = 160
OVERVIEWS_BYTES = 32 << 20
OTHER = "other"  # the kind of a tool that the track does not have


class _Overview(NamedTuple):
    turns: list[Json]
    markup: str  # the track's data
    verdict: Verdict | None
    is_whole: bool


@never_cache
def show(request: HttpRequest, pk: UUID, episode_id: UUID, number: int | None = None) -> HttpResponse:
    viewer = access.viewer_of(request)
    episodes = watchable_episodes(viewer, pk)
    episode = get_object_or_404(episodes, pk=episode_id)
    submission, display = episode.submission, display_of(episode)
    turns, described, verdict, is_whole = _overview(episode)
    context = {
        "submission": submission,
        "episode": episode,
        "title": title_of(episode),
        "score": score_of(episode),
        "verdict": verdict,
        "siblings": [(other.pk, title_of(other)) for other in neighbours_of(episode, episodes)],
        "unfinished": episode.state != State.DONE,
        "sees_details": access.sees_details(viewer, submission),
        "display": display,
        "drawable": submission.split.look == DEFAULT_LOOK,
        "described": described,
        "turns": turns,
        "is_whole": is_whole,
        "tallest": max((turn["calls"] for turn in turns), default=1),
        "kinds": {kind: colour for turn in turns for kind, colour, _ in turn["kinds"]},
        "turn_verdicts": sorted({turn["verdict"] for turn in turns if "verdict" in turn}),
        "turn": _turn(episode, 1 if number is None else number) if turns or number is not None else None,
    }
    return render(request, "episode/page.html", context)


@never_cache
def panel(request: HttpRequest, pk: UUID, episode_id: UUID, number: int) -> HttpResponse:
    """What changes from turn to turn. It reads one turn, however long the episode is."""
    episode = watchable_episode(access.viewer_of(request), pk, episode_id)
    return render(request, "episode/_turn.html", {"turn": _turn(episode, number)})


def picture(request: HttpRequest, pk: UUID, episode_id: UUID, name: str) -> HttpResponse:
    episode = watchable_episode(access.viewer_of(request), pk, episode_id)
    if not (sent := episode.pictures.filter(name=printable(name, len(name))).first()):
        return display_of(episode).redraw(request, episode, name)
    return drawing.stored(request, sent.digest)


@cached(
    LRUCache(OVERVIEWS_BYTES, getsizeof=lambda kept: len(kept.markup) + 10_000), revision_of, threading.Lock()
)
def _overview(episode: Episode) -> _Overview:
    """The list of turns and the track's data for the page. Cached, since making them reads every turn."""
    display, outline = display_of(episode), outline_of(episode)
    described, turns = display.describe(episode, outline.exchanges), _turn_list(display, outline.exchanges)
    for turn, verdict in zip(turns, display.turn_verdicts(described) if described else (), strict=False):
        turn |= {"verdict": verdict, "summary": verdict.words}
    overall = display.verdict(described) if described and episode.ending else None
    return _Overview(turns, display.embed(described), overall, outline.is_whole)


def _colours(display: EpisodeDisplay) -> dict[str, str]:
    return dict(zip(dict.fromkeys(display.tool_kinds.values()), cycle(KIND_COLOURS))) | {OTHER: NEUTRAL}


def _turn_list(display: EpisodeDisplay, exchanges: Sequence[Exchange]) -> list[Json]:
    colours, rows = _colours(display), []
    for exchange in exchanges:
        counts = Counter(display.tool_kinds.get(call.name, OTHER) for call in exchange.reply.calls)
        kinds = [(kind, colour, counts[kind]) for kind, colour in colours.items() if counts[kind]]
        refused = sum(result.refused for result in exchange.results)
        summary = ", ".join(f"{count} {kind}" for kind, _, count in kinds) or "no calls"
        summary += f"; {refused} refused" if refused else ""
        rows.append({"calls": counts.total(), "kinds": kinds, "refused": refused, "summary": summary})
    return rows


def _turn(episode: Episode, number: int) -> Json:
    try:
        exchange = next(exchanges_of(episode, number=number - 1))
    except (StopIteration, JsonLimitError):
        raise Http404 from None
    display, calls = display_of(episode), exchange.reply.calls
    colours, folder = _colours(display), pictures_url(episode)
    # A track's own display shows the pictures.
    sent = [] if display.template else episode.pictures.filter(turn=number - 1).order_by("id")
    return {
        "number": number,
        "has_tools": bool(display.tool_kinds),
        "receipt": exchange.receipt,
        "template": display.turn_template,
        "described": display.describe_turn(episode, exchange, number),
        "words": _shortened(exchange.reply.text.strip(), MAX_WORDS_CHARS),
        "pictures": {row.name: picture_url(folder, row.name) for row in sent},
        "calls": [
            _call(display, call, result) | {"colour": colours[display.tool_kinds.get(call.name, OTHER)]}
            for call, result in islice(zip_longest(calls, exchange.results), MAX_CALLS_PER_REPLY)
        ],
        "has_more_calls": len(calls) > MAX_CALLS_PER_REPLY,
    }


def _call(display: EpisodeDisplay, call: Call, result: Result | None) -> Json:
    if not result:
        gist, flag = "", "no result"
    elif result.refused:
        gist, flag = str(result.value["error"]), "refused"
    else:
        gist, warns = display.gist(result)
        flag = "caution" if warns else ""
    return {
        "name": printable(call.name, 60),
        "gist": printable(gist, MAX_GIST_CHARS),
        "flag": flag,
        "arguments": "Not a JSON object." if call.arguments is None else _json(call.arguments),
        "result": _json(result.value) if result else "",
    }


def _json(value: Json) -> str:
    """JSON for display, with a line for each key."""
    lines = (f"{key}: {json.dumps(item, ensure_ascii=False)}" for key, item in value.items())
    return _shortened("\n".join(lines), MAX_JSON_CHARS)


def _shortened(text: str, limit: int) -> str:
    rest = f"\n… and {len(text) - limit:,} more characters, which the API has." if len(text) > limit else ""
    return text[:limit].encode(errors="replace").decode() + rest  # A model can write half a surrogate pair.


_EPISODE = "submissions/<uuid:pk>/episodes/<uuid:episode_id>/"
urlpatterns = [
    path(_EPISODE, show, name="replay"),
    path(f"{_EPISODE}turns/<int:number>/", show, name="replay-turn"),
    path(f"{_EPISODE}turns/<int:number>/panel/", panel, name="replay-panel"),
    path(f"{_EPISODE}pictures/<str:name>", picture, name="replay-picture"),
]
