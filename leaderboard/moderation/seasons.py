"""A dealt split pins its generator's version, so a new generator means a new season, with a new board."""

import logging
from itertools import count

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from benchmark.scores.metrics import Ranking
from benchmark.splits import Manifest
from benchmark.splits.dealing import dealt_manifest
from benchmark.tracks import TRACKS
from leaderboard import audit
from leaderboard.base.errors import ConflictError
from leaderboard.base.storage import split_store
from leaderboard.models import Split, User
from leaderboard.models.submissions import OPEN, Status
from leaderboard.runs.status import lock_submissions
from leaderboard.runs.submitting import submit_baselines
from leaderboard.splits.files import manifest_of
from leaderboard.splits.indexing import index_split
from leaderboard.splits.listing import latest_season
from scenes.base.errors import InputError, StorageError

SEEN = "Its split's tasks were published before it ended."
NEW_GENERATOR = "This release has a new generator."
NOW_DEALT = "This release deals each run its own tasks."

logger = logging.getLogger(__name__)


@transaction.atomic
def retire_split(split: Split, *, actor: User | None, reason: str = "") -> None:
    """Its board stays, and runs that are under way may finish."""
    if not Split.objects.filter(pk=split.pk, retired_at=None).update(retired_at=timezone.now()):
        raise ConflictError(f"{split} is retired already.")
    audit.record(actor=actor, act="retire split", subject=split, reason=reason)


@transaction.atomic
def publish_split(split: Split, *, actor: User | None, reason: str = "") -> None:
    """This cannot be undone, so it takes a split that was retired first."""
    if split.dealt:
        raise ConflictError(
            f"{split} has no tasks to publish. Each run has its own, which its owner may show."
        )
    # Runs are changed below, and must be locked before the split.
    lock_submissions(Q(split=split, status=Status.FAILED))
    split = Split.objects.select_for_update().get(pk=split.pk)
    if not split.hidden:
        raise ConflictError(f"The tasks of {split} are public already.")
    if not split.retired_at:
        raise ConflictError(f"Retire {split} before publishing its tasks.")
    runs = split.submissions.filter(owner__isnull=False)
    if under_way := runs.filter(status__in=OPEN).count():
        raise ConflictError(f"{split} still has runs under way ({under_way}), which would see the answers.")
    # Some failed runs could otherwise be resumed.
    runs.filter(status=Status.FAILED).update(rankable=False, unranked_reason=SEEN)
    split.hidden = False
    split.save(update_fields=["hidden"])
    audit.record(actor=actor, act="publish split", subject=split, reason=reason)


def start_next_season(split: Split, *, actor: User | None, reason: str = "") -> Split:
    """Opens a dealt split of the same size, options and scorer, and retires this one. Safe to interrupt."""
    if not (manifest := manifest_of(split)).hidden:
        raise ConflictError(f"{split} was never hidden, so it has no seasons.")
    if not manifest.recipe:
        raise ConflictError(
            f"{split} was imported, so there is no recipe for its next season. Import that with "
            f"`scout scenes import --hidden --split {_next_slug(split)}`, and retire {split}."
        )
    latest = latest_season(split.series)
    if latest and latest.season > split.season:
        if split.retired_at or latest.retired_at:
            raise ConflictError(f"{split} was followed by {latest} already. Start from the latest season.")
        following = manifest_of(latest)  # An earlier try stopped halfway.
    else:
        split_store().put_manifest(following := _following(split, manifest))
    with transaction.atomic():
        if not split.retired_at:
            retire_split(split, actor=actor, reason=f"Followed by {following.slug}.")
        successor = index_split(following)
        if not successor.submissions.exists():
            audit.record(actor=actor, act="start season", subject=successor, reason=reason)
        submit_baselines(successor)
    return successor


def start_due_seasons() -> None:
    """Call before the site serves, so that no run starts on a season that this release cannot deal."""
    splits = Split.objects.installed().filter(hidden=True, retired_at=None).select_related("current_scoring")
    for split in sorted(splits, key=lambda split: -split.season):
        try:
            if reason := _why_it_is_over(split):
                successor = start_next_season(split, actor=None, reason=reason)
                logger.warning("%s is retired, and %s is open. %s", split, successor, reason)
        except (InputError, StorageError) as error:  # One board must not keep the whole site down.
            logger.error(
                "The season after %s waits for the next start or `scout season next`: %s", split, error
            )


def _why_it_is_over(split: Split) -> str:
    if split.generator_version is None:
        return NOW_DEALT if manifest_of(split).recipe else ""
    return NEW_GENERATOR if split.generator_version < split.track.generator_version else ""


def _following(split: Split, manifest: Manifest) -> Manifest:
    """It needs no generator, so it takes no time."""
    track, scoring = TRACKS[split.track_name], split.current_scoring
    assert scoring
    assert manifest.recipe
    return dealt_manifest(
        _next_slug(split),
        track,
        manifest.names,
        manifest.recipe.options,
        manifest.look,
        scorer=scoring.scorer if scoring.scorer in track.scorers else track.default_scorer,
        ranking=track.ranking if scoring.ranking == Ranking() else scoring.ranking,  # unless one was chosen
    )


def _next_slug(split: Split) -> str:
    """hidden, hidden-2, hidden-3, passing over a name that another split has."""
    slugs = (f"{split.series}-{season}" for season in count(split.season + 1))
    return next(slug for slug in slugs if not Split.objects.filter(slug=slug).exists())
