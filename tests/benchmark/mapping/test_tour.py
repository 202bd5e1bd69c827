import hashlib
import json
import math
from functools import partial

import numpy as np
import pytest

import scoutkit
from benchmark.mapping import tour
from benchmark.mapping.tour import Ray, Tour, vote
from benchmark.track import TaskSource
from benchmark.tracks import TRACKS
from tests.support.vision import ColourDetector, needs_the_extra, room_of_cubes


def rays_at(point, size_m, *, places=range(12), weight=1.0):
    origins = {place: np.array([math.cos(place / 2), math.sin(place / 2), place % 2 / 3]) for place in places}
    distances = {place: math.dist(point, origin) for place, origin in origins.items()}
    return [Ray(o, (point - o) / distances[p], size_m / distances[p], weight, p) for p, o in origins.items()]


def test_it_places_objects_from_real_pictures_alone(split_store, tmp_path):
    def source(blobs):
        return TaskSource(["cubes"], partial(room_of_cubes, blobs), scorer="interchangeable")

    split_store.add("cubes", TRACKS["mapping"], source)
    scores = scoutkit.evaluate(partial(Tour, ColourDetector()), split="cubes", out=tmp_path)
    assert scores["finished_only"]["macro"]["all_gt50"] == 1
    assert scores["finished_only"]["macro"]["all_mean_iou"] > 0.8
    assert len(list(tmp_path.rglob("*.jpg"))) == 1 + 96


def test_the_vote_finds_each_instance_once_among_stray_rays():
    random, points = np.random.default_rng(0), np.array([[2.5, 0.3, -0.4], [2.5, 0.9, -0.4]])
    stray = [ray for place in range(60) for ray in rays_at(random.normal(0, 3, 3), 0.2, places=[place % 12])]
    found = vote([*stray, *rays_at(points[0], 0.2, weight=0.6), *rays_at(points[1], 0.2, weight=0.5)], 4.0)
    assert np.array([next(found), next(found)]) == pytest.approx(points, abs=0.01)


def test_rays_that_meet_but_differ_on_the_size_lose_to_fewer_that_agree():
    true, false = np.array([0.0, 2.5, 0.0]), np.array([2.5, 0.0, 0.0])
    unlike = [ray._replace(size_rad=0.02 * 2**ray.place) for ray in rays_at(false, 1, places=range(6))]
    assert next(vote([*unlike, *rays_at(true, 0.3, places=[0, 3, 6])], 4.0)) == pytest.approx(true, abs=0.01)


@pytest.mark.parametrize(
    "rays",
    [
        rays_at(np.array([3.0, 0.0, 0.0]), 0.3, places=[3]) * 5,
        rays_at(np.array([6.0, 0.0, 0.0]), 0.3),
        [ray._replace(direction=-ray.direction) for ray in rays_at(np.array([3.0, 0.0, 0.0]), 0.3)],
    ],
    ids=["from one place", "past the radius", "behind the cameras"],
)
def test_rays_that_fix_no_point_in_the_room_give_none(rays):
    assert list(vote(rays, 4.0)) == []


def test_its_route_and_its_vote_are_frozen():
    """Results are compared with this baseline. If this fails, undo the change, or name a new agent."""
    route = json.loads(
        json.dumps([tour.visit(p) for p in range(12)]), parse_float=lambda x: round(float(x), 6) + 0
    )
    assert hashlib.sha256(json.dumps(route).encode()).hexdigest()[:12] == "5253a61a7d13"
    random = np.random.RandomState(0)  # NumPy keeps this generator's numbers the same in every release.
    rays = [
        ray._replace(
            origin=ray.origin + random.normal(0, 0.1, 3), size_rad=ray.size_rad * random.lognormal(0, 0.3)
        )
        for point in random.normal(0, 2, (12, 3))
        for ray in rays_at(point, 0.4, weight=random.uniform())
    ]
    assert np.sum(list(vote(rays, 4.0))[:6], axis=0).tolist() == pytest.approx(
        [4.5684, 8.0959, 3.3271], abs=1e-4
    )


@pytest.mark.parametrize("name", ["tour", "detector"])
def test_without_the_extra_the_command_says_how_to_get_it_and_writes_nothing(
    scout, tmp_path, monkeypatch, name
):
    monkeypatch.setattr("benchmark.vision.loading.PACKAGES", ["not_installed"])
    refusal = scout("run", "--split", "boxes", "--baseline", name, "--out", tmp_path / "run", status=1)
    assert "--extra vision" in refusal.stderr
    assert not (tmp_path / "run").exists()


@pytest.mark.vision
@pytest.mark.timeout(1800)
@needs_the_extra
def test_with_the_real_detector_it_keeps_its_score_on_a_room_of_dev(scout, tmp_path):
    options = ["--split", "dev", "--tasks", "room_000", "--renderer", "cpu", "--out", tmp_path / "run"]
    result = scout("run", "--baseline", "tour", *options, "--json")
    # The margin is for processors without bfloat16, whose detections differ a little.
    assert json.loads(result.stdout)["finished_only"]["macro"]["all_mean_iou"] == pytest.approx(
        0.483, abs=0.03
    )
