"""How the pages that all tracks share, and the API, get at a track's own parts."""

from collections.abc import Mapping
from pkgutil import resolve_name

from django.urls import reverse

from leaderboard.models import Episode, Split
from leaderboard.web.episode_display import EpisodeDisplay
from leaderboard.web.figures.behaviour import Chart
from leaderboard.web.frontend import frontend_of


def charts_of(split: Split) -> Mapping[str, Chart]:
    charts: Mapping[str, Chart] = resolve_name(frontend_of(split.track.name).charts)
    return charts


def tasks_link(split: Split) -> tuple[str, str] | None:
    if split.hidden or not (link := frontend_of(split.track.name).tasks_link):
        return None
    return reverse(link[0], args=[split.slug]), link[1]


def display_of(episode: Episode) -> EpisodeDisplay:
    """A preflight has no task for its track to show."""
    if episode.is_preflight:
        return EpisodeDisplay()
    display: type[EpisodeDisplay] = resolve_name(frontend_of(episode.submission.split.track.name).display)
    return display()
