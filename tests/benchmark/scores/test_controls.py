import math

import numpy as np
import pytest
from scipy.stats import ttest_ind

from benchmark.scores.controls import FLAG_ABOVE, excess


def test_the_excess_is_students_t():
    random = np.random.default_rng(0)
    for size in (2, 10, 80):
        hidden, control = random.random(size).tolist(), random.random(8).tolist()
        assert excess(hidden, control) == pytest.approx(ttest_ind(hidden, control).statistic)


def test_scores_without_spread_are_flagged_only_when_the_split_is_ahead():
    assert [excess([h] * 80, [0.5] * 8) for h in (0.0, 0.5, 1.0)] == [-math.inf, 0, math.inf]


def share_flagged(*, mean, spread, gain):
    """Rooms' scores are drawn from a beta distribution."""
    random, size = np.random.default_rng(1), mean * (1 - mean) / spread**2 - 1
    scores = random.beta(mean * size, (1 - mean) * size, (2_000, 88))
    return np.mean([excess((row[:80] + gain).tolist(), row[80:].tolist()) > FLAG_ABOVE for row in scores])


@pytest.mark.parametrize(("mean", "spread"), [(0.04, 0.03), (0.2, 0.1), (0.4, 0.15), (0.7, 0.15)])
def test_under_one_honest_run_in_a_hundred_is_flagged(mean, spread):
    assert share_flagged(mean=mean, spread=spread, gain=0) < 0.01


@pytest.mark.parametrize(("spread", "even_odds", "nearly_sure"), [(0.1, 0.11, 0.17), (0.15, 0.17, 0.26)])
def test_gains_are_caught_as_often_as_the_manual_says(spread, even_odds, nearly_sure):
    assert share_flagged(mean=0.4, spread=spread, gain=even_odds) == pytest.approx(0.5, abs=0.06)
    assert share_flagged(mean=0.4, spread=spread, gain=nearly_sure) > 0.92
