"""What each track adds to the pages that all tracks share. Its templates are in a folder of its name."""

from collections.abc import Mapping

from django.urls import reverse

from leaderboard.figures import behaviour
from leaderboard.models import Episode, Split
from leaderboard.pages.driving import charts as driving
from leaderboard.pages.driving.replay import DrivingStage
from leaderboard.pages.mapping import charts as mapping
from leaderboard.pages.mapping.replay import MappingStage
from leaderboard.pages.stages import Stage
from leaderboard.pages.vqa import charts as vqa
from leaderboard.pages.vqa.replay import VqaStage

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
