"""Results that a track's paper reports. They were not run here, and are never ranked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchmark.scores.metrics import Pooling


@dataclass(frozen=True, slots=True)
class Reported:
    name: str
    model: str
    scores: Mapping[Pooling, Mapping[str, float]]  # by metric; what the paper leaves out is absent
    cost_per_task_usd: float | None
    note: str = ""


@dataclass(frozen=True, slots=True)
class Paper:
    """A paper's reported results, which are over finished episodes alone."""

    title: str
    authors: str
    url: str
    bibtex: str
    scorer: str
    pooling: Pooling
    task_count: int
    cost_note: str
    results: Sequence[Reported]
