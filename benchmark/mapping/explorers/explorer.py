"""What an exploring agent remembers of an episode, and the views that it wants next."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, islice

import numpy as np

from benchmark.agents.interface import Observation
from benchmark.dialogue import Json
from benchmark.mapping.explorers import camera, stereo
from benchmark.mapping.explorers.camera import START, Picture
from benchmark.mapping.explorers.planner import Planner, Thing, View, look_round
from benchmark.mapping.explorers.shapes import Sightings, sightings_of
from benchmark.mapping.explorers.space import Space
from scenes.camera import Floats

MOST_PICTURES = 100
LAST_CLOSE_UPS = 20  # No stereo pair is taken with these, since what it found could not be followed up.
VOID_GREY = 2  # Where there is nothing to draw, a picture is black.
OPENING = [camera.call("list_entities"), *camera.photograph_from_above(START)]


class Explorer:
    """It learns only from observations, so it follows an episode whose recorded actions are not its own."""

    def __init__(self, first: Observation, listing: Json) -> None:
        self.ids: dict[str, list[str]] = defaultdict(list)  # by group
        for entity in listing["entities"]:
            self.ids[entity["group"]].append(entity["id"])
        self.radius_m: float = listing["target_radius_m"]
        self.space = Space(self.radius_m)
        self.planner = Planner(self.space, self.radius_m)
        self.pictures: list[Picture] = []  # all but the second of each stereo pair
        self._unread = [Picture(name, START, jpeg) for name, jpeg in first["pictures"].items()]
        self._ranges_m: dict[int, Floats] = {}  # of the newest pictures that have a second
        self._camera, self.pictures_left = START, MOST_PICTURES - 1

    def read(self, observation: Observation) -> range:
        """Returns which of `pictures` are new."""
        taken, self._unread, self._ranges_m = self._unread, [], {}
        for result in observation["results"]:
            if "camera_to_task_rotation" in result:
                self._camera = camera.read_pose(result)
            if jpeg := observation["pictures"].get(result.get("path", "")):
                taken.append(Picture(result["path"], camera.read_pose(result["pose"]), jpeg))
                self.pictures_left -= 1
        first_new, is_outside = len(self.pictures), False
        for picture in taken:
            if self.pictures and camera.is_stereo_pair((lower := self.pictures[-1]).pose, picture.pose):
                ranges_m = self._ranges_m[len(self.pictures) - 1] = stereo.ranges_m(lower.jpeg, picture.jpeg)
                if not is_outside:
                    self.space.add(lower.pose, ranges_m)
            else:
                self.pictures.append(picture)
                is_void = stereo.grey(picture.jpeg) <= VOID_GREY
                if is_outside := is_void[-stereo.SIZE_PX // 8 :].mean() > 0.3:
                    self.space.rule_out(picture.pose, is_void)
        for picture in self.pictures[first_new:]:
            self.planner.note(picture.pose)
        return range(first_new, len(self.pictures))

    def sightings(self, picture: int, boxes: Floats, *, edge: float) -> Sightings:
        """For boxes in one of the new pictures, as `sightings_of` takes them."""
        pose = self.pictures[picture].pose
        found = sightings_of(boxes, pose, picture=picture, edge=edge)
        found["range_m"] = self.space.ranges_along(pose.position, found["direction"])
        if picture in self._ranges_m:
            insets = np.tile(boxes[:, 2:] - boxes[:, :2], 2) * [0.2, 0.2, -0.2, -0.2]
            middles_px = ((boxes + insets).clip(0, 1) * stereo.SIZE_PX).astype(int)
            for index, (left, top, right, bottom) in enumerate(middles_px):
                ranges_m = self._ranges_m[picture][top : bottom + 1, left : right + 1]
                if len(measured_m := ranges_m[np.isfinite(ranges_m)]):
                    found["range_m"][index] = np.median(measured_m)
        return found

    def plan(self, things: Sequence[Thing], count: int, *, found: float) -> list[View]:
        """Up to `count` views, when about `found` targets are known."""
        if len(self.pictures) == 1:
            wanted = look_round()
        else:
            missing = 1 - found / sum(map(len, self.ids.values()))
            best = self.planner.views(things, missing=missing, pairs=self.pictures_left > LAST_CLOSE_UPS)
            wanted = list(islice(best, count))
        costs = accumulate(1 + view.is_pair for view in wanted)
        return [view for view, cost in zip(wanted, costs, strict=True) if cost <= self.pictures_left]

    def calls_for(self, views: Sequence[View]) -> list[Json]:
        calls, pose = [], self._camera
        for view in views:
            calls += camera.photograph(view.pose, camera=pose)
            calls += camera.photograph_from_above(pose := view.pose) * view.is_pair
        return calls
