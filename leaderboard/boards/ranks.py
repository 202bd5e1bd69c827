"""A run's one rank: its place among all published, ranked runs by the headline, whatever a page shows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from msgspec.json import decode

from leaderboard.base.sql import execute, places_for

COMPARED = 100

RankRange: TypeAlias = Sequence[int | None]

RANKED = "FROM leaderboard_standing WHERE scoring_id = %s AND public AND ranked"
BOARD_ORDER = "ORDER BY sort_key, tie_key, submitted_at, id"
# Counts only the rows between each wanted row and the one before it, so the index is read once. Ties are
# counted separately, because comparing one column is quicker than comparing four.
STEPS = f"""
    SELECT own_id, own_key,
        (SELECT COUNT(*) {RANKED} AND sort_key >= last_key AND sort_key < own_key),
        (
            SELECT COUNT(*) {RANKED} AND sort_key = own_key
            AND (tie_key, submitted_at, id) <= (own_tie, own_at, own_id)
            AND (tie_key, submitted_at, id)
                > (CASE last_key WHEN own_key THEN last_tie ELSE -1e300 END, last_at, last_id)
        )
    FROM (
        SELECT id AS own_id, sort_key AS own_key, tie_key AS own_tie, submitted_at AS own_at,
            COALESCE(LAG(sort_key) OVER board, -1e300) AS last_key,
            LAG(tie_key) OVER board AS last_tie,
            COALESCE(LAG(submitted_at) OVER board, submitted_at) AS last_at,
            COALESCE(LAG(id) OVER board, 0) AS last_id
        FROM leaderboard_standing WHERE id IN ({{ids}}) AND public AND ranked
        WINDOW board AS ({BOARD_ORDER})
    ) own
    ORDER BY own_key, own_tie, own_at, own_id
"""


@dataclass(frozen=True, slots=True)
class TopRanges:
    """A board's stored `RankRanges`, while they still match the top of the board."""

    ranges: dict[int, RankRange]  # by standing
    lead: Sequence[float] | None


def ranks_of(scoring_id: int, standing_ids: Collection[int]) -> dict[int, int]:
    """A tie goes to the scoring's tie-break, and then to the earlier run.

    Rows that are private or unranked have no rank, and take no place.
    """
    if not standing_ids:
        return {}
    steps = execute(STEPS.format(ids=places_for(standing_ids)), scoring_id, scoring_id, *standing_ids)
    ranks, better, equal, last_key = {}, 0, 0, None
    for pk, key, more_better, more_equal in steps:
        better, equal = better + more_better, equal * (key == last_key) + more_equal
        ranks[pk], last_key = better + equal, key
    return ranks


def all_ranks(scoring_id: int) -> dict[int, int]:
    ids = execute(f"SELECT id {RANKED} {BOARD_ORDER}", scoring_id)
    return {pk: rank for rank, (pk,) in enumerate(ids, 1)}


def contenders(scoring_id: int) -> list[list[int | float]]:
    top = execute(f"SELECT id, sort_key {RANKED} {BOARD_ORDER} LIMIT {COMPARED + 1}", scoring_id)
    return list(map(list, top))


def current_ranges(scoring_id: int) -> TopRanges | None:
    """The stored rank ranges, or None after a change at the top of the board until a job has renewed them."""
    top = contenders(scoring_id)
    stored = "SELECT contenders, ranges, lead FROM leaderboard_rankranges WHERE scoring_id = %s"
    for compared, ranges, lead in execute(stored, scoring_id):
        if decode(compared) == top:
            ids = [int(pk) for pk, _ in top]
            return TopRanges(dict(zip(ids, decode(ranges), strict=False)), lead and decode(lead))
    return None
