"""Both scorers on random rooms, whose boxes overlap and whose start is turned and tilted."""

from itertools import permutations
from math import dist, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmark.mapping.scoring import METRICS, SCORERS, THRESHOLDS
from benchmark.mapping.survey import to_task_frame, to_world
from benchmark.scores.metrics import POOLINGS, summarize
from scenes.camera import Pose
from scenes.room import Room, Target

each_scorer = pytest.mark.parametrize("scorer", SCORERS)
# Numbers come from a seeded generator, since round ones would sit on a threshold, where a last digit decides.
dice = st.integers(0, 2**32).map(np.random.default_rng)


def episode(dice):
    """A room, and predictions in its task frame: some missing, some close, some at another target."""
    targets = []
    for index in range(dice.integers(1, 8)):
        group, low = str(dice.choice(["chair", "cup", "lamp"])), dice.uniform(-0.5, 0.5, 3)
        high = low + dice.uniform(0.1, 1.5, 3)
        targets.append(Target(f"{group}-{index}", group, group, tuple(low), tuple(high)))
    start = Pose(*dice.uniform(-2, 2, 3), dice.uniform(-180, 180), dice.uniform(-40, 40))
    room = Room("random", "generated", "test", "", start, 9.0, tuple(targets))
    predictions = {}
    for target in targets:
        if dice.random() < 0.8:
            aim = target if dice.random() < 0.6 else targets[dice.integers(len(targets))]
            error = dice.normal(0, dice.choice([0.005, 0.1, 0.6]), 3)
            predictions[target.id] = to_task_frame(room, aim.center_m + error).tolist()
    return room, predictions


def tally(scorer, room, predictions, *, finished=True):
    return SCORERS[scorer].tally(room, {"predictions": predictions, "finished": finished})


def shuffled(dice, items):
    return [items[index] for index in dice.permutation(len(items))]


def by_trying_every_matching(scorer, room, predictions):
    def iou(own, center, target):
        size = (own if scorer == "official" else target).size_m
        sides = zip(center - size / 2, center + size / 2, target.low_m, target.high_m, strict=True)
        shared = prod(max(0, min(high, top) - max(low, bottom)) for low, high, bottom, top in sides)
        return shared / (prod(size) + prod(target.size_m) - shared)

    sums = dict.fromkeys(["mean_iou", *THRESHOLDS, "error_m", "within_5cm", "within_10cm", "within_20cm"], 0)
    for group in {target.group for target in room.targets}:
        members = [target for target in room.targets if target.group == group]
        guesses = [(t, to_world(room, np.array(predictions[t.id]))) for t in members if t.id in predictions]
        matchings = [
            list(zip(guesses, chosen, strict=True)) for chosen in permutations(members, len(guesses))
        ]
        ious = [[iou(*guess, target) for guess, target in matching] for matching in matchings]
        sums["mean_iou"] += max(map(sum, ious))
        for key, threshold in THRESHOLDS.items():
            sums[key] += max(sum(value > threshold for value in values) for values in ious)
        errors_m = [[dist(guess[1], target.center_m) for guess, target in matching] for matching in matchings]
        sums["error_m"] += min(map(sum, errors_m))
        for cm in (5, 10, 20):
            sums[f"within_{cm}cm"] += max(sum(100 * each <= cm for each in values) for values in errors_m)
    return sums | {"targets": len(room.targets), "submitted": len(predictions)}


@each_scorer
@given(dice)
def test_each_sum_is_the_best_of_every_matching(scorer, dice):
    room, predictions = episode(dice)
    expected = by_trying_every_matching(scorer, room, predictions)
    assert tally(scorer, room, predictions).sums == pytest.approx(expected, abs=1e-9)


@each_scorer
@given(dice)
def test_a_runs_metrics_are_bounded_and_blind_to_the_order_of_episodes(scorer, dice):
    tallies = [tally(scorer, *episode(dice), finished=bool(index % 2)) for index in range(4)]
    scores = summarize(METRICS, tallies)
    for values in (summary[pooling] for summary in scores.values() for pooling in POOLINGS):
        assert all(0 <= value <= 1 for value in values.values())
        assert all(values[f"all_{key}"] <= values[f"submitted_{key}"] for key in ("mean_iou", *THRESHOLDS))
        assert values["all_gt90"] <= values["all_gt50"] <= values["all_gt0"]
    assert summarize(METRICS, shuffled(dice, tallies)) == scores


@each_scorer
@given(dice)
def test_order_and_spelling_of_ids_change_nothing(scorer, dice):
    room, predictions = episode(dice)
    sums = tally(scorer, room, predictions).sums
    assert tally(scorer, room, dict(shuffled(dice, list(predictions.items())))).sums == sums
    ids = [target.id for target in room.targets]
    names = dict(zip(ids, shuffled(dice, ids), strict=True))
    renamed = replace(room, targets=tuple(replace(t, id=names[t.id]) for t in shuffled(dice, room.targets)))
    again = tally(scorer, renamed, {names[entity]: point for entity, point in predictions.items()})
    assert again.sums == pytest.approx(sums, abs=1e-9)


def mixed_up_within_groups(dice, room, predictions):
    names = {}
    for group in sorted({target.group for target in room.targets}):
        ids = [target.id for target in room.targets if target.group == group]
        names |= zip(ids, shuffled(dice, ids), strict=True)
    return {names[entity]: point for entity, point in predictions.items()}


@given(dice)
def test_mixing_up_ids_within_a_group_costs_nothing_under_interchangeable(dice):
    room, predictions = episode(dice)
    mixed = tally("interchangeable", room, mixed_up_within_groups(dice, room, predictions))
    assert mixed.sums == pytest.approx(tally("interchangeable", room, predictions).sums, abs=1e-9)


@given(dice)
def test_the_scorers_agree_when_a_groups_boxes_are_of_one_size(dice):
    room, predictions = episode(dice)
    alike = replace(room, targets=tuple(replace(t, high_m=tuple(np.add(t.low_m, 0.7))) for t in room.targets))
    mixed = tally("official", alike, mixed_up_within_groups(dice, alike, predictions))
    assert mixed.sums == pytest.approx(tally("interchangeable", alike, predictions).sums, abs=1e-9)


@each_scorer
@given(dice)
def test_the_truth_scores_one_and_no_prediction_lowers_a_score_on_all_targets(scorer, dice):
    room, predictions = episode(dice)
    truth = {target.id: to_task_frame(room, target.center_m).tolist() for target in room.targets}
    best = summarize(METRICS, [tally(scorer, room, truth)])["all_episodes"]["macro"]
    assert all(1 - 1e-9 < value <= 1 for value in best.values())
    all_of_them, fewer = (tally(scorer, room, dict(list(predictions.items())[n:])).sums for n in (0, 1))
    assert all(fewer[key] <= all_of_them[key] + 1e-12 for key in ("mean_iou", *THRESHOLDS))
