from benchmark.tracks import choose
from leaderboard.models import Split


def split_named(slug: str) -> Split:
    return choose({split.slug: split for split in Split.objects.all()}, slug, kind="split")
