"""Players that show what a score means. They use the same tools and budgets as a model."""

import math
import threading
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from benchmark.dialogue import Briefing, Call, Json, Prompt
from benchmark.episode import Model
from benchmark.mapping import blind
from benchmark.mapping.survey import LENS, to_task_frame
from benchmark.track import AgentBaseline, Baseline, Script
from benchmark.vision import loading
from scenes.blobs import Digest
from scenes.camera import Floats, Pose
from scenes.render import Renderer
from scenes.room import Room

MIN_VISIBLE_PX = 20
GOOD_PARALLAX_DEG = 10.0
CLOSE_UP_ROUNDS = 8


def _random_numbers(room: Room) -> np.random.Generator:
    return np.random.default_rng(list(room.scene.encode()))


def _submit_and_finish(predictions: list[Json]) -> list[Call]:
    return [Call("submit_positions", {"predictions": predictions}), Call("finish_mapping", {})]


def guess_at_random(room: Room, renderer: Renderer) -> Script:
    """Puts every object at a random place within the target radius."""
    listing = (yield [Call("list_entities", {})]).results[0].value
    random = _random_numbers(room)
    predictions = []
    for entity in listing["entities"]:
        direction = random.normal(size=3)
        point = (
            direction / np.linalg.norm(direction) * listing["target_radius_m"] * random.random() ** (1 / 3)
        )
        predictions.append({"id": entity["id"], "xyz_m": point.round(4).tolist()})
    yield _submit_and_finish(predictions)


@dataclass(frozen=True, slots=True)
class _Sighting:
    frame: str
    pixel: Floats
    direction: Floats


@cached(LRUCache(10_000), lock=threading.Lock())
def _visible(renderer: Renderer, scene: Digest, pose: Pose, objects: int) -> NDArray[np.bool_]:
    """Cached, because every marking baseline takes the same views of a room.

    The cache holds a split of 100.
    """
    ids = renderer.object_ids(scene, pose, LENS)
    return np.bincount(ids.ravel(), minlength=objects + 1)[1:] >= MIN_VISIBLE_PX


class _Marker:
    """Knows the true centres, but may mark one only in a picture where its object can be seen."""

    def __init__(self, room: Room, renderer: Renderer) -> None:
        self._room, self._renderer = room, renderer
        self._camera = room.start
        self.centers = np.array([target.center_m for target in room.targets])
        self.sightings: list[list[_Sighting]] = [[] for _ in room.targets]

    def photograph(self, poses: Sequence[Pose]) -> Generator[list[Call], Prompt, None]:
        results = (yield [call for pose in poses for call in self._calls_to_capture(pose)]).results
        for pose, move, capture in zip(poses, results[::3], results[2::3], strict=True):
            if not (move.refused or capture.refused):
                self._look(capture.value["path"], pose)

    def best_pair(self, index: int) -> tuple[float, tuple[_Sighting, ...]]:
        """The two sightings nearest to a right angle, and the sine of their angle."""
        pairs = (
            (math.sqrt(max(0.0, 1 - float(a.direction @ b.direction) ** 2)), (a, b))
            for a, b in combinations(self.sightings[index], 2)
        )
        return max(pairs, key=lambda pair: pair[0], default=(0.0, ()))

    def _calls_to_capture(self, pose: Pose) -> list[Call]:
        yaw = (pose.yaw_deg - self._camera.yaw_deg + 180) % 360 - 180
        turn = {"yaw_deg": yaw, "pitch_deg": pose.pitch_deg - self._camera.pitch_deg}
        position = dict(zip("xyz", to_task_frame(self._room, pose.position).tolist(), strict=True))
        self._camera = pose
        return [Call("set_camera_position", position), Call("rotate_camera", turn), Call("capture_image", {})]

    def _look(self, frame: str, pose: Pose) -> None:
        visible = _visible(self._renderer, self._room.scene, pose, len(self.centers))
        offsets = self.centers - pose.position
        pixels = LENS.project(offsets @ pose.rotation)
        for index in np.flatnonzero(visible & ((pixels >= 0) & (pixels < LENS.width)).all(axis=1)):
            direction = offsets[index] / np.linalg.norm(offsets[index])
            self.sightings[index].append(_Sighting(frame, pixels[index], direction))


def _look_around(start: Pose, station: int) -> list[Pose]:
    """Eight views, from the start (station 0) or from one of three places a step away."""
    bearing, step_m = math.radians(start.yaw_deg + 120 * station), 0.8 * (station > 0)
    x, y = start.x + step_m * math.cos(bearing), start.y + step_m * math.sin(bearing)
    return [Pose(x, y, start.z, start.yaw_deg + 45 * index, -18.0) for index in range(8)]


def _close_up(start: Pose, center: Floats, attempt: int) -> Pose:
    """From the start's side of the object, swinging wider to the left and right with each attempt."""
    swing_deg = (-1) ** attempt * (25 + 40 * (attempt // 2))
    bearing = math.atan2(start.y - center[1], start.x - center[0]) + math.radians(swing_deg)
    rise_m = 0.6 if center[2] < 1.2 else 0.05
    x, y, z = (center + np.array([math.cos(bearing), math.sin(bearing), rise_m])).tolist()
    return Pose(x, y, z, math.degrees(bearing) + 180, -math.degrees(math.atan(rise_m)))


def mark_true_centers(room: Room, renderer: Renderer, *, error_px: float) -> Script:
    """Marks each true centre in two pictures, with Gaussian error of `error_px` along each axis."""
    marker, random = _Marker(room, renderer), _random_numbers(room)
    indices = range(len(room.targets))
    yield [Call("list_entities", {})]
    for station in range(4):
        yield from marker.photograph(_look_around(room.start, station))
    for attempt in range(CLOSE_UP_ROUNDS):
        if lacking := [
            i for i in indices if marker.best_pair(i)[0] < math.sin(math.radians(GOOD_PARALLAX_DEG))
        ]:
            yield from marker.photograph([_close_up(room.start, marker.centers[i], attempt) for i in lacking])

    def mark(sighting: _Sighting) -> Json:
        pixel = (sighting.pixel + random.normal(scale=error_px, size=2)).clip(0, LENS.width - 0.01)
        return {"frame": sighting.frame, "pixel_xy": pixel.round(2).tolist()}

    fixes = yield [
        Call("triangulate_observations", {"id": room.targets[i].id, "observations": list(map(mark, pair))})
        for i in indices
        if (pair := marker.best_pair(i)[1])
    ]
    found = [result.value for result in fixes.results if not result.refused]
    yield _submit_and_finish([{"id": fix["id"], "xyz_m": fix["xyz_m"]} for fix in found])


def _load_seeing_agent(name: str, briefing: Briefing) -> Model:
    from benchmark.agents.model import AgentModel  # slow to load, and seldom needed
    from benchmark.mapping.explorers.detector import DetectorAgent
    from benchmark.mapping.tour import Tour
    from benchmark.vision.detector import shared_detector

    loading.require_installed(f"The baseline {name}")
    loading.use_one_core()
    agent = Tour if name == "tour" else DetectorAgent
    return AgentModel(partial(agent, shared_detector()), briefing, free=True)


AGENT_BASELINES = {
    name: AgentBaseline(title, partial(_load_seeing_agent, name), loading.is_installed, demo_split)
    for name, title, demo_split in [
        ("tour", "Tour with a detector", "dev"),
        ("detector", "Explorer with a detector", ""),
    ]
}
BASELINES: dict[str, Baseline[Room]] = {
    "random": Baseline("Random guesses", guess_at_random),
    **{
        f"marker-{px}px": Baseline(
            f"Marker, {px} px error", partial(mark_true_centers, error_px=px), reads_truth=True
        )
        for px in (1, 4, 16)
    },
    "blind": Baseline("Blind guesses", lambda room, renderer: blind.guess(blind.stored_fit().guesses)),
}
