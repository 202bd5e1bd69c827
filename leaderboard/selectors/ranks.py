"""A run's one rank: its place among all published, ranked runs by the headline, whatever a page shows."""

from collections.abc import Collection
from itertools import accumulate

from django.db import connection

from leaderboard.models import RankRanges, Standing

COMPARED = 100

# Counting only the rows between each wanted one and the one before reads the index once, however they lie.
STEPS = """
    SELECT own.id, (
        SELECT COUNT(*) FROM leaderboard_standing other
        WHERE other.scoring_id = %s AND other.public AND other.ranked
        AND (other.sort_key, other.submitted_at, other.id) > (last_key, last_at, last_id)
        AND (other.sort_key, other.submitted_at, other.id) <= (own.sort_key, own.submitted_at, own.id)
    )
    FROM (
        SELECT id, sort_key, submitted_at,
            COALESCE(LAG(sort_key) OVER board, -1e300) AS last_key,
            COALESCE(LAG(submitted_at) OVER board, submitted_at) AS last_at,
            COALESCE(LAG(id) OVER board, id) AS last_id
        FROM leaderboard_standing WHERE id IN ({ids}) AND public AND ranked
        WINDOW board AS (ORDER BY sort_key, submitted_at, id)
    ) own
    ORDER BY sort_key, submitted_at, id
"""


def ranks_of(scoring_id: int, standing_ids: Collection[int]) -> dict[int, int]:
    """The earlier of equals is ahead. Rows that are private or unranked have no rank, and take no place."""
    if not standing_ids:
        return {}
    with connection.cursor() as cursor:
        cursor.execute(STEPS.format(ids=", ".join(["%s"] * len(standing_ids))), [scoring_id, *standing_ids])
        steps = dict(cursor.fetchall())
    return dict(zip(steps, accumulate(steps.values()), strict=True))


def contenders(scoring_id: int) -> list[list[int | float]]:
    ranked = Standing.objects.filter(scoring=scoring_id, public=True, ranked=True)
    return list(map(list, ranked.values_list("id", "sort_key")[: COMPARED + 1]))


def current_ranges(scoring_id: int) -> RankRanges | None:
    """None from any change at the top of the board until a worker has caught up."""
    stored = RankRanges.objects.filter(scoring=scoring_id).first()
    return stored if contenders(scoring_id) == (stored.contenders if stored else None) else None
