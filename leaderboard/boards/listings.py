"""Choosing among a board's rows. Each choice is one pass over an index, inside the database."""

from django.db.models import F, OuterRef, Q, QuerySet

from benchmark.scores.pareto import pareto_front
from leaderboard.base.sql import execute
from leaderboard.boards.columns import Column
from leaderboard.models import Listing

BEST_FIRST = ("value", "tiebreak", "tie_key", "submitted_at", "standing_id")

# Finds the Pareto front: down the board, each step goes to the next row that spent less. Rows equal to a step
# are on the front too.
STAIRS = """
    WITH RECURSIVE stairs(id) AS (
        SELECT (SELECT rival.id FROM ({rivals}) rival ORDER BY rival.value LIMIT 1)
        UNION ALL
        SELECT (
            SELECT rival.id FROM ({rivals}) rival
            WHERE rival.value >= step.value AND rival.spent < step.{spent} ORDER BY rival.value LIMIT 1
        )
        FROM stairs JOIN leaderboard_listing step ON step.id = stairs.id
    )
    SELECT rival.standing_id, rival.spent, rival.value
    FROM stairs CROSS JOIN leaderboard_listing step CROSS JOIN ({rivals}) rival
    WHERE step.id = stairs.id AND rival.value = step.value AND rival.spent = step.{spent}
    ORDER BY rival.tiebreak, rival.tie_key, rival.submitted_at, rival.standing_id
"""


def is_its_entrants_best(among: QuerySet[Listing]) -> Q:
    its_own = among.filter(entrant=OuterRef("entrant")).order_by("-ranked", *BEST_FIRST)
    # With = in place of IN, PostgreSQL expects one row to match, and so tries them all before it fills a
    # page.
    return Q(standing__in=its_own.values("standing")[:1])


def front_of(listings: QuerySet[Listing], spending: Column) -> list[int]:
    """The standings on the Pareto front of the headline and of what they spent, cheapest first."""
    rivals = listings.filter(ranked=True).values("id", *BEST_FIRST, spent=F(spending.field))
    sql, parameters = rivals.query.sql_with_params()
    stairs = execute(STAIRS.format(rivals=sql, spent=spending.field), *parameters * 3)
    return pareto_front({pk: (spent, -value) for pk, spent, value in stairs})
