import math
from collections.abc import Callable, Mapping, Sequence

from benchmark.dialogue import Json
from leaderboard.base.amounts import dollars, rounded
from leaderboard.boards.colours import NEUTRAL
from leaderboard.boards.columns import COST, TIME, TOKENS, Column
from leaderboard.web.figures.specs import label

TICKS: Mapping[str, Callable[[float], str]] = {
    COST.key: lambda amount: dollars(amount).removesuffix(".00"),
    TOKENS.key: rounded,
    TIME.key: "{:,g} s".format,
}


class SpendingAxis:
    """A log scale. Zero has no place on one, so it gets its own, left of a dotted line."""

    def __init__(self, spending: Column, amounts: Sequence[float]) -> None:
        logs = [math.log10(amount) for amount in amounts if amount] or [0]
        margin = 0.15 + 0.06 * (max(logs) - min(logs))
        self._spending, self._has_zero = spending, 0 in amounts
        self._start, self._right = min(logs) - margin, max(logs) + margin
        self._left = self._start - self._has_zero * 0.2 * (self._right - self._start)

    def place(self, amount: float) -> float:
        return amount or math.pow(10, (self._left + self._start) / 2)

    def share(self, amount: float) -> float:
        """How far along the axis it is."""
        return (math.log10(self.place(amount)) - self._left) / (self._right - self._left)

    def layout(self) -> Json:
        decades = self._right - self._start
        steps = (1,) if decades > 2 else (1, 2, 5) if decades > 0.8 else (1, 1.5, 2, 3, 5, 7)
        powers = range(math.floor(self._start), math.ceil(self._right) + 1)
        rounds = (step * 10.0**power for power in powers for step in steps)
        ticks = [0.0] * self._has_zero + [n for n in rounds if self._start < math.log10(n) <= self._right]
        edge, dotted = 10**self._start, {"color": NEUTRAL, "width": 1, "dash": "dot"}
        divider = {"type": "line", "x0": edge, "x1": edge, "yref": "paper", "y0": 0, "y1": 1, "line": dotted}
        return {
            "shapes": [divider] * self._has_zero,
            "xaxis": {
                "title": {"text": f"{self._spending.label}, log scale"},
                "type": "log",
                "range": [self._left, self._right],
                "tickvals": list(map(self.place, ticks)),
                "ticktext": [label(TICKS[self._spending.key](tick)) for tick in ticks],
            },
        }
