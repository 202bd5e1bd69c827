"""One model across the tracks."""

from collections.abc import Sequence
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from benchmark.dialogue import Json
from benchmark.track import Track
from benchmark.tracks import TRACKS
from leaderboard.boards.columns import COST, columns_of
from leaderboard.boards.profiles import OnSplit, reported_of, results_of
from leaderboard.boards.reported import paper_columns
from leaderboard.web.pages.boards.table import BoardTable


def show(request: HttpRequest) -> HttpResponse:
    model = request.GET.get("name", "").strip()
    results = results_of(model)
    tracks = [_on_track(model, track, results) for track in TRACKS.values()]
    if not any(each["boards"] or each["reported"] for each in tracks):
        raise Http404("No published run is of this model.")
    return render(request, "profile.html", {"model": model, "tracks": tracks})


def _table(results: OnSplit) -> BoardTable:
    track, headline = results.split.track, results.split.headline
    known = columns_of(track, "all_episodes", headline.pooling)
    columns = [*(known[metric.key] for metric in dict.fromkeys([headline, *track.metrics])), COST]
    return BoardTable(results.rows, columns, "all_episodes", headline.pooling)


def _on_track(model: str, track: Track[Any], results: Sequence[OnSplit]) -> Json:
    own = [each for each in results if each.split.track_name == track.name]
    reported = reported_of(model, track.name)
    ranked = next((each for each in own if each.rows[0].rank), None)
    return {
        "track": track,
        "headline": ranked.split.headline if ranked else track.metric(track.ranking.headline),
        "best": ranked
        and {
            "split": ranked.split,
            "rank": ranked.rows[0].rank,
            "score": _table(ranked).columns[0].show(ranked.rows[0].standing),
        },
        "boards": [(each, _table(each)) for each in own],
        "reported": reported
        and track.paper
        and BoardTable(reported, paper_columns(track), "finished_only", track.paper.pooling),
    }
