import json
import math
from functools import partial

import numpy as np
import pytest
from scipy.ndimage import find_objects
from scipy.spatial.distance import cdist

import scoutkit
from benchmark.mapping.explorers.camera import START, read_pose
from benchmark.mapping.explorers.detector import MOST_DETECTIONS, DetectorAgent, in_words
from benchmark.mapping.explorers.shapes import Noise, fit, sightings_of
from benchmark.mapping.explorers.teacher import id_reader
from benchmark.splits import seed_of, task_seeds
from benchmark.track import TaskSource
from benchmark.tracks import TRACKS
from scenes.blobs.in_memory import MemoryBlobs
from scenes.camera import Lens, Pose
from scenes.render import open_renderer
from tests.support.explorers import play
from tests.support.vision import ColourDetector, needs_the_extra, room_of_cubes


class NoisyEyes:
    """Boxes the object ids of each picture, roughly. It misses some, misnames some and makes some up."""

    def __init__(self, room, renderer):
        self._read_ids, self._names = id_reader(room, renderer), [in_words(t.group) for t in room.targets]
        self._poses, self._random, self.calls = {}, np.random.default_rng(0), 0

    def agent(self):
        agent = DetectorAgent(self)

        def act(observation):
            told = {
                each["path"]: read_pose(each["pose"]) for each in observation["results"] if "path" in each
            }
            self._poses |= {jpeg: told.get(name, START) for name, jpeg in observation["pictures"].items()}
            return agent(observation)

        return act

    def embed(self, names):
        return names

    def detect(self, jpeg, names):
        self.calls += 1
        random, ids = self._random, self._read_ids(self._poses[jpeg])
        found = [(np.sort(random.uniform(size=(2, 2)), axis=0), random.choice(names)) for _ in range(2)]
        for name, at in zip(self._names, find_objects(ids), strict=False):
            if at and ids[at].size > 150 and random.uniform() < 0.8:
                corners = np.array([[at[1].start, at[0].start], [at[1].stop, at[0].stop]]) / len(ids)
                corners += random.normal(0, 0.02, (2, 2)) * (corners[1] - corners[0])
                found.append((corners, name if random.uniform() < 0.9 else random.choice(names)))
        boxes = np.array([[*corners.mean(axis=0), *(corners[1] - corners[0])] for corners, _ in found])
        is_named = np.array([[name == each for each in names] for _, name in found])
        return boxes, random.normal(np.where(is_named, -1.5, -7), 0.7)


class Blind:
    def embed(self, names):
        return names

    def detect(self, jpeg, names):
        return np.full((1, 4), 0.5), np.full((1, len(names)), -20.0)


@pytest.fixture(scope="module")
def cubes():
    blobs = MemoryBlobs()
    return room_of_cubes(blobs, "cubes"), open_renderer("cpu", blobs)


@pytest.mark.slow
def test_with_poor_eyes_it_walks_through_a_house_and_maps_it():
    blobs = MemoryBlobs()
    source = TRACKS["mapping"].generate_tasks(task_seeds(seed_of("detector"), 2), blobs, {})
    room, renderer = source.load(source.names[1]), open_renderer("cpu", blobs)
    eyes = NoisyEyes(room, renderer)
    played = play(eyes.agent(), room, renderer)
    assert (room.kind, played.answer["finished"]) == ("house", True)
    assert played.score > 0.2
    centers_m = [np.add(target.low_m, target.high_m) / 2 for target in room.targets]
    apart_m = cdist(centers_m, [pose.position for pose in played.frames.values()])
    assert apart_m[:, 0].max() > 8  # from the start
    assert apart_m.min(axis=1).max() < 2.5
    assert not [result for result in played.results if "error" in result]
    assert eyes.calls <= MOST_DETECTIONS


def test_it_places_objects_from_real_pictures_alone(split_store, tmp_path):
    def source(blobs):
        return TaskSource(["cubes"], partial(room_of_cubes, blobs), scorer="interchangeable")

    split_store.add("cubes", TRACKS["mapping"], source)
    scores = scoutkit.evaluate(partial(DetectorAgent, ColourDetector()), split="cubes", out=tmp_path)
    assert scores["finished_only"]["macro"]["all_gt50"] == 1
    assert scores["finished_only"]["macro"]["all_mean_iou"] > 0.8


def test_it_repeats_its_play_so_that_an_episode_can_be_resumed(cubes):
    played, again = (
        play(DetectorAgent(ColourDetector()), *cubes, max_turns=5),
        DetectorAgent(ColourDetector()),
    )
    np.testing.assert_equal([again(observation) for observation in played.observations], played.replies)


def test_cut_short_it_keeps_what_it_has_found(cubes):
    played = play(DetectorAgent(ColourDetector()), *cubes, max_turns=5)
    assert not played.answer["finished"]
    assert played.score > 0.3


@pytest.mark.parametrize("max_pictures", [1, 2, 20])
def test_it_finishes_when_it_sees_nothing_and_its_pictures_run_out(cubes, max_pictures):
    played = play(DetectorAgent(Blind()), *cubes, max_pictures=max_pictures)
    assert (played.answer["finished"], played.answer["predictions"]) == (True, {})
    assert len(played.replies) < 10


def test_a_fitted_box_has_the_centre_that_the_middles_of_close_pictures_miss():
    center_m, half_m = np.array([0.0, 0.0, 0.9]), np.array([0.8, 0.3, 0.2])
    corners_m = center_m + half_m * (2 * np.indices((2, 2, 2)).reshape(3, -1).T - 1)
    seen = []
    for picture, yaw_deg in enumerate([20, 60, 130]):
        back_m = -2.4 * Pose(0, 0, 0, yaw_deg, -20).rotation[:, 0]
        pose = Pose(*(center_m + back_m), yaw_deg, -20)
        points = Lens().project((corners_m - pose.position) @ pose.rotation) / Lens().width
        seen.append(sightings_of(np.r_[points.min(0), points.max(0)][None], pose, picture=picture, edge=0))
    sightings = np.concatenate(seen)
    sightings["range_m"] = np.nan
    ray_misses_m = np.linalg.norm(np.cross(center_m - sightings["origin_m"], sightings["direction"]), axis=1)
    assert ray_misses_m.min() > 0.05
    assert math.dist(fit(sightings, Noise(0.002, 0.015, 2.0)).center_m, center_m) < 0.02


@pytest.mark.vision
@pytest.mark.timeout(1800)
@needs_the_extra
def test_with_the_real_detector_it_maps_a_room_of_dev(scout, tmp_path):
    options = ["--split", "dev", "--tasks", "room_000", "--renderer", "cpu", "--out", tmp_path / "run"]
    result = scout("run", "--baseline", "detector", *options, "--json")
    assert json.loads(result.stdout)["finished_only"]["macro"]["all_mean_iou"] > 0.3
