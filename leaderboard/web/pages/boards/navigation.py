"""Finding a board: first its track, then its split."""

from dataclasses import dataclass
from typing import Any

from django.urls import reverse

from benchmark.track import Track
from benchmark.tracks import TRACKS
from leaderboard.models import Split
from leaderboard.splits.listing import splits_by_track


@dataclass(frozen=True, slots=True)
class TrackBoards:
    track: Track[Any]
    splits: list[Split]  # the one that counts is first

    @property
    def url(self) -> str:
        return self.splits[0].get_absolute_url() if self.splits else reverse("paper", args=[self.track.name])

    @property
    def open(self) -> list[Split]:
        return [split for split in self.splits if not split.retired_at]

    @property
    def retired(self) -> list[Split]:
        return [split for split in self.splits if split.retired_at]


def boards_by_track() -> list[TrackBoards]:
    """The tracks that have a split or a paper."""
    splits = splits_by_track()
    found = (
        TrackBoards(track, [s for s in splits if s.track_name == name]) for name, track in TRACKS.items()
    )
    return [each for each in found if each.splits or each.track.paper]
