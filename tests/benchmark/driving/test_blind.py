"""The blind driver hears what a model is told and no more, and its fitter finds what needs no picture."""

import numpy as np
import pytest
from msgspec.structs import replace

from benchmark.driving.analysis import outcome_of
from benchmark.driving.blind import FIT_FILE, ROWS, Fit, Memory, drive_blind, stored_weights
from benchmark.driving.blind_fitting import fit
from benchmark.driving.drive import Drive
from benchmark.driving.prompts import situation
from benchmark.driving.track import DrivingTrack
from benchmark.runs.scoring import score_folder
from scenes.base.files import read_json
from tests.support.traffic import add_driving_split, moving, straight_road


def test_the_stored_fit_is_of_this_generator():
    stored = read_json(FIT_FILE, Fit)
    assert (stored.generator_version, len(stored.weights)) == (DrivingTrack.generator_version, ROWS), (
        "Run python -m benchmark.driving.blind_fitting"
    )


def test_cars_that_are_told_the_same_get_the_same_rows():
    states = np.random.default_rng(0).uniform((-40, -40, -7, 6), (40, 40, 7, 9), (600, 4))
    rows = Memory.empty(len(states)).rows(0, states, np.zeros((1, 2)))
    origin, heard = straight_road().ego_at(0), set()
    for (x, y, heading, speed), own in zip(states.tolist(), rows.tolist(), strict=True):
        told = situation(replace(origin, x_m=x, y_m=y, heading_rad=heading, speed_mps=speed), origin)
        heard.add((tuple(told.values()), tuple(own)))
    assert len(heard) == len({told for told, _ in heard}) == len({own for _, own in heard}) > 20


def test_a_bus_in_the_way_changes_no_action():
    clear, blocked = (Drive(it) for it in (straight_road(), straight_road(moving("bus", 14))))
    assert list(drive_blind(clear, stored_weights())) == list(drive_blind(blocked, stored_weights()))
    assert blocked.touched() == ["bus"]


@pytest.mark.parametrize("side", [-1, 1])
def test_the_fitter_learns_to_pass_a_car_that_always_stands_in_one_place(side):
    scenario = straight_road(moving("sedan", 22, side * 0.8))
    assert outcome_of(Drive(scenario, "E" * 8)) == "arrived after a collision"
    list(drive_blind(drive := Drive(scenario), fit([scenario], rounds=30)))
    assert outcome_of(drive) == "arrived safely"


@pytest.mark.slow
def test_the_baseline_plays_a_split(scout, split_store, tmp_path):
    add_driving_split(split_store, "unseen", count=2)
    scout("run", "--split", "unseen", "--baseline", "blind", "--out", tmp_path)
    assert score_folder(tmp_path, replay=True).scores["all_episodes"]["macro"]["route_completion"] > 0.1
