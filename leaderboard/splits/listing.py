from benchmark.tracks import TRACKS, choose
from leaderboard.models import Split


def splits_by_track() -> list[Split]:
    """Each track's open hidden split comes first, and retired splits come after all the rest."""
    splits, order = Split.objects.installed().select_related("current_scoring"), list(TRACKS)
    return sorted(splits, key=lambda split: (bool(split.retired_at), order.index(split.track_name)))


def split_named(slug: str) -> Split:
    return choose({split.slug: split for split in Split.objects.all()}, slug, kind="split")


def latest_season(series: str) -> Split | None:
    """Among the hidden splits of that name, with or without a number, that are of one track."""
    named = Split.objects.filter(slug__startswith=series)
    seasons = sorted((split for split in named if split.series == series), key=lambda split: split.season)
    return next((s for s in reversed(seasons) if s.hidden and s.track_name == seasons[0].track_name), None)


def split_taking_runs_for(name: str) -> Split | None:
    """A series' name leads to its latest season. A numbered name, such as hidden-2, leads nowhere else."""
    named = Split.objects.filter(slug=name).first()
    return named if named and not named.retired_at else latest_season(name) or named


def open_season_after(split: Split) -> Split | None:
    latest = latest_season(split.series) if split.retired_at else None
    return latest if latest and not latest.retired_at else None
