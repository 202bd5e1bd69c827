from benchmark.tracks import TRACKS, choose
from leaderboard.models import Split


def splits_by_track() -> list[Split]:
    """Each track's open hidden split comes first, and retired splits come after all the rest."""
    splits, order = Split.objects.installed().select_related("current_scoring"), list(TRACKS)
    return sorted(splits, key=lambda split: (bool(split.retired_at), order.index(split.track_name)))


def split_named(slug: str) -> Split:
    return choose({split.slug: split for split in Split.objects.all()}, slug, kind="split")
