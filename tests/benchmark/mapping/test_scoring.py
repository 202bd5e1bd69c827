import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmark.mapping.scoring import METRICS, SCORERS
from benchmark.scores.metrics import summarize
from scenes.room import Target
from tests.support.rooms import BOXES

CENTERS = {entity: center for entity, (center, _) in BOXES.items()}


def tally(room, predictions, scorer="official", *, finished=True):
    return SCORERS[scorer].tally(room, {"predictions": predictions, "finished": finished})


def test_swapped_ids_cost_points_only_under_the_official_scorer(room):
    swapped = {"chair-1": CENTERS["chair-2"], "chair-2": CENTERS["chair-1"]}
    assert tally(room, swapped, "official").sums["mean_iou"] == 2 * 0.5**3
    assert tally(room, swapped, "interchangeable").sums["mean_iou"] == 2


def test_a_prediction_cannot_match_another_group(room):
    assert tally(room, {"lamp-3": CENTERS["sofa-0"]}, "interchangeable").sums["gt0"] == 0


def test_thresholds_are_strict(room):
    assert tally(room, {"sofa-0": (4.0, 0.0, -0.5)}).sums["gt0"] == 0  # The boxes touch.
    wide = replace(room, targets=(Target("a", "a", "a", (0, 0, 1), (3, 1, 2)),))
    half = tally(wide, {"a": (2.5, 0.5, 0.5)}).sums
    assert (half["mean_iou"], half["gt0"], half["gt50"]) == (0.5, 1, 0)


def test_a_box_without_volume_scores_nothing(room):
    flat = replace(room, targets=(Target("a", "a", "a", (0, 0, 1), (1, 1, 1)),))
    assert tally(flat, {"a": (0.5, 0.5, 0.0)}).sums["mean_iou"] == 0


def test_macro_averages_rooms_and_micro_pools_objects_and_a_missing_episode_counts(room):
    small = replace(room, targets=room.targets[:1])
    sofa = {"sofa-0": CENTERS["sofa-0"]}
    tallies = [tally(small, sofa), tally(room, sofa, finished=False), SCORERS["official"].tally(room, None)]
    scores = summarize(METRICS, tallies)
    assert scores["all_episodes"]["macro"]["all_mean_iou"] == pytest.approx((1 + 1 / 4 + 0) / 3)
    assert scores["all_episodes"]["micro"]["all_mean_iou"] == pytest.approx(2 / 9)
    assert scores["all_episodes"]["macro"]["submitted_mean_iou"] == pytest.approx(2 / 3)
    assert (scores["finished_only"]["episodes"], scores["finished_only"]["macro"]["all_mean_iou"]) == (1, 1)


def test_a_mean_over_no_finished_episodes_is_unknown(room):
    finished = summarize(METRICS, [tally(room, CENTERS, finished=False)])["finished_only"]
    assert set(finished["macro"].values()) == set(finished["micro"].values()) == {None}


NEAR_A_BOX = st.builds(
    lambda center, error: [c + e for c, e in zip(center, error, strict=True)],
    st.sampled_from(list(CENTERS.values())),
    st.tuples(*[st.floats(-0.3, 0.3)] * 3),
)


@given(st.dictionaries(st.sampled_from(list(BOXES)), NEAR_A_BOX))
def test_sums_are_bounded_and_blind_to_order_and_to_ids_within_a_group(room, predictions):
    for scorer in SCORERS:
        sums = tally(room, predictions, scorer).sums
        assert 0 <= sums["gt90"] <= sums["gt50"] <= sums["gt0"] <= sums["submitted"] == len(predictions)
        assert 0.5 * sums["gt50"] <= sums["mean_iou"] <= sums["gt0"]
        assert tally(room, dict(reversed(predictions.items())), scorer).sums == sums
    other = {"chair-1": "chair-2", "chair-2": "chair-1"}
    shuffled = {other.get(entity, entity): point for entity, point in predictions.items()}
    assert tally(room, shuffled, "interchangeable").sums == pytest.approx(sums)
