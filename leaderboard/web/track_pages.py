"""What each track adds to the pages that all tracks share. Its templates are in a folder of its name."""

from collections.abc import Mapping

from django.urls import reverse

from leaderboard.models import Episode, Split
from leaderboard.tracks.driving import charts as driving
from leaderboard.tracks.driving.replay import DrivingStage
from leaderboard.tracks.mapping import charts as mapping
from leaderboard.tracks.mapping.replay import MappingStage
from leaderboard.tracks.vqa import charts as vqa
from leaderboard.tracks.vqa.replay import VqaStage
from leaderboard.web.figures import behaviour
from leaderboard.web.stages import Stage

_CHARTS = {"mapping": mapping.CHARTS, "vqa": vqa.CHARTS, "driving": driving.CHARTS}
_STAGES: Mapping[str, Stage] = {"mapping": MappingStage(), "vqa": VqaStage(), "driving": DrivingStage()}
_TASK_PAGES = {
    "vqa": ("questions", "browse the questions")
}  # a route that takes a slug, and its link's words


def charts_of(split: Split) -> Mapping[str, behaviour.Chart]:
    return _CHARTS.get(split.track_name, behaviour.CHARTS)


def tasks_link(split: Split) -> tuple[str, str] | None:
    if split.hidden or split.track_name not in _TASK_PAGES:
        return None
    route, words = _TASK_PAGES[split.track_name]
    return reverse(route, args=[split.slug]), words


def stage_of(episode: Episode) -> Stage:
    """A preflight has no task for its track to show."""
    return Stage() if episode.is_preflight else _STAGES.get(episode.submission.split.track_name, Stage())
