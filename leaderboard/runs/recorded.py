"""What a worker reads back to resume an episode."""

from benchmark.dialogue import Receipt
from leaderboard.base.sql import select
from leaderboard.models import Episode, Turn
from scenes.blobs import Digest

FIELDS_OF_A_RECEIPT = tuple(field.attname for field in Turn._meta.concrete_fields if field.name != "results")


def played_reply(episode: Episode, turn: int) -> Receipt | None:
    where = "episode_id = %s AND number = %s AND played"
    found = select(Turn, where, episode.pk.hex, turn, only=FIELDS_OF_A_RECEIPT)
    return found[0].receipt if found else None


def pictures_of(episode: Episode) -> dict[str, Digest]:
    """The digests of the episode's stored pictures, by name."""
    return dict(episode.pictures.values_list("name", "digest"))
