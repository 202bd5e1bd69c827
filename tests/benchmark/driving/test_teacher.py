import math
import re

import numpy as np
import pytest

from benchmark.driving.analysis import outcome_of
from benchmark.driving.camera import CAMERA
from benchmark.driving.drive import Drive
from benchmark.driving.environment import action_in
from benchmark.driving.sight import Eye
from benchmark.driving.teacher import decisions
from benchmark.metavqa.marks import find_regions, visible_ids
from scenes.traffic.drawing import draw_frame
from scenes.traffic.generate import KINDS, generate_scenario
from tests.support.traffic import moving, straight_road


def test_the_teacher_arrives_in_most_kinds_and_each_reply_is_read_as_its_action():
    outcomes = []
    for kind in dict.fromkeys(KINDS):
        taken = list(decisions(scenario := generate_scenario(b"lesson", kind)))
        assert [action_in(each.reply) for each in taken] == [each.letter for each in taken]
        outcomes.append(outcome_of(Drive(scenario, [each.letter for each in taken])))
    assert outcomes.count("arrived safely") >= 0.85 * len(outcomes)


def test_the_teacher_names_what_it_stops_for():
    taken = list(decisions(scenario := straight_road(moving("bus", 32))))
    assert not Drive(scenario, [each.letter for each in taken]).contacts().any()
    assert re.fullmatch(
        r"The red bus is in my lane \d m ahead, so I (wait|brake|slow down)\.", taken[-1].reason
    )


def test_what_is_hidden_or_behind_or_far_is_not_seen_and_nothing_shows_its_speed():
    actors = (
        moving("truck", 12, speed=5),
        moving("sedan", 20),
        moving("bus", -14),
        moving("pedestrian", 60, 15),
    )
    scenario = straight_road(*actors)
    assert [(it.kind, it.speed_mps) for it in Eye(scenario.road).look(Drive(scenario)).objects] == [
        ("truck", 0)
    ]


@pytest.mark.parametrize("place", [1, 5])
def test_all_that_the_teacher_sees_is_in_the_picture(renderer, place):
    scenario = generate_scenario(b"sight", KINDS[place])
    letters, eye, seen_count = [each.letter for each in decisions(scenario)], Eye(scenario.road), 0
    for count in range(0, len(letters) - 1, 5):
        drive = Drive(scenario, letters[:count])
        car, bodies, sight = drive.cars[-1], drive.bodies_at(drive.step), eye.look(drive)
        ids = draw_frame(renderer, scenario.road, bodies, car, CAMERA).ids
        marked = [bodies[each - 1] for each in visible_ids(find_regions(ids), bodies, car)]
        places = [car.offset_to(body.x_m, body.y_m) for body in marked]
        assert all(min(math.dist((it.x_m, it.y_m), at) for at in places) < 1e-6 for it in sight.objects)
        seen_count += len(sight.objects)
        on_ground = np.column_stack([sight.edges[:, :2], np.zeros(len(sight.edges))])
        columns, rows = CAMERA.lens.project(on_ground - (CAMERA.ahead_m, 0, CAMERA.up_m)).astype(int).T
        assert (min(columns.min(), rows.min()) >= 0, (ids[rows, columns] > 0).mean() < 0.05) == (True, True)
    assert seen_count > 10
