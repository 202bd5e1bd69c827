"""What each track adds to the pages that all tracks share. Its templates are in a folder of its name."""

from collections.abc import Mapping

from leaderboard.figures import behaviour
from leaderboard.models import Split
from leaderboard.pages.mapping import charts as mapping

_CHARTS = {"mapping": mapping.CHARTS}


def charts_of(split: Split) -> Mapping[str, behaviour.Chart]:
    return _CHARTS.get(split.track_name, behaviour.CHARTS)
