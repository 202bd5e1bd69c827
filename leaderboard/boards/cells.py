"""A row's figures as text, alike on every page and in LaTeX."""

from benchmark.scores.metrics import Pooling
from leaderboard.boards.columns import COST, DATE, FINISHED, Column, Scope, interval_of
from leaderboard.boards.reported import REPORTED
from leaderboard.boards.rows import Row
from leaderboard.models.submissions import OWN_PRICE_SOURCES

DASH = "\N{EN DASH}"


def text_and_aside(row: Row, column: Column) -> tuple[str, str]:
    run, standing = row.submission, row.standing
    if column is DATE and standing.submitted_at:
        return standing.submitted_at.date().isoformat(), f"attempt {run.attempt}" * bool(run.attempt)
    text = column.show(standing)
    if column is FINISHED and run.origin != REPORTED:
        text += f"/{standing.scores['all_episodes']['episodes']}"
    return text, "own prices" * (column is COST and run.price_source in OWN_PRICE_SOURCES)


def interval_text(row: Row, headline: Column, scope: Scope, pooling: Pooling) -> str:
    bounds = interval_of(row.standing, scope, pooling)
    return DASH.join(map(headline.display, bounds or ())).replace("%", "")


def attempts_text(row: Row, headline: Column, pooling: Pooling) -> str:
    """The mean is of the score that sets the rank, so it is not shown beside another pooling."""
    if (row.finished_attempts or 0) < 2 or not (headline.metric and headline.metric.pooling == pooling):
        return ""
    return f"mean of {row.finished_attempts} attempts {headline.metric.display(row.mean_of_attempts)}"
