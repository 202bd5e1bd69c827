"""`keep_pictures`: a history from which the oldest pictures are taken out, in any API format."""

from collections.abc import Iterator, Sequence
from itertools import islice

from benchmark.dialogue import Json

PICTURE_KEYS = {"image_url", "source", "inlineData"}


def drop_oldest(messages: Sequence[Json], count: int) -> None:
    """Each picture's name, which is the part before it, stays to say that it is gone."""
    for _, parts, place in reversed(list(islice(_pictures(messages), count))):
        del parts[place]
        parts[place - 1]["text"] += " is no longer shown."


def settled(messages: Sequence[Json]) -> int:
    """How many messages no later drop can change, up to the last of them that is the user's."""
    first = next((index for index, _, _ in _pictures(messages)), len(messages))
    return max((i + 1 for i in range(first) if messages[i].get("role") == "user"), default=0)


def _pictures(messages: Sequence[Json]) -> Iterator[tuple[int, list[Json], int]]:
    for index, message in enumerate(messages):
        parts = message.get("content", message.get("parts"))
        if message.get("role") == "user" and isinstance(parts, list):
            yield from ((index, parts, i) for i, part in enumerate(parts) if PICTURE_KEYS & part.keys())
