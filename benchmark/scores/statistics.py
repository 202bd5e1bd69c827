"""95% intervals over tasks, for one run and for the gap between two. docs/leaderboard.md gives the method."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from benchmark.scores.metrics import Metric, Pooling, Tally
from scenes.camera import Floats

Tallies: TypeAlias = Mapping[str, Tally]  # by task name

MIN_TASKS = 5  # Fewer say too little about the spread for any interval to be trusted.
RESAMPLES = 2_000
SEED = 0
TAIL = 0.025
ROUNDING = 1e-12  # Scores that are closer than this are equal.


@dataclass(frozen=True, slots=True)
class Estimate:
    """A score and its 95% bounds.

    The bounds are None with under `MIN_TASKS` tasks, and the value with no task.
    """

    value: float | None
    low: float | None = None
    high: float | None = None

    @property
    def excludes_zero(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


@dataclass(frozen=True, slots=True)
class Record:
    """On how many tasks one run did better than another, as well, and worse."""

    wins: int
    ties: int
    losses: int


def estimate(metric: Metric, tallies: Tallies, pooling: Pooling) -> Estimate:
    value = metric.pooled(list(tallies.values()), pooling)
    if len(names := _covered(metric, tallies)) < MIN_TASKS:
        return Estimate(value)
    return Estimate(value, *_own_bounds(metric, _values(metric, tallies, names, pooling)))


def paired_difference(metric: Metric, first: Tallies, second: Tallies, pooling: Pooling) -> Estimate:
    """The first run's score less the second's, at the places that both have: the same task, or its kind."""
    names = _covered(metric, first, second)
    if not names:
        return Estimate(None)
    ours, theirs = (_values(metric, run, names, pooling) for run in (first, second))
    value = float(ours.mean() - theirs.mean())
    if len(names) < MIN_TASKS:
        return Estimate(value)
    (low,), (high,) = next(_gap_bounds(metric, np.array([ours, theirs])))
    return Estimate(value, float(low), float(high))


def record(metric: Metric, first: Tallies, second: Tallies) -> Record:
    names = _covered(metric, first, second)
    gaps = _values(metric, first, names, "macro") - _values(metric, second, names, "macro")
    leads = gaps if metric.higher_is_better else -gaps
    wins, losses = int((leads > ROUNDING).sum()), int((leads < -ROUNDING).sum())
    return Record(wins, len(names) - wins - losses, losses)


def rank_ranges(metric: Metric, runs: Sequence[Tallies], pooling: Pooling) -> list[tuple[int, int]]:
    """For runs on one split, the best and the worst rank of each.

    A run can rank no higher than behind all that are clearly better than it, and no lower than ahead of all
    that are clearly worse. Clearly means that the interval of `paired_difference` leaves out zero.
    """
    ahead = np.zeros((len(runs), len(runs)), dtype=bool)
    names = sorted(max(runs, key=len, default=()))
    whole = [index for index, run in enumerate(runs) if sorted(run) == names]
    if len(names) >= MIN_TASKS:
        values = np.array([_values(metric, runs[index], names, pooling) for index in whole])
        for done, (low, high) in enumerate(_gap_bounds(metric, values), 1):
            first, rest = whole[done - 1], whole[done:]
            ahead[first, rest], ahead[rest, first] = low > 0, high < 0
    for odd in set(range(len(runs))).difference(whole):  # It has had a task left out.
        for other, run in enumerate(runs):
            if (gap := paired_difference(metric, runs[odd], run, pooling)).excludes_zero:
                ahead[(odd, other) if (gap.value or 0) > 0 else (other, odd)] = True
    if not metric.higher_is_better:
        ahead = ahead.T
    return list(zip((1 + ahead.sum(axis=0)).tolist(), (len(runs) - ahead.sum(axis=1)).tolist(), strict=True))


def _covered(metric: Metric, *runs: Tallies) -> list[str]:
    return sorted(n for n in runs[0] if all(n in run and metric.covers(run[n]) for run in runs))


def _values(metric: Metric, tallies: Tallies, names: Sequence[str], pooling: Pooling) -> Floats:
    """A number for each task, whose mean is the score. Micro is a ratio of sums, which this linearises."""
    above, below = (
        np.array([tallies[name].sums[key] for name in names], dtype=float)
        for key in (metric.numerator, metric.denominator)
    )
    ratios: Floats = np.divide(above, below, out=np.full_like(above, metric.worst or 0), where=below != 0)
    if pooling == "macro" or not below.any():
        return ratios
    pooled = above.sum() / below.sum()
    linear: Floats = pooled + (above - pooled * below) / below.mean()
    return linear


def _floor(metric: Metric, values: Floats) -> float:
    return min(0.0, float(values.min())) if metric.unclipped else 0.0


def _ceiling(metric: Metric, values: Floats) -> float:
    """The most that one task can score. For a distance that is the worst case, or the worst seen."""
    if metric.unit == "share" and not metric.unclipped:
        return 1.0
    return max(1.0 if metric.unclipped else metric.worst or 0, float(values.max()))


def _own_bounds(metric: Metric, values: Floats) -> tuple[float, float]:
    (low,), (high,) = _bounds(values[None], _floor(metric, values), _ceiling(metric, values))
    return float(low), float(high)


def _gap_bounds(metric: Metric, runs: Floats) -> Iterator[tuple[Floats, Floats]]:
    """For each run but the last, the bounds of its gap to each run after it.

    Pairing removes only the doubt that two runs share. So a gap is no surer than their own intervals allow,
    less the part that their correlation explains. A run that scores alike on every task shares none.
    """
    means, spreads = runs.mean(axis=1), runs.std(axis=1)
    below, above = np.abs(np.array([_own_bounds(metric, run) for run in runs]).T - means)
    standard = (runs - means[:, None]) / np.where(spreads < ROUNDING, np.inf, spreads)[:, None]
    correlations = (_weigh(standard, standard.T) / runs.shape[1]).round(9).clip(0, 1)
    for index in range(len(runs) - 1):
        rest = slice(index + 1, None)
        gap, unshared = means[index] - means[rest], np.sqrt(1 - correlations[index, rest])
        low, high = _paired_bounds(metric, runs[index], runs[rest])
        yield (
            np.minimum(low, gap - unshared * np.hypot(below[index], above[rest])),
            np.maximum(high, gap + unshared * np.hypot(above[index], below[rest])),
        )


def _paired_bounds(metric: Metric, ours: Floats, others: Floats) -> tuple[Floats, Floats]:
    gaps = ours - others
    gaps[np.abs(gaps) < ROUNDING] = 0.0
    widest = _ceiling(metric, both := np.append(ours, others)) - _floor(metric, both)
    low, high = _bounds(gaps, -widest, widest)
    steady = gaps.std(axis=1) < ROUNDING  # the same gap on every task, as between a run and its copy
    return np.where(steady, gaps.mean(axis=1), low), np.where(steady, gaps.mean(axis=1), high)


def _bounds(samples: Floats, floor: float, ceiling: float) -> tuple[Floats, Floats]:
    """The studentised bootstrap of each row's mean. Plain percentiles cover 86% on ten skewed scores."""
    from scipy.special import stdtrit  # slow to load

    count = samples.shape[1]
    shares, weights = _resamples(count)
    mean, spread = samples.mean(axis=1), samples.std(axis=1)
    centred = samples - mean[:, None]
    shifts = _weigh(centred, shares)
    least = np.maximum(spread / count, ROUNDING)[
        :, None
    ]  # A resample of tied scores has no spread of its own.
    pivots = shifts / np.sqrt(np.maximum(_weigh(centred**2, shares) - shifts**2, least**2))
    under, over = np.quantile(pivots, [TAIL, 1 - TAIL], axis=1)
    student = stdtrit(count - 1, 1 - TAIL) / np.sqrt(count - 1)  # Neither side is narrower than Student's.
    low, high = mean - np.maximum(over, student) * spread, mean + np.maximum(-under, student) * spread

    # Where all or nearly all tasks score alike, the above is empty or far too wide. Gaffke's bound, which
    # reweights the tasks with one more at the extreme, needs no spread.
    reweighted, extra = _weigh(samples, weights[1:]), weights[0]
    lowest = np.quantile(reweighted + extra * floor, TAIL, axis=1)
    highest = np.quantile(reweighted + extra * ceiling, 1 - TAIL, axis=1)
    alike = spread < ROUNDING
    low = np.where(alike, lowest, np.maximum(low, lowest))
    high = np.where(alike, highest, np.minimum(high, highest))
    return low.clip(floor, mean), high.clip(mean, ceiling)


def _weigh(samples: Floats, weights: Floats) -> Floats:
    """The matrix product, on this thread. On a busy machine, the threads of BLAS take far longer."""
    product: Floats = np.einsum("st,tr->sr", samples, weights)
    return product


@lru_cache(maxsize=4)
def _resamples(count: int) -> tuple[Floats, Floats]:
    """Each task's share of each resample, and flat Dirichlet weights for one task more."""
    dice = np.random.RandomState(SEED)  # NumPy promises that this one's stream never changes.
    shares = dice.multinomial(count, np.full(count, 1 / count), RESAMPLES).T / count
    weights = dice.dirichlet(np.ones(count + 1), RESAMPLES).T
    return np.ascontiguousarray(shares), np.ascontiguousarray(weights)
