"""The mean of an owner's finished attempts with a model, which shows when a row was a lucky deal."""

from leaderboard.base.sql import execute, places_for
from leaderboard.boards.rows import Row
from leaderboard.models import Split

# Private and withdrawn attempts count. A run that is shown anonymously is in no mean, and has none, since a
# reader could work out from the figures whose it is. CROSS JOIN keeps SQLite to this order.
MEANS = """
    SELECT shown.id, COUNT(*), AVG(scored.sort_key)
    FROM leaderboard_standing shown
    CROSS JOIN leaderboard_submission run
    CROSS JOIN leaderboard_submission attempt
    CROSS JOIN leaderboard_standing scored
    WHERE shown.id IN ({ids}) AND run.id = shown.submission_id AND NOT run.anonymous
        AND (attempt.owner_id = run.owner_id OR attempt.team_id = run.team_id)
        AND LOWER(attempt.model) = LOWER(run.model)
        AND NOT (attempt.anonymous AND (attempt.public OR attempt.share_token IS NOT NULL))
        AND (attempt.id = run.id OR attempt.moderation NOT IN ('hidden', 'disqualified'))
        AND scored.scoring_id = shown.scoring_id AND scored.submission_id = attempt.id
    GROUP BY shown.id
"""


def with_attempts(rows: list[Row], split: Split) -> list[Row]:
    """Only on a dealt split, whose rules say that private attempts count."""
    ids = [row.standing.id for row in rows]
    if ids and split.dealt:
        sign = -1 if split.headline.higher_is_better else 1
        found = execute(MEANS.format(ids=places_for(ids)), *ids)
        means = {pk: (count, sign * key + 0.0) for pk, count, key in found}
        for row in rows:
            row.finished_attempts, row.mean_of_attempts = means.get(row.standing.id, (None, None))
    return rows
