"""An agent that sees: it photographs a fixed route, detects the listed objects, and lets the rays vote.

It is the `tour` baseline, and it is frozen: results are compared with it, so a better one needs a new name.
It knows only what a model is sent. To start an agent of your own, copy this file and play it with
`scout run --split dev --agent tour.py:Tour --out runs/mine`.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from benchmark.agents.interface import Action, Observation
from benchmark.vision.detector import Detector, shared_detector
from scenes.camera import Floats

PLACES, PICTURES_PER_PLACE = 12, 8
TILT_RAD = math.radians(12)  # The task frame looks down by this much, as the camera does at the start.
FOCAL = 0.5 / math.tan(0.5)  # in picture widths
BOXES_PER_PICTURE, RAYS_PER_GROUP = 2, 100


class Ray(NamedTuple):
    """One detection, in the task frame."""

    origin: Floats
    direction: Floats
    size_rad: float
    weight: float
    place: int


class Tour:
    def __init__(self, detector: Detector | None = None) -> None:
        self._detector = detector or shared_detector()
        self._place = 0  # how many it has been sent to
        self._ids: dict[str, list[str]] = defaultdict(list)  # by group
        self._rays: dict[str, list[Ray]] = defaultdict(list)

    def __call__(self, observation: Observation) -> Action:
        if not observation["results"]:
            return [call("list_entities")]
        if self._place == 0:
            self._read(observation["results"][0])
        for result in observation["results"]:
            if "path" in result:
                self._look(observation["pictures"][result["path"]], result["pose"])
        if self._place < PLACES:
            self._place += 1
            return visit(self._place - 1)
        predictions = [
            {"id": entity, "xyz_m": point.round(3)}
            for group, ids in self._ids.items()
            for entity, point in zip(ids, vote(self._rays[group], self._radius_m), strict=False)
        ]
        return [call("submit_positions", predictions=predictions), call("finish_mapping")]

    def _read(self, listing: dict[str, Any]) -> None:
        for entity in listing["entities"]:
            self._ids[entity["group"]].append(entity["id"])
        names = [re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", group).lower() for group in self._ids]
        self._queries, self._radius_m = self._detector.embed(names), listing["target_radius_m"]

    def _look(self, jpeg: bytes, pose: dict[str, Any]) -> None:
        boxes, logits = self._detector.detect(jpeg, self._queries)
        centers, sizes, odds = boxes[:, :2], boxes[:, 2:], np.exp(logits)
        # A box counts for less if it fits another name better, or if the picture's edge cuts it.
        scores = odds / (1 + odds) * odds / odds.sum(axis=1, keepdims=True)
        scores[(abs(centers - 0.5) + sizes / 2).max(axis=1) > 0.49] *= 0.5
        origin, rotation = np.array(pose["xyz_m"]), np.array(pose["camera_to_task_rotation"])
        for group, weights in zip(self._ids, scores.T, strict=True):
            for _ in range(BOXES_PER_PICTURE):
                best = weights.argmax()
                offset = np.array([FOCAL, *(0.5 - centers[best])])
                length = np.linalg.norm(offset)
                size_rad = math.sqrt(sizes[best].prod()) * FOCAL / length**2
                ray = Ray(origin, rotation @ offset / length, size_rad, weights[best], self._place)
                self._rays[group].append(ray)
                weights[(abs(centers - centers[best]) < sizes[best] / 2).all(axis=1)] = 0


def call(name: str, **arguments: Any) -> dict[str, Any]:
    return {"name": name, "arguments": arguments}


def visit(place: int) -> Action:
    """A full turn at one of the places round the start. Every other is nearer, higher and looks down more."""
    radius_m, up_m, pitch_deg = (0.7, 0.3, -14) if place % 2 else (1.1, 0.0, 14 if place else 0)
    bearing, cos, sin = math.tau * place / PLACES, math.cos(TILT_RAD), math.sin(TILT_RAD)
    ahead_m, left_m = radius_m * math.cos(bearing), radius_m * math.sin(bearing)
    step = call("rotate_camera", yaw_deg=360 / PICTURES_PER_PLACE, pitch_deg=0)
    return [
        call("set_camera_position", x=ahead_m * cos - up_m * sin, y=left_m, z=ahead_m * sin + up_m * cos),
        call("rotate_camera", yaw_deg=7.5, pitch_deg=pitch_deg),  # so that each place frames things anew
        *[call("capture_image"), step] * PICTURES_PER_PLACE,
    ]


def vote(rays: list[Ray], radius_m: float) -> Iterator[Floats]:
    """The points that most places agree on, in direction and in apparent size, from the best down."""
    rays = sorted(rays, key=lambda ray: -ray.weight)[:RAYS_PER_GROUP]
    origins, directions, sizes_rad, weights, places = map(np.array, zip(*rays, strict=True))
    # The point nearest to some rays solves sum(across) @ point = sum(anchors).
    across = np.eye(3) - directions[:, :, None] * directions[:, None]
    anchors = across @ origins[:, :, None]

    def seen(points: Floats) -> tuple[Floats, Floats, Floats]:
        """By point and ray: the distance, the miss as a share of the box, and the log of the implied size."""
        offsets = points[..., None, :] - origins
        distances = np.linalg.norm(offsets, axis=-1).clip(min=1e-6)
        angles = np.arccos(((offsets * directions).sum(axis=-1) / distances).clip(-1, 1))
        return distances, angles / sizes_rad, np.log(sizes_rad * distances)

    def agreement(misses: Floats, size_errors: Floats) -> Floats:
        return np.exp(-((misses / 0.25) ** 2 + (size_errors / 0.3) ** 2) / 2)

    # Each two rays from different places propose a point and a size, unless they are nearly parallel.
    a, b = np.nonzero((places[:, None] < places) & (abs(directions @ directions.T) < math.cos(0.1)))
    points = np.linalg.solve(across[a] + across[b], anchors[a] + anchors[b])[..., 0]
    distances, misses, log_sizes = seen(points)
    each = np.arange(len(points))
    agree = agreement(misses, log_sizes - (log_sizes[each, a] + log_sizes[each, b])[:, None] / 2)
    agree[np.linalg.norm(points, axis=1) > radius_m + 0.1] = 0
    agree[np.minimum(agree[each, a], agree[each, b]) < 0.3] = 0
    while (votes := agree * weights * (weights[a] * weights[b] > 0)[:, None]).any():
        best = np.sum([votes[:, places == place].max(axis=1) for place in set(places)], axis=0).argmax()
        pull = votes[best] / distances[best] ** 2
        point = np.linalg.solve(np.tensordot(pull, across, 1), np.tensordot(pull, anchors, 1))[:, 0]
        yield point
        weights = weights * (agree[best] < 0.1) * (misses[best] > 0.3)  # A ray votes for one object.
