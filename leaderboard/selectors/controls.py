from benchmark.clients.providers import SELF_HOSTED
from leaderboard.models import Split
from leaderboard.storage import shelf


def control_count(split: Split, *, provider: str) -> int:
    """Only a split that records its recipe can have more tasks of its kind."""
    if split.hidden and provider == SELF_HOSTED and shelf().manifest(split.slug).recipe:
        return split.track.control_count
    return 0
