from benchmark.clients.providers import SELF_HOSTED
from benchmark.track import Recipe
from leaderboard.base.storage import split_store
from leaderboard.models import Split


def control_count(split: Split, *, provider: str) -> int:
    return split.track.control_count if control_recipe(split, provider=provider) else 0


def control_recipe(split: Split, *, provider: str) -> Recipe | None:
    """None for a run without controls. Only a split that records its recipe can have more of its kind."""
    if split.hidden and provider == SELF_HOSTED:
        return split_store().manifest(split.slug).recipe or None
    return None
