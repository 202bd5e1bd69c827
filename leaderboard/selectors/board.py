from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from django.db.models import Q, QuerySet

from leaderboard.models import Split, Standing, User
from leaderboard.models.submissions import ACTIVE, Origin, Submission

PAGE_SIZE = 50


@dataclass(frozen=True, slots=True)
class Row:
    rank: int | None
    standing: Standing

    @property
    def submission(self) -> Submission:
        return self.standing.submission


def _standings(split: Split) -> QuerySet[Standing]:
    standings = Standing.objects.filter(scoring=split.current_scoring_id)
    return standings.select_related("submission__owner", "submission__team").defer("tallies")


def board(split: Split) -> QuerySet[Standing, int]:
    """Ids, best first, with the earlier of equals ahead. Paging through ids reads the index alone."""
    return _standings(split).filter(public=True).values_list("id", flat=True)


def rows_of(split: Split, page: Iterable[int]) -> list[Row]:
    return with_ranks(list(_standings(split).filter(pk__in=list(page))))


def unpublished(split: Split, owner: User) -> list[Row]:
    return [
        Row(None, row) for row in _standings(split).filter(public=False, submission__owner=owner)[:PAGE_SIZE]
    ]


def baselines_to_come(split: Split) -> int:
    return split.submissions.filter(origin=Origin.BASELINE, status__in=ACTIVE).count()


def with_ranks(page: Sequence[Standing]) -> list[Row]:
    """For consecutive rows of a board. Unranked rows take no place from others."""
    if not page:
        return []
    first = page[0]
    earlier = Q(submitted_at__lt=first.submitted_at) | Q(submitted_at=first.submitted_at, id__lt=first.pk)
    ahead = Standing.objects.filter(
        Q(sort_key__lt=first.sort_key) | earlier,
        sort_key__lte=first.sort_key,
        scoring=first.scoring_id,
        public=True,
        ranked=True,
    )
    ranks = count(ahead.count() + 1)
    return [Row(next(ranks) if row.ranked and row.public else None, row) for row in page]
