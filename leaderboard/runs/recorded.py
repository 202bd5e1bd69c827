"""What a worker reads back to resume an episode."""

from benchmark.dialogue import Receipt
from leaderboard.base.sql import select
from leaderboard.models import Episode, Turn
from leaderboard.models.episodes import RECEIPT_FIELDS
from scenes.blobs import Digest


def played_reply(episode: Episode, turn: int) -> Receipt | None:
    where = "episode_id = %s AND number = %s AND played"
    found = select(Turn, where, episode.pk.hex, turn, only=RECEIPT_FIELDS)
    return found[0].receipt if found else None


def pictures_of(episode: Episode) -> dict[str, Digest]:
    """The digests of the episode's stored pictures, by name."""
    return dict(episode.pictures.values_list("name", "digest"))
