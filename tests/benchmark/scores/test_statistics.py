import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmark.scores.metrics import POOLINGS, Metric, Tally
from benchmark.scores.statistics import Estimate, Record, estimate, paired_difference, rank_ranges, record

SHARE = Metric("share", "Share", "hits", "targets")
ERROR = Metric("error", "Error", "hits", "targets", unit="m", higher_is_better=False, worst=5.0)
# How a room's score is drawn, and its true mean.
MODELS = {
    "strong": (lambda dice, count: dice.beta(4, 6, count), 0.4),
    "weak and skewed": (lambda dice, count: dice.beta(0.5, 8, count), 0.5 / 8.5),
    "fails 30% of rooms": (
        lambda dice, count: dice.beta(8, 10, count) * (dice.random(count) > 0.3),
        5.6 / 18,
    ),
}


def run(scores, targets=None):
    targets = np.ones(len(scores)) if targets is None else targets
    pairs = enumerate(zip(scores, targets, strict=True))
    return {f"room {i}": Tally(True, {"hits": score * size, "targets": size}) for i, (score, size) in pairs}


def coverage(model, count, kind, trials):
    """Large rooms score half of what small ones do, so that macro and micro differ."""
    dice, (draw, mean), covered = np.random.default_rng(count), MODELS[model], 0
    for _ in range(trials):
        targets = dice.choice([20, 40], count)
        scores = draw(dice, count) * 20 / targets
        if kind == "paired":
            rival = (scores + draw(dice, count)) / 4
            found = paired_difference(SHARE, run(scores), run(rival), "macro")
            truth = 0.75 * mean - 1.75 * mean / 4
        else:
            found = estimate(SHARE, run(scores, targets), kind)
            truth = mean * (0.75 if kind == "macro" else 20 / 30)
        covered += found.low <= truth <= found.high
    return covered / trials


@pytest.mark.parametrize("kind", [*POOLINGS, "paired"])
@pytest.mark.parametrize(("model", "count"), [("strong", 80), ("weak and skewed", 10)])
def test_intervals_cover_the_truth_about_95_times_in_100(model, count, kind):
    assert 0.92 <= coverage(model, count, kind, trials=400) <= 0.985


@pytest.mark.slow
@pytest.mark.parametrize("count", [5, 10, 80])
@pytest.mark.parametrize("model", MODELS)
def test_coverage_closely(model, count):
    found = {kind: coverage(model, count, kind, trials=2_000) for kind in (*POOLINGS, "paired")}
    print(f"\n{model}, {count} rooms: {found}")
    assert all((0.92 if count >= 10 else 0.90) <= share <= 0.99 for share in found.values())


def dealt_gaps(model, count, trials):
    """Two runs with tasks of their own. Four kinds of task take turns, and the rival is weaker on each."""
    dice, (draw, mean) = np.random.default_rng(count), MODELS[model]
    ease = np.resize([1.0, 0.7, 0.4, 0.2], count)
    pairs = ((draw(dice, count) * ease, draw(dice, count) * ease * 0.8) for _ in range(trials))
    return [paired_difference(SHARE, *map(run, pair), "macro") for pair in pairs], 0.2 * mean * ease.mean()


@pytest.mark.parametrize(
    ("model", "count", "trials"),
    [
        ("strong", 80, 300),
        *(pytest.param(m, n, 2_000, marks=pytest.mark.slow) for m in MODELS for n in (40, 80)),
    ],
)
def test_pairing_by_place_covers_the_gap_between_runs_that_share_no_task(model, count, trials):
    gaps, truth = dealt_gaps(model, count, trials)
    covered = np.mean([gap.low <= truth <= gap.high for gap in gaps])
    print(f"\n{model}, {count} tasks: {covered}")
    assert 0.93 <= covered <= 0.99


def test_a_run_with_a_task_left_out_is_compared_at_the_places_that_it_has():
    wobble = np.tile([0.05, -0.05], 10)
    runs = [run(scores) for scores in (0.8 + wobble, 0.501 + wobble, 0.5 - wobble, 0.1 + wobble / 2)]
    del runs[0]["room 3"], runs[2]["room 4"]
    assert rank_ranges(SHARE, runs, "macro") == [(1, 1), (2, 3), (2, 3), (4, 4)]
    assert rank_ranges(ERROR, runs, "macro") == [(4, 4), (2, 3), (2, 3), (1, 1)]


def test_on_many_normal_scores_the_interval_is_students():
    scores = np.random.default_rng(1).normal(0.5, 0.1, 400)
    found = estimate(SHARE, run(scores), "macro")
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected, abs=0.001)


def test_no_hit_in_80_rooms_leaves_the_room_that_clopper_and_pearson_do():
    found = estimate(SHARE, run([0.0] * 80), "macro")
    assert (found.low, found.high) == pytest.approx((0, 1 - 0.025 ** (1 / 80)), abs=0.004)


@pytest.mark.parametrize("count", [1, 4])
def test_a_few_tasks_give_no_interval_and_separate_nobody(count):
    good, bad = run([0.75] * count), run([0.25] * count)
    assert estimate(SHARE, good, "macro") == Estimate(0.75)
    assert paired_difference(SHARE, good, bad, "micro") == Estimate(0.5)
    assert rank_ranges(SHARE, [good, bad], "macro") == [(1, 2), (1, 2)]


def test_pairing_finds_a_small_steady_lead_that_separate_intervals_miss():
    dice = np.random.default_rng(2)
    rooms = dice.uniform(0.1, 0.8, 30)
    leader, chaser = run(rooms + dice.normal(0.02, 0.01, 30)), run(rooms)
    assert estimate(SHARE, leader, "macro").low < estimate(SHARE, chaser, "macro").value
    assert paired_difference(SHARE, leader, chaser, "macro").excludes_zero
    assert paired_difference(SHARE, leader, leader, "macro") == Estimate(0, 0, 0)


def test_a_run_that_scores_nothing_is_clearly_behind_only_what_its_own_interval_leaves_out():
    wobble, nothing = np.tile([0.01, -0.01], 5), run([0.0] * 10)
    near, far = run(0.2 + wobble), run(0.6 + wobble)
    assert 0.2 < estimate(SHARE, nothing, "macro").high < 0.35
    assert rank_ranges(SHARE, [far, near, nothing], "macro") == [(1, 1), (2, 3), (2, 3)]
    assert paired_difference(SHARE, nothing, nothing, "macro").high == estimate(SHARE, nothing, "macro").high


def test_rank_ranges_and_records_follow_the_metrics_direction():
    wobble = np.tile([0.05, -0.05], 10)
    runs = [run(scores) for scores in (0.8 + wobble, 0.501 + wobble, 0.5 - wobble, 0.1 + wobble / 2)]
    assert rank_ranges(SHARE, runs, "macro") == [(1, 1), (2, 3), (2, 3), (4, 4)]
    assert rank_ranges(ERROR, runs, "macro") == [(4, 4), (2, 3), (2, 3), (1, 1)]
    first, second = run([0.5, 0.5, 0.9, 0.1]), run([0.4, 0.5, 0.1])
    assert (record(SHARE, first, second), record(ERROR, first, second)) == (Record(2, 1, 0), Record(0, 1, 2))


ROOMS = st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.integers(0, 40)), min_size=5, max_size=12)


@given(ROOMS, st.sampled_from(POOLINGS))
def test_an_interval_holds_its_score_whatever_the_order_of_tasks_or_runs(rooms, pooling):
    ours, theirs, targets = zip(*rooms, strict=True)
    first, second = run(ours, targets), run(theirs, targets)
    found = estimate(SHARE, first, pooling)
    assert -1e-9 <= found.low <= found.value + 1e-9 <= found.high + 2e-9 <= 1 + 3e-9
    assert estimate(SHARE, dict(reversed(first.items())), pooling) == found
    forth, back = (paired_difference(SHARE, *pair, pooling) for pair in ((first, second), (second, first)))
    assert (forth.value, forth.low, forth.high) == pytest.approx((-back.value, -back.high, -back.low))
    assert (rank_ranges(SHARE, [first, second], pooling)[0] != (1, 2)) == forth.excludes_zero


def test_a_subset_leaves_out_the_tasks_that_have_no_part_in_it():
    subset = Metric("real", "Real", "hits", "targets", worst=None)
    outside = {f"out{n}": Tally(True, {"hits": 0, "targets": 0}) for n in range(6)}
    inside = {f"in{n}": Tally(True, {"hits": n, "targets": 8}) for n in range(6)}
    for pooling in ("macro", "micro"):
        assert estimate(subset, outside, pooling).value is None
        assert estimate(subset, outside | inside, pooling) == estimate(subset, inside, pooling)
        assert paired_difference(subset, outside, outside, pooling).value is None
    assert record(subset, outside | inside, outside | inside).ties == len(inside)
