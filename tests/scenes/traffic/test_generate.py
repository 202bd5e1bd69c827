from itertools import combinations

import msgspec
import numpy as np
import pytest

from scenes.traffic.footprints import overlap
from scenes.traffic.generate import generate_scenario
from scenes.traffic.kinds import LIVERIES
from scenes.traffic.scenario import Scenario
from scenes.traffic.streets import LAYOUTS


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


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(4))
def test_nothing_in_a_log_touches_anything_or_jumps(layout, seed):
    scenario = generate_scenario(bytes([seed]), layout=layout, safety_critical=seed > 0)
    assert (scenario.layout, bool(scenario.hazard)) == (layout, seed > 0)
    assert len(scenario.actors) > 10
    everyone = [actor.footprints(scenario.steps) for actor in (scenario.ego, *scenario.actors)]
    assert not any(overlap(first, second).any() for first, second in combinations(everyone, 2))
    assert np.nanmax(np.hypot(*np.diff(everyone, axis=1)[..., :2].T)) < 2
    assert all(actor.color in LIVERIES.get(actor.kind, [actor.color]) for actor in scenario.actors)
