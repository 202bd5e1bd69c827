import msgspec
import numpy as np
import pytest

from scenes.traffic.asphalt import Asphalt
from scenes.traffic.footprints import corners, overlap
from scenes.traffic.generate import KINDS, ScenarioKind, generate_scenario
from scenes.traffic.kinds import LIVERIES
from scenes.traffic.scenario import Scenario


@pytest.mark.parametrize(
    ("other", "touches"),
    [
        ((3.9, 0, 0, 4, 2), True),
        ((4.1, 0, 0, 4, 2), False),
        ((0, 2.9, np.pi / 2, 4, 2), True),
        ((3, 2, np.pi / 4, 2, 2), False),  # Only its own axes separate it.
        ((np.nan, 0, 0, 4, 2), False),
    ],
)
def test_rectangles_overlap_unless_an_edge_separates_them(other, touches):
    own, other = np.array([0.0, 0, 0, 4, 2]), np.array(other, float)
    assert overlap(own, other) == overlap(other, own) == touches


def test_a_seed_gives_one_scenario_which_survives_storage():
    stored = msgspec.json.encode(generate_scenario(b"one"))
    assert (
        msgspec.json.decode(stored, type=Scenario) == generate_scenario(b"one") != generate_scenario(b"two")
    )


@pytest.mark.parametrize("place", range(len(KINDS)))
def test_nothing_in_a_log_touches_anything_or_jumps_and_the_ego_stays_on_the_road(place):
    scenario = generate_scenario(bytes([place]), kind := KINDS[place])
    assert (scenario.layout, scenario.hazard) == (kind.layout, kind.hazard)
    assert (scenario.safety_critical, len(scenario.actors) > 10) == (place % 2 == 1, True)
    everyone = np.array([actor.footprints(scenario.steps) for actor in (scenario.ego, *scenario.actors)])
    assert not any(overlap(first, everyone[number + 1 :]).any() for number, first in enumerate(everyone))
    assert np.nanmax(np.hypot(*np.diff(everyone, axis=1)[..., :2].T)) < 2
    assert all(actor.color in LIVERIES.get(actor.kind, [actor.color]) for actor in scenario.actors)
    assert Asphalt(scenario.road).holds(*corners(everyone[0]).T).all()


def test_one_kind_of_scenario_tells_neither_when_its_hazard_comes_nor_which_way_the_road_bends():
    braking_s, first_bends, misleading = [], set(), 0
    for seed in range(16):
        scenario = generate_scenario(bytes([seed]), ScenarioKind("bends", "crossing pedestrian"))
        heading, speed = scenario.ego.states(scenario.steps)[:, 2:].T
        braking_s.append((speed < speed[0] - 0.5).argmax() / 10)
        first_bends.add(left := heading[(np.abs(heading) > 0.2).argmax()] > 0)
        end = scenario.ego_at(scenario.steps - 1)
        misleading += left != (scenario.ego_at(0).offset_to(end.x_m, end.y_m)[1] > 0)
    assert (np.ptp(braking_s) > 5, first_bends, 3 < misleading < 13) == (True, {True, False}, True)


def test_ordinary_scenarios_have_people_who_face_the_road_and_never_cross():
    def waits_to_cross(scenario, actor):
        x, y, heading, _ = (states := actor.states(scenario.steps))[0]
        faces_road = Asphalt(scenario.road).holds(x + 0.8 * np.cos(heading), y + 0.8 * np.sin(heading))
        near_m = np.hypot(*(scenario.ego.states(scenario.steps)[:, :2] - (x, y)).T).min()
        return (
            actor.kind == "pedestrian" and faces_road and near_m < 10 and not np.ptp(states[:, :2], 0).any()
        )

    scenarios = [generate_scenario(bytes([seed]), ScenarioKind("bends")) for seed in range(8)]
    assert 2 < sum(any(waits_to_cross(it, actor) for actor in it.actors) for it in scenarios) < 8
