from collections.abc import Sequence

from benchmark.dialogue import Json
from benchmark.scores.statistics import Estimate
from leaderboard.boards.board import Board
from leaderboard.boards.columns import SPENDING, interval_of
from leaderboard.boards.rows import Row
from leaderboard.models.submissions import Origin, PriceSource


def glance_at(board: Board, leaders: Sequence[Row]) -> Json:
    """Which run is best, whether its lead is real, and what it cost. Baselines alone make no contest."""
    if all(row.submission.origin == Origin.BASELINE for row in leaders):
        return {}
    best, metric = leaders[0], board.scoring.headline
    bounds = interval_of(best.standing, board.scope, board.pooling)
    glance: Json = {
        "run": best.submission,
        "prices": dict(PriceSource.choices).get(best.submission.price_source),
        "score": board.headline.show(best.standing),
        "interval": bounds and list(map(metric.display, bounds)),
        "spent": {
            key: c.show(best.standing) for key, c in SPENDING.items() if c.read(best.standing) is not None
        },
    }
    if leaders[1:] and board.ranges and (lead := board.ranges.lead):
        glance["second"], glance["lead"] = leaders[1].submission, list(map(metric.display_gap, lead))
        glance["clear"] = Estimate(*lead).excludes_zero
    return glance
