"""What each track adds to the pages that all tracks share. Its templates are in a folder of its name."""

from collections.abc import Mapping

from leaderboard.figures import behaviour
from leaderboard.models import Episode, Split
from leaderboard.pages.mapping import charts as mapping
from leaderboard.pages.mapping.replay import MappingStage
from leaderboard.pages.stages import Stage

_CHARTS = {"mapping": mapping.CHARTS}
_STAGES: Mapping[str, Stage] = {"mapping": MappingStage()}


def charts_of(split: Split) -> Mapping[str, behaviour.Chart]:
    return _CHARTS.get(split.track_name, behaviour.CHARTS)


def stage_of(episode: Episode) -> Stage:
    """A preflight has no task for its track to show."""
    return Stage() if episode.is_preflight else _STAGES.get(episode.submission.split.track_name, Stage())
