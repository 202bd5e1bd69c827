"""From each episode's sums to a run's scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import msgspec

from benchmark.dialogue import Json

Pooling: TypeAlias = Literal["macro", "micro"]
POOLINGS: tuple[Pooling, ...] = ("macro", "micro")


class Tally(msgspec.Struct, frozen=True):
    """One episode as a scorer sees it. Every metric is a ratio of two of its sums."""

    finished: bool
    sums: dict[str, float]


@dataclass(frozen=True, slots=True)
class Metric:
    key: str
    label: str
    numerator: str
    denominator: str
    unit: Literal["share", "m"] = "share"
    higher_is_better: bool = True
    pooling: Pooling = "macro"  # the one that is shown and ranked by default
    # The metric's value where there is nothing to divide by. None is for a subset that a task may have no
    # part in.
    worst: float | None = 0.0
    group: str = ""  # the heading that it shares with its neighbours in a table
    in_centimetres: bool = False  # how a distance is shown; it is always kept in metres
    unclipped: bool = False  # a share that may fall below 0 or pass 1
    on_board: bool = True  # If not, it is only on a run's page, in the API and in exports.

    def pooled(self, tallies: Sequence[Tally], pooling: Pooling) -> float | None:
        """None when the metric covers no episode: a mean of nothing is not 0."""
        covered = filter(self.covers, tallies) if self.worst is None else tallies
        parts = [(tally.sums[self.numerator], tally.sums[self.denominator]) for tally in covered]
        if not parts:
            return None
        if pooling == "micro":
            parts = [(math.fsum(above for above, _ in parts), math.fsum(below for _, below in parts))]
        worst = self.worst or 0.0
        return math.fsum([above / below if below else worst for above, below in parts]) / len(parts)

    def covers(self, tally: Tally) -> bool:
        return self.worst is not None or bool(tally.sums[self.denominator])

    def overall(self, scores: Json) -> Any:
        """The metric's value in the result of `summarize`: over all episodes, in the metric's own pooling."""
        return scores["all_episodes"][self.pooling][self.key]

    def display(self, value: float | None) -> str:
        if value is None:
            return "\N{EN DASH}"
        if self.in_centimetres:
            return f"{100 * value:,.1f} cm"
        return f"{value:.2%}" if self.unit == "share" else f"{value:.2f} {self.unit}"

    def display_gap(self, gap: float) -> str:
        """A difference of shares is in percentage points, and has no sign of its unit."""
        number = f"{100 * gap:+.2f}" if self.unit == "share" else f"{gap:+.2f} {self.unit}"
        return number.replace("-", "\N{MINUS SIGN}")


class Ranking(msgspec.Struct, frozen=True):
    """What a board ranks by, as keys of metrics. Splits, scorings and run folders each store theirs."""

    headline: str = ""  # Empty is the track's first metric.
    tie_break: str = ""  # With none, or in a tie on both, the earlier run is ahead.


def measure(measures: Sequence[Metric], tallies: Sequence[Tally]) -> dict[str, float | None]:
    """Each measure in its own pooling. A measure sets no rank, so it may be unknown.

    It is where there is nothing to divide by, and where an older version of the scorer did not count it.
    """
    return {
        m.key: m.pooled([tally for tally in tallies if tally.sums[m.denominator]], m.pooling)
        if all(m.numerator in tally.sums for tally in tallies)
        else None
        for m in measures
    }


def summarize(metrics: Sequence[Metric], tallies: Sequence[Tally]) -> Json:
    def summary(chosen: Sequence[Tally]) -> Json:
        values: Json = {pooling: {m.key: m.pooled(chosen, pooling) for m in metrics} for pooling in POOLINGS}
        return {"episodes": len(chosen), **values}

    return {
        "all_episodes": summary(tallies),
        "finished_only": summary([tally for tally in tallies if tally.finished]),
    }
