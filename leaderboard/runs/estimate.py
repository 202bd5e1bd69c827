from dataclasses import dataclass

from benchmark.budgets import Budgets
from benchmark.clients.costs.prices import Prices, episode_cost_range_usd
from benchmark.clients.endpoint import Endpoint
from leaderboard.models import Split


@dataclass(frozen=True, slots=True)
class CostEstimate:
    input_tokens: int
    output_tokens: int
    cached_usd: float | None
    uncached_usd: float | None


def estimate(split: Split, endpoint: Endpoint, *, prices: Prices | None, budgets: Budgets) -> CostEstimate:
    track, tasks = split.track, split.task_count
    turns = track.typical_usage(budgets)
    costs = episode_cost_range_usd(turns, endpoint, prices)
    return CostEstimate(
        input_tokens=tasks * sum(turn.input_tokens for turn in turns),
        output_tokens=tasks * sum(turn.output_tokens for turn in turns),
        cached_usd=tasks * costs[0] if costs else None,
        uncached_usd=tasks * costs[1] if costs else None,
    )
