"""Every expected answer here was worked out on paper from the coordinates beside it."""

import math
import re
from collections import Counter

import pytest

from benchmark.vqa.asking import ASKERS
from benchmark.vqa.asking.embodied import end_band, end_side
from benchmark.vqa.blind_fitting import unseen_questions
from benchmark.vqa.crashes import clear_crash
from benchmark.vqa.graph import EGO, Node, clear_band, clear_heading, clear_sector
from benchmark.vqa.kinds import CATEGORY_OF
from benchmark.vqa.manoeuvres import MANOEUVRES
from scenes.rooms.dice import Dice
from scenes.traffic.scenario import Body


def car(x, y, yaw_deg=0, kind="sedan", color="red"):
    return Node(kind, color, x, y, math.radians(yaw_deg), 4.0, 2.0)


def cone(x, y):
    return Node("traffic cone", "orange", x, y, 0.0, 0.4, 0.4)


# Ranges: 20, 40.4, 7.6, 15.0 and 26.
STREET = [
    car(20, 0),
    car(40, 6, 180, "truck", "blue"),
    Node("pedestrian", "green", 7, -3, math.pi / 2, 0.7, 0.7),
    cone(12, -9),
    car(24, 10, -90, "SUV", "white"),
]


def drafts(kind, nodes, tries=80):
    return [draft for seed in range(tries) for draft in ASKERS[kind](nodes, Dice(bytes([seed])))]


def numbers(text):
    return tuple(map(int, re.findall(r"\{(\d+)\}", text)))


def answers(kind, nodes):
    """All that is ever asked, as the objects named and the answer."""
    found = drafts(kind, nodes)
    assert all(d.answer in d.options and len(set(d.options)) == len(d.options) for d in found)
    return {(*draft.named, draft.answer) for draft in found}


def either_way(*cases):
    return {case for a, b, answer in cases for case in ((a, b, answer), (b, a, answer))}


def test_there_are_thirty_types():
    assert list(ASKERS) == list(CATEGORY_OF)
    assert len(ASKERS) == 30


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("identify_color", ["red", None, None, None, "white"]),
        ("identify_type", ["sedan", None, "pedestrian", "traffic cone", "SUV"]),
        ("identify_distance", ["medium", "far", "close", "medium", "medium"]),
        ("identify_position", ["front", "left-front", "right-front", "right-front", "left-front"]),
        ("identify_heading", ["front", None, None, None, "right"]),
    ],
)
def test_questions_about_one_object(kind, expected):
    """The truck is too far off for its looks to be asked about. The pedestrian is seen half from behind."""
    assert answers(kind, STREET) == {(i, answer) for i, answer in enumerate(expected) if answer}


@pytest.mark.parametrize(
    "kind", ["identify_color", "identify_distance", "identify_position", "relative_distance"]
)
def test_every_option_is_the_answer_for_something_in_the_frame(kind):
    found = drafts(kind, STREET)
    assert {option for draft in found for option in draft.options} == {draft.answer for draft in found}


def test_neighbouring_headings_are_never_offered_together():
    nodes = [car(20, 0, yaw) for yaw in (0, 45, 180)]
    offers = {frozenset(draft.options) for draft in drafts("identify_heading", nodes)}
    assert offers == {frozenset({"front", "back"}), frozenset({"left-front", "back"})}


def test_diagonal_headings_are_offered_among_themselves():
    nodes = [car(20, 0, yaw) for yaw in (45, 135, -135, -45 + 720)]
    names = ["left-front", "left-back", "right-back", "right-front"]
    assert answers("identify_heading", nodes) == set(enumerate(names))
    assert all(set(draft.options) == set(names) for draft in drafts("identify_heading", nodes))


def test_pick_closer():
    nodes = [cone(12, 5), cone(13.5, 0), cone(25, 0)]  # 13, 13.5 and 25 m away
    assert answers("pick_closer", nodes) == either_way(
        (0, 1, "about the same"), (0, 2, "<{0}>"), (1, 2, "<{1}>")
    )


def test_relative_distance():
    nodes = [cone(10, 0), cone(10, 1), cone(14, 3), cone(50, 0), cone(30, 0)]
    assert answers("relative_distance", nodes) >= either_way((0, 1, "very close"))
    assert answers("relative_distance", nodes) <= either_way(
        *[(0, 1, "very close"), (0, 2, "close"), (1, 2, "close")],
        *[(0, 3, "far"), (1, 3, "far"), (2, 3, "far")],
        *[(0, 4, "medium"), (1, 4, "medium"), (2, 4, "medium"), (3, 4, "medium")],
    )


def test_relative_position_uses_our_axes_whichever_way_the_anchor_faces():
    nodes = [car(20, 0, 180), car(30, 0, 180), car(20, 5, 180)]
    assert answers("relative_position", nodes) == {
        *[(1, 0, "front"), (0, 1, "back"), (2, 0, "left"), (0, 2, "right")],
        *[(2, 1, "left-back"), (1, 2, "right-front")],
    }


def test_relative_heading_wraps_the_angle():
    nodes = [car(10, 0, 179), car(20, 0, -179), car(30, 0, 90), cone(40, 0)]
    assert answers("relative_heading", nodes) == either_way((0, 1, "Yes"), (0, 2, "No"), (1, 2, "No"))


def test_relative_predict_crash_still():
    nodes = [car(10, 0), cone(22, 0), car(20, 8)]
    expected = {(0, 1, "Yes"), (0, 2, "No"), (2, 0, "No"), (2, 1, "No")}
    assert answers("relative_predict_crash_still", nodes) == expected


def test_relative_predict_crash_dynamic():
    # The first two are both 10 m from (20, 0). The third follows neither into anything.
    nodes = [car(10, 0), car(20, -10, 90), car(30, 0)]
    expected = either_way((0, 1, "Yes"), (0, 2, "No"), (1, 2, "No"))
    assert answers("relative_predict_crash_dynamic", nodes) == expected


ORDERS = {
    "closest": [2, 3, 0, 4, 1],
    "leftmost": [4, 1, 0, 2, 3],
    "rightmost": [3, 2, 0, 1, 4],
    "frontmost": [1, 4, 0, 3, 2],
    "backmost": [2, 3, 0, 4, 1],
}


@pytest.mark.parametrize("extreme", ORDERS)
def test_identify_an_extreme(extreme):
    found = drafts(f"identify_{extreme}", STREET)
    assert {numbers(draft.answer)[0] for draft in found} == set(ORDERS[extreme][:2])
    for draft in found:
        assert numbers(draft.answer)[0] == next(i for i in ORDERS[extreme] if i in draft.named)
        assert len(set(draft.options)) == 4


def test_the_farthest_right_is_on_the_right():
    nodes = [cone(20, y) for y in (0, 3, 6, 9)]
    assert not drafts("identify_rightmost", nodes, tries=3)
    [ordered] = drafts("order_rightmost", nodes, tries=1)
    assert ordered.explanation.format(*range(4)).startswith("<0> is in line; <1> is 3.0 m to the left")


@pytest.mark.parametrize("extreme", ORDERS)
def test_order_four(extreme):
    found = drafts(f"order_{extreme}", STREET)
    assert len({frozenset(draft.named) for draft in found}) > 1
    for draft in found:
        assert list(numbers(draft.answer)) == [i for i in ORDERS[extreme] if i in draft.named]
        assert len(set(draft.options)) == 4
    assert sum(numbers(d.text) == numbers(d.answer) for d in found) < len(found) / 6  # One in 24, by luck.


@pytest.mark.parametrize(
    ("kind", "nodes", "members"),
    [
        ("describe_sector", STREET, {"left-front": {1, 4}, "front": {0}, "right-front": {2, 3}}),
        ("describe_sector", STREET[1:], {"left-front": {0, 3}, "right-front": {1, 2}}),
        ("describe_distance", STREET, {"close": {2}, "medium": {0, 3, 4}, "far": {1}}),
    ],
)
def test_describe_a_region(kind, nodes, members):
    asked = set()
    for draft in drafts(kind, nodes):
        region = re.search(r"(?:in our|from us is) (\S+)", draft.text)[1]
        asked.add(region)
        lists = {option: set(numbers(option)) for option in draft.options}
        assert [option for option, listed in lists.items() if listed <= members[region]] == [draft.answer]
        # Neither a list's length nor how often its numbers come up sets it apart.
        assert (len(lists), len(set(map(len, lists.values())))) == (4, 1)
        assert len(set(Counter(i for listed in lists.values() for i in listed).values())) == 1
    assert asked == members.keys()


def test_describe_scenario():
    [draft] = drafts("describe_scenario", STREET[:1] + STREET[3:4], tries=1)
    assert not draft.options
    assert draft.explanation.format(0, 1) == (
        "There is the orange traffic cone <1> in our right-front sector at a medium distance. "
        "There is the red sedan <0> in our front sector at a medium distance, facing front."
    )


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("predict_crash_ego_still", ["Yes", "No", "No", "No"]),
        ("predict_crash_ego_dynamic", ["Yes", "No", "Yes", "No"]),
    ],
)
def test_crashes_with_the_ego(kind, expected):
    # Head on, in the other lane, crossing as far from (15, 0) as we are, and driving away.
    nodes = [car(20, 0, 180), car(20, 5, 180), car(15, 15, -90), car(12, 0), cone(8, 0)]
    assert answers(kind, nodes) == set(enumerate(expected))


def stated(draft):
    return re.search(r"speed is (.+?) \(.+ do (\w+) .+ for (\S+) seconds", draft.text).groups()


# MetaVQA's answers after 0.5, 1, 1.5 and 2 s, from its simulator. A star is the side of the turn.
UPSTREAM = {
    "TURN_LEFT": ["V C C C*", "C C M* M*", "C M M* M*", "M F* F* F*"],
    "TURN_RIGHT": ["V C C C*", "C C M* M*", "C M M* M*", "M F* F* F*"],
    "SLOW_DOWN": ["V V V V", "C C C M", "C M M M", "M F F F"],
    "BRAKE": ["V V V V", "C C C C", "C M M M", "M F F F"],
    "KEEP_STRAIGHT": ["V V C C", "C C M M", "C M M F", "M F F F"],
}


def upstream(speed, action, seconds):
    row = UPSTREAM[action][["slow", "moderate", "fast", "very fast"].index(speed)]
    return row.split()[round(2 * float(seconds)) - 1]


def test_embodied_distance_agrees_with_the_papers_simulator():
    found = drafts("embodied_distance", [])
    assert {draft.answer for draft in found} == {"very close", "close", "medium", "far"}
    assert {(stated(d), d.answer) for d in found if upstream(*stated(d))[0] != d.answer[0].upper()} == set()


def test_embodied_sideness_agrees_with_the_papers_simulator():
    found = drafts("embodied_sideness", [])
    assert {draft.answer for draft in found} == {"left-front", "front", "right-front"}
    sides = {"TURN_LEFT": "left-front", "TURN_RIGHT": "right-front"}
    expected = {stated(d): sides[stated(d)[1]] if "*" in upstream(*stated(d)) else "front" for d in found}
    assert {stated(draft): draft.answer for draft in found} == expected


def test_a_manoeuvre_is_asked_only_if_its_whole_class_of_speeds_ends_alike():
    # At 4.5 to 13.4 m/s, a second covers both sides of 10 m.
    case = ("moderate", "KEEP_STRAIGHT", "1.0")
    [move] = [m for m in MANOEUVRES if (m.speed.name, m.action.name, f"{m.seconds:.1f}") == case]
    assert {"close", "medium"} <= set(map(end_band, move.ends))
    assert set(map(end_side, move.ends)) == {"front"}
    assert case not in map(stated, drafts("embodied_distance", []))


def test_embodied_collision():
    # Our nose is 7.5 m from the first cone, and the second is far off our line.
    found = drafts("embodied_collision", [cone(10, 0), cone(10, 30)], tries=30)
    assert {(*draft.named, draft.answer) for draft in found} == {(0, "Yes"), (1, "No")}
    hits = {stated(draft) for draft in found if draft.answer == "Yes"}
    assert ("fast", "KEEP_STRAIGHT", "1.0") in hits  # 13 m or more
    assert not any(speed == "slow" or (speed, time) == ("moderate", "0.5") for speed, _, time in hits)
    assert not any("TURN" in action for _, action, _ in map(stated, found))


def test_grounding_tops_up_its_options_with_numbers_that_are_not_there():
    found = drafts("grounding", STREET[:2])
    assert {(*draft.named, draft.answer) for draft in found} == {(0, "{0}"), (1, "{1}")}
    assert {frozenset(draft.options) for draft in found} == {frozenset({"{0}", "{1}", "{2}", "{3}"})}


def test_grounding_offers_no_other_number_that_may_lie_in_the_box():
    in_line = [car(20, 0), cone(10, 0.2), car(20, 8)]  # The cone stands in front of the first car.
    offered = {draft.answer: set(draft.options) for draft in drafts("grounding", in_line)}
    assert offered == {
        "{0}": {"{0}", "{2}", "{3}", "{4}"},
        "{1}": {"{1}", "{2}", "{3}", "{4}"},
        "{2}": {"{0}", "{1}", "{2}", "{3}"},
    }


def test_nothing_is_asked_about_a_case_on_a_boundary():
    assert [clear_band(m) for m in (8.9, 9.5, 10.5, 11.1, 28)] == ["close", None, None, "medium", None]
    # Its right side is at y - 1, and our left side at 0.93.
    assert [clear_sector(car(20, y), EGO) for y in (1.3, 1.8, 2.1, 2.5)] == [
        "front",
        None,
        None,
        "left-front",
    ]
    assert [clear_heading(car(20, 0, yaw)) for yaw in (7, 12, 20, 25)] == ["front", None, None, "left-front"]
    # It reaches us after 16 m, when 3 degrees are 0.8 m. Our half widths come to 1.9 m.
    passing = [clear_crash(car(20, y, 180), EGO, both_move=False) for y in (0.7, 1.4, 3.5, 4.5)]
    assert passing == [True, None, None, False]
    assert clear_crash(car(45, 0, 180), EGO, both_move=False) is None  # near the end of the 50 m
    assert not drafts("order_closest", [cone(10, 0), cone(10.5, 0), cone(20, 0), cone(30, 0)], tries=5)
    assert not drafts("identify_leftmost", [cone(10, 5), cone(20, 4.5), cone(20, 0), cone(30, 0)], tries=5)


def test_a_heading_is_asked_only_where_it_can_be_seen():
    def person(x, y, yaw_deg):
        return Node("pedestrian", "red", x, y, math.radians(yaw_deg), 0.7, 0.7)

    assert [clear_heading(person(x, 0, 135)) for x in (9, 24)] == ["left-back", None]
    # Both are 155 degrees from our heading, but the second points straight at us.
    assert [clear_heading(car(20, y, 155)) for y in (5, -9.3)] == ["left-back", None]
    assert clear_crash(person(9, 0, 180), EGO, both_move=False) is None


def test_paths_that_meet_only_by_a_degree_or_two_are_not_asked_about():
    # With 2.5 m between them, they touch after 34 m at 4 degrees, and after 6 m at 20.
    meeting = [clear_crash(car(10, 0), car(10, 4.5, -yaw), both_move=True) for yaw in (-10, 4, 20)]
    assert meeting == [False, None, True]


def test_answers_are_even_where_cases_are_not():
    nodes = [car(20, 0, 180), *(car(10 * n, 6) for n in range(1, 9))]
    assert 80 < Counter(d.answer for d in drafts("predict_crash_ego_still", nodes, 200))["Yes"] < 120
    assert not drafts("predict_crash_ego_still", nodes[1:], tries=5)


def test_a_frame_with_nothing_in_it_has_only_questions_about_our_own_car():
    asked = {kind for kind in ASKERS if drafts(kind, [], tries=1)}
    assert asked == {"embodied_distance", "embodied_sideness"}


def test_the_graph_is_in_the_frame_of_the_ego():
    ego = Body("sedan", "white", (4, 2, 1), 100, 50, math.pi / 2)
    node = Node.of(Body("bus", "red", (10, 2.5, 3), 97, 70, math.pi), ego)
    assert (node.x_m, node.y_m, clear_heading(node)) == (pytest.approx(20), pytest.approx(3), "left")


@pytest.mark.parametrize("seed", range(3))
def test_no_letter_beats_chance_on_ten_frames(seed):
    gain = Counter()
    asked = [q for frame in range(10) for q in unseen_questions(STREET, Dice(bytes([seed, frame])))]
    for question in asked:
        gain.update({k: (k == question.answer) - 1 / len(question.options) for k in question.options})
    assert max(map(abs, gain.values())) / len(asked) < 0.03


def test_questions_come_in_no_set_order():
    assert len({unseen_questions(STREET, Dice(bytes([seed])))[0].type for seed in range(8)}) > 3
