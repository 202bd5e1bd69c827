"""What a worker reads back to resume an episode."""

from benchmark.dialogue import Receipt
from leaderboard.models import Episode
from scenes.blobs import Digest


def played_reply(episode: Episode, turn: int) -> Receipt | None:
    found = episode.turns.filter(number=turn, played=True).defer("results").first()
    return found.receipt if found else None


def pictures_of(episode: Episode) -> dict[str, Digest]:
    """By name."""
    return dict(episode.pictures.values_list("name", "digest"))
